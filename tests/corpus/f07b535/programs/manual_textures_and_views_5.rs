use twinframe::prelude::*;

const CASTS_SHADOWS: u32 = 0b10;

fn draw(frame: &mut Frame, [grass, house]: [&Model; 2], shadow_map: &Texture, [eye, sun]: [Camera; 2]) {
    frame.set_camera(eye);
    frame.draw_model(grass, Transform::IDENTITY);
    frame.set_layers(CASTS_SHADOWS);
    frame.draw_model(house, Transform::IDENTITY);
    let world = frame.make_list();

    // A view of a texture runs before the window's.
    frame.begin_view(View::new().depth_target(shadow_map).camera(sun).layers(CASTS_SHADOWS));
    frame.draw_list(world);
}
