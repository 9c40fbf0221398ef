//! Checks that what is in a slot is what a shader declares there.

use super::BindableShape;
use crate::renderer::data::{PipelineData, TextureFormat, TextureShape};
use crate::renderer::error::InterfaceError;
use crate::renderer::shader::{
    Binding, BindingKind, Dimension, FIRST_BUFFER_SLOT, FIRST_IMAGE_SLOT, FIRST_VIEW_BUFFER_SLOT,
    FIRST_VIEW_SLOT, SLOTS, Scalar, SlotKind,
};

/// Whether it is the kind of thing that its slot holds.
pub(super) fn fits_slot(used: &Binding) -> bool {
    used.binding < SLOTS
        && matches!(
            (SlotKind::of(used.binding), used.kind),
            (SlotKind::Texture, BindingKind::Texture { .. })
                | (SlotKind::Image, BindingKind::Image { .. })
                | (SlotKind::Buffer, BindingKind::Storage { .. })
        )
}

/// `used` [fits its slot](fits_slot).
pub(super) fn check_slot(
    pipeline: &PipelineData,
    used: &Binding,
    given: Option<BindableShape>,
) -> Result<(), InterfaceError> {
    let (name, slot) = (|| used.name.clone(), used.binding);
    let (what, first, call) = match slot {
        ..FIRST_IMAGE_SLOT => ("texture", 0, "EffectData::texture"),
        FIRST_IMAGE_SLOT..FIRST_BUFFER_SLOT => {
            ("storage image", FIRST_IMAGE_SLOT, "EffectData::image")
        }
        FIRST_BUFFER_SLOT..FIRST_VIEW_SLOT => ("buffer", FIRST_BUFFER_SLOT, "EffectData::buffer"),
        FIRST_VIEW_SLOT..FIRST_VIEW_BUFFER_SLOT => {
            ("the view's texture", FIRST_VIEW_SLOT, "Frame::set_view_texture")
        }
        _ => ("the view's buffer", FIRST_VIEW_BUFFER_SLOT, "Frame::set_view_buffer"),
    };
    let number = slot - first;
    let cause = match (used.kind, given) {
        (BindingKind::Storage { bytes, .. }, Some(BindableShape::Buffer(given))) => {
            let (needed, what) = (bytes as usize, "its buffer");
            let refusal = || InterfaceError::BlockSize { name: name(), needed, what, given };
            return (needed <= given).then_some(()).ok_or_else(refusal);
        }
        (BindingKind::Image { dimension, format, .. }, Some(BindableShape::Texture(shape))) => {
            let declared = TextureFormat::from_number(format).unwrap_or_default();
            if declared != shape.format {
                let [declared, given] = [declared, shape.format].map(|it| format!("{it:?}"));
                return Err(InterfaceError::ImageFormat { name: name(), declared, given });
            }
            let cause = "is a storage image, which needs a target with `TextureData::storage`";
            wrong_dimension(dimension, &shape).or((!shape.is_storage).then_some(cause))
        }
        (
            BindingKind::Texture { dimension, scalar, compares },
            Some(BindableShape::Texture(shape)),
        ) => {
            let differs = |other: &Binding| {
                (other.set, other.binding) == (used.set, slot)
                    && matches!(other.kind, BindingKind::Texture { compares: it, .. } if it != compares)
            };
            wrong_dimension(dimension, &shape).or(match shape.format.scalar() {
                Scalar::Float if scalar != Scalar::Float => {
                    Some("is read as integers, and has floats")
                }
                Scalar::Uint if scalar != Scalar::Uint => {
                    Some("has unsigned integers, for a `usampler`")
                }
                Scalar::Int if scalar != Scalar::Int => {
                    Some("has signed integers, for an `isampler`")
                }
                _ if compares && !shape.format.is_depth() => {
                    Some("is a shadow sampler, which needs a depth texture")
                }
                _ if pipeline.bindings().any(differs) => {
                    Some("is read both as a shadow sampler and as a plain one; give it two slots")
                }
                _ => None,
            })
        }
        _ if first == 0 => return Err(InterfaceError::MissingTexture { name: name(), slot }),
        _ => return Err(InterfaceError::MissingResource { name: name(), what, number, call }),
    };
    cause.map_or(Ok(()), |cause| {
        Err(InterfaceError::TextureKind { name: name(), slot: number, cause })
    })
}

fn wrong_dimension(declared: Dimension, shape: &TextureShape) -> Option<&'static str> {
    Some(match (shape.kind.dimension(), declared) {
        (given, _) if given == declared => return None,
        (Dimension::D2, Dimension::D2Array) => "is read as an array, but its texture is not one",
        (Dimension::D2, _) => "has a 2D texture, which needs a `sampler2D` or an `image2D`",
        (Dimension::D2Array, _) => {
            "has an array texture, which needs a `sampler2DArray` or an `image2DArray`"
        }
        (Dimension::Cube, _) => "has a cube, which needs a `samplerCube` or an `imageCube`",
        (Dimension::CubeArray, _) => {
            "has a cube array, which needs a `samplerCubeArray` or an `imageCubeArray`"
        }
        (Dimension::D3, _) => "has a 3D texture, which needs a `sampler3D` or an `image3D`",
    })
}
