//! A running game: one frame of its loop, and its end. It is the same with a window and without.

use std::time::{Duration, Instant};

use super::flags::Flags;
use super::overlay::Overlay;
use super::overwrite_check::OutputFiles;
use super::saved_files::{SavedFiles, TRACE_SPANS};
use super::script::Script;
use super::{Context, Game, GameResult, console, interrupt};
use crate::platform::{Inputs, LoopWaker, Next, OpenWindow, Window, WindowSettings};
use crate::{Config, Error, Frame, Key, Renderer, Size, printable};

const DEFAULT_SIZE: Size = Size::new(800, 600);

/// What the game and the command line have settled between them, checked before anything opens.
pub(super) struct Launch {
    pub flags: Flags,
    pub config: Config,
    pub title: String,
    pub size: Option<Size>,
    pub fullscreen: bool,
    pub debug_keys: bool,
    pub script: Script,
    pub outputs: OutputFiles,
}

impl Launch {
    pub fn size(&self) -> Size {
        self.size.unwrap_or(DEFAULT_SIZE)
    }

    pub fn window_settings(&self) -> WindowSettings {
        WindowSettings {
            title: printable(&self.title).to_string(),
            size: [self.size().width, self.size().height],
            size_is_logical: self.size.is_none(),
            fullscreen: self.fullscreen,
        }
    }
}

pub(super) struct Session<G> {
    pub renderer: Renderer,
    pub ctx: Context,
    /// Whether nobody can see any of its windows.
    pub hidden: bool,
    /// `None` until it has started.
    pub game: Option<G>,
    /// Whether it goes on until it is told to stop.
    pub is_open_ended: bool,
    has_exited: bool,
    /// The process's, from when the game ended and the driver was still there.
    resident_bytes: Option<usize>,
    /// One that comes with every frame must not keep a game that draws on demand awake.
    last_error: Option<Error>,
    pub script: Script,
    /// A headless run has none, so that it is the same on any machine.
    #[cfg(feature = "gamepads")]
    gamepads: Option<crate::platform::GamepadThread>,
    debug_keys: bool,
    overlay: Option<Overlay>,
    /// After the renderer, which delivers or gives up all that they wait for.
    pub saved_files: SavedFiles,
    /// After those, which ask to the last whether their files were read.
    outputs: OutputFiles,
}

impl<G: Game> Session<G> {
    pub fn new(
        launch: Launch,
        renderer: Renderer,
        window: Option<(Window, LoopWaker)>,
    ) -> GameResult<Self> {
        let size = window.as_ref().map(|(window, _)| Size::from(window.size()));
        let size = size.filter(|size| !size.is_empty()).unwrap_or(launch.size());
        let Launch { flags, config, script, debug_keys, outputs, .. } = launch;
        if flags.standard.trace.is_some() {
            renderer.timeline().set_capacity(TRACE_SPANS);
        }
        if window.is_some() && !cfg!(feature = "gamepads") {
            crate::platform::LACKS_GAMEPADS.store(true, std::sync::atomic::Ordering::Relaxed);
        }
        let shared = (renderer.resources().clone(), renderer.timeline().clone());
        let ctx = Context::new(shared, flags, &config, size, window)?;
        Ok(Self {
            overlay: ctx.flags.standard.overlay.then(|| Overlay::new(&ctx)),
            saved_files: SavedFiles::new(&ctx.flags.standard, &renderer),
            is_open_ended: !ctx.is_headless(),
            #[cfg(feature = "gamepads")]
            gamepads: (!ctx.is_headless())
                .then(|| ctx.waker())
                .map(|it| crate::platform::GamepadThread::start(move || it.wake())),
            outputs,
            renderer,
            ctx,
            hidden: false,
            game: None,
            has_exited: false,
            resident_bytes: None,
            last_error: None,
            script,
            debug_keys,
        })
    }

    pub fn start(&mut self, start: impl FnOnce(&mut Context) -> GameResult<G>) -> GameResult {
        // Windows asks the latest handler first, so there a game's own must come after ours.
        #[cfg(windows)]
        interrupt::listen();
        self.start_game(start)?;
        // Only now, so that the game may set a handler of its own as it starts.
        #[cfg(not(windows))]
        interrupt::listen();
        Ok(())
    }

