//! Turns the maps that MTL and specular-glossiness have, and materials lack, into ones that they have.

use glam::{Vec3, Vec4};

use crate::renderer::data::{TextureData, TextureFormat};
use crate::renderer::error::Result;
use crate::renderer::math::{Color, Size};

/// How far white stands above black in a height map, as a share of its width. MTL does not say.
const RELIEF: f32 = 0.01;

fn texels(picture: &TextureData) -> &[[u8; 4]] {
    picture.bytes().as_chunks().0
}

/// A JPEG's grey is a little off.
pub(super) fn is_grey(picture: &TextureData) -> bool {
    texels(picture).iter().all(|&[r, g, b, _]| r.abs_diff(g) <= 2 && g.abs_diff(b) <= 2)
}

/// Whether most of what shows is partly see-through, as glass is, and a leaf is not.
pub(super) fn is_translucent(picture: &TextureData) -> bool {
    let count = |alphas: std::ops::RangeInclusive<u8>| {
        texels(picture).iter().filter(|texel| alphas.contains(&texel[3])).count()
    };
    count(16..=239) > count(240..=255)
}

/// The normal map of a height map that tiles.
pub(super) fn normals_of_heights(heights: &TextureData) -> Result<TextureData> {
    let (size, texels) = (heights.size(), texels(heights));
    let (width, height) = (size.width as usize, size.height as usize);
    let at = |x: usize, y: usize| f32::from(texels[y % height * width + x % width][0]) / 255.0;
    let steepness = RELIEF * width as f32 / 2.0;
    let normals = (0..size.area()).map(|n| {
        // A whole picture further on, so that a step back stays above 0.
        let (x, y) = (width + n % width, height + n / width);
        let [right, up] = [at(x + 1, y) - at(x - 1, y), at(x, y - 1) - at(x, y + 1)];
        let normal = Vec3::new(-right * steepness, -up * steepness, 1.0).normalize();
        normal.extend(1.0).to_array().map(|it| (127.5 * it + 128.0) as u8)
    });
    TextureData::new(size, TextureFormat::Rgba8, Vec::from_iter(normals).into_flattened())
}

/// The smallest size that loses no detail of either.
pub(super) fn covering(a: Size, b: Size) -> Size {
    Size::new(a.width.max(b.width), a.height.max(b.height))
}

/// The texel of a picture that is stretched to `size`, at this place in that.
fn nearest(picture: &TextureData, size: Size, n: usize) -> [u8; 4] {
    let (width, height) = (size.width as usize, size.height as usize);
    let (across, down) = (picture.size().width as usize, picture.size().height as usize);
    texels(picture)[n / width * down / height * across + n % width * across / width]
}

/// `color`, or white, with the alpha of `mask`. A mask that is wholly opaque gives its brightness.
pub(super) fn with_opacity(color: Option<&TextureData>, mask: &TextureData) -> Result<TextureData> {
    let size = covering(color.unwrap_or(mask).size(), mask.size());
    let has_alpha = texels(mask).iter().any(|texel| texel[3] < 255);
    let joined = (0..size.area()).map(|n| {
        let [r, g, b, _] = color.map_or([255; 4], |color| nearest(color, size, n));
        let [grey @ .., alpha] = nearest(mask, size, n);
        let brightness = (grey.map(u16::from).iter().sum::<u16>() / 3) as u8;
        [r, g, b, if has_alpha { alpha } else { brightness }]
    });
    TextureData::new(size, TextureFormat::Srgba8, Vec::from_iter(joined).into_flattened())
}

/// What every surface that is not metal reflects, face on.
const DIELECTRIC: f32 = 0.04;

/// The colour and the metallic value that reflect most nearly these diffuse and specular colours. All are linear.
pub(super) fn metallic_color(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |it: Vec3| (it * it).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let shine = brightness(specular);
    if shine <= DIELECTRIC {
        return (diffuse, 0.0);
    }
    // The diffuse light is colour * (1 - metallic), and the specular a blend from DIELECTRIC to the colour. That is a quadratic.
    let diffuse = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let b = brightness(diffuse) + shine - 2.0 * DIELECTRIC;
    let root = (b * b + 4.0 * DIELECTRIC * (shine - DIELECTRIC)).sqrt();
    let metallic = ((root - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    // Each gives the colour, and is the less certain the smaller its share.
    let by_diffuse = diffuse / (1.0 - metallic).max(1e-4);
    let by_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-4);
    (by_diffuse.lerp(by_specular, metallic * metallic).clamp(Vec3::ZERO, Vec3::ONE), metallic)
}

/// The colour map, or else the metallic-roughness map, of a diffuse and a specular-glossiness picture times their factors.
/// The diffuse factor's alpha is not applied.
pub(super) fn converted(
    pictures: [Option<&TextureData>; 2],
    factors: [Vec4; 2],
    is_color: bool,
) -> Result<TextureData> {
    let size = pictures.iter().flatten().map(|it| it.size()).fold(Size::new(1, 1), covering);
    let linear: [f32; 256] =
        std::array::from_fn(|it| Color::from_bytes([it as u8; 4]).to_linear()[0]);
    let all = (0..size.area()).map(|n| {
        let texels = pictures.map(|it| it.map_or([255; 4], |it| nearest(it, size, n)));
        let [diffuse, specular] = [0, 1].map(|which| {
            let [r, g, b, _] = texels[which].map(|it| linear[usize::from(it)]);
            Vec3::new(r, g, b) * factors[which].truncate()
        });
        let (color, metallic) = metallic_color(diffuse, specular);
        let roughness = 255.0 - f32::from(texels[1][3]) * factors[1].w;
        let [r, g, b, _] = match is_color {
            true => Color::from_linear(color.extend(1.0).into()).to_bytes(),
            false => [255.0, roughness, 255.0 * metallic, 255.0].map(|it| it.round() as u8),
        };
        [r, g, b, if is_color { texels[0][3] } else { 255 }]
    });
    let format = if is_color { TextureFormat::Srgba8 } else { TextureFormat::Rgba8 };
    TextureData::new(size, format, Vec::from_iter(all).into_flattened())
}
