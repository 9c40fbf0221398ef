//! A small scene with every part of a `Renderer3d`.

use twinframe::prelude::*;
use twinframe::{MaterialMap, Result};

pub struct Showroom {
    pub renderer: Renderer3d,
    pub ball: Mesh,
    effects: [Effect; 3],
}

impl Showroom {
    pub fn new(resources: &Resources) -> Result<Self> {
        let map = resources.texture(TextureData::new(
            [1, 1],
            TextureFormat::Srgba8,
            [200, 150, 250, 255],
        )?)?;
        let paint = Material::lit()
            .color(Color::RED)
            .clearcoat(1.0, 0.1)
            .layer_map(MaterialMap::Clearcoat, &map);
        let glass = Material::lit().roughness(0.2).transmission(1.0).volume(0.5, Color::GREEN, 2.0);
        let effects = [
            resources.effect(Material::lit())?,
            resources.effect(paint.label("paint"))?,
            resources.effect(glass.label("glass"))?,
        ];
        let mut renderer = Renderer3d::new(resources);
        renderer
            .set_sky(Sky::procedural(resources, [1.0, -1.0, -0.5])?)
            .set_refraction(true)
            .set_bloom(0.1)
            .set_fxaa(true);
        renderer.set_shadows(Shadows::default().size(128).lamp_size(32).cascades(2).distance(20.0));
        renderer
            .set_ambient_occlusion(AmbientOcclusion::default())
            .set_fog(Fog::new(Color::WHITE, 0.01));
        Ok(Self { renderer, ball: resources.mesh(MeshData::lit_sphere(1.0))?, effects })
    }

    /// The ground, a painted ball in the middle of the picture, and a glass one to its right.
    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        frame.set_camera(Camera::perspective(1.0, 0.1, 50.0).look_at([0.0, 2.0, 5.0], [0.0; 3]));
        let places = [
            Transform::at(0.0, -11.0, 0.0).scaled(10.0),
            Transform::IDENTITY,
            Transform::at(1.6, 0.0, 1.0).scaled(0.7),
        ];
        for (effect, place) in self.effects.iter().zip(places) {
            frame.draw(&self.ball, effect, place);
        }
        frame.fill_rect([0.0, 0.0, 4.0, 4.0], Color::GREEN);
        let lamps = [
            Lamp::point([-2.0, 1.0, 1.0], Color::YELLOW, 2.0, 6.0).shadows(true),
            Lamp::point([0.0, 0.0, 2.0], Color::BLUE, 1.0, 2.0),
        ];
        self.renderer.render(frame, &lamps)
    }
}
