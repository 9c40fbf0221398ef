use twinframe::DebugLines;
use twinframe::prelude::*;

/// `lines` is from `DebugLines::new`, and is kept from frame to frame.
fn draw_selection(frame: &mut Frame, lines: &mut DebugLines, object: Transform) {
    lines.grid(20, 1.0);
    lines.transform(object).color(Color::YELLOW).width(3.0).on_top(true).cuboid([-0.5; 3], [0.5; 3]);
    lines.draw(frame);
}
