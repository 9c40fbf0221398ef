//! Each wrong buffer, texture, dispatch, copy and draw call is named before the driver sees it.

use twinframe::prelude::*;
use twinframe::{Stencil, VertexLayout};

use crate::support::*;

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: twinframe::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} should say {words:?}");
}

/// The call is skipped and reported with its line, and the frame is drawn with no validation error.
#[track_caller]
fn assert_skipped(stage: &mut Stage, words: &str, build: impl FnOnce(&mut Frame)) {
    let message = skipped(stage.try_picture(|frame, _, _| build(frame)).0).to_string();
    assert!(message.contains(words), "{message:?} should say {words:?}");
}

const WRITES: &str = "TF_BUFFER(0) buffer Numbers { uint numbers[4]; };";

#[test]
fn impossible_buffers_and_textures_are_refused() {
    use {TextureFormat::*, TextureKind::*};
    let stage = Stage::new();
    let (resources, gpu) = (&stage.resources, stage.resources.gpu());
    assert_says(
        resources.buffer(BufferData::zeroed(0).label("none")),
        "none: a buffer cannot have 0 bytes",
    );
    assert_says(resources.buffer(BufferData::zeroed(usize::MAX)), "give from 1 to");
    assert_says(
        resources.buffer(BufferData::zeroed(gpu.max_buffer_bytes + 1)),
        &gpu.max_buffer_bytes.to_string(),
    );
    let buffer = stage.buffer(&[0_u8; 8]);
    assert_says(buffer.write(5, &0_u32), "bytes 5 to 9 of a buffer that has 8");
    assert_says(buffer.write(usize::MAX, &0_u32), "of a buffer that has 8");

    let target = TextureData::target_of_kind;
    for (data, words) in [
        (target(Cube, [4, 2], R8), "square"),
        (target(CubeArray(43), [2, 2], R8), "258 layers"),
        (target(CubeArray(u32::MAX), [2, 2], R8), "layers"),
        (target(D3(0), [2, 2], R8), "0 layers"),
        (target(D3(1), [gpu.max_3d_texture_size + 1, 1], R8), "3D texture of side"),
        (target(D3(2), [2, 2], Depth), "cannot hold depths"),
        (target(D2, [4, 4], Bc1), "cannot be compressed"),
        (target(D2, [4, 4], R8).target_levels(4), "cannot have 4 levels"),
        (target(D2, [4, 4], R8).target_levels(u32::MAX), "give from 1 to 3"),
        (target(D2, [4, 4], R32Uint).mipmaps(true), "cannot be generated"),
        (target(D2, [4, 4], R32Uint).samples(4), "several samples"),
        (target(Cube, [4, 4], R8).samples(4), "several samples"),
        (target(D2, [4, 4], Depth).storage(true), "storage images of the format Depth"),
        (TextureData::new([1, 1], R8, [0]).unwrap().storage(true), "TextureData::target"),
    ] {
        assert_says(resources.texture(data), words);
    }
    let blocks = TextureData::new([8, 8], Bc1, [0; 32]).unwrap();
    assert_says(blocks.clone().add_level(&[0; 7]), "take 8 bytes, but 7");
    assert_says(TextureData::new([1, 1], R8, [0]).unwrap().add_level(&[0]), "cannot have 2 levels");
    let blocks = stage.texture(blocks);
    assert_says(blocks.write([2, 0, 4, 4], &[0; 8]), "whole blocks of 4x4");
    assert_says(blocks.level(1), "no level 1");
    assert_says(blocks.layer(1), "no layer 1");
    assert_says(stage.texture(target(D3(2), [2, 2], R8)).layer(0), "slice");
    let image = stage.texture(Image::new([2, 2], [0; 16]).unwrap().into());
    assert_says(image.level(1).unwrap().write([0, 0, 1, 1], &[0; 4]), "generated mipmap");
    assert_says(VertexLayout::new("odd", 6, &[]), "multiple of 4");
    assert_says(
        MeshData::with_layout::<u16>(
            VertexLayout::of::<ColorVertex>(),
            Topology::Points,
            &[0; 17],
            [],
        ),
        "whole vertices",
    );
    assert_says(MeshData::new::<(), u16>([], []), "multiple of 4");
}

