//! Finds out which draws reach which pixels. One pass of a frame is drawn from its usual plan, but an
//! item at a time, with rewritten shaders, and onto a scratch picture.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layouts::PROBE_RANGE;
use super::pass::Pass;
use super::pipeline::{self, Formats};
use super::pipelines::Pipeline;
use super::queue::Commands;
use super::readback::copy_texture;
use super::record::{self, Item, Scene};
use super::textures::GpuTexture;
use super::{Backend, Doing, barrier};
use crate::renderer::data::{
    Blend, Compare, Demand, Error, PipelineData, ProbeConstants, Result, SpriteNeeds, TextureData,
    TextureFormat,
};
use crate::renderer::frame::Snapshot;

const _: () = assert!(size_of::<ProbeConstants>() == PROBE_RANGE.size as usize);

/// One way of drawing a pass.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    /// The views of the pass.
    pub views: &'a [usize],
    pub demand: Demand,
    pub tests_depth: bool,
    pub shows_backs: bool,
    /// Where in the snapshot's tables, in words, the last opaque item of each pixel is listed.
    pub table_start: u32,
    /// The items to ask about.
    pub asks: &'a dyn Fn(Item) -> bool,
}

#[derive(Default)]
pub(crate) struct Swept {
    /// The items in the order that they are drawn, which numbers them from 1. Each has whether it
    /// was asked about and had a fragment that met the demand.
    pub items: Vec<(Item, bool)>,
    /// For each pixel, the number of the last opaque item there, or 0.
    pub last_opaque: Vec<u32>,
}

/// A back end with no samples, and the pipelines that sweeps have needed.
pub(crate) struct Prober {
    pub backend: Backend,
    pipelines: FxHashMap<(u32, SpriteNeeds, [bool; 3]), pipeline::Built>,
}

impl Prober {
    pub fn new(backend: Backend) -> Self {
        Self { backend, pipelines: FxHashMap::default() }
    }

    pub fn close(self) -> Result<()> {
        drop(self.pipelines);
        self.backend.close()
    }

