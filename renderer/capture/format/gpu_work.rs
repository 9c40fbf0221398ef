//! What format 2 adds for buffers, dispatches, copies and draw calls. **These types are the file format** too.

use serde::{Deserialize, Serialize};

use super::{Blob, Named, stored};
use crate::renderer::data::{Blend, Compare, Stencil, StencilOp};
use crate::renderer::error::limits::MAX_COLOR_TARGETS;
use crate::renderer::math::Filter;
use crate::renderer::shader::Dimension;

/// X, Y, width and height.
pub(crate) type StoredRegion = (i32, i32, u32, u32);

stored! {
    pub(crate) struct Buffer {
        pub label: Option<String>,
        /// From before the frame.
        pub bytes: Blob,
    }

    /// Of a texture that is more than a 2D one, or an array, with one stored level.
    #[derive(Copy)]
    pub(crate) struct TextureDetails {
        pub kind: Named<Dimension>,
        pub levels: u32,
        pub is_storage: bool,
    }

    /// A level or a layer of a texture that comes earlier.
    #[derive(Copy)]
    pub(crate) struct TexturePart {
        pub texture: u32,
        pub level: Option<u8>,
        pub layer: Option<u16>,
    }

    /// Of an effect that has any of them.
    pub(crate) struct EffectDetails {
        pub is_compute: bool,
        pub is_wireframe: bool,
        pub alpha_to_coverage: bool,
        pub streams: Vec<Stream>,
        pub blends: [Option<Named<Blend>>; MAX_COLOR_TARGETS],
        pub masks: [u8; MAX_COLOR_TARGETS],
    }

    pub(crate) struct Stream {
        pub vertex_type: u32,
        pub is_per_instance: bool,
    }

    #[derive(Copy)]
    pub(crate) struct StoredStencil {
        pub compare: Named<Compare>,
        pub reference: u8,
        pub read_mask: u8,
        pub write_mask: u8,
        pub pass: Named<StencilOp>,
        pub fail: Named<StencilOp>,
        pub depth_fail: Named<StencilOp>,
    }

    /// What a draw call has that a draw has not.
    pub(crate) struct Call {
        pub vertices: Option<u32>,
        pub indices: Option<u32>,
        pub has_short_indices: bool,
        pub range: Option<[u32; 2]>,
        pub instances: u32,
        pub streams: Vec<u32>,
        /// With how many there are.
        pub commands: Option<(BufferAt, u32)>,
        pub scissor: Option<StoredRegion>,
        pub query: Option<u32>,
    }

    #[derive(Copy)]
    pub(crate) struct BufferAt {
        pub buffer: u32,
        pub offset: u32,
    }

    #[derive(Copy)]
    pub(crate) struct TextureAt {
        pub texture: u32,
        pub region: StoredRegion,
    }

    pub(crate) enum Pass {
        Dispatch { effect: u32, workgroups: [u32; 3] },
        DispatchIndirect { effect: u32, workgroups: BufferAt },
        /// With a filter it is a blit.
        CopyTexture { from: TextureAt, to: TextureAt, filter: Option<Named<Filter>> },
        GenerateMipmaps { texture: u32 },
        CopyBuffer { from: BufferAt, to: BufferAt, bytes: u32 },
        FillBuffer { to: BufferAt, bytes: u32, value: u32 },
    }
}

impl From<Stencil> for StoredStencil {
    fn from(
        Stencil { compare, reference, read_mask, write_mask, pass, fail, depth_fail }: Stencil,
    ) -> Self {
        let [pass, fail, depth_fail] = [pass, fail, depth_fail].map(Named);
        Self { compare: Named(compare), reference, read_mask, write_mask, pass, fail, depth_fail }
    }
}

impl From<StoredStencil> for Stencil {
    fn from(
        StoredStencil { compare, reference, read_mask, write_mask, pass, fail, depth_fail }: StoredStencil,
    ) -> Self {
        let [pass, fail, depth_fail] = [pass, fail, depth_fail].map(|it| it.0);
        Self { compare: compare.0, reference, read_mask, write_mask, pass, fail, depth_fail }
    }
}
