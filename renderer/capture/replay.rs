//! Draws a capture again, by making the calls that its game made.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;

use super::errors::error;
use super::format::{self, Capture, Contents, Draw, Items, Run, Settings};
use super::lists::RunItems;
use super::references::List;
use super::replay_passes::region;
use super::reuse::Reuse;
use super::unpack::Unpacked;
use crate::renderer::data::Light;
use crate::renderer::error::{DrawError, Result};
use crate::renderer::frame::{DrawList, DrawQueue, Frame, Snapshot, SpriteDraw, SpriteList, View};
use crate::renderer::math::{Camera, Camera2d, Rect, Region, Size, Transform};
use crate::renderer::records::Phases;
use crate::renderer::records::{Quad, Shading, Shape};
use crate::renderer::resources::{Bindable, Resources, Scene};
use crate::renderer::shader::{FIRST_LIGHTING_SLOT, FIRST_VIEW_BUFFER_SLOT, FIRST_VIEW_SLOT};

/// One frame's resources, and the calls that draw it.
pub(super) struct FrameCalls {
    contents: Arc<Contents>,
    /// Among the frames of its file.
    place: usize,
    pub all: Unpacked,
    queues: Vec<Scene>,
    /// For each view, where its draws, sprites and frozen queues started in the last frame, and its part of `runs`.
    pub(super) starts: Vec<([u32; 3], usize)>,
    /// The frame's number for each run of each view, and for the end of the view.
    runs: Vec<u32>,
}

/// A frame, or a queue.
trait Sink {
    fn add(&mut self, all: &Unpacked, draw: &Draw);
    fn add_sprite(&mut self, draw: SpriteDraw, clip: Option<Rect>);
    /// Its draws and its sprites, and whether it notes their lines.
    fn lists(&mut self) -> (&mut DrawList, &mut SpriteList, bool);
}

impl FrameCalls {
    /// It shares with `last`, another frame of the same file, the resources that they have in common.
    pub fn new(
        resources: &Resources,
        capture: &Capture,
        has_samples: bool,
        last: Option<&Self>,
    ) -> Result<Self> {
        let (contents, place) = (&capture.0, capture.1.as_ref().map_or(0, |it| it.1));
        let mut reuse = Reuse::new(contents, last.map(|it| (&*it.contents, it.place < place)));
        let all =
            Unpacked::new(resources, contents, has_samples, (&mut reuse, last.map(|it| &it.all)))?;
        let (queues, starts, runs) = Default::default();
        let mut replay = Self { contents: contents.clone(), place, all, queues, starts, runs };
        replay.check()?;
        for (number, format::Queue { label, items, is_scene }) in contents.queues.iter().enumerate()
        {
            let known =
                reuse.find(List::Queue, number).filter(|_| reuse.has_all_of(items)).zip(last);
            let scene =
                known.map(|(place, last)| Ok(last.queues[place].clone())).unwrap_or_else(|| {
                    let mut queue = DrawQueue::new();
                    queue.label = label.as_deref().map(Into::into);
                    replay.add(&mut queue, &items.draws, &items.sprites);
                    queue.make_scene(resources, !is_scene)
                });
            replay.queues.push(scene?);
        }
        Ok(replay)
    }

