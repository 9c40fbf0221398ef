//! A capture's contents, as its file holds them.

mod contents;
mod encoding;

pub use contents::*;
pub(crate) use encoding::*;
