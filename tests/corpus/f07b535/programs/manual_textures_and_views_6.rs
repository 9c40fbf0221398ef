use twinframe::prelude::*;

/// `lines` is from `EffectData::vertex_color().topology(Topology::Lines)`.
fn draw_line(frame: &mut Frame, lines: &Effect, from: [f32; 3], to: [f32; 3]) {
    let ends = [from, to].map(|at| ColorVertex::new(at, Color::GREEN));
    frame.draw_transient(&ends, &[0, 1], lines, Transform::IDENTITY);
}
