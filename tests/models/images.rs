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
    let wide = encoded(&RgbImage::new(16_385, 1).into(), ImageFormat::Png);
    assert!(Image::decode("wide.png", &wide).unwrap_err().to_string().contains("16385x1"));
}
