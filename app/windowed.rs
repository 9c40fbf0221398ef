//! The loop in a window. It never waits for the render thread, which may be waiting for it: it
//! tries for a snapshot, and is woken when one comes free. Shutting down is polled too.

use std::time::{Duration, Instant};

use super::session::{Launch, Session};
use super::{Context, Game, GameResult, console, interrupt};
use crate::platform::{self, Client, Event, LoopWaker, Next, OpenWindow, Window, WindowId};
use crate::{Renderer, Size};

const SHUTDOWN_POLL: Duration = Duration::from_millis(2);

/// How long a closed window waits for a last frame, for `--screenshot`.
const LAST_FRAME_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn run<G: Game>(
    launch: Launch,
    start: impl FnOnce(&mut Context) -> GameResult<G>,
) -> GameResult {
    let settings = launch.window_settings();
    let mut client = Windowed {
        launch: Some((launch, start)),
        session: None,
        minimised: false,
        hidden: false,
        close_by: None,
        ending: false,
        outcome: Ok(()),
    };
    let ran = console::catch_panic(|| Ok(platform::run(settings, &mut client)?));
    client.end_game();
    client.outcome.and(ran)
}

struct Windowed<G, F> {
    /// Until the window opens.
    launch: Option<(Launch, F)>,
    session: Option<Session<G>>,
    minimised: bool,
    hidden: bool,
    close_by: Option<Instant>,
    /// Whether the game is over, and only the renderer's shutdown is left.
    ending: bool,
    /// The first error.
    outcome: GameResult,
}

impl<G: Game, F> Windowed<G, F> {
    /// An error ends the game.
    fn check<T>(&mut self, result: GameResult<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        self.ending = true;
        if self.outcome.is_ok() {
            self.outcome = Err(error);
        }
        None
    }

    fn close(&mut self) {
        self.session.iter_mut().for_each(|session| session.ctx.quit());
        self.close_by.get_or_insert(Instant::now() + LAST_FRAME_TIMEOUT);
    }

    fn end_game(&mut self) {
        self.ending = true;
        let exited = self.session.as_mut().map_or(Ok(()), Session::exit_game);
        self.outcome = console::first_error(std::mem::replace(&mut self.outcome, Ok(())), exited);
    }

    fn play(&mut self, open: OpenWindow) -> Option<Next> {
        let session = self.session.as_mut()?;
        let next = console::catch_panic(|| {
            session.prepare_windows(open)?;
            let is_first_hidden = self.minimised || self.hidden;
            session.hidden = is_first_hidden && !session.ctx.further_windows.is_any_visible();
            // Some drivers block in a hidden window's present, which would hold up the others.
            session.renderer.skips_first_window = is_first_hidden && !session.hidden;
            session.run_frame(Duration::ZERO)
        });
        let awaits_picture = session.saved_files.awaits_picture();
        let is_overdue = self.close_by.is_some_and(|deadline| Instant::now() > deadline);
        match (self.check(next)?, self.close_by) {
            (Next::Exit, _) if awaits_picture && !is_overdue => {
                Some(Next::At(Instant::now() + SHUTDOWN_POLL))
            }
            (Next::Exit, _) => None,
            (Next::WhenWoken, _) if is_overdue => None,
            (Next::WhenWoken, Some(_)) => Some(Next::At(Instant::now() + SHUTDOWN_POLL)),
            (next, _) => Some(next),
        }
    }
}

impl<G: Game, F: FnOnce(&mut Context) -> GameResult<G>> Client for Windowed<G, F> {
    fn open(&mut self, window: Window, waker: LoopWaker) {
        let Some((launch, start)) = self.launch.take() else { return };
        interrupt::set_waker(Some(waker.clone()));
        let open = || {
            let on_ready = waker.clone();
            let config = launch.config.clone().on_ready(move || on_ready.wake());
            let renderer = Renderer::new(window.clone(), window.size(), config)?;
            self.session.insert(Session::new(launch, renderer, Some((window, waker)))?).start(start)
        };
        let opened = open();
        self.check(opened);
    }

    fn event(&mut self, event: Event) {
        let Some(session) = &mut self.session else { return };
        let Session { renderer, ctx, .. } = session;
        match event {
            Event::Input(event) => ctx.inputs.push(event),
            Event::Hidden(hidden) => self.hidden = hidden,
            Event::Resized(size) => {
                let size = Size::from(size);
                (self.minimised, ctx.redraw.is_needed) = (size.is_empty(), true);
                if !self.minimised {
                    ctx.size = size;
                }
                let resized = renderer.resize(size);
                self.check(resized.map_err(Into::into));
            }
            Event::CloseRequested => {
                let agrees = session.may_close();
                if self.check(agrees) == Some(true) {
                    self.close();
                }
            }
            Event::Destroyed => self.close(),
        }
    }

    fn further_event(&mut self, window: WindowId, event: Event) {
        if let Some(Session { ctx, .. }) = &mut self.session {
            ctx.redraw.is_needed |= ctx.further_windows.event(window, event);
        }
    }

    fn has_news(&self) -> bool {
        self.session.as_ref().is_some_and(Session::has_news)
    }

    fn turn(&mut self, open: OpenWindow) -> Next {
        if interrupt::is_requested() {
            self.close();
        }
        if !self.ending
            && let Some(next) = self.play(open)
        {
            return next;
        }
        self.end_game();
        let ended =
            self.session.as_mut().map_or(Ok(true), |session| session.renderer.poll_shutdown());
        match self.check(ended.map_err(Into::into)) {
            Some(false) => Next::At(Instant::now() + SHUTDOWN_POLL),
            _ => Next::Exit,
        }
    }

    fn exit(&mut self) {
        interrupt::set_waker(None);
        // The system may end the loop with no warning.
        self.end_game();
        if let Some(session) = self.session.take()
            && self.outcome.is_ok()
        {
            self.outcome = session.finish();
        }
    }
}
