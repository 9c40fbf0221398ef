//! The calls that give a view's shaders what all its draws share.

use super::{Frame, ViewInputs};
use crate::renderer::data::Constants;
use crate::renderer::error::{DrawError, limits};
use crate::renderer::resources::{Bindable, Buffer, Texture};
use crate::renderer::shader::{FIRST_LIGHTING_SLOT, FIRST_VIEW_SLOT, LIGHTING_TEXTURES, Scalar};

impl Frame {
    /// Fills the `TF_VIEW_CONSTANTS` block, whose layout is `std140`, for all the draws and dispatches of the
    /// current view. A shader may declare only its start. Call it before those that need it.
    #[track_caller]
    pub fn set_view_constants(&mut self, constants: &(impl Constants + ?Sized)) {
        let bytes = constants.constant_bytes();
        if bytes.len() > limits::MAX_CONSTANT_BYTES {
            return self
                .report_error(DrawError::View("its constants are past `MAX_CONSTANT_BYTES`"));
        }
        let start = self.snapshot.view_constants.len();
        self.snapshot.view_constants.extend_from_slice(bytes);
        self.inputs_mut().constants = start..start + bytes.len();
    }

    /// The same for `TF_VIEW_TEXTURE(number)`, from 0 to 3. It is read with its own sampler.
    #[track_caller]
    pub fn set_view_texture(&mut self, number: u32, texture: &Texture) {
        let set = self
            .check_view_texture(texture)
            .and_then(|()| self.set_view_slot(0, number, Bindable::Texture(texture.clone())));
        if let Err(cause) = set {
            self.report_about(cause, [texture.label(), None]);
        }
    }

    fn check_view_texture(&self, texture: &Texture) -> Result<(), DrawError> {
        match self.resources.check_filter(texture.shape().format, texture.block().sampler) {
            _ if !texture.block().owner.is(&self.resources) => {
                Err(DrawError::ForeignHandle("texture"))
            }
            _ if self.view().targets.overlap(texture) => Err(DrawError::SamplesOwnTarget),
            filter => filter.map_err(|error| DrawError::Unsupported(error.into())),
        }
    }

    /// Gives the current view a sky, shadows, lamps, occlusion or fog, for materials and for `tf_shade`. `Renderer3d`
    /// calls it. `shaders/shading/view_lighting.glsl` has the bits of `parts`, the layout of the constants, and the textures in order.
    #[track_caller]
    pub fn set_view_lighting(
        &mut self,
        parts: u8,
        constants: &(impl Constants + ?Sized),
        textures: [Option<&Texture>; 4],
    ) {
        let bytes = constants.constant_bytes();
        if bytes.len() > limits::MAX_LIGHTING_BYTES {
            return self.report_error(DrawError::View(
                "its lighting's constants are past `MAX_LIGHTING_BYTES`",
            ));
        }
        for (texture, dimension) in textures.into_iter().zip(LIGHTING_TEXTURES) {
            let Some((texture, shape)) = texture.map(|it| (it, it.shape())) else { continue };
            let fits = (shape.kind.dimension(), shape.format.scalar(), shape.is_storage)
                == (dimension, Scalar::Float, false);
            let wrong = DrawError::View(
                "a texture of its lighting is of the wrong kind, has integers, or is a storage image",
            );
            if let Err(cause) = if fits { self.check_view_texture(texture) } else { Err(wrong) } {
                return self.report_about(cause, [texture.label(), None]);
            }
        }
        let start = self.snapshot.view_constants.len();
        self.snapshot.view_constants.extend_from_slice(bytes);
        let inputs = self.inputs_mut();
        // No part has the lowest bit, so it can say that the view has lighting.
        (inputs.lighting, inputs.lighting_parts) = (start..start + bytes.len(), parts | 1);
        let slots = &mut inputs.slots[(FIRST_LIGHTING_SLOT - FIRST_VIEW_SLOT) as usize..];
        slots
            .iter_mut()
            .zip(textures)
            .for_each(|(slot, it)| *slot = it.cloned().map(Bindable::Texture));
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

    pub(super) fn inputs_mut(&mut self) -> &mut ViewInputs {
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
