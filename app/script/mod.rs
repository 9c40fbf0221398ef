//! Scripted input, for `--input`.

mod events;
mod gamepads;

pub(super) use events::Script;
