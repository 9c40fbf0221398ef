use twinframe::prelude::*;

struct Post { picture: Texture, effect: Effect }

impl Post {
    fn new(resources: &Resources, size: Size, shader: Shader) -> twinframe::Result<Self> {
        let picture = resources.texture(TextureData::target(size, TextureFormat::Rgba16Float))?;
        let effect = resources.effect(EffectData::fullscreen(shader).texture(0, &picture))?;
        Ok(Self { picture, effect })
    }

    fn draw(&self, frame: &mut Frame, world: &Model, camera: Camera) {
        frame.begin_view(View::new().target(&self.picture).camera(camera).background(Color::BLACK));
        frame.draw_model(world, Transform::IDENTITY);
        frame.begin_view(View::new());
        frame.draw_fullscreen(&self.effect);
    }
}
