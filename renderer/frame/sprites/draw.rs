//! One draw of a sprite, as it is being described.

use glam::{BVec2, IVec2, Vec2};

use super::Sprite;
use crate::renderer::data::{Gradient, Outline, Palette, Remap};
use crate::renderer::error::Label;
use crate::renderer::math::{Color, Rect};
use crate::renderer::records::{Quad, Shading, Shape};
use crate::renderer::resources::Effect;

/// Where and how to draw a sprite or a shape. Start with [`Sprite::at`], [`Sprite::fit`], [`Outline::at`] or a shape such as
/// [`circle`](Self::circle), and pass it to [`Canvas::draw_sprite`](crate::Canvas::draw_sprite).
///
/// The order of these calls does not matter.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is drawn until this is passed to `draw_sprite`"]
pub struct SpriteDraw<'a> {
    /// `None` is one white texel.
    pub(super) sprite: Option<&'a Sprite>,
    pub(super) position: Vec2,
    pub(super) offset: Vec2,
    pub(super) origin: Vec2,
    pub(super) scale: Vec2,
    /// Where the X axis points once it is turned.
    pub(super) direction: Vec2,
    pub(super) flip: BVec2,
    pub(super) tint: [u8; 4],
    pub(super) layer: i32,
    pub(crate) flags: u16,
    pub(super) shape: Shape,
    pub(crate) outline: Option<&'a Outline>,
    pub(super) gradient: Option<&'a Gradient>,
    pub(super) effect: Option<&'a Effect>,
    pub(super) palette: Option<&'a Palette>,
    pub(super) remap: Option<&'a Remap>,
    /// In a replay, where it went, in place of all that would decide that.
    pub(crate) recorded: Option<&'a Quad>,
}

impl<'a> SpriteDraw<'a> {
    #[inline]
    pub(crate) fn new(sprite: Option<&'a Sprite>, position: Vec2) -> Self {
        Self {
            sprite,
            position,
            offset: sprite.map_or(Vec2::ZERO, |sprite| IVec2::from(sprite.offset).as_vec2()),
            origin: sprite.map_or(Vec2::ZERO, |sprite| sprite.pivot),
            scale: Vec2::ONE,
            direction: Vec2::X,
            flip: BVec2::FALSE,
            tint: [255; 4],
            layer: 0,
            flags: 0,
            shape: Shape::FILLED_BOX,
            outline: None,
            gradient: None,
            effect: None,
            palette: None,
            remap: None,
            recorded: None,
        }
    }

    /// A filled rectangle, white until it is tinted. Its origin runs from 0, 0 to 1, 1.
    #[inline]
    pub fn rect(rect: impl Into<Rect>) -> Self {
        let Rect { x, y, width, height } = rect.into();
        Self::new(None, Vec2::new(x, y)).stretched([width, height])
    }

    /// A line of this width with square ends, white until it is tinted.
    #[inline]
    pub fn line(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>, width: f32) -> Self {
        let from = Vec2::from(from.into());
        let (direction, length) = (Vec2::from(to.into()) - from).normalize_and_length();
        Self { direction, ..Self::new(None, from) }.origin([0.0, 0.5]).stretched([length, width])
    }

    /// The point, in texels from the sprite's top left, that lands on the position. The sprite
    /// turns and scales about it. It starts as the sprite's [pivot](Sprite::pivot). A sprite's
    /// [offset](Sprite::offset) is added as well.
    #[inline]
    pub fn origin(self, origin: impl Into<[f32; 2]>) -> Self {
        Self { origin: origin.into().into(), ..self }
    }

    /// Makes its middle the origin.
    #[inline]
    pub fn centered(self) -> Self {
        self.origin(self.offset + self.size() / 2.0)
    }

    /// Turns it clockwise.
    #[inline]
    pub fn rotated(self, radians: f32) -> Self {
        Self { direction: Vec2::from_angle(radians).rotate(self.direction), ..self }
    }

    /// Multiplies its size.
    #[inline]
    pub fn scaled(self, factor: f32) -> Self {
        self.stretched([factor; 2])
    }

    /// Multiplies its width and its height.
    #[inline]
    pub fn stretched(self, factors: impl Into<[f32; 2]>) -> Self {
        Self { scale: self.scale * Vec2::from(factors.into()), ..self }
    }

    /// Whether to mirror its picture from left to right. It stays where it is.
    #[inline]
    pub fn flip_x(mut self, flip: bool) -> Self {
        self.flip.x = flip;
        self
    }

