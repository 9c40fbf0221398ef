//! Writes frames down as a capture, in two steps. A [`FrameRecord`] is a quick copy of a snapshot, which names resources
//! by their slots. A [`CaptureWriter`] then gives it the file's form, with the resources as that frame saw them.

mod items;
mod privacy;
mod record;
mod record_views;
mod resources;
mod size;
mod uses;
mod writer;

use std::sync::Arc;

pub(super) use self::record::FrameRecord;
pub(super) use self::size::{DRAW_BYTES, SPRITE_BYTES};
pub(super) use self::uses::{Part, Uses, parts_of};
pub(super) use self::writer::{CaptureWriter, RenderState};
use super::errors::check_size;
use super::format::{Capture, Contents};
use crate::renderer::error::Result;
use crate::renderer::frame::{Frame, Readback, Request, Snapshot};
use crate::renderer::plan::SceneBuckets;
use crate::renderer::resources::{ResourceKind, SourceCache};
use crate::renderer::vulkan::Backend;

impl Frame {
    /// Asks for this frame and all that it uses, to [save](crate::Capture::save) and look into.
    ///
    /// Call it first: only the calls that follow, and queues, have their source lines written down.
    pub fn capture(&mut self) -> Readback<Capture> {
        let (readback, request) = self.readback::<Capture>();
        self.snapshot.captures.push(Box::new(request));
        self.track_lines();
        readback
    }
}

/// Those that [`Frame::capture`] made.
pub(crate) fn requests(snapshot: &Snapshot) -> impl Iterator<Item = &Request<Capture>> {
    snapshot.captures.iter().filter_map(|it| it.downcast_ref())
}

/// The render side itself, just before it draws a frame.
pub(crate) struct Live<'a> {
    pub sources: &'a SourceCache,
    pub backend: &'a mut Backend,
}

impl RenderState for Live<'_> {
    fn sources(&self) -> &SourceCache {
        self.sources
    }

    fn objects(&self, scene: u32) -> Option<&SceneBuckets> {
        self.backend.scene(scene).map(|it| &it.buckets)
    }

    fn backend(&mut self) -> Option<&mut Backend> {
        Some(self.backend)
    }
}

pub(crate) fn take(
    snapshot: &Snapshot,
    sources: &SourceCache,
    backend: &mut Backend,
) -> Result<Capture> {
    let least_bytes =
        size::least_bytes(snapshot, sources, backend).saturating_add(snapshot.data.len());
    check_size(least_bytes)?;
    let mut record = FrameRecord::default();
    record.copy_from(snapshot, backend.window_samples());

    let mut writer = CaptureWriter::new(backend.device_name().into(), Live { sources, backend });
    writer.least_bytes = least_bytes;
    let frame = writer.frame(&record)?;
    let inherited = record.uses(&writer.state).inherited.into_iter().map(|it| it.0);
    writer.add_pictures(inherited.filter(|it| it.0 == ResourceKind::Texture).map(|it| it.1))?;

    let mut contents =
        Contents { screen: frame.screen, views: frame.views, data: frame.data, ..writer.contents };
    contents.normalize()?;
    contents.shorten_paths();
    Ok(Capture(Arc::new(contents), None))
}
