//! What a game can ask of the program round it.

use std::error::Error;
use std::fmt::Display;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::flags::Flags;
use super::further_windows::FurtherWindows;
use super::game_window::GameWindow;
use super::redraw::{Redraw, Waker};
use super::{GameResult, console};
use crate::platform::{Inputs, LoopWaker, Window};
use crate::renderer::util::debug_as;
use crate::{
    Clock, Config, Cursor, Input, Rect, Resources, SceneCounts, Size, Timeline, printable,
};

/// A game's input, clock, window, flags and resources.
///
/// Headless, the calls that change the window do nothing.
pub struct Context {
    pub(super) resources: Resources,
    pub(super) timeline: Timeline,
    pub(super) inputs: Inputs,
    pub(super) clock: Clock,
    pub(super) flags: Flags,
    pub(super) window: Option<Window>,
    pub(super) further_windows: FurtherWindows,
    pub(super) size: Size,
    pub(super) scene_counts: SceneCounts,
    pub(super) vsync: bool,
    pub(super) low_latency: bool,
    pub(super) quitting: bool,
    /// Whether [`Self::keep_running`] has been called in this frame.
    pub(super) wants_frame: bool,
    pub(super) wants_trim: bool,
    pub(super) redraw: Redraw,
    pub(super) report: serde_json::Map<String, serde_json::Value>,
    /// The [`Role`] of the state being called. It changes between two `submit`s, which share the context.
    role: AtomicU8,
    paused_clock: Clock,
}

/// Where a state is on its stack. Each gets less than the one before.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Top,
    /// It gets no input.
    Covered,
    /// It takes no steps either.
    Paused,
}

impl Context {
    pub(super) fn new(
        (resources, timeline): (Resources, Timeline),
        flags: Flags,
        config: &Config,
        size: Size,
        window: Option<(Window, LoopWaker)>,
    ) -> GameResult<Self> {
        let (window, waker) = window.unzip();
        let standard = &flags.standard;
        let mut clock = Clock::new(standard.headless);
        clock.set_frame_limit(standard.fps)?;
        clock.set_virtual_frame_rate(standard.virtual_fps);
        clock.set_fast_forward(standard.fast_forward);
        let mut inputs = Inputs::default();
        standard.hold.iter().for_each(|&key| inputs.hold(key));
        Ok(Self {
            resources,
            timeline,
            inputs,
            paused_clock: clock.clone(),
            clock,
            window,
            further_windows: FurtherWindows::new(config.samples),
            size,
            scene_counts: SceneCounts::default(),
            vsync: config.vsync,
            low_latency: config.low_latency,
            quitting: standard.frames == Some(0),
            wants_frame: false,
            wants_trim: false,
            redraw: Redraw::new(waker),
            report: serde_json::Map::new(),
            role: AtomicU8::new(Role::Top as u8),
            flags,
        })
    }

    /// Those of every window.
    pub(super) fn all_inputs(&self) -> impl Iterator<Item = &Inputs> {
        std::iter::once(&self.inputs).chain(self.further_windows.inputs())
    }

    pub(super) fn all_inputs_mut(&mut self) -> impl Iterator<Item = &mut Inputs> {
        std::iter::once(&mut self.inputs).chain(self.further_windows.inputs_mut())
    }

    pub(super) fn begin_step(&mut self) {
        self.all_inputs_mut().for_each(Inputs::begin_step);
        self.redraw.begin_step();
    }

    /// The steps are over, and `submit` is next.
    pub(super) fn begin_frame(&mut self) {
        self.further_windows.forget_closed();
        self.all_inputs_mut().for_each(Inputs::begin_frame);
        self.paused_clock = self.clock.at_step_end();
    }

    /// Returns what to restore. Within a covered state, a stack of its own is covered too.
    pub(super) fn take_role(&self, role: Role) -> u8 {
        self.role.fetch_max(role as u8, Relaxed)
    }

