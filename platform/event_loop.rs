//! The system's event loop. It passes events to a [`Client`], and gives it a turn when it asks.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, Ime, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};

#[cfg(windows)]
use super::alarm::Alarm;
use super::translation::Translator;
use super::window::WeakWindow;
use super::{RawInput, Window, WindowId, WindowSettings};

/// Some systems send a hidden window no redraws. One that is this late is not waited for.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
pub(crate) enum PlatformError {
    #[error(
        "there is no display to open a window on ({0}). Set DISPLAY or WAYLAND_DISPLAY, or run \
         without a window: --headless --screenshot FILE.png"
    )]
    NoDisplay(String),

    #[error(
        "this process has had an event loop already, and the system allows only one. Call `App::run` \
         once, and put several screens on a `StateStack`"
    )]
    SecondLoop,

    #[error("the window failed: {0}")]
    Window(String),
}

pub(crate) enum Event {
    Input(RawInput),
    Resized([u32; 2]),
    /// Whether the window is now minimised, or completely covered. Not every system says.
    Hidden(bool),
    CloseRequested,
    Destroyed,
}

/// When the client wants its next turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Now,
    At(Instant),
    WhenWoken,
    /// When something happens to a window, or else at this time.
    OnEvent(Option<Instant>),
    Exit,
}

/// Opens a further window, or says why not. It closes when its last clone is dropped.
pub(crate) type OpenWindow<'a> = &'a mut dyn FnMut(&WindowSettings) -> Result<Window, String>;

/// None of these may wait for another thread, except `exit`.
pub(crate) trait Client {
    fn open(&mut self, window: Window, waker: LoopWaker);
    /// Of the first window.
    fn event(&mut self, event: Event);
    fn further_event(&mut self, window: WindowId, event: Event);
    fn turn(&mut self, open: OpenWindow) -> Next;
    /// Whether a [`LoopWaker::wake`] should end a [`Next::OnEvent`].
    fn has_news(&self) -> bool;
    /// The last call. On macOS it may come with no warning, and the process ends when it returns.
    fn exit(&mut self);
}

/// Wakes the loop from any thread. A send fails only when the loop has ended.
#[derive(Clone)]
pub(crate) struct LoopWaker(EventLoopProxy<Wake>);

enum Wake {
    /// Only if the time that was asked for has come.
    #[cfg(windows)]
    IfDue,
    IfWaiting,
    Always,
}

impl LoopWaker {
    /// Ends a [`Next::WhenWoken`].
    pub fn wake(&self) {
        self.0.send_event(Wake::IfWaiting).ok();
    }

    /// Ends any wait.
    pub fn interrupt(&self) {
        self.0.send_event(Wake::Always).ok();
    }
}

/// Opens the first window, and runs until the client says [`Next::Exit`].
pub(crate) fn run(settings: WindowSettings, client: &mut dyn Client) -> Result<(), PlatformError> {
    let event_loop = EventLoop::with_user_event().build().map_err(|error| match error {
        EventLoopError::RecreationAttempt => PlatformError::SecondLoop,
        other => PlatformError::NoDisplay(cause(&other)),
    })?;
    let mut handler = Handler {
        settings,
        client,
        proxy: event_loop.create_proxy(),
        #[cfg(windows)]
        alarm: {
            let proxy = event_loop.create_proxy();
            Alarm::new(move || _ = proxy.send_event(Wake::IfDue))
                .map_err(|error| PlatformError::Window(error.to_string()))?
        },
        first: None,
        windows: Vec::new(),
        due: Due::Asked(Next::WhenWoken),
        failure: None,
    };
    let ran = event_loop.run_app(&mut handler);
    let failure = handler.failure.or(ran.err().map(|error| cause(&error)));
    failure.map_or(Ok(()), |cause| Err(PlatformError::Window(cause)))
}

/// winit starts a message with a line of its own source, which tells the user nothing.
fn cause(error: &dyn ToString) -> String {
    let message = error.to_string();
    let after_place = message.strip_prefix("os error at ").and_then(|rest| rest.split_once(": "));
    after_place.map_or(&message[..], |(_, cause)| cause).trim_end_matches('.').into()
}

struct Handler<'a> {
    settings: WindowSettings,
    client: &'a mut dyn Client,
    proxy: EventLoopProxy<Wake>,
    #[cfg(windows)]
    alarm: Alarm,
    /// Only it is kept open from here.
    first: Option<Window>,
    /// From the first on.
    windows: Vec<Tracked>,
    due: Due,
    failure: Option<String>,
}

/// What the loop knows of a window.
struct Tracked {
    window: WeakWindow,
    id: WindowId,
    is_first: bool,
    is_covered: bool,
    /// As of the last turn.
    is_hidden: bool,
    translator: Translator,
}

impl Tracked {
    fn new(window: &Window, is_first: bool) -> Self {
        let (is_covered, is_hidden, translator) = Default::default();
        Self {
            window: window.downgrade(),
            id: window.id(),
            is_first,
            is_covered,
            is_hidden,
            translator,
        }
    }

    /// Passes the window's events to the client.
    fn sender<'a>(&self, client: &'a mut dyn Client) -> impl FnMut(Event) + use<'a> {
        let (id, is_first) = (self.id, self.is_first);
        move |event| if is_first { client.event(event) } else { client.further_event(id, event) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    /// At the redraw that has been asked for, or else at this time.
    Redraw(Instant),
    Asked(Next),
}

impl Due {
    fn time(self) -> Option<Instant> {
        match self {
            Self::Redraw(time) | Self::Asked(Next::At(time)) => Some(time),
            Self::Asked(Next::OnEvent(time)) => time,
            Self::Asked(_) => None,
        }
    }
}

