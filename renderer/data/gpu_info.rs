//! What a device offers.

use super::{TextureFormat, TextureKind, TextureShape};
use crate::renderer::error::{Error, Result, limits};

/// A Vulkan device: from [`Resources::gpu`](crate::Resources::gpu) the one in use, and from
/// [`Renderer::gpus`](crate::Renderer::gpus) all of them. No limit here is past [Twinframe's own](crate::limits).
///
/// The default is what a renderer with [no GPU](crate::Config::no_gpu) has, and offers everything.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct GpuInfo {
    /// What [`Config::gpu`](crate::Config::gpu) is matched against.
    pub name: String,
    /// Whether it is a card of its own, or software.
    pub kind: GpuKind,
    /// The version of Vulkan that it has, such as `1.3.230`.
    pub vulkan_version: String,
    /// The driver's name and version. Before Vulkan 1.2 it is empty.
    pub driver: String,
    /// Its device-local memory.
    pub video_memory_bytes: u64,
    /// How much of that the CPU can write. On a discrete card, a resizable BAR makes it all.
    pub mappable_video_memory_bytes: u64,
    /// The longest side of a texture or a window.
    pub max_texture_size: u32,
    /// That of a cube's face.
    pub max_cube_size: u32,
    /// That of a 3D texture.
    pub max_3d_texture_size: u32,
    /// The most colour targets of a view.
    pub max_color_targets: u32,
    /// The most bytes in a buffer.
    pub max_buffer_bytes: usize,
    /// The most textures that an effect samples, its view's too.
    pub max_textures: u32,
    /// The most storage images that it uses.
    pub max_storage_images: u32,
    /// The most buffers that it uses.
    pub max_storage_buffers: u32,
    /// The most workgroups of a dispatch, in X, Y and Z.
    pub max_workgroups: [u32; 3],
    /// The most that a compute shader's `local_size` may be in each.
    pub max_workgroup_size: [u32; 3],
    /// The most that their product may be.
    pub max_workgroup_invocations: u32,
    /// The most bytes of a compute shader's `shared` variables.
    pub max_shared_bytes: u32,
    /// The numbers of MSAA samples that it has.
    pub samples: Vec<u32>,
    /// 1 where there is no anisotropic filtering.
    pub max_anisotropy: f32,
    /// Without it, a batch ends where its textures change.
    pub has_descriptor_indexing: bool,
    /// Without it, each mesh takes a command, and an indirect command's `first_instance` must be 0.
    pub has_multi_draw_indirect: bool,
    /// Whether it has [`TextureKind::CubeArray`].
    pub has_cube_arrays: bool,
    /// Whether it has [`EffectData::wireframe`](crate::EffectData::wireframe).
    pub has_wireframe: bool,
    /// Whether a view's colour targets may differ in their blending and in the channels that are written.
    pub has_independent_blend: bool,
    /// Whether a vertex shader may write buffers and images.
    pub has_vertex_stores: bool,
    /// Whether a fragment shader may.
    pub has_fragment_stores: bool,
    /// Without it, an [occlusion query](crate::Frame::read_queries) tells only 0 from more.
    pub has_precise_occlusion: bool,
    /// Whether it has [`Frame::read_pass_times`](crate::Frame::read_pass_times).
    pub has_timestamps: bool,
    /// Why Twinframe cannot use it, and the fix.
    pub problem: Option<String>,
    #[cfg_attr(feature = "json", serde(skip))]
    pub(crate) formats: [FormatSupport; TextureFormat::ALL.len()],
}

/// What a device can do with a [`TextureFormat`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSupport {
    /// Whether a texture can have it.
    pub sampled: bool,
    /// Whether [`Filter::Linear`](crate::Filter::Linear) works on it.
    pub filtered: bool,
    /// Whether a target can have it.
    pub target: bool,
    /// Whether draws can blend into such a target.
    pub blended: bool,
    /// Whether it can be a [storage image](crate::TextureData::storage).
    pub storage: bool,
}

impl GpuInfo {
    /// What it can do with textures of this format.
    pub fn format(&self, format: TextureFormat) -> FormatSupport {
        self.formats[format as usize]
    }

    /// Passes if it `has` something, and otherwise names that.
    pub(crate) fn require(&self, has: bool, what: impl FnOnce() -> String) -> Result<()> {
        let lacks = || Error::Unsupported { device: self.name.clone(), what: what(), label: None };
        has.then_some(()).ok_or_else(lacks)
    }

