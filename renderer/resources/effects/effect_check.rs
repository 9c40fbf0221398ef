//! Checks that an effect's vertex type, its two shaders and the renderer fit together, so that
//! a mistake is an error on the calling thread and never reaches the driver.

use super::{BindableShape, check_slot, fits_slot};
use crate::renderer::data::{Blend, GpuInfo, MaterialShading, PipelineData};
use crate::renderer::error::{Error, InterfaceError, Result, limits};
use crate::renderer::math::Topology;
use crate::renderer::records::{FrameConstants, LightBlock};
use crate::renderer::shader::{
    Binding, BindingKind, EFFECT_BLOCK, FIRST_VIEW_SLOT, FRAME_BLOCK, FRAME_DATA,
    INSTANCE_LOCATIONS, LIGHT_BLOCK, LIGHTING_SET, LIGHTING_TEXTURES, MATERIAL_ROW_LOCATION,
    MATERIAL_TABLE, PER_DRAW_LOCATIONS, RECORD_LOCATION, SLOT_SET, Scalar, Shader, SlotKind, Stage,
    VIEW_BLOCK, Varying,
};

type Check = std::result::Result<(), InterfaceError>;

/// What an effect has for its shaders.
pub(crate) struct EffectInputs<'a> {
    pub constant_bytes: usize,
    pub slot: &'a dyn Fn(u32) -> Option<BindableShape>,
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
        self.stages().try_for_each(|(shader, wanted)| blame(shader, stage(shader, wanted)))?;
        if self.is_compute && (vertex != fragment || self.draws_sprites || self.is_material()) {
            return blame(fragment, Err(InterfaceError::NotComputeShader));
        }
        self.check_layouts()?;
        blame(vertex, attributes(self).and(point_size(self)))?;
        blame(fragment, varyings(vertex, fragment).and(outputs(self)))?;
        for (shader, _) in self.stages() {
            let mut bindings = shader.interface().bindings.iter();
            blame(shader, bindings.try_for_each(|used| binding(self, used, given)))?;
        }
        Ok(())
    }

    fn check_layouts(&self) -> Result<()> {
        let mut taken =
            Vec::from_iter(self.layout.check()?.attributes().iter().map(|it| it.location));
        for layout in self.streams().map(|it| it.layout) {
            for location in layout.check_stored()?.attributes().iter().map(|it| it.location) {
                if taken.contains(&location) {
                    let cause =
                        format!("location {location} is in another of the effect's streams");
                    return Err(Error::InvalidVertex { vertex: layout.name(), cause });
                }
                taken.push(location);
            }
        }
        Ok(())
    }

    /// Passes if the device has all that it needs.
    pub fn check_on(&self, gpu: &GpuInfo) -> Result<()> {
        gpu.require(gpu.has_wireframe || !self.is_wireframe, || "wireframe drawing".into())?;
        for (shader, stage) in self.stages() {
            let (it, name) = (shader.interface(), shader.name());
            let may_write = match stage {
                Stage::Vertex => gpu.has_vertex_stores,
                Stage::Fragment => gpu.has_fragment_stores,
                Stage::Compute => true,
            };
            gpu.require(may_write || !it.writes_memory(), || {
                format!("writes from this stage, for {name}; mark what it only reads `readonly`")
            })?;
            gpu.require(gpu.has_cube_arrays || !it.needs_cube_arrays, || "cube arrays".into())?;
            let size = it.workgroup_size.map(u64::from);
            for (side, most) in size.into_iter().zip(gpu.max_workgroup_size) {
                gpu.check_limit("invocations along a side of a workgroup", side, most.into())?;
            }
            let (all, most) =
                (size.into_iter().fold(1, u64::saturating_mul), gpu.max_workgroup_invocations);
            gpu.check_limit("invocations in a workgroup", all, most.into())?;
            gpu.check_limit(
                "bytes of shared memory",
                it.shared_bytes.into(),
                gpu.max_shared_bytes.into(),
            )?;
        }
        let uses = self.slot_uses();
        let (all, most) = (uses.len() as u64, limits::MAX_BINDINGS as u64);
        gpu.check_limit("textures, images and buffers in an effect", all, most)?;
        [
            (SlotKind::Texture, "textures in an effect", gpu.max_textures),
            (SlotKind::Image, "storage images in an effect", gpu.max_storage_images),
            (SlotKind::Buffer, "buffers in an effect", gpu.max_storage_buffers),
        ]
        .into_iter()
        .try_for_each(|(kind, what, most)| {
            let has_lighting = kind == SlotKind::Texture && self.samples_lighting(0);
            let count = uses.iter().filter(|it| SlotKind::of(it.slot) == kind).count()
                + LIGHTING_TEXTURES.len() * usize::from(has_lighting);
            gpu.check_limit(what, count as u64, most.into())
        })
    }
}

