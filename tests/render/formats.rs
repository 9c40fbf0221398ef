//! Every format and kind of texture.

use twinframe::prelude::*;
use twinframe::{Error, bytemuck};

use crate::support::*;

/// What a shader finds. `read` is an expression of a `vec4` in `it`.
fn sampled(stage: &mut Stage, texture: &Texture, sampler: &str, read: &str) -> [f32; 4] {
    let out = stage.texture(TextureData::target([1, 1], TextureFormat::Rgba32Float));
    let body = format!("TF_TEXTURE(0) {sampler} it; void main() {{ pixel = vec4({read}); }}");
    let effect = fullscreen(&body).texture(0, texture);
    let effect = stage.effect(effect.sampler(0, Sampler::default().filter(Filter::Nearest)));
    let found = as_numbers::<f32>(&stage.read(&out, |frame, _, _| {
        frame.begin_view(View::new().target(&out));
        frame.draw_fullscreen(&effect);
    }));
    std::array::from_fn(|n| (found[n] * 100.0).round() / 100.0)
}

#[test]
fn every_format_of_the_device_comes_back_as_it_went_level_by_level_and_any_other_is_named() {
    let (mut stage, mut rng, mut offered) = (Stage::new(), fastrand::Rng::with_seed(18), 0);
    let is_depth =
        |it: &&TextureFormat| matches!(it, TextureFormat::Depth | TextureFormat::DepthStencil);
    for &format in TextureFormat::ALL.iter().filter(|it| !is_depth(it)) {
        // No byte makes a float that is not a number, or a signed number with two spellings.
        let mut texels =
            |size| Vec::from_iter((0..2 * format.bytes_for(size)).map(|_| rng.u8(1..0x3c)));
        let (top, next) = (texels([27, 13]), texels([13, 6]));
        let data =
            TextureData::array([27, 13], 2, format, top.clone()).unwrap().add_level(&next).unwrap();
        let texture = match stage.resources.texture(data) {
            Err(Error::Unsupported { what, .. })
                if !stage.resources.gpu().format(format).sampled =>
            {
                assert!(what.contains(&format!("{format:?}")), "{what}");
                continue;
            }
            made => made.unwrap(),
        };
        let (level, block) = (texture.level(1).unwrap(), format.block_size());
        let first = vec![7; format.bytes_for(block)];
        level.write_layer(1, Size::new(block.width, block.height.min(6)), &first).unwrap();
        let mut next = next;
        next[format.bytes_for([13, 6])..][..first.len()].copy_from_slice(&first);
        for (part, given) in [(&texture, top), (&level, next)] {
            let read = stage.read(part, |_, _, _| ());
            match format {
                TextureFormat::Rgb8 | TextureFormat::Srgb8 => assert_computed(
                    read.bytes(),
                    Vec::from_iter(given.chunks(3).flat_map(|it| [it[0], it[1], it[2], 255])),
                ),
                // It was decoded.
                _ if read.format() != format => {
                    assert!(!stage.resources.gpu().format(format).sampled)
                }
                _ => assert!(read.bytes() == given || is_pretended_card(), "{format:?}"),
            }
        }
        offered += 1;
    }
    assert!(offered >= 40, "{offered}");
}

