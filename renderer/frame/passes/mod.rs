//! The passes of a frame that are no views: dispatches and copies. And what is read back when they have run.

mod copies;
mod dispatch;
mod pass_order;
mod reads;
mod work;

pub use work::*;

use super::*;
