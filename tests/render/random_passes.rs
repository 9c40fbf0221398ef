//! Random lists of passes, under synchronization validation, against a model on the CPU.

use std::num::Wrapping;

use fastrand::Rng;
use twinframe::VertexLayout;
use twinframe::prelude::*;

use crate::support::*;

type Words = Vec<Wrapping<u32>>;

const WORDS: usize = 16;
const SHARED: &str = "TF_CONSTANTS K { uint k; }; TF_BUFFER(0) readonly buffer A { uint a[]; };";
const OUT: &str = "TF_BUFFER(1) buffer B { uint b[]; };";

/// Each buffer and each image with what it should hold. The images are square: two whole textures, and then three
/// parts of `array`.
struct World {
    buffers: Vec<(Buffer, Words)>,
    images: Vec<(Texture, Words)>,
    array: Texture,
    counts: Buffer,
    mix: Effect,
    gather: Effect,
    gather_array: Effect,
    store: Effect,
    paint: Effect,
    paint_both: Effect,
    tally: Effect,
    points: Effect,
}

impl World {
    fn new(stage: &Stage) -> Self {
        let target =
            |kind| TextureData::target_of_kind(kind, [4, 4], TextureFormat::R32Uint).storage(true);
        let array = stage.texture(target(TextureKind::D2Array(2)).target_levels(2));
        let part = |layer, level| array.layer(layer).unwrap().level(level).unwrap();
        let whole = || stage.texture(target(TextureKind::D2));
        let images = [whole(), whole(), part(0, 0), part(1, 0), part(1, 1)];
        let images = Vec::from(images.map(|it| (it.clone(), vec![Wrapping(0); it.size().area()])));
        let buffers = Vec::from_iter(
            (0..3).map(|_| (stage.buffer(&[0_u32; WORDS]), vec![Wrapping(0); WORDS])),
        );
        let effect = |data: EffectData| {
            stage.effect(data.constants(&0_u32).buffer(0, &buffers[0].0).buffer(1, &buffers[1].0))
        };
        let (image, texel) = (
            "TF_TEXTURE(0) usampler2D image;",
            "texelFetch(image, ivec2(P) % textureSize(image, 0), 0).r",
        );
        let in_dispatch = |body: &str| body.replace("P", "ivec2(at.x % 4, at.x / 4)");
        let painted = |more: &str, body: &str| {
            let main = format!(
                "void main() {{ ivec2 p = ivec2(gl_FragCoord); first = 3 * {} + a[p.x + 4 * p.y] + k; {body} }}",
                texel.replace("P", "p")
            );
            with_outputs(&format!(
                "{SHARED} {image} layout(location = 0) out uint first; {more} {main}"
            ))
            .texture(0, &images[0].0)
        };
        let vertex = "TF_CONSTANTS K { uint k; }; layout(location = 0) in uint word; layout(location = 0) flat out uint value;
            void main() {
                gl_Position = vec4((vec2(gl_InstanceIndex, 0) + 0.5) / tf_frame.viewport_size * 2 - 1, 0.5, 1);
                gl_PointSize = 1;
                value = word + k;
            }";
        let fragment = "layout(location = 0) flat in uint value; layout(location = 0) out uint texel; void main() { texel = value; }";
        let words =
            VertexLayout::new("word", 4, &[Attribute::new(0, VertexFormat::Uint32, 0)]).unwrap();
        let points = EffectData::new::<()>(shader("a.vert", vertex), shader("a.frag", fragment))
            .instance_stream(words);
        let of_array = "b[at.x] += k + texelFetch(all, ivec3(at.x % 4, at.x / 4, 0), 0).r + texelFetch(all, ivec3(1), 1).r;";
        let stored = "ivec2 p = ivec2(at.xy); imageStore(image, p, 5 * imageLoad(image, p) + a[p.x + 4 * p.y] + k);";
        let tally = format!(
            "{SHARED} {OUT} void main() {{ int n = int(gl_FragCoord.x); atomicAdd(b[n], a[n] + k); }}"
        );
        Self {
            counts: stage.buffer(&[1_u32; 3]),
            mix: effect(compute(
                &format!("{SHARED} {OUT}"),
                "b[at.x] = 3 * b[at.x] + a[15 - at.x] + k;",
            )),
            gather: effect(
                compute(
                    &format!("{SHARED} {OUT} {image}"),
                    &in_dispatch(&format!("b[at.x] += k + {texel};")),
                )
                .texture(0, &images[0].0),
            ),
            gather_array: effect(
                compute(&format!("{SHARED} {OUT} TF_TEXTURE(0) usampler2DArray all;"), of_array)
                    .texture(0, &array),
            ),
            store: effect(
                compute(&format!("{SHARED} TF_IMAGE(0, r32ui) uimage2D image;"), stored)
                    .image(0, &images[0].0),
            ),
            paint: effect(painted("", "")),
            paint_both: effect(painted(
                "layout(location = 1) out uint second;",
                "second = ~first;",
            )),
            tally: effect(with_outputs(&tally)),
            points: effect(points.topology(Topology::Points)),
            buffers,
            images,
            array,
        }
    }

