use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("A map").run(|ctx| {
        let mut map = TileMap::load(ctx.resources(), "level.tmx")?;
        let start = map.data().objects().find(|it| it.name == "start").ok_or("the level has no start")?.position;
        Ok(move |ctx: &Context, frame: &mut Frame| {
            frame.set_camera_2d(Camera2d::new().look_at(start).zoom(2.0).blend_in_srgb(true));
            Ok(map.draw(frame, ctx.clock().smooth_seconds())?)
        })
    })
}
