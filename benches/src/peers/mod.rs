//! The other renderers, each written as its own experts would. All but Bevy have the same shading as ours.

pub mod ash;
mod ash_setup;
#[cfg(feature = "bevy")]
pub mod bevy;
#[cfg(feature = "bevy")]
mod bevy_crowd;
pub mod bgfx;
pub mod macroquad;
pub mod wgpu;
