//! What a GPU pipeline is built from: an effect's shaders, vertex type and render state.

use super::{Blend, ColorMask, OutputState, RenderState};
use crate::renderer::data::VertexLayout;
use crate::renderer::error::limits::MAX_STREAMS;
use crate::renderer::math::Topology;
use crate::renderer::shader::{
    Binding, BindingKind, FIRST_IMAGE_SLOT, PER_DRAW_LOCATIONS, RECORD_LOCATION, SLOT_SET, Scalar,
    Shader, Stage, SurfaceShader, VIEW_BLOCK, Varying,
};
use crate::renderer::util::measured;

/// Effects whose draws can be one batch have equal ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineData {
    /// For a compute effect, both are its one shader.
    pub vertex: Shader,
    pub fragment: Shader,
    pub layout: VertexLayout,
    pub streams: [Option<VertexStream>; MAX_STREAMS],
    pub topology: Topology,
    pub blend: Blend,
    pub output: OutputState,
    pub state: RenderState,
    pub is_wireframe: bool,
    pub is_compute: bool,
    /// If so, its "vertices" come one for each sprite.
    pub draws_sprites: bool,
    /// If it is a material's, its vertex shader reads the material table.
    pub material: Option<MaterialShading>,
    /// What a material's shaders are taken from, if they are a surface shader's.
    pub surface: Option<SurfaceShader>,
}
measured!(PipelineData: vertex, fragment, layout, streams, topology, blend, output, state,
    is_wireframe, is_compute, draws_sprites, material, surface);

/// Which kind of fragment shader a material has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MaterialShading {
    /// A built-in one, which has twins for the texture table and for a view's lighting.
    Basic,
    Layered,
    /// The user's.
    Own,
}

/// Further attributes, from a buffer that each draw names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct VertexStream {
    pub layout: VertexLayout,
    pub is_per_instance: bool,
}

/// A texture, a storage image or a buffer that an effect's shaders use. Its slot says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SlotUse {
    pub slot: u32,
    /// Whether it is a shadow sampler.
    pub compares: bool,
    pub writes: bool,
}

impl PipelineData {
    pub fn is_material(&self) -> bool {
        self.material.is_some()
    }

    /// Whether its vertex shader is a built-in material's, and so puts vertices where the mesh has them.
    pub fn has_material_vertices(&self) -> bool {
        self.is_material() && self.vertex.is_built_in()
    }

    pub fn is_basic_lit_material(&self) -> bool {
        self.material == Some(MaterialShading::Basic) && self.fragment.name().starts_with("lit")
    }

    /// Whether a view's lighting changes it.
    pub fn uses_lighting(&self) -> bool {
        self.is_basic_lit_material() || self.stages().any(|it| it.0.interface().uses_lighting())
    }

    /// Whether it samples the textures of that, in a view with these parts of it.
    pub fn samples_lighting(&self, parts: u8) -> bool {
        parts != 0 && self.is_basic_lit_material()
            || self.stages().any(|it| it.0.interface().samples_lighting())
    }

    /// Whether the vertex shader has an input at `location`.
    pub fn reads(&self, location: u32) -> bool {
        self.vertex.interface().inputs.iter().any(|input| input.location == location)
    }

    /// The vertex shader's `TF_PER_DRAW` inputs, by location. They are packed with no gaps.
    pub fn per_draw_inputs(&self) -> impl Iterator<Item = &Varying> {
        let inputs = &self.vertex.interface().inputs;
        PER_DRAW_LOCATIONS.filter_map(|at| inputs.iter().find(|it| it.location == at))
    }

    pub fn per_draw_bytes(&self) -> usize {
        self.per_draw_inputs().map(Varying::bytes).sum()
    }

    pub fn streams(&self) -> impl Iterator<Item = VertexStream> + Clone {
        self.streams.into_iter().flatten()
    }

    /// Whether it draws still meshes with a shader that could pose them. That then ignores the record that it is given.
    pub fn lacks_records(&self) -> bool {
        let mut layouts = [self.layout].into_iter().chain(self.streams().map(|it| it.layout));
        self.layout.stride() > 0
            && self.vertex.interface().is_posed()
            && layouts.all(|it| it.attribute(RECORD_LOCATION).is_none())
    }