    /// Adds one pass, and does the same to the model.
    fn step(&mut self, frame: &mut Frame, rng: &mut Rng) {
        let mut two_of = |count: u32| {
            let first = rng.u32(..count);
            [first, (first + rng.u32(1..count)) % count].map(|it| it as usize)
        };
        let ([a, b], [from, to]) = (two_of(3), two_of(5));
        let ((buffer_a, words_a), (source, texels)) =
            (self.buffers[a].clone(), self.images[from].clone());
        let (buffer_b, target, k) =
            (self.buffers[b].0.clone(), self.images[to].0.clone(), Wrapping(rng.u32(..)));
        let [side, source_side] = [&target, &source].map(|it| it.size().width as usize);
        let texel = |x: usize, y: usize| texels[x % source_side + y % source_side * source_side];
        let pixels = (0..side * side).map(|it| (it, it % side, it / side));
        let (three, five) = (Wrapping(3), Wrapping(5));
        let ready = |effect: &Effect| {
            effect
                .set_constants(&k.0)
                .and(effect.set_buffer(0, &buffer_a))
                .and(effect.set_buffer(1, &buffer_b))
                .unwrap();
            effect
                .set_texture(0, if effect == &self.gather_array { &self.array } else { &source })
                .unwrap();
            effect.clone()
        };
        let (start, count) = (rng.u32(..8) as usize, rng.u32(..=8) as usize);
        let (words, out) = (&mut self.buffers[b].1, &mut self.images);
        match rng.u32(..12) {
            kind @ (0 | 1) => {
                if kind == 0 {
                    frame.dispatch(&ready(&self.mix), [count as u32, 1, 1]);
                } else {
                    frame.fill_buffer(&self.counts, ..4, count as u32);
                    frame.dispatch_indirect(&ready(&self.mix), &self.counts, 0);
                }
                (0..count).for_each(|n| words[n] = three * words[n] + words_a[15 - n] + k);
            }
            2 => {
                frame.dispatch(&ready(&self.gather), [16, 1, 1]);
                (0..WORDS).for_each(|n| words[n] += k + texel(n % 4, n / 4));
            }
            3 => {
                frame.dispatch(&ready(&self.gather_array), [16, 1, 1]);
                (0..WORDS).for_each(|n| words[n] += k + out[2].1[n] + out[4].1[3]);
            }
            4 => {
                self.store.set_image(0, &target).unwrap();
                frame.dispatch(&ready(&self.store), [side as u32, side as u32, 1]);
                pixels.for_each(|(n, x, y)| {
                    out[to].1[n] = five * out[to].1[n] + words_a[x + 4 * y] + k
                });
            }
            kind @ (5 | 6) => {
                let other =
                    (0..4).find(|&it| it != from && it != to).filter(|_| kind == 6 && side == 4);
                let (rows, clears) = (1 + count % 4, rng.bool());
                let view = View::new().targets([to].iter().chain(&other).map(|&it| &out[it].0));
                let effect = ready(if other.is_some() { &self.paint_both } else { &self.paint });
                if clears {
                    frame.begin_view(view.clone().clear_target(0, [k.0.into(); 4]));
                    out[to].1.fill(k);
                }
                frame.begin_view(view.scissor([0, 0, 4, rows as i32]));
                frame.draw_fullscreen(&effect);
                for (n, x, y) in pixels.filter(|it| it.2 < rows) {
                    out[to].1[n] = three * texel(x, y) + words_a[x + 4 * y] + k;
                    other.into_iter().for_each(|it| out[it].1[n] = !out[to].1[n]);
                }
            }
            7 => {
                frame.begin_view(View::new().target(&target));
                frame.draw_fullscreen(&ready(&self.tally));
                pixels.for_each(|(_, x, _)| words[x] += words_a[x] + k);
            }
            8 => {
                frame.begin_view(View::new().target(&target));
                frame.draw_call(
                    DrawCall::procedural(1, &ready(&self.points))
                        .stream(&buffer_a)
                        .instances(side as u32),
                );
                (0..side).for_each(|x| out[to].1[x] = words_a[x] + k);
            }
            9 => {
                frame.copy_buffer(&buffer_a, 4 * start..4 * (start + count), &buffer_b, 32);
                words[8..8 + count].copy_from_slice(&words_a[start..start + count]);
            }
            10 => {
                frame.fill_buffer(&buffer_b, 4 * start..4 * (start + count), k.0);
                words[start..start + count].fill(k);
            }
            _ if rng.bool() => {
                frame.copy_texture(&source, [0, 1, 2, 1], &target, [0, 0]);
                (0..2).for_each(|x| out[to].1[x] = texel(x, 1));
            }
            _ => {
                frame.blit(&source, [1, 0, 1, 1], &target, target.size(), Filter::Nearest);
                out[to].1.fill(texel(1, 0));
            }
        }
    }
}

