//! The window, input and the clock. It knows nothing of the renderer: the two meet at
//! raw-window-handle.

mod clock;
mod event_loop;
mod input;
mod keys;
mod window;

pub use clock::{Clock, ClockError};
pub use input::{Input, InputEvent};
pub use keys::{Key, MouseButton, UnknownKey};

pub(crate) use event_loop::{Client, Event, Next, Waker, run};
pub(crate) use input::{Inputs, RawInput};
pub(crate) use keys::Buttons;
pub(crate) use window::{Window, WindowSettings};