    pub(crate) fn check_limit(&self, what: &str, wanted: u64, most: u64) -> Result<()> {
        self.require(wanted <= most, || format!("room for {wanted} {what}; its limit is {most}"))
    }

    pub(crate) fn check_workgroups(&self, counts: [u32; 3]) -> Result<()> {
        counts.into_iter().zip(self.max_workgroups).try_for_each(|(count, most)| {
            self.check_limit("workgroups along a side of a dispatch", count.into(), most.into())
        })
    }

    pub(crate) fn check_texture(&self, shape: &TextureShape) -> Result<()> {
        shape.check(self.max_texture_size)?;
        let (format, side) = (shape.format, shape.size.width.max(shape.size.height));
        let (what, side, most) = match shape.kind {
            TextureKind::D3(depth) => ("3D texture", side.max(depth), self.max_3d_texture_size),
            TextureKind::Cube | TextureKind::CubeArray(_) => ("cube", side, self.max_cube_size),
            _ => ("texture", side, self.max_texture_size),
        };
        self.require(side <= most, || {
            format!("room for a {what} of side {side}; its limit is {most}")
        })?;
        let is_cube_array = matches!(shape.kind, TextureKind::CubeArray(_));
        self.require(self.has_cube_arrays || !is_cube_array, || "cube arrays".into())?;
        let is_3d = matches!(shape.kind, TextureKind::D3(_));
        let has = self.format(format);
        self.require(has.sampled || format.decoded().is_none(), || {
            format!("textures of the format {format:?}; Twinframe's feature `bc` would decode them")
        })?;
        let needs = [
            (true, has.sampled, "textures"),
            // Vulkan promises them only for BC.
            (is_3d, format.number() <= TextureFormat::Bc7Srgb.number(), "3D textures"),
            (shape.is_target, has.target, "targets"),
            (shape.is_storage, has.storage, "storage images"),
            (shape.generates_mipmaps(), has.filtered && has.target, "generated mipmaps"),
        ];
        needs.into_iter().try_for_each(|(is_needed, has, what)| {
            self.require(has || !is_needed, || format!("{what} of the format {format:?}"))
        })
    }
}

impl Default for GpuInfo {
    fn default() -> Self {
        let formats = std::array::from_fn(|index| {
            let format = TextureFormat::ALL[index];
            let is_float = format.scalar() == TextureFormat::R8.scalar();
            let target = !format.is_compressed();
            FormatSupport {
                sampled: true,
                filtered: is_float,
                target,
                blended: target && is_float,
                storage: target && !format.is_depth(),
            }
        });
        Self {
            name: "no GPU".into(),
            kind: GpuKind::Other,
            vulkan_version: String::new(),
            driver: String::new(),
            video_memory_bytes: 0,
            mappable_video_memory_bytes: 0,
            max_texture_size: limits::MAX_TEXTURE_SIZE,
            max_cube_size: limits::MAX_TEXTURE_SIZE,
            max_3d_texture_size: limits::MAX_3D_TEXTURE_SIZE,
            max_color_targets: limits::MAX_COLOR_TARGETS as u32,
            max_buffer_bytes: limits::MAX_BUFFER_BYTES,
            max_textures: limits::MAX_TEXTURE_SLOTS + limits::MAX_VIEW_SLOTS,
            max_storage_images: limits::MAX_IMAGE_SLOTS,
            max_storage_buffers: limits::MAX_BUFFER_SLOTS + limits::MAX_VIEW_SLOTS,
            max_workgroups: [u32::MAX; 3],
            max_workgroup_size: [u32::MAX; 3],
            max_workgroup_invocations: u32::MAX,
            max_shared_bytes: u32::MAX,
            samples: vec![1, 2, 4, 8],
            max_anisotropy: 16.0,
            has_descriptor_indexing: true,
            has_multi_draw_indirect: true,
            has_cube_arrays: true,
            has_wireframe: true,
            has_independent_blend: true,
            has_vertex_stores: true,
            has_fragment_stores: true,
            has_precise_occlusion: true,
            has_timestamps: true,
            problem: None,
            formats,
        }
    }
}

/// The kinds of device, in their order of preference. Each prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum GpuKind {
    /// A card of its own.
    Discrete,
    /// A part of the processor.
    Integrated,
    /// That of a virtual machine.
    Virtual,
    /// None of the others.
    Other,
    /// A driver that draws on the CPU.
    Software,
}

impl std::fmt::Display for GpuKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
