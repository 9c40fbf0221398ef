//! The finer causes inside an [`Error`]: each misuse has a name.

use super::reflect::INTERFACE_VERSION;
use super::{Color, Error, Region, Size, Topology, limits};

/// Why a call on a [`Frame`](crate::Frame) was skipped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum DrawError {
    /// The mesh, effect or texture was made by another renderer.
    #[error("this {0} belongs to another renderer")]
    ForeignHandle(&'static str),

    /// The mesh's vertex type is not the one that the effect reads.
    #[error("the mesh is made of {mesh}, but the effect draws {effect}")]
    #[non_exhaustive]
    VertexMismatch { mesh: &'static str, effect: &'static str },

    /// The mesh is of one topology, and the effect of another.
    #[error("the mesh is of {mesh:?}, but the effect draws {effect:?}; see `EffectData::topology`")]
    #[non_exhaustive]
    TopologyMismatch { mesh: Topology, effect: Topology },

    /// A draw's own values are not the size of the vertex shader's `TF_PER_DRAW` inputs.
    #[error(
        "the effect takes {needed} bytes of values for each draw, but {of_type} is {given}. \
         `glslc -O` removes the `TF_PER_DRAW` inputs that a shader does not use"
    )]
    #[non_exhaustive]
    ValueSize { needed: usize, given: usize, of_type: &'static str },

    /// `draw_fullscreen` was given another kind of effect.
    #[error("this needs an effect from `EffectData::fullscreen`")]
    NotFullscreen,

    /// Transient geometry is wrong in a way that a mesh would be.
    #[error(transparent)]
    Geometry(Box<Error>),

    /// The effect has a texture that the view is drawing into.
    #[error("the effect samples the target that it is drawn into; draw into a second target")]
    SamplesOwnTarget,

    /// A view's settings make no picture. Its draws are left out.
    #[error("the view cannot be used: {0}")]
    View(&'static str),

    /// A sprite's texture or effect is of a kind that sprites cannot use, or a limit is passed.
    #[error("the sprite cannot be drawn: {0}")]
    Sprite(&'static str),

    /// Text's size is impossible, or its letters could not be given a texture.
    #[error("the text cannot be drawn: {0}")]
    Text(String),

    /// A light's numbers are not finite, or its direction has no length.
    #[error("a light's numbers must be finite, and its direction must have a length")]
    Light,

    /// The view is past [`limits::MAX_LIGHTS`].
    #[error("a view holds at most {} lights", limits::MAX_LIGHTS)]
    TooManyLights,

    /// `draw_pairs` needs an effect for each mesh.
    #[error("{meshes} meshes cannot be paired with {effects} effects")]
    #[non_exhaustive]
    UnequalLengths { meshes: usize, effects: usize },

    /// A background's channel is outside 0 to 1, or is not a number.
    #[error(
        "the background {0} cannot be used: each channel must be a number from 0 to 1. For 0 to 255, use `Color::from_bytes`"
    )]
    Background(Color),

    /// A channel of a tint, or of a vertex's, light's or material's colour, is above 16.
    #[error(
        "a colour has a channel above 16, and channels run from 0 to 1. For 0 to 255, use `Color::from_bytes`"
    )]
    Color,

    /// A camera's numbers make no picture.
    #[error("the camera cannot be used: {0}")]
    Camera(&'static str),

    /// The frame is past [`limits::MAX_DRAWS`].
    #[error("a frame holds at most {} draws", limits::MAX_DRAWS)]
    TooManyDraws,
}

