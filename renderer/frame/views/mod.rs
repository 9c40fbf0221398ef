//! Views: their settings, their targets, their cameras, and what they give their shaders.

mod cameras;
mod targets;
mod view;
mod view_calls;
mod view_inputs;

pub(crate) use targets::*;
pub use view::*;
pub(crate) use view_inputs::*;

use super::*;
