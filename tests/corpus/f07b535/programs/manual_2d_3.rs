use twinframe::prelude::*;

fn draw(frame: &mut Frame, frame_art: &Sprite, bricks: &Sprite, seconds: f32) -> twinframe::Result<()> {
    let wall = Panel::new(bricks, [0; 4])?.tiled();
    frame.draw_panel(wall.fit(frame.visible_2d()).scrolled([-20.0 * seconds, 0.0]));
    let dialog = Panel::new(frame_art, [5, 5, 5, 5])?;
    frame.draw_panel(dialog.fit([40.0, 40.0, 300.0, 120.0]).scaled(2.0));
    Ok(())
}