#[test]
fn random_passes_give_what_the_model_gives() {
    let mut stage = Stage::new();
    let mut world = World::new(&stage);
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let mut reads = None;
        // Nothing waits between these, so they are in flight together.
        for is_last in [false, false, true] {
            let (buffer, words) = &mut world.buffers[rng.u32(..3) as usize];
            let (at, value) = (rng.u32(..WORDS as u32) as usize, rng.u32(..));
            buffer.write(4 * at, &value).unwrap();
            words[at] = Wrapping(value);
            let mut frame = stage.renderer.begin_frame().unwrap();
            (0..rng.u32(..14)).for_each(|_| world.step(&mut frame, &mut rng));
            reads = is_last.then(|| {
                let buffers = Vec::from_iter(
                    world.buffers.iter().map(|it| frame.read_buffer::<u32>(&it.0, ..)),
                );
                let all = world.images.iter().map(|it| &it.0).chain([&world.array]);
                (buffers, Vec::from_iter(all.map(|it| frame.read_texture(it))))
            });
            frame.submit().unwrap();
        }
        let (buffers, images) = reads.unwrap();
        let images = images.into_iter().map(|it| as_numbers(&it.wait().unwrap()));
        let seen = Vec::from_iter(buffers.into_iter().map(|it| it.wait().unwrap()).chain(images));
        let array = [&world.images[2].1[..], &world.images[3].1].concat();
        let expected = world
            .buffers
            .iter()
            .map(|it| &it.1)
            .chain(world.images.iter().map(|it| &it.1))
            .chain([&array]);
        let expected = Vec::from_iter(expected.map(|it| Vec::from_iter(it.iter().map(|it| it.0))));
        assert_computed((seed, seen), (seed, expected));
    }
}
