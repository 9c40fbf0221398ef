//! Finds out which draws reach which pixels. One pass of a frame is drawn from its usual plan, but an
//! item at a time, with rewritten shaders, and onto a scratch picture.
//!
//! The frame is planned once. A sweep changes none of its targets, so each pass is swept as often
//! as is needed, and then drawn once as usual for the passes that follow.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use ash::vk;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::Bound;
use super::image::{self, ImageRef};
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
    Blend, Compare, Demand, Error, PipelineData, ProbeConstants, Result, Size, SpriteNeeds,
    TextureData, TextureFormat,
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
    /// For [`Demand::Uncovered`]: the number of each pixel's last opaque item.
    pub last_opaque: &'a [u32],
    /// The items to ask about.
    pub asks: &'a dyn Fn(Item) -> bool,
}

impl Sweep<'_> {
    /// Whether each opaque item leaves its number in the scratch picture.
    fn marks_picture(&self) -> bool {
        self.tests_depth && self.demand == Demand::Survives
    }
}

#[derive(Default)]
pub(crate) struct Swept {
    /// The items in the order that they are drawn, which numbers them from 1. Each has whether it
    /// was asked about and had a fragment that met the demand.
    pub items: Vec<(Item, bool)>,
    /// For each pixel, the number of the last opaque item there, or 0. Only a sweep that
    /// [marks the picture](Sweep::marks_picture) has these.
    pub last_opaque: Vec<u32>,
}

/// A back end with no samples, the plan of one frame, and the pipelines that sweeps have needed.
pub(crate) struct Prober {
    backend: Backend,
    /// What the batches of meshes, and of sprites, bind when they are drawn as usual.
    usual: [Vec<Option<Bound>>; 2],
    /// Where in the tables, in words, there is room for [`Sweep::last_opaque`].
    table_start: u32,
    pipelines: FxHashMap<(u32, SpriteNeeds, [bool; 3]), pipeline::Built>,
}

impl Prober {
    /// Plans the frame. From now on only its views' scissors and backgrounds may change.
    pub fn new(mut backend: Backend, snapshot: &mut Snapshot) -> Result<Self> {
        let sizes = snapshot.views.iter().filter_map(|view| view.targets.size());
        let pixels = sizes.map(Size::area).fold(snapshot.screen.size.area(), usize::max);
        let length = snapshot.sprites.tables.len();
        snapshot.sprites.tables.resize(length + 4 * pixels, 0);
        backend.uploader.flush(&mut backend.queue)?;
        backend.prepare(snapshot)?;
        backend.take_fault().map_or(Ok(()), Err)?;
        let usual = [backend.binder.batches.clone(), backend.binder.sprite_batches.clone()];
        Ok(Self { backend, usual, table_start: length as u32 / 4, pipelines: FxHashMap::default() })
    }

    pub fn close(self) -> Result<()> {
        drop(self.pipelines);
        self.backend.close()
    }

    /// Draws a pass as usual, so that later ones find their textures right.
    pub fn draw(&mut self, snapshot: &Snapshot, views: &[usize]) -> Result<()> {
        let Backend { planner, binder, .. } = &mut self.backend;
        for &view in views {
            let plan = planner.latest();
            let (meshes, sprites) = (plan.views[view].clone(), plan.sprites.views[view].clone());
            binder.batches[meshes.clone()].copy_from_slice(&self.usual[0][meshes]);
            binder.sprite_batches[sprites.clone()].copy_from_slice(&self.usual[1][sprites]);
        }
        let commands = self.backend.queue.begin()?;
        if let Some(pass) = Pass::of(&snapshot.views[views[0]].targets, &self.backend.textures) {
            record::pass(&commands, &pass, views, &self.scene(snapshot));
        }
        self.backend.queue.run(commands)
    }