#[test]
fn a_dispatch_that_samples_what_it_writes_is_skipped() {
    let mut stage = Stage::new();
    let stored = stage.texture(TextureData::target([2, 2], TextureFormat::Rgba8).storage(true));
    let declared = "TF_TEXTURE(0) sampler2D a; TF_IMAGE(0, rgba8) image2D b;";
    let both = compute(declared, "imageStore(b, ivec2(0), texelFetch(a, ivec2(1), 0));");
    for sampled in [stored.clone(), stored.level(0).unwrap()] {
        let effect = stage.effect(both.clone().image(0, &stored).texture(0, &sampled));
        assert_skipped(&mut stage, "also sampled", |frame| frame.dispatch(&effect, [1; 3]));
    }
}

#[test]
fn a_shader_whose_bindings_do_not_match_is_refused() {
    let (stage, other) = (Stage::new(), Stage::new());
    let target = |format| TextureData::target([2, 2], format);
    let (plain, stored) = (
        stage.texture(target(TextureFormat::Rgba8)),
        stage.texture(target(TextureFormat::Rgba8).storage(true)),
    );
    let writes = || compute(WRITES, "numbers[0] = 1;");
    let stores = |declared: &str| {
        compute(
            &format!("TF_IMAGE(0, {declared} it;"),
            "imageSize(it); imageStore(it, imageSize(it), vec4(1));",
        )
    };
    let sized = |size: &str, more: &str| {
        EffectData::compute(shader("a.comp", &format!("layout({size}) in; {more}")))
    };
    let gpu = stage.resources.gpu();
    let shared = format!(
        "shared vec4 all[{}]; void main() {{ all[0] = vec4(1); }}",
        gpu.max_shared_bytes / 16 + 1
    );
    let color = VertexLayout::of::<ColorVertex>();
    for (data, words) in [
        (writes(), "`Numbers`, which is buffer 0, and none was given; see `EffectData::buffer`"),
        (writes().buffer(0, &stage.buffer(&[0_u32; 3])), "takes 16 bytes, but its buffer has 12"),
        (writes().buffer(8, &stage.buffer(&[0_u32; 4])), "no buffer 8; the last is 7"),
        (writes().buffer(0, &other.buffer(&[0_u32; 4])), "another renderer"),
        (stores("rgba8) image2D"), "storage image 0"),
        (stores("rgba8) image2D").image(0, &plain), "`TextureData::storage`"),
        (
            stores("r32f) image2D").image(0, &stored),
            "declared as R32Float, but its storage image is Rgba8",
        ),
        (stores("rgba8) image3D").image(0, &stored), "has a 2D texture"),
        (compute("layout(set = 1, binding = 3) buffer A { uint a; };", "a = 1;"), "binding 3"),
        (sized("local_size_x = 1024, local_size_y = 1024", "void main() {}"), "invocations"),
        (sized("local_size_x = 1", &shared), "shared memory"),
        (EffectData::compute(shader("a.frag", "void main() {}")), "a compute shader is needed"),
        (
            EffectData::vertex_color().fragment_shader(shader("a.comp", "void main() {}")),
            "a fragment shader is needed",
        ),
        (
            with_outputs("layout(location = 0) out vec3 a; void main() { a = vec3(1); }")
                .blend(Blend::Alpha),
            "`vec4`",
        ),
        (EffectData::vertex_color().vertex_stream(color), "location 0 is in another"),
        (EffectData::vertex_color().target_blend(8, Blend::Alpha), "no colour target 8"),
    ] {
        assert_says(stage.resources.effect(data), words);
    }
}

