//! The system's event loop. It passes events to a [`Client`], and gives it a turn when it asks.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::{DeviceEvent, DeviceId, Ime, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

#[cfg(windows)]
use super::alarm::Alarm;
use super::translation::Translator;
use super::{RawInput, Window, WindowSettings};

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
    /// When something happens to the window, or else at this time.
    OnEvent(Option<Instant>),
    Exit,
}

/// None of these may wait for another thread, except `exit`.
pub(crate) trait Client {
    fn open(&mut self, window: Window, waker: LoopWaker);
    fn event(&mut self, event: Event);
    fn turn(&mut self) -> Next;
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

/// Opens the window, and runs until the client says [`Next::Exit`].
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
        window: None,
        due: Due::Asked(Next::WhenWoken),
        is_covered: false,
        translator: Translator::default(),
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
    window: Option<Window>,
    due: Due,
    is_covered: bool,
    translator: Translator,
    failure: Option<String>,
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
    /// Turns are taken in `RedrawRequested`, which still comes while a window is being dragged.
    fn request_turn(&mut self) {
        if let Some(window) = &self.window {
            window.request_redraw();
            self.due = Due::Redraw(Instant::now() + REDRAW_PATIENCE);
        }
    }

    fn take_turn(&mut self, event_loop: &ActiveEventLoop) {
        let Some(window) = self.window.as_ref().filter(|_| !event_loop.exiting()) else { return };
        window.prepare_turn();
        self.client.event(Event::Hidden(self.is_covered || window.is_minimised()));
        match self.client.turn() {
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
        if self.window.is_some() {
            return;
        }
        match Window::open(event_loop, &self.settings) {
            Ok(window) => {
                self.window = Some(window.clone());
                self.client.open(window, LoopWaker(self.proxy.clone()));
                self.request_turn();
            }
            Err(error) => {
                self.failure = Some(cause(&error));
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone() else { return };
        match event {
            WindowEvent::RedrawRequested => return self.take_turn(event_loop),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                let is_gone = event == WindowEvent::Destroyed;
                self.client.event(if is_gone { Event::Destroyed } else { Event::CloseRequested });
                return self.take_turn(event_loop);
            }
            WindowEvent::Moved(_) => return,
            WindowEvent::Resized(size) => self.client.event(Event::Resized(size.into())),
            WindowEvent::Occluded(occluded) => self.is_covered = occluded,
            WindowEvent::Focused(focused) => window.focus_changed(focused),
            WindowEvent::Ime(Ime::Enabled) => window.send_caret(),
            _ => {}
        }
        let send = |input| self.client.event(Event::Input(input));
        self.translator.translate(event, window.scale_factor(), send);
        if self.awaits_event() {
            self.request_turn();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        let DeviceEvent::MouseMotion { delta: (x, y) } = event else { return };
        // It comes wherever the cursor is, so by itself it is nothing to wake for.
        if self.awaits_event() && self.window.as_ref().is_some_and(Window::has_grab) {
            self.request_turn();
        }
        if !self.awaits_event() {
            self.client.event(Event::Input(RawInput::Motion([x as f32, y as f32])));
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
        self.window = None;
    }
}
