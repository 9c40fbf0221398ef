//! Writes a snapshot down as a capture. It runs on the render side, just before the frame is drawn,
//! when the sources are exactly as that frame sees them.

mod items;
mod passes;
mod privacy;
mod resources;
mod size;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::resources::{CaptureWriter, numbers, sides, stored_region};
use super::errors::check_size;
use super::format::{
    self, Capture, Contents, FrozenDraw, List, Named, Run, Screen, Settings, Slot, View,
};
use super::references::place;
use super::unpack::description;
use crate::renderer::data::TextureFormat;
use crate::renderer::error::Result;
use crate::renderer::frame::{self, Frame, Readback, Request, Snapshot, SnapshotView};
use crate::renderer::math::{Camera2d, Color};
use crate::renderer::records::Phases;
use crate::renderer::resources::{Bindable, SourceCache};
use crate::renderer::shader::FIRST_VIEW_SLOT;
use crate::renderer::vulkan::Backend;

impl Frame {
    /// Asks for this frame and all that it uses, to [save](crate::Capture::save) and look into.
    ///
    /// Call it first: only the calls that follow, and queues, have their source lines written down.
    pub fn capture(&mut self) -> Readback<Capture> {
        let (readback, request) = self.readback::<Capture>();
        self.snapshot.captures.push(Box::new(request));
        self.track_lines();
        readback
    }
}

/// Those that [`Frame::capture`] made.
pub(crate) fn requests(snapshot: &Snapshot) -> impl Iterator<Item = &Request<Capture>> {
    snapshot.captures.iter().filter_map(|it| it.downcast_ref())
}

pub(crate) fn take(
    snapshot: &Snapshot,
    sources: &SourceCache,
    backend: &mut Backend,
) -> Result<Capture> {
    let least_bytes =
        size::least_bytes(snapshot, sources, backend).saturating_add(snapshot.data.len());
    check_size(least_bytes)?;
    let constants = snapshot.views[0].constants;
    let screen = Screen {
        size: sides(snapshot.screen.size),
        samples: backend.window_samples(),
        system_seconds: constants.system_seconds,
        simulation_seconds: constants.simulation_seconds,
    };
    let data = (!snapshot.data.is_empty()).then(|| snapshot.data[..].into());
    let contents =
        Contents { device: backend.device_name().into(), screen, data, ..<_>::default() };
    let mut writer = CaptureWriter::new(contents, sources, backend);
    writer.least_bytes = least_bytes;
    // Where each view's own runs start, and where the last one's end.
    let ends = snapshot.views.iter().filter_map(|view| Some(snapshot.lists_of(view).last()?.end));
    let bounds = Vec::from_iter([0].into_iter().chain(ends));
    for (number, view) in snapshot.views.iter().enumerate() {
        let view = writer.view(snapshot, view, &bounds[..number + 2])?;
        writer.contents.views.push(view);
    }
    for (number, pass) in snapshot.passes.iter().enumerate() {
        let is_after = number >= snapshot.views[pass.view as usize].passes_before as usize;
        let stored = writer.pass(snapshot, &pass.work)?;
        writer.contents.views[pass.view as usize].passes[usize::from(is_after)].push(stored);
    }
    writer.contents.normalize()?;
    writer.add_earlier_pictures(snapshot)?;
    writer.contents.shorten_paths();
    Ok(Capture(Arc::new(writer.contents)))
}