#[test]
fn wrong_dispatches_copies_and_reads_are_skipped_with_their_line() {
    use TextureFormat::*;
    let mut stage = Stage::new();
    let (buffer, plain, square) =
        (stage.buffer(&[1_u32; 4]), stage.plain.clone(), stage.square.clone());
    let foreign = Stage::new().buffer(&[0_u32; 4]);
    let writes = stage.effect(compute(WRITES, "numbers[0] = 1;").buffer(0, &buffer));
    let [color, ids, depth] =
        [Rgba8, R32Uint, Depth].map(|it| stage.texture(TextureData::target([4, 4], it)));
    let fixed = stage.texture(TextureData::new([4, 4], Rgba8, [0; 64]).unwrap());
    let smooth = stage.texture(TextureData::target([4, 4], Rgba8).samples(4));
    let (most, all) = (stage.resources.gpu().max_workgroups[1], Size::new(4, 4));
    let mut check = |words, build: &dyn Fn(&mut Frame)| assert_skipped(&mut stage, words, build);
    if let Some(past) = most.checked_add(1) {
        check("workgroups along a side", &|it| it.dispatch(&writes, [1, past, 1]));
    }
    check("`EffectData::compute`", &|it| it.dispatch(&plain, [1; 3]));
    check("`EffectData::compute`", &|it| it.draw(&square, &writes, Transform::IDENTITY));
    check("`EffectData::compute`", &|it| it.draw_call(DrawCall::procedural(3, &writes)));
    check("bytes 8 to 20", &|it| it.dispatch_indirect(&writes, &buffer, 8));
    check("multiple of 4", &|it| it.dispatch_indirect(&writes, &buffer, 2));
    check("writes the buffer", &|it| it.dispatch_indirect(&writes, &buffer, 0));
    check("another renderer", &|it| it.copy_buffer(&foreign, .., &buffer, 0));
    check("overlap", &|it| it.copy_buffer(&buffer, 0..8, &buffer, 4));
    check("bytes 12 to 20", &|it| it.copy_buffer(&buffer, 0..8, &buffer, 12));
    check("bytes 0 to 17", &|it| it.fill_buffer(&buffer, ..=16, 0));
    check("multiple of 4", &|it| it.fill_buffer(&buffer, 1.., 0));
    check("multiple of 8", &|it| drop(it.read_buffer::<u64>(&buffer, 4..)));
    check("bytes 17 to 16", &|it| drop(it.read_buffer::<u8>(&buffer, 17..)));
    check("`TextureData::target`", &|it| it.copy_texture(&color, all, &fixed, [0, 0]));
    check("outside a texture of 4x4", &|it| it.copy_texture(&fixed, all, &color, [1, 0]));
    check("outside a texture of 4x4", &|it| it.copy_texture(&fixed, [-1, 0, 1, 1], &color, [0, 0]));
    check("reads what it writes", &|it| {
        it.copy_texture(&color, [0, 0, 1, 1], &color.level(0).unwrap(), [2, 2])
    });
    check("differ in format", &|it| it.copy_texture(&ids, all, &color, [0, 0]));
    check("several samples", &|it| it.copy_texture(&color, all, &smooth, [0, 0]));
    check("convert integers", &|it| it.blit(&ids, all, &color, all, Filter::Nearest));
    check("depths", &|it| it.blit(&depth, all, &color, all, Filter::Nearest));
    check("only one level", &|it| it.generate_mipmaps(&color));
}

