use twinframe::prelude::*;

struct Slider { square: Mesh, effect: Effect, before: f32, x: f32 }

impl Game for Slider {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        self.before = self.x;
        if ctx.input().is_down(Key::Right) {
            self.x += 0.5 * ctx.clock().step_seconds();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let x = self.before + (self.x - self.before) * ctx.clock().step_fraction();
        frame.draw(&self.square, &self.effect, Transform::at(x, 0.0, 0.0));
        Ok(())
    }
}
