//! A frame and all that it uses. **These types are the file format.**
//!
//! Format 2 is MessagePack with named fields, so no field may be renamed. Format 1 is postcard: the same
//! fields in order, with no names. So none may be moved, and one that is added is marked `since_format_2`.
//!
//! A bare `u32` that is named for a thing is that thing's place in its list in [`Contents`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Blob, Buffer, Call, EffectDetails, MaterialParameters, Named, Pass, StoredFrame, StoredStencil,
    TextureDetails, TexturePart, as_words, as_words_if_any, optional_since_format_2,
    since_format_2, stored,
};
use crate::renderer::data::{Blend, Compare, Cull, RenderState, TextureFormat, VertexFormat};
use crate::renderer::math::{Filter, Sampler, Topology, Wrap};
use crate::renderer::util::debug_as;

/// A frame, with all that it needs to be drawn again. Ask for one with [`Frame::capture`](crate::Frame::capture).
/// Cloning it is cheap.
///
/// One from a [`Rewind`](crate::Rewind) has several frames. It stands for the last, and [`frame`](Self::frame) gives any other.
///
/// It holds shaders, which are code that runs on the GPU. [Replay](crate::Replay) or
/// [explain](Self::explain) only one that you would run as a program.
#[derive(Clone)]
pub struct Capture(
    /// Its frame alone.
    pub(crate) Arc<Contents>,
    /// If it has several: all of them, and its frame's place among those.
    pub(crate) Option<(Arc<Contents>, usize)>,
);

debug_as!(Capture, |it| "Capture({}x{})", it.0.screen.size[0], it.0.screen.size[1]);

/// What a resource is among those of several frames: its number, and the frame before which it last changed.
pub(crate) type Version = (u32, usize);

