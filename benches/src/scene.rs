//! The work that every contestant draws.

use twinframe::glam::camera::rh::proj::vulkan;
use twinframe::glam::{Mat4, Quat};
use twinframe::{Color, ColorVertex, Transform};

/// The target's width and height.
pub const SIDE: u32 = 512;

pub const VERTEX_SHADER: &[u8] = include_bytes!("../../shaders/spirv/vertex_color.vert.spv");
const FRAGMENT_SHADER: &[u8] = include_bytes!("../../shaders/spirv/vertex_color.frag.spv");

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

/// What the peers' vertex shaders read for an object.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Record(Transform, [u8; 4]);

impl Object {
    #[inline]
    pub fn record(&self, spin: Transform) -> Record {
        Record(spin.translated(self.position), self.tint)
    }
}

/// Each sprite's texture and place.
pub fn sprites(textures: usize) -> Vec<(usize, [f32; 2])> {
    let mut rng = fastrand::Rng::with_seed(1);
    let sprite = |_| (rng.usize(..textures), [(); 2].map(|()| rng.u32(..SIDE - 24) as f32));
    (0..100_000).map(sprite).collect()
}

/// RGBA, 16 by 16.
pub fn sprite_texels(texture: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(texture as u64);
    (0..4 * 16 * 16).map(|_| rng.u8(..)).collect()
}

#[rustfmt::skip]
pub const CUBE_INDICES: [u16; 36] = [
    4, 5, 7, 4, 7, 6,  1, 0, 2, 1, 2, 3,  5, 1, 3, 5, 3, 7,
    0, 4, 6, 0, 6, 2,  6, 7, 3, 6, 3, 2,  0, 1, 5, 0, 5, 4,
];

impl Scene {
    pub fn mixed(objects: usize) -> Self {
        Self::new(objects, 64, 8)
    }

    pub fn uniform() -> Self {
        Self::new(64_000, 1, 1)
    }

    pub fn unique() -> Self {
        let mut scene = Self::new(16_384, 16_384, 1);
        scene.objects.iter_mut().zip(0..).for_each(|(object, mesh)| object.mesh = mesh);
        scene
    }

    fn new(objects: usize, meshes: u16, effects: u16) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let objects = (0..objects).map(|_| Object {
            mesh: rng.u16(..meshes),
            effect: rng.u16(..effects),
            position: [(); 3].map(|()| 1.9 * (rng.f32() - 0.5)),
            tint: [rng.u8(128..), rng.u8(128..), rng.u8(128..), 255],
        });
        Self {
            objects: objects.collect(),
            meshes: (0..meshes).map(|n| cube(f32::from(n) / f32::from(meshes))).collect(),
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
