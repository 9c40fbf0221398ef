//! Comparing pictures, and golden images.

mod assertion;
mod difference;

pub use difference::*;
