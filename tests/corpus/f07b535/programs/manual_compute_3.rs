use twinframe::prelude::*;
use twinframe::Readback;

/// `probe` has `ColorMask::NONE`, and writes no depth.
fn test_lamp(frame: &mut Frame, bounds: &Mesh, probe: &Effect, lamp: Transform) -> Readback<Vec<u64>> {
    frame.draw_call(DrawCall::mesh(bounds, probe).at(lamp).query(0));
    frame.read_queries()
}
