//! What 2D games draw with: sheets, atlases, animations, sprite sets, panels, paths, text and tile maps. All of it ends as
//! plain sprites.
//!
//! It is a kit: it uses only the public API, and `tests/layout.rs` compiles it as another crate would.

mod animation;
#[cfg(feature = "atlases")]
mod atlas;
mod canvas;
#[cfg(feature = "maps")]
mod map;
mod packing;
mod panel;
#[cfg(feature = "paths")]
mod path;
mod sheet;
mod shelves;
mod sink;
mod sprite_set;
#[cfg(feature = "paths")]
mod stroke;
#[cfg(feature = "text")]
mod text;

pub use animation::Animation;
#[cfg(feature = "atlases")]
pub use atlas::Atlas;
pub use canvas::Canvas;
#[cfg(feature = "maps")]
pub use map::TileMap;
pub use panel::{Panel, PanelDraw};
pub use sheet::{Grid, Sheet};
pub use sprite_set::{SpriteSet, SpriteSetData};
#[cfg(feature = "text")]
pub use text::{Align, Font, Text, Text3d, TextPlacement, TextSpan};
#[cfg(feature = "paths")]
pub use {
    path::Path2d,
    stroke::{Cap, Join, Stroke},
};
