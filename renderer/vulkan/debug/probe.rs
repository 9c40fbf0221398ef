//! Finds out which draws reach which pixels. One pass of a frame is drawn from its usual plan, but an
//! item at a time, with rewritten shaders, and onto a scratch picture.
//!
//! The frame is planned once. A sweep changes none of its targets, so each pass is swept as often
//! as is needed, and then drawn once as usual for the passes that follow.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::ops::Range;

use ash::vk;
use rustc_hash::FxHashMap;

use super::{ProbeConstants, ProbeTest};
use crate::renderer::data::{
    Blend, ColorMask, Compare, Cull, OutputState, PipelineData, TextureData, TextureFormat,
};
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::frame::{Snapshot, TargetSlots};
use crate::renderer::math::Size;
use crate::renderer::plan::{Access, Outcome};
use crate::renderer::vulkan::backend::Backend;
use crate::renderer::vulkan::device::{Commands, ErrorContext};
use crate::renderer::vulkan::frame::{Bound, Item, OneByOne};
use crate::renderer::vulkan::resources::{
    BuiltPipeline, Formats, GpuTexture, PROBE_RANGE, Pipeline, Variant, build_pipeline,
};

const _: () = assert!(size_of::<ProbeConstants>() == PROBE_RANGE.size as usize);

/// A driver takes about 2 KiB for each item's query and commands, so a sweep goes in parts.
const ITEMS_AT_ONCE: usize = 1 << 15;

/// The tests that a sweep leaves out. Each leaves out those before it too.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Ignores {
    Nothing,
    Depth,
    Stencil,
    Facing,
}

/// One way of drawing a pass.
#[derive(Clone, Copy)]
pub(crate) struct ProbePass<'a> {
    /// The views of the pass, in the order that they run.
    pub views: &'a [usize],
    pub test: ProbeTest,
    pub ignores: Ignores,
    /// For [`ProbeTest::Uncovered`]: the number of each pixel's last opaque item.
    pub last_opaque: &'a [u32],
    /// The items to ask about.
    pub asks: &'a dyn Fn(Item) -> bool,
}

impl ProbePass<'_> {
    /// Whether each opaque item leaves its number in the scratch picture.
    fn marks_picture(&self) -> bool {
        self.ignores == Ignores::Nothing && self.test == ProbeTest::Survives
    }
}

#[derive(Default)]
pub(crate) struct ProbeResult {
    /// The items in the order that they are drawn, which numbers them from 1. Each has whether it
    /// was asked about and had a fragment that met the demand.
    pub items: Vec<(Item, bool)>,
    /// For each pixel, the number of the last opaque item there, or 0. Only a sweep that
    /// [marks the picture](ProbePass::marks_picture) has these.
    pub last_opaque: Vec<u32>,
}

/// A back end with no samples, the plan of one frame, and the pipelines that sweeps have needed.
pub(crate) struct Prober {
    backend: Backend,
    /// What the batches of meshes, and of sprites, bind when they are drawn as usual.
    usual: [Vec<Option<Bound>>; 2],
    /// Where in the tables, after the frame's data and in words, there is room for [`ProbePass::last_opaque`].
    table_start: u32,
    /// The first texture slot that the frame does not use.
    scratch_slot: u32,
    /// For each view, its index in the plan's sequence.
    positions: Vec<usize>,
    pipelines: FxHashMap<(u32, Variant, Formats, bool), BuiltPipeline>,
}

impl Prober {
    /// Plans the frame. From now on only its views' scissors and backgrounds may change.
    pub fn new(mut backend: Backend, snapshot: &mut Snapshot) -> Result<Self> {
        let sizes = snapshot.views.iter().filter_map(|view| view.targets.size());
        let pixels = sizes.map(Size::area).fold(snapshot.screen.size.area(), usize::max);
        let length = snapshot.sprites.tables.len() + snapshot.data.len();
        snapshot.data.resize(snapshot.data.len() + 4 * pixels, 0);
        backend.planner.scenes.outcomes = backend.cull_outcomes(snapshot)?;
        backend.uploader.flush()?;
        backend.prepare(snapshot, false)?;
        backend.take_fault().map_or(Ok(()), Err)?;
        let usual = [backend.binder.batches.clone(), backend.binder.sprite_batches.clone()];
        let mut positions = vec![0; snapshot.views.len()];
        backend
            .planner
            .latest()
            .sequence
            .iter()
            .zip(0..)
            .for_each(|(&view, index)| positions[view] = index);
        let (table_start, scratch_slot) =
            (length as u32 / 4, backend.resources.textures.0.len() as u32);
        Ok(Self {
            backend,
            usual,
            table_start,
            scratch_slot,
            positions,
            pipelines: FxHashMap::default(),
        })
    }

