//! macroquad, on OpenGL in an X11 window. It wants a loop of its own, so it has a thread.
//!
//! Only its `draw_texture` calls are counted as its application's work, and not the flush that
//! follows them on the same thread.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use macroquad::prelude::*;

use crate::Result;
use crate::race::Contestant;
use crate::scene::{self, SIDE};

pub struct Macroquad {
    frames: Sender<u32>,
    answers: Receiver<f64>,
    seconds: f64,
}

impl Macroquad {
    pub fn new() -> Self {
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
        std::thread::spawn(|| macroquad::Window::from_config(settings, play(wanted, answer)));
        Self { frames, answers, seconds: 0.0 }
    }
}

async fn play(frames: Receiver<u32>, answer: Sender<f64>) {
    let (pictures, sprites) =
        ([Texture2D::from_rgba8(16, 16, &scene::sprite_texels(0))], scene::sprites(1));
    for number in frames {
        clear_background(BLACK);
        let (start, shift) = (Instant::now(), (number % 8) as f32);
        for &(picture, [x, y]) in &sprites {
            draw_texture(&pictures[picture], x + shift, y + shift, WHITE);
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
