use twinframe::prelude::*;

struct Catcher {
    basket: f32,
}

impl Game for Catcher {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        // A speed is in units a second, so multiply it by the length of a step.
        let distance = 200.0 * ctx.clock().step_seconds();
        if ctx.input().is_down(Key::Left) {
            self.basket -= distance;
        }
        if ctx.input().is_down(Key::Right) {
            self.basket += distance;
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        // The screen is 320 by 240, from the top left, enlarged as many whole times as fit.
        frame.set_camera_2d(Camera2d::new().logical_size([320, 240]));
        frame.fill_rect([0.0, 0.0, 320.0, 240.0], Color::hex(0x1a2648));
        frame.fill_rect([self.basket - 20.0, 220.0, 40.0, 8.0], Color::WHITE);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Star catcher").run(|_| Ok(Catcher { basket: 160.0 }))
}
