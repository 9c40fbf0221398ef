//! The ways that an image is used, and the barrier from one to the next.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::image::ImageRef;
use super::queue::Commands;

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub stage: Stage,
    pub access: Access,
    pub layout: Layout,
}

const fn usage(stages: [Stage; 2], accesses: [Access; 2], layout: Layout) -> Usage {
    let stage = Stage::from_raw(stages[0].as_raw() | stages[1].as_raw());
    let access = Access::from_raw(accesses[0].as_raw() | accesses[1].as_raw());
    Usage { stage, access, layout }
}

pub(super) const COLOR: Usage = usage(
    [Stage::COLOR_ATTACHMENT_OUTPUT; 2],
    [Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE],
    Layout::COLOR_ATTACHMENT_OPTIMAL,
);
pub(super) const DEPTH: Usage = usage(
    [Stage::EARLY_FRAGMENT_TESTS, Stage::LATE_FRAGMENT_TESTS],
    [Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE],
    Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
);
/// Depth is resolved in the stage that writes colour.
pub(super) const RESOLVED_DEPTH: Usage = DEPTH.or(COLOR);
/// How every texture is left between uses.
pub(super) const SAMPLED: Usage = usage(
    [Stage::VERTEX_SHADER, Stage::FRAGMENT_SHADER],
    [Access::SHADER_SAMPLED_READ; 2],
    Layout::SHADER_READ_ONLY_OPTIMAL,
);
pub(super) const NEW: Usage = usage([Stage::NONE; 2], [Access::NONE; 2], Layout::UNDEFINED);
pub(super) const COPY_FROM: Usage =
    usage([Stage::TRANSFER; 2], [Access::TRANSFER_READ; 2], Layout::TRANSFER_SRC_OPTIMAL);
pub(super) const COPY_TO: Usage =
    usage([Stage::TRANSFER; 2], [Access::TRANSFER_WRITE; 2], Layout::TRANSFER_DST_OPTIMAL);
/// The stages at which a submission waits for its swapchain image.
pub(super) const ACQUIRED: Usage =
    usage([Stage::COLOR_ATTACHMENT_OUTPUT, Stage::TRANSFER], [Access::NONE; 2], Layout::UNDEFINED);
pub(super) const PRESENT: Usage =
    usage([Stage::ALL_COMMANDS; 2], [Access::NONE; 2], Layout::PRESENT_SRC_KHR);

impl Usage {
    /// Waits for this use, and then throws the image's contents away.
    pub const fn discarded(self) -> Self {
        Self { layout: Layout::UNDEFINED, ..self }
    }

    /// Waits for whichever of the two uses came last.
    pub const fn or(self, other: Self) -> Self {
        usage([self.stage, other.stage], [self.access, other.access], self.layout)
    }
}

impl Commands {
    pub fn transition(&self, image: ImageRef, from: Usage, to: Usage) {
        self.transition_part(image, image.whole(), from, to);
    }

    pub fn transition_part(
        &self,
        image: ImageRef,
        part: vk::ImageSubresourceRange,
        from: Usage,
        to: Usage,
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(from.stage)
            .src_access_mask(from.access)
            .old_layout(from.layout)
            .dst_stage_mask(to.stage)
            .dst_access_mask(to.access)
            .new_layout(to.layout)
            .image(image.image)
            .subresource_range(part)];
        self.barrier(&vk::DependencyInfo::default().image_memory_barriers(&barriers));
    }

    /// Orders all use of buffers.
    pub fn memory_barrier(&self, from: (Stage, Access), to: (Stage, Access)) {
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