    /// What the GPU's culling makes of an object of a scene, if it culls that.
    pub fn outcome(&self, snapshot: &Snapshot, item: Item) -> Option<Outcome> {
        let (scenes, scene) =
            (&self.backend.planner.scenes, item.scene.filter(|_| !item.is_sprite)?);
        let position = scenes.of(snapshot, scene).buckets.positions.get(item.number as usize)?;
        scenes.outcomes.get(&(item.view, scene))?.get(*position as usize).copied()
    }

    pub fn close(self) -> Result<()> {
        drop(self.pipelines);
        self.backend.close()
    }

    /// Draws a pass as usual, so that later ones find their textures right.
    pub fn draw(&mut self, snapshot: &Snapshot, views: &[usize]) -> Result<()> {
        self.restore_pipelines(views);
        let commands = self.backend.uploader.queue.begin()?;
        self.record(&commands, snapshot, views, snapshot.views[views[0]].targets.slots(), None)?;
        self.backend.uploader.queue.run(commands)
    }

    /// Runs these of the snapshot's dispatches and copies.
    pub fn run_passes(&mut self, snapshot: &Snapshot, numbers: Range<usize>) -> Result<()> {
        let commands = self.backend.uploader.queue.begin()?;
        self.backend.schedule(snapshot, |schedule, inputs| {
            schedule.clear();
            schedule.add_work(inputs, numbers);
            schedule.resolve();
        })?;
        self.backend.recorder(&commands, snapshot, None).record();
        self.backend.uploader.queue.run(commands)
    }

    /// The passes before it must have been [drawn](Self::draw), and no later one. Its views must
    /// clear to nothing but zeros.
    pub fn probe(&mut self, snapshot: &Snapshot, sweep: ProbePass) -> Result<ProbeResult> {
        self.swap_pipelines(snapshot, sweep)?;
        let (table_start, table) = (self.table_start, bytemuck::cast_slice(sweep.last_opaque));
        // Every submission so far has finished, so none is reading the tables.
        self.backend.streams[0].tables.buffer.mapped()[4 * table_start as usize..][..table.len()]
            .copy_from_slice(table);

        let mut all = self.probe_some(snapshot, sweep, 0..ITEMS_AT_ONCE)?;
        for first in (ITEMS_AT_ONCE..all.items.len()).step_by(ITEMS_AT_ONCE) {
            let some = self.probe_some(snapshot, sweep, first..first + ITEMS_AT_ONCE)?;
            all.items.iter_mut().zip(some.items).skip(first).for_each(|(it, new)| it.1 |= new.1);
            all.last_opaque
                .iter_mut()
                .zip(some.last_opaque)
                .for_each(|(it, new)| *it = new.max(*it));
        }
        Ok(all)
    }

