//! Turns the maps that MTL has, and materials lack, into ones that they have.

use glam::Vec3;

use crate::renderer::data::{TextureData, TextureFormat};
use crate::renderer::error::Result;
use crate::renderer::math::Size;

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

/// `color`, or white, with the alpha of `mask`. A mask that is wholly opaque gives its brightness.
pub(super) fn with_opacity(color: Option<&TextureData>, mask: &TextureData) -> Result<TextureData> {
    let size = covering(color.unwrap_or(mask).size(), mask.size());
    let (width, height) = (size.width as usize, size.height as usize);
    let nearest = |picture: &TextureData, n: usize| {
        let (across, down) = (picture.size().width as usize, picture.size().height as usize);
        texels(picture)[n / width * down / height * across + n % width * across / width]
    };
    let has_alpha = texels(mask).iter().any(|texel| texel[3] < 255);
    let joined = (0..size.area()).map(|n| {
        let [r, g, b, _] = color.map_or([255; 4], |color| nearest(color, n));
        let [grey @ .., alpha] = nearest(mask, n);
        let brightness = (grey.map(u16::from).iter().sum::<u16>() / 3) as u8;
        [r, g, b, if has_alpha { alpha } else { brightness }]
    });
    TextureData::new(size, TextureFormat::Srgba8, Vec::from_iter(joined).into_flattened())
}
