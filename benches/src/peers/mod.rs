//! The other renderers, each written as its own experts would, with the same shading as ours.

pub mod ash;
mod ash_setup;
pub mod bgfx;
pub mod macroquad;
pub mod wgpu;
