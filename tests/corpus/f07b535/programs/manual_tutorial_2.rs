use twinframe::prelude::*;

struct Catcher {
    font: Font,
    basket: f32,
    star: [f32; 2],
    score: u32,
}

impl Game for Catcher {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let step = ctx.clock().step_seconds();
        let way = |key| f32::from(ctx.input().is_down(key));
        self.basket += 200.0 * step * (way(Key::Right) - way(Key::Left));
        self.basket = self.basket.clamp(20.0, 300.0);

        self.star[1] += (90.0 + 10.0 * self.score as f32) * step;
        if self.star[1] > 220.0 {
            let is_caught = (self.star[0] - self.basket).abs() < 24.0;
            self.score = if is_caught { self.score + 1 } else { 0 };
            self.star = [20.0 + (self.star[0] * 7.0 + 31.0) % 280.0, 0.0];
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        frame.set_camera_2d(Camera2d::new().logical_size([320, 240]));
        frame.fill_rect([0.0, 0.0, 320.0, 240.0], Color::hex(0x1a2648));
        frame.fill_rect([self.basket - 20.0, 220.0, 40.0, 8.0], Color::WHITE);
        let star = self.font.text("★", 20.0).align(Align::Center).tinted(Color::YELLOW);
        frame.draw_text(star.at([self.star[0], self.star[1] - 18.0]));
        frame.draw_text(self.font.text(&format!("Score {}", self.score), 12.0).at([8.0, 6.0]));
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Star catcher").run(|ctx| {
        let font = Font::built_in(ctx.resources());
        Ok(Catcher { font, basket: 160.0, star: [160.0, 0.0], score: 0 })
    })
}
