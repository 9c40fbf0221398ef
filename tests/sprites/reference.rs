//! What sprite files should look like, worked out on the CPU.

use std::path::Path;

use png::ColorType::*;

use super::*;

pub struct Decoded {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
    /// Of an indexed file.
    pub indices: Vec<u8>,
    pub palette: Vec<[u8; 3]>,
}

/// From the raw samples, with none of the png crate's conversions.
pub fn decode(path: &Path) -> Decoded {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
    let mut raw = vec![0; reader.output_buffer_size().unwrap()];
    let png::OutputInfo { width, height, color_type, bit_depth, line_size } =
        reader.next_frame(&mut raw).unwrap();
    let palette = reader.info().palette.as_deref().unwrap_or_default().as_chunks::<3>().0.to_vec();
    let (clear, bits) = (reader.info().trns.as_deref().unwrap_or_default(), bit_depth as usize);

    let (mut pixels, mut indices) = (Vec::new(), Vec::new());
    for (row, x) in raw.chunks(line_size).flat_map(|row| (0..width as usize).map(move |x| (row, x)))
    {
        // Of 16 bits, this is the high byte.
        let stored = |n: usize| {
            let bit = (x * color_type.samples() + n) * bits;
            row[bit / 8] << (bit % 8) >> (8 - bits.min(8))
        };
        let sample = |n| stored(n) * (255 / (255 >> (8 - bits.min(8))));
        let keyed = |stored: &[u8]| if stored == clear { 0 } else { 255 };
        pixels.push(match color_type {
            Grayscale => [sample(0), sample(0), sample(0), keyed(&[stored(0)])],
            GrayscaleAlpha => [0, 0, 0, 1].map(sample),
            Rgb => [sample(0), sample(1), sample(2), keyed(&[0, 1, 2].map(stored))],
            Rgba => [0, 1, 2, 3].map(sample),
            Indexed => {
                indices.push(stored(0));
                let [r, g, b] = palette[usize::from(stored(0))];
                [r, g, b, clear.get(usize::from(stored(0))).copied().unwrap_or(255)]
            }
        });
    }
    Decoded { width, height, pixels, indices, palette }
}

impl Decoded {
    /// Clear outside the picture.
    pub fn at(&self, x: i32, y: i32) -> [u8; 4] {
        let is_inside = (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y);
        if is_inside { self.pixels[(y * self.width as i32 + x) as usize] } else { [0; 4] }
    }
}

/// A pixel on a background, blended in linear light.
pub fn over(pixel: [u8; 4], background: [u8; 3]) -> [u8; 3] {
    let (top, below) = (Color::from_bytes(pixel).to_linear(), color(background).to_linear());
    srgb([0, 1, 2].map(|n| top[n] * top[3] + below[n] * (1.0 - top[3])))
}

/// A pixel whose mask gives it this colour.
pub fn recolored([r, g, b, a]: [u8; 4], color: [u8; 3], keep_brightness: bool) -> [u8; 4] {
    let brightness =
        Some(i32::from(r.max(g).max(b))).filter(|&it| it > 0 && keep_brightness).unwrap_or(128);
    let scaled = color.map(|it| i32::from(it) * brightness / 128);
    let over = scaled.iter().map(|it| (it - 255).max(0)).sum::<i32>() / 2;
    let [r, g, b] = scaled
        .map(|it| if it >= 255 { 255 } else { (it + over * (255 - it) / 256).min(255) as u8 });
    [r, g, b, a]
}
