//! What a device offers.

/// A Vulkan device, from [`Renderer::gpus`](crate::Renderer::gpus).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct GpuInfo {
    /// What [`Config::gpu`](crate::Config::gpu) is matched against.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `other` or `software`, which is their order of preference.
    pub kind: &'static str,
    /// The version of Vulkan that it has, such as `1.3.230`.
    pub vulkan: String,
    /// The driver's name and version. Before Vulkan 1.2 it is empty.
    pub driver: String,
    /// Its device-local memory.
    pub video_memory_bytes: u64,
    /// How much of that the CPU can write. On a discrete card, a resizable BAR makes it all.
    pub mappable_video_memory_bytes: u64,
    /// The longest side of a texture or a window.
    pub max_texture_size: u32,
    /// The numbers of MSAA samples that it has.
    pub samples: Vec<u32>,
    /// 1 where there is no anisotropic filtering.
    pub max_anisotropy: f32,
    /// Without it, a batch ends where its textures change.
    pub has_descriptor_indexing: bool,
    /// Without it, each mesh takes a command.
    pub has_multi_draw_indirect: bool,
    /// Why Twinframe cannot use it, and the fix.
    pub problem: Option<String>,
}
