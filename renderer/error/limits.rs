//! The limits past which the renderer refuses input with an error.

/// The longest side of a target or a texture, in pixels. A device may allow less.
pub const MAX_TEXTURE_SIZE: u32 = 16_384;

/// The most draws in one frame.
pub const MAX_DRAWS: usize = 1 << 24;

/// The most draws, sprites and frozen queues in all the lists that one frame draws, counted for each
/// [`draw_list`](crate::Frame::draw_list).
pub const MAX_LISTED: usize = 1 << 26;

/// The most sprites in one frame or one queue.
pub const MAX_SPRITES: usize = 1 << 24;

/// The most bytes of distinct palettes, of 1024 each, remaps, of 256, outlines and gradients in one frame.
pub const MAX_PALETTE_BYTES: usize = 16 << 20;

/// The most quadratic curves in an outline. A stroke takes about five for each line of its path.
pub const MAX_OUTLINE_CURVES: usize = 100_000;

/// The most bytes of an outline. A curve takes about 50, and more if it crosses much of the outline.
pub const MAX_OUTLINE_BYTES: usize = 8 << 20;

/// The most curves of an outline that pass through one small part of it, and that a pixel there must visit.
pub const MAX_CROWDED_CURVES: usize = 2048;

/// How far from 0 the points of a path or an outline may lie.
pub const MAX_COORDINATE: f32 = 1e9;

/// The most cells in all the tile layers of a map's file.
pub const MAX_MAP_CELLS: usize = 1 << 25;

/// The most cells along a side of a map, and how far from 0, 0 an infinite one reaches.
pub const MAX_MAP_SIDE: u32 = 1 << 20;

/// The most bytes of all the pictures of a map, or of a folder that is packed, at 4 a pixel.
pub const MAX_PICTURE_SET_BYTES: usize = 1 << 30;

/// The most bytes of text between one line break and the next.
pub const MAX_PARAGRAPH_BYTES: usize = 50_000;

/// The most spans in a text.
pub const MAX_TEXT_SPANS: usize = 4096;

/// The most colours in a gradient.
pub const MAX_GRADIENT_STOPS: usize = 64;

/// The most tiles in a sheet, in a map's tile sets, or in one draw of a tiled panel.
pub const MAX_TILES: usize = 1 << 20;

/// The most frames that all the tags of one atlas file play, with their repeats.
pub const MAX_ANIMATION_FRAMES: usize = 1 << 20;

/// The most bytes of vertices and indices in one mesh, and in all of a frame's transient geometry.
pub const MAX_MESH_BYTES: usize = 512 << 20;

/// The most bytes of SPIR-V in one shader.
pub const MAX_SHADER_BYTES: usize = 16 << 20;

/// Once this many bytes of changes are waiting for upload, more are refused.
pub const MAX_BACKLOG_BYTES: usize = 1 << 30;

/// The most attributes in a vertex. Their locations are below this number.
pub const MAX_ATTRIBUTES: u32 = 8;

/// The most bytes in a vertex.
pub const MAX_VERTEX_BYTES: usize = 2048;

/// The most bytes in a texture, without the mipmaps that are generated.
pub const MAX_TEXTURE_BYTES: usize = 2 << 30;

/// The most layers in an array texture. A cube has six.
pub const MAX_LAYERS: u32 = 256;

/// The longest side of a 3D texture. A device may allow less.
pub const MAX_3D_TEXTURE_SIZE: u32 = 2048;

/// The most bytes in a buffer. A device may allow less.
pub const MAX_BUFFER_BYTES: usize = 1 << 30;

/// The most colour targets of one view. A device may allow less.
pub const MAX_COLOR_TARGETS: usize = 8;

/// The most vertex streams of one effect, apart from the mesh's own.
pub const MAX_STREAMS: usize = 4;

/// The most distinct vertex layouts that a program makes at run time.
pub const MAX_VERTEX_LAYOUTS: usize = 16_384;

/// The most storage images of one effect. A device may allow less.
pub const MAX_IMAGE_SLOTS: u32 = 8;

/// The most buffers of one effect. A device may allow less.
pub const MAX_BUFFER_SLOTS: u32 = 8;

/// The most textures, storage images and buffers together that one effect uses, its view's too.
pub const MAX_BINDINGS: usize = 24;

/// The most textures of one view, and the most buffers.
pub const MAX_VIEW_SLOTS: u32 = 4;

/// The most dispatches and copies in one frame.
pub const MAX_PASSES: usize = 1 << 16;

/// The numbers of a frame's occlusion queries are below this.
pub const MAX_QUERIES: u32 = 1 << 16;

/// The most commands of one indirect draw.
pub const MAX_INDIRECT_COMMANDS: u32 = 1 << 24;

/// The most textures of one effect. Their slots are below this number.
pub const MAX_TEXTURE_SLOTS: u32 = 16;

/// The most bytes of constants of one effect, and of one view.
pub const MAX_CONSTANT_BYTES: usize = 16 << 10;

/// The most bytes of a draw's own values.
pub const MAX_PER_DRAW_BYTES: usize = 64;

/// The most bytes of [data](crate::Frame::add_data) in one frame, poses too.
pub const MAX_FRAME_DATA_BYTES: usize = 64 << 20;

/// The most lights in one view.
pub const MAX_LIGHTS: usize = 64;

/// The most bytes of constants in a view's [lighting](crate::Frame::set_view_lighting).
pub const MAX_LIGHTING_BYTES: usize = 480;

/// The most lamps of a `Renderer3d`, in one view.
pub const MAX_LAMPS: usize = 1 << 16;

/// The most shadow maps of those of them that are in sight. A point lamp has six.
pub const MAX_SHADOW_MAPS: usize = 384;

/// The most bytes in an image, font or model file.
pub const MAX_ASSET_BYTES: usize = 2 << 30;

/// The most bytes in all the buffers, meshes and textures of one model, without mipmaps. It is less with 32 bits.
pub const MAX_MODEL_BYTES: u64 = if usize::BITS < 64 { 1 << 30 } else { 8 << 30 };

/// The most bytes that a glTF file's meshes, instances and keys, or a texture's Basis Universal texels, unpack to.
/// A large file may unpack to [`MAX_UNPACK_RATIO`] times its size.
pub const MAX_UNPACKED_BYTES: u64 = 512 << 20;

/// See [`MAX_UNPACKED_BYTES`].
pub const MAX_UNPACK_RATIO: u64 = 256;

/// The most joints in a skin, and the most morph targets of a mesh.
pub const MAX_JOINTS: usize = u16::MAX as usize;

/// The most bytes in a text file, such as an input script.
pub const MAX_TEXT_BYTES: usize = 64 << 20;

/// The most times that a lost device is replaced within a minute. The next loss is fatal.
pub const MAX_RECOVERIES_PER_MINUTE: usize = 3;

/// The most bytes in a capture, before it is compressed.
pub const MAX_CAPTURE_BYTES: usize = 1 << 30;

/// The most memory that [rewind](crate::Rewind) holds, beyond the sources of live resources.
pub const MAX_REWIND_BYTES: usize = 256 << 20;

/// The most levels of detail of one mesh, with the finest.
pub const MAX_LEVELS_OF_DETAIL: usize = 8;
