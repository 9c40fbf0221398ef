//! The bare renderer, judged by its pixels.

mod bad_input;
mod batching;
mod cameras;
mod colors;
mod compute;
mod debug_lines;
mod draw_calls;
mod drawing;
mod effect_changes;
mod effect_state;
mod effects;
mod formats;
mod frames;
#[cfg(feature = "glsl")]
mod glsl;
mod lists;
mod maps;
mod materials;
mod meshes;
mod order;
mod pool;
mod queues;
mod random_passes;
mod render_state;
mod scenes;
mod shaders;
mod spirv;
mod streaming;
mod stress;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod textures;
mod views;
mod wrong_passes;
