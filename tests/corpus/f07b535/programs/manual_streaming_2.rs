use twinframe::prelude::*;
use twinframe::{ModelLoad, Preload};

struct Loading { castle: ModelLoad, effects: Preload }

impl Loading {
    fn new(resources: &Resources, water: &Effect, reflection: &Texture) -> twinframe::Result<Self> {
        resources.set_upload_budget(64 << 20);
        water.prepare_for(reflection)?;
        Ok(Self { castle: resources.start_model_load("castle.glb"), effects: Preload::new().effect(water) })
    }

    /// The castle, once all is ready.
    fn draw(&mut self, frame: &mut Frame) -> twinframe::Result<Option<Model>> {
        let progress = (self.castle.progress() + self.effects.progress()) / 2.0;
        frame.fill_rect([0.0, 0.0, 400.0 * progress, 20.0], Color::WHITE);
        Ok(self.castle.poll()?.filter(|_| self.effects.is_ready()).cloned())
    }
}
