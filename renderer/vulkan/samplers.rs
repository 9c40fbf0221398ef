//! Samplers. There are few kinds, so each is made when first wanted, and kept.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use super::device::{Device, Owned};
use super::textures::GpuTexture;
use crate::renderer::data::{Filter, Result, Sampling, TextureFormat, Wrap};

#[derive(Default)]
pub(super) struct Samplers(FxHashMap<(Sampling, bool), Owned<vk::Sampler>>);

impl Samplers {
    /// The sampler for a texture. One that `compares` serves a `sampler2DShadow`.
    pub fn get(
        &mut self,
        device: &Arc<Device>,
        texture: &GpuTexture,
        compares: bool,
    ) -> Result<vk::Sampler> {
        let mut sampling = texture.sampling;
        if texture.shape.format == TextureFormat::Depth && !compares {
            // Not every device can filter plain depths.
            [sampling.magnify, sampling.minify, sampling.mipmap] = [Filter::Nearest; 3];
        }
        Ok(match self.0.entry((sampling, compares)) {
            Entry::Occupied(known) => **known.get(),
            Entry::Vacant(place) => **place.insert(sampler(device, sampling, compares)?),
        })
    }
}

fn sampler(device: &Arc<Device>, sampling: Sampling, compares: bool) -> Result<Owned<vk::Sampler>> {
    let filter = |filter| match filter {
        Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
    };
    let [across, down] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let is_linear = [sampling.magnify, sampling.minify] == [Filter::Linear; 2];
    let anisotropy = f32::from(sampling.anisotropy).min(device.adapter.max_anisotropy());
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampling.magnify).0)
        .min_filter(filter(sampling.minify).0)
        .mipmap_mode(filter(sampling.mipmap).1)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(across)
        .address_mode_v(down)
        .anisotropy_enable(is_linear && anisotropy > 1.0)
        .max_anisotropy(anisotropy.max(1.0))
        .compare_enable(compares)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL);
    // SAFETY: the description is valid, and within the device's limits.
    device.own(unsafe { device.create_sampler(&info, None) }, "making a sampler")
}
