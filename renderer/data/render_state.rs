//! The render state that is dynamic in Vulkan 1.3. Effects that differ only in this share a pipeline.

use crate::renderer::util::measured;

/// When a draw's depth passes the test against the depth that is there. Smaller is nearer.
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct RenderState {
    pub compare: Compare,
    pub depth_write: bool,
    /// The bits of the constant factor and of the slope factor.
    pub depth_bias: [u32; 2],
    pub two_sided: bool,
}
measured!(RenderState: compare, depth_write, depth_bias, two_sided);