    pub(super) fn restore_role(&self, role: u8) {
        self.role.store(role, Relaxed);
    }

    fn is(&self, role: Role) -> bool {
        self.role.load(Relaxed) == role as u8
    }

    /// Makes meshes, effects and textures.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// For timing the game's own work, which `--trace` then shows:
    /// `let _span = ctx.timeline().span("physics");`.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// What became of the objects of [scenes](crate::Scene), in the last frame that the GPU has finished.
    pub fn scene_counts(&self) -> SceneCounts {
        self.scene_counts
    }

    /// The keyboard and the mouse. For a covered [`State`](crate::State), nothing is ever pressed.
    pub fn input(&self) -> &Input {
        if self.is(Role::Top) { self.inputs.current() } else { &self.inputs.muted }
    }

    /// Opens a further window, whose inside is `size` physical pixels unless the system decides otherwise. It can be
    /// drawn to at once, and appears with the next frame.
    ///
    /// If the system then refuses it, [`Game::handle_error`](crate::Game::handle_error) is told.
    pub fn open_window(&mut self, title: &str, size: impl Into<Size>) -> GameResult<GameWindow> {
        let scale_factor = self.window.as_ref().map(Window::scale_factor);
        self.redraw.is_needed = true;
        Ok(self.further_windows.add(&self.resources, (title, size.into()), scale_factor)?)
    }

    /// The same as [`input`](Self::input), for a further window. Each key and click goes to one window only.
    pub fn input_of(&self, window: &GameWindow) -> &Input {
        match self.further_windows.inputs_of(window) {
            Some(inputs) if self.is(Role::Top) => inputs.current(),
            inputs => &inputs.unwrap_or(&self.inputs).muted,
        }
    }

    /// The time. For a [`State`](crate::State) that is drawn and not updated, the step fraction is 1.
    pub fn clock(&self) -> &Clock {
        if self.is(Role::Paused) { &self.paused_clock } else { &self.clock }
    }