impl Handler<'_> {
    /// Turns are taken in `RedrawRequested`, which still comes while a window is being dragged. A hidden
    /// window may get none, so one that can be seen is asked.
    fn request_turn(&mut self) {
        let visible =
            self.windows.iter().filter(|it| !it.is_hidden).find_map(|it| it.window.upgrade());
        if let Some(window) = visible.as_ref().or(self.first.as_ref()) {
            window.request_redraw();
            self.due = Due::Redraw(Instant::now() + REDRAW_PATIENCE);
        }
    }

    fn take_turn(&mut self, event_loop: &ActiveEventLoop) {
        if self.first.is_none() || event_loop.exiting() {
            return;
        }
        self.windows.retain_mut(|tracked| {
            let Some(window) = tracked.window.upgrade() else { return false };
            window.prepare_turn();
            tracked.is_hidden = tracked.is_covered || window.is_minimised();
            tracked.sender(self.client)(Event::Hidden(tracked.is_hidden));
            true
        });
        let mut open = |settings: &_| {
            let window = Window::open(event_loop, settings).map_err(|error| cause(&error))?;
            window.prepare_turn();
            // The system may give it the id of one that has just gone.
            self.windows.retain(|it| it.id != window.id());
            self.windows.push(Tracked::new(&window, false));
            Ok(window)
        };
        match self.client.turn(&mut open) {
            Next::Now => self.request_turn(),
            Next::Exit => event_loop.exit(),
            later => self.due = Due::Asked(later),
        }
        #[cfg(windows)]
        self.alarm.set(self.due.time());
    }

    fn check_time(&mut self, event_loop: &ActiveEventLoop) {
        match self.due {
            _ if self.due.time().is_none_or(|time| time > Instant::now()) => {}
            Due::Redraw(_) => self.take_turn(event_loop),
            Due::Asked(_) => self.request_turn(),
        }
    }

    fn awaits_event(&self) -> bool {
        matches!(self.due, Due::Asked(Next::OnEvent(_)))
    }
}

impl ApplicationHandler<Wake> for Handler<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.first.is_some() {
            return;
        }
        match Window::open(event_loop, &self.settings) {
            Ok(window) => {
                self.first = Some(window.clone());
                self.windows.push(Tracked::new(&window, true));
                self.client.open(window, LoopWaker(self.proxy.clone()));
                self.request_turn();
            }
            Err(error) => {
                self.failure = Some(cause(&error));
                event_loop.exit();
            }
        }
    }

    fn window_event(
        &mut self,
        event_loop: &ActiveEventLoop,
        id: winit::window::WindowId,
        event: WindowEvent,
    ) {
        let Some(index) = self.windows.iter().position(|it| it.id == WindowId(id)) else { return };
        let tracked = &mut self.windows[index];
        let Some(window) = tracked.window.upgrade() else { return };
        if matches!(
            event,
            WindowEvent::Occluded(false) | WindowEvent::Resized(PhysicalSize { width: 1.., .. })
        ) {
            window.note_shown();
        }
        match event {
            WindowEvent::RedrawRequested => return self.take_turn(event_loop),
            WindowEvent::CloseRequested => {
                tracked.sender(self.client)(Event::CloseRequested);
                return self.take_turn(event_loop);
            }
            WindowEvent::Destroyed => {
                tracked.sender(self.client)(Event::Destroyed);
                if !tracked.is_first {
                    self.windows.remove(index);
                }
                return self.take_turn(event_loop);
            }
            WindowEvent::Moved(_) => return,
            WindowEvent::Resized(size) => tracked.sender(self.client)(Event::Resized(size.into())),
            WindowEvent::Occluded(occluded) => tracked.is_covered = occluded,
            WindowEvent::Focused(focused) => window.focus_changed(focused),
            WindowEvent::Ime(Ime::Enabled) => window.send_caret(),
            _ => {}
        }
        let mut send = tracked.sender(self.client);
        tracked
            .translator
            .translate(event, window.scale_factor(), move |it| send(Event::Input(it)));
        if self.awaits_event() {
            self.request_turn();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let DeviceEvent::MouseMotion { delta: (x, y) } = event else { return };
        // It names no window, and goes to the one with the focus, or else to the first.
        let has_focus = |it: &Tracked| it.window.upgrade().is_some_and(|it| it.has_focus());
        let index = self.windows.iter().position(has_focus).unwrap_or(0);
        let Some(window) = self.windows.get(index).and_then(|it| it.window.upgrade()) else {
            return;
        };
        // It comes wherever the cursor is, so by itself it is nothing to wake for.
        if self.awaits_event() && window.has_grab() {
            self.request_turn();
        }
        if !self.awaits_event() {
            self.windows[index].sender(self.client)(Event::Input(RawInput::Motion([
                x as f32, y as f32,
            ])));
        }
    }

    fn user_event(&mut self, _event_loop: &ActiveEventLoop, wake: Wake) {
        match wake {
            #[cfg(windows)]
            Wake::IfDue => self.check_time(_event_loop),
            Wake::IfWaiting if self.due == Due::Asked(Next::WhenWoken) => self.request_turn(),
            Wake::IfWaiting if self.awaits_event() && self.client.has_news() => self.request_turn(),
            Wake::IfWaiting => {}
            Wake::Always => self.request_turn(),
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.check_time(event_loop);
        event_loop
            .set_control_flow(self.due.time().map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Swapchain, surface, window, event loop: in that order.
        self.client.exit();
        self.first = None;
    }
}