    pub(super) fn size(&self) -> Size {
        self.contents.screen.size.into()
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        let contents = self.contents.clone();
        let fit = Fit::new(self.size(), frame.size());
        self.starts.clear();
        self.runs.clear();
        frame.places_passes = false;
        contents.data.iter().for_each(|it| _ = frame.add_data(&it[..]));
        self.all.restore_by_copies(frame);
        let restoring_passes = frame.snapshot.passes.len() as u32;
        for (number, view) in contents.views.iter().enumerate() {
            self.begin(frame, &view.settings, fit, number == 0);
            let [before, after] = &view.passes;
            before.iter().for_each(|pass| self.all.add_pass(frame, pass));
            let Snapshot { views, passes, .. } = &mut frame.snapshot;
            views.last_mut().into_iter().for_each(|it| it.passes_before = passes.len() as u32);
            after.iter().for_each(|pass| self.all.add_pass(frame, pass));
            for &format::List { view, runs } in &view.lists {
                let [start, end] =
                    runs.map(|it| self.runs[self.starts[view as usize].1 + it as usize]);
                frame.draw_list(frame.list_of(start..end));
            }
            self.starts.push((frame.snapshot.lengths(), self.runs.len()));
            for RunItems { draws, sprites, frozen, run } in view.runs(0..view.run_count()) {
                self.runs.push(frame.snapshot.split_run());
                frame.set_layers(run.layers);
                let mut done = (0, 0);
                for frozen in frozen {
                    let until = (
                        (frozen.draws_before - run.starts[0]) as usize,
                        (frozen.sprites_before - run.starts[1]) as usize,
                    );
                    self.add(frame, &draws[done.0..until.0], &sprites[done.1..until.1]);
                    frame.set_clip(frozen.clip.map(Into::into));
                    let scene = &self.queues[frozen.queue as usize];
                    scene.set_occlusion_culling(frozen.has_occlusion_culling);
                    if let Err(cause) = frame.join_scene(scene, "scene", frozen.offset.into()) {
                        frame.report_error(cause);
                    }
                    done = until;
                }
                self.add(frame, &draws[done.0..], &sprites[done.1..]);
            }
            self.runs.push(frame.snapshot.split_run());
            frame.set_layers(Run::FIRST.layers);
            // The first view is the window's, so these still run before all the others.
            if number == 0 {
                self.all.restore_by_draws(frame, restoring_passes);
            }
        }
        self.all.restorers.retain(|it| it.0);
        frame.places_passes = true;
        frame.set_time(contents.screen.system_seconds, contents.screen.simulation_seconds);
    }

    fn begin(&self, frame: &mut Frame, settings: &Settings, fit: Option<Fit>, is_first: bool) {
        let (mut viewport, mut scissor) =
            (settings.viewport.map(region), settings.scissor.map(region));
        let format::Camera2d {
            center,
            zoom,
            rotation,
            logical_size,
            made_for,
            filter,
            blends_in_srgb,
        } = settings.camera_2d;
        let (center, filter) = (center.map(Into::into), filter.0);
        let [logical_size, made_for] = [logical_size, made_for].map(|it| it.map(Size::from));
        let mut camera_2d =
            Camera2d { center, zoom, rotation, logical_size, made_for, filter, blends_in_srgb };
        if let Some(fit) = fit.filter(|_| settings.is_window()) {
            let original = viewport.unwrap_or(self.size().into());
            camera_2d.made_for = made_for.or(Some(original.size()).filter(|it| !it.is_empty()));
            let within = scissor.into_iter().fold(self.size().into(), Region::intersection);
            (viewport, scissor) = (Some(fit.apply(original)), Some(fit.apply(within)));
        }

        if let Some(background) = settings.background.filter(|_| is_first) {
            frame.set_background(background);
        }
        if !is_first || fit.is_some() {
            let texture = |number: u32| &self.all.textures[number as usize];
            let mut view = View::new()
                .clear_depth(settings.clear_depth)
                .clear_stencil(settings.clear_stencil)
                .targets(settings.target.iter().chain(&settings.more_targets).copied().map(texture))
                .layers(settings.layers.unwrap_or(u32::MAX));
            for (value, target) in settings.clear_values.iter().zip(0..) {
                view = value.iter().fold(view, |view, &value| view.clear_target(target, value));
            }
            view = settings.depth_target.map(texture).into_iter().fold(view, View::depth_target);
            view = viewport.into_iter().fold(view, View::viewport);
            view = scissor.into_iter().fold(view, View::scissor);
            frame.begin_view(settings.background.into_iter().fold(view, View::background));
        }
        let camera = Camera::from_matrices(settings.world_to_camera, settings.camera_to_projected);
        frame.set_camera(camera.taken_as(settings.is_depth_reversed));
        settings.constants.iter().for_each(|it| frame.set_view_constants(&it[..]));
        let view = &mut frame.parts_mut()[0];
        (view.phases, view.is_two_sided) =
            (settings.phases.map_or(Phases::ALL, Phases), settings.is_two_sided);
        (view.detail, view.is_overlay) = (settings.detail, settings.is_overlay);
        if let Some(constants) = &settings.lighting {
            let texture =
                |n| settings.slots.iter().find(|it| it.number == FIRST_LIGHTING_SLOT + n)?.texture;
            let textures = [0, 1, 2, 3].map(|n| Some(&self.all.textures[texture(n)? as usize]));
            frame.set_view_lighting(settings.lighting_parts, &constants[..], textures);
        }
        for slot in settings.slots.iter().filter(|it| it.number < FIRST_LIGHTING_SLOT) {
            match self.all.bindable(slot) {
                Some(Bindable::Texture(it)) => {
                    frame.set_view_texture(slot.number.wrapping_sub(FIRST_VIEW_SLOT), &it)
                }
                Some(Bindable::Buffer(it)) => {
                    frame.set_view_buffer(slot.number.wrapping_sub(FIRST_VIEW_BUFFER_SLOT), &it)
                }
                None => {}
            }
        }
        frame.set_camera_2d(camera_2d);
        for &format::Light { position, color } in &settings.lights {
            frame.add_light(Light { position, color });
        }
    }

