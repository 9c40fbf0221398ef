use twinframe::prelude::*;

fn draw(ctx: &Context, frame: &mut Frame, hero: [f32; 2], cursor: &Sprite, heart: &Sprite) {
    // A screen of 320x180 for pixel art, enlarged by the largest whole number that fits.
    let screen = Camera2d::new().logical_size([320, 180]);
    let camera = screen.look_at(hero).zoom(2.0);
    frame.set_camera_2d(camera);
    frame.draw_sprite(cursor.at(camera.to_world(ctx.input().mouse_position(), ctx.size())));

    // What stands still gets another camera, and covers what came before, whatever the layers.
    frame.set_camera_2d(screen);
    frame.draw_sprite(heart.at([4.0, 4.0]));
}
