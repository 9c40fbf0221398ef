//! Sorts lamps into clusters: the cells of a grid that fills the view, with slices that deepen with distance.
//!
//! The result is one array of words. For each cluster it has where that one's list starts, then the end of the last, and then the lists.

use glam::{UVec3, Vec2, Vec3};

use super::constants::LightingConstants;
use super::frustum::Frustum;

/// The grid has about so many cells for each lamp, up to the second number.
const CELLS_FOR_LAMP: usize = 64;
const MOST_CELLS: usize = 1 << 17;
/// With more entries than this in all the lists, the grid is made coarser.
const MOST_ENTRIES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct Clusters {
    /// For each lamp, a box in the view: from 0 to 1 across and down, and its depths.
    boxes: Vec<[Vec3; 2]>,
    /// The first cell that it reaches, and one past the last.
    cells: Vec<[UVec3; 2]>,
    words: Vec<u32>,
}

impl Clusters {
    pub fn clear(&mut self) {
        self.boxes.clear();
    }

    /// Adds a lamp with these bounds, if any of that is in sight.
    pub fn add(&mut self, (center, radius): (Vec3, f32), frustum: &Frustum) -> bool {
        let (center, radius) =
            (frustum.world_to_camera.transform_point3(center), radius * frustum.scale);
        let [near, far] =
            [(-center.z - radius).max(frustum.near), (-center.z + radius).min(frustum.far)];
        let corners = [(-radius, near), (radius, near), (-radius, far), (radius, far)];
        let corners = corners
            .map(|(side, depth)| 0.5 * frustum.project(center.truncate() + side, depth) + 0.5);
        let [low, high] =
            [Vec2::min, Vec2::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        let is_in_sight = near <= far && low.cmple(Vec2::ONE).all() && high.cmpge(Vec2::ZERO).all();
        self.boxes.extend(is_in_sight.then(|| [low.extend(near), high.extend(far)]));
        is_in_sight
    }

    /// Returns the words, and notes the grid in `constants`.
    pub fn build(&mut self, constants: &mut LightingConstants) -> &[u32] {
        let depths = self
            .boxes
            .iter()
            .map(|[low, high]| [low.z, high.z])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [near, far] = depths.unwrap_or([1.0, 2.0]);
        // Slices grow in proportion to depth, but none is much thinner than the last.
        let first = near.max((far - near) / 50.0).max(1e-20);
        let doublings = (1.0 + (far - near) / first).log2().max(1e-3);

        let side = ((CELLS_FOR_LAMP * self.boxes.len()).min(MOST_CELLS) as f32 / 2.0).cbrt() as u32;
        let mut counts = UVec3::new(side, side, 2 * side).max(UVec3::ONE);
        loop {
            constants.cluster_counts = counts.as_vec3().into();
            (constants.slice_origin, constants.slice_scale) =
                (near - first, counts.z as f32 / doublings);
            constants.slice_bias = -first.log2() * constants.slice_scale;
            if self.find_cells(counts, constants) <= MOST_ENTRIES {
                break;
            }
            counts = (counts / 2).max(UVec3::ONE);
        }

        let Self { cells, words, .. } = self;
        let clusters = counts.element_product() as usize;
        let rows = |&[low, high]: &[UVec3; 2]| {
            let starts = (low.z..high.z)
                .flat_map(move |z| (low.y..high.y).map(move |y| (z * counts.y + y) * counts.x));
            starts.map(move |start| (start + low.x) as usize..(start + high.x) as usize)
        };
        words.clear();
        words.resize(clusters + 1, 0);
        cells.iter().flat_map(rows).for_each(|row| words[row].iter_mut().for_each(|it| *it += 1));
        // Each count becomes the end of its list, and filling that from the back leaves it the start.
        let mut end = clusters as u32 + 1;
        for word in words.iter_mut() {
            end += *word;
            *word = end;
        }
        words.resize(end as usize, 0);
        for (lamp, own) in cells.iter().enumerate().rev() {
            for cluster in rows(own).flatten() {
                words[cluster] -= 1;
                let place = words[cluster] as usize;
                words[place] = lamp as u32;
            }
        }
        words
    }

    /// Returns how many entries that makes.
    fn find_cells(&mut self, counts: UVec3, it: &LightingConstants) -> u64 {
        // The slack is for the GPU's rounding.
        let cell = |Vec3 { x, y, z }, slack: f32| {
            let slice = (z - it.slice_origin).log2() * it.slice_scale + it.slice_bias;
            (Vec3::new(x * counts.x as f32, y * counts.y as f32, slice) + slack)
                .as_uvec3()
                .min(counts - 1)
        };
        self.cells.clear();
        self.cells
            .extend(self.boxes.iter().map(|&[low, high]| [cell(low, -0.01), cell(high, 0.01) + 1]));
        self.cells.iter().map(|&[low, high]| u64::from((high - low).element_product())).sum()
    }

    pub fn bytes(&self) -> usize {
        size_of::<[Vec3; 2]>() * (self.boxes.capacity() + self.cells.capacity())
            + size_of::<u32>() * self.words.capacity()
    }
}
