//! Windows, input and the clock. It knows nothing of the renderer: the two meet at
//! raw-window-handle.

#[cfg(windows)]
mod alarm;
mod clock;
#[cfg(windows)]
mod console_events;
mod cursor;
mod event_loop;
mod gamepad;
#[cfg(feature = "gamepads")]
mod gamepad_thread;
mod input;
mod input_queue;
mod keys;
#[cfg(target_os = "linux")]
mod subsurface;
mod translation;
mod window;

pub use clock::{Clock, ClockError};
pub use cursor::Cursor;
pub use gamepad::{Gamepad, GamepadButton};
pub use input::{Input, InputEvent, LayoutKeys, Preedit};
pub use keys::{Key, MouseButton, UnknownKey};

#[cfg(windows)]
pub(crate) use console_events::{set_console_handler, show_without_console};
pub(crate) use event_loop::{Client, Event, LoopWaker, Next, OpenWindow, run};
pub(crate) use gamepad::{MAX_GAMEPADS, PadInput};
#[cfg(feature = "gamepads")]
pub(crate) use gamepad_thread::GamepadThread;
pub(crate) use input::LACKS_GAMEPADS;
pub(crate) use input_queue::{Inputs, RawInput};
pub(crate) use keys::Buttons;
pub(crate) use window::{Window, WindowId, WindowSettings};
