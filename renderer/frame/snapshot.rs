//! Everything that one frame is: lists of draws, and the views that draw them. It is all flat arrays,
//! which are cleared and filled again.

use std::any::Any;
use std::ops::Range;
use std::panic::Location;
use std::sync::Arc;

use super::{
    ByteRequest, CallRecord, DepthClear, DrawList, EffectVersions, FramePass, PassTime, Request,
    SnapshotSprite, SpriteList, Targets, Transients, ViewInputs, ViewSetup,
};
use crate::renderer::data::{Image, Light, PoolMap, TextureData, TextureFormat};
use crate::renderer::math::{Camera2d, Color, Rect, Region, Size};
use crate::renderer::pacing::FrameTiming;
use crate::renderer::records::{FrameConstants, FrozenSprites, Instance, Phases};
use crate::renderer::resources::{Buffer, ChangeLog, Effect, Mesh, Scene, Texture};
use crate::renderer::shader::Scalar;
use crate::renderer::util::{footprint, measured};

/// The bytes of a `vec4`, in which a frame's data is counted.
pub(super) const DATA_UNIT: usize = 16;

/// A frame as plain data. [`Frame::snapshot`](crate::Frame::snapshot) shows the one being built.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// Once [sealed](Self::seal), the transient draws' meshes are numbered on from the last, and then the calls'.
    pub(crate) draws: DrawList,
    pub(crate) scenes: Vec<SceneDraw>,
    pub(crate) transients: Transients,
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) sprites: SpriteList,
    /// The slot of the built-in sprite effect, if there are sprites.
    pub(crate) sprite_effect: u32,
    /// Each lasts until the next begins. The last is taking calls.
    pub(crate) runs: Vec<Run>,
    /// The lists that the views draw, as ranges of `runs`. A view's are in order, and apart.
    pub(crate) lists: Vec<Range<u32>>,
    /// Those of views of textures, which `submit` checks.
    pub(crate) list_calls: Vec<ListCall>,
    pub(crate) views: Vec<SnapshotView>,
    pub(crate) lights: Vec<Light>,
    pub(crate) view_inputs: Vec<ViewInputs>,
    pub(crate) view_constants: Vec<u8>,
    /// What shaders read with `tf_data`. On the GPU it follows the sprites' tables.
    pub(crate) data: Vec<u8>,
    /// The dispatches and the copies, in order.
    pub(crate) passes: Vec<FramePass>,
    pub(crate) versions: EffectVersions,
    pub(crate) screenshots: Vec<Request<Image>>,
    /// One for each of `read_textures`.
    pub(crate) texture_reads: Vec<Request<TextureData>>,
    pub(crate) read_textures: Vec<Texture>,
    /// One for each of `read_buffers`.
    pub(crate) buffer_reads: Vec<Arc<dyn ByteRequest>>,
    pub(crate) read_buffers: Vec<(Buffer, Range<usize>)>,
    pub(crate) query_reads: Vec<Request<Vec<u64>>>,
    pub(crate) time_reads: Vec<Request<Vec<PassTime>>>,
    pub(crate) pool_reads: Vec<Request<PoolMap>>,
    /// Each is a `Request<Capture>`, a type that comes later in the order of imports.
    pub(crate) captures: Vec<Box<dyn Any + Send + Sync>>,
    pub(crate) screen: Screen,
    /// Once it has been submitted.
    pub(crate) timing: Option<FrameTiming>,
    /// What has happened to resources since the frame before.
    pub(crate) changes: ChangeLog,
    /// Which of the two snapshots this is.
    pub(crate) index: u8,
}
measured!(Snapshot: draws, scenes, transients, calls, sprites, sprite_effect, runs, lists,
    list_calls, views, lights, view_inputs, view_constants, data, passes, versions, screenshots,
    texture_reads, read_textures, buffer_reads, read_buffers, query_reads, time_reads, pool_reads,
    captures, screen, timing, changes, index);
footprint!(Snapshot: draws, scenes, transients, calls, sprites, runs, lists, list_calls, views,
    lights, view_inputs, view_constants, data, passes, versions, screenshots, texture_reads,
    read_textures, buffer_reads, read_buffers, query_reads, time_reads, pool_reads, captures,
    changes);

