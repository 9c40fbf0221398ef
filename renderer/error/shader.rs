//! Why a shader cannot be read, or does not fit its effect.

use super::limits;

/// The newest `TF_INTERFACE_VERSION` of `twinframe.glsl` that this library serves.
pub(crate) const INTERFACE_VERSION: u32 = 2;

/// Why bytes are not a usable [`Shader`](crate::Shader).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ShaderError {
    /// They are some other kind of file.
    #[error(
        "this is not SPIR-V. If it is GLSL, name it .vert, .frag or .comp and turn on the feature \
         `glsl`, or compile it: `glslc FILE -o FILE.spv`, with `twinframe.glsl` beside it"
    )]
    NotSpirv,

    /// GLSL's name does not say which stage it is for.
    #[error("the name of a GLSL shader must end in .vert, .frag or .comp")]
    UnknownStage,

    /// They are not a compiled [`SurfaceShader`](crate::SurfaceShader).
    #[error(
        "this is not a compiled surface shader. If it is GLSL, turn on the feature `glsl`, or compile \
         it: `twinframe compile FILE`"
    )]
    NotSurfaceShader,

    /// A surface shader's own file has neither of its functions.
    #[error("a surface shader needs a function `void surface` or `void vertex` in its own file")]
    NoSurfaceFunction,

    /// It has one that is spelt or declared nearly as this is.
    #[error("a surface shader's function must be declared as `{0}`, with names for its parameters")]
    SurfaceSignature(&'static str),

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
    /// Another kind stands in the vertex shader's place.
    #[error("a vertex shader is needed here, and this is of another stage")]
    NotVertexShader,

    /// Another kind stands in the fragment shader's place.
    #[error("a fragment shader is needed here, and this is of another stage")]
    NotFragmentShader,

    /// Another kind stands in the compute shader's place.
    #[error("a compute shader is needed here, and this is of another stage")]
    NotComputeShader,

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

    /// One of the fragment shader's outputs cannot be a colour.
    #[error(
        "its outputs must be at locations 0 to {}, and one that is blended must be a `vec4`",
        limits::MAX_COLOR_TARGETS - 1
    )]
    ColorOutput,

    /// A colour target cannot take what the fragment shader gives it.
    #[error("it writes {written} to colour target {number}, whose format, {format}, {cause}")]
    #[non_exhaustive]
    TargetFormat { number: usize, written: String, format: String, cause: &'static str },

    /// The shader uses a storage image, a buffer or something of the view's that was not given.
    #[error("it uses `{name}`, which is {what} {number}, and none was given; see `{call}`")]
    #[non_exhaustive]
    MissingResource { name: String, what: &'static str, number: u32, call: &'static str },

    /// A buffer, or the view's constants, are smaller than the block that reads them.
    #[error("the block `{name}` takes {needed} bytes, but {what} has {given}")]
    #[non_exhaustive]
    BlockSize { name: String, needed: usize, what: &'static str, given: usize },

    /// A storage image is declared with one format, and has another.
    #[error("`{name}` is declared as {declared}, but its storage image is {given}")]
    #[non_exhaustive]
    ImageFormat { name: String, declared: String, given: String },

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
         Use `TF_CONSTANTS`, `TF_TEXTURE`, `TF_IMAGE`, `TF_BUFFER` or their `TF_VIEW_` forms, \
         each for one sampler, image or block"
    )]
    #[non_exhaustive]
    UnknownBinding { name: String, set: u32, binding: u32 },
}
