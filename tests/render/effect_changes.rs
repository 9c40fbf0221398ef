//! Each draw sees the constants and textures that its effect had before it.

use twinframe::prelude::*;

use crate::support::*;

type DrawInColumn<'a> = &'a dyn Fn(&mut Frame, u8);

/// Its colour is its constant's times its texture's.
fn tinting(stage: &Stage, start: impl FnOnce(Shader) -> EffectData, prelude: &str) -> Effect {
    let body = "TF_CONSTANTS Tint { vec4 tint; }; TF_TEXTURE(0) sampler2D picture;
        layout(location = 0) out vec4 pixel; void main() { pixel = tint * texture(picture, vec2(0)); }";
    let data = start(shader("test.frag", &format!("{prelude}\n{body}")));
    stage.effect(data.constants(&[1.0_f32; 4]).texture(0, &plain(stage, WHITE)))
}

fn for_meshes(stage: &Stage) -> Effect {
    tinting(stage, |it| EffectData::vertex_color().fragment_shader(it), "")
}

fn plain(stage: &Stage, [r, g, b]: [u8; 3]) -> Texture {
    stage.texture(Image::new([1, 1], [r, g, b, 255]).unwrap().into())
}

fn tint(effect: &Effect, [r, g, b]: [u8; 3]) {
    effect.set_constants(&Color::from_bytes([r, g, b, 255]).to_linear()).unwrap();
}

/// The unit square, over one of four columns.
fn column(n: u8) -> Transform {
    Transform::at(f32::from(n) / 2.0 - 0.75, 0.0, 0.0).stretched([0.5, 2.0, 1.0])
}

fn columns(picture: &Image) -> [[u8; 3]; 4] {
    [8, 24, 40, 56].map(|x| rgb(picture, x, 32))
}

#[test]
fn every_kind_of_draw_sees_what_was_set_before_it() {
    let mut stage = Stage::new();
    let (effect, of_sprites) = (for_meshes(&stage), tinting(&stage, EffectData::sprite, ""));
    let square = stage.square.clone();
    let corners = [[-0.5, -0.5, 0.0], [0.5, -0.5, 0.0], [0.0, 9.0, 0.0]];
    let corners = corners.map(|at| ColorVertex::new(at, Color::WHITE));
    let sprite =
        |n: u8| SpriteDraw::rect([16.0 * f32::from(n), 0.0, 16.0, 64.0]).effect(&of_sprites);
    let ways: [DrawInColumn; 4] = [
        &|frame, n| frame.draw(&square, &effect, column(n)),
        &|frame, n| frame.draw_transient(&corners, &[0, 1, 2], &effect, column(n)),
        &|frame, n| frame.draw_sprite(sprite(n)),
        &|frame, n| {
            let mut queue = DrawQueue::new();
            queue.draw(&square, &effect, column(n));
            frame.draw_queue(&mut queue);
        },
    ];
    let colors = [RED, GREEN, GREEN, BLUE];
    let textures = [RED, GREEN, GREEN, BLUE, WHITE].map(|it| plain(&stage, it));
    // Each is done twice for each snapshot, since the copies are used again.
    for (draw, is_texture) in
        ways.iter().flat_map(|it| [[(it, false); 4], [(it, true); 4]].concat())
    {
        let picture = stage.picture(|frame, _, _| {
            for n in 0..5 {
                for effect in [&effect, &of_sprites] {
                    let which = |is_it| if is_it { n } else { 4 };
                    effect.set_texture(0, &textures[which(is_texture)]).unwrap();
                    tint(effect, *colors.get(which(!is_texture)).unwrap_or(&WHITE));
                }
                if n < 4 {
                    draw(frame, n as u8);
                }
            }
        });
        assert_eq!(columns(&picture), colors);
    }
}

