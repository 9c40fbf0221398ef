use twinframe::Cursor;
use twinframe::prelude::*;

struct Editor { picture: Option<Sprite>, is_unsaved: bool, is_asking: bool }

impl Game for Editor {
    fn enter(&mut self, ctx: &mut Context) -> GameResult {
        ctx.set_redraw_on_demand(true);
        ctx.set_cursor(Cursor::Crosshair);
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if let Some(path) = ctx.input().dropped_files().last() {
            match Sprite::load(ctx.resources(), path) {
                Ok(picture) => (self.picture, self.is_unsaved) = (Some(picture), true),
                Err(error) => ctx.set_title(&error.to_string()),
            }
        }
        if self.is_asking && ctx.input().by_layout().was_pressed(Key::Y) {
            ctx.quit();
        } else if self.is_asking && !ctx.input().text().is_empty() {
            self.is_asking = false;
            ctx.set_title("Editor");
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        if let Some(picture) = &self.picture {
            frame.draw_sprite(picture.at([0.0, 0.0]));
        }
        Ok(())
    }

    fn may_close(&mut self, ctx: &mut Context) -> GameResult<bool> {
        self.is_asking = self.is_unsaved;
        ctx.set_title("Quit without saving? Y or N");
        Ok(!self.is_unsaved)
    }
}
