//! Textures: making one, and writing to it.

use std::sync::Arc;

use super::{Change, Resources, Source, handle};
use crate::renderer::data::{TextureData, TextureFormat, TextureShape};
use crate::renderer::error::Result;
use crate::renderer::math::{Region, Sampler, Size};
use crate::renderer::util::measured;

/// Texels that effects sample, or a target that views draw into. Make one with
/// [`Resources::texture`].
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is. An effect keeps its textures alive.
#[derive(Clone)]
pub struct Texture {
    block: Arc<TextureBlock>,
}
handle!(Texture, TextureBlock);
measured!(Texture: block);

pub(crate) struct TextureBlock {
    pub owner: Resources,
    pub slot: u32,
    pub shape: TextureShape,
    /// For sprites, and for effects that name no other.
    pub sampler: Sampler,
}
measured!(TextureBlock: owner, slot, shape, sampler);

impl Resources {
    /// Makes a texture from [`TextureData`] or an [`Image`](crate::Image).
    pub fn texture(&self, data: impl Into<TextureData>) -> Result<Texture> {
        let data = data.into();
        let TextureData { shape, sampler, .. } = data;
        shape.check(self.max_texture_size()).map_err(|error| error.about(data.label.clone()))?;
        let slot = self.create::<TextureBlock>(Source::Texture(Arc::new(data)))?;
        Ok(Texture { block: Arc::new(TextureBlock { owner: self.clone(), slot, shape, sampler }) })
    }
}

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
        let (slot, region) = (self.slot(), region.into());
        self.shape()
            .check_write(layer, region, texels)
            .map_err(|error| error.about(self.label()))?;
        if texels.is_empty() {
            return Ok(());
        }
        self.block.owner.change(Change::WriteTexture { slot, layer, region, texels: texels.into() })
    }

    /// Whether its texels went with a [lost device](crate::Recovery), which leaves it transparent.
    /// Then [write](Self::write) each layer whole. It is also true of one that there was no room
    /// for, which must be made anew.
    pub fn needs_data(&self) -> bool {
        self.block.owner.0.missing_data.lock().has(self.id())
    }

    pub(crate) fn shape(&self) -> TextureShape {
        self.block().shape
    }
}
