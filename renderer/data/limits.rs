//! The limits past which the renderer refuses input with an error.

/// The longest side of a target, in pixels. A device may allow less.
pub const MAX_SIDE: u32 = 16_384;

/// The most draws in one frame.
pub const MAX_DRAWS: usize = 1 << 24;

/// The most bytes of vertices and indices in one mesh.
pub const MAX_MESH_BYTES: usize = 512 << 20;

/// The most bytes of SPIR-V in one shader.
pub const MAX_SHADER_BYTES: usize = 16 << 20;

/// The most bytes of new resources that may be waiting for upload.
pub const MAX_BACKLOG_BYTES: usize = 1 << 30;

/// The most attributes in a vertex. Their locations are below this number.
pub const MAX_ATTRIBUTES: u32 = 8;

/// The most bytes in a vertex.
pub const MAX_VERTEX_BYTES: usize = 2048;

/// The most bytes in a text file, such as an input script.
pub const MAX_TEXT_BYTES: usize = 64 << 20;
