use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("A ship").run(|ctx| {
        let ship = Sprite::load(ctx.resources(), "ship.png")?;
        let font = Font::built_in(ctx.resources());
        Ok(move |ctx: &Context, frame: &mut Frame| {
            let turn = ctx.clock().simulation_seconds() as f32;
            frame.draw_sprite(ship.at(ctx.input().mouse_position()).centered().rotated(turn));
            frame.draw_text(font.text("Ahoy", 32.0).at([10.0, 10.0]));
            Ok(())
        })
    })
}
