use twinframe::prelude::*;

fn draw(frame: &mut Frame, cube: &Mesh, heart: &Mesh, effect: &Effect) {
    let camera = Camera::perspective(60_f32.to_radians(), 0.1, 100.0);
    frame.set_camera(camera.look_at([0.0, 2.0, 5.0], [0.0, 0.0, 0.0]));
    frame.draw(cube, effect, Transform::IDENTITY.rotated([0.0, 1.0, 0.0], 0.5));

    // The heart stays in its corner, over the cube.
    frame.set_camera(Camera::default());
    frame.draw(heart, effect, Transform::at(-0.9, 0.9, 0.0));
}