    /// The pace: step rate, pause, slow motion, fast-forward and the frame limit.
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }

    /// Ends the game after this frame. No more steps run.
    pub fn quit(&mut self) {
        self.quitting = true;
    }

    /// Asks for a frame after this one. With no `--frames`, a headless run ends at the first frame
    /// in which this is not called and `--input` has no more to play. Call it while a replay or a demo has more to show,
    /// or while something moves in a program that [draws on demand](Self::set_redraw_on_demand).
    pub fn keep_running(&mut self) {
        (self.wants_frame, self.redraw.is_needed) = (true, true);
    }

    /// Makes the loop sleep, with no steps and no frames, until something may have changed: there is input,
    /// a key or a button is held, the window changes, or [`keep_running`](Self::keep_running),
    /// [`redraw_after`](Self::redraw_after) or a [`Waker`] asks. Time asleep is not simulated. A run with `--frames` never sleeps.
    pub fn set_redraw_on_demand(&mut self, on_demand: bool) {
        self.redraw.is_on_demand = on_demand;
    }

    /// Asks for a step and a frame after this long, as for a blinking caret. Of several, the earliest counts.
    pub fn redraw_after(&mut self, delay: Duration) {
        self.redraw.at = self.redraw.at.into_iter().chain(Instant::now().checked_add(delay)).min();
    }

    /// For another thread to ask for a step and a frame, as when it has loaded a file.
    pub fn waker(&self) -> Waker {
        self.redraw.waker.clone()
    }

    /// Sets an entry of the JSON object that `--json` prints when the game ends.
    pub fn report(&mut self, key: &str, value: impl serde::Serialize) -> GameResult {
        self.report.insert(key.into(), serde_json::to_value(value)?);
        Ok(())
    }

    /// An error for flags that do not go together. It ends the game with exit code 2.
    pub fn wrong_usage(&self, message: impl Display) -> Box<dyn Error> {
        console::wrong_usage(message)
    }

    /// Whether the flag that [`App::switch`](crate::App::switch) added was given.
    ///
    /// # Panics
    ///
    /// If no switch of this name was added.
    #[track_caller]
    pub fn switch(&self, name: &str) -> bool {
        self.flags.own(name).unwrap_or(false)
    }

    /// The value of the flag that [`App::option`](crate::App::option) added with this name and
    /// type, if it was given.
    ///
    /// # Panics
    ///
    /// If no flag of this name was added, or it was added with another type.
    #[track_caller]
    pub fn option<T: Clone + Send + Sync + 'static>(&self, name: &str) -> Option<T> {
        self.flags.own(name)
    }

    /// The size of the picture in physical pixels. It is never empty.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Physical pixels for each of the system's own: 2 on a typical dense display, and 1 headless.
    pub fn scale_factor(&self) -> f64 {
        self.window.as_ref().map_or(1.0, Window::scale_factor)
    }

    /// Whether the game is running with no window.
    pub fn is_headless(&self) -> bool {
        self.window.is_none()
    }

    /// Sets the window's title.
    pub fn set_title(&mut self, title: &str) {
        self.window.iter().for_each(|window| window.set_title(&printable(title).to_string()));
    }

    /// Sets the icon in the window's title bar and in the task bar, on Windows and X11. Wayland and macOS show the one that
    /// the game was installed with. One of more than 256 pixels a side is refused.
    pub fn set_icon(&mut self, icon: &crate::Image) -> GameResult {
        let Size { width, height } = icon.size();
        if width.max(height) > 256 {
            return Err(format!("the icon is {}, and can be at most 256x256", icon.size()).into());
        }
        self.window.iter().for_each(|window| window.set_icon([width, height], icon.bytes().into()));
        Ok(())
    }

    /// Whether the window fills its display.
    pub fn is_fullscreen(&self) -> bool {
        self.window.as_ref().is_some_and(Window::is_fullscreen)
    }

    /// Fills the display, with no border and no change of video mode, or goes back to a window.
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        self.window.iter().for_each(|window| window.set_fullscreen(fullscreen));
    }

    /// Hides the cursor and keeps it in the window, for as long as the window has the focus.
    /// Read [`Input::mouse_motion`] then.
    pub fn set_cursor_grab(&mut self, grab: bool) {
        self.window.iter().for_each(|window| window.set_cursor_grab(grab));
    }

    /// Sets the cursor's shape, for while it is over the window.
    pub fn set_cursor(&mut self, cursor: Cursor) {
        self.window.iter().for_each(|window| window.set_cursor(cursor));
    }

    /// Lets the system's input method take key presses, to compose Japanese for instance. Turn it
    /// on while a text field is active. Plain typing reaches [`Input::text`] without it.
    ///
    /// Turning it on leaves out what has been typed so far, so the key that opens a field does not type into it.
    pub fn set_input_method(&mut self, allowed: bool) {
        self.inputs.set_takes_text(allowed);
        self.window.iter().for_each(|window| window.set_input_method(allowed));
    }

    /// Says where the caret is, in physical pixels. The input method puts its candidates beside it.
    pub fn set_input_method_area(&mut self, caret: impl Into<Rect>) {
        let Rect { x, y, width, height } = caret.into();
        self.window.iter().for_each(|window| window.set_caret([x, y, width, height]));
    }

    /// Changes [`Config::vsync`](crate::Config::vsync).
    pub fn set_vsync(&mut self, vsync: bool) {
        self.vsync = vsync;
    }

    /// Calls [`Renderer::trim_memory`](crate::Renderer::trim_memory) before the next frame.
    pub fn trim_memory(&mut self) {
        self.wants_trim = true;
    }

    /// Changes [`Config::low_latency`](crate::Config::low_latency).
    pub fn set_low_latency(&mut self, low_latency: bool) {
        self.low_latency = low_latency;
    }
}

debug_as!(Context, |it| "Context({}, frame {})", it.size, it.clock.frames());
