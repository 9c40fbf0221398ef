//! The bare renderer, judged by its pixels.

mod bad_input;
mod batching;
mod cameras;
mod colors;
mod drawing;
mod effect_changes;
mod effect_state;
mod effects;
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
mod shaders;
mod spirv;
mod stress;
#[path = "../support/mod.rs"]
mod support;
mod textures;
mod views;
