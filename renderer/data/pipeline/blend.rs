//! How a fragment's colours reach a view's targets.

use std::ops::BitOr;

use crate::renderer::error::limits::MAX_COLOR_TARGETS;

/// How a draw's colour meets what is already there. Blending is in linear light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blend {
    /// Replaces it.
    #[default]
    Opaque,
    /// Covers it in proportion to the draw's alpha, like tinted film.
    Alpha,
    /// Like `Alpha`, for a shader that has already multiplied its colour by its alpha.
    Premultiplied,
    /// Adds the draw's colour times its alpha, like a light.
    Additive,
    /// Any other.
    Custom {
        /// For red, green and blue.
        color: BlendEquation,
        /// For alpha.
        alpha: BlendEquation,
    },
}

/// What a channel becomes. The source is the draw's colour, and the destination is the target's. The first factor
/// multiplies the source, and the second the destination.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendEquation {
    /// Their sum.
    Add(BlendFactor, BlendFactor),
    /// The source less the destination.
    Subtract(BlendFactor, BlendFactor),
    /// The destination less the source.
    ReverseSubtract(BlendFactor, BlendFactor),
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

/// A factor of a [`BlendEquation`]. The constant is [the effect's](crate::EffectData::blend_constant).
// In Vulkan's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum BlendFactor {
    Zero,
    One,
    SourceColor,
    OneMinusSourceColor,
    DestinationColor,
    OneMinusDestinationColor,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    ConstantColor,
    OneMinusConstantColor,
    ConstantAlpha,
    OneMinusConstantAlpha,
    /// The lesser of the source's alpha and one minus the destination's.
    SourceAlphaSaturated,
}

/// The channels that a draw writes. Join them with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColorMask(pub(crate) u8);

#[expect(missing_docs, reason = "the names say it")]
impl ColorMask {
    pub const NONE: Self = Self(0);
    pub const R: Self = Self(1);
    pub const G: Self = Self(2);
    pub const B: Self = Self(4);
    pub const A: Self = Self(8);
    pub const RGB: Self = Self(7);
    pub const ALL: Self = Self(15);
}

impl BitOr for ColorMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Default for ColorMask {
    fn default() -> Self {
        Self::ALL
    }
}

impl Blend {
    /// Whether it leaves all that is there, and adds to that.
    pub(crate) fn adds(self) -> bool {
        matches!(self.equations(), Some([BlendEquation::Add(_, BlendFactor::One), _]))
    }

    /// For the colour and for the alpha, unless it replaces them.
    pub(crate) fn equations(self) -> Option<[BlendEquation; 2]> {
        use BlendFactor::*;
        let (color, alpha, destination) = match self {
            Self::Opaque => return None,
            Self::Alpha => (SourceAlpha, One, OneMinusSourceAlpha),
            Self::Premultiplied => (One, One, OneMinusSourceAlpha),
            Self::Additive => (SourceAlpha, Zero, One),
            Self::Custom { color, alpha } => return Some([color, alpha]),
        };
        Some([color, alpha].map(|source| BlendEquation::Add(source, destination)))
    }
}

/// What few effects change of how their colours are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct OutputState {
    /// For each target, in place of the effect's own.
    pub blends: [Option<Blend>; MAX_COLOR_TARGETS],
    pub masks: [ColorMask; MAX_COLOR_TARGETS],
    pub alpha_to_coverage: bool,
}