    /// The passes before it are drawn as usual, so that its textures are right. Its views must
    /// clear to nothing but zeros.
    pub fn sweep(&mut self, snapshot: &Snapshot, sweep: Sweep) -> Result<Swept> {
        self.backend.uploader.flush(&mut self.backend.queue)?;
        self.backend.prepare(snapshot)?;
        self.backend.take_fault().map_or(Ok(()), Err)?;
        let writes_depth = self.swap_pipelines(snapshot, sweep)?;

        let Backend { queue, binder, geometry, frozen, textures, device, planner, streams, .. } =
            &mut self.backend;
        let (plan, streams) = (planner.latest(), &streams[0]);
        let targets = &snapshot.views[sweep.views[0]].targets;
        let size = targets.size().unwrap_or(snapshot.screen.size);
        let scratch = GpuTexture::new(device, &TextureData::target(size, TextureFormat::Rgba8))?;
        let (draws, sprites) = snapshot.counts();
        let most = (draws + sprites) as u32;
        let pool = device.queries(vk::QueryType::OCCLUSION, most)?;
        let commands = queue.begin()?;
        commands.clear_new(&scratch.image, barrier::SAMPLED);
        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { device.cmd_reset_query_pool(commands.raw, *pool, 0, most.max(1)) };

        let (items, queries) = (Vec::new(), 0);
        let width = size.width;
        let asker =
            Asker { commands: &commands, pool: *pool, sweep, width, writes_depth, items, queries };
        let asker = RefCell::new(asker);
        let each = |item, pipeline, draw: &dyn Fn()| asker.borrow_mut().ask(item, pipeline, draw);
        let (stamps, one_by_one) = (None, None);
        let scene = Scene { snapshot, plan, binder, geometry, frozen, streams, stamps, one_by_one };
        for views in plan.passes(snapshot).take_while(|&views| views != sweep.views) {
            if let Some(pass) = Pass::of(&snapshot.views[views[0]].targets, textures) {
                record::pass(&commands, &pass, views, &scene);
            }
        }
        let depth = targets.depth.as_ref().and_then(|it| textures.of(it));
        if let Some(pass) = Pass::onto(Some(&scratch), depth) {
            record::pass(
                &commands,
                &pass,
                sweep.views,
                &Scene { one_by_one: Some(&each), ..scene },
            );
        }
        let Asker { mut items, queries, .. } = asker.into_inner();
        queue.run(commands)?;

        let mut counts = vec![0_u64; queries as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        if queries > 0 {
            // SAFETY: each of these queries was ended in a submission that has finished.
            unsafe { device.get_query_pool_results(*pool, 0, &mut counts, flags) }
                .doing("counting fragments")?;
        }
        items.iter_mut().filter(|it| it.1).zip(counts).for_each(|(item, count)| item.1 = count > 0);
        let copy = |commands: &Commands, to| copy_texture(commands, scratch.image.as_ref(), 1, to);
        let pixels = self.backend.fetch(4 * size.area(), copy)?;
        let number = |&[r, g, b, _]: &[u8; 4]| u32::from_le_bytes([r, g, b, 0]);
        Ok(Swept { items, last_opaque: pixels.as_chunks().0.iter().map(number).collect() })
    }

    /// Gives the pass's batches their probing pipelines, and returns those that write depth.
    fn swap_pipelines(
        &mut self,
        snapshot: &Snapshot,
        sweep: Sweep,
    ) -> Result<FxHashSet<vk::Pipeline>> {
        let Backend { planner, binder, effects, device, .. } = &mut self.backend;
        let (plan, targets) = (planner.latest(), &snapshot.views[sweep.views[0]].targets);
        let has_color = targets.color.is_some() || targets.is_window();
        let color = Some(device.adapter.format(TextureFormat::Rgba8));
        let formats = Formats { color, samples: vk::SampleCountFlags::TYPE_1 };
        let mut writes_depth = FxHashSet::default();

        let mut swap = |family: u32, needs, pipeline: &mut Pipeline| -> Result<()> {
            let data = effects.pipelines.data(family);
            let depth_write = data.depth_write && sweep.tests_depth;
            let key = (family, needs, [has_color, sweep.tests_depth, sweep.shows_backs]);
            pipeline.raw = **match self.pipelines.entry(key) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let fragment = data.fragment.for_probing(has_color.then_some(data.blend));
                    let data = PipelineData {
                        fragment: fragment.map_err(|cause| Error::Capture { cause })?,
                        compare: if sweep.tests_depth { data.compare } else { Compare::Always },
                        depth_write,
                        two_sided: data.two_sided || sweep.shows_backs,
                        ..data.clone()
                    };
                    let (cache, layout) = (&effects.pipelines.cache.raw, pipeline.layout.pipeline);
                    // What is opaque replaces the number that is there, and the rest adds nothing.
                    let blend = Blend::Premultiplied;
                    place.insert(pipeline::build(cache, layout, (&data, blend), (formats, needs))?)
                }
            };
            writes_depth.extend(depth_write.then_some(pipeline.raw));
            Ok(())
        };
        for &view in sweep.views {
            for number in plan.views[view].clone() {
                if let Some(bound) = &mut binder.batches[number] {
                    swap(
                        plan.batches[number].state.pipeline,
                        SpriteNeeds::ALL,
                        &mut bound.pipeline,
                    )?;
                }
            }
            for number in plan.sprites.views[view].clone() {
                let batch = &plan.sprites.batches[number];
                if let Some(bound) = &mut binder.sprite_batches[number] {
                    swap(batch.effect.pipeline, batch.run.needs, &mut bound.pipeline)?;
                }
            }
        }
        Ok(writes_depth)
    }
}

struct Asker<'a> {
    commands: &'a Commands,
    pool: vk::QueryPool,
    sweep: Sweep<'a>,
    width: u32,
    writes_depth: FxHashSet<vk::Pipeline>,
    /// Each with whether it has a query.
    items: Vec<(Item, bool)>,
    queries: u32,
}

impl Asker<'_> {
    fn ask(&mut self, item: Item, pipeline: Pipeline, draw: &dyn Fn()) {
        let Self { commands, pool, sweep, width, .. } = *self;
        let is_asked = (sweep.asks)(item);
        self.items.push((item, is_asked));
        let (device, raw, number) = (commands.device(), commands.raw, self.items.len() as u32);
        let draw_with = |demand: Demand| {
            let color = (number | 0xff << 24).to_le_bytes().map(|it| f32::from(it) / 255.0);
            let (demand, start) = (demand as u32, sweep.table_start);
            let constants = ProbeConstants { color, number, demand, start, width };
            let (layout, bytes) = (pipeline.layout.pipeline, bytemuck::bytes_of(&constants));
            // SAFETY: every layout has this range.
            unsafe { device.cmd_push_constants(raw, layout, PROBE_RANGE.stage_flags, 0, bytes) };
            draw();
        };
        if is_asked {
            // SAFETY: there is a query for each item, and all have been reset.
            unsafe { device.cmd_begin_query(raw, pool, self.queries, <_>::default()) };
            draw_with(sweep.demand);
            // SAFETY: it has just begun.
            unsafe { device.cmd_end_query(raw, pool, self.queries) };
            self.queries += 1;
        }
        // Depth is written even by fragments that fall short of the demand.
        let marks_picture = sweep.tests_depth && sweep.demand == Demand::Survives;
        if marks_picture || self.writes_depth.contains(&pipeline.raw) {
            draw_with(Demand::Survives);
        }
    }
}
