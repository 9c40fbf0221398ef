//! Samplers. There are few kinds, so each is made when first wanted, and kept.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;

use crate::renderer::data::TextureFormat;
use crate::renderer::error::Result;
use crate::renderer::math::{Filter, Sampler, Wrap};
use crate::renderer::vulkan::device::{Device, Owned};

#[derive(Default)]
pub(crate) struct Samplers(FxHashMap<(Sampler, bool), (Owned<vk::Sampler>, u16)>);

impl Samplers {
    /// The sampler for a texture of this format. One that `compares` serves a `sampler2DShadow`.
    /// No other has its number.
    pub fn get(
        &mut self,
        device: &Arc<Device>,
        mut sampler: Sampler,
        format: TextureFormat,
        compares: bool,
    ) -> Result<(vk::Sampler, u16)> {
        if if format.is_depth() { !compares } else { !device.adapter.info.format(format).filtered }
        {
            // Not every device can filter plain depths, and none integers.
            [sampler.magnify, sampler.minify, sampler.mipmap] = [Filter::Nearest; 3];
        }
        let next = self.0.len() as u16;
        let (raw, number) = match self.0.entry((sampler, compares)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(vacant) => vacant.insert((create(device, sampler, compares)?, next)),
        };
        Ok((**raw, *number))
    }
}

fn create(device: &Arc<Device>, sampler: Sampler, compares: bool) -> Result<Owned<vk::Sampler>> {
    let filter = |filter| match filter {
        Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
    };
    let [across, down] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let is_linear = [sampler.magnify, sampler.minify] == [Filter::Linear; 2];
    let anisotropy = f32::from(sampler.anisotropy).min(device.adapter.info.max_anisotropy);
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.magnify).0)
        .min_filter(filter(sampler.minify).0)
        .mipmap_mode(filter(sampler.mipmap).1)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(across)
        .address_mode_v(down)
        .address_mode_w(across)
        .anisotropy_enable(is_linear && anisotropy > 1.0)
        .max_anisotropy(anisotropy.max(1.0))
        .compare_enable(compares)
        .compare_op(vk::CompareOp::LESS_OR_EQUAL);
    // SAFETY: the description is valid, and within the device's limits.
    device.own(unsafe { device.create_sampler(&info, None) }, "making a sampler")
}
