//! SokoBomber: push bombs, light their fuses, and reach the gem.
//!
//! `rules.rs` is the game itself, `scene.rs` draws it, and the rest are the screens, as states:
//!
//! ```text
//! Title -> Select -> Play -> Dialog (paused, won or lost)
//! ```

mod art;
mod dialog;
mod level;
mod menu;
mod play;
mod progress;
mod rules;
mod scene;
mod select;
mod title;

use std::path::PathBuf;
use std::process::ExitCode;

use twinframe::prelude::*;

use self::art::Art;
use self::level::{Level, Mistake};
use self::play::Play;
use self::progress::Progress;
use self::rules::Moves;
use self::select::Select;
use self::title::Title;

/// What every state can reach.
pub struct Shared {
    art: Art,
    levels: Vec<Level>,
    /// The level that was last chosen or played, from 0.
    current: usize,
    progress: Progress,
}

pub(crate) fn main() -> ExitCode {
    app().run(start)
}

/// The tests start it too.
pub(crate) fn app() -> App {
    App::new("SokoBomber")
        .size([2 * art::WIDTH as u32, 2 * art::HEIGHT as u32])
        .optional_path_argument("file", "Levels of your own, in the format of levels.txt")
        .option::<usize>("level", "N", "Start in this level, from 1")
        .option::<Moves>("moves", "LURD", "Play these moves: left, up, right and down")
        .option::<PathBuf>("progress", "FILE", "Keep the best scores here, even in a headless run")
        .switch("solve", "Play the level's own solution")
}

pub(crate) fn start(ctx: &mut Context) -> GameResult<StateStack<Shared>> {
    let levels = load_levels(ctx.option("file"))?;
    let usual = || {
        dirs::data_dir()
            .filter(|_| !ctx.is_headless())
            .map(|it| it.join("sokobomber/progress.json"))
    };
    let progress = Progress::load(ctx.option("progress").or_else(usual))?;
    let number = ctx.option::<usize>("level");
    let first_not_won = levels.iter().position(|it| progress.best(it).is_none());
    let is_scripted = ctx.switch("solve") || ctx.option::<Moves>("moves").is_some();
    let current =
        number.map_or(first_not_won.filter(|_| !is_scripted).unwrap_or(0), |it| it.wrapping_sub(1));
    let Some(level) = levels.get(current) else {
        return Err(ctx.wrong_usage(format!("--level must be from 1 to {}", levels.len())));
    };
    let moves = match (ctx.option::<Moves>("moves"), ctx.switch("solve")) {
        (Some(_), true) => return Err(ctx.wrong_usage("give --moves or --solve, and not both")),
        (None, true) => Some(level.solution.clone().ok_or("this level has no `solution:` line")?),
        (moves, false) => moves,
    };

    let play = Play::new(current, level, moves.clone().unwrap_or_default());
    ctx.report("levels", levels.len())?;
    play.report(ctx)?;
    let starts_in_level = number.is_some() || moves.is_some() || levels.len() == 1;
    let shared = Shared { art: Art::new(ctx.resources())?, progress, levels, current };
    let select = Select::new(&shared);
    let stack = StateStack::new(shared, Title::new());
    Ok(if starts_in_level { stack.with(select).with(play) } else { stack })
}

fn load_levels(file: Option<PathBuf>) -> GameResult<Vec<Level>> {
    let (name, text) = match file {
        Some(path) => (path.display().to_string(), twinframe::read_text(path)?),
        None => ("levels.txt".into(), include_str!("levels.txt").into()),
    };
    level::parse(&text).map_err(|Mistake { line, column, cause }| {
        format!("{name}: line {line}, column {column}: {cause}").into()
    })
}
