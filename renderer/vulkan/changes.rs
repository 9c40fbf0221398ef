//! Brings the GPU's copies of resources up to date with the change log.

use super::Backend;
use super::geometry::Transfers;
use super::pipeline::Formats;
use crate::renderer::data::{Error, Result, Size, TextureFormat, TextureShape};
use crate::renderer::resources::Change;

impl Backend {
    /// A resource that fails to be made draws nothing.
    pub fn apply(&mut self, change: &Change, payload: &[u8]) -> Result<()> {
        let Self { queue, uploader, geometry, textures, effects, frozen, device, .. } = self;
        let last_use = uploader.latest(queue);
        let mut gpu = Transfers { device, uploader, queue };
        match *change {
            Change::CreateMesh { slot, ref data } => geometry.create(slot, data, &mut gpu)?,
            Change::ReplaceMeshes(ref meshes) => geometry.replace(meshes, &mut gpu)?,
            Change::DropMesh { slot } => geometry.remove(slot, &gpu),

            Change::SetEffect { slot, ref setup } => {
                // Its first draw is most likely to the window, unless it has no colour to show.
                let depth = TextureShape::plain(Size::default(), TextureFormat::Depth);
                let formats = match setup.pipeline.writes_color() {
                    true => self.output.formats(),
                    false => Formats::of(&device.adapter, depth),
                };
                effects.set(slot, setup, formats, last_use)?;
                if setup.textures.iter().any(|(_, texture)| texture.is_none()) {
                    textures.create_white(uploader, queue)?;
                }
                for (_, texture) in setup.textures.iter().filter(|(used, _)| used.as_data) {
                    texture.map_or(Ok(()), |it| textures.add_data_copy(it, uploader, queue))?;
                }
            }
            Change::SetConstants { slot, .. } => effects.set_constants(slot, payload),
            Change::PrepareEffect { slot, target } => {
                effects.prepare(slot, Formats::of(&device.adapter, target))?;
            }
            Change::DropEffect { slot } => effects.remove(slot, last_use),

            Change::CreateTexture { slot, ref data } => {
                textures.create(slot, data, uploader, queue)?
            }
            Change::WriteTexture { slot, layer, region, ref texels } => {
                if let Some(texture) = textures.get(Some(slot)) {
                    texture
                        .write((layer, region), texels, uploader, queue)
                        .map_err(Error::fatal)?;
                }
            }
            Change::DropTexture { slot } => textures.remove(slot, last_use),

            Change::CreateFrozen { slot, ref data } => frozen.create(slot, data, &mut gpu)?,
            Change::DropFrozen { slot } => frozen.remove(slot, last_use),

            Change::Checkpoint(_) => self.wait_idle().and_then(|()| self.settle_pool())?,
        }
        Ok(())
    }
}
