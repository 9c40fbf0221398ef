//! What 2D games draw with: sheets, atlases, animations, sprite sets and text. All of it ends as
//! plain sprites.
//!
//! It is a kit: it uses only the public API, and `tests/layout.rs` compiles it as another crate would.

mod animation;
#[cfg(feature = "atlases")]
mod atlas;
mod canvas;
#[cfg(feature = "text")]
mod font;
#[cfg(feature = "text")]
mod glyphs;
#[cfg(feature = "text")]
mod layout;
mod sheet;
mod shelves;
mod sprite_set;
#[cfg(feature = "text")]
mod text;

pub use animation::Animation;
#[cfg(feature = "atlases")]
pub use atlas::Atlas;
pub use canvas::Canvas;
#[cfg(feature = "text")]
pub use font::Font;
pub use sheet::{Grid, Sheet};
pub use sprite_set::{SpriteSet, SpriteSetData};
#[cfg(feature = "text")]
pub use text::{Align, Text};
