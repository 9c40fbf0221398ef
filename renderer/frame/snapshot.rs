//! Everything that one frame is: flat arrays, which are cleared and filled again.

use std::ops::Range;

use super::sprite_list::SpriteList;
use super::versions::EffectVersions;
use super::{DrawList, Request, Targets, Transients};
use crate::renderer::data::{
    Camera2d, Color, Footprint, FrameConstants, FrozenLayout, Image, Instance, Light, PoolMap,
    Rect, Region, Size, TextureData, measured,
};
use crate::renderer::resources::{Effect, FrozenQueue, Mesh, Texture};

#[cfg(feature = "capture")]
type Capture = crate::renderer::data::captured::Capture;
#[cfg(not(feature = "capture"))]
type Capture = std::convert::Infallible;

/// A frame as plain data. [`Frame::snapshot`](crate::Frame::snapshot) shows the one being built.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// Once [sealed](Self::seal), the transient draws' pairs are numbered on from the last.
    pub(crate) draws: DrawList,
    pub(crate) frozen: Vec<FrozenDraw>,
    pub(crate) transients: Transients,
    pub(crate) sprites: SpriteList,
    /// The slot of the built-in sprite effect, if there are sprites.
    pub(crate) sprite_effect: u32,
    pub(crate) views: Vec<SnapshotView>,
    pub(crate) lights: Vec<Light>,
    pub(crate) versions: EffectVersions,
    pub(crate) screenshots: Vec<Request<Image>>,
    pub(crate) texture_reads: Vec<(Texture, Request<TextureData>)>,
    pub(crate) pool_reads: Vec<Request<PoolMap>>,
    pub(crate) captures: Vec<Request<Capture>>,
    pub(crate) screen: Screen,
    /// The number of the last change to resources that this frame sees.
    pub(crate) stamp: u64,
    /// Which of the two snapshots this is.
    pub(crate) twin: u8,
}
measured!(Snapshot {
    draws,
    frozen,
    transients,
    sprites,
    sprite_effect,
    views,
    lights,
    versions,
    screenshots,
    texture_reads,
    pool_reads,
    captures,
    screen,
    stamp,
    twin,
});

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
    pub(crate) clear_depth: Option<f32>,
    pub(crate) targets: Targets,
    pub(crate) viewport: Option<Region>,
    pub(crate) scissor: Option<Region>,
    pub(crate) camera_2d: Camera2d,
    pub(crate) first_draw: u32,
    pub(crate) first_sprite: u32,
    pub(crate) first_frozen: u32,
    /// Its part of the snapshot's lights.
    pub(crate) lights: Range<u32>,
}
measured!(SnapshotView {
    constants,
    background,
    clear_depth,
    targets,
    viewport,
    scissor,
    camera_2d,
    first_draw,
    first_sprite,
    first_frozen,
    lights,
});

/// A frozen queue in a snapshot.
#[derive(Debug)]
pub(crate) struct FrozenDraw {
    pub queue: FrozenQueue,
    /// How many draws, and how many sprites, were submitted before it.
    pub draws_before: u32,
    pub sprites_before: u32,
    pub clip: Option<Rect>,
    /// Where its palettes were copied to, among the frame's.
    pub first_table: u16,
}

impl FrozenDraw {
    pub fn layout(&self) -> &FrozenLayout {
        &self.queue.block().layout
    }
}

impl SnapshotView {
    /// What its shaders are told.
    pub fn constants(&self) -> &FrameConstants {
        &self.constants
    }

    /// The colour that it clears to, if it clears.
    pub fn background(&self) -> Option<Color> {
        self.background
    }

    /// The texture that it draws colour into, if that is not the window.
    pub fn target(&self) -> Option<&Texture> {
        self.targets.color.as_ref()
    }

    /// The texture that it draws depth into, if any.
    pub fn depth_target(&self) -> Option<&Texture> {
        self.targets.depth.as_ref()
    }

    /// The pixels that it may touch, on a target of this size.
    pub(crate) fn area(&self, target: Size) -> Region {
        self.viewport.into_iter().chain(self.scissor).fold(target.into(), Region::intersection)
    }
}

impl Snapshot {
    /// The frame's meshes. One that is drawn with two effects is here twice, and so is one
    /// that is drawn again into a texture.
    pub fn meshes(&self) -> &[Mesh] {
        self.draws.pairs.meshes()
    }

