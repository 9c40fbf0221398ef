//! Plain values that every other part of the renderer speaks in. Nothing here knows a device,
//! a thread or a file.

mod camera;
mod causes;
mod color;
mod error;
mod footprint;
mod image;
mod indices;
mod interface;
mod light;
pub mod limits;
mod measure;
mod mesh_data;
mod model_data;
mod pipeline_data;
mod records;
mod reflect;
mod reflected;
mod region;
mod shader;
mod shapes;
mod size;
mod surface;
mod texture_data;
mod transform;
mod vertex;
mod vertex_format;

pub use camera::{Camera, Matrix};
pub use causes::{DrawError, EffectError, InterfaceError, ShaderError, TextureError};
pub use color::Color;
pub use error::{Error, Result};
pub use image::Image;
pub use indices::{Index, Topology};
pub use light::Light;
pub use measure::{FieldLayout, TypeLayout};
pub use mesh_data::MeshData;
pub use model_data::ModelData;
pub use pipeline_data::{Blend, Compare};
pub use records::FrameConstants;
pub use region::Region;
pub use shader::Shader;
pub use size::Size;
pub use texture_data::{Filter, TextureData, TextureFormat, Wrap};
pub use transform::{Instance, Transform};
pub use vertex::{Attribute, ColorVertex, ModelVertex, Vertex};
pub use vertex_format::VertexFormat;

pub(crate) use footprint::Footprint;
pub(crate) use indices::{IndexType, widen};
pub(crate) use interface::Given;
pub(crate) use light::LightBlock;
pub(crate) use measure::{Measured, measured};
pub(crate) use model_data::MaterialData;
#[cfg(feature = "models")]
pub(crate) use model_data::PartData;
pub(crate) use pipeline_data::{PipelineData, TextureUse};
pub(crate) use records::{Bounds, EffectRecord, MeshRecord, Phase};
pub(crate) use reflected::Scalar;
pub(crate) use shader::built_in_shader;
pub(crate) use surface::{MAPS, Map, Placement, Surface};
pub(crate) use texture_data::{Sampling, TextureShape, check_samples};
pub(crate) use vertex::VertexLayout;
