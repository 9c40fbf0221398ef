//! What each format's reader makes of one file.

use crate::renderer::data::{AtlasAnimation, AtlasFrame};
use crate::renderer::math::Size;

pub(super) type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One file of an atlas, whose pictures are still only named.
#[derive(Default)]
pub(super) struct ParsedAtlas {
    pub pages: Vec<Page>,
    pub frames: Vec<AtlasFrame>,
    pub animations: Vec<AtlasAnimation>,
    /// Animations whose frames are given by name, since they may be in another file.
    pub lists: Vec<(String, Vec<String>)>,
    /// The other files of a multipack.
    pub related: Vec<String>,
    pub scale: Option<f32>,
    pub warnings: Vec<String>,
}

pub(super) struct Page {
    pub name: Option<String>,
    pub size: Option<Size>,
}