    /// Asks about these items alone, and of the others draws only those that leave depth or stencil for them.
    fn probe_some(
        &mut self,
        snapshot: &Snapshot,
        sweep: ProbePass,
        some: Range<usize>,
    ) -> Result<ProbeResult> {
        let table_start = self.table_start;
        let (device, targets) =
            (self.backend.uploader.device.clone(), &snapshot.views[sweep.views[0]].targets);
        let (size, most) = (
            targets.size().unwrap_or(snapshot.screen.size),
            self.count_items(sweep.views).min(ITEMS_AT_ONCE as u32),
        );
        let pool = device.queries(vk::QueryType::OCCLUSION, most)?;
        let commands = self.backend.uploader.queue.begin()?;

        // The scratch picture, and a copy of the depth target, take the two slots after the frame's own.
        let (textures, [picture, depth]) =
            (&mut self.backend.resources.textures, [self.scratch_slot, self.scratch_slot + 1]);
        let new_target =
            |format, slot| GpuTexture::new(&device, &TextureData::target(size, format), slot);
        let scratch = textures.entry(picture).insert(new_target(TextureFormat::Rgba8, picture)?);
        commands.clear_new(scratch.image.as_ref(), Access::Sampled);
        let original = targets.depth.as_ref().and_then(|it| textures.get(it.slot()));
        let copy = original.map(|it| {
            new_target(it.shape.format, depth)
                .inspect(|copy| commands.copy_to_new(it.image.as_ref(), copy.image.as_ref()))
        });
        *textures.entry(depth) = copy.transpose()?;
        let mut slots =
            TargetSlots { depth: textures.get(depth).and(Some(depth)), ..<_>::default() };
        slots.colors[0] = Some(picture);

        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { device.cmd_reset_query_pool(commands.raw, *pool, 0, most.max(1)) };
        let (width, items) = (size.width, Vec::new());
        let recorder = RefCell::new(QueryRecorder {
            commands: &commands,
            pool: *pool,
            sweep,
            table_start,
            width,
            items,
            some,
            queries: 0,
        });
        let each =
            |item, pipeline, draw: &dyn Fn()| recorder.borrow_mut().ask(item, pipeline, draw);
        self.record(&commands, snapshot, sweep.views, slots, Some(&each))?;
        let QueryRecorder { mut items, queries, .. } = recorder.into_inner();
        self.backend.uploader.queue.run(commands)?;

        let mut counts = vec![0_u64; queries as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        if queries > 0 {
            // SAFETY: each of these queries was ended in a submission that has finished.
            unsafe { device.get_query_pool_results(*pool, 0, &mut counts, flags) }
                .context("counting fragments")?;
        }
        items.iter_mut().filter(|it| it.1).zip(counts).for_each(|(item, count)| item.1 = count > 0);
        if !sweep.marks_picture() {
            return Ok(ProbeResult { items, last_opaque: Vec::new() });
        }
        let pixels = self.backend.fetch_texture(picture)?.unwrap_or_default();
        let number = |&[r, g, b, _]: &[u8; 4]| u32::from_le_bytes([r, g, b, 0]);
        Ok(ProbeResult { items, last_opaque: pixels.as_chunks().0.iter().map(number).collect() })
    }

    /// Records one pass, onto the textures in these slots.
    fn record(
        &mut self,
        commands: &Commands,
        snapshot: &Snapshot,
        views: &[usize],
        slots: TargetSlots,
        one_by_one: Option<OneByOne>,
    ) -> Result<()> {
        let start = self.positions[views[0]];
        self.backend.schedule(snapshot, |schedule, inputs| {
            schedule.clear();
            schedule.draw_to_textures(inputs, start..start + views.len(), slots);
            schedule.resolve();
        })?;
        let mut recorder = self.backend.recorder(commands, snapshot, None);
        recorder.inputs.one_by_one = one_by_one;
        recorder.record();
        Ok(())
    }

    /// The draws and sprites that the plan has for these views.
    fn count_items(&self, views: &[usize]) -> u32 {
        let plan = self.backend.planner.latest();
        let meshes = views.iter().flat_map(|&view| plan.batches_of(view));
        let sprites = views.iter().flat_map(|&view| plan.sprite_batches_of(view));
        let draws = meshes.flat_map(|batch| plan.commands_of(batch)).map(|it| it.instance_count);
        draws.chain(sprites.map(|batch| batch.run.sprites.len() as u32)).sum()
    }

    fn restore_pipelines(&mut self, views: &[usize]) {
        let (plan, binder) = (self.backend.planner.latest(), &mut self.backend.binder);
        for &view in views {
            let (meshes, sprites) = (plan.views[view].clone(), plan.sprites.views[view].clone());
            binder.batches[meshes.clone()].copy_from_slice(&self.usual[0][meshes]);
            binder.sprite_batches[sprites.clone()].copy_from_slice(&self.usual[1][sprites]);
        }
    }

    /// Gives the pass's batches their probing pipelines.
    fn swap_pipelines(&mut self, snapshot: &Snapshot, sweep: ProbePass) -> Result<()> {
        self.restore_pipelines(sweep.views);
        let Backend { planner, binder, resources, uploader, .. } = &mut self.backend;
        let (plan, pipelines) = (planner.latest(), &resources.effects.pipelines);
        let has_color = snapshot.views[sweep.views[0]].targets.has_color();
        let mut formats =
            Formats::new(&uploader.device.adapter, [TextureFormat::Rgba8].into_iter(), 1);
        formats.depth = plan.depth_formats[sweep.views[0]];

        let mut swap = |number: u32, bound: &mut Option<Bound>| -> Result<()> {
            // A depth pass changes no pixel, and would hide from the probe what its draws do.
            bound.take_if(|it| it.pipeline.variant.is_depth_pass);
            let Some(Bound { pipeline, .. }) = bound else { return Ok(()) };
            let state = &mut pipeline.state;
            if sweep.ignores >= Ignores::Depth {
                (state.compare, state.depth_write) = (Some(Compare::Always), false);
            }
            state.stencil.take_if(|_| sweep.ignores >= Ignores::Stencil);
            state.cull = if sweep.ignores >= Ignores::Facing { Cull::None } else { state.cull };
            pipeline.raw =
                **match self.pipelines.entry((number, pipeline.variant, formats, has_color)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(entry) => {
                        let data = pipelines.data(number).for_variant(pipeline.variant);
                        let blend = match data.target_state(0) {
                            (_, ColorMask::NONE) => Blend::Opaque,
                            (blend, _) => blend,
                        };
                        let writes_color = (0..limits::MAX_COLOR_TARGETS)
                            .any(|it| data.target_state(it).1 != ColorMask::NONE);
                        let fragment =
                            data.fragment.for_probing(has_color.then_some(blend), writes_color);
                        let (blends, layout) = (data.alpha_switches(), pipeline.layout.pipeline);
                        let data = PipelineData {
                            fragment: fragment.map_err(|cause| Error::Capture { cause })?,
                            // What is opaque replaces the number that is there, and the rest adds nothing.
                            blend: Blend::Premultiplied,
                            output: OutputState::default(),
                            ..data
                        };
                        entry.insert(build_pipeline(
                            &pipelines.cache.raw,
                            layout,
                            (&data, blends),
                            (formats, pipeline.variant),
                        )?)
                    }
                };
            Ok(())
        };
        for &view in sweep.views {
            for number in plan.views[view].clone() {
                swap(plan.batches[number].state.pipeline, &mut binder.batches[number])?;
            }
            for number in plan.sprites.views[view].clone() {
                let batch = &plan.sprites.batches[number];
                swap(batch.effect.pipeline, &mut binder.sprite_batches[number])?;
            }
        }
        Ok(())
    }
}

struct QueryRecorder<'a> {
    commands: &'a Commands,
    pool: vk::QueryPool,
    sweep: ProbePass<'a>,
    table_start: u32,
    width: u32,
    /// Each with whether it has a query.
    items: Vec<(Item, bool)>,
    some: Range<usize>,
    queries: u32,
}

