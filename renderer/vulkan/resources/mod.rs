//! What the GPU holds for each live resource. All of it is a cache of the [`SourceCache`](crate::renderer::resources::SourceCache).

mod dynamic_state;
mod effects;
mod interner;
mod layouts;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod samplers;
mod store;
mod textures;
mod vertex_pool;

use dynamic_state::*;
pub(crate) use effects::*;
pub(crate) use interner::*;
pub(crate) use layouts::*;
pub(crate) use pipeline::*;
pub(crate) use pipeline_cache::*;
pub(crate) use pipelines::*;
pub(crate) use samplers::*;
pub(crate) use store::*;
pub(crate) use textures::*;
pub(crate) use vertex_pool::*;
