//! The work that every contestant draws.

use clap::ValueEnum;
use twinframe::glam::camera::rh::proj::vulkan;
use twinframe::glam::{Mat4, Quat};
use twinframe::{Color, ColorVertex, Transform};

/// The target's width and height.
pub const SIDE: u32 = 512;

const OBJECTS: usize = 64_000;

pub const VERTEX_SHADER: &[u8] = include_bytes!("../../shaders/spirv/vertex_color.vert.spv");
const FRAGMENT_SHADER: &[u8] = include_bytes!("../../shaders/spirv/vertex_color.frag.spv");

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// 64,000 cubes of 64 meshes and 8 pipelines, in random order
    Mixed,
    /// 64,000 cubes of one mesh and one pipeline
    Uniform,
    /// 100,000 blended sprites from one texture. Naming it runs the next too
    Sprites,
    /// The same from 8 textures, in random order
    Sprites8,
}

impl Kind {
    pub fn sprite_textures(self) -> Option<usize> {
        match self {
            Self::Mixed | Self::Uniform => None,
            Self::Sprites => Some(1),
            Self::Sprites8 => Some(8),
        }
    }
}

pub struct Scene {
    /// Each mesh's vertices. All use [`CUBE_INDICES`].
    pub meshes: Vec<[ColorVertex; 8]>,
    /// Each effect's fragment shader.
    pub effects: Vec<Vec<u8>>,
    pub objects: Vec<Object>,
}

#[derive(Clone, Copy)]
pub struct Object {
    pub mesh: u16,
    pub effect: u16,
    pub position: [f32; 3],
    pub tint: [u8; 4],
}

#[rustfmt::skip]
pub const CUBE_INDICES: [u16; 36] = [
    4, 5, 7, 4, 7, 6,  1, 0, 2, 1, 2, 3,  5, 1, 3, 5, 3, 7,
    0, 4, 6, 0, 6, 2,  6, 7, 3, 6, 3, 2,  0, 1, 5, 0, 5, 4,
];

impl Scene {
    pub fn new(kind: Kind) -> Self {
        let (meshes, effects) = if kind == Kind::Mixed { (64, 8) } else { (1, 1) };
        let mut rng = fastrand::Rng::with_seed(1);
        let objects = (0..OBJECTS).map(|_| Object {
            mesh: rng.u16(..meshes),
            effect: rng.u16(..effects),
            position: [(); 3].map(|()| 1.9 * (rng.f32() - 0.5)),
            tint: [rng.u8(128..), rng.u8(128..), rng.u8(128..), 255],
        });
        Self {
            objects: objects.collect(),
            meshes: (0..meshes).map(|n| cube(f32::from(n) / 64.0)).collect(),
            effects: (0..effects).map(distinct_fragment_shader).collect(),
        }
    }

    pub fn projection() -> Mat4 {
        vulkan::orthographic(-1.0, 1.0, -1.0, 1.0, -1.0, 1.0)
    }

    /// An object's transform in a frame is this, moved to its position.
    pub fn spin(frame: u32) -> Transform {
        (Quat::from_rotation_y(0.5 + 0.01 * frame as f32) * Quat::from_rotation_x(0.4)).into()
    }
}

/// From one to two pixels across, as `share` goes from 0 to 1.
fn cube(share: f32) -> [ColorVertex; 8] {
    let half = (1.0 + share) / SIDE as f32;
    std::array::from_fn(|corner| {
        let position = [1, 2, 4].map(|bit| if corner & bit == 0 { -half } else { half });
        ColorVertex::new(position, Color::rgb(1.0 - share / 2.0, 0.5 + corner as f32 / 16.0, 1.0))
    })
}

/// The same code under another generator's number, so that no two effects can share a pipeline.
fn distinct_fragment_shader(effect: u16) -> Vec<u8> {
    let mut spirv = FRAGMENT_SHADER.to_vec();
    spirv[8..10].copy_from_slice(&effect.to_le_bytes());
    spirv
}
