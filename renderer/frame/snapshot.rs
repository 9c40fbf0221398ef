//! Everything that one frame is: lists of draws, and the views that draw them. It is all flat arrays,
//! which are cleared and filled again.

use std::any::Any;
use std::ops::Range;

use super::{DrawList, EffectVersions, Request, SpriteList, Targets, Transients};
use crate::renderer::data::{Image, Light, PoolMap, TextureData, TextureFormat};
use crate::renderer::math::{Camera2d, Color, Rect, Region, Size};
use crate::renderer::records::{FrameConstants, FrozenLayout, Instance};
use crate::renderer::resources::{ChangeLog, Effect, FrozenQueue, Mesh, Texture};
use crate::renderer::util::{footprint, measured};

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
    /// Where each [`List`] starts among the draws, the sprites and the frozen queues.
    pub(crate) list_starts: Vec<[usize; 3]>,
    /// The numbers of the lists that each view draws.
    pub(crate) view_lists: Vec<u32>,
    pub(crate) views: Vec<SnapshotView>,
    pub(crate) lights: Vec<Light>,
    pub(crate) versions: EffectVersions,
    pub(crate) screenshots: Vec<Request<Image>>,
    /// One for each of `read_textures`.
    pub(crate) texture_reads: Vec<Request<TextureData>>,
    pub(crate) read_textures: Vec<Texture>,
    pub(crate) pool_reads: Vec<Request<PoolMap>>,
    /// Each is a `Request<Capture>`, a type that comes later in the order of imports.
    pub(crate) captures: Vec<Box<dyn Any + Send + Sync>>,
    pub(crate) screen: Screen,
    /// What has happened to resources since the frame before.
    pub(crate) changes: ChangeLog,
    /// Which of the two snapshots this is.
    pub(crate) index: u8,
}
measured!(Snapshot: draws, frozen, transients, sprites, sprite_effect, list_starts, view_lists,
    views, lights, versions, screenshots, texture_reads, read_textures, pool_reads, captures,
    screen, changes, index);
footprint!(Snapshot: draws, frozen, transients, sprites, list_starts, view_lists, views, lights,
    versions);

/// Objects that were submitted one after another, as parts of the snapshot's arrays. A list is stored
/// once, however many views draw it.
#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    pub draws: Range<usize>,
    pub sprites: Range<usize>,
    pub frozen: Range<usize>,
}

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
    /// Its part of the snapshot's `view_lists`.
    pub(crate) lists: Range<u32>,
    /// Its part of the snapshot's lights.
    pub(crate) lights: Range<u32>,
}
measured!(SnapshotView: constants, background, clear_depth, targets, viewport, scissor,
    camera_2d, lists, lights);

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
    /// The matrix that takes the world to its clip space, as four columns.
    pub fn world_to_clip(&self) -> [[f32; 4]; 4] {
        self.constants.world_to_clip().to_cols_array_2d()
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

    /// Its background in linear light. An sRGB target gets that multiplied by its alpha, as blending would
    /// leave it. The window has no alpha, and other formats may hold anything.
    pub(crate) fn clear_color(&self) -> Option<[f32; 4]> {
        let [r, g, b, a] = self.background?.to_linear();
        let is_srgb = self.target().is_some_and(|it| it.format() == TextureFormat::Srgba8);
        Some(if is_srgb { [r * a, g * a, b * a, a] } else { [r, g, b, a] })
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
    pub fn draws(&self, view: usize) -> impl Iterator<Item = (&Mesh, &Effect, Instance)> {
        self.lists_of(view).flat_map(|it| it.draws).filter_map(|draw| {
            let pair = self.draws.pair_numbers[draw] as usize;
            Some((
                self.meshes().get(pair)?,
                &self.effects()[pair],
                Instance(self.draws.instances[draw]),
            ))
        })
    }

    /// How many sprites the view with this index has.
    pub fn sprite_count(&self, view: usize) -> usize {
        self.lists_of(view).map(|it| it.sprites.len()).sum()
    }

    /// The views in the order that they run: those of textures, and then the window's.
    pub(crate) fn run_order(&self) -> impl Iterator<Item = usize> {
        let of = |is_window| {
            (0..self.views.len()).filter(move |&it| self.views[it].targets.is_window() == is_window)
        };
        of(false).chain(of(true))
    }

    /// The lists that a view draws, in order. A view that is not there has none.
    pub(crate) fn lists_of(&self, view: usize) -> impl Iterator<Item = List> + Clone {
        let numbers = self.views.get(view).map_or(0..0, |it| it.lists.clone());
        numbers.map(|it| self.list(self.view_lists[it as usize] as usize))
    }

    /// Each list runs up to where the next begins.
    fn list(&self, number: usize) -> List {
        let start = self.list_starts[number];
        let end = self.list_starts.get(number + 1).copied().unwrap_or(self.lengths());
        let [draws, sprites, frozen] = [0, 1, 2].map(|n| start[n]..end[n]);
        List { draws, sprites, frozen }
    }

    fn lengths(&self) -> [usize; 3] {
        [self.draws.len(), self.sprites.records.len(), self.frozen.len()]
    }

    /// All of its draws and its sprites, frozen ones too.
    pub(crate) fn counts(&self) -> (usize, usize) {
        let [draws, sprites, frozen] = self.lengths().map(|end| 0..end);
        self.counts_in(List { draws, sprites, frozen })
    }

    /// The same, in the list that is taking draws.
    pub(super) fn open_counts(&self) -> (usize, usize) {
        self.counts_in(self.list(self.list_starts.len() - 1))
    }

    fn counts_in(&self, List { draws, sprites, frozen }: List) -> (usize, usize) {
        let frozen = self.frozen[frozen].iter().map(FrozenDraw::layout);
        frozen.fold((draws.len(), sprites.len()), |all, it| (all.0 + it.draws, all.1 + it.sprites))
    }

    /// Begins a list, and adds a view that draws it.
    pub(super) fn push_view(&mut self, view: SnapshotView) {
        let first = self.view_lists.len() as u32;
        self.view_lists.push(self.list_starts.len() as u32);
        self.list_starts.push(self.lengths());
        self.views.push(SnapshotView { lists: first..first + 1, ..view });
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

    /// Tells whoever is still waiting that no answer will come. The render thread drops no handle: the
    /// last one takes the store's lock, and each count is in the application thread's cache.
    pub(crate) fn drop_requests(&mut self) {
        self.screenshots.clear();
        self.texture_reads.clear();
        self.pool_reads.clear();
        self.captures.clear();
    }

    /// Lets go of the frame's handles, and keeps the storage.
    pub(crate) fn clear(&mut self) {
        self.drop_requests();
        self.draws.clear();
        self.frozen.clear();
        self.transients.clear();
        self.sprites.clear();
        self.list_starts.clear();
        self.view_lists.clear();
        self.views.clear();
        self.lights.clear();
        self.read_textures.clear();
    }
}
