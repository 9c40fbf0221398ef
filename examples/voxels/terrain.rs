//! The land before anyone digs in it. It is a function of the place, so none of it is stored.

use twinframe::glam::{IVec2, Vec2};

const SEA_LEVEL: u32 = 14;
const TREE_LINE: u32 = 36;

/// A stack of 64 blocks. In each mask, a bit is a block, from the bottom up.
#[derive(Clone, Copy, Default)]
pub struct Column {
    pub solid: u64,
    /// Solid blocks that are not in these are what the ground has at their depth.
    pub built: u64,
    wood: u64,
    leaves: u64,
    ground: u32,
}

impl Column {
    /// The height just above its highest block.
    pub fn surface(&self) -> i32 {
        64 - self.solid.leading_zeros() as i32
    }

    pub fn color(&self, y: u32) -> [u8; 3] {
        let has = |mask: u64| mask >> y & 1 != 0;
        let depth = self.ground.saturating_sub(y + 1);
        match self.ground {
            _ if has(self.built) => [200, 104, 72],
            _ if has(self.wood) => [112, 80, 52],
            _ if has(self.leaves) => [64, 132, 60],
            ground if y >= ground => [64, 132, 204],
            _ if depth > 3 => [136, 134, 140],
            ground if ground <= SEA_LEVEL + 1 => [222, 206, 150],
            ground if ground > TREE_LINE + 8 && depth == 0 => [240, 244, 250],
            ground if ground > TREE_LINE => [150, 146, 146],
            _ if depth == 0 => [112, 172, 76],
            _ => [140, 104, 72],
        }
    }
}

/// The bits from `from` up to, and not with, `to`.
pub fn span(from: i32, to: i32) -> u64 {
    let below = |y: i32| u64::MAX.checked_shr(64 - y.clamp(0, 64) as u32).unwrap_or(0);
    below(to) & !below(from)
}

pub fn column(place: IVec2) -> Column {
    let ground = height(place);
    let mut column =
        Column { solid: span(0, ground.max(SEA_LEVEL) as i32), ground, ..Column::default() };

    // Each plot of 8 by 8 may have a tree, which does not reach out of it.
    let plot = place >> 3_i32;
    let luck = hash(plot);
    let trunk = plot * 8 + IVec2::new(luck as i32 & 3, luck as i32 >> 2 & 3) + 2;
    let away = place.distance_squared(trunk);
    if away <= 5 && luck >> 4 & 3 == 0 {
        let foot = height(trunk);
        if (SEA_LEVEL + 2..TREE_LINE).contains(&foot) {
            let top = foot as i32 + 4 + (luck >> 6 & 1) as i32;
            column.wood = if away == 0 { span(foot as i32, top) } else { 0 };
            column.leaves =
                span(top - 2, top + i32::from(away <= 2) + i32::from(away <= 1)) & !column.solid;
            column.solid |= column.wood | column.leaves;
        }
    }
    column
}

fn height(place: IVec2) -> u32 {
    let wave = |length: f32| noise(place.as_vec2() / length + length);
    let land = 0.65 * wave(110.0) + 0.27 * wave(37.0) + 0.08 * wave(11.0);
    (6.0 + 62.0 * land * land).min(58.0) as u32
}

/// Smooth, and from 0 to 1.
fn noise(at: Vec2) -> f32 {
    let (cell, within) = (at.floor().as_ivec2(), at - at.floor());
    let share = within * within * (3.0 - 2.0 * within);
    let corner = |x, y| hash(cell + IVec2::new(x, y)) as f32 / u32::MAX as f32;
    let row = |y| corner(0, y) + share.x * (corner(1, y) - corner(0, y));
    row(0) + share.y * (row(1) - row(0))
}

pub fn hash(place: IVec2) -> u32 {
    let both = u64::from(place.x as u32) << 32 | u64::from(place.y as u32);
    let mixed = both.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32) as u32
}
