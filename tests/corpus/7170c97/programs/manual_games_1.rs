use twinframe::prelude::*;

fn draw(frame: &mut Frame, cube: &Mesh, heart: &Mesh, effect: &Effect) {
    let lens = Camera::perspective(60_f32.to_radians(), 0.1, 100.0);
    frame.set_camera(lens.look_at([0.0, 2.0, 5.0], [0.0, 0.0, 0.0]));
    frame.draw(cube, effect, Transform::IDENTITY.rotated([0.0, 1.0, 0.0], 0.5));

    // A second view has its own camera, and covers the first.
    frame.begin_view(View::new());
    frame.draw(heart, effect, Transform::at(-0.9, 0.9, 0.0));
}
