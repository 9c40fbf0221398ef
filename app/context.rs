//! What a game can ask of the program round it.

use std::fmt;

use super::flags::Flags;
use crate::platform::{Inputs, Window};
use crate::{Clock, Input, Resources, Size};

/// A game's input, clock, window, flags and resources.
///
/// Headless, the calls that change the window do nothing.
pub struct Context {
    pub(super) resources: Resources,
    pub(super) inputs: Inputs,
    pub(super) clock: Clock,
    pub(super) flags: Flags,
    pub(super) window: Option<Window>,
    pub(super) size: Size,
    pub(super) vsync: bool,
    pub(super) low_latency: bool,
    pub(super) quitting: bool,
}

impl Context {
    /// Makes meshes, effects and textures.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// The keyboard and the mouse.
    pub fn input(&self) -> &Input {
        self.inputs.current()
    }

    /// The time.
    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// The pace: step rate, pause, slow motion, fast-forward and the frame limit.
    pub fn clock_mut(&mut self) -> &mut Clock {
        &mut self.clock
    }

    /// Ends the game after this frame. No more steps run.
    pub fn quit(&mut self) {
        self.quitting = true;
    }

    /// Whether the flag that [`App::switch`](crate::App::switch) added was given.
    pub fn switch(&self, name: &str) -> bool {
        self.flags.own(name).unwrap_or(false)
    }

    /// The value of the flag that [`App::option`](crate::App::option) added with this name and
    /// type, if it was given.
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
        self.window.iter().for_each(|window| window.set_title(title));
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

    /// Lets the system's input method take key presses, to compose Japanese for instance. Turn it
    /// on while a text field is active. Plain typing reaches [`Input::text`] without it.
    pub fn set_input_method(&mut self, allowed: bool) {
        self.window.iter().for_each(|window| window.set_input_method(allowed));
    }

    /// Changes [`Config::vsync`](crate::Config::vsync).
    pub fn set_vsync(&mut self, vsync: bool) {
        self.vsync = vsync;
    }

    /// Changes [`Config::low_latency`](crate::Config::low_latency).
    pub fn set_low_latency(&mut self, low_latency: bool) {
        self.low_latency = low_latency;
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Context({}, frame {})", self.size, self.clock.frames())
    }
}
