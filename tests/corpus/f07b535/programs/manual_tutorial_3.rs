use twinframe::prelude::*;

struct Shared {
    font: Font,
    best: u32,
}

fn screen() -> Camera2d {
    Camera2d::new().logical_size([320, 240])
}

struct Play {
    basket: f32,
    star: [f32; 2],
    score: u32,
}

impl Play {
    const START: Self = Self { basket: 160.0, star: [160.0, 0.0], score: 0 };
}

impl State<Shared> for Play {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        let step = ctx.clock().step_seconds();
        let way = |key| f32::from(ctx.input().is_down(key));
        self.basket += 200.0 * step * (way(Key::Right) - way(Key::Left));
        self.basket = self.basket.clamp(20.0, 300.0);

        self.star[1] += (90.0 + 10.0 * self.score as f32) * step;
        if self.star[1] > 220.0 {
            if (self.star[0] - self.basket).abs() < 24.0 {
                self.score += 1;
                self.star = [20.0 + (self.star[0] * 7.0 + 31.0) % 280.0, 0.0];
            } else {
                states.shared_mut().best = states.shared().best.max(self.score);
                states.push(GameOver);
            }
        }
        Ok(())
    }

    fn resume(&mut self, _: &mut Context, _: &mut States<Shared>) -> GameResult {
        *self = Self::START;
        Ok(())
    }

    fn submit(&mut self, _: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        frame.set_camera_2d(screen());
        frame.fill_rect([0.0, 0.0, 320.0, 240.0], Color::hex(0x1a2648));
        frame.fill_rect([self.basket - 20.0, 220.0, 40.0, 8.0], Color::WHITE);
        let star = shared.font.text("★", 20.0).align(Align::Center).tinted(Color::YELLOW);
        frame.draw_text(star.at([self.star[0], self.star[1] - 18.0]));
        frame.draw_text(shared.font.text(&format!("Score {}", self.score), 12.0).at([8.0, 6.0]));
        Ok(())
    }
}

struct GameOver;

impl State<Shared> for GameOver {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        if ctx.input().was_pressed(Key::Enter) {
            states.pop();
        } else if ctx.input().by_layout().was_pressed(Key::Escape) {
            states.quit();
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        // Each state has a camera of its own.
        frame.set_camera_2d(screen());
        frame.fill_rect([0.0, 0.0, 320.0, 240.0], Color::BLACK.with_alpha(0.7));
        let words = format!("Missed! Your best is {}.\nEnter plays again, and Esc quits.", shared.best);
        frame.draw_text(shared.font.text(&words, 14.0).align(Align::Center).at([160.0, 100.0]));
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }
}

fn main() -> std::process::ExitCode {
    App::new("Star catcher").run(|ctx| {
        let shared = Shared { font: Font::built_in(ctx.resources()), best: 0 };
        Ok(StateStack::new(shared, Play::START))
    })
}