#[test]
fn wrong_views_and_draw_calls_are_skipped_with_their_line() {
    use TextureFormat::*;
    let mut stage = Stage::new();
    let (buffer, plain, square) =
        (stage.buffer(&[0_u32; 12]), stage.plain.clone(), stage.square.clone());
    let [color, ids, depth] =
        [Rgba8, R32Uint, Depth].map(|it| stage.texture(TextureData::target([4, 4], it)));
    let cube = stage.texture(TextureData::target_of_kind(TextureKind::Cube, [4, 4], Rgba8));
    let face = cube.layer(2).unwrap();
    let of_cube =
        fullscreen("TF_TEXTURE(0) samplerCube it; void main() { pixel = texture(it, vec3(1)); }")
            .texture(0, &cube);
    let of_view = fullscreen(
        "TF_VIEW_CONSTANTS Own { vec4 own; }; TF_VIEW_TEXTURE(0) sampler2D it; void main() { pixel = own * texture(it, uv); }",
    );
    let extra =
        VertexLayout::new("extra", 16, &[Attribute::new(7, VertexFormat::Float32, 0)]).unwrap();
    let writes =
        with_outputs(&format!("{WRITES} void main() {{ numbers[0] = 1; }}")).buffer(0, &buffer);
    let [of_cube, of_view, streamed, marking, writes] = [
        of_cube,
        of_view,
        EffectData::vertex_color().vertex_stream(extra),
        EffectData::vertex_color().stencil(Stencil::write(1)),
        writes,
    ]
    .map(|it| stage.effect(it));
    let mut check = |words, view: View, build: &dyn Fn(&mut Frame)| {
        assert_skipped(&mut stage, words, |frame| {
            frame.begin_view(view);
            build(frame);
        })
    };
    let (window, on) = (View::new, |target| View::new().target(target));
    check("one image", on(&cube), &|_| ());
    check("one target twice", window().targets([&face, &cube.layer(2).unwrap()]), &|_| ());
    check("at most 8", window().targets([&color; 9]), &|_| ());
    check("can hold a value", on(&ids).clear_target(0, [0.5; 4]), &|_| ());
    check("can hold a value", on(&color).clear_target(1, [0.0; 4]), &|_| ());
    check("background", on(&color).background([2.0, 0.0, 0.0]), &|_| ());
    check("samples the target", on(&face), &|it| it.draw_fullscreen(&of_cube));
    check("samples the target", on(&face), &|it| it.set_view_texture(0, &cube));
    check("takes unsigned integers", on(&ids), &|it| it.draw(&square, &plain, Transform::IDENTITY));
    check("cannot be blended", on(&ids), &|it| {
        it.draw_sprite(SpriteDraw::rect([0.0, 0.0, 1.0, 1.0]))
    });
    check("`DepthStencil`", window().depth_target(&depth), &|it| {
        it.draw(&square, &marking, Transform::IDENTITY)
    });
    check("numbered from 0 to 3", window(), &|it| it.set_view_buffer(4, &buffer));
    check("set_view_constants", window(), &|it| {
        it.set_view_texture(0, &color);
        it.set_view_constants(&1_f32);
        it.draw_fullscreen(&of_view);
    });
    check("set_view_texture", window(), &|it| {
        it.set_view_constants(&[1_f32; 4]);
        it.draw_fullscreen(&of_view);
    });
    check("has streams", window(), &|it| it.draw(&square, &streamed, Transform::IDENTITY));
    let (mesh, vertices) =
        (|| DrawCall::mesh(&square, &plain), || DrawCall::vertices(&buffer, &plain));
    for (words, call) in [
        ("3..9 is not within the 6", mesh().range(3..9)),
        ("0..4 is not within the 3", vertices().range(0..4)),
        ("0..25 is not within the 24", vertices().short_indices(&buffer).range(0..25)),
        ("indices of its own", mesh().indices(&buffer)),
        ("not a mesh", mesh().indirect(&buffer, 0, 1)),
        ("bytes 20 to 52", vertices().indirect(&buffer, 20, 2)),
        ("bytes 0 to 60", vertices().indices(&buffer).indirect(&buffer, 0, 3)),
        ("its commands give", vertices().instances(2).indirect(&buffer, 0, 1)),
        ("each of its effect's streams", mesh().stream(&buffer)),
        ("bytes 0 to 64", DrawCall::mesh(&square, &streamed).stream(&buffer)),
        ("must be `()`", DrawCall::procedural(3, &plain)),
        ("`MAX_QUERIES`", mesh().query(u32::MAX)),
        ("bytes of values", mesh().values(&1_u32)),
        ("write a buffer that feeds it", DrawCall::vertices(&buffer, &writes)),
    ] {
        check(words, window(), &|it| it.draw_call(call.clone()));
    }
}

#[test]
fn what_only_the_whole_view_shows_is_left_out_and_reported() {
    let mut stage = Stage::new();
    let image = stage.texture(TextureData::target([4, 4], TextureFormat::Rgba8).storage(true));
    let ids = stage.texture(TextureData::target([4, 4], TextureFormat::R32Uint));
    let store = with_outputs(
        "TF_IMAGE(0, rgba8) image2D it; void main() { imageStore(it, ivec2(0), vec4(1)); }",
    );
    let (store, show) = (stage.effect(store.image(0, &image)), stage.effect(showing(&image)));
    let (square, plain) = (stage.square.clone(), stage.plain.clone());
    let mut check = |words, build: &dyn Fn(&mut Frame)| {
        let mut frame = stage.renderer.begin_frame().unwrap();
        build(&mut frame);
        assert_says(frame.submit().and_then(|()| stage.renderer.wait_idle()), words);
        stage.renderer.wait_idle().unwrap();
    };
    check("also sampled", &|frame| {
        [&show, &store].into_iter().for_each(|it| frame.draw_fullscreen(it))
    });
    check("takes unsigned integers", &|frame| {
        frame.draw(&square, &plain, Transform::IDENTITY);
        let list = frame.make_list();
        frame.begin_view(View::new().target(&ids));
        frame.draw_list(list);
    });
}
