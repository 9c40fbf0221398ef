//! The loop with no window. With no event loop to keep alive, it may simply wait.

use std::time::{Duration, Instant};

use super::session::{Launch, Session};
use super::{Context, Game, GameResult, console};
use crate::Renderer;
use crate::platform::Next;

pub(super) fn run<G: Game>(
    launch: Launch,
    start: impl FnOnce(&mut Context) -> GameResult<G>,
) -> GameResult {
    let mut session = open(launch)?;
    let played = session.start(start).and_then(|()| play(&mut session));
    close(session, played)
}

pub(super) fn open<G: Game>(launch: Launch) -> GameResult<Session<G>> {
    let renderer = Renderer::headless(launch.size(), launch.config.clone())?;
    Session::new(launch, renderer, None)
}

pub(super) fn close(mut session: Session<impl Game>, played: GameResult) -> GameResult {
    console::first_error(played, session.exit_game())?;
    // The last frames may take longer than a shutdown is allowed.
    session.renderer.wait_idle()?;
    session.finish()
}

pub(super) fn play(session: &mut Session<impl Game>) -> GameResult {
    loop {
        match console::catch_panic(|| session.run_frame(Duration::MAX))? {
            Next::Now | Next::WhenWoken | Next::OnEvent(_) => {}
            // In parts, so as to notice Ctrl-C.
            Next::At(time) => {
                std::thread::sleep((time - Instant::now()).min(Duration::from_millis(100)))
            }
            Next::Exit => return Ok(()),
        }
    }
}
