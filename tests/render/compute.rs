//! Buffers and dispatches.

use twinframe::prelude::*;

use crate::support::*;

const NUMBERS: &str = "TF_BUFFER(0) buffer Numbers { uint numbers[]; };";

#[test]
fn a_buffer_is_made_written_in_part_and_read_in_part() {
    let mut stage = Stage::new();
    let (given, zeroed) =
        (stage.buffer(&[1_u32, 2, 3, 4]), stage.resources.buffer(BufferData::zeroed(7)).unwrap());
    given.write(4, &[20_u32, 30]).unwrap();
    given.write(8, &31_u32).unwrap();
    zeroed.write(5, &9_u8).unwrap();
    let mut frame = stage.renderer.begin_frame().unwrap();
    let reads = (
        frame.read_buffer::<u32>(&given, 4..),
        frame.read_buffer::<u8>(&zeroed, ..),
        frame.read_buffer::<u8>(&zeroed, 3..3),
    );
    frame.submit().unwrap();
    // It comes after that frame, and does not reach it.
    given.write(12, &0_u32).unwrap();
    assert_computed(reads.0.wait().unwrap(), [20, 31, 4]);
    assert_computed(reads.1.wait().unwrap(), [0, 0, 0, 0, 0, 9, 0]);
    assert!(reads.2.wait().unwrap().is_empty());
    assert_eq!(stage.renderer.stats().buffers, 2);
}

#[test]
fn a_buffer_larger_than_the_staging_ring_arrives_whole() {
    let (mut stage, words) = (Stage::new(), Vec::from_iter(0..3_000_000_u32));
    let buffer = stage.buffer(&words);
    assert!(stage.words(&buffer, |_| ()) == words || is_pretended_card());
}

#[test]
fn each_dispatch_sees_the_one_before_and_the_constants_that_were_set_before_it() {
    let mut stage = Stage::new();
    let numbers = stage.buffer(&[1_u32, 2, 3]);
    let declared = format!("{NUMBERS} TF_CONSTANTS Step {{ uint added; }};");
    let step = compute(&declared, "numbers[at.x] = 10 * numbers[at.x] + added;");
    let step = stage.effect(step.buffer(0, &numbers).constants(&4_u32));
    let seen = stage.words(&numbers, |frame| {
        frame.dispatch(&step, [3, 1, 1]);
        step.set_constants(&5_u32).unwrap();
        frame.dispatch(&step, [2, 1, 1]);
        frame.dispatch(&step, [0, 1, 1]);
        step.set_constants(&6_u32).unwrap();
    });
    assert_computed(seen, [145, 245, 34]);
    assert_eq!(stage.renderer.stats().dispatches, 3);
    assert_computed(
        stage.words(&numbers, |frame| frame.dispatch(&step, [1, 1, 1])),
        [1456, 245, 34],
    );
}

#[test]
fn two_buffers_trade_places_after_each_dispatch() {
    let mut stage = Stage::new();
    let mut pair = [stage.buffer(&[1_u32, 0, 0, 0]), stage.buffer(&[0_u32; 4])];
    let declared =
        "TF_BUFFER(0) readonly buffer A { uint from[]; }; TF_BUFFER(7) buffer B { uint to[]; };";
    let shift = compute(declared, "to[at.x] = 2 * from[(at.x + 3) % 4];");
    let shift = stage.effect(shift.buffer(0, &pair[0]).buffer(7, &pair[1]));
    for expected in [[0, 2, 0, 0], [0, 0, 4, 0], [0, 0, 0, 8]] {
        let seen = stage.words(&pair[1].clone(), |frame| {
            frame.dispatch(&shift, [4, 1, 1]);
            pair.swap(0, 1);
            shift.set_buffer(0, &pair[0]).and(shift.set_buffer(7, &pair[1])).unwrap();
        });
        assert_computed(seen, expected);
    }
}