impl CaptureWriter<'_> {
    /// `bounds` are where the runs of each view up to this one start, and where its own end.
    fn view(&mut self, snapshot: &Snapshot, view: &SnapshotView, bounds: &[u32]) -> Result<View> {
        let own = bounds[bounds.len() - 2]..bounds[bounds.len() - 1];
        let (objects, runs) =
            (snapshot.objects(own.clone()), &snapshot.runs[own.start as usize..own.end as usize]);
        let first = runs[0].starts;
        let mut frozen = Vec::new();
        for it in &snapshot.scenes[objects.scenes.clone()] {
            frozen.push(FrozenDraw {
                queue: self.scene(&it.scene)?,
                has_occlusion_culling: it.has_occlusion_culling,
                draws_before: it.draws_before - first[0],
                sprites_before: it.sprites_before - first[1],
                clip: it.clip.map(numbers),
                offset: it.offset.into(),
            });
        }
        let items = self.items(snapshot, objects.clone())?;
        let run = |it: &frame::Run| Run {
            starts: [0, 1, 2].map(|n| it.starts[n] - first[n]),
            layers: it.layers,
        };
        // Only the last can be empty.
        let end = [objects.draws.end, objects.sprites.end, objects.scenes.end].map(|it| it as u32);
        let runs = Vec::from_iter(runs.iter().filter(|it| it.starts != end).map(run));
        let runs = Some(runs).filter(|it| it != &[Run::FIRST]);

        let views = &self.contents.views;
        // A list is cut where it runs from one view into the next.
        let lists = snapshot.lists_of(view).iter().flat_map(|list| {
            let owners = bounds.partition_point(|&it| it <= list.start) - 1..bounds.len() - 2;
            owners.take_while(|&owner| bounds[owner] < list.end).map(|owner| {
                let ends = [list.start.max(bounds[owner]), list.end.min(bounds[owner + 1])];
                let count = views[owner].run_count();
                List { view: owner as u32, runs: ends.map(|it| count.min(it - bounds[owner])) }
            })
        });
        let (lists, runs) =
            (lists.filter(|it| it.runs[0] < it.runs[1]).collect(), runs.unwrap_or_default());
        Ok(View {
            settings: self.settings(snapshot, view)?,
            items,
            frozen,
            runs,
            lists,
            passes: <_>::default(),
        })
    }

    fn settings(&mut self, snapshot: &Snapshot, view: &SnapshotView) -> Result<Settings> {
        let colors =
            view.targets.colors().map(|it| self.texture(it.slot())).collect::<Result<Vec<_>>>()?;
        let (inputs, region) = (view.setup(&snapshot.view_inputs).inputs, stored_region);
        let slots = inputs.into_iter().flat_map(|it| &it.slots).zip(FIRST_VIEW_SLOT..);
        let slots = slots.filter_map(|(given, number)| {
            let blank = Slot { number, ..Slot::default() };
            Some(match given.as_ref()? {
                Bindable::Texture(it) => {
                    self.texture(it.slot()).map(|it| Slot { texture: Some(it), ..blank })
                }
                Bindable::Buffer(it) => self.buffer(it.slot()).map(|it| Slot {
                    buffer: Some(it),
                    writes: true,
                    ..blank
                }),
            })
        });
        let slots = slots.collect::<Result<_>>()?;
        let Camera2d { center, zoom, rotation, logical_size, made_for, filter, blends_in_srgb } =
            view.camera_2d;
        let lights = snapshot.lights_of(view).iter();
        let (lighting_parts, lighting) = snapshot.lighting_of(view);
        Ok(Settings {
            target: colors.first().copied(),
            depth_target: view.depth_target().map(|it| self.texture(it.slot())).transpose()?,
            viewport: view.viewport.map(region),
            scissor: view.scissor.map(region),
            background: view.background.map(|Color { r, g, b, a }| [r, g, b, a]),
            clear_depth: view.depth_clear_value(),
            world_to_camera: view.constants.world_to_camera,
            camera_to_projected: view.constants.camera_to_projected,
            camera_2d: format::Camera2d {
                center: center.map(Into::into),
                zoom,
                rotation,
                logical_size: logical_size.map(sides),
                made_for: made_for.map(sides),
                filter: Named(filter),
                blends_in_srgb,
            },
            lights: lights
                .map(|it| format::Light { position: it.position, color: it.color })
                .collect(),
            layers: Some(view.layers).filter(|&it| it != u32::MAX),
            more_targets: colors.into_iter().skip(1).collect(),
            clear_values: inputs
                .filter(|_| view.has_clear_values)
                .map_or(Vec::new(), |it| it.clear_values.into()),
            clear_stencil: view.clear_stencil,
            is_depth_reversed: view.constants.is_depth_reversed(),
            constants: inputs
                .filter(|it| !it.constants.is_empty())
                .map(|it| snapshot.view_constants[it.constants.clone()].into()),
            slots,
            phases: Some(view.phases).filter(|&it| it != Phases::ALL).map(|it| it.0),
            is_two_sided: view.is_two_sided,
            detail: view.detail,
            lighting_parts,
            lighting: (lighting_parts != 0).then(|| lighting.into()),
        })
    }

    /// Reads back each target that the frame uses before it has cleared all of it.
    fn add_earlier_pictures(&mut self, snapshot: &Snapshot) -> Result<()> {
        let (all, mut is_needed, mut done) = (&self.contents, FxHashMap::default(), 0);
        let textures = &all.textures;
        let mut note =
            |number, needs| _ = is_needed.entry(place(textures, number).root).or_insert(needs);
        let mut passes =
            all.views.iter().flat_map(|it| it.passes.iter().flatten().map(move |pass| (it, pass)));
        for number in snapshot.run_order() {
            let (view, stored) = (&snapshot.views[number], &all.views[number]);
            let due = snapshot.passes_before(view);
            for (owner, pass) in passes.by_ref().take(due - std::mem::replace(&mut done, due)) {
                let given = owner.settings.slots.iter().flat_map(|it| it.texture);
                all.used_by(pass).into_iter().chain(given).for_each(|it| note(it, true));
            }
            let is_whole = view.targets.size().is_some_and(|size| view.area(size) == size.into());
            for (index, target) in stored.settings.targets().enumerate() {
                let texture = &textures[target as usize];
                let clears = match texture.format.0 {
                    TextureFormat::Depth => view.depth_clear_value().is_some(),
                    TextureFormat::DepthStencil => {
                        view.depth_clear_value().and(view.clear_stencil).is_some()
                    }
                    _ => snapshot.clear_value(view, index).is_some(),
                };
                let is_all =
                    texture.part.is_none() && texture.details.is_none_or(|it| it.levels == 1);
                note(target, !(clears && is_whole && is_all));
            }
            let given = stored.settings.slots.iter().flat_map(|it| it.texture);
            all.sampled_in(stored).chain(given).for_each(|it| note(it, true));
        }
        is_needed.retain(|&number, is_needed| *is_needed && textures[number as usize].is_target);
        let bytes = is_needed.keys().map(|&it| description(&textures[it as usize]).shape.bytes());
        check_size(bytes.fold(self.least_bytes, usize::saturating_add))?;
        is_needed.into_keys().try_for_each(|number| self.fetch_texels(number))
    }
}
