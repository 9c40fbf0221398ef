//! The scenes `shapes` and `text`.

use std::fmt::Write;

use twinframe::prelude::*;

use crate::Result;
use crate::ours::Ours;
use crate::scene::SIDE;

/// A circle, an outlined rectangle, a thick line or a hexagon, each as likely as the others.
#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: u8,
    pub middle: [f32; 2],
    pub color: [f32; 4],
}

pub fn shapes() -> Vec<Shape> {
    let mut rng = fastrand::Rng::with_seed(1);
    let shape = |n: u32| Shape {
        kind: (n % 4) as u8,
        middle: [(); 2].map(|()| 8.0 + rng.u32(..SIDE - 24) as f32),
        color: [rng.f32(), rng.f32(), rng.f32(), 1.0],
    };
    let mut all = Vec::from_iter((0..100_000).map(shape));
    rng.shuffle(&mut all);
    all
}

pub const TEXT_SIZE: u16 = 12;

/// Each of 40 characters, with its place.
pub struct Labels {
    pub all: Vec<(String, [f32; 2])>,
    written: usize,
}

impl Labels {
    pub fn new() -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let label =
            |_| (String::new(), [rng.u32(..SIDE / 2) as f32, rng.u32(12..SIDE - 12) as f32]);
        let mut labels = Self { all: (0..2500).map(label).collect(), written: 0 };
        (0..10).for_each(|_| labels.change());
        labels
    }

    /// Gives a tenth of them words that none has had.
    pub fn change(&mut self) {
        for _ in 0..250 {
            let (unit, gold) = (self.written % 2500, self.written * 7919 % 10_000_000);
            self.all[unit].0.clear();
            write!(
                self.all[unit].0,
                "Unit {unit:04} has {gold:07} gold and {:03} wood",
                gold % 997
            )
            .ok();
            self.written += 1;
        }
    }
}

impl Ours {
    pub fn shapes() -> Result<Self> {
        let all = shapes();
        Self::new(Config::default(), |_| {
            Ok(Box::new(move |frame, number| {
                let shift = (number % 8) as f32;
                for &Shape { kind, middle: [x, y], color } in &all {
                    let (x, y) = (x + shift, y + shift);
                    match kind {
                        0 => frame.fill_circle([x, y], 8.0, color),
                        1 => frame.draw_sprite(
                            SpriteDraw::rect([x - 8.0, y - 8.0, 16.0, 16.0])
                                .outlined(2.0)
                                .tinted(color),
                        ),
                        2 => frame.draw_sprite(
                            SpriteDraw::line([x - 6.0, y - 6.0], [x + 6.0, y + 6.0], 4.0)
                                .rounded(0.0)
                                .tinted(color),
                        ),
                        _ => frame
                            .draw_sprite(SpriteDraw::regular_polygon([x, y], 8.0, 6).tinted(color)),
                    }
                }
            }))
        })
    }

    pub fn text() -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let (font, mut labels) = (Font::built_in(resources), Labels::new());
            Ok(Box::new(move |frame, _| {
                labels.change();
                for (words, place) in &labels.all {
                    frame.draw_text(font.text(words, TEXT_SIZE.into()).at(*place));
                }
            }))
        })
    }
}