/// Objects that were submitted one after another, in one view and the same layers. They are stored
/// once, however many views draw them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// Among the draws, the sprites and the scenes.
    pub starts: [u32; 3],
    pub layers: u32,
}

/// A call of [`Frame::draw_list`](crate::Frame::draw_list).
#[derive(Debug)]
pub(crate) struct ListCall {
    pub view: usize,
    pub runs: Range<u32>,
    pub at: &'static Location<'static>,
}

/// The parts of the snapshot's arrays that some consecutive runs take.
#[derive(Clone, Debug, Default)]
pub(crate) struct Objects {
    pub draws: Range<usize>,
    pub sprites: Range<usize>,
    pub scenes: Range<usize>,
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
    pub(crate) clear_depth: DepthClear,
    pub(crate) clear_stencil: Option<u8>,
    /// Whether those of its inputs are for it. The later parts of a view share its inputs, and clear nothing.
    pub(crate) has_clear_values: bool,
    pub(crate) targets: Targets,
    pub(crate) viewport: Option<Region>,
    pub(crate) scissor: Option<Region>,
    pub(crate) camera_2d: Camera2d,
    pub(crate) layers: u32,
    pub(crate) phases: Phases,
    pub(crate) is_two_sided: bool,
    pub(crate) is_overlay: bool,
    /// If it draws a taken view, what that one would choose levels of detail by.
    pub(crate) detail: Option<[f32; 4]>,
    /// Its part of the snapshot's lists. The last of them ends with its own objects.
    pub(crate) lists: Range<u32>,
    /// Its part of the snapshot's lights.
    pub(crate) lights: Range<u32>,
    /// Its place among the snapshot's inputs, if it has any.
    pub(crate) inputs: Option<u32>,
    /// How many of the snapshot's passes run before it, unless it is the window's.
    pub(crate) passes_before: u32,
}
measured!(SnapshotView: constants, background, clear_depth, clear_stencil, has_clear_values,
    targets, viewport, scissor, camera_2d, layers, phases, is_two_sided, is_overlay, detail, lists, lights, inputs, passes_before);

/// A scene or a frozen queue in a snapshot.
#[derive(Debug)]
pub(crate) struct SceneDraw {
    pub scene: Scene,
    /// How many of them the GPU has.
    pub objects: usize,
    pub has_occlusion_culling: bool,
    /// How many draws, and how many sprites, were submitted before it.
    pub draws_before: u32,
    pub sprites_before: u32,
    pub clip: Option<Rect>,
    /// What is added to its sprites' positions.
    pub offset: glam::Vec2,
    /// Where its tables were copied to, among the frame's.
    pub first_table: u16,
}

impl SceneDraw {
    pub fn sprites(&self) -> &FrozenSprites {
        &self.scene.block().sprites
    }
}

impl SnapshotView {
    /// The matrix that takes the world to its clip space, as four columns.
    pub fn world_to_clip(&self) -> [[f32; 4]; 4] {
        self.constants.world_to_clip().to_cols_array_2d()
    }

    /// A taken view's shadow maps and depth passes do not add to its queries.
    pub(crate) fn counts_queries(&self) -> bool {
        self.detail.is_none() || self.targets.has_color()
    }

    /// The colour that it clears to, if it clears.
    pub fn background(&self) -> Option<Color> {
        self.background
    }

    /// The texture that it draws colour into, or the first of them, if that is not the window.
    pub fn target(&self) -> Option<&Texture> {
        self.targets.colors[0].as_ref()
    }

    /// The texture that it draws depth into, if any.
    pub fn depth_target(&self) -> Option<&Texture> {
        self.targets.depth.as_ref()
    }

    pub(crate) fn depth_clear_value(&self) -> Option<f32> {
        match self.clear_depth {
            DepthClear::Keep => None,
            DepthClear::Far => Some(self.constants.far_depth),
            DepthClear::To(depth) => Some(depth),
        }
    }

    /// Whether it would change one of its target textures even with nothing to draw.
    pub(crate) fn clears_target(&self) -> bool {
        let clears = |depth: &Texture| {
            self.clear_depth != DepthClear::Keep
                || self.clear_stencil.is_some() && depth.format() == TextureFormat::DepthStencil
        };
        self.background.is_some() || self.has_clear_values || self.targets.depth.iter().any(clears)
    }

