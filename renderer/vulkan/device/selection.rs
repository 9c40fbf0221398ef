//! Chooses the GPU: the fastest kind that starts, with a warning for each better one that does not.

use super::{Adapter, Instance};
use crate::renderer::data::GpuInfo;
use crate::renderer::error::{Error, Result};

/// Every device, in the order that they would be tried.
pub(crate) fn list_gpus() -> Result<Vec<GpuInfo>> {
    let instance = Instance::new(None, None)?;
    let adapters = candidates(Adapter::list(&instance, None)?, None)?;
    Ok(adapters.into_iter().map(|it| it.info).collect())
}

/// Calls `open` on each of those that have `wanted` in their name, the best first, until it succeeds.
pub(crate) fn open_best<T>(
    adapters: Vec<Adapter>,
    wanted: Option<&str>,
    mut open: impl FnMut(Adapter) -> Result<T>,
) -> Result<T> {
    let mut failures = Vec::new();
    for mut adapter in candidates(adapters, wanted)? {
        let name = adapter.name.clone();
        match adapter.problem.take().map_or_else(|| open(adapter), Err) {
            Ok(opened) => {
                for (other, error) in failures {
                    log::warn!("{other} cannot be used, so {name} draws in its place: {error}");
                }
                log::info!("drawing with {name}");
                return Ok(opened);
            }
            Err(error) => failures.push((name, error)),
        }
    }
    for (other, error) in failures.drain(1..) {
        log::warn!("{other} cannot be used: {error}");
    }
    Err(failures.remove(0).1)
}

/// Of at least one device, at least one.
fn candidates(mut adapters: Vec<Adapter>, wanted: Option<&str>) -> Result<Vec<Adapter>> {
    if let Some(wanted) = wanted {
        let found = Vec::from_iter(adapters.iter().map(Adapter::summary)).join("; ");
        adapters.retain(|adapter| adapter.name.to_lowercase().contains(&wanted.to_lowercase()));
        if adapters.is_empty() {
            return Err(Error::NoSuchGpu { wanted: wanted.into(), found });
        }
    }
    adapters.sort_by_key(Adapter::rank);
    Ok(adapters)
}

#[cfg(test)]
mod tests {
    use ash::vk::{self, PhysicalDeviceType as Kind};

    use super::*;

    fn adapter(name: &str, device_type: Kind, problem: Option<Error>) -> Adapter {
        let api_version = vk::API_VERSION_1_3;
        let properties =
            vk::PhysicalDeviceProperties { device_type, api_version, ..<_>::default() };
        Adapter { name: name.into(), properties, problem, ..Adapter::default() }
    }

    /// Those that are `broken` do not start.
    fn chosen(wanted: Option<&str>, broken: &[&str]) -> Result<String> {
        let old = Error::DriverTooOld { found: "Vulkan 1.2".into() };
        let adapters = vec![
            adapter("Software", Kind::CPU, None),
            adapter("Old card", Kind::DISCRETE_GPU, Some(old)),
            adapter("Laptop", Kind::INTEGRATED_GPU, None),
            adapter("New card", Kind::DISCRETE_GPU, None),
        ];
        open_best(adapters, wanted, |Adapter { name, .. }| match broken.contains(&&*name) {
            true => Err(Error::Vulkan { action: "opening", cause: name }),
            false => Ok(name),
        })
    }

    #[test]
    fn the_fastest_kind_that_starts_is_chosen() {
        assert_eq!(chosen(None, &[]).unwrap(), "New card");
        assert_eq!(chosen(None, &["New card"]).unwrap(), "Laptop");
        assert_eq!(chosen(None, &["New card", "Laptop"]).unwrap(), "Software");
        let error = chosen(None, &["New card", "Laptop", "Software"]).unwrap_err();
        assert!(error.to_string().ends_with("New card"), "{error}");
    }

    #[test]
    fn part_of_a_name_in_any_case_rules_the_others_out() {
        assert_eq!(chosen(Some("SOFT"), &[]).unwrap(), "Software");
        assert!(chosen(Some("lap"), &["Laptop"]).is_err());
        assert!(matches!(chosen(Some("old"), &[]), Err(Error::DriverTooOld { .. })));
        let error = chosen(Some("abacus"), &[]).unwrap_err();
        assert!(error.to_string().contains("Vulkan 1.3 on Laptop"), "{error}");
    }
}
