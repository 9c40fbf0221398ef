//! What a model's file says of its meshes, materials, lights and cameras.

use crate::renderer::math::{Camera, Color};

/// A mesh as the file has it. Each node that places it has a part for each of its materials.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelMesh {
    /// It may be empty.
    pub name: String,
    /// The numbers of the nodes that place it.
    pub nodes: Vec<usize>,
    /// The names of its morph targets, in the order of their [weights](crate::Pose::weights). They may be empty.
    pub morph_targets: Vec<String>,
    /// The file's custom properties, as JSON.
    pub extras: Option<String>,
}

/// A material as the file has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelMaterial {
    /// It may be empty.
    pub name: String,
    /// These three multiply its maps.
    pub color: Color,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The file's custom properties, as JSON.
    pub extras: Option<String>,
}

/// A light in a model. It lights nothing until you make a `Lamp` from it, or [add](crate::Frame::add_light) one like it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelLight {
    /// Its own, or else its node's.
    pub name: String,
    /// It stands at this node's origin, and shines along its -Z.
    pub node: usize,
    /// Its shape.
    pub kind: LightKind,
    /// It multiplies the intensity.
    pub color: Color,
    /// In lux for a directional light, and otherwise in candela.
    pub intensity: f32,
    /// The distance at which it has faded to nothing, if there is one.
    pub range: Option<f32>,
    /// The file's custom properties, as JSON.
    pub extras: Option<String>,
}

/// The shape of a [`ModelLight`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// From infinitely far away.
    Directional,
    /// In all directions.
    Point,
    /// In a cone.
    #[non_exhaustive]
    Spot {
        /// Where it starts to fade, in radians from its axis.
        inner_angle: f32,
        /// Where it ends.
        outer_angle: f32,
    },
}

/// A camera in a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelCamera {
    /// Its own, or else its node's.
    pub name: String,
    /// It stands at this node's origin, and looks along its -Z.
    pub node: usize,
    /// Its projection, [placed](Camera::placed) where that node is at rest.
    pub camera: Camera,
    /// The file's custom properties, as JSON.
    pub extras: Option<String>,
}
