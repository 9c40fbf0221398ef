//! Plain values that every other part of the renderer speaks in. Nothing here knows a device,
//! a thread or a file.

mod camera;
mod color;
mod effect_data;
mod error;
mod footprint;
mod image;
mod interface;
pub mod limits;
mod measure;
mod mesh_data;
mod records;
mod reflect;
mod shader;
mod shapes;
mod size;
mod transform;
mod vertex;

pub use camera::{Camera, Matrix};
pub use color::Color;
pub use effect_data::{Blend, EffectData};
pub use error::{DrawError, Error, InterfaceError, Result, ShaderError};
pub use image::Image;
pub use measure::{FieldLayout, TypeLayout};
pub use mesh_data::MeshData;
pub use records::FrameConstants;
pub use shader::Shader;
pub use size::Size;
pub use transform::{Instance, Transform};
pub use vertex::{Attribute, ColorVertex, Vertex, VertexFormat};

pub(crate) use effect_data::PipelineData;
pub(crate) use footprint::Footprint;
pub(crate) use measure::{Measured, measured};
pub(crate) use mesh_data::IndexType;
pub(crate) use records::{Bounds, EffectRecord, MeshRecord, Phase};
pub(crate) use shader::built_in_shader;
pub(crate) use vertex::VertexLayout;
