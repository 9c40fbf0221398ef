//! The context's side of a game's further windows: their input, and their ties to the system's windows.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::game_window::{GameWindow, SharedWindow, SystemWindow};
use crate::platform::{Event, Inputs, OpenWindow, WindowId, WindowSettings};
use crate::{Cursor, Error, Renderer, Resources, Result, Size, WindowTarget, printable};

pub(super) struct FurtherWindows {
    all: Vec<FurtherWindow>,
    samples: u32,
}

struct FurtherWindow {
    shared: Weak<RefCell<SharedWindow>>,
    id: Option<WindowId>,
    inputs: Inputs,
    /// Each size takes a new target, so only the last before a turn counts.
    new_size: Option<Size>,
}

impl FurtherWindows {
    pub fn new(samples: u32) -> Self {
        Self { all: Vec::new(), samples }
    }

    /// `scale_factor` is the first window's, if there is one. It stands in until this one has opened.
    pub fn add(
        &mut self,
        resources: &Resources,
        (title, size): (&str, Size),
        scale_factor: Option<f64>,
    ) -> Result<GameWindow> {
        let size = size.check(resources.max_texture_size())?;
        let shared = Rc::new(RefCell::new(SharedWindow {
            target: WindowTarget::new(resources, size, self.samples)?,
            window: scale_factor.map_or(SystemWindow::Headless, |_| SystemWindow::Awaited),
            settings: WindowSettings {
                title: printable(title).to_string(),
                size: [size.width, size.height],
                size_is_logical: false,
                fullscreen: false,
            },
            cursor: Cursor::default(),
            wants_grab: false,
            scale_factor: scale_factor.unwrap_or(1.0),
            is_hidden: false,
            is_minimised: false,
            is_asked_to_close: false,
        }));
        self.forget_closed();
        let (id, inputs, new_size) = Default::default();
        self.all.push(FurtherWindow { shared: Rc::downgrade(&shared), id, inputs, new_size });
        Ok(GameWindow(shared))
    }

    pub fn forget_closed(&mut self) {
        self.all.retain(|it| it.shared.strong_count() > 0);
    }

    /// `None` for another game's window.
    pub fn inputs_of(&self, window: &GameWindow) -> Option<&Inputs> {
        self.all.iter().find(|it| it.shared.as_ptr() == Rc::as_ptr(&window.0)).map(|it| &it.inputs)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Inputs> {
        self.all.iter().map(|it| &it.inputs)
    }

    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut Inputs> {
        self.all.iter_mut().map(|it| &mut it.inputs)
    }

    pub fn is_any_visible(&self) -> bool {
        let mut open = self.all.iter().filter(|it| it.id.is_some());
        open.any(|it| it.shared.upgrade().is_some_and(|it| !GameWindow(it).is_hidden()))
    }

    /// Returns whether the game needs a step to follow it up. Input says that for itself.
    pub fn event(&mut self, id: WindowId, event: Event) -> bool {
        let Some(window) = self.all.iter_mut().find(|it| it.id == Some(id)) else { return false };
        let Some(shared) = window.shared.upgrade() else { return false };
        let shared = &mut *shared.borrow_mut();
        match event {
            Event::Input(input) => {
                window.inputs.push(input);
                return false;
            }
            Event::Hidden(hidden) => {
                return std::mem::replace(&mut shared.is_hidden, hidden) != hidden;
            }
            Event::Resized(size) => window.new_size = Some(size.into()),
            Event::CloseRequested => shared.is_asked_to_close = true,
            Event::Destroyed => (shared.window, window.id) = (SystemWindow::Gone, None),
        }
        true
    }

    /// Before each turn: opens the windows that are awaited, and brings sizes and scales up to date. After an
    /// error, the others' turn comes next time.
    pub fn prepare_turn(&mut self, renderer: &mut Renderer, open: OpenWindow) -> Result<()> {
        for window in &mut self.all {
            let Some(shared) = window.shared.upgrade() else { continue };
            let shared = &mut *shared.borrow_mut();
            if matches!(shared.window, SystemWindow::Awaited) {
                shared.window = SystemWindow::Gone;
                let opened =
                    open(&shared.settings).map_err(|cause| Error::UnusableWindow { cause })?;
                renderer.show_in(&shared.target, opened.clone())?;
                opened.set_cursor(shared.cursor);
                opened.set_cursor_grab(shared.wants_grab);
                (window.id, window.new_size) = (Some(opened.id()), Some(opened.size().into()));
                shared.window = SystemWindow::Open(opened);
            }
            if let Some(opened) = shared.window.get() {
                shared.scale_factor = opened.scale_factor();
            }
            if let Some(size) = window.new_size.take() {
                shared.is_minimised = size.is_empty();
                shared.target.resize(size)?;
            }
            shared.target.set_hidden(shared.is_hidden || shared.is_minimised);
        }
        Ok(())
    }

    /// Whether [`Self::prepare_turn`] has something to do.
    pub fn awaits_turn(&self) -> bool {
        let is_awaited =
            |it: Rc<RefCell<SharedWindow>>| matches!(it.borrow().window, SystemWindow::Awaited);
        self.all
            .iter()
            .any(|it| it.new_size.is_some() || it.shared.upgrade().is_some_and(is_awaited))
    }
}
