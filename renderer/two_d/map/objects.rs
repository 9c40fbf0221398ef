//! Draws the objects of a map that are tiles or text.

use glam::Vec2;

use super::super::{Align, Canvas, Font, TextSpan};
use super::style::LayerStyle;
use super::tiles::Tiles;
use crate::{Color, Frame, MapObject, MapShape};

pub(super) struct ObjectPainter<'a> {
    pub tiles: &'a Tiles,
    pub font: &'a Font,
    pub style: &'a LayerStyle,
    pub seconds: f64,
}

impl ObjectPainter<'_> {
    /// `position` is in the map's pixels.
    #[track_caller]
    pub fn draw(&self, frame: &mut Frame, object: &MapObject, position: Vec2) {
        let (size, turn) = (Vec2::from(object.size), Vec2::from_angle(object.rotation));
        let tint = self.style.tint.with_alpha(self.style.tint.a * object.opacity);
        match object.shape {
            MapShape::Tile(placed) => {
                let Some(tile) = self.tiles.get(placed) else { return };
                let (sprite, [x, y, is_transposed, _]) =
                    (tile.sprite(self.seconds), placed.flips());
                let scale = tile.scale(sprite, size);
                // As in a cell, a transposed tile keeps its bottom left corner.
                let (flips, quarter, shift) = match is_transposed {
                    true => ([y, !x], std::f32::consts::FRAC_PI_2, (size.y - size.x) / 2.0),
                    false => ([x, y], 0.0, 0.0),
                };
                let middle = position
                    + turn.rotate((0.5 - tile.anchor) * size + tile.offset * scale + shift);
                let draw = sprite
                    .at(middle)
                    .centered()
                    .stretched(scale)
                    .rotated(object.rotation + quarter);
                let draw = draw.flip_x(flips[0]).flip_y(flips[1]);
                frame.draw_sprite(self.style.apply(draw).tinted(tint));
            }
            MapShape::Text {
                ref text,
                size: height,
                color,
                wraps,
                is_bold: bold,
                is_italic: italic,
                is_underlined: under,
                is_struck_through: through,
                align,
                ..
            } => {
                let span = TextSpan::new(0..text.len());
                let span = if italic { span.italic() } else { span };
                let span = if under { span.underlined() } else { span };
                let spans = [if through { span.struck_through() } else { span }];
                let text = self.font.text(text, height).spans(&spans).wrap(if wraps {
                    size.x
                } else {
                    f32::INFINITY
                });
                let text = text.align(
                    [Align::Left, Align::Center, Align::Right][(2.0 * align[0]) as usize % 3],
                );
                let text = if bold { text.weight(700.0) } else { text };
                let start = Vec2::from(align) * (size - Vec2::Y * text.measure()[1]);
                let color = Color::rgba(
                    color.r * tint.r,
                    color.g * tint.g,
                    color.b * tint.b,
                    color.a * tint.a,
                );
                frame.draw_text(
                    text.at(position + turn.rotate(start)).rotated(object.rotation).tinted(color),
                );
            }
            _ => {}
        }
    }
}
