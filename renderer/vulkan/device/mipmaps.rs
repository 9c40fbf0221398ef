//! Generates mipmaps by blits, each level from the one before, and only where that has changed.

use std::ops::Range;

use ash::vk;

use super::{Commands, DST_LAYOUT, ImageRef, SRC_LAYOUT};
use crate::renderer::math::Region;
use crate::renderer::plan::Access;

/// An odd side cannot be halved exactly. This many texels in the middle of the smaller level take up the odd one, so
/// that any other can be made without its whole row.
const ODD_SPAN: u32 = 256;

/// Along one side: the spans of a level, each with the span of the next that it is blitted to, that make anew all
/// that the `changed` texels have a part in.
fn spans(length: u32, changed: Range<u32>) -> impl Iterator<Item = [Range<u32>; 2]> + Clone {
    let half = (length / 2).max(1);
    let middle = if length.is_multiple_of(2) { 0 } else { half.min(ODD_SPAN) };
    let (start, end) = ((half - middle) / 2, (half + middle) / 2);
    let rest = length - 2 * (half - end);
    // Each is where it starts and ends, and where it starts in the next level.
    let halved = move |from: Range<u32>, to: u32| {
        let [first, last] =
            [changed.start, changed.end].map(|it| it.clamp(from.start, from.end) - from.start);
        let (first, last) = (first / 2, if first == last { first / 2 } else { last.div_ceil(2) });
        [from.start + 2 * first..from.start + 2 * last, to + first..to + last]
    };
    let is_touched = changed.start < rest && changed.end > 2 * start;
    let spans = match middle {
        0 => [halved(0..length, 0), [0..0, 0..0], [0..0, 0..0]],
        _ => {
            let odd = if is_touched { [2 * start..rest, start..end] } else { [0..0, 0..0] };
            [halved(0..2 * start, 0), odd, halved(rest..length, end)]
        }
    };
    spans.into_iter().filter(|it| !it[1].is_empty())
}

impl Commands {
    /// Makes all the smaller levels. The image is ready to be copied to, before and after.
    pub fn generate_mipmaps(&self, image: ImageRef) {
        let vk::Extent3D { width, height, depth } = image.extent(image.size);
        self.blit_levels(image, [0..width, 0..height, 0..depth]);
    }

    /// The same after a change to a region of one layer, which alone need be ready.
    pub fn update_mipmaps(&self, image: ImageRef, (layer, region): (u32, Region)) {
        let (x, y, z) = (region.x as u32, region.y as u32, image.depth.map_or(0, |_| layer));
        self.blit_levels(image.layer(layer), [x..x + region.width, y..y + region.height, z..z + 1]);
    }

    fn blit_levels(&self, image: ImageRef, mut changed: [Range<u32>; 3]) {
        let ((device, raw), last) = (self.parts(), image.range.level_count - 1);
        for level in 0..last {
            let (from, to) = (image.levels(level, 1), image.levels(level + 1, 1));
            let vk::Extent3D { width, height, depth } = from.extent(from.size);
            let sides = [0, 1, 2].map(|n| spans([width, height, depth][n], changed[n].clone()));
            let (mut blits, mut count) = ([vk::ImageBlit::default(); 27], 0);
            for z in sides[2].clone() {
                for y in sides[1].clone() {
                    for x in sides[0].clone() {
                        let corners = |n: usize| {
                            let at =
                                |x, y, z| vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 };
                            [
                                at(x[n].start, y[n].start, z[n].start),
                                at(x[n].end, y[n].end, z[n].end),
                            ]
                        };
                        blits[count] = vk::ImageBlit {
                            src_subresource: from.top(),
                            src_offsets: corners(0),
                            dst_subresource: to.top(),
                            dst_offsets: corners(1),
                        };
                        count += 1;
                    }
                }
            }
            changed = sides
                .map(|all| all.map(|[_, to]| to).reduce(|a, b| a.start..b.end).unwrap_or(0..0));
            self.transition(from, Access::CopyDestination, Access::CopySource);
            let (blits, filter) = (&blits[..count], vk::Filter::LINEAR);
            // SAFETY: both levels are in these layouts, the spans lie within them, and the format can be blitted.
            unsafe {
                device.cmd_blit_image(
                    raw, from.image, SRC_LAYOUT, to.image, DST_LAYOUT, blits, filter,
                )
            };
        }
        if last > 0 {
            self.transition(image.levels(0, last), Access::CopySource, Access::CopyDestination);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each texel of the next level that is made, where in this one it samples.
    fn samples(length: u32, changed: Range<u32>) -> Vec<(u32, f64)> {
        Vec::from_iter(spans(length, changed).flat_map(|[from, to]| {
            let scale = from.len() as f64 / to.len() as f64;
            to.clone().map(move |it| {
                (it, f64::from(from.start) + (f64::from(it - to.start) + 0.5) * scale)
            })
        }))
    }

    #[test]
    fn a_part_is_made_as_the_whole_would_make_it_and_costs_what_it_changes() {
        let mut rng = fastrand::Rng::with_seed(20);
        for length in (1..40).chain([511, 512, 513, 514, 515, 517, 1000, 1001, 4095, 16_383]) {
            let (all, half) = (samples(length, 0..length), (length / 2).max(1));
            assert!(all.iter().map(|it| it.0).eq(0..half), "{length}");
            let scale = f64::from(length) / f64::from(half);
            assert!(all.iter().all(|&(it, at)| (at - (f64::from(it) + 0.5) * scale).abs() <= 0.51));
            for _ in 0..200 {
                let start = rng.u32(..length);
                let changed = start..(start + rng.u32(1..9)).min(length);
                let part = samples(length, changed.clone());
                assert!(part.iter().all(|it| all[it.0 as usize] == *it) && part.len() <= 261);
                // A linear filter reads the texels whose centres are less than 1 away.
                let reads =
                    |at: f64| changed.clone().any(|it| (f64::from(it) + 0.5 - at).abs() < 1.0);
                assert!(
                    all.iter().all(|it| !reads(it.1) || part.contains(it)),
                    "{length}: {changed:?}"
                );
            }
        }
    }
}
