//! The bare renderer, judged by its pixels.

mod bad_input;
mod drawing;
mod effects;
mod frames;
#[cfg(feature = "glsl")]
mod glsl;
mod materials;
mod meshes;
mod pool;
mod queues;
mod shaders;
mod spirv;
mod stress;
#[path = "../support/mod.rs"]
mod support;
mod textures;
mod views;
