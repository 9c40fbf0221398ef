//! What Rust lacks and every other part needs: types' sizes, memory in use, and prefetching.

mod debug_as;
mod footprint;
mod prefetch;
mod type_layout;

pub use type_layout::TypeLayout;
pub(crate) use {debug_as::*, footprint::*, prefetch::*, type_layout::*};
