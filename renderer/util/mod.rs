//! What Rust lacks and every other part needs: types' sizes, memory in use, prefetching, and worker threads.

mod debug_as;
mod footprint;
mod prefetch;
mod type_layout;
mod workers;

pub use type_layout::TypeLayout;
pub(crate) use {debug_as::*, footprint::*, prefetch::*, type_layout::*, workers::*};
