//! Reads things back from the GPU at once, for a capture. Each read waits for the GPU.

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use crate::renderer::data::LevelOfDetail;
use crate::renderer::error::Result;
use crate::renderer::plan::{Access, ScenePlan};
use crate::renderer::records::{EffectRecord, MeshRecord};
use crate::renderer::vulkan::backend::Backend;
use crate::renderer::vulkan::device::{Buffer, Commands};
use crate::renderer::vulkan::frame::{copy_to_buffer, show_to_host};
use crate::renderer::vulkan::resources::depths_as_floats;

impl Backend {
    pub fn window_samples(&self) -> u32 {
        self.output.formats().samples.as_raw()
    }

    pub fn mesh_record(&self, slot: u32) -> MeshRecord {
        self.resources.pool.records[slot as usize]
    }

    /// By slot.
    pub fn effect_records(&self) -> &[EffectRecord] {
        &self.resources.effects.records
    }

    pub fn levels_of_detail(&self, slot: u32) -> &[LevelOfDetail] {
        self.resources.pool.levels.get(&slot).map_or(&[], |it| it)
    }

    pub fn scene(&self, slot: u32) -> Option<&ScenePlan> {
        self.planner.scenes.all.get(slot)
    }

    /// A mesh's indices follow its vertices.
    pub fn vertex_bytes(&self, slot: u32) -> usize {
        let mesh = Some(self.mesh_record(slot)).filter(|it| it.index_count > 0);
        mesh.map_or(0, |mesh| {
            let (stride, index_type) =
                (self.resources.pool.stride(mesh.page), self.resources.pool.page(mesh.page).1);
            mesh.first_index as usize * index_type.bytes() - mesh.first_vertex as usize * stride
        })
    }

    /// The vertices and then the indices of a mesh that is not empty.
    pub fn fetch_mesh(&mut self, slot: u32, stride: usize) -> Result<[Vec<u8>; 2]> {
        let record = self.mesh_record(slot);
        let (buffer, index_type) = self.resources.pool.page(record.page);
        let (start, width) = (record.first_vertex as usize * stride, index_type.bytes());
        let middle = self.vertex_bytes(slot);
        let indices =
            self.levels_of_detail(slot).last().map_or(record.index_count, |it| it.indices.end);
        let length = middle + indices as usize * width;
        let mut vertices = self.fetch_buffer(buffer.raw(), start, length)?;
        let indices = vertices.split_off(middle);
        Ok([vertices, indices])
    }

    /// `None` if the GPU does not have it.
    pub fn fetch_sprites(&mut self, slot: u32, bytes: usize) -> Result<Option<Vec<u8>>> {
        self.resources
            .scenes
            .sprites(slot)
            .map(|buffer| self.fetch_buffer(buffer, 0, bytes))
            .transpose()
    }

    /// `None` if the GPU does not have it.
    pub fn fetch_program_buffer(&mut self, slot: u32, bytes: usize) -> Result<Option<Vec<u8>>> {
        let buffer = self.resources.buffers.get(slot).map(|it| it.buffer.raw());
        buffer.map(|buffer| self.fetch_buffer(buffer, 0, bytes)).transpose()
    }

    /// All its stored levels. `None` if the GPU does not have it.
    pub fn fetch_texture(&mut self, slot: u32) -> Result<Option<Vec<u8>>> {
        let Some(texture) = self.resources.textures.get(slot) else { return Ok(None) };
        let (image, shape, format) =
            (texture.image.as_ref(), texture.shape, texture.image.spec.format);
        let mut texels = self.fetch(shape.bytes(), |commands, to| {
            commands.transition(image, Access::Sampled, Access::CopySource);
            for level in 0..shape.stored_levels {
                copy_to_buffer(
                    commands,
                    (image.levels(level, 1), shape.format),
                    (to, shape.level_start(level)),
                );
            }
            commands.transition(image, Access::CopySource, Access::Sampled);
        })?;
        depths_as_floats(format, &mut texels);
        Ok(Some(texels))
    }

    pub(super) fn fetch_buffer(
        &mut self,
        from: vk::Buffer,
        start: usize,
        bytes: usize,
    ) -> Result<Vec<u8>> {
        self.fetch(bytes, |commands, to| {
            let (written, read) = (Flags::TRANSFER_WRITE, Flags::TRANSFER_READ);
            commands.memory_barrier((Stage::TRANSFER, written), (Stage::TRANSFER, read));
            commands.copy_buffer((from, start..start + bytes), (to, 0));
            show_to_host(commands);
        })
    }

    /// Runs commands that fill a buffer, and gives its bytes.
    fn fetch(&mut self, bytes: usize, copy: impl FnOnce(&Commands, vk::Buffer)) -> Result<Vec<u8>> {
        self.uploader.flush()?;
        let mut buffer =
            Buffer::for_readback(&self.uploader.device, bytes, "making room for a capture")?;
        let commands = self.uploader.queue.begin()?;
        copy(&commands, buffer.raw());
        self.uploader.queue.run(commands)?;
        Ok(buffer.mapped().to_vec())
    }
}
