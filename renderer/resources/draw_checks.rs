//! The checks on a draw that hold in any view.

use bytemuck::Pod;

use super::{Effect, EffectKind, Mesh, MeshFormat, Resources};
use crate::renderer::error::{DrawError, Label};

pub(crate) type Check<T = ()> = Result<T, DrawError>;

#[inline]
pub(crate) fn check_values<T: Pod>(effect: &Effect) -> Check {
    check_value_bytes(effect, size_of::<T>(), std::any::type_name::<T>())
}

#[inline]
pub(crate) fn check_value_bytes(effect: &Effect, given: usize, of_type: &'static str) -> Check {
    match effect.value_bytes() {
        needed if needed == given => Ok(()),
        needed => Err(DrawError::ValueSize { needed, given, of_type }),
    }
}

/// The labels of those that have one, for an error.
pub(crate) fn labels([first, second]: [Label; 2]) -> Label {
    match (first, second) {
        (Some(first), Some(second)) => Some(format!("{first}, with {second}").into()),
        (first, second) => first.or(second),
    }
}

#[inline]
pub(crate) fn check_mesh(mesh: &Mesh, resources: &Resources) -> Check {
    if mesh.block().owner.is(resources) { Ok(()) } else { Err(DrawError::ForeignHandle("mesh")) }
}

/// Whether the effect can draw the mesh.
#[inline]
pub(crate) fn check_fit(mesh: &Mesh, effect: &Effect) -> Check {
    match (mesh.block(), effect.block()) {
        (mesh, effect) if mesh.format == effect.format => Ok(()),
        (_, effect) if effect.kind == EffectKind::Compute => Err(DrawError::EffectKind),
        (mesh, effect) => check_format(*mesh.owner.mesh_format(mesh.format), *effect.mesh_format),
    }
}

pub(crate) fn check_format(mesh: MeshFormat, effect: MeshFormat) -> Check {
    if mesh.layout != effect.layout {
        Err(DrawError::VertexMismatch { mesh: mesh.layout.name(), effect: effect.layout.name() })
    } else if mesh.topology != effect.topology {
        Err(DrawError::TopologyMismatch { mesh: mesh.topology, effect: effect.topology })
    } else if mesh.has_streams != effect.has_streams {
        Err(DrawError::Call("its effect has streams, whose buffers a `DrawCall` names"))
    } else {
        Ok(())
    }
}

#[inline]
pub(crate) fn check_owner(effect: &Effect, resources: &Resources) -> Result<(), DrawError> {
    if effect.block().owner.is(resources) {
        Ok(())
    } else {
        Err(DrawError::ForeignHandle("effect"))
    }
}
