// MyGame: a square unless Shift is held, and a rectangle while Space is held.
//
// Change anything here or in `shaders/mygame.frag`, and run `scripts/run` again.

use std::process::ExitCode;

use twinframe::prelude::*;

/// `build.rs` compiles `shaders/mygame.frag` into this.
const SQUARE_SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/mygame.frag.spv"));

const BACKGROUND: Color = Color::rgb(0.1, 0.2, 0.3);

/// A mesh is a shape, and an effect is how it looks.
struct MyGame {
    square: Mesh,
    rainbow: Effect,
    rectangle: Mesh,
    plain: Effect,
}

impl MyGame {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let resources = ctx.resources();
        let shader = Shader::from_spirv("mygame.frag", SQUARE_SHADER)?;
        let square = MeshData::rectangle(0.8, 0.8, Color::WHITE);
        let rainbow = EffectData::vertex_color().fragment_shader(shader);
        let rectangle = MeshData::rectangle(0.6, 1.2, Color::hex(0xf2c14e));
        // Labels are for you: errors and `twinframe explain` use them.
        Ok(Self {
            square: resources.mesh(square.label("square"))?,
            rainbow: resources.effect(rainbow.label("rainbow"))?,
            rectangle: resources.mesh(rectangle.label("rectangle"))?,
            plain: resources.effect(EffectData::vertex_color().label("plain"))?,
        })
    }
}

impl Game for MyGame {
    /// Runs 60 times a second. This is where a game changes.
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    /// Says what the next frame shows. The render thread draws it while we go on.
    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(BACKGROUND);

        // The middle of the window is 0, Y is up, and the shorter side runs from -1 to 1.
        if !ctx.input().is_down(Key::Shift) {
            frame.draw(&self.square, &self.rainbow, Transform::at(-0.5, 0.0, 0.0));
        }
        if ctx.input().is_down(Key::Space) {
            frame.draw(&self.rectangle, &self.plain, Transform::at(0.5, 0.0, 0.0));
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("MyGame - Shift hides the square, Space shows the rectangle, Esc quits")
        .run(MyGame::new)
}
