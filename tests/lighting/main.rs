//! `Renderer3d`, materials' layers and surface shaders, judged against arithmetic.

mod captures;
mod lamps;
mod layers;
mod post;
mod shadows;
mod sky;
#[path = "../support/mod.rs"]
mod support;
mod surface_shaders;
mod views;

use support::*;
use twinframe::glam::Vec3;
use twinframe::prelude::*;

const HERE: Transform = Transform::IDENTITY;

/// A stage that gives the light of each pixel as it was drawn, with no tone map.
struct Studio {
    renderer: Renderer3d,
    target: Texture,
    ball: Mesh,
    cube: Mesh,
    /// Its side is 2, and it faces +Z.
    panel: Mesh,
    /// It mirrors nothing, so it sends the cosine of each light.
    chalk: Effect,
    stage: Stage,
}

/// The pixels of a square picture.
struct Lit(Vec<Vec3>);

impl Studio {
    fn new() -> Self {
        let stage = Stage::new();
        let mut renderer = Renderer3d::new(&stage.resources);
        renderer.set_tone_map(ToneMap::None);
        Self {
            renderer,
            target: stage.texture(TextureData::target([SIDE; 2], TextureFormat::Rgba16Float)),
            ball: stage.mesh(MeshData::lit_sphere(1.0)),
            cube: stage.mesh(MeshData::lit_cube(1.0)),
            panel: stage.mesh(MeshData::lit_rectangle(2.0, 2.0)),
            chalk: stage.effect(Material::lit().specular(0.0, Color::WHITE)),
            stage,
        }
    }

    fn shoot(
        &mut self,
        camera: Camera,
        lamps: &[Lamp],
        draw: impl FnOnce(&mut Frame, &Self),
    ) -> Lit {
        let mut frame = self.stage.renderer.begin_frame().unwrap();
        frame.begin_view(View::new().target(&self.target).camera(camera).background(Color::BLACK));
        draw(&mut frame, self);
        self.renderer.render(&mut frame, lamps).unwrap();
        let read = frame.read_texture(&self.target);
        frame.submit().and_then(|()| self.stage.renderer.wait_idle()).unwrap();
        let texels = as_numbers::<[u16; 4]>(&read.wait().unwrap());
        Lit(texels
            .iter()
            .map(|it| [0, 1, 2].map(|n| half::f16::from_bits(it[n]).to_f32()).into())
            .collect())
    }

    /// The window's picture, and what `submit` said.
    fn try_picture(
        &mut self,
        lamps: &[Lamp],
        draw: impl FnOnce(&mut Frame, &Mesh),
    ) -> (twinframe::Result<()>, Image) {
        self.stage.try_picture(|frame, _, _| {
            draw(frame, &self.panel);
            self.renderer.render(frame, lamps).unwrap();
        })
    }

    /// The ground within 21 of the origin. A device may snap vertices to a sixteenth of a pixel, which would skew one huge
    /// triangle by far more.
    fn draw_tiles(&self, frame: &mut Frame, effect: &Effect) {
        for n in 0..21 * 21 {
            let [x, z] = [n % 21, n / 21].map(|it| 2.0 * it as f32 - 20.0);
            frame.draw(&self.panel, effect, ground().scaled(1.0 / 500.0).translated([x, 0.0, z]));
        }
    }

    fn sky(&self, light: impl Fn(Vec3) -> Vec3) -> Sky {
        Sky::new(&self.stage.resources, panorama(64, light)).unwrap()
    }
}

impl Lit {
    fn at(&self, x: u32, y: u32) -> Vec3 {
        self.0[(y * SIDE + x) as usize]
    }

    fn middle(&self) -> Vec3 {
        self.at(SIDE / 2, SIDE / 2)
    }

    /// Each pixel with the ray through it.
    fn with_rays(&self, camera: Camera) -> impl Iterator<Item = (Vec3, [Vec3; 2])> {
        self.0.iter().zip(0..).map(move |(&light, n)| {
            let ray = camera.ray([(n % SIDE) as f32, (n / SIDE) as f32], [SIDE; 2]);
            (light, [ray.origin(), ray.direction().normalize()])
        })
    }
}

/// Where a ray meets the plane where Y is 0, if it does.
fn on_ground([origin, way]: [Vec3; 2]) -> Option<Vec3> {
    (way.y < -0.01).then(|| origin - way * (origin.y / way.y))
}

/// The panel as that plane.
fn ground() -> Transform {
    HERE.scaled(500.0).rotated(Vec3::X, -std::f32::consts::FRAC_PI_2)
}

/// It sees from -1 to 1, along -Z.
fn head_on() -> Camera {
    Camera::orthographic(2.0, 0.0, 20.0).look_at([0.0, 0.0, 10.0], [0.0; 3])
}

fn panorama(height: u32, light: impl Fn(Vec3) -> Vec3) -> TextureData {
    let texels = (0..2 * height * height).map(|n| {
        let [around, down] = [n % (2 * height), n / (2 * height)]
            .map(|it| (it as f32 + 0.5) / height as f32 * std::f32::consts::PI);
        light(Vec3::new(-around.cos() * down.sin(), down.cos(), -around.sin() * down.sin()))
            .extend(1.0)
            .to_array()
    });
    TextureData::new(
        [2 * height, height],
        TextureFormat::Rgba32Float,
        twinframe::bytemuck::cast_slice(&Vec::from_iter(texels)),
    )
    .unwrap()
}

#[track_caller]
fn assert_light(seen: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
    let expected = expected.into();
    assert!(
        seen.abs_diff_eq(expected, tolerance) || is_pretended_card(),
        "{seen} should be {expected}"
    );
}

#[track_caller]
fn check(holds: bool, what: impl std::fmt::Debug) {
    assert!(holds || is_pretended_card(), "{what:?}");
}
