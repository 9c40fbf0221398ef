//! Gathers a batch's groups by their pages of the pool, as far as that cannot change the picture.
//!
//! Each change of page takes another Vulkan command, and in a world whose meshes keep being replaced,
//! nearly every mesh is in another page than the one before. But order shows only at ties in depth, so
//! two groups may swap unless their boxes overlap. Each group gets the lowest *level* that keeps it
//! after those that it overlaps, and each level is drawn a page at a time.

use crate::renderer::util::footprint;
use glam::Vec3;

/// Fewer changes of page than this cost less than it does to avoid them.
pub(super) const FEW_CHANGES: usize = 16;
/// The search for overlaps gives up after this many tests for each group, and the order stays.
const TESTS_PER_GROUP: usize = 128;

const EMPTY_BOX: [Vec3; 2] = [Vec3::INFINITY, Vec3::NEG_INFINITY];

#[derive(Default)]
pub(super) struct PageOrder {
    entries: Vec<Entry>,
    /// The later and the earlier of each two that overlap, by their places in the order.
    overlaps: Vec<(u32, u32)>,
}
footprint!(PageOrder: entries, overlaps);

#[derive(Clone, Copy)]
struct Entry {
    level: u32,
    page: u32,
    order: u32,
    group: u32,
    /// The lowest and the highest corner.
    corners: [Vec3; 2],
}

impl PageOrder {
    /// `describe` gives a group's page, and a box in the world that holds its draws, if it has any in sight.
    pub fn sort(&mut self, groups: &mut [u32], describe: impl Fn(u32) -> (u32, Option<[Vec3; 2]>)) {
        self.entries.clear();
        self.entries.extend(groups.iter().zip(0..).map(|(&group, order)| {
            let (page, corners) = describe(group);
            Entry { level: 0, page, order, group, corners: corners.unwrap_or(EMPTY_BOX) }
        }));
        if self.find_overlaps().is_none() {
            return;
        }
        let Self { entries, overlaps } = self;
        entries.sort_unstable_by_key(|it| it.order);
        overlaps.sort_unstable();
        for &(later, earlier) in &*overlaps {
            let (earlier, later) = (entries[earlier as usize], &mut entries[later as usize]);
            later.level = later.level.max(earlier.level + u32::from(later.page < earlier.page));
        }
        entries.sort_unstable_by_key(|it| (it.level, it.page, it.order));
        groups.iter_mut().zip(entries).for_each(|(group, entry)| *group = entry.group);
    }

    /// A sweep along X.
    fn find_overlaps(&mut self) -> Option<()> {
        let Self { entries, overlaps } = self;
        overlaps.clear();
        entries.sort_unstable_by(|a, b| a.corners[0].x.total_cmp(&b.corners[0].x));
        let mut tests_left = TESTS_PER_GROUP * entries.len();
        let entries = &entries[..entries.partition_point(|it| it.corners != EMPTY_BOX)];
        for (index, a) in entries.iter().enumerate() {
            let end = a.corners[1].x + slack(a.corners);
            for b in entries[index + 1..].iter().take_while(|it| it.corners[0].x <= end) {
                tests_left = tests_left.checked_sub(1)?;
                if may_tie(a.corners, b.corners) {
                    overlaps.push((a.order.max(b.order), a.order.min(b.order)));
                }
            }
        }
        Some(())
    }
}

/// What rounding may have done to a box's edges.
fn slack([low, high]: [Vec3; 2]) -> f32 {
    1e-4 * (high - low).max_element() + 4.0 * f32::EPSILON * low.abs().max(high.abs()).max_element()
}

/// Boxes that only touch, as chunks do, show no surface in the same place. But a decal does.
fn may_tie(a: [Vec3; 2], b: [Vec3; 2]) -> bool {
    let (shared, slack) = ((a[1].min(b[1]) - a[0].max(b[0])).min_element(), slack(a).max(slack(b)));
    let is_thin = (a[1] - a[0]).min(b[1] - b[0]).min_element() <= 2.0 * slack;
    shared > slack || is_thin && shared >= -slack
}