#[test]
fn a_value_that_is_set_only_after_the_draws_serves_them() {
    let mut stage = Stage::new();
    let (effect, yellow, cyan) =
        (for_meshes(&stage), plain(&stage, [255, 255, 0]), plain(&stage, [0, 255, 255]));
    let picture = stage.picture(|frame, square, _| {
        for (texture, n) in [(&yellow, 0), (&cyan, 1)] {
            effect.set_texture(0, texture).unwrap();
            frame.draw(square, &effect, column(n));
        }
        tint(&effect, BLACK);
        tint(&effect, [255, 0, 255]);
    });
    assert_eq!(columns(&picture), [RED, BLUE, BLACK, BLACK]);
}

#[test]
fn draws_before_a_frames_first_change_keep_what_the_effect_had() {
    let mut stage = Stage::new();
    let (mesh, green) = (stage.mesh(MeshData::lit_rectangle(1.0, 1.0)), plain(&stage, GREEN));
    let material = stage.effect(Material::unlit().color(Color::RED));
    let picture = stage.picture(|frame, _, _| {
        frame.draw(&mesh, &material, column(0));
        material.set_texture(4, &green).unwrap();
        frame.draw(&mesh, &material, column(1));
    });
    assert_eq!(columns(&picture), [RED, [255, 255, 0], BLACK, BLACK]);
}

#[test]
fn another_threads_change_serves_the_whole_frame() {
    let mut stage = Stage::new();
    let effect = for_meshes(&stage);
    let picture = stage.picture(|frame, square, _| {
        frame.draw(square, &effect, column(0));
        std::thread::scope(|scope| _ = scope.spawn(|| tint(&effect, GREEN)));
        frame.draw(square, &effect, column(1));
    });
    assert_eq!(columns(&picture), [GREEN, GREEN, BLACK, BLACK]);
}

#[test]
fn one_effect_can_go_back_and_forth_between_two_targets() {
    let mut stage = Stage::new();
    let targets = [(); 2].map(|()| stage.texture(TextureData::target([1, 1], TextureFormat::R8)));
    let body =
        "TF_TEXTURE(0) sampler2D last; void main() { pixel = texture(last, uv) + 10.0 / 255.0; }";
    let step = stage.effect(fullscreen(body).texture(0, &targets[0]));
    let sum = stage.read(&targets[1], |frame, _, _| {
        for n in 0..5 {
            step.set_texture(0, &targets[n % 2]).unwrap();
            frame.begin_view(View::new().target(&targets[(n + 1) % 2]));
            frame.draw_fullscreen(&step);
        }
    });
    assert_eq!(sum.bytes(), [50]);
}

#[test]
fn the_copies_go_when_frames_stop_needing_them() {
    let mut stage = Stage::new();
    let effect = for_meshes(&stage);
    let before = stage.renderer.stats().effects;
    for changes in [4, 4, 4, 0, 0, 0] {
        let mut frame = stage.renderer.begin_frame().unwrap();
        for n in 0..changes {
            tint(&effect, [n; 3]);
            frame.draw(&stage.square, &effect, column(n));
        }
        frame.submit().unwrap();
    }
    stage.renderer.wait_idle().unwrap();
    assert_eq!(stage.renderer.stats().effects, before);
}

#[test]
fn a_material_that_changes_its_kind_leaves_earlier_draws_as_they_were() {
    let mut stage = Stage::new();
    let (square, material) =
        (stage.mesh(MeshData::lit_rectangle(1.0, 2.0)), stage.effect(Material::lit()));
    let (lit, unlit) = ((Material::lit(), srgb([0.25; 3])), (Material::unlit(), WHITE));
    for (first, second) in [(&lit, &unlit), (&unlit, &lit), (&lit, &lit)].repeat(2) {
        let picture = stage.picture(|frame, _, _| {
            frame.add_light(Light::ambient(Color::WHITE, 0.25));
            for ((kind, _), x) in [(first, -0.5), (second, 0.5)] {
                material.update_material(|_| kind.clone()).unwrap();
                frame.draw(&square, &material, Transform::at(x, 0.0, 0.0));
            }
        });
        assert_picture(&picture, |x, _| if x < 32 { first.1 } else { second.1 });
    }
}
