//! A depth pass of a view's large opaque draws, so that a costly shader does not run for what they hide.
//!
//! Sorting the draws from front to back would do that too. But it would split instanced draws, and change which
//! wins a tie in depth. A depth pass changes no pixel, as long as all the depth tests of the view agree.

use glam::Vec4;

use super::{BLOCK_DRAWS, BatchState, Blocks, Culler, DrawSet, Frustum, Plan, ones};
use crate::renderer::records::DepthTraits;
use crate::renderer::util::footprint;

/// An occluder covers this share of the view, and has this many pixels for each triangle. With fewer, its
/// vertices cost more than the shading that it saves.
const LEAST_SHARE: f32 = 1.0 / 256.0;
const PIXELS_PER_TRIANGLE: f32 = 16.0;
/// What any other draw is taken to cover.
const SMALL_SHARE: f32 = LEAST_SHARE / 4.0;
/// The pass is made if the occluders cover the first share of the view, and all draws together the second.
const WORTHWHILE: [f32; 2] = [0.5, 1.5];

#[derive(Default)]
pub(super) struct DepthPass {
    /// Those of all the opaque effects in the view so far.
    pub traits: DepthTraits,
    /// The square of how far from its origin any occluder of the frame reaches, once that is needed.
    reach_squared: Option<f32>,
    /// Each with its pipeline, a key that is smaller for nearer ones, and its draw.
    occluders: Vec<(u32, u32, u32)>,
    /// Shares of the view: the occluders', and that of all.
    covered: [f32; 2],
}
footprint!(DepthPass: occluders);

impl DepthPass {
    pub fn begin_frame(&mut self) {
        self.reach_squared = None;
    }

    /// Picks the occluders among opaque draws that are in sight.
    pub fn add(&mut self, draws: &DrawSet, frustum: &Frustum, culler: &mut Culler, all: Blocks) {
        if !self.traits.wants_depth_pass(frustum.is_depth_reversed) {
            return;
        }
        let reach_squared = *self.reach_squared.get_or_insert_with(|| reach_squared(all));
        self.covered[1] += SMALL_SHARE * draws.len() as f32;
        for &(block, bits) in &draws.blocks {
            if frustum.most_share(all.buckets.origins[block], reach_squared) < LEAST_SHARE {
                continue;
            }
            let fours = &culler.spheres(block, all).fours;
            let is_large = |four| frustum.shares(four).cmpge(Vec4::splat(LEAST_SHARE)).bitmask();
            let large =
                fours.iter().rev().fold(0, |all, four| all << 4 | u64::from(is_large(four)));
            for place in ones(bits & large) {
                let (draw, four) = ((block * BLOCK_DRAWS + place) as u32, &fours[place / 4]);
                let (bucket, share) = (all.buckets.of(draw), frustum.shares(four)[place % 4]);
                let triangles = (bucket.mesh.index_count / 3) as f32;
                if bucket.effect.depth.has(DepthTraits::OCCLUDES)
                    && four[3][place % 4].is_finite()
                    && share * frustum.pixels >= PIXELS_PER_TRIANGLE * triangles
                {
                    let nearness = frustum.back_to_front_keys(four)[place % 4];
                    self.occluders.push((bucket.effect.pipeline, !nearness, draw));
                    self.covered = self.covered.map(|it| it + share);
                }
            }
        }
    }

    /// Puts the pass, if it is worthwhile, before the view's batches so far.
    pub fn finish(&mut self, plan: &mut Plan, frustum: &Frustum, all: Blocks) {
        let is_worthwhile = self.covered.iter().zip(WORTHWHILE).all(|(&it, least)| it >= least);
        if is_worthwhile && self.traits.wants_depth_pass(frustum.is_depth_reversed) {
            let (start, end) = (plan.view_start(), plan.batches.len());
            self.occluders.sort_unstable();
            for &(.., draw) in &self.occluders {
                let (bucket, next) = (all.buckets.of(draw), plan.order.len() as u32);
                let state = BatchState { is_depth_pass: true, ..bucket.state(frustum) };
                plan.push(state, bucket.command(next..next + 1));
                plan.order.push(draw);
            }
            plan.batches[start..].rotate_left(end - start);
        }
        self.occluders.clear();
        (self.traits, self.covered) = Default::default();
    }
}

fn reach_squared(Blocks { draws, buckets }: Blocks) -> f32 {
    let occluders = buckets.all.iter().filter(|it| it.effect.depth.has(DepthTraits::OCCLUDES));
    let reaches = occluders.map(|it| it.sphere()).map(|it| it.truncate().length() + it.w);
    let stretches =
        draws.bases.iter().map(|it| it.rows.as_flattened().iter().map(|it| it * it).sum::<f32>());
    reaches.filter(|it| it.is_finite()).fold(0.0, f32::max).powi(2) * stretches.fold(0.0, f32::max)
}
