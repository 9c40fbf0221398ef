//! Writes a snapshot down as a capture. It runs on the render side, just before the frame is drawn,
//! when the sources are exactly as that frame sees them.

mod items;
mod privacy;
mod resources;
mod size;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::resources::{CaptureWriter, numbers, sides};
use super::errors::check_size;
use super::format::{
    self, Capture, Contents, FrozenDraw, List, Named, Run, Screen, Settings, View,
};
use super::unpack::description;
use crate::renderer::error::Result;
use crate::renderer::frame::{self, Frame, Readback, Request, Snapshot, SnapshotView};
use crate::renderer::math::{Camera2d, Color, Region};
use crate::renderer::resources::{SourceCache, Texture};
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
    let least_bytes = size::least_bytes(snapshot, sources, backend);
    check_size(least_bytes)?;
    let constants = snapshot.views[0].constants;
    let screen = Screen {
        size: sides(snapshot.screen.size),
        samples: backend.window_samples(),
        system_seconds: constants.system_seconds,
        simulation_seconds: constants.simulation_seconds,
    };
    let contents = Contents { device: backend.device_name().into(), screen, ..<_>::default() };
    let mut writer = CaptureWriter::new(contents, sources, backend);
    // Where each view's own runs start, and where the last one's end.
    let ends = snapshot.views.iter().filter_map(|view| Some(snapshot.lists_of(view).last()?.end));
    let bounds = Vec::from_iter([0].into_iter().chain(ends));
    for (number, view) in snapshot.views.iter().enumerate() {
        let view = writer.view(snapshot, view, &bounds[..number + 2])?;
        writer.contents.views.push(view);
    }
    writer.contents.normalize()?;
    writer.add_earlier_pictures(snapshot, least_bytes)?;
    writer.contents.keep_only_shown(&writer.caches);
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
        for it in &snapshot.frozen[objects.frozen.clone()] {
            frozen.push(FrozenDraw {
                queue: self.queue(&it.queue)?,
                draws_before: it.draws_before - first[0],
                sprites_before: it.sprites_before - first[1],
                clip: it.clip.map(numbers),
            });
        }
        let items = self.items(snapshot, objects.clone())?;
        let run = |it: &frame::Run| Run {
            starts: [0, 1, 2].map(|n| it.starts[n] - first[n]),
            layers: it.layers,
        };
        // Only the last can be empty.
        let end = [objects.draws.end, objects.sprites.end, objects.frozen.end].map(|it| it as u32);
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
        Ok(View { settings: self.settings(snapshot, view)?, items, frozen, runs, lists })
    }

    fn settings(&mut self, snapshot: &Snapshot, view: &SnapshotView) -> Result<Settings> {
        let mut target =
            |it: &Option<Texture>| it.as_ref().map(|it| self.texture(it.slot())).transpose();
        let region = |Region { x, y, width, height }| (x, y, width, height);
        let Camera2d { center, zoom, rotation, logical_size, made_for, filter } = view.camera_2d;
        let lights = snapshot.lights_of(view).iter();
        Ok(Settings {
            target: target(&view.targets.color)?,
            depth_target: target(&view.targets.depth)?,
            viewport: view.viewport.map(region),
            scissor: view.scissor.map(region),
            background: view.background.map(|Color { r, g, b, a }| [r, g, b, a]),
            clear_depth: view.clear_depth,
            world_to_camera: view.constants.world_to_camera,
            camera_to_projected: view.constants.camera_to_projected,
            camera_2d: format::Camera2d {
                center: center.map(Into::into),
                zoom,
                rotation,
                logical_size: logical_size.map(sides),
                made_for: made_for.map(sides),
                filter: Named(filter),
            },
            lights: lights
                .map(|it| format::Light { position: it.position, color: it.color })
                .collect(),
            layers: Some(view.layers).filter(|&it| it != u32::MAX),
        })
    }

    /// Reads back each target that the frame uses before it has cleared all of it.
    fn add_earlier_pictures(&mut self, snapshot: &Snapshot, other_bytes: usize) -> Result<()> {
        let mut is_needed = FxHashMap::default();
        for number in snapshot.run_order() {
            let (view, stored) = (&snapshot.views[number], &self.contents.views[number]);
            let is_whole = view.targets.size().is_some_and(|size| view.area(size) == size.into());
            let Settings { target, depth_target, background, clear_depth, .. } = stored.settings;
            let drawn = [(target, background.is_some()), (depth_target, clear_depth.is_some())];
            for (texture, clears) in drawn {
                texture
                    .into_iter()
                    .for_each(|it| _ = is_needed.entry(it).or_insert(!(clears && is_whole)));
            }
            self.contents.sampled_in(stored).for_each(|it| _ = is_needed.entry(it).or_insert(true));
        }
        let textures = &self.contents.textures;
        is_needed.retain(|&number, is_needed| *is_needed && textures[number as usize].is_target);
        let bytes = is_needed.keys().map(|&it| description(&textures[it as usize]).shape.bytes());
        check_size(bytes.fold(other_bytes, usize::saturating_add))?;
        is_needed.into_keys().try_for_each(|number| self.fetch_texels(number))
    }
}
