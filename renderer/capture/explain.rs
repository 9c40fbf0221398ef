//! Which draws made a pixel, and which made none. The GPU is asked, so the answers hold whatever
//! the shaders do.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::errors::error;
use super::format::{Capture, Contents, Items};
use super::hidden_geometry;
use super::hidden_reason::{CullTest, HiddenReason};
use super::replay::{Replay, snapshot_of};
use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::frame::{Objects, Snapshot};
use crate::renderer::math::{Color, Region, Size};
use crate::renderer::plan::Outcome;
use crate::renderer::records::Phases;
use crate::renderer::resources::{ChangeLog, Resources};
use crate::renderer::vulkan::{Backend, Host, Ignores, Item, ProbePass, ProbeTest, Prober};

/// An item's number must fit three bytes of a pixel.
const MAX_ITEMS: usize = (1 << 24) - 1;

/// Each asks for less than the one before. What it lets through says what stopped an item.
const STOPS: [(ProbeTest, Ignores, HiddenReason); 4] = [
    (ProbeTest::Colors, Ignores::Depth, HiddenReason::Behind),
    (ProbeTest::Colors, Ignores::Stencil, HiddenReason::Stencil),
    (ProbeTest::Exists, Ignores::Stencil, HiddenReason::Transparent),
    (ProbeTest::Exists, Ignores::Facing, HiddenReason::FacingAway),
];

/// A draw or a sprite of a [`Capture`], and what became of it. A resource with no label is called by
/// its number, as `#3`, and an effect by its fragment shader or its kind of material.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExplainedDraw {
    /// The source file of its call, unless that came before the capture was asked for.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// `"draw"` or `"sprite"`.
    pub kind: &'static str,
    /// Its view, from 0, as they were begun.
    pub view: usize,
    /// The texture that the view draws into, or `None` for the window.
    pub target: Option<String>,
    /// The scene or the frozen queue that holds it, if one does and it is opaque or a sprite.
    pub queue: Option<String>,
    /// Its place among the draws, or the sprites, of that queue, or else of the view that it was submitted in.
    pub index: usize,
    /// A draw's mesh. Transient geometry has none.
    pub mesh: Option<String>,
    /// A sprite's texture. A shape or a glyph has none.
    pub texture: Option<String>,
    /// Its effect. A plain sprite has none.
    pub effect: Option<String>,
    /// Why it does not show, or `None` if it does.
    pub hidden: Option<HiddenReason>,
    /// For an object of a scene, the test by which the GPU left it out, if it did.
    pub culled_by: Option<CullTest>,
    /// For one that it drew, its level of detail, from 0 for the finest.
    pub level_of_detail: Option<usize>,
}

impl Capture {
    /// The draws and sprites that cover the middle of a pixel. First come those that show, the
    /// topmost first, and then those that are [behind](HiddenReason::Behind) or fail the
    /// [stencil test](HiddenReason::Stencil), the last drawn first. A fragment that is discarded or fully transparent covers nothing.
    ///
    /// After the window's come those of each target of the window's size, as for a post effect.
    /// `config` chooses the GPU.
    pub fn explain(&self, [x, y]: [u32; 2], config: &Config) -> Result<Vec<ExplainedDraw>> {
        let size = self.size();
        if x >= size.width || y >= size.height {
            return Err(error(format!("the pixel {x},{y} is outside the picture of {size}")));
        }
        let mut found = Vec::new();
        self.with_history(config, |history, views| {
            let targets = &history.snapshot.views[views[0]].targets;
            if targets.is_window() || targets.colors[0].as_ref().is_some_and(|it| it.size() == size)
            {
                history.narrow(views, Some(Region::new(x as i32, y as i32, 1, 1)));
                let (order, shown) = history.shown(views)?;
                let mut causes = FxHashMap::from_iter(shown.into_iter().map(|it| (it, None)));
                self.find_causes(history, views, &STOPS[..2], (order.len(), &mut causes))?;
                let all = order.iter().rev().filter_map(|it| Some((*it, *causes.get(it)?)));
                let mut all = Vec::from_iter(all);
                all.sort_by_key(|it| it.1.is_some());
                let all = all.into_iter();
                found.push(Vec::from_iter(
                    all.filter_map(|(item, why)| history.describe(item, why)),
                ));
            }
            Ok(())
        })?;
        Ok(found.into_iter().rev().flatten().collect())
    }

    /// The draws and sprites that leave no pixel in their view's picture, each with why.
    pub fn explain_hidden(&self, config: &Config) -> Result<Vec<ExplainedDraw>> {
        let mut found = Vec::new();
        self.with_history(config, |history, views| {
            history.narrow(views, None);
            let (order, shown) = history.shown(views)?;
            let mut causes = FxHashMap::from_iter(shown.into_iter().map(|it| (it, None)));
            self.find_causes(history, views, &STOPS, (order.len(), &mut causes))?;
            for (item, is_in_layers) in
                views.iter().flat_map(|&view| items_of(&history.snapshot, view))
            {
                let Some(Origin { items, index, .. }) = history.find(item) else { continue };
                let view = &history.snapshot.views[item.view];
                let area = view.area(history.size(views));
                let by_arithmetic = || {
                    Some(match item.is_sprite {
                        _ if !is_in_layers => HiddenReason::OtherLayer,
                        true => {
                            let offset = item.scene.map(|it| history.snapshot.scenes[it].offset);
                            hidden_geometry::sprite(
                                &items.sprites[index],
                                offset.unwrap_or_default(),
                                view,
                                area,
                            )
                        }
                        false => {
                            hidden_geometry::draw(history.contents, &items.draws[index], view, area)
                        }
                    })
                };
                if let Some(cause) = causes.get(&item).copied().unwrap_or_else(by_arithmetic) {
                    found.extend(history.describe(item, Some(cause)));
                }
            }
            Ok(())
        })?;
        found.sort_by_key(|it| it.view);
        Ok(found)
    }

