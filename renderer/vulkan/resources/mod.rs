//! What the GPU holds for each live resource. All of it is a cache of the [`SourceCache`](crate::renderer::resources::SourceCache).

mod buffers;
mod dynamic_state;
mod effects;
mod formats;
mod gather_pipeline;
mod interner;
mod layouts;
mod material_table;
mod pipeline;
mod pipeline_cache;
mod pipelines;
mod samplers;
mod stale;
mod store;
mod texture_table;
mod textures;
mod vertex_input;
mod vertex_pool;

pub(crate) use buffers::*;
use dynamic_state::*;
pub(crate) use effects::*;
pub(crate) use formats::*;
pub(crate) use gather_pipeline::*;
pub(crate) use interner::*;
pub(crate) use layouts::*;
pub(crate) use material_table::*;
pub(crate) use pipeline::*;
pub(crate) use pipeline_cache::*;
pub(crate) use pipelines::*;
pub(crate) use samplers::*;
use stale::*;
pub(crate) use store::*;
pub(crate) use texture_table::*;
pub(crate) use textures::*;
pub(crate) use vertex_input::*;
pub(crate) use vertex_pool::*;
