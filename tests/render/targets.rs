//! Several colour targets, levels and layers as targets, and copies.

use twinframe::prelude::*;
use twinframe::{BlendEquation, ColorMask};

use crate::support::*;

#[test]
fn each_colour_target_has_its_own_output_format_clear_value_blend_and_mask() {
    let mut stage = Stage::new();
    let [floats, ids, bytes, idle] = [
        TextureFormat::Rgba32Float,
        TextureFormat::Rg32Sint,
        TextureFormat::Rgba8,
        TextureFormat::R8,
    ]
    .map(|it| stage.texture(TextureData::target([2, 1], it)));
    let body = "layout(location = 0) out vec4 light; layout(location = 1) out int id; layout(location = 2) out vec4 color;
        void main() { light = vec4(1, 2, 3, 4); id = -7; color = vec4(1); }";
    let effect = with_outputs(body)
        .target_blend(0, Blend::Custom { color: BlendEquation::Max, alpha: BlendEquation::Max })
        .target_color_mask(2, ColorMask::G);
    let effect = stage.effect(effect);
    // The second view clears inside the pass, and the first by its load operations.
    for scissor in [[0, 0, 2, 1], [1, 0, 1, 1]] {
        let mut reads = Vec::new();
        stage.picture(|frame, _, _| {
            let view = View::new()
                .targets([&floats, &ids, &bytes, &idle])
                .background(Color::from_linear([4.0, 0.0, 1.0, 1.0]));
            frame.begin_view(
                view.clear_target(1, [5.0, -2e9, 0.0, 0.0])
                    .clear_target(3, [0.2; 4])
                    .scissor(scissor),
            );
            frame.draw_fullscreen(&effect);
            reads.extend([&floats, &ids, &bytes, &idle].map(|it| frame.read_texture(it)));
        });
        let reads = Vec::from_iter(reads.into_iter().map(|it| it.wait().unwrap()));
        assert_computed(
            Vec::from_iter(as_numbers::<f32>(&reads[0]).iter().map(|it| (it * 1e3).round() / 1e3)),
            [4.0, 2.0, 3.0, 4.0].repeat(2),
        );
        assert_computed(as_numbers::<i32>(&reads[1]), [-7, -2_000_000_000].repeat(2));
        assert_computed(reads[2].bytes(), [255; 8]);
        assert_computed(reads[3].bytes(), [51; 2]);
    }
}

#[test]
fn several_multisampled_targets_are_each_resolved() {
    let mut stage = Stage::new();
    let pair = [(); 2]
        .map(|()| stage.texture(TextureData::target([1, 1], TextureFormat::Rgba8).samples(4)));
    let body = "layout(location = 0) out vec4 both[2]; void main() { both[0] = vec4(1, 0, 0, 1); both[1] = vec4(0, 1, 0, 1); }";
    let effect = stage.effect(with_outputs(body));
    let second = stage.read(&pair[1], |frame, _, _| {
        frame.begin_view(View::new().targets(&pair));
        frame.draw_fullscreen(&effect);
    });
    assert_computed(second.bytes(), [0, 255, 0, 255]);
    assert_computed(stage.read(&pair[0], |_, _, _| ()).bytes(), [255, 0, 0, 255]);
}

#[test]
fn a_cubes_faces_are_drawn_one_by_one_with_their_mipmaps_and_then_sampled() {
    let mut stage = Stage::new();
    let cube = stage.texture(
        TextureData::target_of_kind(TextureKind::Cube, [8, 8], TextureFormat::Srgba8).mipmaps(true),
    );
    let depths =
        stage.texture(TextureData::target_of_kind(TextureKind::Cube, [8, 8], TextureFormat::Depth));
    let faces =
        Vec::from_iter((0..6).map(|it| (cube.layer(it).unwrap(), depths.layer(it).unwrap())));
    let colors = [RED, GREEN, BLUE, WHITE, [255, 255, 0], [0, 255, 255]];
    let body = "TF_TEXTURE(0) samplerCube cube; TF_TEXTURE(1) samplerCubeShadow depths;
        void main() {
            int face = min(int(gl_FragCoord.x) / 8, 5);
            vec3 way = mat3(1)[face / 2] * (face % 2 == 0 ? 1 : -1);
            pixel = textureLod(cube, way, 2) * texture(depths, vec4(way, uv.y < 0.5 ? 0.4 : 0.6));
        }";
    let show = stage.effect(
        fullscreen(body)
            .texture(0, &cube)
            .texture(1, &depths)
            .sampler(0, Sampler::default().filter(Filter::Nearest)),
    );
    let picture = stage.picture(|frame, square, plain| {
        frame.draw_fullscreen(&show);
        for ((face, depth), [r, g, b]) in faces.iter().zip(colors) {
            frame.begin_view(View::new().target(face).depth_target(depth));
            frame.draw(
                square,
                plain,
                Transform::IDENTITY.scaled(2.0).tinted(Color::from_bytes([r, g, b, 255])),
            );
        }
    });
    assert_picture(&picture, |x, y| if y < 32 { colors[(x as usize / 8).min(5)] } else { BLACK });
}