    /// Adds to `causes` what stopped each of a pass's `count` items that it lacks, if that is one of `stops`.
    fn find_causes(
        &self,
        history: &mut PixelHistory,
        views: &[usize],
        stops: &[(ProbeTest, Ignores, HiddenReason)],
        (count, causes): (usize, &mut FxHashMap<Item, Option<HiddenReason>>),
    ) -> Result<()> {
        let has_stencil = self.0.effects.iter().any(|it| it.state.stencil.is_some());
        for &(test, ignores, cause) in stops {
            if causes.len() < count && (has_stencil || cause != HiddenReason::Stencil) {
                let hits = history.hits(views, (test, ignores), &|it| !causes.contains_key(&it))?;
                causes.extend(hits.into_iter().map(|it| (it, Some(cause))));
            }
        }
        Ok(())
    }

    /// Opens a GPU, and calls `ask` with the views of each of the capture's passes in turn.
    fn with_history(
        &self,
        config: &Config,
        mut ask: impl FnMut(&mut PixelHistory, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let host = Host::new(None, &config.clone().samples(1).deterministic(true))?;
        let mut backend = Backend::new(&host)?;
        self.size().check(backend.gpu().max_texture_size)?;
        let (resources, changes) = Resources::new(backend.gpu().clone(), &host.config);
        let mut replay = Replay::with_samples(&resources, self, false)?;
        let mut snapshot = snapshot_of(&mut replay, &resources)?;
        if snapshot.counts().0 + snapshot.counts().1 > MAX_ITEMS {
            return Err(error(format!(
                "only a frame of up to {MAX_ITEMS} draws and sprites can be explained"
            )));
        }
        let mut log = ChangeLog::default();
        changes.take_changes(&mut log, true);
        for change in log.changes.drain(..) {
            backend.apply(&change, &log.constants)?;
            change.contents().try_for_each(|(slot, source)| backend.fill_at_once(slot, &source))?;
        }

        let (order, views) = (Vec::from_iter(snapshot.run_order()), snapshot.views.clone());
        let prober = Prober::new(backend, &mut snapshot)?;
        let mut history =
            PixelHistory { contents: &self.0, starts: &replay.starts, prober, snapshot };
        let mut done = 0;
        for pass in order.chunk_by(|&a, &b| views[a].joins(&views[b])) {
            let due = history.snapshot.passes_before(&views[pass[0]]);
            history.prober.run_passes(&history.snapshot, std::mem::replace(&mut done, due)..due)?;
            if pass.iter().any(|&view| history.stored_view(view).is_some()) {
                ask(&mut history, pass)?;
                pass.iter().for_each(|&view| history.snapshot.views[view] = views[view].clone());
            }
            history.prober.draw(&history.snapshot, pass)?;
        }
        history.prober.close().and(host.close())
    }
}

struct PixelHistory<'a> {
    contents: &'a Contents,
    /// The replay's.
    starts: &'a [([u32; 3], usize)],
    prober: Prober,
    snapshot: Snapshot,
}

/// Where in the capture an item of the snapshot came from.
struct Origin<'a> {
    view: usize,
    queue: Option<u32>,
    items: &'a Items,
    index: usize,
}

impl<'a> PixelHistory<'a> {
    fn size(&self, views: &[usize]) -> Size {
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

    /// The items that are drawn, in order, and those that leave something in the picture.
    fn shown(&mut self, views: &[usize]) -> Result<(Vec<Item>, FxHashSet<Item>)> {
        let (test, asks) = (ProbeTest::Survives, &|_| false);
        let sweep = ProbePass { views, test, ignores: Ignores::Nothing, last_opaque: &[], asks };
        let result = self.prober.probe(&self.snapshot, sweep)?;
        let (order, mut last_opaque) =
            (Vec::from_iter(result.items.iter().map(|it| it.0)), result.last_opaque);
        let numbers = FxHashSet::from_iter(last_opaque.iter().filter_map(|it| it.checked_sub(1)));
        let mut shown = FxHashSet::from_iter(
            numbers.into_iter().filter_map(|it| order.get(it as usize).copied()),
        );
        if shown.len() == order.len() {
            return Ok((order, shown));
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
            (ProbeTest::Uncovered, &last_opaque[..], &|it| !shown.contains(&it));
        let result =
            self.prober.probe(&self.snapshot, ProbePass { test, last_opaque, asks, ..sweep })?;
        shown.extend(result.items.into_iter().filter_map(|(item, is_hit)| is_hit.then_some(item)));
        Ok((order, shown))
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
    fn stored_view(&self, view: usize) -> Option<usize> {
        let added = self.snapshot.views.len() - self.contents.views.len();
        Some(if view == 0 { 0 } else { view.checked_sub(added + 1)? + 1 })
    }

    fn find(&self, item: Item) -> Option<Origin<'a>> {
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

    fn describe(&self, item: Item, hidden: Option<HiddenReason>) -> Option<ExplainedDraw> {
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
fn items_of(snapshot: &Snapshot, view: usize) -> impl Iterator<Item = (Item, bool)> {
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
