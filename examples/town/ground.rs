//! The ground of a block: its pavement, and the nearer half of each street around it.

use fastrand::Rng;
use twinframe::glam::{Vec2, Vec3};
use twinframe::prelude::*;

/// From one street's middle to the next, and the side of the pavement between.
pub const PITCH: f32 = 40.0;
pub const PAVEMENT: f32 = 30.0;
pub const KERB_HEIGHT: f32 = 0.15;
pub const ASPHALT: u32 = 0x55565a;

/// Four to a metre. A block then takes 133 KiB of video memory.
const TEXELS: u32 = 160;

/// Two squares that share one texture: the streets, and the pavement just above its kerb.
pub fn mesh() -> twinframe::Result<MeshData> {
    let vertices = [(PITCH, 0.0), (PAVEMENT, KERB_HEIGHT + 0.01)].map(|(side, y)| {
        [[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]].map(|corner| {
            let at = side * Vec2::from(corner);
            ModelVertex::new([at.x, y, at.y], Vec3::Y, at / PITCH + 0.5)
        })
    });
    MeshData::new(vertices.as_flattened(), [0_u16, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7])
}

pub fn texture(random: &mut Rng) -> twinframe::Result<TextureData> {
    let paving = random.choice([0xa8a59e, 0xb3a591, 0xa89088, 0x9aa0a3]).unwrap_or_default();
    let texels = (0..TEXELS * TEXELS).flat_map(|n| {
        let at = Vec2::new((n % TEXELS) as f32, (n / TEXELS) as f32) + 0.5;
        let [_, r, g, b] = color((at / TEXELS as f32 - 0.5) * PITCH, paving).to_be_bytes();
        let grain = random.u8(..4);
        [r - grain, g - grain, b - grain, 255]
    });
    let data = TextureData::from(Image::new([TEXELS; 2], Vec::from_iter(texels))?);
    // The markings follow the texels, so magnifying without a blur keeps them sharp.
    Ok(data.filter(Filter::Nearest).min_filter(Filter::Linear).progressive(true).label("ground"))
}

/// `at` is in metres from the block's center.
fn color(at: Vec2, paving: u32) -> u32 {
    // All four streets are alike, so only the nearest matters.
    let (across, along) = (at.abs().max_element(), at.abs().min_element());
    let kerb = PAVEMENT / 2.0;
    let is_dark_slab = at.floor().element_sum() % 2.0 == 0.0;
    let is_crossing = (kerb - 3.0..kerb).contains(&along) && (0.25..0.75).contains(&across.fract());
    let is_center_line = across > PITCH / 2.0 - 0.25 && along < kerb - 4.0 && along % 4.5 < 2.0;
    if across < kerb {
        if is_dark_slab { paving - 0x0a0a0a } else { paving }
    } else if is_crossing || is_center_line {
        0xc8c8c0
    } else {
        ASPHALT
    }
}
