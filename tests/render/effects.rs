//! Constants, draws' own values, packed vertices, topologies, depth state, and pipelines.

use twinframe::prelude::*;
use twinframe::{
    Attribute, Compare, DrawError, EffectError, Error, InterfaceError, Vertex, VertexFormat,
};

use crate::support::*;

const PAINT: &str = "TF_CONSTANTS Paint { vec3 paint; }; void main() { pixel = vec4(paint, 1); }";

/// The vertex shader's start, for `ColorVertex`.
const PLACE: &str = "layout(location = 0) in vec3 at; layout(location = 0) out vec4 color;";

#[test]
fn each_frame_keeps_the_constants_that_it_was_submitted_with() {
    let mut stage = Stage::new();
    let paint = stage.effect(fullscreen(PAINT).constants(&[0.0_f32; 3]));
    let light = |n: u8| [f32::from(n) / 20.0, 0.5, 0.0];
    let screenshots = Vec::from_iter((0..20).map(|n| {
        let mut frame = stage.renderer.begin_frame().unwrap();
        // Enough to keep the GPU far behind.
        (0..200).for_each(|_| frame.draw_fullscreen(&paint));
        paint.set_constants(&light(n)).unwrap();
        let screenshot = frame.screenshot();
        frame.submit().unwrap();
        paint.set_constants(&[1.0_f32; 3]).unwrap();
        screenshot
    }));
    for (screenshot, n) in screenshots.into_iter().zip(0..) {
        assert_near(middle(&screenshot.wait().unwrap()), srgb(light(n)));
    }
}

#[test]
fn a_thousand_effects_with_their_own_constants_and_textures_share_one_pipeline() {
    let mut stage = Stage::new();
    let square = stage.mesh(MeshData::lit_rectangle(1.0 / 16.0, 1.0 / 16.0));
    let effects = Vec::from_iter((0..1024_u32).map(|n| {
        let texel = [(n % 32 * 8) as u8, 255, 0, 255];
        let texture =
            stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, texel).unwrap());
        let color = Color::from_bytes([255, (n / 32 * 8) as u8, 0, 255]);
        stage.effect(Material::unlit().color(color).color_map(&texture))
    }));
    for _ in 0..3 {
        let picture = stage.picture(|frame, _, _| {
            for (effect, n) in effects.iter().zip(0..) {
                let [x, y] = [n % 32, n / 32].map(|cell| (cell as f32 + 0.5) / 16.0 - 1.0);
                frame.draw(&square, effect, Transform::at(x, -y, 0.0));
            }
        });
        assert_picture(&picture, |x, y| [(x / 2 * 8) as u8, (y / 2 * 8) as u8, 0]);
    }
    assert_eq!(stage.renderer.stats().pipelines, 2);
}

#[test]
fn the_largest_constants_arrive_whole() {
    let mut stage = Stage::new();
    let body = "TF_CONSTANTS All { vec4 all[1024]; }; void main() { pixel = all[0] + all[1023]; }";
    let mut all = [[0.0_f32; 4]; 1024];
    (all[0][0], all[1023][2]) = (1.0, 1.0);
    let effect = stage.effect(fullscreen(body).constants(&all));
    assert_eq!(middle(&stage.picture(|frame, _, _| frame.draw_fullscreen(&effect))), [255, 0, 255]);
    let more = stage.resources.effect(EffectData::default().constants(&[all; 2]));
    assert_eq!(more, Err(EffectError::ConstantsTooLarge(32_768).into()));
}

