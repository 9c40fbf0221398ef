//! The drivers that the scenes run on.

use std::ffi::OsString;
use std::path::Path;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Driver {
    /// Khronos's mock driver, which does no work
    Null,
    /// AMD's driver RADV on a pretended RX 6800, which draws nothing
    Radeon,
    /// Mesa 25's software driver, which has descriptor indexing
    Lavapipe25,
    /// The system's software driver
    Lavapipe,
    /// The system's GPU
    Gpu,
}

pub type Environment = Vec<(&'static str, OsString)>;

impl Driver {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn draws(self) -> bool {
        !matches!(self, Self::Null | Self::Radeon)
    }

    pub fn is_software(self) -> bool {
        matches!(self, Self::Lavapipe | Self::Lavapipe25)
    }
}

/// What makes the loader open only this driver.
pub fn by_manifest(manifest: &Path) -> Environment {
    ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, manifest.into())).into()
}

/// `mesa` is the folder that `unpack_newer_mesa` in `scripts/setup.sh` fills.
pub fn of_mesa(mesa: &Path) -> [(Driver, Environment); 2] {
    let with = |manifest| {
        [by_manifest(&mesa.join(manifest)), vec![("LD_LIBRARY_PATH", mesa.into())]].concat()
    };
    let card = [
        ("LD_PRELOAD", mesa.join("libamdgpu_noop_drm_shim.so").into()),
        ("AMDGPU_GPU_ID", "navi21".into()),
    ];
    [
        (Driver::Radeon, [with("radeon_icd.json"), card.into()].concat()),
        (Driver::Lavapipe25, with("lvp_icd.json")),
    ]
}
