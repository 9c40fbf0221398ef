//! Turns a chunk into the faces that can be seen.

use std::mem::offset_of;

use twinframe::glam::{IVec2, IVec3, Vec3Swizzles};
use twinframe::{Attribute, MeshData, Vertex, VertexFormat};

use super::terrain::hash;
use super::world::{HEIGHT, SIDE, World, square};

/// Eight bytes, which `shaders/examples/voxels.vert` unpacks.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Corner {
    /// X, Y and Z within the chunk, and then the light.
    place: [u8; 4],
    paint: [u8; 4],
}

impl Vertex for Corner {
    const ATTRIBUTES: &[Attribute] = &[
        Attribute::new(0, VertexFormat::Uint8x4, offset_of!(Self, place)),
        Attribute::new(1, VertexFormat::Unorm8x4, offset_of!(Self, paint)),
    ];
}

/// The way that a face looks, two ways along it that go round counter-clockwise, and its light.
const FACES: [(IVec3, IVec3, IVec3, u32); 6] = [
    (IVec3::Y, IVec3::Z, IVec3::X, 255),
    (IVec3::NEG_Y, IVec3::X, IVec3::Z, 80),
    (IVec3::X, IVec3::Y, IVec3::Z, 190),
    (IVec3::NEG_X, IVec3::Z, IVec3::Y, 110),
    (IVec3::Z, IVec3::X, IVec3::Y, 150),
    (IVec3::NEG_Z, IVec3::Y, IVec3::X, 130),
];

pub fn mesh(world: &World, chunk: IVec2) -> twinframe::Result<MeshData> {
    // With a border, since the neighbours' blocks hide and shade faces too.
    let first = chunk * SIDE;
    let columns = Vec::from_iter(square(first - 1, first + SIDE).map(|place| world.column(place)));
    let column = |place: IVec2| &columns[((place.y + 1) * (SIDE + 2) + place.x + 1) as usize];
    let is_solid =
        |at: IVec3| (0..HEIGHT).contains(&at.y) && column(at.xz()).solid >> at.y & 1 != 0;

    let (mut corners, mut indices) = (Vec::new(), Vec::new());
    for place in square(IVec2::ZERO, IVec2::splat(SIDE - 1)) {
        for (normal, u, v, light) in FACES {
            // All 64 blocks of a column at once. Nobody looks at the world's underside.
            let beside = column(place + normal.xz()).solid;
            let hidden = match normal.y {
                1 => beside >> 1,
                -1 => beside << 1 | 1,
                _ => beside,
            };
            let mut seen = column(place).solid & !hidden;
            while seen != 0 {
                let y = seen.trailing_zeros();
                seen &= seen - 1;
                let block = IVec3::new(place.x, y as i32, place.y);
                let grain = (hash(first + place + 999 * block.y) % 12) as u8;
                let [r, g, b] = column(place).color(y).map(|channel| channel - grain);

                // A corner is darker for each block that stands round it.
                let quad = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(along_u, along_v)| {
                    let (out_u, out_v) = (u * (2 * along_u - 1), v * (2 * along_v - 1));
                    let around = [out_u, out_v, out_u + out_v]
                        .map(|it| u32::from(is_solid(block + normal + it)));
                    let at = block + normal.max(IVec3::ZERO) + u * along_u + v * along_v;
                    let light = light * (5 - around.iter().sum::<u32>()) / 5;
                    Corner {
                        place: [at.x as u8, at.y as u8, at.z as u8, light as u8],
                        paint: [r, g, b, 255],
                    }
                });
                indices.extend([0, 1, 2, 0, 2, 3].map(|corner| corners.len() as u32 + corner));
                corners.extend(quad);
            }
        }
    }
    // Only the shader can read packed places, so culling must be told the bounds.
    let top = corners.iter().map(|corner| corner.place[1]).max().unwrap_or(0);
    let bottom = corners.iter().map(|corner| corner.place[1]).min().unwrap_or(0);
    let side = SIDE as f32;
    Ok(MeshData::new(corners, indices)?.bounds([0.0, bottom.into(), 0.0], [side, top.into(), side]))
}
