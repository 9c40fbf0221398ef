//! A frame as plain data. The application writes it through a [`Frame`], and the render thread
//! reads it as a [`Snapshot`].

mod builder;
mod draw_call;
mod draw_list;
mod draws;
mod effect_versions;
mod freeze;
mod handle_set;
mod lists;
mod passes;
mod queue;
mod queued_draws;
mod readback;
mod scene_draws;
mod snapshot;
mod sprites;
#[cfg(test)]
pub(crate) mod tests;
mod timeline;
mod transient;
mod version_marks;
mod views;

pub use builder::*;
pub use draw_call::*;
pub(crate) use draw_list::*;
pub(crate) use handle_set::*;
pub use lists::*;
pub use passes::*;
pub use queue::*;
pub use readback::*;
pub use snapshot::*;
pub use sprites::*;
pub use timeline::*;
pub(crate) use transient::*;
pub(crate) use version_marks::*;
pub use views::*;