stored! {
    #[derive(Default)]
    pub(crate) struct Contents {
        /// The version of the file that it was read from, which the header holds.
        #[serde(skip)]
        pub file_version: Option<u32>,
        /// The name of the GPU that drew it.
        pub device: String,
        pub screen: Screen,
        /// Files, and lines in them.
        pub lines: Vec<(String, u32)>,
        pub vertex_types: Vec<VertexType>,
        pub shaders: Vec<Shader>,
        /// Palettes, of 1024 bytes, remaps, of 256, outlines and gradients.
        pub tables: Vec<Blob>,
        pub textures: Vec<Texture>,
        pub meshes: Vec<Mesh>,
        pub effects: Vec<Effect>,
        pub materials: Vec<SpriteMaterial>,
        pub queues: Vec<Queue>,
        /// As they were begun. The first is the whole window's.
        pub views: Vec<View>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub buffers: Vec<Buffer>,
        /// What shaders read with `tf_data`.
        #[serde(default, deserialize_with = "since_format_2")]
        pub data: Option<Blob>,
        /// If there are any, they stand in place of `screen`, `views` and `data`. Each resource is then as it was first used.
        #[serde(default, deserialize_with = "since_format_2", skip_serializing_if = "Vec::is_empty")]
        pub frames: Vec<StoredFrame>,
        /// So many of the first are there only for what they leave to the others.
        #[serde(default, deserialize_with = "since_format_2")]
        pub lead_in: u32,
        /// For a frame that was taken out of several, those of each list's entries.
        #[serde(skip)]
        pub versions: Vec<Vec<Version>>,
    }

    #[derive(Default)]
    pub(crate) struct Screen {
        pub size: [u32; 2],
        pub samples: u32,
        pub system_seconds: f32,
        pub simulation_seconds: f32,
    }

    pub(crate) struct VertexType {
        pub name: String,
        pub stride: u32,
        /// Location, format and offset.
        pub attributes: Vec<(u32, Named<VertexFormat>, u32)>,
    }

    pub(crate) struct Shader {
        pub name: String,
        pub spirv: Blob,
    }

    pub(crate) struct Texture {
        pub label: Option<String>,
        pub size: [u32; 2],
        /// Of an array. Or the cubes of an array of those, or the slices of a 3D texture.
        pub layers: Option<u32>,
        pub format: Named<TextureFormat>,
        pub is_target: bool,
        pub samples: u32,
        pub mipmaps: bool,
        pub sampler: StoredSampler,
        /// A target's are from before the frame, and are left out if the frame first clears them.
        pub texels: Option<Blob>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub details: Option<TextureDetails>,
        /// If it is one, nothing else here counts.
        #[serde(default, deserialize_with = "since_format_2")]
        pub part: Option<TexturePart>,
    }

    pub(crate) struct Geometry {
        pub vertex_type: u32,
        pub vertices: Blob,
        /// Four bytes each.
        pub indices: Blob,
    }

    pub(crate) struct Mesh {
        pub label: Option<String>,
        pub geometry: Geometry,
        pub topology: Named<Topology>,
        /// A sphere's centre and radius.
        pub bounds: [f32; 4],
        /// Only format 1 has it.
        #[serde(default, skip_serializing)]
        pub _page: u16,
        /// For each coarser level of detail: its first index, and the size in pixels below which it is drawn.
        #[serde(default, deserialize_with = "since_format_2")]
        pub levels: Vec<(u32, f32)>,
    }

    pub(crate) struct Effect {
        pub label: Option<String>,
        /// `None` if it draws sprites.
        pub vertex_type: Option<u32>,
        /// `None` is the library's own, for sprites or for a material.
        pub vertex_shader: Option<u32>,
        /// A material has none, unless it has a shader of the user's own.
        #[serde(deserialize_with = "optional_since_format_2")]
        pub fragment_shader: Option<u32>,
        pub topology: Named<Topology>,
        pub blend: Named<Blend>,
        pub state: StoredState,
        pub frustum_culling: bool,
        #[serde(serialize_with = "as_words")]
        pub constants: Blob,
        pub slots: Vec<Slot>,
        /// A built-in material has these in place of built-in shaders and their constants. Format 1 stores one as any other effect.
        #[serde(default, deserialize_with = "since_format_2")]
        pub parameters: Option<MaterialParameters>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub details: Option<EffectDetails>,
    }

    #[derive(Default)]
    pub(crate) struct Slot {
        /// Its binding in `twinframe.glsl`.
        pub number: u32,
        /// With neither this nor a buffer, it is plain white.
        pub texture: Option<u32>,
        /// In place of the texture's own.
        #[serde(default, deserialize_with = "since_format_2")]
        pub sampler: Option<StoredSampler>,
        /// Whether it goes unsampled in a view that draws only depth.
        #[serde(default, deserialize_with = "since_format_2")]
        pub only_for_color: bool,
        #[serde(default, deserialize_with = "since_format_2")]
        pub buffer: Option<u32>,
        /// Whether a shader may write it.
        #[serde(default, deserialize_with = "since_format_2")]
        pub writes: bool,
    }

    #[derive(Copy)]
    pub(crate) struct StoredSampler {
        pub magnify: Named<Filter>,
        /// Within a mipmap, and between two.
        pub minify: Named<[Filter; 2]>,
        pub wrap: [Named<Wrap>; 2],
        pub anisotropy: u8,
    }

    #[derive(Copy)]
    pub(crate) struct StoredState {
        pub compare: Named<Compare>,
        pub depth_write: bool,
        pub depth_bias: [f32; 2],
        pub two_sided: bool,
        /// Whether its comparison and its bias turn round in a view with reversed depth.
        #[serde(default, deserialize_with = "since_format_2")]
        pub follows_view: bool,
        #[serde(default, deserialize_with = "since_format_2")]
        pub culls_front: bool,
        #[serde(default, deserialize_with = "since_format_2")]
        pub stencil: Option<[StoredStencil; 2]>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub blend_constant: [f32; 4],
    }

    /// What sprites share.
    pub(crate) struct SpriteMaterial {
        pub texture: Option<u32>,
        pub mask: Option<u32>,
        pub palette: Option<u32>,
        pub remap: Option<u32>,
        pub effect: Option<u32>,
        pub clip: Option<[f32; 4]>,
        pub additive: bool,
        pub keep_brightness: bool,
        /// Whether its sprites have a shape in place of their source.
        #[serde(default, deserialize_with = "since_format_2")]
        pub is_shape: bool,
        #[serde(default, deserialize_with = "since_format_2")]
        pub outline: Option<u32>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub gradient: Option<u32>,
    }

    /// A frozen queue or a scene. Its items are in the order that it draws them. Once it is loaded its draws are all opaque.
    pub(crate) struct Queue {
        pub label: Option<String>,
        pub items: Items,
        #[serde(default, deserialize_with = "since_format_2")]
        pub is_scene: bool,
    }

    #[derive(Default)]
    pub(crate) struct Items {
        pub draws: Vec<Draw>,
        pub sprites: Vec<Sprite>,
    }

    pub(crate) struct Draw {
        pub line: Option<u32>,
        /// It has either this, or transient geometry, unless it is a call.
        pub mesh: Option<u32>,
        pub transient: Option<Box<Geometry>>,
        pub effect: u32,
        pub transform: [[f32; 4]; 3],
        pub tint: [u8; 4],
        #[serde(serialize_with = "as_words_if_any")]
        pub values: Option<Blob>,
        #[serde(default, deserialize_with = "since_format_2", skip_serializing_if = "Option::is_none")]
        pub call: Option<Box<Call>>,
    }

    pub(crate) struct Sprite {
        pub line: Option<u32>,
        pub material: u32,
        /// Where its source's top left lands, and where its top and left edges run from there.
        pub corner: [f32; 2],
        pub edges: [[f32; 2]; 2],
        pub source: [u16; 4],
        pub tint: [u8; 4],
        pub layer: i32,
    }

    #[derive(Default)]
    pub(crate) struct View {
        pub settings: Settings,
        /// These two are what was submitted in it.
        pub items: Items,
        pub frozen: Vec<FrozenDraw>,
        /// The parts of those. With none, they are one: [`Run::FIRST`].
        #[serde(default, deserialize_with = "since_format_2")]
        pub runs: Vec<Run>,
        /// What it draws of earlier views, in order.
        #[serde(default, deserialize_with = "since_format_2")]
        pub lists: Vec<List>,
        /// The dispatches and copies that were submitted in it, and run before it and after it. Those of the
        /// window all run before the views that follow.
        #[serde(default, deserialize_with = "since_format_2")]
        pub passes: [Vec<Pass>; 2],
    }

    /// It lasts until the next begins.
    #[derive(Copy, PartialEq)]
    pub(crate) struct Run {
        /// Among its view's draws, sprites and frozen queues.
        pub starts: [u32; 3],
        pub layers: u32,
    }

    pub(crate) struct List {
        pub view: u32,
        /// The first, and one past the last.
        pub runs: [u32; 2],
    }

    #[derive(Default)]
    pub(crate) struct Settings {
        pub target: Option<u32>,
        pub depth_target: Option<u32>,
        /// X, Y, width and height.
        pub viewport: Option<(i32, i32, u32, u32)>,
        pub scissor: Option<(i32, i32, u32, u32)>,
        pub background: Option<[f32; 4]>,
        pub clear_depth: Option<f32>,
        pub world_to_camera: [[f32; 4]; 4],
        pub camera_to_projected: [[f32; 4]; 4],
        pub camera_2d: Camera2d,
        pub lights: Vec<Light>,
        /// Its mask, unless it draws all.
        #[serde(default, deserialize_with = "since_format_2")]
        pub layers: Option<u32>,
        /// Its colour targets after the first.
        #[serde(default, deserialize_with = "since_format_2")]
        pub more_targets: Vec<u32>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub clear_values: Vec<Option<[f64; 4]>>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub clear_stencil: Option<u8>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub is_depth_reversed: bool,
        #[serde(default, deserialize_with = "since_format_2", serialize_with = "as_words_if_any")]
        pub constants: Option<Blob>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub slots: Vec<Slot>,
        /// The bits of its phases, unless it draws all.
        #[serde(default, deserialize_with = "since_format_2")]
        pub phases: Option<u8>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub is_two_sided: bool,
        /// The eye and the scale that its levels of detail go by, unless those are its own.
        #[serde(default, deserialize_with = "since_format_2")]
        pub detail: Option<[f32; 4]>,
        /// The parts and the constants of its lighting, whose textures are among its slots.
        #[serde(default, deserialize_with = "since_format_2")]
        pub lighting_parts: u8,
        #[serde(default, deserialize_with = "since_format_2")]
        pub lighting: Option<Blob>,
        /// Whether it is the debugging overlay's, which `explain` looks through.
        #[serde(default, deserialize_with = "since_format_2")]
        pub is_overlay: bool,
    }

    #[derive(Default)]
    pub(crate) struct Camera2d {
        pub center: Option<[f32; 2]>,
        pub zoom: f32,
        pub rotation: f32,
        pub logical_size: Option<[u32; 2]>,
        /// The size of the view that its picture was enlarged from.
        pub made_for: Option<[u32; 2]>,
        pub filter: Named<Filter>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub blends_in_srgb: bool,
    }

    pub(crate) struct Light {
        /// The direction to it, with W of 0. Or its position, with W of 1. Or, for ambient, W of -1.
        pub position: [f32; 4],
        /// Linear.
        pub color: [f32; 3],
    }

    pub(crate) struct FrozenDraw {
        pub queue: u32,
        /// How many of the view's own came before it.
        pub draws_before: u32,
        pub sprites_before: u32,
        pub clip: Option<[f32; 4]>,
        #[serde(default, deserialize_with = "since_format_2")]
        pub has_occlusion_culling: bool,
        #[serde(default, deserialize_with = "since_format_2")]
        pub offset: [f32; 2],
    }
}

