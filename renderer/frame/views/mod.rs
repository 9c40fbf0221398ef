//! Views: their settings, their targets, their cameras, and what they give their shaders.

mod cameras;
mod taken_view;
mod targets;
mod view;
mod view_calls;
mod view_inputs;

pub use taken_view::*;
pub(crate) use targets::*;
pub use view::*;
pub(crate) use view_inputs::*;

use super::*;
