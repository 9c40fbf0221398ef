//! A picture in main memory.

use crate::renderer::error::{Error, Result, limits};
use crate::renderer::math::Size;
use crate::renderer::util::debug_as;

/// Pixels of red, green, blue and straight alpha, a byte each, in rows from the top left.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: Size,
    bytes: Vec<u8>,
}

impl Image {
    /// An image of `size`, from four bytes for each pixel.
    pub fn new(size: impl Into<Size>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let size = size.into().check(limits::MAX_TEXTURE_SIZE)?;
        let bytes = bytes.into();
        if bytes.len() != 4 * size.area() {
            return Err(Error::ImageLength { size, bytes: bytes.len() });
        }
        Ok(Self { size, bytes })
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// All the pixels, four bytes each.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The same, to keep.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// The pixel `x` from the left and `y` from the top, or `None` outside the image.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let pixels: &[[u8; 4]] = bytemuck::cast_slice(&self.bytes);
        (x < self.size.width && y < self.size.height)
            .then(|| pixels[y as usize * self.size.width as usize + x as usize])
    }
}

debug_as!(Image, |it| "Image({})", it.size);

impl Size {
    /// Passes if each side is from 1 to `max_texture_size`.
    pub(crate) fn check(self, max_texture_size: u32) -> Result<Self> {
        if self.is_empty() || self.width.max(self.height) > max_texture_size {
            return Err(Error::InvalidSize { size: self, max_texture_size });
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_are_counted_by_rows() {
        let image = Image::new([2, 2], Vec::from_iter(0..16)).unwrap();
        assert_eq!(image.pixel(0, 1), Some([8, 9, 10, 11]));
        assert_eq!(image.pixel(2, 0), None);
    }

    #[test]
    fn the_bytes_must_fill_the_size() {
        assert!(matches!(Image::new([2, 2], [0; 15]), Err(Error::ImageLength { bytes: 15, .. })));
        assert!(matches!(Image::new([0, 2], []), Err(Error::InvalidSize { .. })));
    }
}
