//! One device, and all that lives on it. `changes` applies the change log to it, and `draw` has the steps of a frame.

mod changes;
mod draw;
mod state;

pub(crate) use draw::*;
pub(crate) use state::*;