#[test]
fn values_of_each_draw_follow_it_through_the_sort_and_stay_instanced() {
    let mut stage = Stage::new();
    let small = format!(
        "{PLACE} TF_PER_DRAW(0) float red;
        void main() {{ gl_Position = tf_local_to_clip(at); color = vec4(red, 0, 0, 1); }}"
    );
    let large = format!("{PLACE} TF_PER_DRAW(0) uint green; TF_PER_DRAW(1) vec3 rest; TF_PER_DRAW(3) ivec2 blue;
        void main() {{ gl_Position = tf_local_to_clip(at); color = vec4(rest.z, green / 64.0, -blue.y, 1); }}");
    let [small, large] =
        [small, large].map(|it| stage.effect(with_vertex_shader::<ColorVertex>(&it)));
    let picture = stage.picture(|frame, square, plain| {
        for x in 0..64_u32 {
            let place =
                Transform::at((x as f32 - 31.5) / 32.0, 0.0, 0.0).stretched([1.0 / 32.0, 2.0, 1.0]);
            match x % 4 {
                0 => frame.draw(square, plain, place),
                1 => frame.draw_with(
                    square,
                    &large,
                    place,
                    [x, 0, 0, 0.5_f32.to_bits(), 0, u32::MAX],
                ),
                2 => frame.draw_with(square, &small, place, x as f32 / 64.0),
                _ => frame.draw(square, &large, place),
            }
        }
    });
    let light =
        |x: u32| [[1.0; 3], [0.5, x as f32 / 64.0, 1.0], [x as f32 / 64.0, 0.0, 0.0], [0.0; 3]];
    assert_picture(&picture, |x, _| srgb(light(x)[x as usize % 4]));
    assert_eq!(stage.renderer.stats().vulkan_draw_commands, 3);

    let (wrong, _) = stage.try_picture(|frame, square, _| {
        frame.draw_with(square, &small, Transform::IDENTITY, 1.0_f64)
    });
    assert!(matches!(
        skipped(wrong),
        DrawError::ValueSize { needed: 4, given: 8, of_type: "f64", .. }
    ));
}

/// Checks that a field of these bytes, in the format, reads as `expected`.
macro_rules! assert_reads {
    ($stage:ident, $format:ident, $glsl:literal, $stored:expr, $expected:literal) => {{
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        struct Packed([u8; 16]);
        impl Vertex for Packed {
            const ATTRIBUTES: &[Attribute] = &[Attribute::new(3, VertexFormat::$format, 0)];
        }
        let mut vertex = Packed([0; 16]);
        vertex.0[..size_of_val(&$stored)].copy_from_slice(bytemuck::bytes_of(&$stored));
        let body = format!(
            "layout(location = 3) in {0} field; layout(location = 0) out vec4 color;
            void main() {{
                gl_Position = vec4(gl_VertexIndex % 3 == 2 ? 3 : -1, gl_VertexIndex % 3 == 1 ? 3 : -1, 0, 1);
                color = distance(field, {0}({1})) < 0.01 ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1);
            }}",
            $glsl, $expected
        );
        let effect = $stage.effect(with_vertex_shader::<Packed>(&body));
        let mesh = $stage.mesh(MeshData::new([vertex; 3], [0_u16, 1, 2]).unwrap());
        let picture = $stage.picture(|frame, _, _| frame.draw(&mesh, &effect, Transform::IDENTITY));
        assert_eq!(middle(&picture), GREEN, stringify!($format));
    }};
}

#[test]
fn packed_formats_read_as_their_names_say() {
    let mut stage = Stage::new();
    assert_reads!(stage, Uint32, "uint", 70_000_u32, "70000");
    assert_reads!(stage, Sint32x3, "ivec3", [-1_i32, 2, -3], "-1, 2, -3");
    assert_reads!(stage, Float16x2, "vec2", [0x3c00_u16, 0xc000], "1, -2");
    assert_reads!(stage, Unorm16x4, "vec4", [0_u16, 65_535, 32_768, 0], "0, 1, 0.5, 0");
    assert_reads!(stage, Snorm16x2, "vec2", [-32_767_i16, 16_384], "-1, 0.5");
    assert_reads!(stage, Uint16x2, "uvec2", [9_u16, 60_000], "9, 60000");
    assert_reads!(stage, Sint16x4, "ivec4", [-9_i16, 300, 0, 1], "-9, 300, 0, 1");
    assert_reads!(stage, Snorm8x4, "vec4", [127_i8, -127, 0, 64], "1, -1, 0, 0.5");
    assert_reads!(stage, Uint8x4, "uvec4", [1_u8, 2, 3, 255], "1, 2, 3, 255");
    assert_reads!(stage, Sint8x2, "ivec2", [-5_i8, 5], "-5, 5");
    assert_reads!(stage, Unorm10_10_10_2, "vec4", (1023_u32 | 512 << 20 | 3 << 30), "1, 0, 0.5, 1");
}

