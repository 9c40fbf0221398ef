//! DDS files.

use twinframe::TextureFormat::*;

use super::DdsFormat::*;
use super::*;

const R8_UNORM: u32 = 61;
// The flags of an old pixel format.
const ALPHA: u32 = 2;
const RGB: u32 = 0x40;
const RGBA: u32 = RGB | 1;
const LUMINANCE: u32 = 0x2_0000;
const LUMINANCE_ALPHA: u32 = LUMINANCE | 1;

#[test]
fn layers_with_their_levels_become_levels_with_their_layers() {
    for (kind, format, is_cube) in [
        (TextureKind::D2, Dxgi(R8_UNORM, 1), false),
        (TextureKind::D2Array(3), Dxgi(R8_UNORM, 3), false),
        (TextureKind::Cube, Dxgi(R8_UNORM, 1), true),
        (TextureKind::CubeArray(2), Dxgi(R8_UNORM, 2), true),
    ] {
        // Each layer has four texels and then one.
        let stored = counting(0..5 * kind.layers() as u8);
        let data = decode(&Dds { levels: 2, is_cube, ..Dds::plain(format, [2, 2]) }.file(&stored));
        let (top, next): (Vec<u8>, _) = stored.iter().partition(|&it| it % 5 < 4);
        assert_eq!(
            (data.kind(), data.levels(), data.bytes()),
            (kind, 2, &[top, next].concat()[..])
        );
    }
}

#[test]
fn an_old_cube_of_blocks_has_a_whole_block_for_each_small_level() {
    let cube = Dds { levels: 3, is_cube: true, ..Dds::plain(FourCc(*b"DXT1"), [4, 4]) };
    let file = cube.file(&Vec::from_iter((0..18).flat_map(|block| [block; 8])));
    let expected = Vec::from_iter((0..18).flat_map(|it| [it % 6 * 3 + it / 6; 8]));
    assert_texels(&file, Bc1Srgb, &expected);
    assert_refused(&with_word(&file, 112, 0x600), "lacks some of its six faces");
}

#[test]
fn a_volume_has_half_the_slices_in_each_level() {
    for format in [Dxgi(71, 1), FourCc(*b"DXT1")] {
        let stored = counting(0..8 * (2 * 4 + 2 + 1));
        let data =
            decode(&Dds { format, size: [5, 2, 4], levels: 3, is_cube: false }.file(&stored));
        assert_eq!(
            (data.kind(), data.levels(), data.bytes()),
            (TextureKind::D3(4), 3, &stored[..])
        );
    }
}

#[test]
fn named_formats_are_kept() {
    for (stored, format) in [
        (FourCc(*b"DXT3"), Bc2Srgb),
        (FourCc(*b"DXT5"), Bc3Srgb),
        (FourCc(*b"ATI1"), Bc4),
        (FourCc(*b"ATI2"), Bc5),
        (FourCc(*b"BC5S"), Bc5Snorm),
        (FourCc([113, 0, 0, 0]), Rgba16Float),
        (FourCc([114, 0, 0, 0]), R32Float),
        (Dxgi(2, 1), Rgba32Float),
        (Dxgi(24, 1), Rgb10a2),
        (Dxgi(26, 1), Rg11b10Float),
        (Dxgi(29, 1), Srgba8),
        (Dxgi(57, 1), R16Uint),
        (Dxgi(67, 1), Rgb9e5),
        (Dxgi(71, 1), Bc1),
        (Dxgi(96, 1), Bc6hSigned),
        (Dxgi(99, 0), Bc7Srgb),
    ] {
        let texel = counting(0..format.bytes_for([1, 1]) as u8);
        assert_texels(&Dds::plain(stored, [1, 1]).file(&texel), format, &texel);
    }
}

