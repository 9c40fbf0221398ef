//! Writes a snapshot down as a capture. It runs on the render side, just before the frame is drawn,
//! when the sources are exactly as that frame sees them.

mod items;
mod privacy;
mod resources;
mod size;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::resources::{Taker, numbers, sides};
use super::check_size;
use super::unpack::description;
use crate::renderer::data::captured::{
    self, Capture, Contents, FrozenDraw, Screen, Settings, View,
};
use crate::renderer::data::stored::Named;
use crate::renderer::data::{Camera2d, Color, Region, Result};
use crate::renderer::frame::{Snapshot, SnapshotView};
use crate::renderer::resources::{Sources, Texture};
use crate::renderer::vulkan::Backend;

pub(crate) fn take(
    snapshot: &Snapshot,
    sources: &Sources,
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
    let mut taker = Taker::new(contents, sources, backend);
    for (number, view) in snapshot.views.iter().enumerate() {
        let frozen = snapshot.frozen[snapshot.frozen_range(number)].iter().map(|frozen| {
            Ok(FrozenDraw {
                queue: taker.queue(&frozen.queue)?,
                draws_before: frozen.draws_before - view.first_draw,
                sprites_before: frozen.sprites_before - view.first_sprite,
                clip: frozen.clip.map(numbers),
            })
        });
        let frozen = frozen.collect::<Result<_>>()?;
        let (settings, items) = (taker.settings(snapshot, view)?, taker.items(snapshot, number)?);
        taker.contents.views.push(View { settings, items, frozen });
    }
    taker.contents.normalize();
    taker.add_earlier_pictures(snapshot, least_bytes)?;
    taker.contents.keep_only_shown(&taker.caches);
    taker.contents.shorten_paths();
    Ok(Capture(Arc::new(taker.contents)))
}

impl Taker<'_> {
    fn settings(&mut self, snapshot: &Snapshot, view: &SnapshotView) -> Result<Settings> {
        let mut target =
            |it: &Option<Texture>| it.as_ref().map(|it| self.texture(it.block().slot)).transpose();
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
            camera_2d: captured::Camera2d {
                center: center.map(Into::into),
                zoom,
                rotation,
                logical_size: logical_size.map(sides),
                made_for: made_for.map(sides),
                filter: Named(filter),
            },
            lights: lights.map(|it| captured::Light { place: it.place, color: it.color }).collect(),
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
