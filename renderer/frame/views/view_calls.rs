//! The calls that give a view's shaders what all its draws share.

use super::{Frame, ViewInputs};
use crate::renderer::data::Constants;
use crate::renderer::error::{DrawError, limits};
use crate::renderer::resources::{Bindable, Buffer, Texture};

impl Frame {
    /// Fills the `TF_VIEW_CONSTANTS` block, whose layout is `std140`, for all the draws and dispatches of the
    /// current view. A shader may declare only its start. Call it before those that need it.
    #[track_caller]
    pub fn set_view_constants(&mut self, constants: &(impl Constants + ?Sized)) {
        let bytes = constants.constant_bytes();
        if bytes.len() > limits::MAX_CONSTANT_BYTES {
            return self.report(DrawError::View("its constants are past `MAX_CONSTANT_BYTES`"));
        }
        let start = self.snapshot.view_constants.len();
        self.snapshot.view_constants.extend_from_slice(bytes);
        self.inputs_mut().constants = start..start + bytes.len();
    }

    /// The same for `TF_VIEW_TEXTURE(number)`, from 0 to 3. It is read with its own sampler.
    #[track_caller]
    pub fn set_view_texture(&mut self, number: u32, texture: &Texture) {
        let filter = self.resources.check_filter(texture.shape().format, texture.block().sampler);
        let set = match filter {
            _ if !texture.block().owner.is(&self.resources) => {
                Err(DrawError::ForeignHandle("texture"))
            }
            _ if self.view().targets.overlap(texture) => Err(DrawError::SamplesOwnTarget),
            Err(error) => Err(DrawError::Unsupported(error.into())),
            Ok(()) => self.set_view_slot(0, number, Bindable::Texture(texture.clone())),
        };
        if let Err(cause) = set {
            self.report_about(cause, [texture.label(), None]);
        }
    }

    /// The same for `TF_VIEW_BUFFER(number)`, from 0 to 3.
    #[track_caller]
    pub fn set_view_buffer(&mut self, number: u32, buffer: &Buffer) {
        let set = self.check_buffer(buffer).and_then(|()| {
            self.set_view_slot(limits::MAX_VIEW_SLOTS, number, Bindable::Buffer(buffer.clone()))
        });
        if let Err(cause) = set {
            self.report_about(cause, [buffer.label(), None]);
        }
    }

    fn set_view_slot(&mut self, first: u32, number: u32, given: Bindable) -> Result<(), DrawError> {
        if number >= limits::MAX_VIEW_SLOTS {
            return Err(DrawError::View("its textures, and its buffers, are numbered from 0 to 3"));
        }
        self.inputs_mut().slots[(first + number) as usize] = Some(given);
        Ok(())
    }

    pub(crate) fn check_buffer(&self, buffer: &Buffer) -> Result<(), DrawError> {
        let is_ours = buffer.block().owner.is(&self.resources);
        is_ours.then_some(()).ok_or(DrawError::ForeignHandle("buffer"))
    }

    fn inputs_mut(&mut self) -> &mut ViewInputs {
        self.snapshot.forget_effects();
        let next = self.snapshot.view_inputs.len() as u32;
        let number = self.view().inputs.unwrap_or(next);
        if number == next {
            self.snapshot.view_inputs.push(ViewInputs::default());
            self.parts_mut().iter_mut().for_each(|part| part.inputs = Some(next));
        }
        &mut self.snapshot.view_inputs[number as usize]
    }
}
