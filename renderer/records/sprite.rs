//! One sprite as the snapshot keeps it, and as the GPU reads it.

use std::mem::offset_of;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::renderer::data::{Attribute, Vertex, VertexFormat};
use crate::renderer::math::Rect;
use crate::renderer::util::measured;

/// The textures that one batch of sprites can use. They are in an effect's last slots.
pub(crate) const SPRITE_SLOTS: usize = 8;
pub(crate) const FIRST_SPRITE_SLOT: u32 = 8;

/// Where a sprite goes, and which texels it shows.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Quad {
    /// Where the source's top left corner lands.
    pub corner: [f32; 2],
    /// Where its top edge runs from there, and its left edge.
    pub edges: [[f32; 2]; 2],
    /// X, Y, width and height, in texels. Or a [`Shape`].
    pub source: [u16; 4],
    /// sRGB, and straight alpha.
    pub tint: [u8; 4],
}

/// What a quad shows in place of texels.
///
/// ```text
/// source:  | parameter, or the outline's table: 29 bits | kind: 3 |   | width: 32 |
/// ```
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub kind: ShapeKind,
    /// The bits of a float, or an ellipse's two angles. The lowest three are lost.
    pub parameter: u32,
    /// Of its rim. A snapped outline has the start of its line here.
    pub width: f32,
}

/// These are also in `twinframe.glsl`. Captures hold their numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ShapeKind {
    /// Its parameter is the radius of its corners.
    Box = 0,
    /// The angle that it sweeps, in the top 15 bits, where 32,764 is a turn. Then that at which it starts, in 14.
    Ellipse = 1,
    /// Its number of sides.
    Polygon = 2,
    Outline = 3,
    SnappedOutline = 4,
}

impl Shape {
    pub const FILLED_BOX: Self = Self { kind: ShapeKind::Box, parameter: 0, width: f32::MAX };

    #[inline]
    pub fn source(self) -> [u16; 4] {
        bytemuck::cast([self.parameter & !7 | self.kind as u32, self.width.to_bits()])
    }

    /// An outline's source, with where its table starts in place of any other's.
    #[inline]
    pub fn with_table(source: [u16; 4], start: u16) -> [u16; 4] {
        let [first, second]: [u32; 2] = bytemuck::cast(source);
        bytemuck::cast([u32::from(start) << 3 | first & 7, second])
    }

    /// Where that table starts, from its material's first, if the source is an outline's.
    #[cfg(feature = "capture")]
    pub fn table(source: [u16; 4]) -> Option<u16> {
        let [first, _]: [u32; 2] = bytemuck::cast(source);
        (first & 7 >= ShapeKind::Outline as u32).then_some((first >> 3) as u16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpriteRecord {
    pub quad: Quad,
    pub layer: i32,
    /// Its place among the list's materials: all that it shares with other sprites.
    pub material: u32,
}
measured!(SpriteRecord: quad, layer, material);

/// How the shader colours a sprite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shading {
    /// Among the batch's textures: its picture, and its mask.
    pub slots: [u8; 2],
    pub flags: u16,
    /// Where its palette, and its remap or gradient, start among the frame's tables, in [`Self::TABLE_UNIT`]s. A shape's
    /// outline is counted from the first.
    pub tables: [u16; 2],
    /// In place of `slots`, in a batch that uses the texture table.
    pub entries: [u16; 2],
}

/// The flags are also in `twinframe.glsl`.
impl Shading {
    pub const TEXTURED: u16 = 1;
    pub const NEAREST: u16 = 2;
    pub const ADDITIVE: u16 = 4;
    /// The texture's colours are multiplied by their alpha already, as a target's are.
    pub const PREMULTIPLIED: u16 = 8;
    /// The texture has one channel, which is the alpha of white.
    pub const COVERAGE: u16 = 16;
    pub const MASKED: u16 = 32;
    pub const REMAPPED: u16 = 64;
    pub const KEEP_BRIGHTNESS: u16 = 128;
    pub const SHAPE: u16 = 512;
    pub const GRADIENT: u16 = 1024;
    /// Its shape's numbers are impossible, so it is refused.
    pub const BAD_SHAPE: u16 = 1 << 14;
    /// Its tint is no colour, so it is refused, and no shader sees this.
    pub const BYTE_SCALED_TINT: u16 = 1 << 15;

    pub const TABLE_UNIT: usize = 256;

    /// Whether its slots exist, and its palette and remap lie within this many bytes of tables.
    #[cfg(feature = "capture")]
    pub fn is_within(self, table_bytes: usize) -> bool {
        let [palette, remap] = self.tables.map(|start| usize::from(start) * Self::TABLE_UNIT);
        self.slots.iter().all(|&slot| usize::from(slot) < SPRITE_SLOTS)
            && (self.flags & Self::MASKED == 0 || palette + 1024 <= table_bytes)
            && (self.flags & Self::REMAPPED == 0 || remap + 256 <= table_bytes)
    }
}

/// The parts of the sprite shader that a batch uses. A software driver runs every branch for every
/// pixel, so there the others are compiled out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct SpriteFeatures {
    /// A power of two, so that there are few variants.
    pub slots: u8,
    pub masks: bool,
    pub filtering: bool,
    /// Shapes, gradients, or a turned clip.
    pub shapes: bool,
    /// Whether it blends in sRGB. Unlike the others, this changes the picture.
    pub is_srgb: bool,
}

impl SpriteFeatures {
    pub const ALL: Self = Self {
        slots: SPRITE_SLOTS as u8,
        masks: true,
        filtering: true,
        shapes: true,
        is_srgb: false,
    };

    pub fn add(&mut self, Shading { slots: [picture, mask], flags, .. }: Shading) {
        self.slots = self.slots.max((picture.max(mask) + 1).next_power_of_two());
        self.masks |= flags & Shading::MASKED != 0;
        self.shapes |= flags & (Shading::SHAPE | Shading::GRADIENT) != 0;
        self.filtering |= flags & (Shading::TEXTURED | Shading::NEAREST) == Shading::TEXTURED;
    }
}

/// Sprites that can be one instanced draw. A run ends only at another effect, another clip, or a
/// texture that it cannot reach. The effect and the textures are slots of the store.
#[derive(Clone, Debug)]
pub(crate) struct SpriteRun {
    /// `None` is the built-in one.
    pub effect: Option<u32>,
    pub clip: Option<Rect>,
    /// Whether its textures are in the texture table, and not in slots.
    pub is_indexed: bool,
    pub textures: [Option<u32>; SPRITE_SLOTS],
    pub features: SpriteFeatures,
    pub sprites: Range<u32>,
}

/// What `sprite.vert` reads, once for each sprite.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct SpriteInstance {
    pub quad: Quad,
    pub shading: Shading,
}

impl Vertex for SpriteInstance {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Float32x2, offset_of!(Self, quad.corner)),
        Attribute::new(1, VertexFormat::Float32x4, offset_of!(Self, quad.edges)),
        Attribute::new(2, VertexFormat::Uint16x4, offset_of!(Self, quad.source)),
        Attribute::new(3, VertexFormat::Unorm8x4, offset_of!(Self, quad.tint)),
        Attribute::new(4, VertexFormat::Uint16x4, offset_of!(Self, shading)),
        Attribute::new(5, VertexFormat::Uint16x2, offset_of!(Self, shading.entries)),
    ];
}

const _: () = assert!(size_of::<SpriteRecord>() <= 48);