fn stage(shader: &Shader, wanted: Stage) -> Check {
    match wanted {
        _ if shader.interface().stage == wanted => Ok(()),
        Stage::Vertex => Err(InterfaceError::NotVertexShader),
        Stage::Fragment => Err(InterfaceError::NotFragmentShader),
        Stage::Compute => Err(InterfaceError::NotComputeShader),
    }
}

fn attributes(pipeline: &PipelineData) -> Check {
    let (&PipelineData { ref vertex, layout, .. }, is_material) =
        (pipeline, pipeline.is_material());
    let layouts = [layout].into_iter().chain(pipeline.streams().map(|it| it.layout));
    for input in &vertex.interface().inputs {
        let Varying { name, location, scalar, .. } = input.clone();
        let (given, source) = match layouts.clone().find_map(|it| it.attribute(location).copied()) {
            Some(attribute) => (attribute.format.shape().0, format!("{:?}", attribute.format)),
            None if INSTANCE_LOCATIONS.contains(&location) => (Scalar::Float, "vec4".into()),
            None if PER_DRAW_LOCATIONS.contains(&location) => continue,
            None if is_material && location == MATERIAL_ROW_LOCATION => continue,
            None if location == RECORD_LOCATION && pipeline.lacks_records() => {
                (Scalar::Uint, "uint".into())
            }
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

fn outputs(pipeline: &PipelineData) -> Check {
    let is_color = |it: &Varying| {
        let target = it.location as usize;
        target < limits::MAX_COLOR_TARGETS
            && (pipeline.target_state(target).0 == Blend::Opaque
                && !(target == 0 && pipeline.output.alpha_to_coverage)
                || (it.components, it.scalar) == (4, Scalar::Float))
    };
    let outputs = &pipeline.fragment.interface().outputs;
    let has_alpha = !pipeline.output.alpha_to_coverage || outputs.iter().any(|it| it.location == 0);
    (has_alpha && outputs.iter().all(is_color)).then_some(()).ok_or(InterfaceError::ColorOutput)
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
        (0, FRAME_DATA, BindingKind::Storage { writes: false, .. }) => Ok(()),
        (0, MATERIAL_TABLE, BindingKind::Storage { writes: false, .. })
            if pipeline.is_material() =>
        {
            match (pipeline.material, given.constant_bytes) {
                (Some(MaterialShading::Basic), given @ 1..) => {
                    Err(InterfaceError::ConstantSize { name, needed: 0, given })
                }
                _ => Ok(()),
            }
        }
        (
            LIGHTING_SET,
            _,
            BindingKind::Texture { dimension, scalar: Scalar::Float, compares: false },
        ) if LIGHTING_TEXTURES.get(binding as usize) == Some(&dimension) => Ok(()),
        // What the view gives is checked when the two meet.
        (0, VIEW_BLOCK, BindingKind::Uniform { .. }) => Ok(()),
        (SLOT_SET, FIRST_VIEW_SLOT.., _) if fits_slot(used) => Ok(()),
        (SLOT_SET, slot, _) if fits_slot(used) => check_slot(pipeline, used, (given.slot)(slot)),
        _ => Err(InterfaceError::UnknownBinding { name, set, binding }),
    }
}

fn is_effect_block(used: &Binding) -> bool {
    (used.set, used.binding) == (0, EFFECT_BLOCK)
}

fn effect_blocks(pipeline: &PipelineData) -> impl Iterator<Item = &Binding> {
    pipeline.bindings().filter(|used| is_effect_block(used))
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
