//! macroquad, on OpenGL in an X11 window. It wants a loop of its own, so it has a thread.
//!
//! Only its drawing calls are counted as its application's work, and not the flush that
//! follows them on the same thread.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use macroquad::prelude::*;

use crate::race::Contestant;
use crate::scene::{self, SIDE};
use crate::{Result, flat};

#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Sprites,
    Shapes,
    Text,
}

pub struct Macroquad {
    frames: Sender<u32>,
    answers: Receiver<f64>,
    seconds: f64,
}

impl Macroquad {
    pub fn new(scene: Drawing) -> Self {
        let ((frames, wanted), (answer, answers)) = (channel(), channel());
        let side = SIDE as i32;
        let window = Conf { window_width: side, window_height: side, ..Conf::default() };
        // As large as indices of 16 bits allow.
        let settings = macroquad::conf::Conf {
            miniquad_conf: window,
            draw_call_vertex_capacity: 4 * 16_000,
            draw_call_index_capacity: 6 * 16_000,
            ..<_>::default()
        };
        std::thread::spawn(move || {
            macroquad::Window::from_config(settings, play(scene, wanted, answer))
        });
        Self { frames, answers, seconds: 0.0 }
    }
}

async fn play(scene: Drawing, frames: Receiver<u32>, answer: Sender<f64>) {
    let (pictures, sprites) =
        ([Texture2D::from_rgba8(16, 16, &scene::sprite_texels(0))], scene::sprites(1));
    let (shapes, mut labels) = (flat::shapes(), flat::Labels::new());
    let Ok(font) = load_ttf_font_from_bytes(dejavu::sans::regular()) else { return };
    let style = TextParams { font: Some(&font), font_size: flat::TEXT_SIZE, ..<_>::default() };
    for number in frames {
        labels.change();
        clear_background(BLACK);
        let (start, shift) = (Instant::now(), (number % 8) as f32);
        match scene {
            Drawing::Sprites => {
                for &(picture, [x, y]) in &sprites {
                    draw_texture(&pictures[picture], x + shift, y + shift, WHITE);
                }
            }
            Drawing::Shapes => shapes.iter().for_each(|it| draw_shape(it, shift)),
            Drawing::Text => labels
                .all
                .iter()
                .for_each(|(words, [x, y])| _ = draw_text_ex(words, *x, *y, style.clone())),
        }
        let seconds = start.elapsed().as_secs_f64();
        next_frame().await;
        answer.send(seconds).ok();
    }
    // The process is about to end, and OpenGL must not be closing while it does.
    loop {
        std::thread::park();
    }
}

fn draw_shape(&flat::Shape { kind, middle: [x, y], color }: &flat::Shape, shift: f32) {
    let (x, y, color) = (x + shift, y + shift, color.into());
    match kind {
        0 => draw_circle(x, y, 8.0, color),
        // It draws half of this thickness.
        1 => draw_rectangle_lines(x - 8.0, y - 8.0, 16.0, 16.0, 4.0, color),
        2 => draw_line(x - 6.0, y - 6.0, x + 6.0, y + 6.0, 4.0, color),
        _ => draw_poly(x, y, 6, 8.0, 90.0, color),
    }
}

impl Contestant for Macroquad {
    fn draw(&mut self, frame: u32) -> Result {
        self.frames.send(frame)?;
        self.seconds += self.answers.recv().map_err(|_| "macroquad did not start")?;
        Ok(())
    }

    fn finish(&mut self) -> Result {
        Ok(())
    }

    fn work_seconds(&self) -> [Option<f64>; 2] {
        [Some(self.seconds), None]
    }
}
