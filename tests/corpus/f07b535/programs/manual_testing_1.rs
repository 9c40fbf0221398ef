use twinframe::prelude::*;

struct Runner {
    x: f32,
}

impl Game for Runner {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().is_down(Key::Right) {
            self.x += 2.0;
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        frame.fill_rect([self.x, 20.0, 8.0, 8.0], Color::YELLOW);
        Ok(())
    }
}

// With `#[test]` above it.
fn the_runner_goes_right() {
    let mut test = App::new("Runner").test(&["--size", "160x120"], |_| Ok(Runner { x: 0.0 }));
    test.play("0 down right\n10 up right").run(5);
    assert_eq!(test.game().x, 20.0);
    test.picture().assert_matches("tests/golden/runner.png");
}