impl QueryRecorder<'_> {
    fn ask(&mut self, item: Item, pipeline: Pipeline, draw: &dyn Fn()) {
        let Self { commands, pool, sweep, table_start, width, .. } = *self;
        let (is_among, is_earlier) =
            (self.some.contains(&self.items.len()), self.items.len() < self.some.end);
        let is_asked = is_among && (sweep.asks)(item);
        self.items.push((item, is_asked));
        let (device, raw, number) = (commands.device(), commands.raw, self.items.len() as u32);
        let draw_with = |test: ProbeTest| {
            let color = (number | 0xff << 24).to_le_bytes().map(|it| f32::from(it) / 255.0);
            let (test, start) = (test as u32, table_start);
            let constants = ProbeConstants { color, number, test, start, width };
            let (layout, bytes) = (pipeline.layout.pipeline, bytemuck::bytes_of(&constants));
            // SAFETY: every layout has this range.
            unsafe { device.cmd_push_constants(raw, layout, PROBE_RANGE.stage_flags, 0, bytes) };
            draw();
        };
        let stencil = pipeline.state.stencil;
        if is_asked {
            // Only the second draw may change the stencil.
            stencil
                .iter()
                .for_each(|sides| commands.set_stencil(Some(sides.map(|it| it.write_mask(0)))));
            // SAFETY: there is a query for each item, and all have been reset.
            unsafe { device.cmd_begin_query(raw, pool, self.queries, <_>::default()) };
            draw_with(sweep.test);
            // SAFETY: it has just begun.
            unsafe { device.cmd_end_query(raw, pool, self.queries) };
            self.queries += 1;
            stencil.iter().for_each(|_| commands.set_stencil(stencil));
        }
        // Depth is written even by fragments that fall short of the demand.
        if is_among && sweep.marks_picture()
            || is_earlier && (pipeline.state.depth_write || stencil.is_some())
        {
            draw_with(ProbeTest::Survives);
        }
    }
}
