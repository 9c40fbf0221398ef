//! A plan: what to draw, in order.

use std::num::NonZeroU32;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::{SpriteBatch, SpritePlan};
use crate::renderer::data::TextureFormat;
use crate::renderer::frame::Snapshot;
use crate::renderer::records::{EffectRecord, MeshRecord, Phase};
use crate::renderer::util::{footprint, measured};

/// What to draw, in order. Each level is made of runs of the level below it:
///
/// ```text
/// views      |           0           |     1     |
/// batches    |      a      |    b    |     c     |   one Vulkan command each
/// commands   | mesh | mesh |  mesh   | mesh |mesh|   one instanced draw each
/// order      |7 2 9 | 0 4  | 1 3 5 8 | 10   | 11 |   the snapshot's draws
/// ```
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// For each of the snapshot's views, its batches.
    pub views: Vec<Range<usize>>,
    /// The views in the order that they run: those of textures, and then the window's.
    pub sequence: Vec<usize>,
    /// For each view, the format of the depth attachment that its pass needs.
    pub depth_formats: Vec<Option<TextureFormat>>,
    pub batches: Vec<Batch>,
    pub commands: Vec<DrawCommand>,
    pub order: Vec<u32>,
    /// How many draws were left out for being outside their view.
    pub culled: usize,
    /// By view.
    pub jobs: Vec<SceneJob>,
    /// The objects of the scenes that the GPU does not cull: those that are drawn, and those that are left out.
    pub whole_scene_objects: usize,
    pub culled_scene_objects: usize,
    /// In each view, these come after its batches.
    pub sprites: SpritePlan,
}
footprint!(Plan: views, sequence, depth_formats, batches, commands, order, jobs, sprites);

/// The GPU culls one of the snapshot's scenes for one view.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SceneJob {
    pub view: usize,
    pub scene: usize,
    pub has_occlusion: bool,
}

/// Where a batch's instances are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Instances {
    /// They are gathered from the snapshot's draws.
    Frame,
    /// In the buffer of one of the snapshot's scenes.
    Scene(u32),
    /// One of the plan's jobs writes them, and the batch's commands too.
    Culled(u32),
}

/// Commands that need no change of state between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Batch {
    pub state: BatchState,
    pub commands: Range<u32>,
}
measured!(Batch: state, commands);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BatchState {
    pub pipeline: u32,
    pub bindings: Option<NonZeroU32>,
    pub page: u32,
    /// A mirror turns counter-clockwise triangles clockwise.
    pub mirrored: bool,
    /// Whether it writes only depth, ahead of the same draws' colours.
    pub is_depth_pass: bool,
    /// Whether it is drawn before its view, into the depths that occlusion culling tests against.
    pub is_occluder: bool,
    pub instances: Instances,
}

impl BatchState {
    pub(super) fn new(mesh: &MeshRecord, effect: &EffectRecord, mirrored: bool) -> Self {
        let EffectRecord { pipeline, bindings, .. } = *effect;
        Self {
            pipeline,
            bindings,
            page: mesh.page,
            mirrored,
            is_depth_pass: false,
            is_occluder: false,
            instances: Instances::Frame,
        }
    }

    /// What draws are grouped by. The order shows at ties in depth, so it must not depend on where the
    /// pool has put a mesh. A group that spans pages becomes several batches.
    pub(super) fn without_page(self) -> Self {
        Self { page: if self.page < MeshRecord::FIRST_CALL_PAGE { 0 } else { self.page }, ..self }
    }
}

/// One mesh drawn for a run of `Plan::order`. The GPU reads it as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct DrawCommand {
    pub index_count: u32,
    pub instance_count: u32,
    pub first_index: u32,
    pub first_vertex: u32,
    pub first_instance: u32,
}
measured!(DrawCommand: index_count, instance_count, first_index, first_vertex, first_instance);

impl DrawCommand {
    pub(super) fn new(mesh: &MeshRecord, instances: Range<u32>) -> Self {
        let MeshRecord { first_vertex, first_index, index_count, .. } = *mesh;
        let (first_instance, instance_count) = (instances.start, instances.end - instances.start);
        Self { index_count, instance_count, first_index, first_vertex, first_instance }
    }

    pub fn instances(&self) -> Range<usize> {
        self.first_instance as usize..(self.first_instance + self.instance_count) as usize
    }
}

impl Plan {
    /// The parts of `sequence` whose views share their targets, with no dispatch or copy between them.
    pub fn passes<'a>(&'a self, snapshot: &'a Snapshot) -> impl Iterator<Item = Range<usize>> {
        let runs = self.sequence.chunk_by(|&a, &b| snapshot.views[a].joins(&snapshot.views[b]));
        runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end))
    }

    pub fn batches_of(&self, view: usize) -> &[Batch] {
        &self.batches[self.views[view].clone()]
    }

    pub fn jobs_of(&self, view: usize) -> Range<usize> {
        self.jobs.partition_point(|it| it.view < view)
            ..self.jobs.partition_point(|it| it.view <= view)
    }

    pub fn sprite_batches_of(&self, view: usize) -> &[SpriteBatch] {
        &self.sprites.batches[self.sprites.views[view].clone()]
    }

    pub fn commands_of(&self, batch: &Batch) -> &[DrawCommand] {
        &self.commands[batch.commands.start as usize..batch.commands.end as usize]
    }

    pub(super) fn clear(&mut self) {
        self.sequence.clear();
        self.depth_formats.clear();
        self.views.clear();
        self.batches.clear();
        self.commands.clear();
        self.order.clear();
        self.jobs.clear();
        (self.culled, self.whole_scene_objects, self.culled_scene_objects) = (0, 0, 0);
    }

    /// Adds a command to the view being planned, merged with the one before where it can be.
    #[inline]
    pub(super) fn push(&mut self, state: BatchState, command: DrawCommand) {
        let view_start = self.view_start();
        let next = self.commands.len() as u32;
        match (self.batches[view_start..].last_mut(), self.commands.last_mut()) {
            (Some(batch), Some(last)) if batch.state == state => {
                // Within one page, its indices identify a mesh, or a part of one.
                if (last.first_index, last.index_count)
                    == (command.first_index, command.index_count)
                    && last.instances().end == command.instances().start
                {
                    last.instance_count += command.instance_count;
                    return;
                }
                batch.commands.end += 1;
            }
            _ => self.batches.push(Batch { state, commands: next..next + 1 }),
        }
        self.commands.push(command);
    }

    /// Where the batches of the view being planned start.
    #[inline]
    pub(super) fn view_start(&self) -> usize {
        self.views.last().map_or(0, |view| view.end)
    }

    pub(super) fn end_view(&mut self) {
        self.views.push(self.view_start()..self.batches.len());
    }

    /// Puts the views in order, and gives all that follow each other on the same targets the depth that one needs.
    pub(super) fn end(&mut self, snapshot: &Snapshot) {
        self.sequence.extend(snapshot.run_order());
        for pass in
            self.sequence.chunk_by(|&a, &b| snapshot.views[a].targets == snapshot.views[b].targets)
        {
            let needed = |&view: &usize| {
                let phases = self.sprite_batches_of(view).iter().flat_map(|it| it.effect.phase);
                phases.map(Phase::depth_format).chain([self.depth_formats[view]])
            };
            let target = snapshot.views[pass[0]].depth_target().map(|it| it.format());
            let format = target
                .or_else(|| pass.iter().flat_map(needed).flatten().max_by_key(|&it| it as u8));
            pass.iter().for_each(|&view| self.depth_formats[view] = format);
        }
    }
}
