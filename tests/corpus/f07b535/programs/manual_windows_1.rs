use twinframe::prelude::*;

struct Editor {
    palette: Option<GameWindow>,
}

impl Game for Editor {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().was_pressed(Key::P) && self.palette.is_none() {
            self.palette = Some(ctx.open_window("Palette", [300, 200])?);
        }
        // Dropping a window closes it.
        self.palette.take_if(|it| it.should_close() || ctx.input_of(it).by_layout().was_pressed(Key::Escape));
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(Color::BLUE);
        if let Some(palette) = &self.palette {
            frame.begin_view(palette.view());
            frame.draw_sprite(SpriteDraw::rect([10.0, 10.0, 40.0, 40.0]).tinted(Color::RED));
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Editor").run(|_| Ok(Editor { palette: None }))
}
