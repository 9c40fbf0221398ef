//! A capture's frame on a GPU, where each of its passes can be probed in turn.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::ExplainedDraw;
use super::reason::{CullTest, HiddenReason};
use crate::renderer::capture::device::Device;
use crate::renderer::capture::errors::error;
use crate::renderer::capture::format::{Capture, Contents, Items, Settings};
use crate::renderer::capture::replay::{FrameCalls, snapshot_of};
use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::frame::{Objects, Snapshot};
use crate::renderer::math::{Color, Region, Size};
use crate::renderer::plan::Outcome;
use crate::renderer::records::Phases;
use crate::renderer::vulkan::{Host, Ignores, Item, ProbePass, ProbeTest, Prober};

/// An item's number must fit three bytes of a pixel.
const MAX_ITEMS: usize = (1 << 24) - 1;

type Stop = (ProbeTest, Ignores, HiddenReason);

/// Each asks for less than the one before. What it lets through says what stopped an item.
pub(super) const STOPS: [Stop; 4] = [
    (ProbeTest::Colors, Ignores::Depth, HiddenReason::Behind),
    (ProbeTest::Colors, Ignores::Stencil, HiddenReason::Stencil),
    (ProbeTest::Exists, Ignores::Stencil, HiddenReason::Transparent),
    (ProbeTest::Exists, Ignores::Facing, HiddenReason::FacingAway),
];

pub(super) struct PixelHistory<'a> {
    pub contents: &'a Contents,
    /// The replay's.
    starts: Vec<([u32; 3], usize)>,
    prober: Prober,
    pub snapshot: Snapshot,
    /// The snapshot's views of each render pass, in the order that they run, and without the overlay's.
    pub passes: Vec<Vec<usize>>,
    host: Host,
}

/// What the probes have found of one pass.
pub(super) struct Survey {
    /// As they are drawn.
    pub order: Vec<Item>,
    /// `None` for those that show. One that has no fragment is not here.
    pub causes: FxHashMap<Item, Option<HiddenReason>>,
    /// For each pixel, the number of its last opaque item, from 1.
    pub top: Vec<u32>,
    pub width: usize,
}

/// Where in the capture an item of the snapshot came from.
pub(super) struct Origin<'a> {
    pub view: usize,
    pub queue: Option<u32>,
    pub items: &'a Items,
    pub index: usize,
}

impl Survey {
    /// The last opaque item at a pixel.
    pub fn top(&self, [x, y]: [u32; 2]) -> Option<Item> {
        let number = self.top.get(y as usize * self.width + x as usize)?;
        self.order.get(number.checked_sub(1)? as usize).copied()
    }
}

impl<'a> PixelHistory<'a> {
    /// The capture must [stand alone](Capture::standing_alone).
    pub fn open(capture: &'a Capture, config: &Config) -> Result<Self> {
        let mut device = Device::open(config)?;
        capture.size().check(device.backend.gpu().max_texture_size)?;
        let mut calls = FrameCalls::new(&device.resources, capture, false, None)?;
        let mut snapshot = snapshot_of(&mut calls, &device.resources)?;
        if snapshot.counts().0 + snapshot.counts().1 > MAX_ITEMS {
            return Err(error(format!(
                "only a frame of up to {MAX_ITEMS} draws and sprites can be explained"
            )));
        }
        device.apply_changes()?;
        let views = &snapshot.views;
        let order = Vec::from_iter(snapshot.run_order().filter(|&it| !views[it].is_overlay));
        let passes = order.chunk_by(|&a, &b| views[a].joins(&views[b])).map(Vec::from).collect();
        let prober = Prober::new(device.backend, &mut snapshot)?;
        Ok(Self {
            contents: &capture.0,
            starts: calls.starts,
            prober,
            snapshot,
            passes,
            host: device.host,
        })
    }

