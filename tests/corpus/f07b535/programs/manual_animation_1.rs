use twinframe::prelude::*;

struct Hero { body: PosedModel, player: AnimationPlayer, sword: Model, hand: usize }

impl Hero {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let model = ctx.resources().model(ModelData::load("hero.glb")?)?;
        Ok(Self {
            body: PosedModel::new(&model),
            player: AnimationPlayer::new(model.tree()),
            sword: ctx.resources().model(ModelData::load("sword.glb")?)?,
            hand: model.tree().find_node("hand.R")?,
        })
    }
}

impl Game for Hero {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let clip = if ctx.input().is_down(Key::Shift) { "Run" } else { "Walk" };
        self.player.play(self.body.model().tree().clip(clip)?, 0.25);
        self.player.advance(ctx.clock().step_seconds());
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_camera(Camera::perspective(0.9, 0.1, 100.0).look_at([2.0, 2.0, 4.0], [0.0, 1.0, 0.0]));
        let place = Transform::IDENTITY;
        self.body.set_pose(self.player.pose(ctx.clock().step_fraction())?)?;
        self.body.draw(frame, place);
        frame.draw_model(&self.sword, place * self.body.node_transform(self.hand));
        Ok(())
    }
}
