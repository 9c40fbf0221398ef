//! Radiance HDR and OpenEXR files.

use twinframe::TextureFormat::*;

use super::*;

/// 1, 0.5, 0.25 and 1 as half floats.
const HALVES: [u8; 8] = [0, 0x3c, 0, 0x38, 0, 0x34, 0, 0x3c];

fn floats(values: [f32; 4]) -> Vec<u8> {
    values.map(f32::to_le_bytes).concat()
}

#[test]
fn light_is_half_floats() {
    let file = radiance_file(&[[128, 64, 32, 129]]);
    assert_texels(&file, Rgba16Float, &HALVES);
    assert_texels(&[b"#?RGBE", &file[10..]].concat(), Rgba16Float, &HALVES);
    assert_texels(&exr_file(1, &[1.0, 0.5, 0.25, 1.0]), Rgba16Float, &HALVES);
    let extremes = [0xff, 0x7b, 0, 0xc0, 0, 0x7c, 0, 0x38];
    assert_texels(&exr_file(1, &[65504.0, -2.0, f32::INFINITY, 0.5]), Rgba16Float, &extremes);
}

#[test]
fn light_that_half_floats_cannot_hold_is_whole_floats() {
    let sun = floats([65536.0, 512.0, 0.0, 1.0]);
    assert_texels(&radiance_file(&[[128, 1, 0, 145]]), Rgba32Float, &sun);
    for values in [[0.1, -70_000.0, 0.0, 1.0], [1e-9, 0.0, 0.0, 1.0]] {
        assert_texels(&exr_file(1, &values), Rgba32Float, &floats(values));
    }
}

#[test]
fn runs_are_expanded() {
    let header = b"#?RADIANCE\n\n-Y 1 +X 9\n";
    let row = [2, 2, 0, 9, 137, 128, 137, 64, 137, 32, 137, 129];
    assert_texels(&[&header[..], &row].concat(), Rgba16Float, &HALVES.repeat(9));
}

#[test]
fn what_a_radiance_header_cannot_mean_is_named() {
    for (header, cause) in [
        ("\n-Y 9000 +X 9000", "cannot hold 9000x9000 pixels"),
        ("\n-Y 1 +X 20000", "from 1 to 16384"),
        ("\n-Y 0 +X 1", "from 1 to 16384"),
        ("\n+Y 1 +X 1", "Orientation +Y +X"),
        ("FORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1", "xyze"),
    ] {
        assert_refused(format!("#?RADIANCE\n{header}\nabcd").as_bytes(), cause);
    }
    assert_refused(b"#?RADIANCE\r\n\r\n-Y 1 +X 1\r\nabcd", "changed as text");
}

#[test]
fn an_exr_file_without_colours_is_named() {
    let mut file = exr_file(1, &[1.0; 4]);
    let red = file.windows(3).position(|it| it == b"R\0\x02").unwrap();
    file[red] = b'Y';
    assert_refused(&file, "no channels R, G and B");
}

#[test]
fn each_lie_of_an_exr_header_is_named() {
    let file = exr_file(1, &[1.0; 4]);
    let value =
        |name: &[u8]| file.windows(name.len()).position(|it| it == name).unwrap() + name.len() + 4;
    for (byte, word, cause) in [
        (value(b"tiles\0tiledesc\0"), 1 << 25, "1x1 pixels in tiles of 33554432x64"),
        (value(b"dataWindow\0box2i\0") + 8, 20_000, "from 1 to 16384"),
        (value(b"dataWindow\0box2i\0") + 8, 1, "damaged"),
        (value(b"displayWindow\0box2i\0") + 8, 20_000, "from 1 to 16384"),
    ] {
        assert_refused(&with_word(&file, byte, word), cause);
    }
}