    /// Calls `ask` before each of the capture's own passes, and then draws that. It can be done once.
    pub fn run(&mut self, mut ask: impl FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        let mut done = 0;
        for (number, views) in self.passes.clone().iter().enumerate() {
            let due = self.snapshot.passes_before(&self.snapshot.views[views[0]]);
            self.prober.run_passes(&self.snapshot, std::mem::replace(&mut done, due)..due)?;
            if self.settings(number).is_some() {
                ask(self, number)?;
            }
            self.prober.draw(&self.snapshot, views)?;
        }
        Ok(())
    }

    pub fn close(self) -> Result<()> {
        self.prober.close().and(self.host.close())
    }

    /// Those of a view of a pass, unless the replay added all its views.
    pub fn settings(&self, pass: usize) -> Option<&'a Settings> {
        let view = self.passes[pass].iter().find_map(|&it| self.stored_view(it))?;
        Some(&self.contents.views[view].settings)
    }

    /// Whether a pass clears the colour, or else the depth, of a pixel.
    pub fn clears(&self, pass: usize, [x, y]: [u32; 2], is_color: bool) -> bool {
        let (views, pixel) = (&self.passes[pass], Region::new(x as i32, y as i32, 1, 1));
        views.iter().map(|&it| &self.snapshot.views[it]).any(|view| {
            let clears = if is_color {
                self.snapshot.clear_value(view, 0).is_some()
            } else {
                view.depth_clear_value().is_some()
            };
            clears && view.area(self.size(views)).intersection(pixel) == pixel
        })
    }

    /// The earlier passes whose depth a pass finds at a pixel, the latest first.
    pub fn depth_passes(&self, pass: usize, pixel: [u32; 2]) -> Vec<usize> {
        let depth = |pass: usize| self.settings(pass).and_then(|it| it.depth_target);
        let mut is_cleared = depth(pass).is_none() || self.clears(pass, pixel, false);
        let earlier = (0..pass).rev().filter(|&it| depth(it) == depth(pass));
        earlier
            .take_while(|&it| !std::mem::replace(&mut is_cleared, self.clears(it, pixel, false)))
            .collect()
    }

    pub fn size(&self, views: &[usize]) -> Size {
        self.snapshot.views[views[0]].targets.size().unwrap_or(self.snapshot.screen.size)
    }

    /// Readies a pass for sweeps, of one pixel or of all.
    fn narrow(&mut self, views: &[usize], pixel: Option<Region>) {
        for &number in views {
            let clears = self.snapshot.clear_value(&self.snapshot.views[number], 0).is_some();
            let view = &mut self.snapshot.views[number];
            view.scissor = view.scissor.into_iter().chain(pixel).reduce(Region::intersection);
            view.has_clear_values = false;
            view.background = (clears && view.targets.has_color()).then_some(Color::TRANSPARENT);
        }
    }

    /// What shows of a pass, at one pixel or at all, and what stops the rest if that is one of `stops`. `covered` has the pixels that
    /// later passes overwrite.
    pub fn survey(
        &mut self,
        pass: usize,
        pixel: Option<[u32; 2]>,
        stops: &[Stop],
        covered: &[bool],
    ) -> Result<Survey> {
        let views = &self.passes[pass].clone();
        let usual = Vec::from_iter(views.iter().map(|&it| self.snapshot.views[it].clone()));
        self.narrow(views, pixel.map(|[x, y]| Region::new(x as i32, y as i32, 1, 1)));
        let mut survey = self.shown(views, covered)?;
        let has_stencil = self.contents.effects.iter().any(|it| it.state.stencil.is_some());
        for &(test, ignores, cause) in stops {
            let Survey { order, causes, .. } = &mut survey;
            if causes.len() < order.len() && (has_stencil || cause != HiddenReason::Stencil) {
                let hits = self.hits(views, (test, ignores), &|it| !causes.contains_key(&it))?;
                causes.extend(hits.into_iter().map(|it| (it, Some(cause))));
            }
        }
        views.iter().zip(usual).for_each(|(&number, view)| self.snapshot.views[number] = view);
        Ok(survey)
    }

    fn shown(&mut self, views: &[usize], covered: &[bool]) -> Result<Survey> {
        let (test, asks) = (ProbeTest::Survives, &|_| false);
        let sweep = ProbePass { views, test, ignores: Ignores::Nothing, last_opaque: &[], asks };
        let result = self.prober.probe(&self.snapshot, sweep)?;
        let (order, top) =
            (Vec::from_iter(result.items.into_iter().map(|it| it.0)), result.last_opaque);
        let mut last_opaque = top.clone();
        last_opaque.iter_mut().zip(covered).filter(|it| *it.1).for_each(|it| *it.0 = u32::MAX);
        let numbers = FxHashSet::from_iter(last_opaque.iter().filter_map(|it| it.checked_sub(1)));
        let mut causes = FxHashMap::from_iter(
            numbers.into_iter().filter_map(|it| Some((*order.get(it as usize)?, None))),
        );
        let width = self.size(views).width as usize;
        if causes.len() == order.len() {
            return Ok(Survey { order, causes, top, width });
        }

        // A clear covers all that came before its view.
        let size = self.size(views);
        for &view in views.iter().filter(|&&it| self.snapshot.views[it].background.is_some()) {
            let (first, area) = (
                order.partition_point(|it| it.view < view) as u32 + 1,
                self.snapshot.views[view].area(size),
            );
            let rows = last_opaque
                .chunks_mut(size.width as usize)
                .skip(area.y as usize)
                .take(area.height as usize);
            let pixels =
                rows.flat_map(|row| row.iter_mut().skip(area.x as usize).take(area.width as usize));
            pixels.for_each(|number| *number = first.max(*number));
        }
        let (test, last_opaque, asks) =
            (ProbeTest::Uncovered, &last_opaque[..], &|it| !causes.contains_key(&it));
        let result =
            self.prober.probe(&self.snapshot, ProbePass { test, last_opaque, asks, ..sweep })?;
        causes.extend(
            result.items.into_iter().filter_map(|(item, is_hit)| is_hit.then_some((item, None))),
        );
        Ok(Survey { order, causes, top, width })
    }

    /// Those that are asked about, and have a fragment that meets the demand without some tests.
    fn hits(
        &mut self,
        views: &[usize],
        (test, ignores): (ProbeTest, Ignores),
        asks: &dyn Fn(Item) -> bool,
    ) -> Result<FxHashSet<Item>> {
        let sweep = ProbePass { views, test, ignores, last_opaque: &[], asks };
        let items = self.prober.probe(&self.snapshot, sweep)?.items.into_iter();
        Ok(items.filter_map(|(item, is_hit)| is_hit.then_some(item)).collect())
    }

    /// A view's number in the capture. `None` for one that the replay added, after the first, to
    /// restore a target.
    pub fn stored_view(&self, view: usize) -> Option<usize> {
        let added = self.snapshot.views.len() - self.contents.views.len();
        Some(if view == 0 { 0 } else { view.checked_sub(added + 1)? + 1 })
    }

    pub fn find(&self, item: Item) -> Option<Origin<'a>> {
        let view = self.stored_view(item.view)?;
        let (kind, number) = match item.scene {
            Some(frozen) => (2, frozen as u32),
            None => (usize::from(item.is_sprite), item.number),
        };
        let owner = self.starts.partition_point(|it| it.0[kind] <= number) - 1;
        let (stored, index) =
            (&self.contents.views[owner], (number - self.starts[owner].0[kind]) as usize);
        let queue = item.scene.map(|_| stored.frozen[index].queue);
        let (items, index) = queue.map_or((&stored.items, index), |it| {
            (&self.contents.queues[it as usize].items, item.number as usize)
        });
        Some(Origin { view, queue, items, index })
    }

    pub fn describe(&self, item: Item, hidden: Option<HiddenReason>) -> Option<ExplainedDraw> {
        let (all, Origin { view, queue, items, index }) = (self.contents, self.find(item)?);
        let (line, mesh, texture, effect) = if item.is_sprite {
            let (sprite, material) =
                (&items.sprites[index], &all.materials[items.sprites[index].material as usize]);
            (sprite.line, None, material.texture, material.effect)
        } else {
            let draw = &items.draws[index];
            (draw.line, draw.mesh, None, Some(draw.effect))
        };
        let details = effect.and_then(|it| all.effects[it as usize].details.as_ref());
        let hidden = match hidden {
            Some(HiddenReason::Transparent) if details.is_some_and(|it| it.masks == [0; 8]) => {
                Some(HiddenReason::NoColor)
            }
            other => other,
        };
        let (file, line) = line.map(|it| all.lines[it as usize].clone()).unzip();
        let name =
            |label: &Option<String>, number| label.clone().unwrap_or_else(|| format!("#{number}"));
        let (culled_by, level_of_detail) = match self.prober.outcome(&self.snapshot, item) {
            Some(Outcome::OutsideFrustum) => (Some(CullTest::Frustum), None),
            Some(Outcome::Occluded) => (Some(CullTest::Occlusion), None),
            Some(Outcome::Drawn(level)) => (None, Some(level.into())),
            None => (None, None),
        };
        Some(ExplainedDraw {
            culled_by,
            level_of_detail,
            file,
            line,
            kind: if item.is_sprite { "sprite" } else { "draw" },
            view,
            target: all.target_name(&all.views[view]),
            is_depth_only: all.views[view].settings.target.is_none()
                && !all.views[view].settings.is_window(),
            queue: queue.map(|it| name(&all.queues[it as usize].label, it)),
            index,
            mesh: mesh.map(|it| name(&all.meshes[it as usize].label, it)),
            texture: texture.map(|it| all.texture_name(it)),
            effect: effect.map(|it| &all.effects[it as usize]).map(|it| {
                let shader = it.fragment_shader.map(|it| all.shaders[it as usize].name.clone());
                let material =
                    if it.parameters.as_ref().is_some_and(|it| it.unlit) { "unlit" } else { "lit" };
                it.label.clone().or(shader).unwrap_or_else(|| format!("{material} material"))
            }),
            hidden,
            pixel: None,
            hidden_by: None,
            outside: None,
        })
    }
}

