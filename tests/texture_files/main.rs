//! KTX2, DDS, Radiance HDR and OpenEXR files. These tests need no GPU.

mod dds;
mod hdr;
mod ktx2;
#[path = "../support/mod.rs"]
mod support;

use support::*;
use twinframe::Error;
use twinframe::prelude::*;

#[track_caller]
fn decode(file: &[u8]) -> TextureData {
    TextureData::decode("a", file).unwrap()
}

#[track_caller]
fn assert_texels(file: &[u8], format: TextureFormat, texels: &[u8]) {
    let data = decode(file);
    assert_eq!((data.format(), data.bytes()), (format, texels));
}

#[track_caller]
fn assert_refused(file: &[u8], words: &str) {
    match TextureData::decode("a", file) {
        Err(Error::File { cause, .. }) => assert!(cause.contains(words), "{cause}"),
        other => panic!("{other:?}"),
    }
}

/// Bytes that say where they were.
fn counting(range: std::ops::Range<u8>) -> Vec<u8> {
    range.collect()
}

fn samples() -> [(&'static str, Vec<u8>); 7] {
    let ktx2 = Ktx2 { metadata: &[("KTXorientation", "rd")], ..Ktx2::plain(9, [4, 4]) };
    let levels: &[&[u8]] = &[&[7; 16], &[8; 4]];
    let cube = Dds { is_cube: true, levels: 2, ..Dds::plain(DdsFormat::Dxgi(61, 1), [2, 2]) };
    [
        ("a.ktx2", ktx2.file(levels)),
        ("a.ktx2", ktx2.compressed(2, zstandard, levels)),
        ("a.ktx2", ktx2.compressed(3, zlib, levels)),
        ("a.dds", cube.file(&[1; 30])),
        ("a.dds", Dds::plain(DdsFormat::FourCc(*b"DXT1"), [5, 3]).file(&[1; 16])),
        ("a.hdr", radiance_file(&[[128, 64, 32, 129]; 3])),
        ("a.exr", exr_file(2, &[0.5; 2 * 3 * 4])),
    ]
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused_as_that() {
    for (name, file) in samples() {
        _ = decode(&file);
        for length in 0..file.len() {
            let message = TextureData::decode(name, &file[..length]).unwrap_err().to_string();
            assert!(
                message.starts_with(name) && message.contains("cut off"),
                "{length}: {message}"
            );
        }
    }
}

#[test]
fn contents_decide_the_format_and_an_image_is_a_texture_too() {
    let folder = Folder::new();
    for (_, file) in samples() {
        let path = folder.write("a.png", &file);
        assert_eq!(TextureData::load(&path).unwrap().bytes(), decode(&file).bytes());
        assert!(Image::load(path).unwrap_err().to_string().contains("use `TextureData::load`"));
    }
    let image =
        TextureData::load(folder.write("a.dds", png_file(2, &[9; 16], &[], [&[]; 2]))).unwrap();
    assert_eq!(
        (image.format(), image.levels(), image.bytes()),
        (TextureFormat::Srgba8, 2, &[9; 16][..])
    );
    assert_refused(b"\xabKTX 11\xbb\r\n\x1a\n", "KTX version 1");
}

#[test]
fn the_public_cubes_and_sky_have_their_shapes() {
    let Some(data) = test_data("") else { return };
    for (name, format) in [("bc7", TextureFormat::Bc7Srgb), ("etc2", TextureFormat::Etc2Rgb8Srgb)] {
        let cube =
            TextureData::load(data.join(format!("ktx2/Ryfjallet_cubemap_{name}.ktx2"))).unwrap();
        assert_eq!(
            (cube.format(), cube.kind(), cube.size()),
            (format, TextureKind::Cube, Size::new(512, 512))
        );
    }
    let sky = TextureData::load(data.join("looks/spiaggia_di_mondello_1k.hdr")).unwrap();
    assert_eq!(sky.size(), Size::new(1024, 512));
}
