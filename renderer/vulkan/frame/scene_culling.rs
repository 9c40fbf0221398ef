//! Records the dispatches that patch scenes and cull them.
//!
//! ```text
//! cull:       zero the masks > set a bit for each object > rank the bits > write instances and commands
//! occlusion:  cull the occluders > draw their depth > pyramid > cull all against that
//! ```

use std::ops::Range;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use super::{Job, SceneJobs, SceneShader};
use crate::renderer::math::Size;
use crate::renderer::plan::{Plan, pyramid_levels};
use crate::renderer::vulkan::device::{Commands, ImageRef};

/// As in the shaders.
const GROUP_SIZE: u32 = 128;
const PYRAMID_GROUP_SIDE: u32 = 8;
const FRUSTUM: u32 = 0;
const OCCLUDERS: u32 = 1;
const OCCLUSION: u32 = 2;

const WRITTEN: (Stage, Flags) = (Stage::COMPUTE_SHADER, Flags::SHADER_STORAGE_WRITE);

fn between_dispatches(commands: &Commands) {
    commands.memory_barrier(WRITTEN, (WRITTEN.0, WRITTEN.1 | Flags::SHADER_STORAGE_READ));
}

impl SceneJobs {
    /// It comes before the frame's passes.
    pub fn record_patches(&self, commands: &Commands) {
        if !self.patches.is_empty() {
            commands.buffer_barrier();
            for &(_, set, [start, count]) in &self.patches {
                let groups = [count.div_ceil(GROUP_SIZE), 1];
                self.shaders.dispatch(
                    commands,
                    (SceneShader::Patch as usize, set),
                    [start, count, 0],
                    groups,
                );
            }
            commands.buffer_barrier();
        }
    }

    /// It comes after them.
    pub fn record_counts(&self, commands: &Commands) {
        if !self.jobs.is_empty() {
            commands.memory_barrier(WRITTEN, (Stage::HOST, Flags::HOST_READ));
        }
    }

    /// Each of some jobs that is not left out, with whether it has occlusion culling.
    fn each<'a>(
        &'a self,
        plan: &'a Plan,
        numbers: Range<usize>,
    ) -> impl Iterator<Item = (&'a Job, bool)> + Clone {
        numbers.filter_map(|number| {
            Some((self.jobs[number].as_ref()?, plan.jobs[number].has_occlusion))
        })
    }

    pub(super) fn record_occluders(&self, commands: &Commands, plan: &Plan, view: usize) {
        let jobs = self.each(plan, plan.jobs_of(view)).filter(|it| it.1);
        self.cull(commands, jobs.map(|it| (it.0, OCCLUDERS)));
    }

    /// `depths` are those of the view's occluders, if it has any.
    pub(super) fn record_view(
        &self,
        commands: &Commands,
        (plan, view): (&Plan, usize),
        depths: Option<ImageRef>,
    ) {
        let jobs = self.each(plan, plan.jobs_of(view));
        if let Some(((job, _), depths)) = jobs.clone().find(|it| it.1).zip(depths) {
            let [width, height] = job.constants.target_size;
            for (size, level) in pyramid_levels(Size::new(width, height)).zip(0..) {
                let groups = [size.width, size.height].map(|it| it.div_ceil(PYRAMID_GROUP_SIDE));
                between_dispatches(commands);
                if level == 0 {
                    job.bind_depths(commands, depths);
                }
                self.shaders.dispatch(
                    commands,
                    (job.pyramid_shader() as usize, job.pyramid_set),
                    [level, job.samples, 0],
                    groups,
                );
            }
        }
        self.cull(
            commands,
            jobs.map(|(job, has_occlusion)| (job, if has_occlusion { OCCLUSION } else { FRUSTUM })),
        );
    }

    fn cull<'a>(&self, commands: &Commands, jobs: impl Iterator<Item = (&'a Job, u32)> + Clone) {
        let Some(work) = self.work.as_ref().filter(|_| jobs.clone().next().is_some()) else {
            return;
        };
        let dispatch = |shader: SceneShader, invocations: fn(&Job) -> u32| {
            for (job, step) in jobs.clone() {
                let groups = [invocations(job).div_ceil(GROUP_SIZE), 1];
                self.shaders.dispatch(commands, (shader as usize, job.set), [step, 0, 0], groups);
            }
        };
        commands.buffer_barrier();
        for (job, _) in jobs.clone() {
            commands.zero_buffer(work.raw(), job.work..job.work + 4 * job.constants.ranks as usize);
        }
        commands.buffer_barrier();
        dispatch(SceneShader::Cull, |it| it.constants.positions);
        between_dispatches(commands);
        dispatch(SceneShader::Scan, |_| 1);
        between_dispatches(commands);
        dispatch(SceneShader::Write, |it| it.constants.positions.max(it.constants.command_count));
        commands.buffer_barrier();
        // What was occluded will be no occluder in the next frame.
        for (job, _) in jobs.filter(|it| it.1 == OCCLUSION) {
            let [levels, words, history] =
                [job.constants.levels, job.constants.mask_words, job.constants.history]
                    .map(|it| it as usize);
            let occluded = job.work + 4 * levels * words;
            commands.copy_buffer(
                (work.raw(), occluded..occluded + 4 * words),
                (job.scene, 4 * history),
            );
        }
    }
}

impl Job {
    fn bind_depths(&self, commands: &Commands, depths: ImageRef) {
        let image = vk::DescriptorImageInfo::default().image_view(depths.view);
        let images = [image.image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
        let write = vk::WriteDescriptorSet::default().dst_set(self.pyramid_set).dst_binding(5);
        let write = write.descriptor_type(vk::DescriptorType::SAMPLED_IMAGE).image_info(&images);
        // SAFETY: this frame has not bound the set yet, and the last that did has finished.
        unsafe { commands.device().update_descriptor_sets(&[write], &[]) }
    }
}
