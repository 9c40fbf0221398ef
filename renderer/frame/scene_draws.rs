//! The calls that add a scene, or a frozen queue, to a frame.

use glam::Vec2;

use super::{Frame, SceneDraw, Snapshot, check_scene};
use crate::renderer::error::DrawError;
use crate::renderer::records::Instance;
use crate::renderer::resources::{Check, FrozenQueue, Scene, SceneBlock};

impl Frame {
    /// Draws a scene as it is now, in the current view. Other views see it through [a list](Self::draw_list). A later call in
    /// the same frame shows its opaque objects as the first did.
    ///
    /// Its opaque objects cost the CPU nothing unless they have changed. They see their effects' constants as those are
    /// when the frame is submitted. The others join the view's own draws, at the cost of a [`draw`](Self::draw) each.
    #[track_caller]
    pub fn draw_scene(&mut self, scene: &Scene) {
        if let Err(cause) = self.join_scene(scene, "scene", Vec2::ZERO) {
            self.report_about(cause, [scene.label(), None]);
        }
    }

    /// The same for a frozen queue. Each layer of its sprites takes one place in that layer.
    #[track_caller]
    pub fn draw_frozen(&mut self, queue: &FrozenQueue) {
        self.draw_frozen_at(queue, Vec2::ZERO);
    }

    /// The same with its sprites moved by `offset`, as a layer of a map is for parallax. The queue must hold no meshes.
    #[track_caller]
    pub fn draw_frozen_at(&mut self, queue: &FrozenQueue, offset: impl Into<[f32; 2]>) {
        if let Err(cause) = self.join_scene(&queue.0, "frozen queue", offset.into().into()) {
            self.report_about(cause, [queue.label(), None]);
        }
    }

    #[track_caller]
    pub(crate) fn join_scene(&mut self, scene: &Scene, kind: &'static str, offset: Vec2) -> Check {
        let SceneBlock { owner, slot, objects, sprites: frozen_sprites, .. } = scene.block();
        if !owner.is(&self.resources) {
            return Err(DrawError::ForeignHandle(kind));
        }
        check_scene(scene, &self.view().targets)?;
        let mut objects = objects.lock();
        if offset != Vec2::ZERO
            && !(offset.is_finite() && objects.on_gpu == 0 && objects.ordered().next().is_none())
        {
            return Err(DrawError::Sprite(
                "an offset must be finite, and its queue must hold no meshes",
            ));
        }
        // The GPU has one state of it for the whole frame.
        if objects.last_frame.replace(self.serial) != Some(self.serial)
            && let Err(error) = objects.send_edits(owner, *slot)
        {
            self.first_error.get_or_insert(error);
        }
        let Snapshot { draws, sprites, scenes, .. } = &mut self.snapshot;
        scenes.push(SceneDraw {
            first_table: sprites.frozen_tables(*slot, &frozen_sprites.tables)?,
            scene: scene.clone(),
            objects: objects.on_gpu,
            has_occlusion_culling: objects.has_occlusion_culling,
            draws_before: draws.len() as u32,
            sprites_before: sprites.records.len() as u32,
            clip: sprites.clip,
            offset,
        });
        for object in objects.ordered() {
            let draw = self.snapshot.draws.len();
            self.draw(object.mesh, object.effect, Instance(object.instance));
            object.values.into_iter().for_each(|it| self.snapshot.draws.set_values(draw, it));
            if self.tracks_lines {
                self.snapshot.draws.lines.set(draw, objects.lines.lock()[object.line as usize]);
            }
        }
        Ok(())
    }
}