#[test]
fn a_packed_mesh_is_culled_only_by_the_bounds_that_it_is_given() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Cell([u8; 4]);
    impl Vertex for Cell {
        const ATTRIBUTES: &[Attribute] = &[Attribute::new(0, VertexFormat::Uint8x4, 0)];
    }
    let body = "layout(location = 0) in uvec4 at; layout(location = 0) out vec4 color;
        void main() { gl_Position = tf_local_to_clip(vec3(at)); color = vec4(1); }";
    let corners = [[10, 0], [11, 0], [11, 1], [10, 1]].map(|[x, y]| Cell([x, y, 0, 0]));
    let data = MeshData::new(corners, [0, 1, 2, 0, 2, 3]).unwrap();

    let mut stage = Stage::new();
    let effect = stage.effect(with_vertex_shader::<Cell>(body).frustum_culling(true));
    for (data, culled) in [(data.clone(), 0), (data.bounds([10.0, 0.0, 0.0], [11.0, 1.0, 0.0]), 1)]
    {
        let mesh = stage.mesh(data);
        let picture = stage.picture(|frame, _, _| {
            frame.draw(&mesh, &effect, Transform::at(-10.0, 0.0, 0.0));
            frame.draw(&mesh, &effect, Transform::IDENTITY);
        });
        assert_picture(&picture, patch([32, 0, 64, 32], WHITE));
        assert_eq!(stage.renderer.stats().culled, culled);
    }
}

#[test]
fn culling_changes_no_pixel() {
    let mut stage = Stage::new();
    let mesh = stage.mesh(MeshData::lit_cube(0.5));
    let [on, off] = [true, false].map(|culling| {
        let effects = [Blend::Opaque, Blend::Alpha].map(|blend| {
            stage.effect(EffectData::from(Material::lit()).blend(blend).frustum_culling(culling))
        });
        let mut rng = fastrand::Rng::with_seed(22);
        let mut vector = |scale: f32| [(); 3].map(|()| (rng.f32() - 0.5) * scale);
        let picture = stage.picture(|frame, _, _| {
            frame.set_camera(Camera::perspective(1.0, 0.5, 9.0).look_at([1.0, 2.0, 3.0], [0.0; 3]));
            for n in 0..1500 {
                let place = Transform::IDENTITY.stretched(vector(4.0)).rotated(vector(1.0), 2.0);
                let tint = Color::from(vector(1.0).map(|it| it + 0.5)).with_alpha(0.6);
                frame.draw(&mesh, &effects[n % 2], place.translated(vector(20.0)).tinted(tint));
            }
        });
        (picture, stage.renderer.stats().culled)
    });
    assert!(on.0 == off.0 && on.0.bytes().chunks(4).filter(|pixel| pixel[0] > 0).count() > 500);
    assert!(on.1 > 1000 && off.1 == 0);
}

/// At the middle of a pixel.
fn dot(x: u32, y: u32, color: Color) -> ColorVertex {
    ColorVertex::new([(x as f32 + 0.5) / 32.0 - 1.0, 1.0 - (y as f32 + 0.5) / 32.0, 0.0], color)
}

#[test]
fn lines_and_points_light_their_pixels_as_meshes_and_as_transient_geometry() {
    let mut stage = Stage::new();
    let [lines, points] = [Topology::Lines, Topology::Points]
        .map(|it| stage.effect(EffectData::default().topology(it)));
    let ends = [dot(0, 5, Color::RED), dot(70, 5, Color::RED)];
    let dots = [dot(3, 9, Color::BLUE), dot(40, 50, Color::BLUE)];
    let line = stage.mesh(MeshData::with_topology(Topology::Lines, ends, [0, 1]).unwrap());
    let cloud = stage.mesh(MeshData::with_topology(Topology::Points, dots, [0, 1]).unwrap());
    let expected = |x, y| match (x, y) {
        (_, 5) => RED,
        (3, 9) | (40, 50) => BLUE,
        _ => BLACK,
    };
    let meshes = [line.clone(), cloud];
    assert_picture(
        &stage.picture(|frame, _, _| frame.draw_pairs(&meshes, &[lines.clone(), points.clone()])),
        expected,
    );
    let transient = stage.picture(|frame, _, _| {
        frame.draw_transient(&ends, &[0, 1], &lines, Transform::IDENTITY);
        frame.draw_transient(&dots, &[1_u16, 0], &points, Transform::IDENTITY);
    });
    assert_picture(&transient, expected);
    assert_picture(&stage.picture(|_, _, _| ()), |_, _| BLACK);

    let mismatch = skipped(
        stage.try_picture(|frame, _, plain| frame.draw(&line, plain, Transform::IDENTITY)).0,
    );
    assert!(matches!(
        mismatch,
        DrawError::TopologyMismatch { mesh: Topology::Lines, effect: Topology::Triangles, .. }
    ));
    let past = stage.try_picture(|frame, _, _| {
        frame.draw_transient(&ends, &[0, 2], &lines, Transform::IDENTITY)
    });
    assert!(skipped(past.0).to_string().contains("index 2, at position 1, is out of range"));
}

