//! What is said of one draw or sprite.

use serde::Serialize;

use super::reason::{CullTest, HiddenReason, Outside};

/// A draw or a sprite of a [`Capture`](crate::Capture), and what became of it. A resource with no label is called by
/// its number, as `#3`, and an effect by its fragment shader or its kind of material.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExplainedDraw {
    /// The source file of its call, unless that came before the capture was asked for.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
    /// `"draw"` or `"sprite"`.
    pub kind: &'static str,
    /// Its view, from 0, as they were begun.
    pub view: usize,
    /// The texture that the view draws into, or `None` for the window.
    pub target: Option<String>,
    /// Whether that view draws only depth, as into a shadow map.
    pub is_depth_only: bool,
    /// The scene or the frozen queue that holds it, if one does and it is opaque or a sprite.
    pub queue: Option<String>,
    /// Its place among the draws, or the sprites, of that queue, or else of the view that it was submitted in.
    pub index: usize,
    /// A draw's mesh. Transient geometry has none.
    pub mesh: Option<String>,
    /// A sprite's texture. A shape or a glyph has none.
    pub texture: Option<String>,
    /// Its effect. A plain sprite has none.
    pub effect: Option<String>,
    /// Why it does not show, or `None` if it does.
    pub hidden: Option<HiddenReason>,
    /// For an object of a scene, the test by which the GPU left it out, if it did.
    pub culled_by: Option<CullTest>,
    /// For one that it drew, its level of detail, from 0 for the finest.
    pub level_of_detail: Option<usize>,
    /// Where a pixel is explained, the one of its own target that it covers.
    pub pixel: Option<[u32; 2]>,
    /// If it is [behind](HiddenReason::Behind) an opaque draw or sprite, that one.
    pub hidden_by: Option<Box<ExplainedDraw>>,
    /// If it is [outside the view](HiddenReason::OutsideView), and all of it on one side, which way and how far.
    pub outside: Option<Outside>,
}