/// Why bytes are not a usable [`Shader`](crate::Shader).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShaderError {
    /// They are some other kind of file.
    #[error(
        "this is not SPIR-V. If it is GLSL, name it .vert or .frag and turn on the feature `glsl`, \
         or compile it: `glslc FILE -o FILE.spv`, with `twinframe.glsl` beside it"
    )]
    NotSpirv,

    /// GLSL's name does not say which stage it is for.
    #[error("the name of a GLSL shader must end in .vert or .frag")]
    UnknownStage,

    /// They start as SPIR-V but are cut off or altered.
    #[error("the SPIR-V is damaged: {0}")]
    Damaged(String),

    /// They are past [`limits::MAX_SHADER_BYTES`].
    #[error("a shader may be at most {} MiB", limits::MAX_SHADER_BYTES >> 20)]
    TooLarge,

    /// The module has this many entry points, and not one.
    #[error("it has {0} entry points; compile each shader to a file of its own")]
    EntryPoints(usize),

    /// It needs something that the renderer does not offer.
    #[error("it uses {0}, which Twinframe does not support")]
    Unsupported(String),

    /// It was compiled against this version of `twinframe.glsl`, which is newer than the library.
    #[error("it needs version {0} of the shader interface; this Twinframe has {INTERFACE_VERSION}")]
    TooNew(u32),
}

/// Why a shader does not fit its effect.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum InterfaceError {
    /// A fragment shader stands in the vertex shader's place.
    #[error("a vertex shader is needed here, and this is a fragment shader")]
    NotVertexShader,

    /// A vertex shader stands in the fragment shader's place.
    #[error("a fragment shader is needed here, and this is a vertex shader")]
    NotFragmentShader,

    /// The vertex shader reads something that the vertex type lacks.
    #[error("it reads `{name}` at location {location}, where {vertex} has no attribute")]
    #[non_exhaustive]
    MissingAttribute { name: String, location: u32, vertex: &'static str },

    /// The fragment shader reads something that the vertex shader does not write.
    #[error("it reads `{name}` at location {location}, which the vertex shader does not write")]
    #[non_exhaustive]
    MissingOutput { name: String, location: u32 },

    /// An input is read as one type and given as another.
    #[error("it reads `{name}` at location {location} as {read_as}, but is given {given}")]
    #[non_exhaustive]
    InputType { name: String, location: u32, read_as: String, given: String },

    /// The fragment shader's output is not one colour.
    #[error("its only output must be `layout(location = 0) out vec4`")]
    ColorOutput,

    /// The shaders have a `TF_CONSTANTS` block, and the effect has nothing to fill it with.
    #[error("the block `{name}` takes {needed} bytes; give them with `EffectData::constants`")]
    #[non_exhaustive]
    MissingConstants { name: String, needed: usize },

    /// A uniform block is not the size of the constants that fill it.
    #[error(
        "the block `{name}` takes {needed} bytes, but is given {given}. Its layout is std140, \
         and a bare number in Rust is an f64; see `EffectData::constants`"
    )]
    #[non_exhaustive]
    ConstantSize { name: String, needed: usize, given: usize },

    /// Two `TF_CONSTANTS` blocks would read the same bytes as different things.
    #[error(
        "the blocks `{name}` and `{other}` differ; an effect has one, which both shaders share"
    )]
    #[non_exhaustive]
    TwoBlocks { name: String, other: String },

    /// The fragment shader reads a draw's own value.
    #[error("it reads `{name}`, but `TF_PER_DRAW` is for the vertex shader, which can hand it on")]
    #[non_exhaustive]
    PerDrawInFragment { name: String },

    /// The vertex shader of an effect that draws points does not give their size.
    #[error("it must set `gl_PointSize` to draw points")]
    PointSize,

    /// The shader samples a texture that the effect lacks.
    #[error("it samples `{name}` in slot {slot}, which has no texture; see `EffectData::texture`")]
    #[non_exhaustive]
    MissingTexture { name: String, slot: u32 },

    /// A sampler and its texture are of different kinds.
    #[error("`{name}`, in slot {slot}, {cause}")]
    #[non_exhaustive]
    TextureKind { name: String, slot: u32, cause: &'static str },

    /// The shader uses a binding that the renderer does not fill.
    #[error(
        "it uses `{name}` at set {set}, binding {binding}, where nothing of that kind is bound. \
         Use `TF_CONSTANTS`, or `TF_TEXTURE` with one sampler2D, sampler2DArray or sampler2DShadow"
    )]
    #[non_exhaustive]
    UnknownBinding { name: String, set: u32, binding: u32 },
}