#[test]
fn transient_geometry_of_different_strides_shares_a_frame() {
    let mut stage = Stage::new();
    let unlit = stage.effect(Material::unlit().color(Color::GREEN));
    let corners = [[-0.5, -1.0, 0.0], [0.5, -1.0, 0.0], [0.5, 1.0, 0.0], [-0.5, 1.0, 0.0]];
    let (left, right) = (Transform::at(-0.5, 0.0, 0.0), Transform::at(0.5, 0.0, 0.0));
    let picture = stage.picture(|frame, _, plain| {
        frame.draw_transient(
            &corners.map(|at| ColorVertex::new(at, Color::RED)),
            &[0, 1, 2, 0, 2, 3],
            plain,
            left,
        );
        let wide = corners.map(|at| ModelVertex::new(at, [0.0, 0.0, 1.0], [0.0; 2]));
        frame.draw_transient(&wide, &[0, 1, 2, 0, 2, 3], &unlit, right);
    });
    assert_picture(&picture, |x, _| if x < 32 { RED } else { GREEN });
}

#[test]
fn each_depth_comparison_and_the_bias_decide_as_they_say() {
    use Compare::*;

    let mut stage = Stage::new();
    let mut shows = |data: EffectData| {
        let effect = stage.effect(data.depth_write(false));
        [1.0, 0.0, -1.0].map(|z| {
            let picture = stage.picture(|frame, square, plain| {
                frame.draw(square, plain, Transform::IDENTITY);
                frame.draw(square, &effect, Transform::at(0.0, 0.0, z).tinted(Color::RED));
            });
            u8::from(middle(&picture) == RED)
        })
    };
    let all = [Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always];
    for (compare, bits) in all.into_iter().zip(0_u8..) {
        let nearer_level_farther = [bits & 1, bits >> 1 & 1, bits >> 2];
        assert_eq!(shows(EffectData::default().depth_compare(compare)), nearer_level_farther);
    }
    assert_eq!(shows(EffectData::default().depth_compare(Less).depth_bias(-4.0, 0.0)), [1, 1, 0]);
    assert_eq!(shows(EffectData::default().depth_bias(4.0, 0.0)), [1, 0, 0]);
}

