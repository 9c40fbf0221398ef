//! A two-thread Vulkan renderer. Write the obvious loop, one `draw` for each object in any order,
//! and get the speed of hand-batched Vulkan.
//!
//! The application thread describes a [`Frame`] as plain data. The render thread draws it while
//! the next one is being described. There are few nouns: a [`Mesh`] is geometry, an [`Effect`]
//! is how it looks, a [`Texture`] is what an effect samples, and a [`View`] is a target and a
//! camera with their draws.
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
//! | `json` | on | reports as JSON |
//! | `glsl` | off | GLSL at run time and hot reload, with the C++ library shaderc |

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod platform;
mod renderer;

pub use {bytemuck, glam, raw_window_handle};

#[cfg(feature = "app")]
pub use self::{
    app::{App, Context, Game, GameResult},
    platform::{Clock, ClockError, Input, Key, MouseButton, UnknownKey},
};
#[cfg(feature = "json")]
pub use renderer::report::{SizeChange, SizeComparison};
#[cfg(feature = "glsl")]
pub use renderer::resources::ShaderWatcher;
pub use renderer::{
    Renderer,
    config::Config,
    data::{
        Attribute, Blend, Camera, Color, ColorVertex, Compare, DrawError, EffectError, Error,
        FieldLayout, Filter, FrameConstants, Image, Index, Instance, InterfaceError, Light, Matrix,
        MeshData, ModelData, ModelVertex, Region, Result, Shader, ShaderError, Size, TextureData,
        TextureError, TextureFormat, Topology, Transform, TypeLayout, Vertex, VertexFormat, Wrap,
        limits,
    },
    frame::{Frame, Readback, Screenshot, Snapshot, SnapshotView, View},
    report::{
        Budget, BudgetItem, MemoryUse, PerItem, SizeofReport, Stats, ThreadTime, sizeof_report,
    },
    resources::{Effect, EffectData, Material, Mesh, Model, ModelPart, Resources, Texture},
};

/// What most programs need: `use twinframe::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "app")]
    pub use crate::{App, Context, Game, GameResult, Key, MouseButton};
    pub use crate::{
        Blend, Camera, Color, ColorVertex, Config, Effect, EffectData, Filter, Frame, Image, Light,
        Material, Mesh, MeshData, Model, ModelData, ModelVertex, Region, Renderer, Resources,
        Shader, Size, Texture, TextureData, TextureFormat, Topology, Transform, View, Wrap,
    };
}

/// The manual's examples are compiled with the tests.
#[cfg(all(doctest, feature = "app", feature = "models"))]
#[doc = concat!(
    include_str!("README.md"),
    include_str!("docs/games.md"),
    include_str!("docs/models.md"),
    include_str!("docs/shaders.md"),
    include_str!("docs/textures-and-views.md"),
)]
struct Manual;
