//! The render state that is dynamic in Vulkan 1.3. Effects that differ only in this share a pipeline.

use crate::renderer::util::measured;

/// When a draw's depth, or its stencil reference, passes the test against what is there.
// In Vulkan's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Compare {
    Never,
    Less,
    Equal,
    /// The default, so that of two flat shapes the later shows.
    #[default]
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    /// The same as no test.
    Always,
}

/// Which side of its triangles an effect leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Cull {
    None,
    Front,
    #[default]
    Back,
}

/// What a fragment does to the stencil value of its pixel.
// In Vulkan's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StencilOp {
    /// Leaves it.
    #[default]
    Keep,
    /// Makes it 0.
    Zero,
    /// Makes it the reference.
    Replace,
    /// Adds 1, up to 255.
    Increment,
    /// Takes 1 away, down to 0.
    Decrement,
    /// Flips its bits.
    Invert,
    /// Adds 1, from 255 to 0.
    IncrementWrap,
    /// Takes 1 away, from 0 to 255.
    DecrementWrap,
}

/// A stencil test, and what its outcome does. Give it to [`EffectData::stencil`](crate::EffectData::stencil).
///
/// ```
/// # use twinframe::{Compare, Stencil};
/// let mark = Stencil::write(1);
/// let outside_the_mark = Stencil::test(Compare::NotEqual, 1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Stencil {
    pub(crate) compare: Compare,
    pub(crate) reference: u8,
    pub(crate) read_mask: u8,
    pub(crate) write_mask: u8,
    pub(crate) pass: StencilOp,
    pub(crate) fail: StencilOp,
    pub(crate) depth_fail: StencilOp,
}

impl Stencil {
    /// Passes where `reference` compares so with the pixel's value, and changes nothing.
    pub const fn test(compare: Compare, reference: u8) -> Self {
        let keep = StencilOp::Keep;
        let (pass, fail, depth_fail) = (keep, keep, keep);
        Self { compare, reference, read_mask: 255, write_mask: 255, pass, fail, depth_fail }
    }

    /// Always passes, and leaves `value` wherever the depth test passes too.
    pub const fn write(value: u8) -> Self {
        Self::test(Compare::Always, value).on_pass(StencilOp::Replace)
    }

    /// What is done where both tests pass.
    pub const fn on_pass(self, pass: StencilOp) -> Self {
        Self { pass, ..self }
    }

    /// What is done where the stencil test fails.
    pub const fn on_fail(self, fail: StencilOp) -> Self {
        Self { fail, ..self }
    }

    /// What is done where the stencil test passes and the depth test fails.
    pub const fn on_depth_fail(self, depth_fail: StencilOp) -> Self {
        Self { depth_fail, ..self }
    }

    /// The bits that are compared.
    pub const fn read_mask(self, read_mask: u8) -> Self {
        Self { read_mask, ..self }
    }

    /// The bits that may change.
    pub const fn write_mask(self, write_mask: u8) -> Self {
        Self { write_mask, ..self }
    }
}

/// It always passes, and changes nothing.
impl Default for Stencil {
    fn default() -> Self {
        Self::test(Compare::Always, 0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    /// `None` lets through what is no farther, whichever way the view's depth runs.
    pub compare: Option<Compare>,
    pub depth_write: bool,
    /// The bits of the constant factor and of the slope factor.
    pub depth_bias: [u32; 2],
    pub cull: Cull,
    /// For the front of triangles, and for the back.
    pub stencil: Option<[Stencil; 2]>,
    /// The bits of a colour in linear light.
    pub blend_constant: [u32; 4],
}
measured!(RenderState: compare, depth_write, depth_bias, cull, stencil, blend_constant);

impl RenderState {
    pub fn tests_depth(&self) -> bool {
        self.compare != Some(Compare::Always)
    }

    /// As it is in a view whose depth is reversed, or is not.
    #[inline]
    pub fn in_view(self, is_reversed: bool) -> Self {
        if !is_reversed || self.compare.is_some() {
            return self;
        }
        let depth_bias = self.depth_bias.map(|bits| (-f32::from_bits(bits)).to_bits());
        Self { compare: Some(Compare::GreaterOrEqual), depth_bias, ..self }
    }
}