    /// The passes before it must have been [drawn](Self::draw), and no later one. Its views must
    /// clear to nothing but zeros.
    pub fn sweep(&mut self, snapshot: &Snapshot, sweep: Sweep) -> Result<Swept> {
        let writes_depth = self.swap_pipelines(snapshot, sweep)?;
        let (table_start, table) = (self.table_start, bytemuck::cast_slice(sweep.last_opaque));
        // Every submission so far has finished, so none is reading the tables.
        self.backend.streams[0].tables.buffer.mapped()[4 * table_start as usize..][..table.len()]
            .copy_from_slice(table);

        let (device, targets) =
            (self.backend.device.clone(), &snapshot.views[sweep.views[0]].targets);
        let size = targets.size().unwrap_or(snapshot.screen.size);
        let new_target = |format| GpuTexture::new(&device, &TextureData::target(size, format));
        let scratch = new_target(TextureFormat::Rgba8)?;
        let depth = targets.depth.as_ref().filter(|_| sweep.tests_depth);
        let depth = depth.and_then(|it| Some(self.backend.textures.of(it)?.image.as_ref()));
        let scratch_depth = depth.map(|_| new_target(TextureFormat::Depth)).transpose()?;
        let most = self.count_items(sweep.views);
        let pool = device.queries(vk::QueryType::OCCLUSION, most)?;

        let commands = self.backend.queue.begin()?;
        commands.clear_new(&scratch.image, barrier::SAMPLED);
        if let Some((from, to)) = depth.zip(scratch_depth.as_ref()) {
            copy_to_new(&commands, from, to.image.as_ref());
        }
        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { device.cmd_reset_query_pool(commands.raw, *pool, 0, most.max(1)) };
        let asker = RefCell::new(Asker {
            commands: &commands,
            pool: *pool,
            sweep,
            table_start,
            width: size.width,
            writes_depth,
            items: Vec::new(),
            queries: 0,
        });
        let each = |item, pipeline, draw: &dyn Fn()| asker.borrow_mut().ask(item, pipeline, draw);
        if let Some(pass) = Pass::onto(Some(&scratch), scratch_depth.as_ref()) {
            let scene = Scene { one_by_one: Some(&each), ..self.scene(snapshot) };
            record::pass(&commands, &pass, sweep.views, &scene);
        }
        let Asker { mut items, queries, .. } = asker.into_inner();
        self.backend.queue.run(commands)?;

        let mut counts = vec![0_u64; queries as usize];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        if queries > 0 {
            // SAFETY: each of these queries was ended in a submission that has finished.
            unsafe { device.get_query_pool_results(*pool, 0, &mut counts, flags) }
                .doing("counting fragments")?;
        }
        items.iter_mut().filter(|it| it.1).zip(counts).for_each(|(item, count)| item.1 = count > 0);
        if !sweep.marks_picture() {
            return Ok(Swept { items, last_opaque: Vec::new() });
        }
        let copy = |commands: &Commands, to| copy_texture(commands, scratch.image.as_ref(), 1, to);
        let pixels = self.backend.fetch(4 * size.area(), copy)?;
        let number = |&[r, g, b, _]: &[u8; 4]| u32::from_le_bytes([r, g, b, 0]);
        Ok(Swept { items, last_opaque: pixels.as_chunks().0.iter().map(number).collect() })
    }

    fn scene<'a>(&'a self, snapshot: &'a Snapshot) -> Scene<'a> {
        let Backend { binder, geometry, frozen, planner, streams, .. } = &self.backend;
        let (plan, streams) = (planner.latest(), &streams[0]);
        Scene { snapshot, plan, binder, geometry, frozen, streams, stamps: None, one_by_one: None }
    }

    /// The draws and sprites that the plan has for these views.
    fn count_items(&self, views: &[usize]) -> u32 {
        let plan = self.backend.planner.latest();
        let meshes = views.iter().flat_map(|&view| &plan.batches[plan.views[view].clone()]);
        let sprites =
            views.iter().flat_map(|&view| &plan.sprites.batches[plan.sprites.views[view].clone()]);
        let draws = meshes.flat_map(|batch| plan.commands_of(batch)).map(|it| it.instance_count);
        draws.chain(sprites.map(|batch| batch.run.sprites.len() as u32)).sum()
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

/// Copies the top level of a texture to a new one of its size and format. Both are left ready to
/// be sampled.
fn copy_to_new(commands: &Commands, from: ImageRef, to: ImageRef) {
    use barrier::{COPY_FROM, COPY_TO, NEW, SAMPLED};
    let region = vk::ImageCopy::default()
        .src_subresource(from.top())
        .dst_subresource(to.top())
        .extent(image::extent(from.size).into());
    commands.transition(from, SAMPLED, COPY_FROM);
    commands.transition(to, NEW, COPY_TO);
    let (device, raw) = (commands.device(), commands.raw);
    // SAFETY: the images are alike, and have just been put in these layouts.
    unsafe {
        device.cmd_copy_image(
            raw,
            from.image,
            COPY_FROM.layout,
            to.image,
            COPY_TO.layout,
            &[region],
        )
    };
    commands.transition(from, COPY_FROM, SAMPLED);
    commands.transition(to, COPY_TO, SAMPLED);
}

struct Asker<'a> {
    commands: &'a Commands,
    pool: vk::QueryPool,
    sweep: Sweep<'a>,
    table_start: u32,
    width: u32,
    writes_depth: FxHashSet<vk::Pipeline>,
    /// Each with whether it has a query.
    items: Vec<(Item, bool)>,
    queries: u32,
}

impl Asker<'_> {
    fn ask(&mut self, item: Item, pipeline: Pipeline, draw: &dyn Fn()) {
        let Self { commands, pool, sweep, table_start, width, .. } = *self;
        let is_asked = (sweep.asks)(item);
        self.items.push((item, is_asked));
        let (device, raw, number) = (commands.device(), commands.raw, self.items.len() as u32);
        let draw_with = |demand: Demand| {
            let color = (number | 0xff << 24).to_le_bytes().map(|it| f32::from(it) / 255.0);
            let (demand, start) = (demand as u32, table_start);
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
        if sweep.marks_picture() || self.writes_depth.contains(&pipeline.raw) {
            draw_with(Demand::Survives);
        }
    }
}
