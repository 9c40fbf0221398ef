//! KTX2 files.

use twinframe::TextureFormat::*;

use super::*;

const R8_UNORM: u32 = 9;
const RGBA8_UNORM: u32 = 37;
const BC1_RGB_UNORM: u32 = 131;
const BC4_UNORM: u32 = 139;

#[test]
fn each_kind_keeps_its_levels_in_order_however_they_are_compressed() {
    for (kind, size, layers, is_cube, [top, next]) in [
        (TextureKind::D2, [5, 3, 0], 0, false, [15, 2]),
        (TextureKind::D2, [4, 0, 0], 0, false, [4, 2]),
        (TextureKind::D2Array(1), [2, 2, 0], 1, false, [4, 1]),
        (TextureKind::D2Array(3), [2, 0, 0], 3, false, [6, 3]),
        (TextureKind::Cube, [2, 2, 0], 0, true, [24, 6]),
        (TextureKind::CubeArray(2), [2, 2, 0], 2, true, [48, 12]),
        (TextureKind::D3(5), [2, 2, 5], 0, false, [20, 2]),
    ] {
        let ktx2 = Ktx2 { format: R8_UNORM, size, layers, is_cube, ..Ktx2::default() };
        let levels: &[&[u8]] = &[&counting(0..top), &counting(top..top + next)];
        let two_frames = |it: &[u8]| [zstandard(&it[..1]), zstandard(&it[1..])].concat();
        for file in [
            ktx2.file(levels),
            ktx2.compressed(2, zstandard, levels),
            ktx2.compressed(2, two_frames, levels),
            ktx2.compressed(3, zlib, levels),
        ] {
            let data = decode(&file);
            assert_eq!((data.kind(), data.levels()), (kind, 2));
            assert_eq!(data.size(), Size::new(size[0], size[1].max(1)));
            assert_eq!(data.bytes(), counting(0..top + next));
        }
    }
}

#[test]
fn every_format_but_depth_is_read_as_it_is() {
    let mut unread = TextureFormat::ALL.to_vec();
    for (number, bytes) in (1..200).flat_map(|it| [1, 2, 3, 4, 8, 16].map(|bytes| (it, bytes))) {
        let texel = counting(1..1 + bytes);
        if let Ok(data) = TextureData::decode("a", &Ktx2::plain(number, [1, 1]).file(&[&texel])) {
            unread.retain(|&it| it != data.format() || data.bytes() != texel);
        }
    }
    assert_eq!(unread, [Depth, DepthStencil]);
}

#[test]
fn formats_that_twinframe_lacks_are_widened() {
    let cases: [(u32, &[u8], _, &[u8]); 7] = [
        (50, &[1, 2, 3, 4], Srgba8, &[3, 2, 1, 4]),
        (30, &[1, 2, 3], Rgba8, &[3, 2, 1, 255]),
        (15, &[9], Srgba8, &[9, 0, 0, 255]),
        (27, &[1, 2, 3], Rgba8Uint, &[1, 2, 3, 1]),
        // 5, 6 and 5 bits: 31, 21 and 0.
        (4, &0xfaa0_u16.to_le_bytes(), Rgba8, &[255, 85, 0, 255]),
        (90, &[1, 2, 3, 4, 5, 6], Rgba16Float, &[1, 2, 3, 4, 5, 6, 0, 0x3c]),
        (
            106,
            &counting(0..12),
            Rgba32Float,
            &[&counting(0..12)[..], &1_f32.to_le_bytes()].concat(),
        ),
    ];
    for (number, texel, format, expected) in cases {
        assert_texels(&Ktx2::plain(number, [1, 1]).file(&[texel]), format, expected);
    }
}

#[test]
fn bc1_without_alpha_keeps_its_black_opaque() {
    // The first colour is not the greater, so index 3 is black. Index 1 is white.
    let block = |indices| [0, 0, 255, 255, indices, 0, 0, 0];
    let file = |indices| Ktx2::plain(BC1_RGB_UNORM, [2, 1]).file(&[&block(indices)]);
    assert_texels(&file(0b0110), Bc1, &block(0b0110));
    assert_texels(&file(0b0111), Rgba8, &[0, 0, 0, 255, 255, 255, 255, 255]);
}

#[test]
fn no_levels_asks_for_mipmaps() {
    let file = |format, texels| with_word(&Ktx2::plain(format, [4, 4]).file(&[texels]), 40, 0);
    let data = decode(&file(R8_UNORM, &[0; 16]));
    assert_eq!((data.levels(), data.bytes().len()), (3, 16));
    assert_refused(&file(BC4_UNORM, &[0; 8]), "mipmaps cannot be generated");
}

