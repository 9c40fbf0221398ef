//! What a shader expects of the world outside it.

use std::ops::RangeInclusive;

use crate::renderer::util::Collection;

// These numbers are also in `twinframe.glsl`.
/// Where a draw's own values arrive in the vertex shader.
pub(crate) const PER_DRAW_LOCATIONS: RangeInclusive<u32> = 8..=11;
/// Where its transform and tint do.
pub(crate) const INSTANCE_LOCATIONS: RangeInclusive<u32> = 12..=15;
/// The bindings of set 0.
pub(crate) const FRAME_BLOCK: u32 = 0;
pub(crate) const LIGHT_BLOCK: u32 = 1;
pub(crate) const EFFECT_BLOCK: u32 = 2;
pub(crate) const SPRITE_TABLES: u32 = 3;
pub(crate) const MATERIAL_TABLE: u32 = 4;
/// In this set, a binding's number is its texture's slot.
pub(crate) const TEXTURE_SET: u32 = 1;
/// For a built-in shader that indexes the texture table, the set has only this binding. RADV 25.0
/// overlooks the flags of a binding whose number is not its index.
pub(crate) const TEXTURE_TABLE: u32 = 0;
/// Where a material's vertex shader gets its row of the material table.
pub(crate) const MATERIAL_ROW_LOCATION: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Vertex,
    Fragment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Float,
    Int,
    Uint,
}

/// One location of an `in` or `out` variable. A matrix, array or block takes several.
#[derive(Clone, Debug)]
pub(crate) struct Varying {
    pub name: String,
    pub location: u32,
    pub first_component: u32,
    pub components: u32,
    pub scalar: Scalar,
}

impl Varying {
    pub fn bytes(&self) -> usize {
        4 * self.components as usize
    }

    pub fn glsl_type(&self) -> String {
        let (single, prefix) = match self.scalar {
            Scalar::Float => ("float", ""),
            Scalar::Int => ("int", "i"),
            Scalar::Uint => ("uint", "u"),
        };
        if self.components == 1 { single.into() } else { format!("{prefix}vec{}", self.components) }
    }
}

/// A uniform, texture or buffer that the shader's code uses.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub name: String,
    pub set: u32,
    pub binding: u32,
    pub kind: BindingKind,
    /// Of a uniform block.
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// Optimised shaders have no names.
    pub name: Option<String>,
    pub offset: u32,
    pub bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BindingKind {
    Uniform { bytes: u32 },
    Texture { array: bool, compares: bool },
    Storage,
    Other,
}

#[derive(Clone, Debug)]
pub(crate) struct Interface {
    pub stage: Stage,
    pub entry_point: String,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub bindings: Vec<Binding>,
    pub writes_point_size: bool,
    /// Whether it declares `invariant gl_Position`.
    pub has_invariant_position: bool,
    /// In all of its functions.
    pub instructions: usize,
    /// Whether it may discard a fragment, or change its depth or its samples.
    pub affects_depth: bool,
}

impl Interface {
    pub fn heap_bytes(&self) -> usize {
        let members = self.bindings.iter().flat_map(|it| &it.members).flat_map(|it| &it.name);
        let names = (self.inputs.iter().chain(&self.outputs).map(|it| &it.name))
            .chain(self.bindings.iter().map(|it| &it.name))
            .chain(members.chain([&self.entry_point]));
        let lists = [self.inputs.footprint(), self.outputs.footprint(), self.bindings.footprint()];
        let lists = lists.into_iter().chain(self.bindings.iter().map(|it| it.members.footprint()));
        names.map(String::capacity).chain(lists.map(|it| it.reserved)).sum()
    }
}
