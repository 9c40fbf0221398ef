//! Everything that one frame is: flat arrays, which are cleared and filled again.

use std::ops::Range;

use super::{Pairs, ScreenshotRequest};
use crate::renderer::data::{Color, Footprint, FrameConstants, Instance, Size, measured};
use crate::renderer::resources::{Effect, Mesh};

/// A frame as plain data. [`Frame::snapshot`](crate::Frame::snapshot) shows the one being built.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub(crate) pairs: Pairs,
    /// For each draw, its index in `pairs`.
    pub(crate) draw_pairs: Vec<u32>,
    /// For each draw, its transform and tint.
    pub(crate) instances: Vec<Instance>,
    pub(crate) views: Vec<SnapshotView>,
    pub(crate) screenshots: Vec<ScreenshotRequest>,
    pub(crate) screen: Screen,
    /// The number of the last change to resources that this frame sees.
    pub(crate) stamp: u64,
    /// Which of the two snapshots this is.
    pub(crate) twin: u8,
}
measured!(Snapshot { pairs, draw_pairs, instances, views, screenshots, screen, stamp, twin });

/// Where a frame goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Screen {
    /// Never empty: a minimised window keeps the size that it last had.
    pub size: Size,
    pub minimised: bool,
    pub vsync: bool,
}

/// One view of a [`Snapshot`].
#[derive(Clone, Debug)]
pub struct SnapshotView {
    pub(crate) constants: FrameConstants,
    pub(crate) background: Option<Color>,
    pub(crate) first_draw: u32,
}
measured!(SnapshotView { constants, background, first_draw });

impl SnapshotView {
    /// What its shaders are told.
    pub fn constants(&self) -> &FrameConstants {
        &self.constants
    }

    /// The colour that it clears to, if it clears.
    pub fn background(&self) -> Option<Color> {
        self.background
    }
}

impl Snapshot {
    pub(crate) const BYTES_PER_DRAW: usize = size_of::<u32>() + size_of::<Instance>();

    /// The frame's meshes. One that is drawn with two effects is here twice.
    pub fn meshes(&self) -> &[Mesh] {
        self.pairs.meshes()
    }

    /// The frame's effects: `effects()[i]` draws `meshes()[i]`.
    pub fn effects(&self) -> &[Effect] {
        self.pairs.effects()
    }

    /// The views, in the order they were begun. There is always at least one.
    pub fn views(&self) -> &[SnapshotView] {
        &self.views
    }

    /// The draws of the view with this index, as submitted. A view that is not there has none.
    pub fn draws(&self, view: usize) -> impl ExactSizeIterator<Item = (&Mesh, &Effect, &Instance)> {
        self.draw_range(view).map(|draw| {
            let pair = self.draw_pairs[draw] as usize;
            (&self.meshes()[pair], &self.effects()[pair], &self.instances[draw])
        })
    }

    /// Each view's draws run up to where the next view's begin.
    pub(crate) fn draw_range(&self, view: usize) -> Range<usize> {
        let start = |view| self.views.get(view).map(|view: &SnapshotView| view.first_draw as usize);
        let all = self.instances.len();
        start(view).unwrap_or(all)..start(view.saturating_add(1)).unwrap_or(all)
    }

    /// Lets go of the frame's handles, and keeps the storage.
    pub(crate) fn clear(&mut self) {
        self.pairs.clear();
        self.draw_pairs.clear();
        self.instances.clear();
        self.views.clear();
        self.screenshots.clear();
    }

    pub(crate) fn footprint(&self) -> Footprint {
        Footprint::exactly(size_of::<Self>())
            + self.pairs.footprint()
            + Footprint::of(&self.draw_pairs)
            + Footprint::of(&self.instances)
            + Footprint::of(&self.views)
    }
}

const _: () = assert!(Snapshot::BYTES_PER_DRAW <= 56);