#[test]
fn each_level_is_drawn_from_the_one_before_or_all_are_generated() {
    let mut stage = Stage::new();
    let chain =
        stage.texture(TextureData::target([8, 4], TextureFormat::R32Float).target_levels(4));
    let levels = Vec::from_iter((0..4).map(|it| chain.level(it).unwrap()));
    assert_eq!((levels[3].size(), levels[3].levels(), chain.levels()), (Size::new(1, 1), 1, 4));
    let body = "TF_VIEW_TEXTURE(0) sampler2D above; layout(location = 0) out float texel;
        void main() { texel = 3 * texelFetch(above, ivec2(0), 0).r; }";
    let triple = stage.effect(with_outputs(body));
    let last = stage.read(&levels[3], |frame, _, _| {
        frame.begin_view(View::new().target(&chain).clear_target(0, [2.0; 4]));
        for pair in levels.windows(2) {
            frame.begin_view(View::new().target(&pair[1]));
            frame.set_view_texture(0, &pair[0]);
            frame.draw_fullscreen(&triple);
        }
    });
    assert_computed(as_numbers::<f32>(&last), [54.0]);
    let last = stage.read(&levels[3], |frame, _, _| {
        frame.begin_view(
            View::new().target(&levels[0]).clear_target(0, [6.0; 4]).scissor([0, 0, 4, 4]),
        );
        frame.generate_mipmaps(&chain);
    });
    assert_computed(as_numbers::<f32>(&last), [4.0]);
}

#[test]
fn a_dispatch_fills_a_3d_texture_whose_mipmaps_follow() {
    let mut stage = Stage::new();
    let volume = TextureData::target_of_kind(TextureKind::D3(4), [2, 2], TextureFormat::R32Float)
        .storage(true)
        .mipmaps(true);
    let volume = stage.texture(volume);
    let fill = compute(
        "TF_IMAGE(3, r32f) image3D volume;",
        "imageStore(volume, ivec3(at), vec4(at.x + 10 * at.z));",
    );
    let fill = stage.effect(fill.image(3, &volume));
    let half =
        stage.read(&volume.level(1).unwrap(), |frame, _, _| frame.dispatch(&fill, [2, 2, 4]));
    assert_eq!(half.kind(), TextureKind::D3(2));
    assert_computed(as_numbers::<f32>(&half), [5.5, 25.5]);
}

#[test]
fn regions_are_copied_between_layers_and_blitted_between_formats() {
    let mut stage = Stage::new();
    let source = stage.texture(
        TextureData::array([2, 2], 2, TextureFormat::R8, [1, 2, 3, 4, 0, 255, 51, 102]).unwrap(),
    );
    let array = stage.texture(TextureData::target_of_kind(
        TextureKind::D2Array(2),
        [3, 1],
        TextureFormat::R8,
    ));
    let (first, second) = (source.layer(0).unwrap(), source.layer(1).unwrap());
    let show = stage.effect(showing(&second));
    let copied = stage.read(&array, |frame, _, _| {
        frame.copy_texture(&source, [0, 1, 2, 1], &array, [1, 0]);
        frame.copy_texture(&first, [1, 0, 1, 1], &array.layer(1).unwrap(), [0, 0]);
        frame.copy_texture(&first, [1, 0, 0, 1], &array.layer(0).unwrap(), [0, 0]);
        frame.draw_fullscreen(&show);
    });
    assert_computed(copied.bytes(), [0, 3, 4, 2, 51, 102]);
    assert_eq!(stage.renderer.stats().copies, 3);

    let wide = stage.texture(TextureData::target([5, 1], TextureFormat::R32Float));
    let blitted = stage.read(&wide, |frame, _, _| {
        frame.blit(&second, [0, 0, 2, 1], &wide, [0, 0, 4, 1], Filter::Nearest);
        frame.blit(&second, second.size(), &wide, [4, 0, 1, 1], Filter::Linear);
    });
    let rounded = Vec::from_iter(as_numbers::<f32>(&blitted).iter().map(|it| (it * 10.0).round()));
    assert_computed(rounded, [0.0, 0.0, 10.0, 10.0, 4.0]);
}

#[test]
fn a_views_depth_is_copied_between_its_opaque_and_its_blended_draws() {
    let mut stage = Stage::new();
    let target = |format| stage.texture(TextureData::target([SIDE; 2], format));
    let (color, depth, copy) =
        (target(TextureFormat::Srgba8), target(TextureFormat::Depth), target(TextureFormat::Depth));
    let fog = "TF_TEXTURE(0) sampler2D depth; void main() { pixel = vec4(0, 0, texture(depth, uv).r == 1, 1); }";
    let (fog, show) = (
        stage.effect(fullscreen(fog).blend(Blend::Additive).texture(0, &copy)),
        stage.effect(showing(&color)),
    );
    let picture = stage.picture(|frame, square, plain| {
        frame.draw_fullscreen(&show);
        frame.begin_view(View::new().target(&color).depth_target(&depth).background(Color::BLACK));
        frame.draw(square, plain, Transform::IDENTITY.tinted(Color::RED));
        frame.copy_texture(&depth, depth.size(), &copy, [0, 0]);
        frame.draw_fullscreen(&fog);
    });
    assert_picture(&picture, |x, y| if inside([16, 16, 48, 48], x, y) { RED } else { BLUE });
}