/// Why an effect cannot be made or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum EffectError {
    /// Its constants are past [`limits::MAX_CONSTANT_BYTES`].
    #[error("{0} bytes of constants are past the limit of {most}", most = limits::MAX_CONSTANT_BYTES)]
    ConstantsTooLarge(usize),

    /// New constants are not the size of those that it was made with.
    #[error("the effect has {had} bytes of constants, but {given} were given")]
    #[non_exhaustive]
    ConstantSize { had: usize, given: usize },

    /// A texture's slot is past [`limits::MAX_TEXTURE_SLOTS`].
    #[error("there is no texture slot {0}; the last is {last}", last = limits::MAX_TEXTURE_SLOTS - 1)]
    NoSuchSlot(u32),

    /// A sprite effect was given a texture in a slot that the sprites' own take.
    #[error("slot {0} is taken: a sprite effect's own textures go in slots 0 to 7")]
    SpriteSlot(u32),

    /// A texture was made by another renderer.
    #[error("this texture belongs to another renderer")]
    ForeignTexture,

    /// A new vertex shader would no longer fit the values that draws give.
    #[error(
        "the new vertex shader takes {new} bytes of values for each draw, and the effect has {had}"
    )]
    #[non_exhaustive]
    ValueSize { had: usize, new: usize },

    /// Between a draw and its frame's submission, the effect was given that draw's target.
    #[error("an effect was changed to sample the target that it had been drawn into")]
    SamplesOwnTarget,

    /// Its depth bias is not a finite number.
    #[error("a depth bias must be finite")]
    DepthBias,

    /// It is to be watched, but has no file.
    #[error("there is no file to watch: neither of the effect's shaders came from `Shader::load`")]
    NothingToWatch,
}

/// Why a texture cannot be made or changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum TextureError {
    /// The texels do not fill the texture or the region.
    #[error("the texels take {needed} bytes, but {given} were given")]
    #[non_exhaustive]
    Length { needed: usize, given: usize },

    /// An array has no layer, or more than [`limits::MAX_LAYERS`].
    #[error("an array cannot have {0} layers; give from 1 to {most}", most = limits::MAX_LAYERS)]
    Layers(u32),

    /// It is past [`limits::MAX_TEXTURE_BYTES`].
    #[error("a texture may be at most {} MiB", limits::MAX_TEXTURE_BYTES >> 20)]
    TooLarge,

    /// Depth, samples or drawing were asked of a texture that is not a target.
    #[error("this needs a texture that was made with `TextureData::target`")]
    NotTarget,

    /// Depths cannot be averaged.
    #[error("a depth texture cannot have mipmaps")]
    DepthMipmaps,

    /// Texels were written to a target.
    #[error("a target is changed only by drawing into it")]
    WriteToTarget,

    /// A region or layer is not within the texture.
    #[error("{region} of layer {layer} is outside a texture of {size} with {layers} layers")]
    #[non_exhaustive]
    Outside { region: Region, layer: u32, size: Size, layers: u32 },
}

/// Why a sprite, or a set of them, cannot be had.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum SpriteError {
    /// A tile has no area, or not one of them fits.
    #[error("no tile of {tile} can be cut from a picture of {picture}")]
    #[non_exhaustive]
    TileSize { tile: Size, picture: Size },

    /// The sheet is past [`limits::MAX_TILES`].
    #[error("a sheet holds at most {} tiles", limits::MAX_TILES)]
    TooManyTiles,

    /// A tile's index is past the end. It is `None` if it was negative.
    #[error("there is no tile {}: there are {tiles}, counted from 0", index.map_or("with a negative number".into(), |it| it.to_string()))]
    #[non_exhaustive]
    NoSuchTile { index: Option<usize>, tiles: usize },

    /// No sprite or animation has this name or number.
    #[error("there is nothing called \"{0}\"")]
    NoSuchName(String),

    /// A region is not within the picture.
    #[error("{region} is not within a picture of {picture}")]
    #[non_exhaustive]
    Outside { region: Region, picture: Size },

    /// An animation has no frame, or a frame's time is not above 0.
    #[error("an animation needs a frame, and each frame a time above 0")]
    Animation,
}
