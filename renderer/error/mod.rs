//! Everything that can go wrong, each with its cause and, where there is one, the fix.

pub mod limits;
mod printable;
mod resources;
mod shader;

pub use printable::*;
pub use resources::*;
pub use shader::*;

use std::panic::Location;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::renderer::math::{Color, Size, Topology};

/// The result of a call to the renderer.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the user calls a resource.
pub(crate) type Label = Option<Arc<str>>;

const INSTALL_DRIVER: &str = if cfg!(target_os = "macos") {
    "Install the Vulkan SDK, or `brew install molten-vk vulkan-loader`"
} else if cfg!(windows) {
    "Install the latest graphics driver from your GPU's maker"
} else {
    "Install your GPU's Vulkan driver. On Debian and Ubuntu, `apt install libvulkan1 \
     mesa-vulkan-drivers` covers AMD, Intel and machines with no GPU"
};

/// Why a call failed. The renderer stays usable unless [`is_fatal`](Self::is_fatal) says not.
///
/// A `label` is that of the resource that the error is about, if it [has one](crate::MeshData::label).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum Error {
    /// A call on a frame was skipped, and the rest of the frame was drawn. Or a resource was refused
    /// for a [colour](DrawError::Color).
    #[error("{}:{}: {}{cause}", at.file(), at.line(), prefix(label))]
    #[non_exhaustive]
    Draw { cause: DrawError, at: &'static Location<'static>, label: Label },

    /// A mesh names a vertex that it does not have.
    #[error("index {index}, at position {position}, is out of range for {vertices} vertices")]
    #[non_exhaustive]
    IndexOutOfRange { position: usize, index: u32, vertices: usize },

    /// A mesh's indices do not come in threes, or for lines in twos.
    #[error("{indices} indices do not make whole {topology:?}, which take {} each", topology.corners())]
    #[non_exhaustive]
    IndexCount { indices: usize, topology: Topology },

    /// A mesh is past [`limits::MAX_MESH_BYTES`].
    #[error("a mesh of {bytes} bytes is past the limit of {} MiB; split it", limits::MAX_MESH_BYTES >> 20)]
    #[non_exhaustive]
    MeshTooLarge { bytes: usize },

    /// A mesh cannot take these contents.
    #[error("{}the mesh cannot be replaced: {cause}", prefix(label))]
    #[non_exhaustive]
    Replace { cause: String, label: Label },

    /// A mesh cannot take this level of detail.
    #[error("{}a level of detail cannot be added: {cause}", prefix(label))]
    #[non_exhaustive]
    LevelOfDetail { cause: &'static str, label: Label },

    /// A model has nothing of this kind and name.
    #[error("the model has no {kind} \"{}\"; it has {known}", printable(name))]
    #[non_exhaustive]
    NotInModel { kind: &'static str, name: String, known: String },

    /// A clip, a pose or a mask was used with a model whose nodes are not its own.
    #[error(
        "a clip, a pose or a mask was made for a model with other nodes. For a clip, see `Clip::retargeted`"
    )]
    NodeTreeMismatch,

    /// A mesh's triangles cannot be read in main memory.
    #[error("{}its triangles cannot be read: {cause}", prefix(label))]
    #[non_exhaustive]
    NoTriangles { cause: &'static str, label: Label },

    /// A [`Vertex`](crate::Vertex) type's attributes are impossible.
    #[error("the vertex type {vertex} cannot be used: {cause}")]
    #[non_exhaustive]
    InvalidVertex { vertex: &'static str, cause: String },

    /// A shader could not be read.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Shader { name: String, cause: ShaderError },

    /// A shader does not fit the rest of its effect.
    #[error("{}{shader}: {cause}", prefix(label))]
    #[non_exhaustive]
    Interface { shader: String, cause: InterfaceError, label: Label },

    /// GLSL did not compile. Each line of the message starts with a file and a line in it.
    #[error("{message}")]
    #[non_exhaustive]
    Compile { message: String },

    /// An effect cannot be made or changed in this way.
    #[error("{}{cause}", prefix(label))]
    #[non_exhaustive]
    Effect { cause: EffectError, label: Label },

    /// A texture cannot be made or changed in this way.
    #[error("{}{cause}", prefix(label))]
    #[non_exhaustive]
    Texture { cause: TextureError, label: Label },

    /// A buffer cannot be made or changed in this way.
    #[error("{}{cause}", prefix(label))]
    #[non_exhaustive]
    Buffer { cause: BufferError, label: Label },

    /// The device lacks a format or a feature, or has a lower limit. [`GpuInfo`](crate::GpuInfo) tells beforehand.
    #[error("{}{device} lacks {what}", prefix(label))]
    #[non_exhaustive]
    Unsupported { device: String, what: String, label: Label },

    /// A sheet, atlas, sprite set or animation cannot give what was asked. `name` is its file's.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Sprite { name: String, cause: SpriteError },

    /// A path, an outline or a gradient cannot be made.
    #[error("the shape cannot be made: {0}")]
    Shape(#[from] ShapeError),

    /// A number of samples is not one that MSAA can have.
    #[error("a pixel cannot have {0} samples; give 1, 2, 4 or 8")]
    Samples(u32),

    /// A target or image is empty or too large.
    #[error(
        "the size {size} cannot be used: each side must be from 1 to {max_texture_size} pixels"
    )]
    #[non_exhaustive]
    InvalidSize { size: Size, max_texture_size: u32 },

    /// An image's bytes do not match its size.
    #[error("an image of {size} takes {} bytes, but {bytes} were given", 4 * size.area())]
    #[non_exhaustive]
    ImageLength { size: Size, bytes: usize },

    /// Resources are being made faster than they are uploaded.
    #[error(
        "over {} MiB of resources are waiting for upload; try again after the next frame, or \
         after `Renderer::wait_idle`",
        limits::MAX_BACKLOG_BYTES >> 20
    )]
    Backlog,

    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, cause: String },

    /// The text to compare the sizeof report with is not such a report.
    #[error("this is not a saved sizeof report ({cause}); make one with `--sizeof --json`")]
    #[non_exhaustive]
    InvalidBaseline { cause: String },

    /// A frame cannot be captured, or a capture cannot be used.
    #[error("{cause}")]
    #[non_exhaustive]
    Capture { cause: String },

    /// A read-back has been taken already. Or its frame was dropped or could not be drawn, or is
    /// still being built by the thread that waits for it.
    #[error(
        "there is nothing to read back: it was taken already, or its frame was not submitted or not drawn"
    )]
    NoPicture,

    /// A frame was asked for while the last one is still being built.
    #[error("a frame is being built already; submit or drop it before beginning another")]
    FrameInProgress,

    /// There is no Vulkan loader, or it found no driver.
    #[error("no Vulkan driver was found ({cause}). {INSTALL_DRIVER}")]
    #[non_exhaustive]
    NoDriver { cause: String },

    /// Vulkan is there, but older than 1.3.
    #[error("Twinframe needs Vulkan 1.3, but found only {found}. {INSTALL_DRIVER}")]
    #[non_exhaustive]
    DriverTooOld { found: String },

    /// No device has the name that was asked for.
    #[error("no GPU has \"{wanted}\" in its name; there is: {found}")]
    #[non_exhaustive]
    NoSuchGpu { wanted: String, found: String },

    /// The window cannot be drawn to.
    #[error("Vulkan cannot draw to this window: {cause}. Render headless instead (--headless)")]
    #[non_exhaustive]
    UnusableWindow { cause: String },

    /// Validation was asked for, and its layer is not installed.
    #[error(
        "the Vulkan validation layer is missing. Install the Vulkan SDK, or on Debian and Ubuntu \
         `apt install vulkan-validationlayers`"
    )]
    NoValidationLayer,

    /// The validation layer found a fault.
    #[error("Vulkan validation failed: {message}")]
    #[non_exhaustive]
    Validation { message: String },

    /// Main or GPU memory ran out.
    #[error("{}out of memory while {action}", prefix(label))]
    #[non_exhaustive]
    OutOfMemory { action: &'static str, label: Label },

    /// A Vulkan call failed for some other reason.
    #[error("Vulkan failed while {action}: {cause}")]
    #[non_exhaustive]
    Vulkan { action: &'static str, cause: String },

    /// The GPU was reset or removed: at start-up, or too often to [recover](crate::Recovery) from.
    #[error("the GPU was lost while {action}")]
    #[non_exhaustive]
    DeviceLost { action: &'static str },

    /// The window, or the display that showed it, has gone.
    #[error("the window can no longer be drawn to")]
    #[non_exhaustive]
    WindowLost,

    /// The GPU refused work that later frames depend on.
    #[error("the renderer had to stop: {0}")]
    Stopped(Box<Error>),

    /// The GPU took too long over a frame.
    #[error("the GPU did not finish its work within {waited:?}")]
    #[non_exhaustive]
    GpuTimeout { waited: Duration },

    /// The render thread could not start, or panicked.
    #[error("the render thread failed: {message}")]
    #[non_exhaustive]
    RenderThread { message: String },

    /// The render thread did not end in time. Its device and the window were leaked.
    #[error("the render thread did not end within {waited:?}, and was left behind")]
    #[non_exhaustive]
    ShutdownTimeout { waited: Duration },

    /// The renderer has been shut down.
    #[error("the renderer has shut down")]
    ShutDown,
}

/// Why a call on a [`Frame`](crate::Frame) was skipped.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields are")]
pub enum DrawError {
    /// The mesh, effect, texture or buffer was made by another renderer.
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

    /// The frame's data is past its limit.
    #[error("a frame can have at most {} MiB of data and poses", limits::MAX_FRAME_DATA_BYTES >> 20)]
    TooMuchData,

    /// A pose was to be drawn with a model that was not made from its own.
    #[error("this model is not the posed one, nor one that was made from that")]
    ModelMismatch,

    /// `draw_fullscreen` was given another kind of effect.
    #[error("this needs an effect from `EffectData::fullscreen`")]
    NotFullscreen,

    /// A compute effect was drawn with, or another kind was dispatched.
    #[error("a dispatch needs an effect from `EffectData::compute`, and a draw any other")]
    EffectKind,

    /// The effect's shaders do not fit the view's targets, constants, textures or buffers.
    #[error("the effect does not fit the view: {0}")]
    Interface(Box<InterfaceError>),

    /// The effect has a stencil test, and the view's depth target has no stencil.
    #[error("the effect has a stencil test, so the view's depth target must be `DepthStencil`")]
    NoStencil,

    /// The parts of a [`DrawCall`](crate::DrawCall) do not go together, or do not fit its effect.
    #[error("the draw cannot be made: {0}")]
    Call(&'static str),

    /// A draw's range is not within its mesh.
    #[error("the range {start}..{end} is not within the {count} indices or vertices")]
    #[non_exhaustive]
    Range { start: u32, end: u32, count: u32 },

    /// A range is not within its buffer, or is misaligned.
    #[error(transparent)]
    Buffer(#[from] BufferError),

    /// A region is not within its texture.
    #[error(transparent)]
    Texture(#[from] TextureError),

    /// The two sides of a copy or a blit do not go together.
    #[error("the copy cannot be made: {0}")]
    Copy(&'static str),

    /// The device lacks what the call needs. It holds an [`Error::Unsupported`].
    #[error(transparent)]
    Unsupported(Box<Error>),

    /// The frame is past [`limits::MAX_PASSES`].
    #[error("a frame holds at most {} dispatches and copies", limits::MAX_PASSES)]
    TooManyPasses,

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

    /// One of the text's numbers or spans is impossible, or a glyph cannot be made.
    #[error("the text cannot be drawn: {0}")]
    Text(String),

    /// A light's numbers are not finite, or its direction has no length.
    #[error("a light's numbers must be finite, and its direction must have a length")]
    Light,

    /// The view is past [`limits::MAX_LIGHTS`].
    #[error("a view holds at most {} lights", limits::MAX_LIGHTS)]
    TooManyLights,

    /// A setting of a `Renderer3d` makes no picture. That part is left out.
    #[error("the lighting cannot be used: {0}")]
    Lighting(&'static str),

    /// The same for the lamp at this index.
    #[error("lamp {0} cannot be used: {1}")]
    Lamp(u32, &'static str),

    /// The view is past [`limits::MAX_LAMPS`].
    #[error("a view holds at most {} lamps", limits::MAX_LAMPS)]
    TooManyLamps,

    /// The view is past [`limits::MAX_SHADOW_MAPS`].
    #[error(
        "the lamps in sight may have {} shadow maps, and a point lamp has six",
        limits::MAX_SHADOW_MAPS
    )]
    TooManyShadowMaps,

    /// `draw_pairs` needs an effect for each mesh.
    #[error("{meshes} meshes cannot be paired with {effects} effects")]
    #[non_exhaustive]
    UnequalLengths { meshes: usize, effects: usize },

    /// A background's channel is outside 0 to 1, or is not a number. On a target of floats, a colour's may be up to 16.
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

    /// The frame's lists are past [`limits::MAX_LISTED`].
    #[error("a frame's lists may hold {} objects, counted for each view", limits::MAX_LISTED)]
    TooManyListed,

    /// The list is from another frame.
    #[error("this list belongs to another frame; call `Frame::make_list` in each")]
    StaleList,

    /// The [object](crate::ObjectId) is no longer in its scene.
    #[error("this object has been removed from the scene")]
    RemovedObject,

    /// It was inserted in another scene.
    #[error("this object belongs to another scene")]
    ForeignObject,
}

impl Error {
    /// Whether the renderer that gave this error can draw no more.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::DeviceLost { .. }
                | Self::WindowLost
                | Self::Stopped(_)
                | Self::GpuTimeout { .. }
                | Self::RenderThread { .. }
                | Self::ShutdownTimeout { .. }
                | Self::ShutDown
        )
    }

    /// This error, where there is no way to carry on after it.
    pub(crate) fn fatal(self) -> Self {
        if self.is_fatal() { self } else { Self::Stopped(Box::new(self)) }
    }

    /// A skipped call of the caller's.
    #[track_caller]
    pub(crate) fn skipped(cause: DrawError) -> Self {
        Self::Draw { cause, at: Location::caller(), label: None }
    }

    pub(crate) fn out_of_memory(action: &'static str) -> Self {
        Self::OutOfMemory { action, label: None }
    }

    /// This error, about the resource that has this label.
    pub(crate) fn about(mut self, subject: Label) -> Self {
        if let Self::Draw { label, .. }
        | Self::Replace { label, .. }
        | Self::Interface { label, .. }
        | Self::Effect { label, .. }
        | Self::Texture { label, .. }
        | Self::Buffer { label, .. }
        | Self::Unsupported { label, .. }
        | Self::OutOfMemory { label, .. } = &mut self
        {
            *label = subject;
        }
        self
    }

    /// A [`Sprite`](Self::Sprite) error, about the sheet or set that has this name.
    pub fn sprite(name: &str, cause: SpriteError) -> Self {
        Self::Sprite { name: name.into(), cause }
    }

    /// A [`File`](Self::File) error, for a loader of your own.
    pub fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

impl From<EffectError> for Error {
    fn from(cause: EffectError) -> Self {
        Self::Effect { cause, label: None }
    }
}

impl From<TextureError> for Error {
    fn from(cause: TextureError) -> Self {
        Self::Texture { cause, label: None }
    }
}

impl From<BufferError> for Error {
    fn from(cause: BufferError) -> Self {
        Self::Buffer { cause, label: None }
    }
}

fn prefix(label: &Label) -> String {
    label.as_ref().map_or_else(String::new, |label| format!("{label}: "))
}