    /// Whether to mirror its picture from top to bottom. It stays where it is.
    #[inline]
    pub fn flip_y(mut self, flip: bool) -> Self {
        self.flip.y = flip;
        self
    }

    /// A colour that multiplies its own, and its alpha.
    #[inline]
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        let tint = tint.into();
        Self { tint: tint.to_bytes(), ..self }
            .flag(Shading::BYTE_SCALED_TINT, tint.is_byte_scaled())
    }

    /// Higher layers cover lower ones, and within a layer later draws cover earlier. It starts at 0.
    #[inline]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Whether it adds its light to what is there, as fire does, instead of covering it.
    #[inline]
    pub fn additive(self, additive: bool) -> Self {
        self.flag(Shading::ADDITIVE, additive)
    }

    /// Draws it with an effect from [`EffectData::sprite`](crate::EffectData::sprite).
    #[inline]
    pub fn effect(self, effect: &'a Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Colours its mask from this palette instead of the mask's own.
    #[inline]
    pub fn palette(self, palette: &'a Palette) -> Self {
        Self { palette: Some(palette), ..self }
    }

    /// Changes its mask's indices before they are looked up.
    #[inline]
    pub fn remap(self, remap: &'a Remap) -> Self {
        Self { remap: Some(remap), ..self }
    }

    /// Whether the palette's colours take the brightness of the pixels that they replace, so that
    /// the picture's shading shows. A brightness of 128 leaves them as they are.
    #[inline]
    pub fn keep_brightness(self, keep: bool) -> Self {
        self.flag(Shading::KEEP_BRIGHTNESS, keep)
    }

    /// Those of its texture and its effect.
    #[inline(always)]
    pub(crate) fn labels(&self) -> [Label; 2] {
        [self.sprite.and_then(|it| it.texture.label()), self.effect.and_then(Effect::label)]
    }

    #[inline]
    fn size(&self) -> Vec2 {
        match (self.sprite, self.outline.map(Outline::bounds)) {
            (Some(sprite), _) => sprite.size.to_vec2(),
            (None, Some(bounds)) => Vec2::new(bounds.width, bounds.height),
            (None, None) => Vec2::ONE,
        }
    }

    #[inline]
    pub(super) fn flag(self, flag: u16, is_on: bool) -> Self {
        Self { flags: if is_on { self.flags | flag } else { self.flags & !flag }, ..self }
    }

    #[inline(always)]
    pub(super) fn quad(&self) -> Quad {
        if let Some(quad) = self.recorded {
            return *quad;
        }
        let size = self.size();
        let (source, is_turned, trim, extent) = match self.sprite {
            Some(it) => (it.source, it.is_turned, it.corner, it.extent),
            None if self.flags & Shading::SHAPE != 0 => {
                (self.shape.source(), false, Vec2::ZERO, size)
            }
            None => ([0, 0, 1, 1], false, Vec2::ZERO, size),
        };

        // In texels from the origin: where the picture's top left goes, and how far it runs.
        let start = Vec2::select(self.flip, size - trim, trim) + self.offset - self.origin;
        let run = Vec2::select(self.flip, -extent, extent);
        let (x, y) = (self.direction * self.scale.x, self.direction.perp() * self.scale.y);
        let (corner, right, down) =
            (self.position + x * start.x + y * start.y, x * run.x, y * run.y);

        // A turned picture's bottom left is the texture's top left.
        let (corner, edges) =
            if is_turned { (corner + down, [-down, right]) } else { (corner, [right, down]) };
        Quad { corner: corner.into(), edges: edges.map(Into::into), source, tint: self.tint }
    }
}

impl Sprite {
    /// A draw of it at a position, at its own size.
    #[inline]
    pub fn at(&self, position: impl Into<[f32; 2]>) -> SpriteDraw<'_> {
        SpriteDraw::new(Some(self), position.into().into())
    }

    /// A draw of it stretched to fill a rectangle. Its offset and its pivot play no part.
    #[inline]
    pub fn fit(&self, rect: impl Into<Rect>) -> SpriteDraw<'_> {
        let Rect { x, y, width, height } = rect.into();
        let mut draw = self.at([x, y]).stretched(Vec2::new(width, height) / self.size.to_vec2());
        draw.offset = Vec2::ZERO;
        draw.origin(Vec2::ZERO)
    }
}
