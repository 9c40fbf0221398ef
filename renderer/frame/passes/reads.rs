//! The calls that ask for what a frame's passes leave. None of them makes the GPU or the render thread wait.

use std::ops::RangeBounds;
use std::sync::Arc;

use bytemuck::Pod;

use super::{Frame, PassTime, Readback};
use crate::renderer::data::TextureData;
use crate::renderer::error::DrawError;
use crate::renderer::resources::{Buffer, Texture, check_alignment};

impl Frame {
    /// Asks for a texture's texels, as they are when this frame is finished: every layer of its largest level, in
    /// the format that the GPU holds. `Srgba8` has straight alpha, as an [`Image`](crate::Image) has.
    #[track_caller]
    pub fn read_texture(&mut self, texture: &Texture) -> Readback<TextureData> {
        let (readback, request) = self.readback();
        match texture.block().owner.is(&self.resources) {
            true => {
                self.snapshot.read_textures.push(texture.clone());
                self.snapshot.texture_reads.push(request);
            }
            false => {
                self.report_about(DrawError::ForeignHandle("texture"), [texture.label(), None])
            }
        }
        readback
    }

    /// Asks for a range of a buffer's bytes, as they are when this frame is finished. They must be whole `T`s.
    #[track_caller]
    pub fn read_buffer<T: Pod + Send>(
        &mut self,
        buffer: &Buffer,
        range: impl RangeBounds<usize>,
    ) -> Readback<Vec<T>> {
        let (readback, request) = self.readback();
        let range = self.check_buffer(buffer).and_then(|()| {
            let range = buffer.resolve("the read", range)?;
            check_alignment("the length of the read", range.len(), size_of::<T>())?;
            Ok(range)
        });
        match range {
            Ok(range) if range.is_empty() => _ = request.try_send(Vec::new()),
            Ok(range) => {
                self.snapshot.read_buffers.push((buffer.clone(), range));
                self.snapshot.buffer_reads.push(Arc::new(request));
            }
            Err(cause) => self.report_about(cause, [buffer.label(), None]),
        }
        readback
    }

    /// Asks how many samples of each [occlusion query](crate::DrawCall::query) pass the depth and stencil tests in
    /// this frame. The answer has one count for each number up to the highest.
    pub fn read_queries(&mut self) -> Readback<Vec<u64>> {
        let (readback, request) = self.readback();
        self.snapshot.query_reads.push(request);
        readback
    }

    /// Asks for the GPU's time for each view, dispatch and copy of this frame, in the order that they run.
    #[track_caller]
    pub fn read_pass_times(&mut self) -> Readback<Vec<PassTime>> {
        let (readback, request) = self.readback();
        let gpu = self.resources.gpu();
        match gpu.require(gpu.has_timestamps, || "timestamps".into()) {
            Ok(()) => self.snapshot.time_reads.push(request),
            Err(error) => self.report_error(DrawError::Unsupported(error.into())),
        }
        readback
    }
}
