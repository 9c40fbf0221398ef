//! Records a dispatch or a copy. The binder has found that all it uses is there.

use ash::vk;

use super::RecordInputs;
use crate::renderer::frame::{Work, Workgroups};
use crate::renderer::resources::{Buffer, Texture};
use crate::renderer::vulkan::device::Commands;

impl RecordInputs<'_> {
    pub(super) fn record_work(&self, commands: &Commands, number: usize) {
        const FOUND: &str = "the binder leaves out a pass that lacks one";
        let image =
            |it: &Texture| self.resources.textures.get(it.slot()).expect(FOUND).image.as_ref();
        let buffer = |it: &Buffer| self.resources.buffers.get(it.slot()).expect(FOUND).buffer.raw();
        let (device, raw) = commands.parts();
        match &self.snapshot.passes[number].work {
            Work::Dispatch { groups, .. } => {
                let (bound, point) = (
                    self.binder.passes[number].flatten().expect(FOUND),
                    vk::PipelineBindPoint::COMPUTE,
                );
                self.bind_sets(commands, point, &bound);
                // SAFETY: the pipeline is kept until this submission has finished. The numbers were checked against the
                // device's limits, or are in the buffer, where they are trusted.
                unsafe {
                    device.cmd_bind_pipeline(raw, point, bound.pipeline.raw);
                    match *groups {
                        Workgroups::Direct([x, y, z]) => device.cmd_dispatch(raw, x, y, z),
                        Workgroups::Indirect(ref counts, offset) => {
                            device.cmd_dispatch_indirect(raw, buffer(counts), offset as u64)
                        }
                    }
                }
            }
            Work::CopyTexture { from, to, .. }
                if from.1.size().is_empty() || to.1.size().is_empty() => {}
            Work::CopyTexture { from, to, filter } => {
                let [from, to] = [from, to].map(|it| (image(&it.0), it.1));
                match *filter {
                    Some(filter) => commands.blit(from, to, filter),
                    None => commands.copy_image(from, to),
                }
            }
            Work::GenerateMipmaps(target) => commands.generate_mipmaps(image(target)),
            Work::CopyBuffer { from: (_, range), .. } | Work::FillBuffer { to: (_, range), .. }
                if range.is_empty() => {}
            Work::CopyBuffer { from: (from, range), to: (to, offset) } => {
                commands.copy_buffer((buffer(from), range.clone()), (buffer(to), *offset))
            }
            // SAFETY: the range was checked to be whole words within the buffer.
            Work::FillBuffer { to: (to, range), value } => unsafe {
                device.cmd_fill_buffer(
                    raw,
                    buffer(to),
                    range.start as u64,
                    range.len() as u64,
                    *value,
                )
            },
        }
    }
}
