//! A two-thread Vulkan renderer. Write the obvious loop, one `draw` for each object in any order,
//! and get the speed of hand-batched Vulkan.
//!
//! The application thread describes a [`Frame`] as plain data. The render thread draws it while
//! the next one is being described. There are few nouns: a [`Mesh`] is geometry, an [`Effect`]
//! is how it looks, a [`Texture`] is what an effect samples, and a [`View`] is a target and a
//! camera with their draws. In 2D, [`Sprite`]s are drawn on a [`Canvas`].
//!
//! - To write a game, implement `Game` and hand it to `App`, which brings a window, input, a loop
//!   and command-line flags.
//! - To draw from a loop of your own, make a [`Renderer`]. With `default-features = false` that
//!   is all there is.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `app` | on | the window, input, the game loop and flags |
//! | `files` | on | image files, and the pipeline cache |
//! | `models` | on | glTF and OBJ files |
//! | `lighting` | on | skies, shadows, lamps and post effects |
//! | `draco` | on | glTF files with Draco compression |
//! | `meshopt` | on | glTF files with meshopt compression, and generated levels of detail |
//! | `basis` | on | KTX2 files with Basis Universal, alone or in a model |
//! | `atlases` | on | sprite atlases in JSON and XML |
//! | `textures` | on | KTX2, DDS and Radiance HDR files |
//! | `exr` | on | OpenEXR files |
//! | `bc` | on | BC1 to BC7 decoded for a device that lacks them |
//! | `paths` | on | lines and curves to fill and to stroke |
//! | `text` | on | fonts, with a built-in one |
//! | `maps` | on | Tiled maps |
//! | `capture` | on | frames and timelines as files, to replay and explain |
//! | `json` | on | serde's `Serialize` for reports |
//! | `gamepads` | off | gamepads. On Linux it links libudev |
//! | `glsl` | off | GLSL at run time and hot reload, with the C++ library shaderc |

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod platform;
mod renderer;

pub use {bytemuck, glam, raw_window_handle};

#[cfg(feature = "app")]
pub use self::{
    app::{App, Context, Game, GameResult, GameTest, GameWindow, State, StateStack, States, Waker},
    platform::{
        Clock, ClockError, Cursor, Gamepad, GamepadButton, Input, InputEvent, Key, LayoutKeys,
        MouseButton, Preedit, UnknownKey,
    },
};
#[cfg(feature = "files")]
pub use renderer::assets::{ImageDifference, Tolerance, read_text};
#[cfg(feature = "capture")]
pub use renderer::capture::{
    Capture, CaptureInfo, CullTest, ExplainedDraw, FrustumSide, HiddenReason, Outside, Replay,
    Rewind, ViewInfo,
};
#[cfg(feature = "json")]
pub use renderer::report::SizeComparison;
#[cfg(feature = "models")]
pub use renderer::resources::ModelLoad;
#[cfg(feature = "glsl")]
pub use renderer::resources::ShaderWatcher;
#[cfg(feature = "lighting")]
pub use renderer::three_d::{
    AmbientOcclusion, Fog, Lamp, OcclusionQuality, PassStage, Renderer3d, Shadows, Sky, ToneMap,
};
#[cfg(feature = "text")]
pub use renderer::two_d::{Align, Font, Text, Text3d, TextPlacement, TextSpan};
#[cfg(feature = "paths")]
pub use renderer::two_d::{Cap, Join, Path2d, Stroke};
#[cfg(feature = "fault-seam")]
#[doc(hidden)]
pub use renderer::vulkan::intercept_vulkan;
pub use renderer::{
    assets::read_bytes,
    data::{
        Attribute, Blend, BlendEquation, BlendFactor, BufferData, Clip, ColorMask, ColorVertex,
        Compare, Config, Constants, Cull, DrawIndexedIndirect, DrawIndirect, FillRule,
        FormatSupport, GpuInfo, GpuKind, Gradient, Image, Light, LightKind, MaterialMap,
        MemoryBudget, MeshData, MeshIndex, ModelCamera, ModelData, ModelLight, ModelMaterial,
        ModelMesh, ModelNode, ModelVertex, NodePose, NodeTree, Outline, PageMap, Palette, PoolMap,
        PoolUse, Pose, PoseMask, Remap, SceneCounts, Skin, SpriteData, Stencil, StencilOp,
        TextureData, TextureFormat, TextureKind, TriangleMesh, Vertex, VertexFormat, VertexLayout,
        WhenNotReady,
    },
    error::{
        BufferError, DrawError, EffectError, Error, InterfaceError, Result, ShaderError,
        ShapeError, SpriteError, TextureError, limits, printable,
    },
    frame::{
        DrawCall, DrawQueue, Frame, ListId, PassTime, Readback, Snapshot, SnapshotSprite,
        SnapshotView, Span, Sprite, SpriteDraw, TakenView, Timeline, View,
    },
    math::{
        Camera, Camera2d, Color, Filter, Matrix, Ray, Rect, Region, Sampler, Size, Topology,
        Transform, Wrap,
    },
    pool::{Allocation, ForeignAllocation, RangeAllocator},
    records::{Instance, Phases},
    report::{
        FrameTimes, MemoryUse, SizeofReport, SlowCause, SlowFrame, Stats, StreamingStats,
        ThreadTime,
    },
    resources::{
        Buffer, Effect, EffectData, FrozenQueue, LabelUse, Material, MemoryAccount, Mesh, Model,
        ModelPart, ObjectId, PosedPart, Preload, Resources, Scene, Texture,
    },
    shader::{Shader, SurfaceShader},
    thread::{Recovery, Renderer, WindowTarget, sizeof_report},
    three_d::{AnimationPlayer, DebugLines, Hit, Pickable, PosedModel, SceneModel},
    two_d::{Animation, Canvas, Grid, Panel, PanelDraw, Sheet, SpriteSet, SpriteSetData},
    util::TypeLayout,
};
#[cfg(feature = "atlases")]
pub use renderer::{
    data::{AtlasAnimation, AtlasData, AtlasFrame},
    two_d::Atlas,
};
#[cfg(feature = "maps")]
pub use renderer::{
    data::{
        MapCells, MapContent, MapData, MapGrid, MapLayer, MapObject, MapOrientation, MapProperties,
        MapProperty, MapShape, MapTile, TileInfo,
    },
    two_d::TileMap,
};

