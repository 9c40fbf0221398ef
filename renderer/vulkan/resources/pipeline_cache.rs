//! The driver's compiled pipelines, kept in a file between runs.
//!
//! A driver may crash on a damaged cache, at every start. So the file has a header of our own, with
//! the device's identity and a checksum, and on any doubt the cache starts empty.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ash::vk;

use crate::renderer::assets;
use crate::renderer::error::Result;
use crate::renderer::vulkan::device::{Device, ErrorContext, Owned};

const MAGIC: &[u8] = b"Twinframe pipeline cache 1\n";

/// A cache only grows, as shaders are edited. Past this it starts again.
const MAX_BYTES: usize = 256 << 20;

pub(crate) struct PipelineCache {
    pub raw: Arc<Owned<vk::PipelineCache>>,
    path: Option<PathBuf>,
    /// The file as it was read, by its checksum, so that an unchanged one is not written.
    loaded: u32,
}

impl PipelineCache {
    pub fn open(device: &Arc<Device>, path: Option<&Path>) -> Result<Self> {
        let file = path.and_then(|path| assets::read(path, MAX_BYTES).ok()).unwrap_or_default();
        let data = unwrap(&device.adapter.properties, &file).unwrap_or_default();
        log::info!("the pipeline cache starts with {} bytes", data.len());
        let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
        // SAFETY: the data is empty, or is what this driver gave for this device.
        let raw = unsafe { device.create_pipeline_cache(&info, None) };
        let raw = Arc::new(device.own(raw, "opening the pipeline cache")?);
        Ok(Self { raw, path: path.map(Into::into), loaded: crc32fast::hash(&file) })
    }

    pub fn save(&self) -> Result<()> {
        let (Some(path), device) = (&self.path, &self.raw.device) else { return Ok(()) };
        // SAFETY: the cache is this device's.
        let data = unsafe { device.get_pipeline_cache_data(**self.raw) };
        let file = wrap(&device.adapter.properties, &data.context("saving the pipeline cache")?);
        if crc32fast::hash(&file) != self.loaded {
            #[cfg(feature = "files")]
            assets::write_with_folders(path, &file)?;
            log::info!("saved {}", path.display());
        }
        Ok(())
    }
}

fn header(device: &vk::PhysicalDeviceProperties, data: &[u8]) -> Vec<u8> {
    let vk::PhysicalDeviceProperties { vendor_id, device_id, driver_version, .. } = *device;
    let (length, checksum) = (data.len() as u32, crc32fast::hash(data));
    let numbers = [vendor_id, device_id, driver_version, usize::BITS, length, checksum];
    [MAGIC, &device.pipeline_cache_uuid, numbers.map(u32::to_le_bytes).as_flattened()].concat()
}

fn wrap(device: &vk::PhysicalDeviceProperties, data: &[u8]) -> Vec<u8> {
    [&header(device, data), data].concat()
}

fn unwrap<'a>(device: &vk::PhysicalDeviceProperties, file: &'a [u8]) -> Option<&'a [u8]> {
    let (found, data) = file.split_at_checked(header(device, &[]).len())?;
    (found == header(device, data)).then_some(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_file_from_the_same_driver_reaches_it() {
        let device = vk::PhysicalDeviceProperties::default().driver_version(7);
        let file = wrap(&device, b"pipelines");
        assert_eq!(unwrap(&device, &file), Some(&b"pipelines"[..]));
        for other in
            [device.driver_version(8), device.device_id(1), device.pipeline_cache_uuid([1; 16])]
        {
            assert_eq!(unwrap(&other, &file), None);
        }
        for at in 0..file.len() {
            let mut altered = file.clone();
            altered[at] ^= 4;
            assert_eq!([unwrap(&device, &altered), unwrap(&device, &file[..at])], [None; 2]);
        }
    }
}