#[test]
fn an_orientation_is_applied_or_refused() {
    let file = |format, size, orientation, texels: &[u8]| {
        let metadata = &[("KTXorientation", orientation)];
        Ktx2 { format, size, metadata, ..Ktx2::default() }.file(&[texels])
    };
    for (orientation, expected) in [
        ("rdi", [0, 1, 2, 3, 4, 5, 6, 7]),
        ("ldi", [1, 0, 3, 2, 5, 4, 7, 6]),
        ("rui", [2, 3, 0, 1, 6, 7, 4, 5]),
        ("rdo", [4, 5, 6, 7, 0, 1, 2, 3]),
    ] {
        assert_texels(&file(R8_UNORM, [2; 3], orientation, &counting(0..8)), R8, &expected);
    }
    assert_texels(
        &file(RGBA8_UNORM, [2, 1, 0], "lu", &counting(0..8)),
        Rgba8,
        &[4, 5, 6, 7, 0, 1, 2, 3],
    );
    assert_refused(&file(BC4_UNORM, [4, 4, 0], "ru", &[0; 8]), "blocks cannot be flipped");
    assert_refused(&file(R8_UNORM, [1, 1, 0], "up", &[0]), "KTXorientation `up`");
}

#[test]
fn a_swizzle_is_applied_or_refused() {
    let file = |format, swizzle, texel: &[u8]| {
        Ktx2 { metadata: &[("KTXswizzle", swizzle)], ..Ktx2::plain(format, [1, 1]) }.file(&[texel])
    };
    assert_texels(&file(R8_UNORM, "rrr1", &[7]), Rgba8, &[7, 7, 7, 255]);
    assert_texels(&file(R8_UNORM, "r001", &[7]), R8, &[7]);
    assert_texels(&file(RGBA8_UNORM, "ab0r", &[1, 2, 3, 4]), Rgba8, &[4, 3, 0, 1]);
    assert_texels(&file(BC4_UNORM, "r001", &[5; 8]), Bc4, &[5; 8]);
    assert_refused(&file(BC4_UNORM, "rrr1", &[5; 8]), "`rrr1` cannot be applied to BC4_UNORM");
    assert_refused(&file(R8_UNORM, "xyzw", &[7]), "KTXswizzle `xyzw`");
}

#[test]
fn damaged_basis_universal_is_named() {
    let basis = |color_model| Ktx2 { color_model, ..Ktx2::plain(0, [4, 4]) };
    let huge = Ktx2 { color_model: 166, ..Ktx2::plain(0, [16_384; 2]) }.compressed(
        2,
        zstandard,
        &[&[0; 16]],
    );
    assert_refused(&with_word(&huge, 32, 7), "would unpack to 1792 MiB");
    assert_refused(
        &basis(163).compressed(1, <[u8]>::to_vec, &[&[0; 8]]),
        "its Basis Universal data",
    );
}

#[test]
fn each_lie_of_a_header_is_named() {
    let file = Ktx2::plain(R8_UNORM, [4, 2]).file(&[&[0; 8]]);
    for (byte, word, cause) in [
        (12, 0, "names no Vulkan format"),
        (12, 126, "no texture format for its D32_SFLOAT"),
        (12, RGBA8_UNORM, "level 0 has 8 bytes, but 1 of 4x2 in R8G8B8A8_UNORM take 32"),
        (20, 0, "zero pixel width"),
        (20, 3, "take 6"),
        (24, 16_385, "from 1 to 16384"),
        (32, u32::MAX, "layers"),
        (36, 6, "must be square"),
        (36, 2, "2 faces"),
        (40, 4, "levels"),
        (44, 2, "Zstandard stream is damaged"),
        (44, 3, "zlib stream is damaged"),
        (44, 9, "neither Zstandard nor zlib"),
        (52, 999, "the format descriptor would end"),
        (80, 0, "level 0 would start within"),
        (84, u32::MAX, "level 0 would end"),
        (88, 7, "level 0 has 7 bytes"),
    ] {
        assert_refused(&with_word(&file, byte, word), cause);
    }
    assert_refused(&with_word(&with_word(&file, 28, 2), 32, 2), "array of 3D textures");
}

#[test]
fn a_stream_must_hold_just_its_level() {
    let ktx2 = Ktx2::plain(R8_UNORM, [4, 2]);
    for (scheme, compress) in [(2, zstandard as fn(&[u8]) -> _), (3, zlib)] {
        let holding = |bytes| ktx2.compressed(scheme, |_| compress(&vec![0; bytes]), &[&[0; 8]]);
        assert_refused(&holding(7), "level 0 has 7 bytes");
        assert_refused(&holding(9), "more than the 8 bytes");
        assert_refused(&holding(1 << 18), "more than the 8 bytes");
        let mut wrong_checksum = holding(8);
        *wrong_checksum.last_mut().unwrap() ^= 1;
        assert_refused(&wrong_checksum, "stream is damaged");
    }
}
