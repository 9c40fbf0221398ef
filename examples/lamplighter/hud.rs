//! The torch, the beacons and a hint, over the picture.

use std::f32::consts::{FRAC_PI_2, TAU};

use twinframe::glam::Vec2;
use twinframe::prelude::*;

use super::art::{FLAME, FROST};
use super::land::BEACONS;

pub const INK: Color = Color::hex(0x120e1c);
pub const CREAM: Color = Color::hex(0xfff0d8);

pub struct Hud {
    pub lit: [bool; BEACONS],
    /// From 0 to 1.
    pub torch: f32,
    /// The distance to the first beacon that is dark.
    pub next: Option<f32>,
}

/// A camera for which the window is at least 640 by 540 units, with the window's size in those.
pub fn screen(window: Size) -> (Camera2d, Vec2) {
    let zoom = (window.height as f32 / 540.0).min(window.width as f32 / 640.0);
    (Camera2d::new().zoom(zoom), window.to_vec2() / zoom)
}

impl Hud {
    pub fn draw(&self, frame: &mut Frame, font: &Font) {
        let (camera, size) = screen(frame.size());
        frame.set_camera_2d(camera);
        frame.draw_sprite(
            SpriteDraw::rect([16.0, 16.0, 212.0, 56.0]).rounded(28.0).tinted(INK.with_alpha(0.75)),
        );

        let (dial, color) = ([44.0, 44.0], if self.torch > 0.25 { FLAME } else { FROST });
        frame.draw_sprite(
            SpriteDraw::circle(dial, 21.0).outlined(5.0).tinted(CREAM.with_alpha(0.08)),
        );
        let left = -FRAC_PI_2..TAU * self.torch.max(0.0) - FRAC_PI_2;
        frame.draw_sprite(SpriteDraw::arc(dial, 21.0, left).outlined(5.0).tinted(color));
        frame.fill_circle(dial, 2.0 + 8.0 * self.torch.max(0.0), color);
        for (number, is_lit) in self.lit.into_iter().enumerate() {
            let mark = SpriteDraw::regular_polygon([88.0 + 27.0 * number as f32, 35.0], 9.0, 4);
            frame.draw_sprite(if is_lit {
                mark.tinted(FLAME)
            } else {
                mark.outlined(1.5).tinted(CREAM)
            });
        }
        let words = self.next.map_or("All are lit".into(), |it| format!("Next beacon: {it:.0} m"));
        frame.draw_text(font.text(&words, 12.0).at([79.0, 49.0]).tinted(CREAM));

        let hint = match self.next {
            Some(..14.0) => "Space, or a click on it, lights the beacon. Click a villager for oil.",
            _ if !self.lit[0] => {
                "W A S D run. The arrows, or the right mouse button, turn the camera."
            }
            _ if !self.lit[1] => "Space swings the torch, and scatters wisps.",
            _ => return,
        };
        frame.draw_text(
            font.text(hint, 15.0)
                .align(Align::Center)
                .outlined(2.0, INK)
                .tinted(CREAM)
                .at([size.x / 2.0, size.y - 35.0]),
        );
    }
}
