//! Text in any script. The crate parley shapes it and breaks its lines, skrifa reads the glyphs, and each is drawn as an
//! [`Outline`](crate::Outline), so nothing here depends on the size that it has on the screen.
//!
//! A [`Text`] is looked up in its font's `cache`. If it is new, `layout` places it, and `glyphs` makes what that needs.

mod cache;
mod color_glyph;
mod draw;
mod face;
mod font;
mod glyph_path;
mod glyphs;
mod labels;
mod layout;
mod style;

pub use draw::Text;
pub use font::Font;
pub use labels::{Text3d, TextPlacement};
pub use style::{Align, TextSpan};
