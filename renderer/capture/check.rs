//! Whether a capture's frame passes all the checks that live calls do. It takes no GPU.

use super::errors::error;
use super::format::Capture;
use super::replay::{FrameCalls, snapshot_of};
use crate::renderer::data::{GpuInfo, check_samples};
use crate::renderer::error::limits::MAX_TEXTURE_SIZE;
use crate::renderer::error::{Error, Result};
use crate::renderer::resources::Resources;

impl Capture {
    pub(super) fn checked(self) -> Result<Self> {
        dry_run(&self).map(|()| self).map_err(cannot_be_drawn)
    }
}

/// Makes every call of a replay, to a store that has no device.
fn dry_run(capture: &Capture) -> Result<()> {
    capture.size().check(MAX_TEXTURE_SIZE)?;
    check_samples(capture.samples())?;
    let (resources, _reader) = Resources::new(GpuInfo::default(), &<_>::default());
    snapshot_of(&mut FrameCalls::new(&resources, capture, true, None)?, &resources).map(drop)
}

pub(super) fn cannot_be_drawn(cause: Error) -> Error {
    let cause = match cause {
        // Its line would be one of the replay's own.
        Error::Draw { cause, label: Some(label), .. } => format!("{label}: {cause}"),
        Error::Draw { cause, .. } => cause.to_string(),
        other => other.to_string(),
    };
    error(format!("the capture cannot be drawn: {cause}"))
}
