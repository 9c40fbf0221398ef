//! Colours as people type them: sRGB, with straight alpha.

use crate::renderer::util::measured;
use std::fmt;

/// An sRGB colour with straight alpha. Each channel runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}
measured!(Color: r, g, b, a);

impl Color {
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white. As a tint it changes nothing.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque red.
    pub const RED: Self = Self::rgb(1.0, 0.0, 0.0);
    /// Opaque green.
    pub const GREEN: Self = Self::rgb(0.0, 1.0, 0.0);
    /// Opaque blue.
    pub const BLUE: Self = Self::rgb(0.0, 0.0, 1.0);
    /// Opaque yellow.
    pub const YELLOW: Self = Self::rgb(1.0, 1.0, 0.0);
    /// Black with no opacity.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);

    /// An opaque colour, with each channel from 0 to 1. For 0 to 255 see [`from_bytes`](Self::from_bytes).
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour with an opacity.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour written as on the web: `Color::hex(0xff8800)`. It has six digits:
    /// for opacity, add [`with_alpha`](Self::with_alpha).
    ///
    /// # Panics
    ///
    /// If it has more than six digits.
    #[track_caller]
    pub const fn hex(rgb: u32) -> Self {
        assert!(
            rgb <= 0xff_ffff,
            "`Color::hex` takes six digits, 0xRRGGBB. For opacity, add `with_alpha`, or use \
             `Color::from_bytes([r, g, b, a])`"
        );
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::from_bytes([r, g, b, 255])
    }

    /// Red, green, blue and opacity, each from 0 to 255.
    pub const fn from_bytes([r, g, b, a]: [u8; 4]) -> Self {
        Self::rgba(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, a as f32 / 255.0)
    }

    /// This colour with another opacity.
    #[must_use]
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The nearest bytes. Channels outside 0 to 1 are clamped, and NaN gives 0.
    #[inline]
    pub fn to_bytes(self) -> [u8; 4] {
        // Adding 2^23 rounds to a whole number and leaves it in the low bits. Unlike `as u8`,
        // which must saturate, this compiles to a few vector instructions.
        const ROUNDER: f32 = (1 << 23) as f32;
        [self.r, self.g, self.b, self.a].map(|channel| {
            let clamped = if channel > 0.0 { channel.min(1.0) } else { 0.0 };
            (clamped * 255.0 + ROUNDER).to_bits() as u8
        })
    }

    /// Red, green and blue in linear light, and the opacity. Shaders compute in these.
    pub fn to_linear(self) -> [f32; 4] {
        let decode =
            |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
        [decode(self.r), decode(self.g), decode(self.b), self.a]
    }

    /// The colour that [`to_linear`](Self::to_linear) turns into these numbers.
    pub fn from_linear([r, g, b, a]: [f32; 4]) -> Self {
        let encode =
            |c: f32| if c <= 0.003_130_8 { c * 12.92 } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
        Self::rgba(encode(r), encode(g), encode(b), a)
    }

    /// Whether a channel is so far above 1 that it was surely meant from 0 to 255.
    #[inline]
    pub(crate) fn is_byte_scaled(self) -> bool {
        glam::Vec4::new(self.r, self.g, self.b, self.a).cmpgt(glam::Vec4::splat(16.0)).any()
    }

    /// For a target that holds colours brighter than white, or does not.
    pub(crate) fn is_in_range(self, is_hdr: bool) -> bool {
        let range = 0.0..=if is_hdr { 16.0 } else { 1.0 };
        [self.r, self.g, self.b].iter().all(|it| range.contains(it))
            && (0.0..=1.0).contains(&self.a)
    }
}

/// A vertex or a tint has no room for an error. One that is given a [byte-scaled](Color::is_byte_scaled) colour
/// gets these bytes and a position that is not a number, and the call that takes it then refuses it.
pub(crate) const BYTE_SCALED: [u8; 4] = [0xff, 0x01, 0xfe, 0xfd];

impl From<[f32; 3]> for Color {
    fn from([r, g, b]: [f32; 3]) -> Self {
        Self::rgb(r, g, b)
    }
}

impl From<[f32; 4]> for Color {
    fn from([r, g, b, a]: [f32; 4]) -> Self {
        Self::rgba(r, g, b, a)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {}, {})", self.r, self.g, self.b, self.a)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_the_round_trip() {
        for byte in 0..=255 {
            let bytes = [byte, 255 - byte, byte / 2, byte];
            assert_eq!(Color::from_bytes(bytes).to_bytes(), bytes);
            assert_eq!(Color::from_linear(Color::from_bytes(bytes).to_linear()).to_bytes(), bytes);
        }
        assert_eq!(Color::hex(0xff8801).to_bytes(), [255, 136, 1, 255]);
    }

    #[test]
    fn bytes_are_clamped() {
        assert_eq!(Color::rgba(-3.0, 7.0, f32::NAN, f32::INFINITY).to_bytes(), [0, 255, 0, 255]);
    }

    #[test]
    fn middle_grey_is_about_a_fifth_of_the_light() {
        let [r, g, b, a] = Color::rgba(0.5, 0.0, 1.0, 0.5).to_linear();
        assert!((r - 0.214_04).abs() < 1e-4);
        assert_eq!([g, b, a], [0.0, 1.0, 0.5]);
    }
}
