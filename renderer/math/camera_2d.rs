//! The camera of sprites.

use glam::{Affine2, Vec2};

use super::{Filter, Rect, Region, Size};

/// Where sprites land in a view. By default a unit is a pixel, from the top left, with Y down.
///
/// ```
/// # use twinframe::Camera2d;
/// let camera = Camera2d::new().logical_size([320, 180]).look_at([500.0, 90.0]);
/// // In a window of 1280x800 each unit is 4 pixels, with a bar of 40 above and below.
/// assert_eq!(camera.to_world([0.0, 40.0], [1280, 800]), [340.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Camera2d {
    pub(crate) center: Option<Vec2>,
    pub(crate) zoom: f32,
    pub(crate) rotation: f32,
    pub(crate) logical_size: Option<Size>,
    /// It shows what a view of this size would, enlarged. That is for a replay at another size.
    pub(crate) made_for: Option<Size>,
    pub(crate) filter: Filter,
    pub(crate) blends_in_srgb: bool,
}

impl Camera2d {
    /// The default camera.
    pub const fn new() -> Self {
        Self {
            center: None,
            zoom: 1.0,
            rotation: 0.0,
            logical_size: None,
            made_for: None,
            filter: Filter::Linear,
            blends_in_srgb: false,
        }
    }

    /// Puts this point in the middle of the view, and zooms and turns about it. Without it,
    /// 0, 0 stays at the top left.
    pub fn look_at(self, point: impl Into<[f32; 2]>) -> Self {
        Self { center: Some(point.into().into()), ..self }
    }

    /// How many times larger things look.
    pub fn zoom(self, zoom: f32) -> Self {
        Self { zoom, ..self }
    }

    /// Turns the camera clockwise, so that the world seems to turn the other way.
    pub fn rotated(self, radians: f32) -> Self {
        Self { rotation: radians, ..self }
    }

    /// For pixel art: shows a screen of this size, enlarged by the largest whole number that fits,
    /// centred, and cut off at its edges. A view that is too small shows it shrunk. This also
    /// sets the [filter](Self::filter) to `Nearest`.
    pub fn logical_size(self, size: impl Into<Size>) -> Self {
        Self { logical_size: Some(size.into()), filter: Filter::Nearest, ..self }
    }

    /// How sprites are scaled: `Linear` at first. A texture that is `Nearest` itself always is.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Whether sprites are blended as sRGB numbers, as image editors and browsers blend them, and not as light. Half-clear
    /// black over white is then 128, and not 187. The view's target must be the window, or one `Srgba8` texture.
    pub fn blend_in_srgb(self, blends_in_srgb: bool) -> Self {
        Self { blends_in_srgb, ..self }
    }

    /// What is under a pixel, such as the mouse's, in a view of this size.
    pub fn to_world(&self, pixel: impl Into<[f32; 2]>, view: impl Into<Size>) -> [f32; 2] {
        self.world_to_pixels(view.into()).inverse().transform_point2(pixel.into().into()).into()
    }

    /// The pixel at which a point of the world shows, in a view of this size.
    pub fn to_screen(&self, point: impl Into<[f32; 2]>, view: impl Into<Size>) -> [f32; 2] {
        self.world_to_pixels(view.into()).transform_point2(point.into().into()).into()
    }

    /// A rectangle of the world that holds all that a view of this size shows. Use it to draw only
    /// those tiles of a large map.
    pub fn visible(&self, view: impl Into<Size>) -> Rect {
        let view = view.into();
        let (corner, size, _) = self.screen(view);
        let [min, max] =
            transformed_box([corner, corner + size], self.world_to_pixels(view).inverse());
        Rect::new(min.x, min.y, max.x - min.x, max.y - min.y)
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let is_finite = self.center.is_none_or(Vec2::is_finite) && self.rotation.is_finite();
        Err(if !(self.zoom > 0.0 && self.zoom.is_finite()) {
            "its zoom must be above 0"
        } else if !is_finite {
            "its centre and its rotation must be finite"
        } else if self.logical_size.into_iter().chain(self.made_for).any(Size::is_empty) {
            "its logical size must not be empty"
        } else {
            return Ok(());
        })
    }

