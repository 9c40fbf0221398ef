//! [`Renderer3d`], a clustered forward renderer. It takes over a view that has been filled, and draws it in these:
//!
//! ```text
//! shadow maps ---------------+
//! depth -> occlusion -> blur +-> opaque, sky -> backdrop -> blended -> bloom -> tone map -> FXAA -> sprites
//! sky's levels, once --------+
//! ```

mod bloom;
mod cascades;
mod clusters;
mod constants;
mod frustum;
mod lamp;
mod lamp_data;
mod occlusion;
mod passes;
mod post;
mod procedural_sky;
mod renderer_3d;
mod scene_passes;
mod settings;
mod shadow_maps;
mod sky;
mod sky_texels;
mod view_pool;

pub use lamp::Lamp;
pub use renderer_3d::Renderer3d;
pub use settings::{AmbientOcclusion, Fog, OcclusionQuality, PassStage, Shadows, ToneMap};
pub use sky::Sky;
