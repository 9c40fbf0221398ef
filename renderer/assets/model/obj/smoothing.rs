//! The normals of faces in smoothing groups, which reach across materials and named groups.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::parser::{Corner, Obj};

#[derive(Default)]
pub(super) struct SmoothNormals {
    /// For each position's number, that of the position which stands for it.
    welded: FxHashMap<u32, u32>,
    /// By smoothing group and welded position.
    sums: FxHashMap<(u32, u32), DVec3>,
}

impl SmoothNormals {
    /// Sums the normals of the triangles that meet at each place, by their angles there.
    ///
    /// Faces meet where they share a vertex. Within one object they also meet where their vertices
    /// coincide, as at a texture's seam. Objects that merely touch stay apart.
    pub fn new(obj: &Obj) -> Self {
        let (mut normals, mut places) = (Self::default(), FxHashMap::default());
        let mut objects = FxHashMap::default();
        for group in obj.groups.iter().filter(|group| group.state.smoothing != 0) {
            let count = objects.len();
            let object = *objects.entry(&group.state.name).or_insert(count);
            for corner in &group.corners {
                let place = (obj.position(corner) + 0.0).to_array().map(f64::to_bits);
                let own = normals.welded.get(&corner[0]).copied().unwrap_or(corner[0]);
                let first = *places.entry((object, place)).or_insert(own);
                normals.welded.entry(corner[0]).or_insert(first);
            }
            for triangle in group.corners.as_chunks::<3>().0 {
                let [a, b, c] = triangle.each_ref().map(|corner| obj.position(corner));
                let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                let edges = [(b - a, c - a), (c - b, a - b), (a - c, b - c)];
                for (corner, (next, last)) in triangle.iter().zip(edges) {
                    let key = (group.state.smoothing, normals.welded[&corner[0]]);
                    *normals.sums.entry(key).or_default() += normal * next.angle_between(last);
                }
            }
        }
        normals
    }

    pub fn at(&self, smoothing: u32, corner: &Corner) -> Option<DVec3> {
        self.sums.get(&(smoothing, *self.welded.get(&corner[0])?))?.try_normalize()
    }
}
