//! A two-thread Vulkan renderer. Write the obvious loop, one `draw` for each object in any order,
//! and get the speed of hand-batched Vulkan.
//!
//! The application thread describes a [`Frame`] as plain data. The render thread draws it while
//! the next one is being described. There are three nouns: a [`Mesh`] is geometry, an [`Effect`]
//! is how it looks, and a [`View`] is a camera with its draws.
//!
//! - To write a game, implement `Game` and hand it to `App`, which brings a window, input, a loop
//!   and command-line flags.
//! - To draw from a loop of your own, make a [`Renderer`]. With `default-features = false` that
//!   is all there is.
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `app` | on | the window, input, the game loop and flags |
//! | `files` | on | image files |
//! | `json` | on | reports as JSON |
//! | `glsl` | off | compiles `shaders/` at build time, with the C++ library shaderc |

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
pub use renderer::{
    Renderer,
    config::Config,
    data::{
        Attribute, Blend, Camera, Color, ColorVertex, DrawError, EffectData, Error, FieldLayout,
        FrameConstants, Image, Instance, InterfaceError, Matrix, MeshData, Result, Shader,
        ShaderError, Size, Transform, TypeLayout, Vertex, VertexFormat, limits,
    },
    frame::{Frame, Screenshot, Snapshot, SnapshotView, View},
    report::{
        Budget, BudgetItem, MemoryUse, PerItem, SizeofReport, Stats, ThreadTime, sizeof_report,
    },
    resources::{Effect, Mesh, Resources},
};

/// What most programs need: `use twinframe::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "app")]
    pub use crate::{App, Context, Game, GameResult, Key, MouseButton};
    pub use crate::{
        Blend, Camera, Color, ColorVertex, Config, Effect, EffectData, Frame, Mesh, MeshData,
        Renderer, Resources, Shader, Size, Transform, View,
    };
}

/// The manual's examples are compiled with the tests.
#[cfg(all(doctest, feature = "app"))]
#[doc = concat!(
    include_str!("README.md"),
    include_str!("docs/games.md"),
    include_str!("docs/shaders.md"),
)]
struct Manual;
