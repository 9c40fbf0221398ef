//! What few views have: constants, textures and buffers for their shaders, and a value to clear each target to.

use std::ops::Range;

use super::Targets;
use crate::renderer::data::{GpuInfo, TextureFormat};
use crate::renderer::error::{DrawError, limits};
use crate::renderer::resources::{Bindable, Effect, Resources, ViewInterface, check_owner};
use crate::renderer::shader::LIGHTING_TEXTURES;

pub(crate) type ClearValues = [Option<[f64; 4]>; limits::MAX_COLOR_TARGETS];

#[derive(Clone, Debug, Default)]
pub(crate) struct ViewInputs {
    /// A part of the snapshot's.
    pub constants: Range<usize>,
    /// So are the constants of its lighting. With none, that has no parts.
    pub lighting: Range<usize>,
    pub lighting_parts: u8,
    /// Its textures, its buffers, and then its lighting's textures.
    pub slots: [Option<Bindable>; 2 * limits::MAX_VIEW_SLOTS as usize + LIGHTING_TEXTURES.len()],
    pub clear_values: ClearValues,
}

/// All of a view that an effect has to fit.
#[derive(Clone, Copy)]
pub(crate) struct ViewSetup<'a> {
    pub targets: &'a Targets,
    pub inputs: Option<&'a ViewInputs>,
}

impl<'a> ViewSetup<'a> {
    pub fn interface(self, gpu: &'a GpuInfo) -> ViewInterface<'a> {
        ViewInterface {
            colors: self.targets.color_formats(),
            constant_bytes: self.inputs.map_or(0, |it| it.constants.len()),
            slots: self.inputs.map_or(&[], |it| &it.slots),
            gpu,
        }
    }

    /// Passes if a draw of the effect can be made in it.
    #[inline]
    pub fn check(self, effect: &Effect, resources: &'a Resources) -> Result<(), DrawError> {
        check_owner(effect, resources)?;
        if self.targets.is_window() && !effect.is_particular() {
            Ok(())
        } else if self.targets.is_sampled_by(effect) {
            Err(DrawError::SamplesOwnTarget)
        } else {
            let has_stencil =
                self.targets.depth.iter().all(|it| it.format() != TextureFormat::Depth);
            effect.check_view(&self.interface(resources.gpu()), has_stencil)
        }
    }
}
