//! The system's event loop. It passes events to a [`Client`], and gives it a turn when it asks.

use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, Ime, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::PhysicalKey;
use winit::window::WindowId;

use super::keys::Buttons;
use super::{Key, MouseButton, RawInput, Window, WindowSettings};

/// Some systems send a hidden window no redraws. One that is this late is not waited for.
const REDRAW_PATIENCE: Duration = Duration::from_millis(50);

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Debug, thiserror::Error)]
pub(crate) enum PlatformError {
    #[error(
        "there is no display to open a window on ({0}). Set DISPLAY or WAYLAND_DISPLAY, or run \
         without a window: --headless --screenshot FILE.png"
    )]
    NoDisplay(String),

    #[error("the window failed: {0}")]
    Window(String),
}

pub(crate) enum Event {
    Input(RawInput),
    Resized([u32; 2]),
    /// Whether the window is now minimised, or completely covered. Not every system says.
    Hidden(bool),
    CloseRequested,
}

/// When the client wants its next turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Now,
    At(Instant),
    WhenWoken,
    Exit,
}

/// None of these may wait for another thread, except `exit`.
pub(crate) trait Client {
    fn open(&mut self, window: Window, waker: Waker);
    fn event(&mut self, event: Event);
    fn turn(&mut self) -> Next;
    /// The last call. On macOS it may come with no warning, and the process ends when it returns.
    fn exit(&mut self);
}

/// Wakes the loop from any thread. A send fails only when the loop has ended.
#[derive(Clone)]
pub(crate) struct Waker(EventLoopProxy<Wake>);

#[derive(PartialEq)]
enum Wake {
    IfWaiting,
    Always,
}

impl Waker {
    /// Ends a [`Next::WhenWoken`].
    pub fn wake(&self) {
        self.0.send_event(Wake::IfWaiting).ok();
    }

    /// Ends a [`Next::At`] too.
    pub fn interrupt(&self) {
        self.0.send_event(Wake::Always).ok();
    }
}

/// Opens the window, and runs until the client says [`Next::Exit`].
pub(crate) fn run(settings: WindowSettings, client: &mut dyn Client) -> Result<(), PlatformError> {
    let event_loop = EventLoop::with_user_event()
        .build()
        .map_err(|error| PlatformError::NoDisplay(cause(&error)))?;
    let proxy = event_loop.create_proxy();
    let (window, due, failure) = (None, Due::WhenWoken, None);
    let mut handler = Handler {
        settings,
        client,
        proxy,
        window,
        due,
        is_covered: false,
        is_shortcut: false,
        failure,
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
    window: Option<Window>,
    due: Due,
    is_covered: bool,
    /// Whether the modifiers that are held make a key a command, and not a letter.
    is_shortcut: bool,
    failure: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    /// At the redraw that has been asked for, or else at this time.
    Redraw(Instant),
    At(Instant),
    WhenWoken,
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
        if event_loop.exiting() {
            return;
        }
        let is_minimised = self.window.as_ref().is_some_and(Window::is_minimised);
        self.client.event(Event::Hidden(self.is_covered || is_minimised));
        match self.client.turn() {
            Next::Now => self.request_turn(),
            Next::At(time) => self.due = Due::At(time),
            Next::WhenWoken => self.due = Due::WhenWoken,
            Next::Exit => event_loop.exit(),
        }
    }

    fn input(&mut self, event: RawInput) {
        self.client.event(Event::Input(event));
    }

    fn text(&mut self, text: &str) {
        text.chars().filter(|c| !c.is_control()).for_each(|c| self.input(RawInput::Text(c)));
    }

    fn key(&mut self, event: &KeyEvent, is_synthetic: bool) {
        if let PhysicalKey::Code(code) = event.physical_key
            && let Some(key) = Key::from_code(code)
        {
            self.input(match (event.state.is_pressed(), event.repeat, is_synthetic) {
                (false, ..) => RawInput::Release(key.button()),
                (true, _, true) => RawInput::HeldOnFocus(key.button()),
                (true, true, _) => RawInput::Repeat(key.button()),
                (true, false, false) => RawInput::Press(key.button()),
            });
        }
        if event.state.is_pressed() && !is_synthetic && !self.is_shortcut {
            self.text(event.text.as_deref().unwrap_or(""));
        }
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
                self.client.open(window, Waker(self.proxy.clone()));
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
            WindowEvent::RedrawRequested => self.take_turn(event_loop),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                self.client.event(Event::CloseRequested);
                self.take_turn(event_loop);
            }
            WindowEvent::Resized(size) => self.client.event(Event::Resized(size.into())),
            WindowEvent::Occluded(occluded) => self.is_covered = occluded,
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                // On Windows, Control with Alt is AltGr, which types.
                self.is_shortcut = held.control_key() && !held.alt_key() || held.super_key();
            }
            WindowEvent::Focused(focused) => {
                window.focus_changed(focused);
                // Only some systems send the releases themselves.
                if !focused {
                    self.input(RawInput::Release(Buttons::MAX));
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(&event, is_synthetic)
            }
            WindowEvent::Ime(Ime::Commit(text)) => self.text(&text),
            WindowEvent::CursorMoved { position, .. } => {
                self.input(RawInput::MouseAt(position.into()))
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let event = if state.is_pressed() { RawInput::Press } else { RawInput::Release };
                if let Some(button) = MouseButton::from_winit(button) {
                    self.input(event(button.buttons()));
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.input(RawInput::Wheel(match delta {
                MouseScrollDelta::LineDelta(x, y) => [x, y],
                MouseScrollDelta::PixelDelta(pixels) => [pixels.x, pixels.y]
                    .map(|pixels| (pixels / window.scale_factor() / PIXELS_PER_NOTCH) as f32),
            })),
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (x, y) } = event {
            self.input(RawInput::Motion([x as f32, y as f32]));
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        if self.due == Due::WhenWoken || wake == Wake::Always {
            self.request_turn();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match self.due {
            Due::At(time) if time <= Instant::now() => self.request_turn(),
            Due::Redraw(time) if time <= Instant::now() => self.take_turn(event_loop),
            _ => {}
        }
        event_loop.set_control_flow(match self.due {
            Due::Redraw(time) | Due::At(time) => ControlFlow::WaitUntil(time),
            Due::WhenWoken => ControlFlow::Wait,
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // Swapchain, surface, window, event loop: in that order.
        self.client.exit();
        self.window = None;
    }
}