#[test]
fn masked_channels_are_put_in_order() {
    let cases: [(_, &[u8], _, &[u8]); 13] = [
        (
            Masks(RGBA, 32, [0xff_0000, 0xff00, 0xff, 0xff << 24]),
            &[1, 2, 3, 4],
            Srgba8,
            &[3, 2, 1, 4],
        ),
        (
            Masks(RGBA, 32, [0xff, 0xff00, 0xff_0000, 0xff << 24]),
            &[1, 2, 3, 4],
            Srgba8,
            &[1, 2, 3, 4],
        ),
        (
            Masks(RGB, 32, [0xff_0000, 0xff00, 0xff, 0xff << 24]),
            &[1, 2, 3, 0],
            Srgba8,
            &[3, 2, 1, 255],
        ),
        (Masks(RGB, 24, [0xff_0000, 0xff00, 0xff, 0]), &[1, 2, 3], Srgba8, &[3, 2, 1, 255]),
        (
            Masks(RGBA, 16, [0xf00, 0xf0, 0xf, 0xf000]),
            &[0x21, 0x43],
            Srgba8,
            &[0x33, 0x22, 0x11, 0x44],
        ),
        (Masks(LUMINANCE, 8, [0xff, 0, 0, 0]), &[9], Srgba8, &[9, 9, 9, 255]),
        (Masks(LUMINANCE_ALPHA, 16, [0xff, 0, 0, 0xff00]), &[9, 5], Srgba8, &[9, 9, 9, 5]),
        (
            Masks(LUMINANCE_ALPHA, 16, [0xff, 0xff, 0xff, 0xff << 24]),
            &[9, 5],
            Srgba8,
            &[9, 9, 9, 5],
        ),
        (Masks(LUMINANCE, 16, [0xffff, 0, 0, 0]), &[1, 2], Rgba16, &[1, 2, 1, 2, 1, 2, 255, 255]),
        (Masks(ALPHA, 8, [0, 0, 0, 0xff]), &[9], Srgba8, &[0, 0, 0, 9]),
        (Dxgi(87, 1), &[1, 2, 3, 4], Rgba8, &[3, 2, 1, 4]),
        (Dxgi(93, 1), &[1, 2, 3, 0], Srgba8, &[3, 2, 1, 255]),
        (Dxgi(85, 1), &[0x1f, 0], Rgba8, &[0, 0, 255, 255]),
    ];
    for (stored, texel, format, expected) in cases {
        assert_texels(&Dds::plain(stored, [1, 1]).file(texel), format, expected);
    }
}

#[test]
fn rows_are_padded_only_if_the_pitch_and_the_length_agree() {
    let with_pitch = |texels| {
        let file = Dds::plain(Dxgi(R8_UNORM, 1), [3, 2]).file(texels);
        with_word(&with_word(&file, 8, 0x100f), 20, 4)
    };
    assert_texels(&with_pitch(&[1, 2, 3, 0, 4, 5, 6, 0]), R8, &counting(1..7));
    assert_texels(&with_pitch(&[1, 2, 3, 4, 5, 6]), R8, &counting(1..7));
}

#[test]
fn each_lie_of_a_header_is_named() {
    let file = Dds::plain(Dxgi(R8_UNORM, 1), [4, 2]).file(&[0; 8]);
    for (byte, word, cause) in [
        (4, 100, "header is damaged"),
        (12, 3, "the texels would end at byte 160 of 156"),
        (16, 0, "from 1 to 16384"),
        (28, 2, "the texels would end at byte 158 of 156"),
        (28, 4, "levels"),
        (84, u32::from_le_bytes(*b"UYVY"), "no texture format for its UYVY"),
        (128, 103, "no texture format for its NV12"),
        (128, 999, "dxgi_format"),
        (136, 4, "must be square"),
        (140, u32::MAX, "layers"),
    ] {
        assert_refused(&with_word(&file, byte, word), cause);
    }
    for (bits, red) in [(8, 0xff00), (16, 0b101), (12, 0xf), (32, u32::MAX), (32, 0)] {
        assert_refused(
            &Dds::plain(Masks(RGB, bits, [red, 0, 0, 0]), [1, 1]).file(&[0; 4]),
            "masks",
        );
    }
}