fn phase_of(snapshot: &Snapshot, item: Item) -> Phases {
    match item {
        Item { is_sprite: true, .. } => Phases::OVERLAY,
        Item { scene: Some(_), .. } => Phases::OPAQUE,
        _ => snapshot.effects()[snapshot.draws.records[item.number as usize].effect as usize]
            .phase()
            .group(),
    }
}

/// All that a view was given in its phases, culled or not, each with whether it is in the view's layers.
pub(super) fn items_of(snapshot: &Snapshot, view: usize) -> impl Iterator<Item = (Item, bool)> {
    let settings = &snapshot.views[view];
    snapshot.lists_of(settings).iter().cloned().flatten().flat_map(move |run| {
        let Objects { draws, sprites, scenes } = snapshot.objects(run..run + 1);
        let is_in_layers = snapshot.runs[run as usize].layers & settings.layers != 0;
        let frozen = scenes.map(|number| {
            let scene = &snapshot.scenes[number];
            (Some(number), [0..scene.objects, 0..scene.sprites().count])
        });
        [(None, [draws, sprites])].into_iter().chain(frozen).flat_map(
            move |(scene, [draws, sprites])| {
                let all =
                    draws.map(|it| (false, it as u32)).chain(sprites.map(|it| (true, it as u32)));
                all.map(move |(is_sprite, number)| {
                    (Item { view, scene, is_sprite, number }, is_in_layers)
                })
                .filter(move |it| settings.phases.meets(phase_of(snapshot, it.0)))
            },
        )
    })
}
