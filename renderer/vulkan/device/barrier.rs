//! Barriers: the stages, accesses and layout of each way that an image is used.

use ash::vk::{self, AccessFlags2 as Flags, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::{Commands, ImageRef, acquire_stages};
use crate::renderer::plan::Access;

pub(crate) fn scope(access: Access) -> (Stage, Flags, Layout) {
    let color = (
        Stage::COLOR_ATTACHMENT_OUTPUT,
        Flags::COLOR_ATTACHMENT_READ | Flags::COLOR_ATTACHMENT_WRITE,
    );
    // Depth is resolved in the stage that writes colour.
    let depth = (
        color.0 | Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
        color.1 | Flags::DEPTH_STENCIL_ATTACHMENT_READ | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE,
    );
    let shaders = Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER;
    match access {
        Access::New => (Stage::NONE, Flags::NONE, Layout::UNDEFINED),
        Access::Recycled => (
            depth.0 | Stage::TRANSFER | Stage::COMPUTE_SHADER,
            depth.1 | Flags::TRANSFER_WRITE,
            Layout::UNDEFINED,
        ),
        Access::Acquired => (acquire_stages(), Flags::NONE, Layout::UNDEFINED),
        Access::Sampled => (shaders, Flags::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
        Access::ColorAttachment => (color.0, color.1, Layout::COLOR_ATTACHMENT_OPTIMAL),
        Access::DepthAttachment => (depth.0, depth.1, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
        Access::CopySource => (Stage::TRANSFER, Flags::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
        Access::CopyDestination => {
            (Stage::TRANSFER, Flags::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL)
        }
        Access::Storage => {
            (shaders, Flags::SHADER_STORAGE_READ | Flags::SHADER_STORAGE_WRITE, Layout::GENERAL)
        }
        Access::BufferRead | Access::BufferWrite => (
            shaders | Stage::DRAW_INDIRECT | Stage::VERTEX_INPUT | Stage::TRANSFER,
            Flags::MEMORY_READ | Flags::MEMORY_WRITE,
            Layout::UNDEFINED,
        ),
        Access::Present => (Stage::ALL_COMMANDS, Flags::NONE, Layout::PRESENT_SRC_KHR),
    }
}

/// Of the whole image.
pub(crate) fn image_barrier(
    image: ImageRef,
    from: Access,
    to: Access,
) -> vk::ImageMemoryBarrier2<'static> {
    let (from, to) = (scope(from), scope(to));
    vk::ImageMemoryBarrier2::default()
        .src_stage_mask(from.0)
        .src_access_mask(from.1)
        .old_layout(from.2)
        .dst_stage_mask(to.0)
        .dst_access_mask(to.1)
        .new_layout(to.2)
        .image(image.image)
        .subresource_range(image.range)
}

impl Commands {
    pub fn transition(&self, image: ImageRef, from: Access, to: Access) {
        self.image_barriers(&[image_barrier(image, from, to)]);
    }

    pub fn image_barriers(&self, barriers: &[vk::ImageMemoryBarrier2]) {
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(barriers));
    }

    /// Orders every use of a program's buffers after all those before. GPUs have nothing finer for buffers.
    pub fn buffer_barrier(&self) {
        let (stages, accesses, _) = scope(Access::BufferWrite);
        self.memory_barrier((stages, Flags::MEMORY_WRITE), (stages, accesses));
    }

    pub fn full_barrier(&self) {
        let all = (Stage::ALL_COMMANDS, Flags::MEMORY_READ | Flags::MEMORY_WRITE);
        self.memory_barrier(all, all);
    }

    /// Orders all use of buffers.
    pub fn memory_barrier(&self, from: (Stage, Flags), to: (Stage, Flags)) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.0)
            .src_access_mask(from.1)
            .dst_stage_mask(to.0)
            .dst_access_mask(to.1)];
        self.barrier(&vk::DependencyInfo::default().memory_barriers(&barriers));
    }

    fn barrier(&self, info: &vk::DependencyInfo) {
        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { self.device().cmd_pipeline_barrier2(self.raw, info) }
    }
}
