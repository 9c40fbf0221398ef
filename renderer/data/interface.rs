//! Checks that an effect's vertex type, its two shaders and the renderer fit together, so that
//! a mistake is an error on the calling thread and never reaches the driver.

use super::reflect::{BindingKind, Scalar, Stage, Varying};
use super::{Error, FrameConstants, InterfaceError, Result, Shader, VertexLayout};

/// Where a draw's transform and tint arrive in the vertex shader.
const INSTANCE_LOCATIONS: std::ops::RangeInclusive<u32> = 12..=15;

type Check = std::result::Result<(), InterfaceError>;

pub(super) fn check(layout: &VertexLayout, vertex: &Shader, fragment: &Shader) -> Result<()> {
    let blame = |shader: &Shader, check: Check| {
        check.map_err(|cause| Error::Interface { shader: shader.name().into(), cause })
    };
    blame(vertex, stage(vertex, Stage::Vertex))?;
    blame(fragment, stage(fragment, Stage::Fragment))?;
    blame(vertex, attributes(layout, vertex).and(bindings(vertex)))?;
    blame(fragment, varyings(vertex, fragment).and(bindings(fragment)).and(output(fragment)))
}

fn stage(shader: &Shader, wanted: Stage) -> Check {
    match (shader.interface().stage, wanted) {
        (Stage::Fragment, Stage::Vertex) => Err(InterfaceError::NotVertexShader),
        (Stage::Vertex, Stage::Fragment) => Err(InterfaceError::NotFragmentShader),
        _ => Ok(()),
    }
}

fn attributes(layout: &VertexLayout, vertex: &Shader) -> Check {
    for input in &vertex.interface().inputs {
        let Varying { name, location, scalar, .. } = input.clone();
        let (given, source) = match layout.attribute(location) {
            Some(attribute) => (attribute.format.scalar(), format!("{:?}", attribute.format)),
            None if INSTANCE_LOCATIONS.contains(&location) => (Scalar::Float, "vec4".into()),
            None => {
                return Err(InterfaceError::MissingAttribute {
                    name,
                    location,
                    vertex: layout.name,
                });
            }
        };
        if given != scalar {
            let read_as = input.glsl_type();
            return Err(InterfaceError::InputType { name, location, read_as, given: source });
        }
    }
    Ok(())
}

fn varyings(vertex: &Shader, fragment: &Shader) -> Check {
    let place = |varying: &Varying| (varying.location, varying.first_component);
    for input in &fragment.interface().inputs {
        let Varying { name, location, .. } = input.clone();
        let Some(output) = vertex.interface().outputs.iter().find(|o| place(o) == place(input))
        else {
            return Err(InterfaceError::MissingOutput { name, location });
        };
        let (read_as, given) = (input.glsl_type(), output.glsl_type());
        if read_as != given {
            return Err(InterfaceError::InputType { name, location, read_as, given });
        }
    }
    Ok(())
}

fn output(fragment: &Shader) -> Check {
    match &fragment.interface().outputs[..] {
        [Varying { location: 0, components: 4, scalar: Scalar::Float, .. }] => Ok(()),
        _ => Err(InterfaceError::ColorOutput),
    }
}

fn bindings(shader: &Shader) -> Check {
    for used in &shader.interface().bindings {
        let (name, set, binding) = (used.name.clone(), used.set, used.binding);
        match (set, binding, used.kind) {
            (0, 0, BindingKind::Uniform { bytes }) => {
                let (needed, given) = (bytes as usize, size_of::<FrameConstants>());
                if needed > given {
                    return Err(InterfaceError::ConstantSize { name, needed, given });
                }
            }
            _ => return Err(InterfaceError::UnknownBinding { name, set, binding }),
        }
    }
    Ok(())
}
