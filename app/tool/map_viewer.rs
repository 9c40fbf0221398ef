//! `twinframe view` of a Tiled map: at 1:1, blended as Tiled blends it.

use std::path::Path;
use std::process::ExitCode;

use twinframe::glam::Vec2;
use twinframe::prelude::*;

use crate::background::{Hex, background};
use crate::common::{Seconds, title, warn};

/// The largest canvas that is chosen for a map. `--size` may ask for more.
const MAX_SIDE: f32 = 8192.0;
/// No screen has room for more.
const MAX_WINDOW: Vec2 = Vec2::new(1600.0, 900.0);

struct Viewer {
    map: TileMap,
    /// The point of the map at the top left.
    corner: Vec2,
    zoom: f32,
    mouse: Vec2,
}

pub fn run(app: App, path: &Path, mut data: MapData) -> ExitCode {
    // As in Tiled's own pictures, there is room for each layer's offset.
    let (Rect { x, y, width, height }, offsets) =
        (data.bounds(), data.layers.iter().map(|it| Vec2::from(it.offset)));
    let corner = (Vec2::new(x, y) + offsets.clone().fold(Vec2::ZERO, Vec2::min)).floor();
    let whole =
        (Vec2::new(x + width, y + height) + offsets.fold(Vec2::ZERO, Vec2::max)).ceil() - corner;
    let most = if app.peek_headless() { Vec2::splat(MAX_SIDE) } else { MAX_WINDOW };
    app.size(whole.clamp(Vec2::ONE, most).as_uvec2().to_array()).run(|ctx| {
        ctx.set_title(&title(path, "drag to move, scroll to zoom, Esc quits"));
        if ctx.is_headless() && whole.cmpgt(ctx.size().to_vec2()).any() {
            warn(format!(
                "the map is {}x{} pixels, and the canvas shows its top left",
                whole.x, whole.y
            ));
        }
        // So that parallax moves nothing until the view does.
        data.parallax_origin = (corner + ctx.size().to_vec2() / 2.0).into();
        Ok(Viewer {
            map: TileMap::upload(ctx.resources(), data)?,
            corner,
            zoom: 1.0,
            mouse: Vec2::ZERO,
        })
    })
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let (input, mouse) = (ctx.input(), Vec2::from(ctx.input().mouse_position()));
        let is_dragged =
            input.is_mouse_down(MouseButton::Left) && !input.was_mouse_pressed(MouseButton::Left);
        let held = self.corner + if is_dragged { self.mouse } else { mouse } / self.zoom;
        self.zoom = (self.zoom * (input.wheel()[1] / 4.0).exp2()).clamp(1.0 / 64.0, 32.0);
        (self.corner, self.mouse) = (held - mouse / self.zoom, mouse);
        if input.by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let own = self.map.data().background.filter(|_| ctx.option::<Hex>("background").is_none());
        frame.set_background(own.map_or(background(ctx), |it| it.with_alpha(1.0)));
        let middle = self.corner + (frame.size().to_vec2() / 2.0).floor() / self.zoom;
        frame.set_camera_2d(Camera2d::new().look_at(middle).zoom(self.zoom).blend_in_srgb(true));
        let seconds = ctx.option("time").map_or(ctx.clock().simulation_seconds(), |Seconds(it)| it);
        Ok(self.map.draw(frame, seconds)?)
    }
}
