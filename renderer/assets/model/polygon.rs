//! Cuts a polygon, concave or not, into triangles.

use glam::{DVec2, DVec3};

/// Appends the n - 2 triangles of a polygon whose n corners are the vertices `corners`. They run
/// the same way round as it does.
pub(super) fn triangulate<C: Copy>(corners: &[C], position: impl Fn(C) -> DVec3, out: &mut Vec<C>) {
    if corners.len() == 3 {
        return out.extend(corners);
    }
    let origin = position(corners[0]);
    let points = Vec::from_iter(corners.iter().map(|&corner| position(corner) - origin));
    let normal: DVec3 = points.windows(2).map(|edge| edge[0].cross(edge[1])).sum();
    // Seen along these two axes, the polygon runs counter-clockwise.
    let (x, y) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let flat = Vec::from_iter(points.iter().map(|point| DVec2::new(point.dot(x), point.dot(y))));
    let is_left_turn =
        |[a, b, c]: [usize; 3]| (flat[b] - flat[a]).perp_dot(flat[c] - flat[a]) >= 0.0;

    let fan = (2..corners.len()).map(|last| [0, last - 1, last]);
    if fan.clone().all(is_left_turn) {
        return out.extend(fan.flatten().map(|n| corners[n]));
    }
    let mut ears = Vec::new();
    earcut::Earcut::new().earcut(flat.iter().map(DVec2::to_array), &[], &mut ears);
    let end = out.len() + 3 * (corners.len() - 2);
    for &[a, b, c] in ears.as_chunks::<3>().0 {
        out.extend(if is_left_turn([a, b, c]) { [a, b, c] } else { [a, c, b] }.map(|n| corners[n]));
    }
    // A corner on a straight edge makes a triangle of no area, which earcut leaves out. Other
    // tools count it.
    out.resize(end, corners[0]);
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn any_star_is_covered_exactly_and_keeps_its_facing() {
        let mut rng = fastrand::Rng::with_seed(21);
        for _ in 0..300 {
            let count = rng.u32(4..14);
            let turn = Quat::from_euler(Default::default(), rng.f32() * 7.0, rng.f32() * 7.0, 0.0);
            let points = Vec::from_iter((0..count).map(|n| {
                let spoke = Quat::from_rotation_z(std::f32::consts::TAU * n as f32 / count as f32);
                turn * spoke * Vec3::X * (0.1 + rng.f32())
            }));
            let at = |n: u32| points[(n % count) as usize];
            let area: f32 = (0..count).map(|n| at(n).cross(at(n + 1)).length()).sum();

            let mut indices = Vec::new();
            triangulate(&Vec::from_iter(0..count), |n| at(n).into(), &mut indices);
            let facing =
                |t: &[u32]| (at(t[1]) - at(t[0])).cross(at(t[2]) - at(t[0])).dot(turn * Vec3::Z);
            let areas = Vec::from_iter(indices.chunks(3).map(facing));
            assert_eq!(areas.len(), count as usize - 2);
            assert!(areas.iter().all(|&area| area > -1e-6));
            assert!((areas.iter().sum::<f32>() - area).abs() < 1e-4);
        }
    }
}