    fn add(&self, sink: &mut impl Sink, draws: &[Draw], sprites: &[format::Sprite]) {
        let line = |number: Option<u32>| Some(self.all.lines[number? as usize]);
        for draw in draws {
            let index = sink.lists().0.len();
            sink.add(&self.all, draw);
            let (list, _, tracks_lines) = sink.lists();
            draw.values.iter().for_each(|values| list.set_values(index, values));
            if tracks_lines {
                list.lines.set(index, line(draw.line));
            }
        }
        for sprite in sprites {
            let format::Sprite { corner, edges, source, tint, layer, .. } = *sprite;
            let (stored, material) = (
                &self.contents.materials[sprite.material as usize],
                &self.all.materials[sprite.material as usize],
            );
            let (quad, mut draw) = (
                Quad { corner, edges, source, tint },
                SpriteDraw::new(material.sprite.as_ref(), Vec2::ZERO),
            );
            (draw.recorded, draw.outline) = (Some(&quad), material.outline.as_ref());
            draw.flags |= if stored.is_shape { Shading::SHAPE } else { 0 };
            draw = material.gradient.iter().fold(draw, SpriteDraw::gradient);
            draw =
                draw.layer(layer).additive(stored.additive).keep_brightness(stored.keep_brightness);
            draw = material.remap.iter().fold(draw, SpriteDraw::remap);
            draw = stored.effect.map_or(draw, |it| draw.effect(&self.all.effects[it as usize]));
            let index = sink.lists().1.records.len();
            sink.add_sprite(draw, stored.clip.map(Into::into));
            if let (_, list, true) = sink.lists() {
                list.lines.set(index, line(sprite.line));
            }
        }
    }

    /// What live calls get right by their types, and a file need not.
    fn check(&self) -> Result<()> {
        let require = |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| error(rule));
        let Contents { views, queues, .. } = &*self.contents;
        let first = views.first().map(|view| &view.settings);
        let is_plain = |it: &Settings| {
            it.is_window() && it.viewport.or(it.scissor).is_none() && it.layers.is_none()
        };
        require(first.is_some_and(is_plain), "its first view is not the whole window's")?;
        let frozen = queues.iter().map(|it| (&it.items, true));
        for (Items { draws, sprites }, is_frozen) in
            views.iter().map(|it| (&it.items, false)).chain(frozen)
        {
            for draw in draws {
                let has_one = draw.mesh.is_some() != draw.transient.is_some();
                let is_plain = draw.mesh.is_some() && draw.call.is_none();
                require(
                    (has_one || draw.call.is_some()) && (is_plain || !is_frozen),
                    "a draw has no mesh",
                )?;
                draw.transient.iter().try_for_each(|it| self.all.layout_of(it).map(drop))?;
                let needed = self.all.effects[draw.effect as usize].value_bytes();
                if let Some(given) =
                    draw.values.as_ref().map(|it| it.len()).filter(|&it| it != needed)
                {
                    return Err(error(DrawError::ValueSize {
                        needed,
                        given,
                        of_type: "what it has",
                    }));
                }
            }
            for sprite in sprites {
                let stored = &self.contents.materials[sprite.material as usize];
                let is_outline = stored.is_shape && Shape::table(sprite.source).is_some();
                require(
                    is_outline == stored.outline.is_some(),
                    "a shape and its outline do not go together",
                )?;
                if stored.is_shape {
                    continue;
                }
                let [x, y, width, height] = sprite.source.map(u32::from);
                let size = self.all.materials[sprite.material as usize]
                    .sprite
                    .as_ref()
                    .map_or(Size::new(1, 1), |it| it.size);
                require(
                    x + width <= size.width && y + height <= size.height,
                    "a sprite is outside its texture",
                )?;
            }
        }
        Ok(())
    }
}