#[test]
fn constants_and_textures_that_do_not_fit_are_named() {
    use InterfaceError::*;

    let stage = Stage::new();
    let refusal = |data: EffectData| match stage.resources.effect(data) {
        Err(Error::Interface { cause, .. }) => cause,
        other => panic!("{other:?}"),
    };
    assert!(matches!(refusal(fullscreen(PAINT)), MissingConstants { needed: 12, .. }));
    for words in [2, 5] {
        let wrong = refusal(fullscreen(PAINT).constants(&[0_u32; 5][..words]));
        assert!(
            matches!(wrong, ConstantSize { name, needed: 12, given, .. } if name == "Paint" && given == 4 * words)
        );
    }

    stage.effect(fullscreen(PAINT).constants(&[0_u32; 4]));

    let two = "TF_CONSTANTS A { float a; }; TF_CONSTANTS B { float b; }; void main() { pixel = vec4(a + b); }";
    assert!(matches!(refusal(fullscreen(two).constants(&0_u32)), TwoBlocks { .. }));
    let misplaced = "TF_PER_DRAW(0) float size; void main() { pixel = vec4(size); }";
    assert!(
        matches!(refusal(fullscreen(misplaced)), PerDrawInFragment { name, .. } if name == "size")
    );

    let sampling = |kind: &str| {
        fullscreen(&format!(
            "TF_TEXTURE(2) {kind} grass; void main() {{ pixel = vec4(textureSize(grass, 0).x); }}"
        ))
    };
    let plain = stage.texture(TextureData::new([1, 1], TextureFormat::R8, [0]).unwrap());
    let array = stage.texture(TextureData::array([1, 1], 1, TextureFormat::R8, [0]).unwrap());
    assert!(
        matches!(refusal(sampling("sampler2D").texture(1, &plain)), MissingTexture { name, slot: 2, .. } if name == "grass")
    );
    for (kind, texture) in
        [("sampler2D", &array), ("sampler2DArray", &plain), ("sampler2DShadow", &plain)]
    {
        assert!(matches!(refusal(sampling(kind).texture(2, texture)), TextureKind { slot: 2, .. }));
    }
    for kind in ["samplerCube", "usampler2D"] {
        assert!(matches!(refusal(sampling(kind).texture(2, &plain)), TextureKind { slot: 2, .. }));
    }
    let sizeless = format!("{PLACE} void main() {{ gl_Position = vec4(at, 1); color = vec4(1); }}");
    assert_eq!(
        refusal(with_vertex_shader::<ColorVertex>(&sizeless).topology(Topology::Points)),
        PointSize
    );

    let effect = stage.effect(sampling("sampler2D").texture(2, &plain));
    assert!(matches!(effect.set_texture(2, &array), Err(Error::Interface { .. })));
    assert_eq!(effect.set_texture(16, &plain), Err(EffectError::NoSuchSlot(16).into()));
    let foreign = Stage::new().texture(TextureData::target([1, 1], TextureFormat::R8));
    assert_eq!(effect.set_texture(2, &foreign), Err(EffectError::ForeignTexture.into()));
}

#[test]
fn pipelines_are_built_ahead_of_their_first_draw_and_go_with_their_effects() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([4, 4], TextureFormat::Rgba16Float).samples(4));
    let count = |stage: &mut Stage| {
        stage.renderer.wait_idle().map(|()| stage.renderer.stats().pipelines).unwrap()
    };
    let effect = stage.effect(EffectData::default().blend(Blend::Additive));
    assert_eq!(count(&mut stage), 2);
    effect.prepare_for(&target).unwrap();
    assert_eq!(count(&mut stage), 3);
    stage.picture(|frame, square, _| {
        frame.draw(square, &effect, Transform::IDENTITY);
        frame.begin_view(View::new().target(&target));
        frame.draw(square, &effect, Transform::IDENTITY);
    });
    assert_eq!(count(&mut stage), 3);
    let vertex = format!("{PLACE} void main() {{ gl_Position = vec4(at, 1); }}");
    effect
        .set_shaders(
            shader("a.vert", &vertex),
            shader("a.frag", "layout(location = 0) out vec4 p; void main() { p = vec4(1); }"),
        )
        .unwrap();
    assert_eq!(count(&mut stage), 3);
    drop(effect);
    assert_eq!(count(&mut stage), 1);
}

#[test]
#[cfg(feature = "files")]
fn the_pipeline_cache_is_saved_and_a_damaged_one_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new folder/pipelines");
    let run = |path: &std::path::Path| {
        let mut stage = Stage::with(config().pipeline_cache(path));
        let picture =
            stage.picture(|frame, square, plain| frame.draw(square, plain, Transform::IDENTITY));
        assert_eq!(middle(&picture), WHITE);
    };
    run(&path);
    let saved = std::fs::read(&path).unwrap();
    for contents in [&saved[..], &saved[..saved.len() - 1], b"", &[0xff; 500]] {
        std::fs::write(&path, contents).unwrap();
        run(&path);
        // SwiftShader adds to a cache that it is given.
        let length = std::fs::read(&path).unwrap().len();
        assert!(length == saved.len() || contents == saved && length > saved.len());
    }
    // One that cannot be written costs only time.
    run(&path.join("under a file"));
}
