//! A window. It lives on the main thread, and cannot leave it.

use std::cell::Cell;
use std::error::Error;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, RawWindowHandle, WindowHandle,
};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorGrabMode, Fullscreen};

use super::Cursor;
#[cfg(target_os = "linux")]
use super::subsurface::Subsurface;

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

/// Does not keep the window open.
pub(super) struct WeakWindow(Weak<Shared>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct WindowId(pub(super) winit::window::WindowId);

struct Shared {
    #[cfg(target_os = "linux")]
    subsurface: Option<Subsurface>,
    raw: winit::window::Window,
    wants_grab: Cell<bool>,
    cursor: Cell<Cursor>,
    allows_input_method: Cell<bool>,
    /// Its left, top, width and height.
    caret: Cell<Option<[f32; 4]>>,
    /// When the system was last asked, and what it said.
    minimised: Cell<(Instant, bool)>,
}

impl Window {
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        settings: &WindowSettings,
    ) -> Result<Self, Box<dyn Error>> {
        let size: winit::dpi::Size = match settings.size_is_logical {
            true => LogicalSize::<u32>::from(settings.size).into(),
            false => PhysicalSize::<u32>::from(settings.size).into(),
        };
        let attributes = winit::window::Window::default_attributes()
            .with_title(&settings.title)
            .with_inner_size(size)
            .with_fullscreen(settings.fullscreen.then_some(Fullscreen::Borderless(None)));
        let raw = event_loop.create_window(attributes)?;
        Ok(Self(Rc::new(Shared {
            #[cfg(target_os = "linux")]
            subsurface: Subsurface::new(&raw)?,
            raw,
            wants_grab: Cell::default(),
            cursor: Cell::default(),
            allows_input_method: Cell::default(),
            caret: Cell::default(),
            minimised: Cell::new((Instant::now(), false)),
        })))
    }

    pub fn id(&self) -> WindowId {
        WindowId(self.0.raw.id())
    }

    pub(super) fn downgrade(&self) -> WeakWindow {
        WeakWindow(Rc::downgrade(&self.0))
    }

    /// Wayland cannot, so there it stays until it is dropped.
    pub fn hide(&self) {
        self.0.raw.set_visible(false);
    }

    pub(super) fn has_focus(&self) -> bool {
        self.0.raw.has_focus()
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

    /// `pixels` are RGBA.
    pub fn set_icon(&self, [width, height]: [u32; 2], pixels: Vec<u8>) {
        self.0.raw.set_window_icon(winit::window::Icon::from_rgba(pixels, width, height).ok());
    }

    pub fn is_fullscreen(&self) -> bool {
        self.0.raw.fullscreen().is_some()
    }

    pub fn set_fullscreen(&self, fullscreen: bool) {
        self.0.raw.set_fullscreen(fullscreen.then_some(Fullscreen::Borderless(None)));
    }

    pub fn set_input_method(&self, allowed: bool) {
        if self.0.allows_input_method.replace(allowed) != allowed {
            self.0.raw.set_ime_allowed(allowed);
        }
    }

    pub fn set_caret(&self, caret: [f32; 4]) {
        if self.0.caret.replace(Some(caret)) != Some(caret) {
            self.send_caret();
        }
    }

    /// An input method forgets it each time that it is turned on.
    pub(super) fn send_caret(&self) {
        if let Some([x, y, width, height]) = self.0.caret.get() {
            // X11 takes only a point, and puts the candidates under that.
            let handle = self.0.raw.window_handle().map(|it| it.as_raw());
            let y = if matches!(handle, Ok(RawWindowHandle::Xlib(_))) { y + height } else { y };
            self.0
                .raw
                .set_ime_cursor_area(PhysicalPosition::new(x, y), PhysicalSize::new(width, height));
        }
    }

    pub fn set_cursor(&self, cursor: Cursor) {
        if self.0.cursor.replace(cursor) != cursor {
            cursor.icon().into_iter().for_each(|icon| self.0.raw.set_cursor(icon));
            self.0.raw.set_cursor_visible(cursor != Cursor::Hidden && !self.has_grab());
        }
    }

    pub(super) fn has_grab(&self) -> bool {
        self.0.wants_grab.get() && self.0.raw.has_focus()
    }

    pub fn set_cursor_grab(&self, grab: bool) {
        if self.0.wants_grab.replace(grab) != grab {
            self.focus_changed(self.0.raw.has_focus());
        }
    }

    /// The cursor is grabbed only while the window has the focus.
    pub(super) fn focus_changed(&self, focused: bool) {
        let Shared { raw, wants_grab, cursor, .. } = &*self.0;
        let grab = wants_grab.get() && focused;
        raw.set_cursor_visible(cursor.get() != Cursor::Hidden && !grab);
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

    /// An event has shown that it is not minimised, whatever the system said when it was last asked.
    pub(super) fn note_shown(&self) {
        self.0.minimised.set((Instant::now(), false));
    }

    /// Before each turn, and after the events that came before it.
    pub(super) fn prepare_turn(&self) {
        #[cfg(target_os = "linux")]
        self.0.subsurface.iter().for_each(|it| it.commit(&self.0.raw));
    }

    pub(super) fn request_redraw(&self) {
        self.0.raw.request_redraw();
    }
}

impl WeakWindow {
    pub fn upgrade(&self) -> Option<Window> {
        self.0.upgrade().map(Window)
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        #[cfg(target_os = "linux")]
        if let Some(subsurface) = &self.0.subsurface {
            return subsurface.handle().ok_or(HandleError::Unavailable);
        }
        self.0.raw.window_handle()
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        self.0.raw.display_handle()
    }
}