    /// The same, but leaves Ctrl-C alone.
    pub fn start_game(&mut self, start: impl FnOnce(&mut Context) -> GameResult<G>) -> GameResult {
        console::catch_panic(|| self.game.insert(start(&mut self.ctx)?).enter(&mut self.ctx))?;
        self.outputs.check_unread()
    }

    /// Whether there is scripted input that no step has seen.
    pub fn has_input(&self) -> bool {
        !self.script.is_over() || self.ctx.inputs.awaits_step()
    }

    /// Opens and resizes the further windows. One that fails is for the game to handle.
    pub fn prepare_windows(&mut self, open: OpenWindow) -> GameResult {
        let Self { renderer, ctx, game: Some(game), .. } = self else { return Ok(()) };
        if ctx.quitting {
            return Ok(());
        }
        ctx.further_windows.prepare_turn(renderer, open).or_else(|error| {
            ctx.redraw.is_needed = true;
            game.handle_error(ctx, error)
        })
    }

    /// Builds and submits a frame, if one is due and a snapshot comes free within `timeout`.
    pub fn run_frame(&mut self, timeout: Duration) -> GameResult<Next> {
        self.run_frame_with(timeout, |_, _| ())
    }

    /// The same, and shows the frame to `look` just before it is submitted.
    pub fn run_frame_with(
        &mut self,
        timeout: Duration,
        look: impl FnOnce(&Context, &mut Frame),
    ) -> GameResult<Next> {
        let Self { renderer, ctx, game: Some(game), .. } = self else { return Ok(Next::Exit) };
        if std::mem::take(&mut ctx.redraw.is_asleep) {
            ctx.clock.resume(Instant::now());
            renderer.note_pause();
        }
        if let Some(recovery) = renderer.take_recovery() {
            ctx.redraw.is_needed = true;
            self.saved_files.save_past(renderer);
            game.recovered(ctx, recovery)?;
        }
        ctx.quitting |= interrupt::is_requested();
        if ctx.quitting && !self.saved_files.need_frame(&ctx.flags.standard) {
            return Ok(Next::Exit);
        }

        let is_fast = ctx.clock.is_fast_forwarding() && !ctx.quitting;
        renderer.set_vsync(ctx.vsync && !is_fast);
        renderer.set_low_latency(ctx.low_latency);
        let delay = ctx.clock.frame_delay(Instant::now(), self.hidden).filter(|_| !ctx.quitting);
        if delay.is_some() || self.hidden {
            renderer.note_pause();
        }
        if std::mem::take(&mut ctx.wants_trim) {
            renderer.trim_memory();
        }
        let stats = self.overlay.as_ref().map(|_| renderer.stats());
        let frame = if delay.is_none() { renderer.begin_frame_timeout(timeout)? } else { None };
        ctx.scene_counts = renderer.scene_counts();
        let Some(mut frame) = frame else {
            if is_fast {
                simulate(game, ctx)?;
                return Ok(Next::Now);
            }
            return Ok(delay.map_or(Next::WhenWoken, Next::At));
        };

        // Input is read only now, with a snapshot in hand, so that it is as fresh as can be.
        let began = Instant::now();
        #[cfg(feature = "gamepads")]
        self.gamepads.iter().for_each(|it| it.deliver(&mut ctx.inputs));
        self.script.play(ctx.clock.frames(), &mut ctx.inputs);
        simulate(game, ctx)?;

        ctx.begin_frame();
        let has_input = !self.script.is_over() || ctx.all_inputs().any(Inputs::awaits_step);
        let counts_frames = ctx.is_headless() || ctx.flags.standard.frames.is_some();
        let is_at_rest = ctx.all_inputs().all(Inputs::is_at_rest);
        let is_busy = counts_frames || is_fast || has_input || ctx.quitting || !is_at_rest;
        let may_sleep = !is_busy && ctx.redraw.may_sleep();
        if may_sleep {
            // This picture stays, so nothing in it may be on its way.
            ctx.clock = ctx.clock.at_step_end();
        }
        frame.set_time(ctx.clock.system_seconds() as f32, ctx.clock.smooth_seconds() as f32);
        let is_pressed = |key| self.debug_keys && ctx.input().was_pressed(key);
        let mut wants_capture = is_pressed(Key::F12);
        self.saved_files.begin_frame(&ctx.flags.standard, &mut frame, wants_capture);
        if is_pressed(Key::F3) && self.overlay.take().is_none() {
            self.overlay = Some(Overlay::new(ctx));
        }
        let span = ctx.timeline.span("submit");
        game.submit(ctx, &mut frame)?;
        drop(span);
        if let Some(overlay) = &mut self.overlay {
            overlay.draw(ctx, &mut frame, &stats.unwrap_or_default());
        }
        ctx.clock.end_frame(began, self.hidden);
        let wants_frame = std::mem::take(&mut ctx.wants_frame) || self.is_open_ended || has_input;
        ctx.quitting |=
            ctx.flags.standard.frames.map_or(!wants_frame, |most| ctx.clock.frames() >= most);
        self.saved_files.end_frame(ctx, &mut frame);
        look(ctx, &mut frame);
        match frame.submit() {
            Err(error) if !error.is_fatal() => {
                ctx.redraw.is_needed |= self.last_error.as_ref() != Some(&error);
                let is_first = self.last_error.is_none();
                game.handle_error(ctx, self.last_error.insert(error).clone())?;
                // One that the game lives with may come with every frame.
                wants_capture |= is_first;
            }
            submitted => submitted?,
        }
        if wants_capture {
            self.saved_files.save_past(renderer);
        }
        // A closed window goes at the start of a later frame.
        let has_window_work = ctx.further_windows.awaits_turn() || renderer.holds_closed_window();
        ctx.redraw.is_asleep =
            may_sleep && ctx.redraw.may_sleep() && !ctx.quitting && !has_window_work;
        Ok(if ctx.redraw.is_asleep { Next::OnEvent(ctx.redraw.at) } else { Next::Now })
    }

