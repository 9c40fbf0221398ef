//! The first screen.

use twinframe::prelude::*;

use super::Shared;
use super::art::{self, Loop, Picture, TILE};
use super::menu::Menu;
use super::select::Select;

pub struct Title {
    menu: Menu,
}

impl Title {
    pub fn new() -> Self {
        Self { menu: Menu::column(2, [art::WIDTH / 2.0, 244.0]) }
    }
}

impl State<Shared> for Title {
    fn resume(&mut self, ctx: &mut Context, _: &mut States<Shared>) -> GameResult {
        ctx.set_title("SokoBomber");
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        match self.menu.update(ctx) {
            Some(0) => states.push(Select::new(states.shared())),
            Some(_) => states.quit(),
            None if ctx.input().by_layout().was_pressed(Key::Escape) => states.quit(),
            None => {}
        }
        Ok(())
    }

    fn submit(
        &mut self,
        ctx: &Context,
        Shared { art, .. }: &mut Shared,
        frame: &mut Frame,
    ) -> GameResult {
        frame.set_background(art::NIGHT);
        frame.set_camera_2d(art::screen());
        let middle = art::WIDTH / 2.0;
        let name = art.text("SokoBomber", 52.0, [middle, 36.0]);
        frame.draw_text(name.at([middle, 39.0]).tinted(art::EMBER));
        frame.draw_text(name.tinted(art::GOLD));
        let motto = "Push the bombs. Mind the fuse. Reach the gem.";
        frame.draw_text(art.text(motto, 12.0, [middle, 102.0]).tinted(art::MIST));

        // A corridor, at twice the size.
        let seconds = ctx.clock().smooth_seconds();
        let at = |column: f32| [2.0 * TILE * column, 146.0];
        let ground = [Picture::Green, Picture::Floor, Picture::Cracked, Picture::Floor];
        for (column, &tile) in (1..7).zip(ground.iter().cycle()) {
            frame.draw_sprite(art.sheet.tile(tile)?.at(at(column as f32)).scaled(2.0));
        }
        for (column, sprite) in [
            (2.0, art.animation(Loop::WalkRight).frame(0.5 * seconds)),
            (3.0, art.sheet.tile(Picture::Bomb)?),
            (5.0, art.sheet.tile(Picture::Breakable)?),
            (6.0, art.animation(Loop::Gem).frame(seconds)),
        ] {
            frame.draw_sprite(sprite.at(at(column)).scaled(2.0));
        }
        let spark = art.animation(Loop::Spark).frame(seconds);
        frame.draw_sprite(spark.at(at(3.0)).origin([-7.0, 14.0]).scaled(2.0));

        self.menu.draw(frame, art, ["Play", "Quit"]);
        art.footer(frame, "Arrows and Enter, or the mouse");
        Ok(())
    }
}
