//! A game that a test runs, a few frames at a time.

use std::time::Duration;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::script::Script;
use super::session::{Launch, Session};
use super::{Context, Game, GameResult, console, headless};
use crate::platform::Next;
use crate::{Frame, Image, Readback, Snapshot, Stats};

/// Some validation layers crash if one thread makes a device while another uses its own, and
/// `cargo test` runs tests side by side.
static VALIDATION: ReentrantMutex<()> = ReentrantMutex::new(());

/// A headless game, in virtual time, that runs when it is told to. [`App::test`](crate::App::test) makes one.
///
/// A panic in the game goes on into the test, and an error becomes a panic. Dropping it ends the game,
/// with [`Game::exit`].
pub struct GameTest<G: Game> {
    /// `None` once the game has ended.
    session: Option<Session<G>>,
    screenshot: Option<Readback<Image>>,
    picture: Option<Image>,
    _turn: Option<ReentrantMutexGuard<'static, ()>>,
}

impl<G: Game> GameTest<G> {
    pub(super) fn start(
        launch: Launch,
        start: impl FnOnce(&mut Context) -> GameResult<G>,
    ) -> GameResult<Self> {
        let _turn = launch.config.validation.then(|| VALIDATION.lock());
        let mut session = headless::open(launch)?;
        session.is_open_ended = true;
        if let Err(error) = session.start_game(start) {
            session.exit_game().ok();
            return Err(error);
        }
        Ok(Self { session: Some(session), screenshot: None, picture: None, _turn })
    }

    /// Runs so many frames, or fewer if the game quits.
    #[track_caller]
    pub fn run(&mut self, frames: u64) -> &mut Self {
        for left in (0..frames).rev() {
            if !self.run_frame(left == 0, |_, _| ()) {
                break;
            }
        }
        self
    }

    /// Runs frames until this is true of the game.
    ///
    /// # Panics
    ///
    /// If it is not after `most_frames`, or when the game has quit.
    #[track_caller]
    pub fn run_until(
        &mut self,
        most_frames: u64,
        mut is_done: impl FnMut(&G) -> bool,
    ) -> &mut Self {
        let mut frames = 0;
        while !is_done(self.game()) {
            assert!(frames < most_frames, "the condition is still false after {frames} frames");
            assert!(self.run_frame(true, |_, _| ()), "the game quit before the condition was true");
            frames += 1;
        }
        self
    }

    /// Plays an input script, and runs until a step has seen all of it. Its frame 0 is the next.
    ///
    /// # Panics
    ///
    /// If the script has a mistake, or the game quits before its end.
    #[track_caller]
    pub fn play(&mut self, script: &str) -> &mut Self {
        let at_line = |(line, cause)| format!("line {line} of the script: {cause}").into();
        let script = console::or_panic(Script::parse(script).map_err(at_line));
        let session = self.session_mut();
        session.script.add(script, session.ctx.clock.frames());
        while self.session().has_input() {
            let session = self.session();
            let may_be_last = session.script.ends_by(session.ctx.clock.frames());
            assert!(
                self.run_frame(may_be_last, |_, _| ()),
                "the game quit before the script's end"
            );
        }
        self
    }

    /// Runs one frame, and shows what the game has put in it to `look`. It needs no GPU.
    ///
    /// # Panics
    ///
    /// If the game has quit.
    #[track_caller]
    pub fn inspect<T>(&mut self, look: impl FnOnce(&Snapshot) -> T) -> T {
        let mut seen = None;
        self.run_frame(true, |_, frame| seen = Some(look(frame.snapshot())));
        seen.expect("the game has quit, so there is no frame to inspect")
    }

    /// Ends the game now, with [`Game::exit`], so that the test can see what that saved or reported.
    #[track_caller]
    pub fn exit(&mut self) -> &mut Self {
        let session = self.session_mut();
        session.ctx.quit();
        // A flag such as `--screenshot` needs one more frame.
        let played = headless::play(session);
        console::or_panic(console::first_error(played, session.exit_game()));
        self
    }

    /// The picture of the last frame that was run.
    ///
    /// # Panics
    ///
    /// If there has been none, or with `--no-gpu`.
    #[track_caller]
    pub fn picture(&mut self) -> Image {
        assert!(!self.session().ctx.flags.standard.no_gpu, "with --no-gpu there is no picture");
        if let Some(screenshot) = self.screenshot.take() {
            self.settle();
            self.picture = Some(console::or_panic(screenshot.wait().map_err(Into::into)));
        }
        self.picture
            .clone()
            .expect("no frame has been run, or the game quit over an error in the last")
    }

    /// The game's state.
    pub fn game(&self) -> &G {
        self.session().game.as_ref().expect("it has started")
    }

    /// The same, to set a scene up.
    pub fn game_mut(&mut self) -> &mut G {
        self.session_mut().game.as_mut().expect("it has started")
    }

    /// Its clock, input and resources.
    pub fn context(&self) -> &Context {
        &self.session().ctx
    }

    /// Whether the game has called [`Context::quit`], or has reached `--frames`. No more frames run then.
    pub fn has_quit(&self) -> bool {
        self.context().quitting
    }

    /// What the game last gave [`Context::report`] under this key.
    ///
    /// # Panics
    ///
    /// If it gave nothing, or what is no `T`.
    #[track_caller]
    pub fn reported<T: serde::de::DeserializeOwned>(&self, key: &str) -> T {
        let value = self.context().report.get(key).ok_or("nothing".into());
        let read = value.and_then(|it| T::deserialize(it).map_err(|error| error.to_string()));
        console::or_panic(
            read.map_err(|cause| format!("the game's report of {key:?}: {cause}").into()),
        )
    }

    /// The renderer's statistics, up to the last frame that was run.
    #[track_caller]
    pub fn stats(&mut self) -> Stats {
        self.settle();
        self.session().renderer.stats()
    }

    #[track_caller]
    fn settle(&mut self) {
        console::or_panic(self.session_mut().renderer.wait_idle().map_err(Into::into));
    }

    /// Returns whether there was one.
    #[track_caller]
    fn run_frame(&mut self, may_be_last: bool, look: impl FnOnce(&Context, &mut Frame)) -> bool {
        let (mut look, mut screenshot) = (Some(look), None);
        while look.is_some() {
            // There is nobody to watch, so a frame limit need not be waited for.
            self.session_mut().ctx.clock.forget_last_frame();
            let next = self.session_mut().run_frame_with(Duration::MAX, |ctx, frame| {
                look.take().into_iter().for_each(|look| look(ctx, frame));
                screenshot = (may_be_last || ctx.quitting).then(|| frame.screenshot());
            });
            if matches!(console::or_panic(next), Next::Exit) {
                return false;
            }
        }
        (self.screenshot, self.picture) = (screenshot, None);
        true
    }

    fn session(&self) -> &Session<G> {
        self.session.as_ref().expect("only dropping it ends it")
    }

    fn session_mut(&mut self) -> &mut Session<G> {
        self.session.as_mut().expect("only dropping it ends it")
    }
}

impl<G: Game> Drop for GameTest<G> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            // A second panic would end the process, and with it all the other tests.
            self.session_mut().exit_game().ok();
        } else if let Some(session) = self.exit().session.take() {
            console::or_panic(headless::close(session, Ok(())));
        }
    }
}

impl<G: Game> std::fmt::Debug for GameTest<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "GameTest(frame {})", self.context().clock.frames())
    }
}
