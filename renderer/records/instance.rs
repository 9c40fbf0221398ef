//! What one draw says about its mesh.

use bytemuck::{Pod, Zeroable};

use crate::renderer::error::DrawError;
use crate::renderer::math::{BYTE_SCALED, Color, Transform};
use crate::renderer::util::measured;

/// A draw's transform and tint.
///
/// Anything that converts to a [`Transform`] converts to this, with a white tint.
/// [`Transform::tinted`] gives it another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance(pub(crate) InstanceRecord);

/// The bytes of an [`Instance`]. Vertex shaders read them at locations 12 to 15.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InstanceRecord {
    pub transform: Transform,
    /// sRGB, and straight alpha.
    pub tint: [u8; 4],
}
measured!(InstanceRecord as "Instance": transform, tint);

impl InstanceRecord {
    /// The quick half of [`Self::check`].
    #[inline(always)]
    pub fn may_be_refused(&self) -> bool {
        self.tint == BYTE_SCALED
    }

    #[inline]
    pub fn check(&self) -> Result<(), DrawError> {
        let is_refused = self.may_be_refused() && self.transform.to_rows()[0][0].is_nan();
        if is_refused { Err(DrawError::Color) } else { Ok(()) }
    }
}

impl Instance {
    const REFUSED: Self = Transform::from_rows([[f32::NAN; 4]; 3]).tinted_bytes(BYTE_SCALED);

    /// Where the mesh goes.
    pub fn transform(&self) -> Transform {
        self.0.transform
    }

    /// The colour that multiplies the mesh's, to 8 bits a channel.
    pub fn tint(&self) -> Color {
        Color::from_bytes(self.0.tint)
    }

    /// The instance of a child that has this transform within it.
    #[inline]
    #[must_use]
    pub fn child(self, local: Transform) -> Self {
        (self.0.transform * local).tinted_bytes(self.0.tint)
    }
}

impl Transform {
    /// This transform with a colour that multiplies the mesh's, to pass to
    /// [`Frame::draw`](crate::Frame::draw). Its channels are clamped to 1, and a draw refuses one above 16.
    #[inline]
    pub fn tinted(self, tint: impl Into<Color>) -> Instance {
        match tint.into() {
            tint if tint.is_byte_scaled() => Instance::REFUSED,
            tint => self.tinted_bytes(tint.to_bytes()),
        }
    }

    /// The same with a colour that is [bytes](Color::to_bytes) already, which is how a draw keeps it.
    #[inline]
    pub const fn tinted_bytes(self, tint: [u8; 4]) -> Instance {
        Instance(InstanceRecord { transform: self, tint })
    }
}

impl<T: Into<Transform>> From<T> for Instance {
    #[inline]
    fn from(transform: T) -> Self {
        transform.into().tinted_bytes([255; 4])
    }
}