    /// Whether a game that is asleep has something to hear of.
    pub fn has_news(&self) -> bool {
        self.ctx.redraw.is_woken()
            || self.renderer.is_provisional()
            || self.renderer.has_news(self.last_error.as_ref())
    }

    pub fn may_close(&mut self) -> GameResult<bool> {
        self.ctx.redraw.is_needed = true;
        let game = self.game.as_mut().filter(|_| !self.has_exited && !self.ctx.quitting);
        game.map_or(Ok(true), |game| console::catch_panic(|| game.may_close(&mut self.ctx)))
    }

    /// Tells the game that it is over, if it began, while the renderer still works.
    pub fn exit_game(&mut self) -> GameResult {
        let is_due = !std::mem::replace(&mut self.has_exited, true);
        if is_due && self.ctx.flags.standard.stats {
            self.resident_bytes = memory_stats::memory_stats().map(|it| it.physical_mem);
        }
        let game = self.game.as_mut().filter(|_| is_due);
        game.map_or(Ok(()), |game| console::catch_panic(|| game.exit(&mut self.ctx)))
    }

    /// Shuts the renderer down, and writes what the flags asked for.
    pub fn finish(mut self) -> GameResult {
        self.renderer.shutdown()?;
        if self.renderer.take_recovery().is_some() {
            self.saved_files.save_past(&self.renderer);
        }
        self.saved_files.save(&self.ctx, &self.renderer)?;
        let Context { flags, report, resources, clock, .. } = &self.ctx;
        console::print_stats(
            &flags.standard,
            (&self.renderer.stats(), self.resident_bytes),
            report,
            (resources, clock),
        )?;
        // Last, so that the statistics count its resources.
        console::catch_panic(|| {
            self.game = None;
            Ok(())
        })
    }
}

impl<G> Drop for Session<G> {
    fn drop(&mut self) {
        self.saved_files.save_after_failure(&self.ctx, &self.renderer);
    }
}

/// Runs the steps that are due.
fn simulate(game: &mut impl Game, ctx: &mut Context) -> GameResult {
    ctx.clock.tick(Instant::now());
    if ctx.clock.is_paused() && !ctx.quitting {
        ctx.begin_step();
        return game.idle(ctx);
    }
    while !ctx.quitting && ctx.clock.take_step(Instant::now()) {
        ctx.begin_step();
        let _span = ctx.timeline.span("update");
        game.update(ctx)?;
    }
    Ok(())
}
