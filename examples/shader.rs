//! A full-screen shader that reloads as you edit it.
//!
//! Run `scripts/run --example shader`, then change `shaders/examples/waves.frag` and save. A mistake is
//! printed with its line, and the last good picture stays.

use std::path::PathBuf;

use twinframe::ShaderWatcher;
use twinframe::prelude::*;

const DEFAULT_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/examples/waves.frag");

struct Toy {
    effect: Effect,
    watcher: ShaderWatcher,
}

impl Toy {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let shader = Shader::load(ctx.option::<PathBuf>("file").unwrap_or(DEFAULT_FILE.into()))?;
        let mouse = [0.0_f32; 2];
        let effect = ctx.resources().effect(EffectData::fullscreen(shader).constants(&mouse))?;
        Ok(Self { watcher: effect.watch()?, effect })
    }
}

impl Game for Toy {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        match self.watcher.poll() {
            Some(Ok(())) => ctx.set_title("Reloaded"),
            Some(Err(error)) => ctx.set_title(error.to_string().lines().next().unwrap_or("")),
            None => {}
        }
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        self.effect.set_constants(&ctx.input().mouse_position())?;
        frame.draw_fullscreen(&self.effect);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Edit shaders/examples/waves.frag and save it. Esc quits")
        .option::<PathBuf>("file", "FILE", "Another .frag file to show")
        .run(Toy::new)
}
