//! A capture's contents, as its file holds them.

mod contents;
mod encoding;
mod frames;
mod gpu_work;
mod material;

pub use contents::*;
pub(crate) use encoding::*;
pub(crate) use frames::*;
pub(crate) use gpu_work::*;
pub(crate) use material::*;
