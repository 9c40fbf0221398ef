//! Colours that change across a sprite.

use std::sync::Arc;

use glam::{Affine2, Mat2, Vec2};

use crate::renderer::data::new_version;
use crate::renderer::error::{Result, ShapeError, limits};
use crate::renderer::math::Color;

/// Colours that change across a [sprite or a shape](crate::SpriteDraw::gradient).
///
/// Its points are shares of what it colours, from 0, 0 at the top left to 1, 1, so one serves shapes of any size. Each stop
/// is a place along it from 0 to 1, and the colour there. Colours are mixed in sRGB, as image editors mix them.
///
/// ```
/// # use twinframe::{Color, Gradient};
/// let dusk = Gradient::linear([0.0, 0.0], [0.0, 1.0], [(0.0, Color::BLUE), (1.0, Color::RED)])?;
/// # Ok::<(), twinframe::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gradient {
    /// Six for the affine map to its own space, whether it is radial, the number of stops, and two for each.
    pub(crate) words: Arc<[u32]>,
    pub(crate) version: u64,
}

impl Gradient {
    /// One that runs from a point to another.
    pub fn linear(
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
        stops: impl IntoIterator<Item = (f32, Color)>,
    ) -> Result<Self> {
        let from = Vec2::from(from.into());
        let along = Vec2::from(to.into()) - from;
        Self::new(
            Affine2::from_mat2_translation(Mat2::from_cols(along, along.perp()), from),
            false,
            stops,
        )
    }

    /// One that runs outwards from a point.
    pub fn radial(
        center: impl Into<[f32; 2]>,
        radius: f32,
        stops: impl IntoIterator<Item = (f32, Color)>,
    ) -> Result<Self> {
        let center = center.into().into();
        Self::new(
            Affine2::from_scale_angle_translation(Vec2::splat(radius), 0.0, center),
            true,
            stops,
        )
    }

    /// Either kind, turned, stretched or sheared. Before `transform` it runs from 0, 0 to 1, 0, or to the circle through that.
    pub fn new(
        transform: Affine2,
        is_radial: bool,
        stops: impl IntoIterator<Item = (f32, Color)>,
    ) -> Result<Self> {
        let stops = Vec::from_iter(stops.into_iter().take(limits::MAX_GRADIENT_STOPS + 1));
        let is_stop =
            |(at, color): &(f32, Color)| (0.0..=1.0).contains(at) && !color.is_byte_scaled();
        let inverse = transform.inverse();
        let is_fit = (1..=limits::MAX_GRADIENT_STOPS).contains(&stops.len())
            && stops.iter().all(is_stop)
            && stops.is_sorted_by_key(|it| it.0);
        if !is_fit || !inverse.is_finite() {
            return Err(ShapeError::Gradient.into());
        }
        let head = inverse
            .to_cols_array()
            .map(f32::to_bits)
            .into_iter()
            .chain([is_radial.into(), stops.len() as u32]);
        let stops = stops
            .iter()
            .flat_map(|(at, color)| [at.to_bits(), u32::from_le_bytes(color.to_bytes())]);
        Ok(Self { words: head.chain(stops).collect(), version: new_version() })
    }
}

#[cfg(feature = "capture")]
impl Gradient {
    /// The bytes of the one that these start with.
    pub(crate) fn stored(bytes: &[u8]) -> Option<&[u8]> {
        let stops = u32::from_le_bytes(*bytes.as_chunks().0.get(7)?) as usize;
        (1..=limits::MAX_GRADIENT_STOPS).contains(&stops).then(|| bytes.get(..32 + 8 * stops))?
    }

    pub(crate) fn from_stored(bytes: &[u8]) -> Option<Self> {
        Some(Self {
            words: bytemuck::pod_collect_to_vec(Self::stored(bytes)?).into(),
            version: new_version(),
        })
    }
}
