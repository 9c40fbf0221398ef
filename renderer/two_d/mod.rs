//! What 2D games draw with: sheets, atlases, animations, sprite sets and text. All of it ends as
//! plain sprites.

mod animation;
#[cfg(feature = "atlases")]
mod atlas;
mod canvas;
#[cfg(feature = "text")]
mod font;
#[cfg(feature = "text")]
mod glyphs;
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

use super::data::{Error, SpriteError};

fn error(name: &str, cause: SpriteError) -> Error {
    Error::Sprite { name: name.into(), cause }
}

#[cfg(feature = "files")]
impl super::frame::Sprite {
    /// Reads an image file, with its [offset and mask](crate::SpriteData::load) if it has them.
    pub fn load(
        resources: &crate::renderer::resources::Resources,
        path: impl AsRef<std::path::Path>,
    ) -> crate::renderer::data::Result<Self> {
        Self::upload(resources, crate::renderer::data::SpriteData::load(path)?)
    }
}
