//! Checks that an effect fits a view: its outputs the view's targets, and its inputs what the view was given.

use super::{Bindable, check_slot};
use crate::renderer::data::{Blend, ColorMask, GpuInfo, PipelineData, TextureFormat};
use crate::renderer::error::{InterfaceError, limits};
use crate::renderer::shader::{BindingKind, FIRST_VIEW_SLOT, SLOT_SET, Scalar, VIEW_BLOCK};

/// What a view has for an effect.
#[derive(Clone, Copy)]
pub(crate) struct ViewInterface<'a> {
    pub colors: [Option<TextureFormat>; limits::MAX_COLOR_TARGETS],
    pub constant_bytes: usize,
    /// From [`FIRST_VIEW_SLOT`] on.
    pub slots: &'a [Option<Bindable>],
    pub gpu: &'a GpuInfo,
}

impl ViewInterface<'_> {
    /// Whether it takes [every usual effect](PipelineData::suits_any_view).
    #[inline]
    pub fn is_usual(&self) -> bool {
        self.colors[0].is_none_or(|it| self.gpu.format(it).blended)
    }
}

impl PipelineData {
    pub fn check_view(&self, view: &ViewInterface) -> Result<(), InterfaceError> {
        self.check_targets(&view.colors, view.gpu)?;
        self.bindings().try_for_each(|used| match (used.set, used.binding, used.kind) {
            (0, VIEW_BLOCK, BindingKind::Uniform { bytes })
                if bytes as usize > view.constant_bytes =>
            {
                let (name, needed, given) =
                    (used.name.clone(), bytes as usize, view.constant_bytes);
                let what = "the view, from `Frame::set_view_constants`,";
                Err(InterfaceError::BlockSize { name, needed, what, given })
            }
            (SLOT_SET, slot @ FIRST_VIEW_SLOT.., _) => {
                let given = view.slots.get((slot - FIRST_VIEW_SLOT) as usize);
                check_slot(self, used, given.and_then(Option::as_ref).map(Bindable::shape))
            }
            _ => Ok(()),
        })
    }

    pub fn check_targets(
        &self,
        colors: &[Option<TextureFormat>],
        gpu: &GpuInfo,
    ) -> Result<(), InterfaceError> {
        for (number, &format) in colors.iter().flatten().enumerate() {
            let (blend, mask) = self.target_state(number);
            for output in self.outputs_to(number).filter(|_| mask != ColorMask::NONE) {
                let cause = match format.scalar() {
                    Scalar::Float if output.scalar != Scalar::Float => "takes floats",
                    Scalar::Uint if output.scalar != Scalar::Uint => "takes unsigned integers",
                    Scalar::Int if output.scalar != Scalar::Int => "takes signed integers",
                    _ if blend != Blend::Opaque && !gpu.format(format).blended => {
                        "cannot be blended on this device"
                    }
                    _ => continue,
                };
                let (written, format) = (output.glsl_type(), format!("{format:?}"));
                return Err(InterfaceError::TargetFormat { number, written, format, cause });
            }
        }
        Ok(())
    }
}