    /// Whether a view that runs just after it can be in the same render pass.
    pub(crate) fn joins(&self, next: &Self) -> bool {
        self.targets == next.targets
            && (self.passes_before == next.passes_before || self.targets.is_window())
    }

    pub(crate) fn setup<'a>(&'a self, all: &'a [ViewInputs]) -> ViewSetup<'a> {
        ViewSetup { targets: &self.targets, inputs: self.inputs.map(|it| &all[it as usize]) }
    }

    /// The pixels that it may touch, on a target of this size.
    pub(crate) fn area(&self, target: Size) -> Region {
        self.viewport.into_iter().chain(self.scissor).fold(target.into(), Region::intersection)
    }
}

impl Snapshot {
    /// The meshes that the frame draws, each once, in the order that they first came.
    pub fn meshes(&self) -> &[Mesh] {
        &self.draws.meshes.handles
    }

    /// The same for its draws' effects. One comes again after a change of target, or of an effect.
    pub fn effects(&self) -> &[Effect] {
        &self.draws.effects.handles
    }

    /// The views, in the order they were begun. A frame's has at least one, and a camera that is
    /// changed after draws adds another.
    pub fn views(&self) -> &[SnapshotView] {
        &self.views
    }

    /// The draws of meshes in the view with this index, those of its lists too, as submitted. Transient geometry, draws
    /// from buffers and scenes' opaque objects are not among them. A view that is not there has none.
    pub fn draws(&self, view: usize) -> impl Iterator<Item = (&Mesh, &Effect, Instance)> {
        self.objects_of(view).flat_map(|it| it.draws).filter_map(|draw| {
            let (mesh, effect) = self.draws.handles(draw);
            Some((mesh?, effect, Instance(self.draws.instance(draw))))
        })
    }

