//! Checks that an effect's vertex type, its two shaders and the renderer fit together, so that
//! a mistake is an error on the calling thread and never reaches the driver.

use crate::renderer::data::{
    MaterialConstants, PipelineData, TextureFormat, TextureShape, VertexLayout,
};
use crate::renderer::error::{Error, InterfaceError, Result, limits};
use crate::renderer::math::Topology;
use crate::renderer::records::{FrameConstants, LightBlock};
use crate::renderer::shader::{
    Binding, BindingKind, EFFECT_BLOCK, FRAME_BLOCK, INSTANCE_LOCATIONS, LIGHT_BLOCK,
    MATERIAL_ROW_LOCATION, MATERIAL_TABLE, PER_DRAW_LOCATIONS, SPRITE_TABLES, Scalar, Shader,
    Stage, TEXTURE_SET, Varying,
};

type Check = std::result::Result<(), InterfaceError>;

/// What an effect has for its shaders.
pub(crate) struct EffectInputs<'a> {
    pub constant_bytes: usize,
    pub texture: &'a dyn Fn(u32) -> Option<TextureShape>,
}

impl PipelineData {
    /// Passes if the vertex type, the two shaders and what they are given all fit together.
    pub fn check(&self, given: &EffectInputs) -> Result<()> {
        let Self { vertex, fragment, .. } = self;
        let blame = |shader: &Shader, check: Check| {
            check.map_err(|cause| Error::Interface {
                shader: shader.name().into(),
                cause,
                label: None,
            })
        };
        blame(vertex, stage(vertex, Stage::Vertex))?;
        blame(fragment, stage(fragment, Stage::Fragment))?;
        blame(
            vertex,
            attributes(&self.layout.check()?, vertex, self.is_material).and(point_size(self)),
        )?;
        blame(fragment, varyings(vertex, fragment).and(output(fragment)))?;
        for shader in [vertex, fragment] {
            let mut bindings = shader.interface().bindings.iter();
            blame(shader, bindings.try_for_each(|used| binding(self, used, given)))?;
        }
        Ok(())
    }
}

fn stage(shader: &Shader, wanted: Stage) -> Check {
    match (shader.interface().stage, wanted) {
        (Stage::Fragment, Stage::Vertex) => Err(InterfaceError::NotVertexShader),
        (Stage::Vertex, Stage::Fragment) => Err(InterfaceError::NotFragmentShader),
        _ => Ok(()),
    }
}

