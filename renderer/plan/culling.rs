//! Finds the draws that a view can see, a block at a time. Most blocks are settled by one box. For the others,
//! the draws' bounding spheres are worked out once for all the views, and tested four at a time.

use glam::{Vec3, Vec3A, Vec4};

use super::{BLOCK_DRAWS, Buckets, Frustum, Lanes, dot, transposed};
use crate::renderer::frame::DrawList;
use crate::renderer::util::footprint;

#[derive(Default)]
pub(super) struct Culler {
    /// For each bucket, in its mesh's space.
    local: Vec<Vec4>,
    all_hold_origins: bool,
    /// For each block, its place in `spheres` once it has one.
    places: Vec<Option<u32>>,
    spheres: Vec<BlockSpheres>,
}
footprint!(Culler: local, places, spheres);

/// The bounding spheres of a block's draws, in the world.
pub(super) struct BlockSpheres {
    /// Of four draws each: X, Y, Z and the square of the radius.
    pub fours: [Lanes; BLOCK_DRAWS / 4],
    /// A box that holds them, if all are finite.
    corners: Option<[Vec3; 2]>,
}

/// What blocks are made of.
#[derive(Clone, Copy)]
pub(super) struct Blocks<'a> {
    pub draws: &'a DrawList,
    pub buckets: &'a Buckets,
}

/// If so, a draw is in sight wherever its origin is.
fn holds_origin(sphere: &Vec4) -> bool {
    sphere.truncate().length_squared() <= sphere.w * sphere.w
}

impl Culler {
    pub const BYTES_PER_BUCKET: usize = size_of::<Vec4>();

    pub fn begin_frame(&mut self, buckets: &Buckets) {
        self.local.clear();
        self.local.extend(buckets.all.iter().map(|it| it.sphere()));
        self.all_hold_origins = self.local.iter().all(holds_origin);
        self.places.clear();
        self.places.resize(buckets.of_draws.len(), None);
        self.spheres.clear();
    }

    /// Those of `bits` that may be in sight.
    pub fn cull(&mut self, (block, bits): (usize, u64), frustum: &Frustum, all: Blocks) -> u64 {
        let holds = |&bucket: &u32| holds_origin(&self.local[bucket as usize]);
        if frustum.contains(all.buckets.origins[block])
            && (self.all_hold_origins || all.buckets.of_draws[block].iter().all(holds))
        {
            return bits;
        }
        let spheres = self.spheres(block, all);
        if spheres.corners.is_some_and(|it| !frustum.intersects(it)) {
            return 0;
        }
        let fours = spheres.fours.iter().rev();
        bits & !fours.fold(0, |outside, four| outside << 4 | u64::from(frustum.outside(four)))
    }

    pub fn spheres(&mut self, block: usize, all: Blocks) -> &BlockSpheres {
        let place = *self.places[block].get_or_insert_with(|| {
            self.spheres.push(BlockSpheres::new(block, &self.local, all));
            self.spheres.len() as u32 - 1
        });
        &self.spheres[place as usize]
    }
}

impl BlockSpheres {
    fn new(block: usize, local: &[Vec4], Blocks { draws, buckets }: Blocks) -> Self {
        let (records, buckets) = (&draws.records[block * BLOCK_DRAWS..], &buckets.of_draws[block]);
        let mut fours = [[Vec4::ZERO; 4]; BLOCK_DRAWS / 4];
        let (mut lowest, mut highest) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 4]);
        let mut sum = Vec4::ZERO;
        for (number, four) in fours.iter_mut().enumerate() {
            // The last draw pads the last block.
            let index = |lane: usize| (4 * number + lane).min(records.len() - 1);
            let [a, b, c, d] = [index(0), index(1), index(2), index(3)];
            let basis = |n: usize| &draws.bases[records[n].basis as usize].rows;
            let bases = [basis(a), basis(b), basis(c), basis(d)];
            let origin = |n: usize| Vec3A::from(records[n].position).extend(0.0);
            let origins = transposed([origin(a), origin(b), origin(c), origin(d)]);
            let sphere = |n: usize| local[buckets[n] as usize];
            let [x, y, z, radius] = transposed([sphere(a), sphere(b), sphere(c), sphere(d)]);

            // No matrix stretches anything by more than the root of the sum of its squares.
            let mut squares = Vec4::ZERO;
            for axis in 0..3 {
                let row = |lane: usize| Vec3A::from(bases[lane][axis]).extend(0.0);
                let [i, j, k, _] = transposed([row(0), row(1), row(2), row(3)]);
                four[axis] = dot(&[i, j, k, origins[axis]], [x, y, z]);
                squares += i * i + j * j + k * k;
                (lowest[axis], highest[axis]) =
                    (lowest[axis].min(four[axis]), highest[axis].max(four[axis]));
            }
            four[3] = radius * radius * squares;
            highest[3] = highest[3].max(four[3]);
            sum += four[0] + four[1] + four[2] + four[3];
        }
        let [x, y, z, square] = highest.map(Vec4::max_element);
        let (lowest, radius) = (Vec3::from(lowest.map(Vec4::min_element)), square.sqrt());
        Self {
            fours,
            corners: sum.is_finite().then(|| [lowest - radius, Vec3::new(x, y, z) + radius]),
        }
    }
}
