//! The reasons why something is not seen.

use std::fmt;

use serde::Serialize;

/// Why a draw or a sprite does not show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HiddenReason {
    /// It is past an edge of its view, its scissor or its clip, or is too near or too far.
    OutsideView,
    /// Only the backs of its triangles are in view.
    FacingAway,
    /// It fails the depth test, or something later covers it or clears it.
    Behind,
    /// It fails its stencil test.
    Stencil,
    /// It is fully transparent, or its shader discards all of it.
    Transparent,
    /// Its effect's [colour mask](crate::EffectData::color_mask) is empty.
    NoColor,
    /// It is scaled to nothing, or its mesh is empty.
    ZeroSize,
    /// It is in view, but so small or thin that it covers the middle of no pixel.
    TooSmall,
    /// Its transform has a number that is not finite.
    NotANumber,
    /// It is in none of the view's [layers](crate::View::layers).
    OtherLayer,
}

impl fmt::Display for HiddenReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutsideView => "outside the view",
            Self::FacingAway => "facing away",
            Self::Behind => "behind another",
            Self::Stencil => "stopped by its stencil test",
            Self::Transparent => "fully transparent",
            Self::NoColor => "it writes no colour",
            Self::ZeroSize => "of zero size",
            Self::TooSmall => "too small to cover a pixel",
            Self::OtherLayer => "in none of the view's layers",
            Self::NotANumber => "its transform is not a number",
        })
    }
}

/// A test by which the GPU leaves out an object of a [`Scene`](crate::Scene).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CullTest {
    /// Its bounds are outside the camera's frustum.
    Frustum,
    /// They are behind other objects of the view's scenes.
    Occlusion,
}

impl fmt::Display for CullTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Frustum { "frustum" } else { "occlusion" })
    }
}

/// A side of what a view sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "they are the sides")]
pub enum FrustumSide {
    Left,
    Right,
    Top,
    Bottom,
    Near,
    Far,
}

/// Where something lies that is outside its view. It prints as "12 pixels to the left".
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outside {
    /// The side that it is past.
    pub side: FrustumSide,
    /// From there to its nearest corner: in pixels, or for the near and the far side in the camera's units. It is finite.
    pub distance: f32,
}

impl Eq for Outside {}

impl fmt::Display for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (pixels, units) = (self.distance.round(), (self.distance * 1000.0).round() / 1000.0);
        match self.side {
            FrustumSide::Left => write!(f, "{pixels} pixels to the left"),
            FrustumSide::Right => write!(f, "{pixels} pixels to the right"),
            FrustumSide::Top => write!(f, "{pixels} pixels above"),
            FrustumSide::Bottom => write!(f, "{pixels} pixels below"),
            FrustumSide::Near => {
                write!(f, "{units} nearer than the near plane, or behind the camera")
            }
            FrustumSide::Far => write!(f, "{units} beyond the far plane"),
        }
    }
}