impl Sink for Frame {
    #[inline]
    fn add(&mut self, all: &Unpacked, draw: &Draw) {
        let effect = &all.effects[draw.effect as usize];
        let instance = Transform::from_rows(draw.transform).tinted_bytes(draw.tint);
        if let Some(call) = &draw.call {
            all.add_call(self, (draw, call), instance);
        } else if let Some(mesh) = draw.mesh {
            self.draw(&all.meshes[mesh as usize], effect, instance);
        } else if let Some(geometry) = &draw.transient {
            let vertices = (all.layouts[geometry.vertex_type as usize], &geometry.vertices[..]);
            self.draw_bytes(vertices, &Vec::from_iter(geometry.indices()), effect, instance.0);
        }
    }

    fn add_sprite(&mut self, draw: SpriteDraw, clip: Option<Rect>) {
        self.set_clip(clip);
        self.draw_sprite(draw);
    }

    fn lists(&mut self) -> (&mut DrawList, &mut SpriteList, bool) {
        (&mut self.snapshot.draws, &mut self.snapshot.sprites, self.tracks_lines)
    }
}

impl Sink for DrawQueue {
    fn add(&mut self, all: &Unpacked, draw: &Draw) {
        if let Some(mesh) = draw.mesh {
            let instance = Transform::from_rows(draw.transform).tinted_bytes(draw.tint);
            self.draw(&all.meshes[mesh as usize], &all.effects[draw.effect as usize], instance);
        }
    }

    fn add_sprite(&mut self, draw: SpriteDraw, clip: Option<Rect>) {
        self.set_clip(clip);
        self.draw_sprite(draw);
    }

    fn lists(&mut self) -> (&mut DrawList, &mut SpriteList, bool) {
        (&mut self.draws, &mut self.sprites, true)
    }
}

/// Takes the captured window to the middle of one of another size, keeping its shape.
#[derive(Clone, Copy)]
pub(super) struct Fit {
    scale: f32,
    corner: Vec2,
}

impl Fit {
    pub fn new(from: Size, to: Size) -> Option<Self> {
        let scale = (to.to_vec2() / from.to_vec2()).min_element();
        (from != to).then(|| Self {
            scale,
            corner: ((to.to_vec2() - scale * from.to_vec2()) / 2.0).round(),
        })
    }

    pub fn undo(self, point: Vec2) -> Vec2 {
        (point - self.corner) / self.scale
    }

    fn apply(self, region: Region) -> Region {
        let start = Vec2::new(region.x as f32, region.y as f32);
        let [start, end] = [start, start + region.size().to_vec2()]
            .map(|it| (self.corner + self.scale * it).round());
        Region::new(
            start.x as i32,
            start.y as i32,
            (end.x - start.x) as u32,
            (end.y - start.y) as u32,
        )
    }
}

/// The snapshot of a replay, with no renderer.
pub(super) fn snapshot_of(replay: &mut FrameCalls, resources: &Resources) -> Result<Snapshot> {
    let (kept, mut blank) = (Rc::new(RefCell::new(Snapshot::default())), Snapshot::default());
    blank.screen.size = replay.size();
    let sink = Rc::downgrade(&kept);
    let mut frame = Frame::new(blank, 0.0, resources, sink);
    replay.draw(&mut frame);
    frame.submit().map(|()| kept.take())
}
