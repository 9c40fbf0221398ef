//! Quadratic Bézier curves: a start, a control point and an end.

use glam::Vec2;

pub(super) type Curve = [Vec2; 3];

/// Cuts a curve where it turns back in X or in Y, so that a line along either axis crosses each piece at most once.
pub(super) fn push_monotone(mut curve: Curve, pieces: &mut Vec<Curve>) {
    let mut push = |[start, control, end]: Curve| {
        if start != end {
            pieces.push([start, control.clamp(start.min(end), start.max(end)), end]);
        }
    };
    for _ in 0..2 {
        let [start, control, end] = curve;
        let turns = ((start - control) / (start - 2.0 * control + end)).to_array();
        let within = turns.into_iter().filter(|it| (1e-4..1.0 - 1e-4).contains(it));
        let Some(t) = within.reduce(f32::min) else { break };
        let (before, after) = (start.lerp(control, t), control.lerp(end, t));
        let middle = before.lerp(after, t);
        push([start, before, middle]);
        curve = [middle, after, end];
    }
    push(curve);
}

/// Where a monotone curve has this Y, which lies between its ends'.
pub(super) fn x_at([start, control, end]: Curve, y: f32) -> f32 {
    let (b, a, d) = (control.y - start.y, start.y - 2.0 * control.y + end.y, y - start.y);
    let t = (d.abs() / (b.abs() + (b * b + a * d).max(0.0).sqrt()).max(1e-30)).min(1.0);
    start.lerp(control, t).lerp(control.lerp(end, t), t).x
}
