//! The blocks as they are now: the terrain, and the chunks that have been changed.

use rustc_hash::FxHashMap;
use twinframe::glam::{IVec2, IVec3, Vec3, Vec3Swizzles};

use super::terrain::{self, Column, span};

/// A chunk is this many columns each way. Its place is counted in chunks, along X and Z.
pub const SIDE: i32 = 16;
pub const HEIGHT: i32 = 64;

#[derive(Default)]
pub struct World {
    changed: FxHashMap<IVec2, Vec<Column>>,
}

pub fn chunk_of(column: IVec2) -> IVec2 {
    column.div_euclid(IVec2::splat(SIDE))
}

/// Every place from one corner to the other, in rows.
pub fn square(min: IVec2, max: IVec2) -> impl Iterator<Item = IVec2> {
    (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| IVec2::new(x, y)))
}

fn number_in_chunk(column: IVec2) -> usize {
    (column.y.rem_euclid(SIDE) * SIDE + column.x.rem_euclid(SIDE)) as usize
}

impl World {
    pub fn column(&self, place: IVec2) -> Column {
        let changed = self.changed.get(&chunk_of(place));
        changed.map_or_else(|| terrain::column(place), |columns| columns[number_in_chunk(place)])
    }

    pub fn is_solid(&self, block: IVec3) -> bool {
        self.column(block.xz()).solid & span(block.y, block.y + 1) != 0
    }

    /// Fills or clears a ball, apart from the lowest layer. Returns the chunks that look different:
    /// a block shades and hides the faces of those next to it.
    pub fn carve(&mut self, center: IVec3, radius: i32, is_solid: bool) -> Vec<IVec2> {
        let (min, max) = (center.xz() - radius, center.xz() + radius);
        for place in square(min, max) {
            let Some(half) =
                (radius * (radius + 1) - place.distance_squared(center.xz())).checked_isqrt()
            else {
                continue;
            };
            let first = chunk_of(place) * SIDE;
            let generate = || square(first, first + SIDE - 1).map(terrain::column).collect();
            let column = &mut self.changed.entry(chunk_of(place)).or_insert_with(generate)
                [number_in_chunk(place)];
            let ball = span(center.y - half, center.y + half + 1) & !1;
            if is_solid {
                column.built |= ball & !column.solid;
                column.solid |= ball;
            } else {
                column.solid &= !ball;
            }
        }
        square(chunk_of(min - 1), chunk_of(max + 1)).collect()
    }

    /// The first solid block that a ray meets, and the one before it.
    pub fn cast(&self, from: Vec3, way: Vec3, reach: f32) -> Option<(IVec3, IVec3)> {
        let mut block = from.floor().as_ivec3();
        // How far along the ray it leaves the block, by each axis.
        let far_side = block.as_vec3() + way.signum().max(Vec3::ZERO);
        let mut leaves =
            Vec3::select(way.cmpeq(Vec3::ZERO), Vec3::INFINITY, (far_side - from) / way);
        while leaves.min_element() < reach {
            let (before, axis) = (block, leaves.min_position());
            block[axis] += way[axis].signum() as i32;
            leaves[axis] += way[axis].recip().abs();
            if self.is_solid(block) {
                return Some((block, before));
            }
        }
        None
    }
}