#[test]
fn two_textures_trade_places_after_each_dispatch_or_draw() {
    let mut stage = Stage::new();
    let target =
        || stage.texture(TextureData::target([1, 1], TextureFormat::R32Float).storage(true));
    let (mut pair, next) = ([target(), target()], "vec4(texelFetch(from, ivec2(0), 0).r + 1)");
    let declared = "TF_TEXTURE(0) sampler2D from;";
    let add = compute(
        &format!("{declared} TF_IMAGE(0, r32f) image2D to;"),
        &format!("imageStore(to, ivec2(0), {next});"),
    );
    let add = stage.effect(add.texture(0, &pair[0]).image(0, &pair[1]));
    let draw = stage.effect(
        fullscreen(&format!("{declared} void main() {{ pixel = {next}; }}")).texture(0, &pair[0]),
    );
    for step in 1..=6 {
        let sum = stage.read(&pair[1].clone(), |frame, _, _| {
            frame.begin_view(View::new().target(&pair[1]));
            if step % 3 == 0 {
                frame.draw_fullscreen(&draw)
            } else {
                frame.dispatch(&add, [1; 3])
            }
            pair.swap(0, 1);
            add.set_texture(0, &pair[0]).and(add.set_image(0, &pair[1])).unwrap();
            draw.set_texture(0, &pair[0]).unwrap();
        });
        assert_computed(as_numbers::<f32>(&sum), [step as f32]);
    }
}

#[test]
fn shared_memory_and_atomics_add_up_a_buffer_in_as_many_workgroups_as_a_dispatch_says() {
    let mut stage = Stage::new();
    let (numbers, total) = (stage.buffer(&Vec::from_iter(1..=256_u32)), stage.buffer(&[7_u32]));
    let groups = stage.buffer(&[0_u32; 4]);
    let plan = stage.effect(
        compute(NUMBERS, "numbers[1] = 3; numbers[2] = numbers[3] = 1;").buffer(0, &groups),
    );
    let sum = "layout(local_size_x = 64) in; shared uint part;
        TF_BUFFER(0) readonly buffer A { uint numbers[]; }; TF_BUFFER(1) buffer B { uint total; };
        void main() {
            if (gl_LocalInvocationIndex == 0) part = 0;
            barrier();
            atomicAdd(part, numbers[gl_GlobalInvocationID.x]);
            barrier();
            if (gl_LocalInvocationIndex == 0) atomicAdd(total, part);
        }";
    for flags in [&[][..], &["-O", "--target-env=vulkan1.3"]] {
        let sum =
            EffectData::compute(Shader::from_spirv("sum", &spirv("sum.comp", sum, flags)).unwrap());
        let sum = stage.effect(sum.buffer(0, &numbers).buffer(1, &total));
        let seen = stage.words(&total, |frame| {
            frame.fill_buffer(&total, .., 0);
            frame.dispatch(&plan, [1, 1, 1]);
            frame.dispatch_indirect(&sum, &groups, 4);
        });
        assert_computed(seen, [192 * 193 / 2]);
    }
}

#[test]
fn a_dispatch_runs_between_the_draws_of_a_view_which_keeps_its_depth_and_the_window_comes_last() {
    let mut stage = Stage::new();
    let picture = stage.texture(TextureData::target([SIDE; 2], TextureFormat::Rgba8));
    let copy = stage.texture(TextureData::target([SIDE; 2], TextureFormat::Rgba8).storage(true));
    let declared = "TF_TEXTURE(0) sampler2D picture; TF_IMAGE(0, rgba8) writeonly image2D copy;";
    let swap = compute(
        declared,
        "imageStore(copy, ivec2(at.xy), texelFetch(picture, ivec2(at.xy), 0).gbra);",
    );
    let (swap, show) =
        (stage.effect(swap.texture(0, &picture).image(0, &copy)), stage.effect(showing(&copy)));
    let mut read = None;
    let window = stage.picture(|frame, square, plain| {
        frame.draw_fullscreen(&show);
        frame.begin_view(View::new().target(&picture).background(Color::BLACK));
        frame.draw(square, plain, Transform::at(0.0, 0.0, 1.0).tinted(Color::RED));
        frame.dispatch(&swap, [SIDE, SIDE, 1]);
        frame.draw(square, plain, Transform::IDENTITY.scaled(2.0).tinted(Color::GREEN));
        read = Some(frame.read_texture(&picture));
    });
    assert_picture(&window, patch([16, 16, 48, 48], BLUE));
    let picture = Image::new([SIDE; 2], read.unwrap().wait().unwrap().bytes()).unwrap();
    assert_picture(&picture, |x, y| if inside([16, 16, 48, 48], x, y) { RED } else { GREEN });
}

