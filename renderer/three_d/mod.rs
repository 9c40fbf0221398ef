//! What 3D games and editors draw with, beyond meshes.
//!
//! It is a kit: it uses only the public API, and `tests/layout.rs` compiles it as another crate would.

mod debug_lines;

pub use debug_lines::DebugLines;