#[test]
fn shaders_see_the_numbers_that_each_format_stands_for() {
    use TextureFormat::*;
    let mut stage = Stage::new();
    let word = |it: u32| it.to_le_bytes().to_vec();
    let bytes = |it: &[u16]| bytemuck::cast_slice::<_, u8>(it).to_vec();
    for (format, sampler, texel, expected) in [
        (Rg8, "", vec![51, 255], [0.2, 1.0, 0.0, 1.0]),
        (Rgb8, "", vec![51, 0, 255], [0.2, 0.0, 1.0, 1.0]),
        (Srgb8, "", vec![188, 0, 255], [0.5, 0.0, 1.0, 1.0]),
        (Rg8Snorm, "", vec![127, 129], [1.0, -1.0, 0.0, 1.0]),
        (Rg16, "", bytes(&[0x8000, 0xffff]), [0.5, 1.0, 0.0, 1.0]),
        (R16Float, "", bytes(&[0xc400]), [-4.0, 0.0, 0.0, 1.0]),
        (R32Float, "", word(1234.5_f32.to_bits()), [1234.5, 0.0, 0.0, 1.0]),
        (Rgb10a2, "", word(1023 | 512 << 20 | 3 << 30), [1.0, 0.0, 0.5, 1.0]),
        (Rg11b10Float, "", word(15 << 6 | 16 << 17 | 17 << 27), [1.0, 2.0, 4.0, 1.0]),
        (Rgb9e5, "", word(256 | 128 << 9 | 64 << 18 | 18 << 27), [4.0, 2.0, 1.0, 1.0]),
        (Rg16Uint, "u", bytes(&[60_000, 2]), [60_000.0, 2.0, 0.0, 1.0]),
        (R8Sint, "i", vec![0xfb], [-5.0, 0.0, 0.0, 1.0]),
        (R32Uint, "u", word(100_000), [100_000.0, 0.0, 0.0, 1.0]),
        // A block of one colour, and one of one value.
        (Bc1, "", bytes(&[0xf81f, 0, 0, 0]), [1.0, 0.0, 1.0, 1.0]),
        (Bc4, "", vec![51, 0, 0, 0, 0, 0, 0, 0], [0.2, 0.0, 0.0, 1.0]),
    ] {
        let texture = stage.texture(TextureData::new([1, 1], format, texel).unwrap());
        let seen = sampled(
            &mut stage,
            &texture,
            &format!("{sampler}sampler2D"),
            "textureLod(it, vec2(0.5), 0)",
        );
        assert_computed((format, seen), (format, expected));
    }
}

#[test]
fn cubes_cube_arrays_and_3d_textures_have_their_layers_and_their_own_levels_in_order() {
    let mut stage = Stage::new();
    let numbered = |first: u32, count: u32, texels| {
        Vec::from_iter(
            (first..first + count).flat_map(|it| (it as f32).to_ne_bytes().repeat(texels)),
        )
    };
    for (kind, below, sampler, place, expected) in [
        (TextureKind::Cube, 6, "samplerCube", "vec3(0, -1, 0)", [3.0, 103.0]),
        (TextureKind::CubeArray(2), 12, "samplerCubeArray", "vec4(0, 0, 1, 1)", [10.0, 110.0]),
        (TextureKind::D3(4), 2, "sampler3D", "vec3(0.5, 0.5, 0.9)", [3.0, 101.0]),
    ] {
        let data = TextureData::of_kind(
            kind,
            [2, 2],
            TextureFormat::R32Float,
            numbered(0, kind.layers(), 4),
        );
        let texture = stage.texture(data.unwrap().add_level(&numbered(100, below, 1)).unwrap());
        let read = format!(
            "textureLod(it, {place}, 0).r, textureLod(it, {place}, 1).r, textureQueryLevels(it), 0"
        );
        assert_computed(
            sampled(&mut stage, &texture, sampler, &read),
            [expected[0], expected[1], 2.0, 0.0],
        );
        texture.write_layer(expected[0] as u32, texture.size(), &numbered(55, 1, 4)).unwrap();
        assert_computed(
            sampled(&mut stage, &texture, sampler, &read),
            [55.0, expected[1], 2.0, 0.0],
        );
    }
}

#[test]
fn blocks_larger_than_the_staging_ring_arrive_whole() {
    let (mut stage, size) = (Stage::new(), Size::new(4098, 1030));
    let blocks = Vec::from_iter((0..TextureFormat::Bc7.bytes_for(size)).map(|it| (it % 251) as u8));
    let texture =
        stage.texture(TextureData::new(size, TextureFormat::Bc7, blocks.clone()).unwrap());
    assert!(stage.read(&texture, |_, _, _| ()).bytes() == blocks || is_pretended_card());
}
