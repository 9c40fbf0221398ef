//! A sprite that fills a rectangle of any size: a nine-slice panel, or a tiled pattern.

use std::ops::Range;

use glam::Vec2;

use super::sink::Sink;
use crate::{Color, DrawError, Error, Rect, Region, Result, Sprite, SpriteError, limits};

/// A sprite that fills a rectangle of any size. Its corners keep their size, and its edges and its middle stretch or repeat.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, button: &Sprite, bricks: &Sprite) -> twinframe::Result<()> {
/// let (button, wall) = (Panel::new(button, [4; 4])?, Panel::new(bricks, [0; 4])?.tiled());
/// frame.draw_panel(wall.fit([0.0, 0.0, 640.0, 360.0]).scrolled([10.0, 0.0]));
/// frame.draw_panel(button.fit([20.0, 20.0, 200.0, 40.0]).scaled(2.0));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Panel {
    sprite: Sprite,
    borders: [u32; 4],
    is_tiled: bool,
}

/// Where and how to draw a [`Panel`]. Pass it to [`Canvas::draw_panel`](crate::Canvas::draw_panel).
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing is drawn until this is passed to `draw_panel`"]
pub struct PanelDraw<'a> {
    panel: &'a Panel,
    rect: Rect,
    scale: f32,
    scroll: Vec2,
    tint: Color,
    layer: i32,
}

impl Panel {
    /// `borders` are the texels at its left, top, right and bottom that keep their size. They must leave a middle.
    pub fn new(sprite: &Sprite, borders: [u32; 4]) -> Result<Self> {
        let ([left, top, right, bottom], picture) = (borders, sprite.size());
        if left.saturating_add(right) >= picture.width
            || top.saturating_add(bottom) >= picture.height
        {
            return Err(Error::sprite("a panel", SpriteError::Borders { borders, picture }));
        }
        Ok(Self { sprite: sprite.clone(), borders, is_tiled: false })
    }

    /// Makes its edges and its middle repeat, and not stretch.
    #[must_use]
    pub fn tiled(self) -> Self {
        Self { is_tiled: true, ..self }
    }

    /// A draw of it that fills a rectangle. Where that is smaller than its borders, they shrink.
    pub fn fit(&self, rect: impl Into<Rect>) -> PanelDraw<'_> {
        PanelDraw {
            panel: self,
            rect: rect.into(),
            scale: 1.0,
            scroll: Vec2::ZERO,
            tint: Color::WHITE,
            layer: 0,
        }
    }
}

/// Along one axis: some texels, and where they go.
type Slice = (Range<u32>, Range<f32>);

impl PanelDraw<'_> {
    /// Multiplies the size of its texels. The rectangle stays as it is.
    pub fn scaled(self, factor: f32) -> Self {
        Self { scale: self.scale * factor, ..self }
    }

    /// Moves the pattern of a tiled one by so much.
    pub fn scrolled(self, by: impl Into<[f32; 2]>) -> Self {
        Self { scroll: by.into().into(), ..self }
    }

    /// As [`SpriteDraw::tinted`](crate::SpriteDraw::tinted).
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into(), ..self }
    }

    /// As [`SpriteDraw::layer`](crate::SpriteDraw::layer).
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    #[track_caller]
    pub(super) fn draw(self, canvas: &mut (impl Sink + ?Sized)) {
        let (Rect { x, y, width, height }, size) = (self.rect, self.panel.sprite.size());
        let [left, top, right, bottom] = self.panel.borders;
        let middle =
            Vec2::new((size.width - left - right) as f32, (size.height - top - bottom) as f32);
        let tiles = (Vec2::new(width, height) / (middle * self.scale) + 1.0).element_product();
        let is_finite =
            (x + y + width + height + self.scale + self.scroll.element_sum()).is_finite();
        if !is_finite
            || self.scale <= 0.0
            || self.panel.is_tiled && tiles > limits::MAX_TILES as f32
        {
            return canvas.refuse(DrawError::Sprite(
                "a panel's numbers must be finite, its scale above 0, and its tiles within `limits::MAX_TILES`",
            ));
        } else if width <= 0.0 || height <= 0.0 {
            return;
        }
        for (rows, ys) in self.slices(size.height, [top, bottom], y..y + height, self.scroll.y) {
            for (columns, xs) in self.slices(size.width, [left, right], x..x + width, self.scroll.x)
            {
                let region = Region::new(
                    columns.start as i32,
                    rows.start as i32,
                    columns.len() as u32,
                    rows.len() as u32,
                );
                let part = self.panel.sprite.part(region).expect("slices are within the sprite");
                let place = [xs.start, ys.start, xs.end - xs.start, ys.end - ys.start];
                canvas.put(part.fit(place).tinted(self.tint).layer(self.layer));
            }
        }
    }

    fn slices(
        &self,
        texels: u32,
        [before, after]: [u32; 2],
        all: Range<f32>,
        scroll: f32,
    ) -> impl Iterator<Item = Slice> {
        let border = self.scale.min((all.end - all.start) / (before + after).max(1) as f32);
        let (start, end) = (all.start + border * before as f32, all.end - border * after as f32);
        let (scale, count) = (self.scale, (texels - before - after) as f32);
        let first = start - (-scroll).rem_euclid(count * scale);
        let tiles =
            if self.panel.is_tiled { ((end - first) / (count * scale)).ceil() as u32 } else { 0 };
        let tiled = (0..tiles).flat_map(move |tile| {
            let place = move |texel: f32| {
                (first + (tile as f32 * count + texel) * scale).clamp(start, end.max(start))
            };
            let [from, to] = [start, end]
                .map(|it| ((it - first) / scale - tile as f32 * count).clamp(0.0, count));
            // A texel that the edge cuts is a slice of its own, so that no other is squeezed.
            let cuts = [from.floor(), from.ceil(), to.floor().max(from.ceil()), to.ceil()];
            (0..3).map(move |n| {
                (
                    before + cuts[n] as u32..before + cuts[n + 1] as u32,
                    place(cuts[n])..place(cuts[n + 1]),
                )
            })
        });
        let stretched = (!self.panel.is_tiled).then_some((before..texels - after, start..end));
        let borders = [(0..before, all.start..start), (texels - after..texels, end..all.end)];
        borders
            .into_iter()
            .chain(stretched)
            .chain(tiled)
            .filter(|(texels, place)| !texels.is_empty() && !place.is_empty())
    }
}