impl Run {
    pub const FIRST: Self = Self { starts: [0; 3], layers: 1 };
}

impl From<Sampler> for StoredSampler {
    fn from(Sampler { magnify, minify, mipmap, wrap, anisotropy }: Sampler) -> Self {
        Self {
            magnify: Named(magnify),
            minify: Named([minify, mipmap]),
            wrap: wrap.map(Named),
            anisotropy,
        }
    }
}

impl From<StoredSampler> for Sampler {
    fn from(
        StoredSampler { magnify, minify: Named([minify, mipmap]), wrap, anisotropy }: StoredSampler,
    ) -> Self {
        Self {
            magnify: magnify.0,
            minify,
            mipmap,
            wrap: wrap.map(|it| it.0),
            anisotropy: anisotropy.min(16),
        }
    }
}

impl From<RenderState> for StoredState {
    fn from(
        RenderState { compare, depth_write, depth_bias, cull, stencil, blend_constant }: RenderState,
    ) -> Self {
        Self {
            compare: Named(compare.unwrap_or_default()),
            depth_write,
            depth_bias: depth_bias.map(f32::from_bits),
            two_sided: cull == Cull::None,
            follows_view: compare.is_none(),
            culls_front: cull == Cull::Front,
            stencil: stencil.map(|sides| sides.map(Into::into)),
            blend_constant: blend_constant.map(f32::from_bits),
        }
    }
}

impl From<StoredState> for RenderState {
    fn from(stored: StoredState) -> Self {
        Self {
            compare: Some(stored.compare.0).filter(|_| !stored.follows_view),
            depth_write: stored.depth_write,
            depth_bias: stored.depth_bias.map(f32::to_bits),
            cull: match (stored.two_sided, stored.culls_front) {
                (true, _) => Cull::None,
                (false, true) => Cull::Front,
                (false, false) => Cull::Back,
            },
            stencil: stored.stencil.map(|sides| sides.map(Into::into)),
            blend_constant: stored.blend_constant.map(f32::to_bits),
        }
    }
}

impl Settings {
    /// Its colour targets, and then its depth target.
    pub fn targets(&self) -> impl Iterator<Item = u32> + Clone {
        self.target.into_iter().chain(self.more_targets.iter().copied()).chain(self.depth_target)
    }

    pub fn is_window(&self) -> bool {
        self.targets().next().is_none()
    }
}

impl Queue {
    pub fn kind(&self) -> &'static str {
        if self.is_scene { "scene" } else { "frozen queue" }
    }
}
