//! The screen that lists the levels.

use twinframe::prelude::*;

use super::Shared;
use super::art::{self, Loop};
use super::menu::Menu;
use super::play::Play;
use super::rules::Moves;

pub struct Select {
    menu: Menu,
}

impl Select {
    pub fn new(shared: &Shared) -> Self {
        Self { menu: Menu::grid(shared.levels.len(), 68.0) }
    }

    fn come_to_top(&mut self, ctx: &mut Context, shared: &Shared) {
        ctx.set_title("SokoBomber - Levels");
        // A new menu, since a click on a dialog may have led here.
        *self = Self::new(shared);
        self.menu.selected = shared.current;
    }
}

impl State<Shared> for Select {
    fn enter(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        self.come_to_top(ctx, states.shared());
        Ok(())
    }

    fn resume(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        self.come_to_top(ctx, states.shared());
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        if let Some(number) = self.menu.update(ctx) {
            states.push(Play::new(number, &states.shared().levels[number], Moves::default()));
        } else if ctx.input().by_layout().was_pressed(Key::Escape) {
            states.pop();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        let Shared { art, levels, progress, .. } = shared;
        frame.set_background(art::NIGHT);
        frame.set_camera_2d(art::screen());
        frame.draw_text(
            art.text("Choose a level", 24.0, [art::WIDTH / 2.0, 22.0]).tinted(art::GOLD),
        );

        for (number, rect) in self.menu.buttons() {
            let ink = self.menu.draw_button(frame, number, rect);
            let mut write = |words: &str, size, down: f32| {
                let text = art.text(words, size, [rect.x + 8.0, rect.y + down]);
                frame.set_clip(Some(rect));
                frame.draw_text(text.align(Align::Left).tinted(ink));
                frame.set_clip(None);
            };
            write(&(number + 1).to_string(), 20.0, 5.0);
            write(&levels[number].title, 12.0, 34.0);
            if let Some(turns) = progress.best(&levels[number]) {
                let place = [rect.x + rect.width - 36.0, rect.y + 12.0];
                let score = format!("{turns} moves");
                frame.draw_text(art.text(&score, 9.0, place).align(Align::Right).tinted(ink));
                let gem =
                    art.animation(Loop::Gem).frame_with_phase(ctx.clock().smooth_seconds(), number);
                frame.draw_sprite(gem.at([place[0], rect.y + 2.0]));
            }
        }
        if let (page, pages @ 2..) = self.menu.page() {
            let words = format!("Page {page} of {pages}");
            frame.draw_text(art.text(&words, 10.0, [art::WIDTH / 2.0, 52.0]).tinted(art::MIST));
        }
        let won = levels.iter().filter_map(|it| progress.best(it)).count();
        art.footer(
            frame,
            &format!("{won} of {} won      Enter plays      Esc goes back", levels.len()),
        );
        Ok(())
    }
}
