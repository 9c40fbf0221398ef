//! Lamplighter: night is falling on a valley. Carry the flame to five beacons before your torch burns down.
//!
//! | File | Has |
//! |---|---|
//! | `play.rs`, `menu.rs` | the rules, and the menus that lie over them on the state stack |
//! | `land.rs`, `world.rs` | what is where, and the loader thread that streams it into a scene |
//! | `hero.rs`, `crowd.rs`, `wisps.rs`, `sparks.rs` | all that moves |
//! | `daylight.rs`, `hud.rs`, `art.rs`, `mesher.rs` | how it looks |

mod art;
mod crowd;
mod daylight;
mod hero;
mod hud;
mod land;
mod menu;
mod mesher;
mod play;
mod sparks;
mod wisps;
mod world;

use twinframe::prelude::*;

use self::art::Art;
use self::daylight::Daylight;
use self::menu::Menu;
use self::play::Play;
use self::world::World;

/// What lasts from one try to the next.
pub struct Shared {
    art: Art,
    world: World,
    daylight: Daylight,
}

pub(crate) fn app() -> App {
    App::new("Lamplighter")
        .size([1280, 720])
        .option::<usize>(
            "lit",
            "N",
            "Skip the title, and start with so many beacons lit, from 0 to 4",
        )
        .switch("simple", "Draw more quickly: coarse shadows, and no MSAA or ambient occlusion")
}

pub(crate) fn start(ctx: &mut Context) -> GameResult<StateStack<Shared>> {
    let lit = ctx.option::<usize>("lit");
    if lit.is_some_and(|it| it >= land::BEACONS) {
        return Err(ctx.wrong_usage(format!("--lit must be below {}", land::BEACONS)));
    }
    let resources = ctx.resources();
    let art = Art::new(resources)?;
    let (world, daylight) =
        (World::new(resources, &art)?, Daylight::new(resources, ctx.switch("simple")));
    let play = Play::new(&art, lit.unwrap_or(0))?;
    let stack = StateStack::new(Shared { art, world, daylight }, play);
    Ok(if lit.is_some() { stack } else { stack.with(Menu::title()) })
}

pub(crate) fn main() -> std::process::ExitCode {
    app().run(start)
}