fn attributes(layout: &VertexLayout, vertex: &Shader, is_material: bool) -> Check {
    for input in &vertex.interface().inputs {
        let Varying { name, location, scalar, .. } = input.clone();
        let (given, source) = match layout.attribute(location) {
            Some(attribute) => (attribute.format.shape().0, format!("{:?}", attribute.format)),
            None if INSTANCE_LOCATIONS.contains(&location) => (Scalar::Float, "vec4".into()),
            None if PER_DRAW_LOCATIONS.contains(&location) => continue,
            None if is_material && location == MATERIAL_ROW_LOCATION => continue,
            None => {
                return Err(InterfaceError::MissingAttribute {
                    name,
                    location,
                    vertex: layout.name(),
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

fn point_size(pipeline: &PipelineData) -> Check {
    match pipeline.topology == Topology::Points && !pipeline.vertex.interface().writes_point_size {
        true => Err(InterfaceError::PointSize),
        false => Ok(()),
    }
}

fn varyings(vertex: &Shader, fragment: &Shader) -> Check {
    let place = |varying: &Varying| (varying.location, varying.first_component);
    for input in &fragment.interface().inputs {
        let Varying { name, location, .. } = input.clone();
        let Some(output) = vertex.interface().outputs.iter().find(|o| place(o) == place(input))
        else {
            return Err(match PER_DRAW_LOCATIONS.contains(&location) {
                true => InterfaceError::PerDrawInFragment { name },
                false => InterfaceError::MissingOutput { name, location },
            });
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
        [] | [Varying { location: 0, components: 4, scalar: Scalar::Float, .. }] => Ok(()),
        _ => Err(InterfaceError::ColorOutput),
    }
}

fn binding(pipeline: &PipelineData, used: &Binding, given: &EffectInputs) -> Check {
    let Binding { name, set, binding, kind, .. } = used.clone();
    if let Some(other) =
        effect_blocks(pipeline).find(|other| is_effect_block(used) && !agree(used, other))
    {
        return Err(InterfaceError::TwoBlocks { name, other: other.name.clone() });
    }
    match (set, binding, kind) {
        (0, FRAME_BLOCK | LIGHT_BLOCK | EFFECT_BLOCK, BindingKind::Uniform { bytes }) => {
            let needed = bytes as usize;
            let (given, most) = match binding {
                FRAME_BLOCK => (size_of::<FrameConstants>(), usize::MAX),
                LIGHT_BLOCK => (LightBlock::MAX_BYTES, usize::MAX),
                // A struct may be padded out to a whole `vec4`.
                _ => (given.constant_bytes, effect_block_bytes(pipeline).saturating_add(15) & !15),
            };
            match (needed..=most).contains(&given) {
                true => Ok(()),
                false if given == 0 => Err(InterfaceError::MissingConstants { name, needed }),
                false => Err(InterfaceError::ConstantSize { name, needed, given }),
            }
        }
        (0, SPRITE_TABLES, BindingKind::Storage) if pipeline.draws_sprites => Ok(()),
        (0, MATERIAL_TABLE, BindingKind::Storage) if pipeline.is_material => {
            match (size_of::<MaterialConstants>(), given.constant_bytes) {
                (needed, given) if needed == given => Ok(()),
                (needed, given) => Err(InterfaceError::ConstantSize { name, needed, given }),
            }
        }
        (
            TEXTURE_SET,
            slot @ ..limits::MAX_TEXTURE_SLOTS,
            BindingKind::Texture { array, compares },
        ) => {
            let Some(texture) = (given.texture)(slot) else {
                return Err(InterfaceError::MissingTexture { name, slot });
            };
            let uses = pipeline.texture_uses();
            let cause = if array && !texture.is_array {
                "is read as an array, but its texture is not one"
            } else if !array && texture.is_array {
                "has an array texture, which needs a `sampler2DArray`"
            } else if compares && texture.format != TextureFormat::Depth {
                "is a shadow sampler, which needs a depth texture"
            } else if uses.iter().any(|other| other.slot == slot && other.compares != compares) {
                "is read both as a shadow sampler and as a plain one; give it two slots"
            } else {
                return Ok(());
            };
            Err(InterfaceError::TextureKind { name, slot, cause })
        }
        _ => Err(InterfaceError::UnknownBinding { name, set, binding }),
    }
}

fn is_effect_block(used: &Binding) -> bool {
    (used.set, used.binding) == (0, EFFECT_BLOCK)
}

fn effect_blocks(pipeline: &PipelineData) -> impl Iterator<Item = &Binding> {
    let bindings = [&pipeline.vertex, &pipeline.fragment].map(|it| &it.interface().bindings);
    bindings.into_iter().flatten().filter(|used| is_effect_block(used))
}

/// One of the two shaders may declare only the start of the block.
fn agree(one: &Binding, other: &Binding) -> bool {
    one.members.iter().zip(&other.members).all(|(a, b)| {
        let names = a.name.as_ref().zip(b.name.as_ref());
        (a.offset, a.bytes) == (b.offset, b.bytes) && names.is_none_or(|(a, b)| a == b)
    })
}

fn effect_block_bytes(pipeline: &PipelineData) -> usize {
    let members = effect_blocks(pipeline).flat_map(|block| &block.members);
    members.map(|member| member.offset.saturating_add(member.bytes) as usize).max().unwrap_or(0)
}