#[test]
fn what_a_views_fragments_write_the_next_view_reads() {
    let mut stage = Stage::new();
    let count = stage.buffer(&[0_u32]);
    let add = stage.effect(
        with_outputs(&format!("{NUMBERS} void main() {{ atomicAdd(numbers[0], 1); }}"))
            .buffer(0, &count),
    );
    let show = "TF_BUFFER(0) readonly buffer A { uint count; }; void main() { pixel = vec4(0, count == 64 * 8, 0, 1); }";
    let show = stage.effect(fullscreen(show).buffer(0, &count));
    let picture = stage.picture(|frame, _, _| {
        frame.begin_view(View::new().scissor([0, 0, 64, 8]));
        frame.draw_fullscreen(&add);
        frame.begin_view(View::new());
        frame.draw_fullscreen(&show);
    });
    assert_picture(&picture, |_, _| GREEN);
}

#[test]
fn a_views_constants_textures_and_buffers_serve_its_draws_and_its_dispatches() {
    let mut stage = Stage::new();
    let declared = "TF_VIEW_CONSTANTS Own { float red; }; TF_VIEW_TEXTURE(3) sampler2D green;
        TF_VIEW_BUFFER(1) readonly buffer Blue { float blue; };";
    let color = "vec4(red, texelFetch(green, ivec2(0), 0).r, blue, 1)";
    let show = stage.effect(fullscreen(&format!("{declared} void main() {{ pixel = {color}; }}")));
    let out = stage.buffer(&[0_u32]);
    let store =
        compute(&format!("{declared} {NUMBERS}"), &format!("numbers[0] = packUnorm4x8({color});"));
    let store = stage.effect(store.buffer(0, &out));
    let textures = [0, 255]
        .map(|it| stage.texture(TextureData::new([1, 1], TextureFormat::R8, [it]).unwrap()));
    let buffers = [0.0, 1.0_f32].map(|it| stage.buffer(&[it]));
    let picture = stage.picture(|frame, _, _| {
        for side in [0, 1] {
            frame.begin_view(View::new().scissor([32 * side as i32, 0, 32, 64]));
            frame.set_view_constants(&[1.0 - side as f32, 5.0]);
            frame.set_view_texture(3, &textures[side]);
            frame.set_view_buffer(1, &buffers[side]);
            frame.draw_fullscreen(&show);
        }
        frame.dispatch(&store, [1, 1, 1]);
    });
    assert_picture(&picture, |x, _| if x < 32 { RED } else { [0, 255, 255] });
    assert_computed(stage.words(&out, |_| ()), [0xffff_ff00]);
}

#[test]
fn a_compute_shader_is_replaced_and_one_that_does_not_fit_is_not() {
    let mut stage = Stage::new();
    let out = stage.buffer(&[0_u32]);
    let writing = |value: u32| {
        format!("layout(local_size_x = 1) in; {NUMBERS} void main() {{ numbers[0] = {value}; }}")
    };
    let effect = stage.effect(EffectData::compute(shader("a.comp", &writing(1))).buffer(0, &out));
    effect.set_compute_shader(shader("b.comp", &writing(2))).unwrap();
    assert!(effect.set_compute_shader(shader("c.frag", "void main() {}")).is_err());
    assert_computed(stage.words(&out, |frame| frame.dispatch(&effect, [1, 1, 1])), [2]);
}

#[test]
fn each_view_dispatch_and_copy_has_its_time_in_the_order_that_they_run() {
    for has_thread in [true, false] {
        let mut stage = Stage::with(config().render_thread(has_thread));
        let numbers = stage.resources.buffer(BufferData::zeroed(4).label("count")).unwrap();
        let effect =
            stage.effect(compute(NUMBERS, "numbers[0]++;").buffer(0, &numbers).label("add"));
        let target = stage.texture(TextureData::target([8, 8], TextureFormat::R8).label("mask"));
        let mut frame = stage.renderer.begin_frame().unwrap();
        frame.fill_buffer(&numbers, .., 0);
        frame.begin_view(View::new().target(&target).background(Color::WHITE));
        frame.dispatch(&effect, [1, 1, 1]);
        let times = frame.read_pass_times();
        frame.submit().unwrap();
        let times = times.wait().unwrap();
        let names = Vec::from_iter(times.iter().map(|it| &it.name[..]));
        assert_eq!(names, ["fill 0: count", "view 1: mask", "dispatch 1: add", "view 0"]);
        assert!(times.iter().all(|it| it.seconds >= 0.0));
    }
}
