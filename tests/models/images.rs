//! Image files.

use image::{DynamicImage, ImageFormat, RgbImage};

use super::*;

fn encoded(picture: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    picture.write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn grey_ramp() -> DynamicImage {
    RgbImage::from_fn(40, 30, |_, y| [8 * y as u8; 3].into()).into()
}

#[test]
fn every_format_and_colour_type_gives_rgba_whatever_the_name() {
    let (folder, ramp) = (Folder::new(), grey_ramp());
    for (name, picture, format) in [
        ("a.png", ramp.to_luma16().into(), ImageFormat::Png),
        ("a.jpg", ramp.to_luma_alpha8().into(), ImageFormat::Png),
        ("b.png", ramp.clone(), ImageFormat::Jpeg),
        ("c", ramp.clone(), ImageFormat::Bmp),
        ("d.TGA", ramp.clone(), ImageFormat::Tga),
        ("e.tga", ramp.clone(), ImageFormat::Gif),
        ("f", ramp.clone(), ImageFormat::WebP),
        ("g", ramp.clone(), ImageFormat::Qoi),
        ("h", ramp.to_rgba8().into(), ImageFormat::Ico),
        ("i", ramp.to_rgb16().into(), ImageFormat::Tiff),
    ] {
        let image = Image::load(folder.write(name, encoded(&picture, format))).unwrap();
        let [r, g, b, a] = image.pixel(20, 16).unwrap();
        assert!(
            image.size() == Size::new(40, 30)
                && a == 255
                && [r, g, b].iter().all(|it| it.abs_diff(128) <= 2),
            "{name}"
        );
    }
}

#[test]
fn a_file_that_is_cut_off_or_too_large_is_refused_by_name() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Bmp] {
        let whole = encoded(&grey_ramp(), format);
        // A PNG has all of its pixels before its last few bytes.
        for length in (0..whole.len() - 24).step_by(7) {
            let error = Image::decode("cut.img", &whole[..length]).unwrap_err();
            assert!(error.to_string().starts_with("cut.img: "), "{format:?} {length}");
        }
    }
    for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::Qoi, ImageFormat::Tiff] {
        let wide = encoded(&RgbImage::new(16_385, 1).into(), format);
        assert!(Image::decode("wide", &wide).unwrap_err().to_string().contains("16385x1"));
    }
}

#[test]
fn a_blank_picture_loads_however_few_its_bytes() {
    for format in [ImageFormat::Gif, ImageFormat::WebP, ImageFormat::Qoi] {
        let file = encoded(&RgbImage::new(600, 600).into(), format);
        let image = Image::decode("blank", &file).unwrap();
        assert_eq!(image.pixel(599, 599), Some([0, 0, 0, 255]), "{format:?}");
    }
}

#[test]
fn a_photo_is_turned_as_its_exif_says_except_on_a_model() {
    let halves = RgbImage::from_fn(40, 20, |x, _| if x < 20 { RED } else { BLUE }.into());
    let plain = encoded(&halves.into(), ImageFormat::Jpeg);
    // One entry: the orientation, 0x112, is 6, which is a quarter turn clockwise.
    let exif =
        b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let folder = Folder::new();
    let image =
        Image::load(folder.write("a.jpg", [&plain[..2], exif, &plain[2..]].concat())).unwrap();
    assert_eq!(image.size(), Size::new(20, 40));
    assert!(rgb(&image, 10, 2)[0] > 240 && rgb(&image, 10, 37)[2] > 240);

    folder.write("a.mtl", "newmtl a\nmap_Kd a.jpg");
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1";
    let model = ModelData::load(folder.write("a.obj", obj)).unwrap();
    assert_eq!(model.textures()[0].size(), Size::new(40, 20));
}

#[test]
fn a_tga_with_no_alpha_bits_is_opaque_unless_it_stores_alpha() {
    let pixel = |alpha_bits: u8, alpha: u8| {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, alpha_bits];
        Image::decode("a.tga", &[&header[..], &[0, 200, 0, alpha]].concat()).unwrap().into_bytes()
    };
    assert_eq!(pixel(0, 0), [0, 200, 0, 255]);
    assert_eq!(pixel(8, 0), [0, 200, 0, 0]);
    assert_eq!(pixel(0, 90), [0, 200, 0, 90]);
}

#[test]
fn an_icon_may_hold_a_png_of_any_colour_type_and_a_png_may_be_turned() {
    let picture = DynamicImage::from(RgbImage::from_fn(2, 1, |x, _| [200 * x as u8, 0, 9].into()));
    let png = encoded(&picture, ImageFormat::Png);
    let header = [0, 0, 1, 0, 1, 0, 2, 1, 0, 0, 1, 0, 24, 0, png.len() as u8, 0, 0, 0, 22, 0, 0, 0];
    let pixels = [0, 0, 9, 255, 200, 0, 9, 255];
    assert_eq!(Image::decode("a.ico", &[&header[..], &png].concat()), Image::new([2, 1], pixels));

    let chunk = b"eXIfMM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let [length, checksum] = [chunk.len() as u32 - 4, crc32fast::hash(chunk)].map(u32::to_be_bytes);
    let turned = [&png[..33], &length, chunk, &checksum, &png[33..]].concat();
    assert_eq!(Image::decode("a.png", &turned), Image::new([1, 2], pixels));
}
