//! The buffers of scenes: one for the objects of each, and one for a frozen queue's sprites.

use ash::vk::{self, BufferUsageFlags as Usage};

use crate::renderer::error::Result;
use crate::renderer::plan::{HISTORIES, SceneLayout, ScenePlan};
use crate::renderer::records::Records;
use crate::renderer::records::SpriteInstance;
use crate::renderer::resources::{BySlot, SceneSource};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Buffer, MemoryUsage, Uploader};

const ACTION: &str = "making room for a scene";

#[derive(Default)]
pub(crate) struct SceneBuffers {
    /// Each with its layout, once it has been filled.
    objects: BySlot<(Buffer, Option<SceneLayout>)>,
    sprites: BySlot<Buffer>,
}
footprint!(SceneBuffers: objects.0, sprites.0);

impl SceneBuffers {
    pub fn objects(&self, slot: u32) -> Option<vk::Buffer> {
        self.objects.get(slot).filter(|it| it.1.is_some()).map(|it| it.0.raw())
    }

    pub fn sprites(&self, slot: u32) -> Option<vk::Buffer> {
        self.sprites.get(slot).map(Buffer::raw)
    }

    pub fn create(
        &mut self,
        slot: u32,
        source: &SceneSource,
        uploader: &mut Uploader,
    ) -> Result<()> {
        let SceneSource { sprites, label, .. } = source;
        if sprites.is_empty() {
            return Ok(());
        }
        let usage = Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        // Synchronization validation 1.3.239 takes a draw to read a sprite for each vertex, and so into the next buffer.
        let bytes = sprites.len().max(16 * size_of::<SpriteInstance>());
        let buffer = Buffer::new(&uploader.device, bytes, usage, MemoryUsage::GpuOnly, ACTION)?;
        uploader.device.name(buffer.raw(), label.as_deref());
        *self.sprites.entry(slot) = Some(buffer);
        Ok(())
    }

    pub fn write_sprites(
        &self,
        slot: u32,
        offset: usize,
        bytes: &[u8],
        uploader: &mut Uploader,
    ) -> Result<()> {
        self.sprites.get(slot).map_or(Ok(()), |it| uploader.write(it, offset, bytes))
    }

    pub fn remove(&mut self, slot: u32, uploader: &mut Uploader) {
        uploader.retire((self.objects.entry(slot).take(), self.sprites.entry(slot).take()));
    }

    /// Writes all of a scene's objects if they are all stale, or if no shader could reach them to patch them.
    pub fn upload(
        &mut self,
        (slot, scene): (u32, &mut ScenePlan),
        records: &Records,
        uploader: &mut Uploader,
    ) -> Result<()> {
        let (layout, entry) = (scene.layout, self.objects.entry(slot));
        let reach = uploader.device.adapter.properties.limits.max_storage_buffer_range as usize;
        if !scene.is_all_stale() && (layout.bytes() <= reach || scene.stale_parts(1) == 0) {
            return Ok(());
        }
        scene.set_all_stale(true);
        if let Some(old) = entry.take_if(|it| it.1 != Some(layout)) {
            uploader.retire(old);
        }
        if layout.positions > 0 {
            let usage = Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER | Usage::TRANSFER_DST;
            let new = || {
                Buffer::new(&uploader.device, layout.bytes(), usage, MemoryUsage::GpuOnly, ACTION)
            };
            let buffer = entry.take().map_or_else(new, |it| Ok(it.0))?;
            uploader.device.name(buffer.raw(), scene.label.as_deref());
            let (buffer, filled) = entry.insert((buffer, None));

            let commands = uploader.commands()?;
            commands.buffer_barrier();
            commands
                .zero_buffer(buffer.raw(), 4 * layout.history(0)..4 * layout.history(HISTORIES));
            let mut written = Ok(());
            scene.write_stale(records, |start, bytes| {
                written = written.clone().and_then(|()| uploader.write(buffer, 4 * start, bytes));
            });
            written.and_then(|()| uploader.commands())?.buffer_barrier();
            *filled = Some(layout);
        }
        scene.set_all_stale(false);
        Ok(())
    }
}
