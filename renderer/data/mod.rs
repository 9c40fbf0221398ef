//! Plain values that every other part of the renderer speaks in. Nothing here knows a device,
//! a thread or a file.

#[cfg(feature = "atlases")]
mod atlas_data;
#[cfg(feature = "atlases")]
mod atlas_index;
mod camera;
mod camera_2d;
#[cfg(feature = "capture")]
pub(crate) mod captured;
mod causes;
mod color;
mod constants;
mod error;
mod footprint;
mod frozen_layout;
mod image;
mod indices;
mod interface;
mod light;
pub mod limits;
mod lines;
mod measure;
mod mesh_data;
mod model_data;
mod palette;
mod pipeline_data;
mod pool_report;
mod prefetch;
mod printable;
#[cfg(feature = "capture")]
mod probe_shader;
mod records;
mod rect;
mod reflect;
mod reflected;
mod region;
mod shader;
mod shapes;
mod size;
mod sprite_data;
mod sprite_record;
#[cfg(feature = "capture")]
pub(crate) mod stored;
mod surface;
mod texture_data;
mod transform;
mod validate;
mod vertex;
mod vertex_format;

pub use camera::{Camera, Matrix};
pub use camera_2d::Camera2d;
pub use causes::{DrawError, EffectError, InterfaceError, ShaderError, SpriteError, TextureError};
pub use color::Color;
pub use constants::Constants;
pub use error::{Error, Result};
pub use image::Image;
pub use indices::{MeshIndex, Topology};
pub use light::Light;
pub use measure::{FieldLayout, TypeLayout};
pub use mesh_data::MeshData;
pub use model_data::ModelData;
pub use palette::{Palette, Remap};
pub use pipeline_data::{Blend, Compare};
pub use pool_report::{PageMap, PoolMap, PoolUse};
pub use printable::printable;
pub use records::FrameConstants;
pub use rect::Rect;
pub use region::Region;
pub use shader::Shader;
pub use size::Size;
pub use sprite_data::SpriteData;
pub use texture_data::{Filter, TextureData, TextureFormat, Wrap};
pub use transform::{Instance, Transform};
pub use vertex::{Attribute, ColorVertex, ModelVertex, Vertex};
pub use vertex_format::VertexFormat;

#[cfg(feature = "atlases")]
pub use atlas_data::{AtlasAnimation, AtlasData, AtlasFrame};
#[cfg(feature = "atlases")]
pub(crate) use atlas_index::{AtlasIndex, sort_naturally, without_extension};
pub(crate) use error::Label;
pub(crate) use footprint::Footprint;
pub(crate) use frozen_layout::{FrozenGroup, FrozenLayout, FrozenPair, Spread, ValueArrays};
pub(crate) use indices::{IndexType, widen};
pub(crate) use interface::Given;
pub(crate) use light::LightBlock;
pub(crate) use lines::Lines;
pub(crate) use measure::{Measured, measured};
pub(crate) use model_data::MaterialData;
#[cfg(feature = "models")]
pub(crate) use model_data::PartData;
pub(crate) use pipeline_data::{PipelineData, TextureUse};
pub(crate) use prefetch::{prefetch, push_streaming};
pub(crate) use records::{Bounds, EffectRecord, MeshRecord, Phase, Sides};
pub(crate) use reflected::Scalar;
pub(crate) use shader::built_in_shader;
pub(crate) use sprite_record::{
    FIRST_SPRITE_SLOT, Quad, SPRITE_SLOTS, Shading, SpriteInstance, SpriteNeeds, SpriteRecord,
    SpriteRun,
};
pub(crate) use surface::{MAPS, Map, Placement, Surface};
pub(crate) use texture_data::{Sampling, TextureShape, check_samples};
pub(crate) use transform::determinant;
pub(crate) use vertex::VertexLayout;
#[cfg(feature = "capture")]
pub(crate) use {
    lines::Line,
    probe_shader::{Demand, ProbeConstants},
    texture_data::expect_bytes,
};
