//! The calls that put sprites in a frame or in a queue.

use super::{SpriteDraw, SpriteMaterial};
use crate::renderer::error::DrawError;
use crate::renderer::frame::{DrawQueue, Frame, Snapshot, ViewSetup};
use crate::renderer::math::Rect;
use crate::renderer::resources::{Resources, check_owner};

pub(crate) fn check_owners(
    material: &SpriteMaterial,
    resources: &Resources,
) -> Result<(), DrawError> {
    if material.textures[0].as_ref().is_some_and(|texture| !texture.block().owner.is(resources)) {
        return Err(DrawError::ForeignHandle("sprite"));
    }
    material.effect.iter().try_for_each(|it| check_owner(it, resources))
}

pub(crate) fn check_material(
    material: &SpriteMaterial,
    resources: &Resources,
    view: ViewSetup,
) -> Result<(), DrawError> {
    let (texture, effect) = (material.textures[0].as_ref(), material.effect.as_ref());
    check_owners(material, resources)?;
    if texture.is_some_and(|it| view.targets.overlap(it)) {
        Err(DrawError::SamplesOwnTarget)
    } else if let Some(effect) = effect {
        view.check(effect, resources)
    } else if view.interface(resources.gpu()).is_usual() {
        Ok(())
    } else {
        Err(DrawError::Sprite("the view's target has a format that cannot be blended"))
    }
}

fn check_clip(clip: Option<Rect>) -> Result<Option<Rect>, DrawError> {
    let is_finite = clip.is_none_or(|clip| clip.is_finite());
    if is_finite { Ok(clip) } else { Err(DrawError::Sprite("its clip must be finite")) }
}

impl Frame {
    /// Draws a sprite or a shape.
    ///
    /// A view's sprites cover its meshes. They are drawn by layer, and within a layer in the order of
    /// the calls.
    #[inline(always)]
    #[track_caller]
    pub fn draw_sprite(&mut self, draw: SpriteDraw<'_>) {
        if !self.is_up_to_date() {
            self.sync_effect_edits();
            if self.tracks_lines {
                self.snapshot.sprites.lines.note(self.snapshot.sprites.records.len());
            }
        }
        let Snapshot { sprites, views, view_inputs, .. } = &mut self.snapshot;
        let check = |material: &SpriteMaterial| {
            check_material(material, &self.resources, views[views.len() - 1].setup(view_inputs))
        };
        if let Err(cause) = sprites.push(draw, check) {
            self.report_about(cause, draw.labels());
        }
    }

    /// Shows the sprites that follow only within this rectangle, which is in their own units. It
    /// lasts until the next call, or the next view.
    #[track_caller]
    pub fn set_clip(&mut self, clip: Option<Rect>) {
        match check_clip(clip) {
            Ok(clip) => self.snapshot.sprites.set_clip(clip),
            Err(cause) => self.report_error(cause),
        }
    }

    /// What the current 2D camera [shows](crate::Camera2d::visible) in the current view.
    pub fn visible_2d(&self) -> Rect {
        self.view().camera_2d.visible(self.view().constants.viewport())
    }
}

impl DrawQueue {
    /// As [`Frame::draw_sprite`].
    #[inline(always)]
    #[track_caller]
    pub fn draw_sprite(&mut self, draw: SpriteDraw<'_>) {
        self.sprites.lines.note(self.sprites.records.len());
        if let Err(cause) = self.sprites.push(draw, |_| Ok(())) {
            self.report_about(cause, draw.labels());
        }
    }

    /// As [`Frame::set_clip`]. It lasts until the queue is emptied.
    #[track_caller]
    pub fn set_clip(&mut self, clip: Option<Rect>) {
        match check_clip(clip) {
            Ok(clip) => self.sprites.set_clip(clip),
            Err(cause) => self.report_error(cause),
        }
    }
}