/// What most programs need: `use twinframe::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "atlases")]
    pub use crate::Atlas;
    #[cfg(feature = "text")]
    pub use crate::{Align, Font, TextSpan};
    #[cfg(feature = "lighting")]
    pub use crate::{AmbientOcclusion, Fog, Lamp, Renderer3d, Shadows, Sky, ToneMap};
    pub use crate::{
        Animation, AnimationPlayer, Attribute, Blend, Buffer, BufferData, Camera, Camera2d, Canvas,
        Color, ColorVertex, Config, DrawCall, DrawQueue, Effect, EffectData, FillRule, Filter,
        Frame, FrozenQueue, Gradient, Grid, Image, Light, Material, Mesh, MeshData, Model,
        ModelData, ModelVertex, ObjectId, Outline, Palette, Panel, Pickable, Pose, PosedModel,
        Rect, Region, Remap, Renderer, Resources, Sampler, Scene, Shader, Sheet, Size, Sprite,
        SpriteDraw, Texture, TextureData, TextureFormat, TextureKind, Topology, Transform, Vertex,
        VertexFormat, View, Wrap,
    };
    #[cfg(feature = "app")]
    pub use crate::{
        App, Context, Game, GameResult, GameWindow, GamepadButton, Key, MouseButton, State,
        StateStack, States,
    };
    #[cfg(feature = "paths")]
    pub use crate::{Cap, Join, Path2d, Stroke};
    #[cfg(feature = "maps")]
    pub use crate::{MapData, MapTile, TileMap};
}

/// The manual's examples are compiled with the tests.
#[cfg(all(
    doctest,
    feature = "app",
    feature = "atlases",
    feature = "lighting",
    feature = "maps",
    feature = "models"
))]
#[doc = concat!(
    include_str!("README.md"),
    include_str!("docs/2d.md"),
    include_str!("docs/animation.md"),
    include_str!("docs/compute.md"),
    include_str!("docs/debugging.md"),
    include_str!("docs/embedding.md"),
    include_str!("docs/games.md"),
    include_str!("docs/lighting.md"),
    include_str!("docs/maps.md"),
    include_str!("docs/memory.md"),
    include_str!("docs/models.md"),
    include_str!("docs/pacing.md"),
    include_str!("docs/queues.md"),
    include_str!("docs/rewind.md"),
    include_str!("docs/robustness.md"),
    include_str!("docs/scenes.md"),
    include_str!("docs/shaders.md"),
    include_str!("docs/shapes.md"),
    include_str!("docs/shipping.md"),
    include_str!("docs/sprite-files.md"),
    include_str!("docs/states.md"),
    include_str!("docs/streaming.md"),
    include_str!("docs/surface-shaders.md"),
    include_str!("docs/testing.md"),
    include_str!("docs/text.md"),
    include_str!("docs/texture-files.md"),
    include_str!("docs/textures-and-views.md"),
    include_str!("docs/tutorial.md"),
    include_str!("docs/vertex-pool.md"),
    include_str!("docs/windows.md"),
)]
struct Manual;