    /// Whether only a [`DrawCall`](crate::DrawCall) can feed it.
    pub fn needs_draw_call(&self) -> bool {
        self.streams[0].is_some() || self.layout.stride() == 0
    }

    /// Those of both shaders, some of them twice.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> + Clone {
        [&self.vertex, &self.fragment].into_iter().flat_map(|it| &it.interface().bindings)
    }

    /// By slot, each once.
    pub fn slot_uses(&self) -> Vec<SlotUse> {
        let uses = self.bindings().filter(|it| it.set == SLOT_SET).map(|it| SlotUse {
            slot: it.binding,
            compares: matches!(it.kind, BindingKind::Texture { compares: true, .. }),
            writes: it.kind.writes(),
        });
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|used| (used.slot, !used.writes));
        uses.dedup_by_key(|used| used.slot);
        uses
    }

    /// Whether a slot is used even in a view with no colour, where the fragment shader runs only if it
    /// affects depth.
    pub fn samples_for_depth(&self, slot: u32) -> bool {
        let shaders =
            [&self.vertex].into_iter().chain(self.affects_depth().then_some(&self.fragment));
        let mut bindings = shaders.flat_map(|it| &it.interface().bindings);
        slot >= FIRST_IMAGE_SLOT || bindings.any(|it| (it.set, it.binding) == (SLOT_SET, slot))
    }

    /// The fragment shader's outputs for one of a view's colour targets. There may be one for each channel.
    pub fn outputs_to(&self, target: usize) -> impl Iterator<Item = &Varying> {
        self.fragment.interface().outputs.iter().filter(move |it| it.location as usize == target)
    }

    /// How it blends into one of a view's colour targets, and which channels it writes there.
    pub fn target_state(&self, target: usize) -> (Blend, ColorMask) {
        let channels = |it: &Varying| ((1 << it.components) - 1) << it.first_component;
        let given = self.outputs_to(target).fold(0, |all, it| all | channels(it));
        match ColorMask(self.output.masks[target].0 & given as u8) {
            ColorMask::NONE => (Blend::Opaque, ColorMask::NONE),
            mask => (self.output.blends[target].unwrap_or(self.blend), mask),
        }
    }

    pub fn blends(&self) -> bool {
        self.blend != Blend::Opaque
            || self.output.blends.iter().flatten().any(|&it| it != Blend::Opaque)
    }

    /// What its shaders are told: whether their alpha counts, and whether they should multiply by it.
    pub fn alpha_switches(&self) -> [bool; 2] {
        [
            self.blends() || self.output.alpha_to_coverage,
            self.target_state(0).0 == Blend::Premultiplied,
        ]
    }

    /// Whether the fragment shader has to run even where no colour is drawn.
    pub fn affects_depth(&self) -> bool {
        self.fragment.interface().affects_depth || self.output.alpha_to_coverage
    }

    /// Whether it gives at most one colour, of floats.
    pub fn has_plain_output(&self) -> bool {
        let outputs = &self.fragment.interface().outputs;
        outputs.iter().all(|it| (it.location, it.scalar) == (0, Scalar::Float))
    }

    /// Whether every view with one colour target of floats that can be blended suits it.
    pub fn suits_any_view(&self) -> bool {
        let is_usual = |it: &Binding| match it.set {
            SLOT_SET => it.binding < FIRST_IMAGE_SLOT,
            set => (set, it.binding) != (0, VIEW_BLOCK),
        };
        self.has_plain_output() && self.state.stencil.is_none() && self.bindings().all(is_usual)
    }

    /// Each with the stage that it should be for.
    pub fn stages(&self) -> impl Iterator<Item = (&Shader, Stage)> + Clone {
        let first = if self.is_compute { Stage::Compute } else { Stage::Vertex };
        let second = (!self.is_compute).then_some((&self.fragment, Stage::Fragment));
        [(&self.vertex, first)].into_iter().chain(second)
    }
}