    /// The corner and the size, in pixels, of the part of the view that is used, and its scale.
    fn screen(&self, view: Size) -> (Vec2, Vec2, f32) {
        if let Some(other) = self.made_for {
            let (corner, size, scale) = Self { made_for: None, ..*self }.screen(other);
            let times = (view.to_vec2() / other.to_vec2()).max_element();
            return (times * corner, times * size, times * scale);
        }
        let view = view.to_vec2();
        let Some(logical) = self.logical_size.map(Size::to_vec2) else {
            return (Vec2::ZERO, view, 1.0);
        };
        let fit = (view / logical).min_element();
        let scale = if fit < 1.0 { fit } else { fit.floor() };
        (((view - scale * logical) / 2.0).floor().max(Vec2::ZERO), scale * logical, scale)
    }

    pub(crate) fn world_to_pixels(&self, view: Size) -> Affine2 {
        let (corner, size, scale) = self.screen(view);
        // The middle is a whole unit, so that an odd size does not blur every sprite.
        let middle = self.center.map_or(Vec2::ZERO, |_| (size / scale / 2.0).floor() * scale);
        let scale = Vec2::splat(scale * self.zoom);
        Affine2::from_scale_angle_translation(scale, -self.rotation, corner + middle)
            * Affine2::from_translation(-self.center.unwrap_or_default())
    }

    /// The pixels of a view in which sprites with this clip show. Under a turned camera it is the upright box round them.
    pub(crate) fn scissor(&self, clip: Option<Rect>, view: Size) -> Region {
        let (corner, size, _) = self.screen(view);
        let mut edges = [corner, corner + size];
        if let Some(clip) = clip {
            let [min, max] = transformed_box(clip.corners(), self.world_to_pixels(view));
            edges = [edges[0].max(min).min(edges[1]), edges[1].min(max)];
        }
        // A pixel is in if its middle is.
        let [min, max] = edges.map(|edge| (edge - 0.5).ceil());
        Region::new(min.x as i32, min.y as i32, (max.x - min.x) as u32, (max.y - min.y) as u32)
    }
}

impl Default for Camera2d {
    fn default() -> Self {
        Self::new()
    }
}

/// The lowest and highest corner of the box round a moved rectangle.
fn transformed_box([min, max]: [Vec2; 2], by: Affine2) -> [Vec2; 2] {
    let corners =
        [min, max, min.with_x(max.x), max.with_x(min.x)].map(|it| by.transform_point2(it));
    [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_logical_screen_is_enlarged_by_a_whole_number_or_else_shrunk() {
        let camera = Camera2d::new().logical_size([100, 50]);
        assert_eq!(camera.scissor(None, Size::new(399, 201)), Region::new(49, 25, 300, 150));
        assert_eq!(camera.scissor(None, Size::new(50, 50)), Region::new(0, 12, 50, 25));
        assert!(
            Vec2::from(camera.to_world([52.0, 31.0], [399, 201]))
                .abs_diff_eq(Vec2::new(1.0, 2.0), 1e-4)
        );
    }

    #[test]
    fn the_mouse_maps_back_to_what_is_visible() {
        let mut rng = fastrand::Rng::with_seed(31);
        for _ in 0..200 {
            let camera = Camera2d::new().look_at([90.0 * rng.f32(), -7.0]).zoom(0.2 + rng.f32());
            let camera = camera.rotated(6.0 * rng.f32()).logical_size([64, 48]);
            let view = Size::new(rng.u32(64..900), rng.u32(48..900));
            let pixel = view.to_vec2() / 2.0 + 20.0 * Vec2::new(rng.f32(), -rng.f32());
            let point = camera.to_world(pixel, view);
            assert!(pixel.abs_diff_eq(camera.to_screen(point, view).into(), 0.01));
            assert!(camera.visible(view).contains(point));
        }
    }
}
