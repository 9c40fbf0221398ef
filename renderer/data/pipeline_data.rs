//! What a GPU pipeline is built from: an effect's shaders, vertex type and render state.

use super::{RenderState, VertexLayout};
use crate::renderer::math::Topology;
use crate::renderer::shader::{BindingKind, PER_DRAW_LOCATIONS, Shader, TEXTURE_SET, Varying};
use crate::renderer::util::measured;

/// How a draw's colour meets what is already there. Blending is in linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Replaces it.
    #[default]
    Opaque,
    /// Covers it in proportion to the draw's alpha, like tinted film.
    Alpha,
    /// Like `Alpha`, for a shader that has already multiplied its colour by its alpha.
    Premultiplied,
    /// Adds the draw's colour times its alpha, like a light.
    Additive,
}

/// Effects whose draws can be one batch have equal ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PipelineData {
    pub vertex: Shader,
    pub fragment: Shader,
    pub layout: VertexLayout,
    pub topology: Topology,
    pub blend: Blend,
    pub state: RenderState,
    /// If so, its "vertices" come one for each sprite.
    pub draws_sprites: bool,
    /// If so, its shaders are a built-in material's, and read the material table.
    pub is_material: bool,
}
measured!(PipelineData: vertex, fragment, layout, topology, blend, state, draws_sprites, is_material);

/// A texture that an effect's shaders sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureUse {
    pub slot: u32,
    /// Whether it is a `sampler2DShadow`.
    pub compares: bool,
}

impl PipelineData {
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

    /// By slot, each once.
    pub fn texture_uses(&self) -> Vec<TextureUse> {
        let bindings = [&self.vertex, &self.fragment].map(|shader| &shader.interface().bindings);
        let uses = bindings.into_iter().flatten().filter_map(|used| match used.kind {
            BindingKind::Texture { compares, .. } => {
                Some(TextureUse { slot: used.binding, compares })
            }
            _ => None,
        });
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_key(|used| used.slot);
        uses.dedup();
        uses
    }

    /// Whether the texture in a slot is sampled even in a view with no colour, where the fragment shader
    /// runs only if it affects depth.
    pub fn samples_for_depth(&self, slot: u32) -> bool {
        let shaders =
            [&self.vertex].into_iter().chain(self.affects_depth().then_some(&self.fragment));
        let mut bindings = shaders.flat_map(|it| &it.interface().bindings);
        bindings.any(|it| (it.set, it.binding) == (TEXTURE_SET, slot))
    }

    pub fn writes_color(&self) -> bool {
        !self.fragment.interface().outputs.is_empty()
    }

    /// Whether the fragment shader has a say in what depth is written.
    pub fn affects_depth(&self) -> bool {
        self.fragment.interface().affects_depth
    }
}
