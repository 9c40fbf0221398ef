//! A small scene with one of everything that a device holds.

use std::sync::LazyLock;

use twinframe::prelude::*;
use twinframe::{Readback, Result};

use crate::support::*;

pub struct Scene {
    pub square: Mesh,
    pub texture: Texture,
    pub frozen: FrozenQueue,
    pub plain: Effect,
    target: Texture,
    pub mix: Effect,
}

/// The left half shows the target and the right half the texture, each times a constant.
static MIX: LazyLock<EffectData> = LazyLock::new(|| {
    let body = "TF_CONSTANTS Gain { float gain; };
        TF_TEXTURE(0) sampler2D left; TF_TEXTURE(1) sampler2D right;
        void main() { pixel = vec4(gain * (uv.x < 0.5 ? texture(left, uv) : texture(right, uv)).rgb, 1); }";
    fullscreen(body).constants(&0.0_f32)
});

pub fn square(color: Color) -> MeshData {
    MeshData::rectangle(1.0, 1.0, color)
}

impl Scene {
    /// Each resource has been changed since it was made.
    pub fn new(resources: &Resources) -> Result<Self> {
        let mesh = resources.mesh(square(Color::RED))?;
        let plain = resources.effect(EffectData::vertex_color())?;
        let texture = TextureData::new([2, 2], TextureFormat::Srgba8, [9; 16])?;
        let texture = resources.texture(texture.mipmaps(true))?;
        let target = resources.texture(TextureData::target([SIDE, SIDE], TextureFormat::Srgba8))?;
        let mix = resources.effect(MIX.clone().texture(0, &target).texture(1, &texture))?;
        let frozen = Self::freeze(DrawQueue::new(), resources, &mesh, &plain)?;

        mesh.replace(square(Color::WHITE))?;
        texture.write(texture.size(), &[0, 0, 255, 255].repeat(4))?;
        mix.set_constants(&1.0_f32)?;
        Ok(Self { square: mesh, texture, frozen, plain, target, mix })
    }

    pub fn freeze(
        mut queue: DrawQueue,
        resources: &Resources,
        mesh: &Mesh,
        effect: &Effect,
    ) -> Result<FrozenQueue> {
        queue.draw(mesh, effect, Transform::at(-0.5, -0.5, 0.0).tinted(Color::GREEN));
        queue.fill_rect([0.0, 0.0, 1.0, 1.0], Color::WHITE);
        queue.freeze(resources)
    }

    pub fn draw(&self, frame: &mut Frame) {
        frame.draw_fullscreen(&self.mix);
        frame.begin_view(View::new().target(&self.target).background(Color::BLACK));
        frame.draw(&self.square, &self.plain, Transform::at(-0.5, 0.5, 0.0));
        frame.draw_frozen(&self.frozen);
    }

    pub fn shoot(&self, renderer: &mut Renderer) -> Result<Readback<Image>> {
        let mut frame = renderer.begin_frame()?;
        self.draw(&mut frame);
        let screenshot = frame.screenshot();
        frame.submit().map(|()| screenshot)
    }

    /// The colours of the mesh, the frozen queue and the texture.
    pub fn colors(picture: &Image) -> [[u8; 3]; 3] {
        [(9, 9), (9, 50), (50, 9)].map(|(x, y)| rgb(picture, x, y))
    }

    pub const WHOLE: [[u8; 3]; 3] = [WHITE, GREEN, BLUE];
}
