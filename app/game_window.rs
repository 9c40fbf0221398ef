//! A further window, as a game holds it.

use std::cell::RefCell;
use std::rc::Rc;

use crate::platform::{Window, WindowSettings};
use crate::renderer::util::debug_as;
use crate::{Color, Cursor, Size, Texture, View, WindowTarget, printable};

/// A further window, from [`Context::open_window`](crate::Context::open_window). Dropping it closes the window.
///
/// Draw to it with its [`view`](Self::view), and read its keys and mouse with
/// [`Context::input_of`](crate::Context::input_of). Headless it is only a target, and the calls that change the window do nothing.
#[must_use = "dropping it closes the window"]
pub struct GameWindow(pub(super) Rc<RefCell<SharedWindow>>);

/// The context has a weak hold on it.
pub(super) struct SharedWindow {
    pub target: WindowTarget,
    pub window: SystemWindow,
    /// What the system's window is to open with.
    pub settings: WindowSettings,
    pub cursor: Cursor,
    pub wants_grab: bool,
    /// The last that is known.
    pub scale_factor: f64,
    pub is_hidden: bool,
    pub is_minimised: bool,
    pub is_asked_to_close: bool,
}

pub(super) enum SystemWindow {
    /// Only the event loop can open one, which it does before the next frame.
    Awaited,
    Open(Window),
    /// It could not be opened, or the system has destroyed it.
    Gone,
    Headless,
}

impl SystemWindow {
    pub fn get(&self) -> Option<&Window> {
        if let Self::Open(window) = self { Some(window) } else { None }
    }
}

impl GameWindow {
    /// A view that clears the window to black, for [`Frame::begin_view`](crate::Frame::begin_view). In a frame that has none,
    /// the window keeps its picture.
    pub fn view(&self) -> View {
        View::new().target(self.0.borrow().target.texture()).background(Color::BLACK)
    }

    /// The target that it shows, to draw to, sample or read back. It is another after each change of size.
    pub fn texture(&self) -> Texture {
        self.0.borrow().target.texture().clone()
    }

    /// The size of its picture in physical pixels. It is never empty.
    pub fn size(&self) -> Size {
        self.0.borrow().target.size()
    }

    /// As [`Context::scale_factor`](crate::Context::scale_factor), for the display that this window is on.
    pub fn scale_factor(&self) -> f64 {
        self.0.borrow().scale_factor
    }

    /// Whether it is minimised or completely covered, so that its views can be left out. Not every system says.
    pub fn is_hidden(&self) -> bool {
        let it = self.0.borrow();
        it.is_hidden || it.is_minimised
    }

    /// Whether the user has asked to close it, or it can no longer be drawn to. It stays until it is dropped.
    pub fn should_close(&self) -> bool {
        let it = self.0.borrow();
        it.is_asked_to_close || matches!(it.window, SystemWindow::Gone) || it.target.is_lost()
    }

    /// Declines the user's request to close it, as over unsaved work.
    pub fn keep_open(&mut self) {
        self.0.borrow_mut().is_asked_to_close = false;
    }

    /// Sets its title.
    pub fn set_title(&mut self, title: &str) {
        let it = &mut *self.0.borrow_mut();
        it.settings.title = printable(title).to_string();
        it.window.get().inspect(|window| window.set_title(&it.settings.title));
    }

    /// Whether it fills its display.
    pub fn is_fullscreen(&self) -> bool {
        self.0.borrow().window.get().is_some_and(Window::is_fullscreen)
    }

    /// As [`Context::set_fullscreen`](crate::Context::set_fullscreen).
    pub fn set_fullscreen(&mut self, fullscreen: bool) {
        let it = &mut *self.0.borrow_mut();
        it.settings.fullscreen = fullscreen;
        it.window.get().inspect(|window| window.set_fullscreen(fullscreen));
    }

    /// As [`Context::set_cursor`](crate::Context::set_cursor).
    pub fn set_cursor(&mut self, cursor: Cursor) {
        let it = &mut *self.0.borrow_mut();
        it.cursor = cursor;
        it.window.get().inspect(|window| window.set_cursor(cursor));
    }

    /// As [`Context::set_cursor_grab`](crate::Context::set_cursor_grab).
    pub fn set_cursor_grab(&mut self, grab: bool) {
        let it = &mut *self.0.borrow_mut();
        it.wants_grab = grab;
        it.window.get().inspect(|window| window.set_cursor_grab(grab));
    }
}

/// The renderer holds the window for a frame or two more.
impl Drop for SharedWindow {
    fn drop(&mut self) {
        self.window.get().inspect(|window| window.hide());
    }
}

debug_as!(GameWindow, |it| "GameWindow({})", it.size());
