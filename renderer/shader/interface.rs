//! What a shader expects of the world outside it.

use std::ops::RangeInclusive;

use crate::renderer::error::limits;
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
/// The sprites' palettes and remaps are there too.
pub(crate) const FRAME_DATA: u32 = 3;
pub(crate) const MATERIAL_TABLE: u32 = 4;
pub(crate) const VIEW_BLOCK: u32 = 5;
/// In this set, a binding's number is a *slot*:
///
/// ```text
/// | 0: textures | 16: storage images | 24: buffers | 32: the view's textures | 36: its buffers |
/// ```
pub(crate) const SLOT_SET: u32 = 1;
pub(crate) const FIRST_IMAGE_SLOT: u32 = limits::MAX_TEXTURE_SLOTS;
pub(crate) const FIRST_BUFFER_SLOT: u32 = FIRST_IMAGE_SLOT + limits::MAX_IMAGE_SLOTS;
pub(crate) const FIRST_VIEW_SLOT: u32 = FIRST_BUFFER_SLOT + limits::MAX_BUFFER_SLOTS;
pub(crate) const FIRST_VIEW_BUFFER_SLOT: u32 = FIRST_VIEW_SLOT + limits::MAX_VIEW_SLOTS;
pub(crate) const SLOTS: u32 = FIRST_VIEW_BUFFER_SLOT + limits::MAX_VIEW_SLOTS;
/// This set has the textures of a view's lighting, which are these kinds. Among a view's slots, they follow the others.
pub(crate) const LIGHTING_SET: u32 = 2;
pub(crate) const LIGHTING_TEXTURES: [Dimension; 4] =
    [Dimension::Cube, Dimension::D2Array, Dimension::D2, Dimension::D2];
pub(crate) const FIRST_LIGHTING_SLOT: u32 = SLOTS;
/// Where the constants of that lighting start in the block of lights.
pub(crate) const LIGHTING_OFFSET: usize = 32 + 32 * limits::MAX_LIGHTS;
/// For a built-in shader that indexes the texture table, the set has only this binding. RADV 25.0
/// overlooks the flags of a binding whose number is not its index.
pub(crate) const TEXTURE_TABLE: u32 = 0;
/// Where a material's vertex shader gets its row of the material table.
pub(crate) const MATERIAL_ROW_LOCATION: u32 = 7;
/// Where a shader with `TF_POSED` is told which record its vertex has, and the number of the buffer that holds those.
pub(crate) const RECORD_LOCATION: u32 = 6;
pub(crate) const DEFORMATION_BUFFER: u32 = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Vertex,
    Fragment,
    Compute,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SlotKind {
    Texture,
    Image,
    Buffer,
}

impl SlotKind {
    #[inline]
    pub fn of(slot: u32) -> Self {
        match slot {
            ..FIRST_IMAGE_SLOT | FIRST_VIEW_SLOT..FIRST_VIEW_BUFFER_SLOT => Self::Texture,
            FIRST_IMAGE_SLOT..FIRST_BUFFER_SLOT => Self::Image,
            _ => Self::Buffer,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dimension {
    D2,
    D2Array,
    Cube,
    CubeArray,
    D3,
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
    Uniform {
        bytes: u32,
    },
    Texture {
        dimension: Dimension,
        scalar: Scalar,
        compares: bool,
    },
    /// Its format is Vulkan's number.
    Image {
        dimension: Dimension,
        format: u32,
        writes: bool,
    },
    /// Its bytes are those before any array of unknown length.
    Storage {
        bytes: u32,
        writes: bool,
    },
    Other,
}

impl BindingKind {
    pub fn writes(self) -> bool {
        matches!(self, Self::Image { writes: true, .. } | Self::Storage { writes: true, .. })
    }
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
    /// Whether it may discard a fragment, change its depth or its samples, or write to memory.
    pub affects_depth: bool,
    /// These two are a compute shader's.
    pub workgroup_size: [u32; 3],
    pub shared_bytes: u32,
    pub needs_cube_arrays: bool,
}

impl Interface {
    pub fn writes_memory(&self) -> bool {
        self.bindings.iter().any(|it| it.kind.writes())
    }

    pub fn samples_lighting(&self) -> bool {
        self.bindings.iter().any(|it| it.set == LIGHTING_SET)
    }

    /// Whether it uses any part of a view's lighting.
    pub fn uses_lighting(&self) -> bool {
        self.samples_lighting() || self.block_bytes(LIGHT_BLOCK) > LIGHTING_OFFSET
    }

    /// What it declares of a uniform block of set 0.
    pub fn block_bytes(&self, block: u32) -> usize {
        let each = self.bindings.iter().filter(|it| (it.set, it.binding) == (0, block));
        let bytes =
            |it: &Binding| if let BindingKind::Uniform { bytes } = it.kind { bytes } else { 0 };
        each.map(bytes).max().unwrap_or(0) as usize
    }

    /// Whether it was compiled with `TF_POSED`.
    pub fn is_posed(&self) -> bool {
        let has = |place| self.bindings.iter().any(|it| (it.set, it.binding) == place);
        has((0, FRAME_DATA))
            && has((SLOT_SET, FIRST_BUFFER_SLOT + DEFORMATION_BUFFER))
            && self.inputs.iter().any(|it| it.location == RECORD_LOCATION)
    }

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
