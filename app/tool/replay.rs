//! `twinframe replay`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use twinframe::prelude::*;
use twinframe::{Input, Recovery, Replay};

use crate::captures::load_frame;
use crate::common::title;

pub fn replay(words: Vec<OsString>) -> GameResult<ExitCode> {
    let app = App::new("Draws a capture. Its shaders are code, so replay only one that you trust")
        .command_line(["twinframe replay".into()].into_iter().chain(words))
        .path_argument("capture", "A file from --capture, --rewind or F12")
        .option::<usize>(
            "frame",
            "N",
            "Start at this frame of the capture, from 0. The default is the last",
        )
        .switch(
            "play",
            "Start playing. Space plays and pauses, the arrows step, and Home and End jump",
        );
    let Some(path) = app.peek::<PathBuf>("capture") else {
        // All that is left to do is to print the help, the report or what is wrong.
        return Ok(app.run(|_| Ok(|_: &Context, _: &mut Frame| Ok(()))));
    };
    let start = app.peek("frame");
    let capture = load_frame(&path, start)?;
    Ok(app.size(capture.size()).config(Config::default().samples(capture.samples())).run(|ctx| {
        let replay = Replay::new(ctx.resources(), &capture)?;
        let player = Player { path, replay, playing: None };
        player.show_title(ctx);
        Ok(player)
    }))
}

struct Player {
    path: PathBuf,
    replay: Replay,
    /// While it plays: the capture's time, less that of the game's clock.
    playing: Option<f64>,
}

impl Player {
    fn seconds(&self, frame: usize) -> Option<f64> {
        self.replay.capture().frame_seconds(frame).map(f64::from)
    }

    /// From the start, if it is at the end.
    fn play(&mut self, ctx: &Context) -> GameResult {
        let capture = self.replay.capture();
        let first =
            Some(capture.frame_number()).filter(|it| it + 1 < capture.frame_count()).unwrap_or(0);
        self.replay.seek(first)?;
        self.playing = self.seconds(first).map(|it| it - ctx.clock().system_seconds());
        Ok(())
    }

    fn show_title(&self, ctx: &mut Context) {
        let capture = self.replay.capture();
        let keys = match capture.frame_count() {
            1 => "Esc quits".into(),
            count => format!(
                "frame {} of 0 to {}: Space {}, the arrows step, Esc quits",
                capture.frame_number(),
                count - 1,
                if self.playing.is_some() { "pauses" } else { "plays" }
            ),
        };
        ctx.set_title(&title(&self.path, &keys));
    }

    /// The frame that the keys ask for.
    fn step(&self, input: &Input) -> Option<usize> {
        let (now, last) =
            (self.replay.capture().frame_number(), self.replay.capture().frame_count() - 1);
        let stride = if input.is_down(Key::Shift) { 10 } else { 1 };
        let moves = [
            (Key::Left, now.saturating_sub(stride)),
            (Key::Right, last.min(now + stride)),
            (Key::Home, 0),
            (Key::End, last),
        ];
        moves.into_iter().find(|it| input.was_pressed(it.0)).map(|it| it.1)
    }
}

impl Game for Player {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        let before = (self.replay.capture().frame_number(), self.playing.is_some());
        let starts = ctx.clock().frames() == 0 && self.playing.is_none() && ctx.switch("play");
        if starts || ctx.input().was_pressed(Key::Space) && self.playing.take().is_none() {
            self.play(ctx)?;
        } else if let Some(frame) = self.step(ctx.input()) {
            self.playing = None;
            self.replay.seek(frame)?;
        } else if let Some(start) = self.playing {
            // It skips frames where it cannot keep up.
            let (now, count) =
                (start + ctx.clock().system_seconds(), self.replay.capture().frame_count());
            let is_due = |&it: &usize| self.seconds(it).is_some_and(|it| it <= now + 1e-3);
            let frame = (before.0..count).take_while(is_due).last().unwrap_or(before.0);
            self.replay.seek(frame)?;
            self.playing.take_if(|_| frame + 1 == count);
        }
        if before != (self.replay.capture().frame_number(), self.playing.is_some()) {
            self.show_title(ctx);
        }

        let clicked = self.replay.pixel_at(ctx.input().mouse_position(), ctx.size());
        if let Some([x, y]) = clicked.filter(|_| ctx.input().was_mouse_pressed(MouseButton::Left)) {
            let frame = match self.replay.capture() {
                it if it.frame_count() > 1 => format!(" --frame {}", it.frame_number()),
                _ => String::new(),
            };
            self.playing = None;
            ctx.set_title(&format!("{x},{y}{frame} is the pixel to give to `twinframe explain`"));
            ctx.report("pixel", [x, y])?;
        }
        ctx.report("frame", self.replay.capture().frame_number())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        self.replay.draw(frame);
        Ok(())
    }

    fn recovered(&mut self, ctx: &mut Context, _: Recovery) -> GameResult {
        self.replay = Replay::new(ctx.resources(), &self.replay.capture().clone())?;
        Ok(())
    }
}
