use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("A row of squares").run(|ctx| {
        let square = ctx.resources().mesh(MeshData::rectangle(0.1, 0.1, Color::WHITE))?;
        let effect = ctx.resources().effect(EffectData::vertex_color())?;
        Ok(move |_: &Context, frame: &mut Frame| {
            for x in [-0.4, 0.0, 0.4] {
                frame.draw(&square, &effect, Transform::at(x, 0.0, 0.0).tinted(Color::YELLOW));
            }
            Ok(())
        })
    })
}
