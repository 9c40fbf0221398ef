//! Brings the GPU's copies of resources up to date with the change log.

use ash::vk::BufferUsageFlags as Usage;
use gpu_allocator::MemoryLocation;

use super::{Effects, Formats, GpuPool, GpuTexture, Pipelines};
use crate::renderer::data::{PoolSettings, TextureData, TextureFormat, TextureShape};
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Size;
use crate::renderer::records::Records;
use crate::renderer::resources::{
    BySlot, Change, EffectSource, FrozenSource, ResourceKind, Source,
};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Buffer, Uploader};

/// One that could not be made is missing here, or has a record that draws nothing.
pub(crate) struct GpuResources {
    pub pool: GpuPool,
    pub frozen: BySlot<Buffer>,
    pub textures: BySlot<GpuTexture>,
    /// For the slots that a material leaves empty. Made when one first does.
    pub white: Option<GpuTexture>,
    pub effects: Effects,
}
footprint!(GpuResources: pool, textures.0, effects);

impl GpuResources {
    pub fn new(pool: PoolSettings, pipelines: Pipelines) -> Self {
        let (frozen, textures, white) = Default::default();
        Self { pool: GpuPool::new(pool), frozen, textures, white, effects: Effects::new(pipelines) }
    }

    /// `window` is the kind of target that most effects are first drawn into.
    pub fn apply(
        &mut self,
        change: &Change,
        constants: &[u8],
        window: Formats,
        uploader: &mut Uploader,
    ) -> Result<()> {
        match *change {
            Change::Set { slot, ref source } => match source {
                Source::Effect(source) => self.set_effect(slot, source, window, uploader)?,
                Source::Texture(data) => {
                    GpuTexture::create(self.textures.entry(slot), data, uploader)?
                }
                Source::Mesh(data) => self.pool.create(slot, data, uploader)?,
                Source::FrozenQueue(source) => self.create_frozen(slot, source, uploader)?,
            },
            Change::Drop((kind, slot)) => match kind {
                ResourceKind::Effect => self.effects.remove(slot, uploader),
                ResourceKind::Texture => uploader.retire(self.textures.entry(slot).take()),
                ResourceKind::Mesh => self.pool.remove(slot, uploader),
                ResourceKind::FrozenQueue => uploader.retire(self.frozen.entry(slot).take()),
            },
            Change::ReplaceMeshes(ref meshes) => self.pool.replace(meshes, uploader)?,
            Change::SetConstants { slot, ref bytes } => {
                self.effects.set_constants(slot, &constants[bytes.clone()])
            }
            Change::PrepareEffect { slot, target } => {
                self.effects.prepare(slot, Formats::of(&uploader.device.adapter, target))?
            }
            Change::WriteTexture { slot, layer, region, ref texels } => {
                if let Some(texture) = self.textures.get(slot) {
                    texture.write((layer, region), texels, uploader).map_err(Error::fatal)?;
                }
            }
            Change::Checkpoint(_) => {}
        }
        Ok(())
    }

    fn set_effect(
        &mut self,
        slot: u32,
        source: &EffectSource,
        window: Formats,
        uploader: &mut Uploader,
    ) -> Result<()> {
        let depth = Formats::of(
            &uploader.device.adapter,
            TextureShape::plain(Size::default(), TextureFormat::Depth),
        );
        self.effects.set(
            slot,
            source,
            if source.pipeline.writes_color() { window } else { depth },
            uploader,
        )?;
        for binding in &source.bindings.textures {
            match binding.texture {
                None if self.white.is_none() => {
                    let white = TextureData::new([1, 1], TextureFormat::Rgba8, [255; 4])?;
                    GpuTexture::create(&mut self.white, &white, uploader)?;
                }
                Some(slot) if binding.as_data => {
                    self.textures.get_mut(slot).map_or(Ok(()), |it| it.add_data_copy(uploader))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn create_frozen(
        &mut self,
        slot: u32,
        FrozenSource { bytes, label, .. }: &FrozenSource,
        uploader: &mut Uploader,
    ) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (usage, action) = (
            Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
            "making room for a frozen queue",
        );
        let buffer =
            Buffer::new(&uploader.device, bytes.len(), usage, MemoryLocation::GpuOnly, action)?;
        uploader.device.name(buffer.raw(), label.as_deref());
        let entry = self.frozen.entry(slot);
        uploader
            .write(entry.insert(buffer), 0, bytes)
            .inspect_err(|_| uploader.retire(entry.take()))
    }

    /// The texture in a slot of the store, or the white one.
    pub fn texture(&self, slot: Option<u32>) -> Option<&GpuTexture> {
        slot.map_or(self.white.as_ref(), |slot| self.textures.get(slot))
    }

    pub fn records(&self) -> Records<'_> {
        let (meshes, extents, effects) =
            (&self.pool.records, &self.pool.extents, &self.effects.records);
        Records { meshes, extents, effects, version: self.pool.version + self.effects.version }
    }
}