    /// The frame's effects: `effects()[i]` draws `meshes()[i]`.
    pub fn effects(&self) -> &[Effect] {
        self.draws.pairs.effects()
    }

    /// The views, in the order they were begun. A frame's has at least one, and a camera that is
    /// changed after draws adds another.
    pub fn views(&self) -> &[SnapshotView] {
        &self.views
    }

    /// The draws of meshes in the view with this index, as submitted. Transient geometry and
    /// frozen queues are not among them. A view that is not there has none.
    pub fn draws(&self, view: usize) -> impl Iterator<Item = (&Mesh, &Effect, &Instance)> {
        self.draw_range(view).filter_map(|draw| {
            let pair = self.draws.pair_numbers[draw] as usize;
            Some((self.meshes().get(pair)?, &self.effects()[pair], &self.draws.instances[draw]))
        })
    }

    /// How many sprites the view with this index has.
    pub fn sprite_count(&self, view: usize) -> usize {
        self.sprite_range(view).len()
    }

    /// The views in the order that they run: those of textures, and then the window's.
    pub(crate) fn run_order(&self) -> impl Iterator<Item = usize> {
        let of = |is_window| {
            (0..self.views.len()).filter(move |&it| self.views[it].targets.is_window() == is_window)
        };
        of(false).chain(of(true))
    }

    pub(crate) fn frozen_range(&self, view: usize) -> Range<usize> {
        self.range(view, |view| view.first_frozen, self.frozen.len())
    }

    /// All of its draws and its sprites, frozen ones too.
    pub(crate) fn counts(&self) -> (usize, usize) {
        self.counts_from(0)
    }

    /// The same, from this view on.
    pub(super) fn counts_from(&self, view: usize) -> (usize, usize) {
        let own = (
            self.draws.len() - self.draw_range(view).start,
            self.sprites.records.len() - self.sprite_range(view).start,
        );
        let frozen = self.frozen[self.frozen_range(view).start..].iter().map(FrozenDraw::layout);
        frozen.fold(own, |(draws, sprites), it| (draws + it.draws, sprites + it.sprites))
    }

    /// Adds a view, which starts with nothing in it.
    pub(super) fn push_view(&mut self, view: SnapshotView) {
        self.views.push(SnapshotView {
            first_draw: self.draws.len() as u32,
            first_frozen: self.frozen.len() as u32,
            first_sprite: self.sprites.records.len() as u32,
            ..view
        });
    }

    pub(crate) fn lights_of(&self, view: &SnapshotView) -> &[Light] {
        &self.lights[view.lights.start as usize..view.lights.end as usize]
    }

    /// Numbers the transient draws, now that there will be no more pairs.
    pub(super) fn seal(&mut self) {
        for (transient, number) in self.transients.draws.iter().zip(self.meshes().len() as u32..) {
            self.draws.pair_numbers[transient.draw as usize] = number;
        }
    }

    /// Each view's draws run up to where the next view's begin.
    pub(crate) fn draw_range(&self, view: usize) -> Range<usize> {
        self.range(view, |view| view.first_draw, self.draws.instances.len())
    }

    pub(crate) fn sprite_range(&self, view: usize) -> Range<usize> {
        self.range(view, |view| view.first_sprite, self.sprites.records.len())
    }

    fn range(&self, view: usize, first: fn(&SnapshotView) -> u32, all: usize) -> Range<usize> {
        let start = |view| self.views.get(view).map_or(all, |view| first(view) as usize);
        start(view)..start(view.saturating_add(1))
    }

    /// Lets go of the frame's handles, and keeps the storage.
    pub(crate) fn clear(&mut self) {
        self.draws.pairs.clear();
        self.clear_all_but_pairs();
    }

    /// Pairs are left to the application thread. If both threads changed their counts, each would
    /// keep taking those cache lines from the other.
    pub(crate) fn clear_all_but_pairs(&mut self) {
        self.draws.clear_draws();
        self.frozen.clear();
        self.transients.clear();
        self.sprites.clear();
        self.views.clear();
        self.lights.clear();
        self.screenshots.clear();
        self.texture_reads.clear();
        self.pool_reads.clear();
        self.captures.clear();
    }

    pub(crate) fn footprint(&self) -> Footprint {
        Footprint::exactly(size_of::<Self>())
            + self.draws.footprint()
            + Footprint::of(&self.frozen)
            + self.transients.footprint()
            + self.sprites.footprint()
            + Footprint::of(&self.views)
            + Footprint::of(&self.lights)
            + self.versions.footprint()
    }
}
