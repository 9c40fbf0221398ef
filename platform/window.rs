//! The window. It lives on the main thread, and cannot leave it.

use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::error::OsError;
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen};

pub(crate) struct WindowSettings {
    /// With no nul, on which winit panics.
    pub title: String,
    pub size: [u32; 2],
    /// Whether to multiply `size` by the display's scale factor.
    pub size_is_logical: bool,
    pub fullscreen: bool,
}

#[derive(Clone)]
pub(crate) struct Window(Rc<Shared>);

struct Shared {
    raw: winit::window::Window,
    wants_grab: Cell<bool>,
    /// When the system was last asked, and what it said.
    minimised: Cell<(Instant, bool)>,
}

impl Window {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        settings: &WindowSettings,
    ) -> Result<Self, OsError> {
        let size: winit::dpi::Size = match settings.size_is_logical {
            true => LogicalSize::<u32>::from(settings.size).into(),
            false => PhysicalSize::<u32>::from(settings.size).into(),
        };
        let attributes = winit::window::Window::default_attributes()
            .with_title(&settings.title)
            .with_inner_size(size)
            .with_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        let raw = event_loop.create_window(attributes)?;
        let minimised = Cell::new((Instant::now(), false));
        Ok(Self(Rc::new(Shared { raw, wants_grab: Cell::new(false), minimised })))
    }

    pub fn size(&self) -> [u32; 2] {
        self.0.raw.inner_size().into()
    }

    pub fn scale_factor(&self) -> f64 {
        self.0.raw.scale_factor()
    }

    /// As [`WindowSettings::title`].
    pub fn set_title(&self, title: &str) {
        self.0.raw.set_title(title);
    }

    pub fn is_fullscreen(&self) -> bool {
        self.0.raw.fullscreen().is_some()
    }

    pub fn set_fullscreen(&self, fullscreen: bool) {
        self.0.raw.set_fullscreen(fullscreen.then_some(Fullscreen::Borderless(None)));
    }

    pub fn set_input_method(&self, allowed: bool) {
        self.0.raw.set_ime_allowed(allowed);
    }

    pub fn set_cursor_grab(&self, grab: bool) {
        if self.0.wants_grab.replace(grab) != grab {
            self.focus_changed(self.0.raw.has_focus());
        }
    }

    /// The cursor is grabbed only while the window has the focus.
    pub(super) fn focus_changed(&self, focused: bool) {
        let Shared { raw, wants_grab, .. } = &*self.0;
        let grab = wants_grab.get() && focused;
        raw.set_cursor_visible(!grab);
        if !grab {
            raw.set_cursor_grab(CursorGrabMode::None).ok();
        // X11 can only confine the cursor, and macOS can only lock it.
        } else if let Err(error) = (raw.set_cursor_grab(CursorGrabMode::Locked))
            .or_else(|_| raw.set_cursor_grab(CursorGrabMode::Confined))
        {
            log::warn!("could not grab the cursor: {error}");
        }
    }

    /// X11 sends no event for this. Asking takes a trip to the server, so it is done only now and
    /// then, and only without the focus.
    pub(super) fn is_minimised(&self) -> bool {
        let Shared { raw, minimised, .. } = &*self.0;
        if raw.has_focus() {
            return false;
        }
        if minimised.get().0.elapsed() > Duration::from_millis(200) {
            minimised.set((Instant::now(), raw.is_minimized() == Some(true)));
        }
        minimised.get().1
    }

    pub(super) fn request_redraw(&self) {
        self.0.raw.request_redraw();
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        self.0.raw.window_handle()
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.raw.display_handle()
    }
}
