//! The bare renderer, judged by its pixels.

mod bad_input;
mod drawing;
mod frames;
mod meshes;
mod shaders;
#[path = "../support/mod.rs"]
mod support;