    /// The sprites of the view with this index, as submitted. Each letter of a text is one. Frozen queues' are not among them.
    pub fn sprites(&self, view: usize) -> impl Iterator<Item = SnapshotSprite<'_>> {
        self.objects_of(view).flat_map(|it| it.sprites).map(|sprite| self.sprites.describe(sprite))
    }

    /// How many sprites the view with this index has.
    pub fn sprite_count(&self, view: usize) -> usize {
        self.objects_of(view).map(|it| it.sprites.len()).sum()
    }

    /// The views in the order that they run: those of textures, and then the window's.
    pub(crate) fn run_order(&self) -> impl Iterator<Item = usize> {
        let of = |is_window| {
            (0..self.views.len()).filter(move |&it| self.views[it].targets.is_window() == is_window)
        };
        of(false).chain(of(true))
    }

    /// How many of its dispatches and copies run before a view.
    pub(crate) fn passes_before(&self, view: &SnapshotView) -> usize {
        if view.targets.is_window() { self.passes.len() } else { view.passes_before as usize }
    }

    /// What a view draws, in the order that it was submitted. A view that is not there has nothing.
    pub(crate) fn objects_of(&self, view: usize) -> impl Iterator<Item = Objects> + Clone {
        self.views.get(view).into_iter().flat_map(|view| {
            self.lists_of(view).iter().flat_map(|runs| self.objects_in(runs.clone(), view.layers))
        })
    }

    pub(crate) fn lists_of(&self, view: &SnapshotView) -> &[Range<u32>] {
        &self.lists[view.lists.start as usize..view.lists.end as usize]
    }

    /// What these runs have in these layers.
    pub(super) fn objects_in(
        &self,
        mut runs: Range<u32>,
        layers: u32,
    ) -> impl Iterator<Item = Objects> + Clone {
        let is_seen = move |run: &u32| self.runs[*run as usize].layers & layers != 0;
        std::iter::from_fn(move || {
            let (start, last) = (runs.find(is_seen)?, runs.end);
            Some(self.objects(start..runs.find(|it| !is_seen(it)).unwrap_or(last)))
        })
    }

    pub(crate) fn objects(&self, runs: Range<u32>) -> Objects {
        let [start, end] = [runs.start, runs.end]
            .map(|run| self.runs.get(run as usize).map_or(self.lengths(), |it| it.starts));
        let [draws, sprites, scenes] = [0, 1, 2].map(|n| start[n] as usize..end[n] as usize);
        Objects { draws, sprites, scenes }
    }

    pub(crate) fn lengths(&self) -> [u32; 3] {
        [self.draws.len(), self.sprites.records.len(), self.scenes.len()].map(|it| it as u32)
    }

    /// The draws and the sprites of all its views, scenes' too.
    pub(crate) fn counts(&self) -> (usize, usize) {
        let all = self.views.iter().enumerate().flat_map(|(number, view)| {
            // Views that share a list by its phases count it once between them.
            let [draws, sprites] =
                [Phases::OPAQUE, Phases::OVERLAY].map(|it| usize::from(view.phases.meets(it)));
            self.counts_in(self.objects_of(number)).map(move |it| (draws * it.0, sprites * it.1))
        });
        all.fold((0, 0), |sum, it| (it.0.saturating_add(sum.0), it.1.saturating_add(sum.1)))
    }

    /// The same for all that the last view was given, in any layer, in parts.
    pub(super) fn counts_in_last(&self) -> impl Iterator<Item = (usize, usize)> {
        let lists = self.lists_of(&self.views[self.views.len() - 1]);
        self.counts_in(lists.iter().map(|runs| self.objects(runs.clone())))
    }

    pub(super) fn counts_in(
        &self,
        all: impl Iterator<Item = Objects>,
    ) -> impl Iterator<Item = (usize, usize)> {
        all.flat_map(|Objects { draws, sprites, scenes }| {
            self.scenes[scenes]
                .iter()
                .map(|it| (it.objects, it.sprites().count))
                .chain([(draws.len(), sprites.len())])
        })
    }

    pub(super) fn has_sprites(&self) -> bool {
        !self.sprites.records.is_empty() || self.scenes.iter().any(|it| it.sprites().count > 0)
    }

    /// Begins a run in the same layers, and adds a view that draws it.
    pub(super) fn push_view(&mut self, view: SnapshotView) {
        let (run, list) = (self.runs.len() as u32, self.lists.len() as u32);
        let layers = self.runs.last().map_or(0, |it| it.layers);
        self.runs.push(Run { starts: self.lengths(), layers });
        self.lists.push(run..run + 1);
        self.views.push(SnapshotView { lists: list..list + 1, ..view });
    }

    /// Makes the last run an empty one, and returns its number.
    pub(crate) fn split_run(&mut self) -> u32 {
        let (last, starts) = (self.runs[self.runs.len() - 1], self.lengths());
        if last.starts != starts {
            self.runs.push(Run { starts, ..last });
            self.lists.last_mut().expect("every view has a list").end += 1;
        }
        self.runs.len() as u32 - 1
    }

    pub(super) fn set_layers(&mut self, layers: u32) {
        if self.runs[self.runs.len() - 1].layers != layers {
            let run = self.split_run();
            self.runs[run as usize].layers = layers;
        }
    }

    /// Leaves a view other than the first with only its own objects, as the last of all lists.
    pub(super) fn remove_lists(&mut self, view: usize) {
        let [start, end] =
            [view - 1, view].map(|it| self.lists[self.views[it].lists.end as usize - 1].end);
        self.views[view].lists = self.lists.len() as u32..self.lists.len() as u32 + 1;
        self.lists.push(start..end);
    }

    /// Makes the view whose lists are the last draw these runs too. Lists that meet become one.
    pub(super) fn add_to_view(&mut self, view: usize, mut runs: Range<u32>) {
        let view = &mut self.views[view];
        let (first, own) = (view.lists.start as usize, &self.lists[view.lists.start as usize..]);
        let start = own.partition_point(|it| it.end < runs.start);
        let end = own.partition_point(|it| it.start <= runs.end);
        for met in self.lists.drain(first + start..first + end) {
            runs = runs.start.min(met.start)..runs.end.max(met.end);
        }
        self.lists.insert(first + start, runs);
        view.lists.end = self.lists.len() as u32;
    }

    pub(crate) fn lights_of(&self, view: &SnapshotView) -> &[Light] {
        &self.lights[view.lights.start as usize..view.lights.end as usize]
    }

    /// The parts of a view's lighting, and its constants.
    pub(crate) fn lighting_of(&self, view: &SnapshotView) -> (u8, &[u8]) {
        let inputs = view.setup(&self.view_inputs).inputs;
        inputs.map_or((0, &[]), |it| (it.lighting_parts, &self.view_constants[it.lighting.clone()]))
    }

    /// The bits that a view clears one of its colour targets to. An sRGB target gets the background multiplied by its
    /// alpha, as blending would leave it. The window has no alpha, and other formats may hold anything.
    pub(crate) fn clear_value(&self, view: &SnapshotView, target: usize) -> Option<[u32; 4]> {
        let format = view.targets.colors[target].as_ref().map(|it| it.shape().format);
        let scalar = format.map_or(Scalar::Float, TextureFormat::scalar);
        let inputs = view.inputs.filter(|_| view.has_clear_values);
        if let Some(given) =
            inputs.and_then(|it| self.view_inputs[it as usize].clear_values[target])
        {
            return Some(given.map(|value| match scalar {
                Scalar::Float => (value as f32).to_bits(),
                Scalar::Uint => value as u32,
                Scalar::Int => (value as i32).cast_unsigned(),
            }));
        }
        let [r, g, b, a] = view.background?.to_linear();
        let is_srgb = format == Some(TextureFormat::Srgba8);
        let color = if is_srgb { [r * a, g * a, b * a, a] } else { [r, g, b, a] };
        Some(if scalar == Scalar::Float { color.map(f32::to_bits) } else { [0; 4] })
    }

    /// Makes each effect pass its checks again, when it is next drawn with.
    pub(crate) fn forget_effects(&mut self) {
        self.draws.effects.forget();
        self.sprites.forget();
    }

    /// Once it is sealed, the call that a draw's mesh number stands for, if it does.
    pub(crate) fn call_of(&self, mesh: u32) -> Option<(usize, &CallRecord)> {
        let number =
            (mesh as usize).checked_sub(self.meshes().len() + self.transients.draws.len())?;
        Some((number, &self.calls[number]))
    }

    /// Numbers the transient draws' meshes and the calls, now that there will be no more others.
    pub(super) fn seal(&mut self) {
        let data_start = (self.sprites.tables.len() / DATA_UNIT) as u32;
        self.views.iter_mut().for_each(|it| it.constants.data_start = data_start);
        for (transient, number) in self.transients.draws.iter().zip(self.meshes().len() as u32..) {
            self.draws.records[transient.draw as usize].mesh = number;
        }
        let first = (self.meshes().len() + self.transients.draws.len()) as u32;
        for (call, number) in self.calls.iter_mut().zip(first..) {
            let own = std::mem::replace(&mut self.draws.records[call.draw as usize].mesh, number);
            call.mesh = Some(own).filter(|&it| it != DrawList::NONE);
        }
    }

    /// Tells whoever is still waiting that no answer will come. The render thread drops no handle: the
    /// last one takes the store's lock, and each count is in the application thread's cache.
    pub(crate) fn drop_requests(&mut self) {
        self.screenshots.clear();
        self.texture_reads.clear();
        self.buffer_reads.clear();
        self.query_reads.clear();
        self.time_reads.clear();
        self.pool_reads.clear();
        self.captures.clear();
    }

    /// Takes all the storage of one that is clear. That holds no handle, so any thread may drop it.
    pub(crate) fn take_storage(&mut self) -> Box<Self> {
        self.versions = EffectVersions::default();
        Box::new(std::mem::replace(self, Self { index: self.index, ..Self::default() }))
    }

    /// Lets go of the frame's handles, and keeps the storage.
    pub(crate) fn clear(&mut self) {
        self.drop_requests();
        self.draws.clear();
        self.scenes.clear();
        self.transients.clear();
        self.sprites.clear();
        self.runs.clear();
        self.lists.clear();
        self.list_calls.clear();
        self.views.clear();
        self.lights.clear();
        self.read_textures.clear();
        self.read_buffers.clear();
        self.calls.clear();
        self.view_inputs.clear();
        self.view_constants.clear();
        self.data.clear();
        self.passes.clear();
    }
}
