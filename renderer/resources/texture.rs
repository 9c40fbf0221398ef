//! What can be asked of a live texture, and done to it.

use super::{Change, Texture};
use crate::renderer::data::{Region, Result, Size, TextureFormat, TextureShape};

impl Texture {
    /// The width and height.
    pub fn size(&self) -> Size {
        self.shape().size
    }

    /// What a texel is.
    pub fn format(&self) -> TextureFormat {
        self.shape().format
    }

    /// The layers of an array, or else 1.
    pub fn layers(&self) -> u32 {
        self.shape().layers
    }

    /// Replaces the texels of a region, or of a whole [`Size`], from the next frame submitted.
    pub fn write(&self, region: impl Into<Region>, texels: &[u8]) -> Result<()> {
        self.write_layer(0, region, texels)
    }

    /// The same, in one layer of an array.
    pub fn write_layer(&self, layer: u32, region: impl Into<Region>, texels: &[u8]) -> Result<()> {
        let (slot, region) = (self.block().slot, region.into());
        self.shape()
            .check_write(layer, region, texels)
            .map_err(|error| error.about(self.label()))?;
        if texels.is_empty() {
            return Ok(());
        }
        let change = Change::WriteTexture { slot, layer, region, texels: texels.into() };
        self.block().owner.lock().changes.admit(change, &[])
    }

    pub(crate) fn shape(&self) -> TextureShape {
        self.block().shape
    }
}
