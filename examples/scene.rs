//! A moving camera and objects, a shadow map, a post effect and a second viewport.
//!
//! A frame has four views:
//!
//! ```text
//! the sun     -> shadow map -+-> the camera -> bright picture -> post effect -> window
//!                            +-> the map, from above ------------------------> its corner
//! ```

use std::f32::consts::TAU;

use twinframe::glam::Vec3;
use twinframe::prelude::*;

/// `build.rs` compiles these from `shaders/examples/`. In a crate of your own, use `Shader::load`.
const SHADOWED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/scene_shadowed.frag.spv"));
const POST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/scene_post.frag.spv"));

const SKY: Color = Color::hex(0x2b3a5c);
const LAMP: Color = Color::hex(0xff9040);
const UP: Vec3 = Vec3::Y;

/// `Finish` in `scene_shadowed.frag`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Finish {
    world_to_sun: [[f32; 4]; 4],
    metallic: f32,
    roughness: f32,
}

/// Each look's metallic value and roughness: the floor's, the pillars' and the balls'.
const FINISHES: [[f32; 2]; 3] = [[0.0, 0.9], [0.0, 0.6], [0.5, 0.3]];

struct Scene {
    cube: Mesh,
    ball: Mesh,
    looks: [Effect; 3],
    caster: Effect,
    glow: Effect,
    lines: Effect,
    post: Effect,
    shadow_map: Texture,
    picture: Texture,
}

impl Scene {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let resources = ctx.resources();
        let shadow_map = resources
            .texture(TextureData::target([1024, 1024], TextureFormat::Depth).label("shadow map"))?;
        let picture = bright_picture(resources, ctx.size())?;
        let (checks, white) = (resources.texture(checks(16)?)?, resources.texture(checks(1)?)?);

        let shadowed = Shader::from_spirv("scene_shadowed.frag", SHADOWED)?;
        let look = |color_map| {
            let data = EffectData::from(Material::lit()).fragment_shader(shadowed.clone());
            let data = data.constants(&<Finish as bytemuck::Zeroable>::zeroed());
            resources.effect(data.texture(0, color_map).texture(1, &shadow_map))
        };
        let post = EffectData::fullscreen(Shader::from_spirv("scene_post.frag", POST)?);
        let scene = Self {
            cube: resources.mesh(MeshData::lit_cube(1.0).label("cube"))?,
            ball: resources.mesh(MeshData::lit_sphere(0.5).label("ball"))?,
            looks: [look(&checks)?, look(&white)?, look(&white)?],
            caster: resources.effect(EffectData::from(Material::unlit()).depth_bias(2.0, 2.0))?,
            glow: resources.effect(Material::unlit().emissive(LAMP, 25.0))?,
            lines: resources
                .effect(EffectData::vertex_color().topology(Topology::Lines).depth_test(false))?,
            post: resources.effect(post.texture(0, &picture))?,
            shadow_map,
            picture,
        };
        scene.caster.prepare_for(&scene.shadow_map)?;
        for effect in scene.looks.iter().chain([&scene.glow]) {
            effect.prepare_for(&scene.picture)?;
        }
        Ok(scene)
    }

    /// Draws the floor, the pillars and the balls, each with its own of `looks`.
    fn draw_objects(&self, frame: &mut Frame, [floor, stone, metal]: [&Effect; 3], time: f32) {
        let orbit = |angle| Transform::IDENTITY.rotated(UP, angle);
        let slab = Transform::at(0.0, -0.15, 0.0).stretched([14.0, 0.3, 14.0]);
        frame.draw(&self.cube, floor, slab.tinted(Color::hex(0xb8c0b0)));
        for n in 0..10 {
            let share = n as f32 / 10.0;
            let height = 1.2 + 0.5 * (n % 3) as f32;
            let pillar = Transform::at(5.0, height / 2.0, 0.0).stretched([0.7, height, 0.7]);
            frame.draw(
                &self.cube,
                stone,
                (orbit(TAU * share) * pillar).tinted(Color::hex(0xe8dcc8)),
            );

            let bounce = (2.0 * time + 2.0 * TAU * share).sin().abs();
            let ball =
                orbit(TAU * share - 0.4 * time) * Transform::at(2.8, 0.5 + 1.3 * bounce, 0.0);
            let hue = [0.0, 1.0, 2.0].map(|third| 0.6 + 0.4 * (TAU * (share + third / 3.0)).cos());
            frame.draw(&self.ball, metal, ball.tinted(hue));
        }
    }
}

fn add_lights(frame: &mut Frame, sun: Vec3, lamp: Vec3) {
    frame.add_light(Light::directional(-sun, Color::hex(0xfff0dd), 1.1));
    frame.add_light(Light::point(lamp, LAMP, 2.5));
    frame.add_light(Light::ambient(Color::hex(0x90a8e0), 0.3));
}

impl Game for Scene {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        if self.picture.size() != frame.size() {
            self.picture = bright_picture(ctx.resources(), frame.size())?;
            self.post.set_texture(0, &self.picture)?;
        }
        let time = ctx.clock().simulation_seconds() as f32;
        let circling = |radius: f32, height, angle: f32| {
            Vec3::new(radius * angle.sin(), height, radius * angle.cos())
        };
        let (sun, eye) =
            (circling(10.0, 9.0, 1.9 + 0.1 * time), circling(12.0, 6.0, 0.5 - 0.15 * time));

        let from_sun = Camera::orthographic(21.0, 0.0, 30.0).look_at(sun, Vec3::ZERO);
        let world_to_sun = from_sun.world_to_clip(self.shadow_map.size())?;
        for (look, [metallic, roughness]) in self.looks.iter().zip(FINISHES) {
            look.set_constants(&Finish { world_to_sun, metallic, roughness })?;
        }
        frame.begin_view(View::new().depth_target(&self.shadow_map).camera(from_sun));
        self.draw_objects(frame, [&self.caster; 3], time);

        let camera = Camera::perspective(0.8, 0.5, 50.0).look_at(eye, Vec3::ZERO);
        frame.begin_view(View::new().target(&self.picture).camera(camera).background(SKY));
        let lamp = Vec3::new(0.0, 1.2 + 0.4 * time.sin(), 0.0);
        add_lights(frame, sun, lamp);
        self.draw_objects(frame, self.looks.each_ref(), time);
        frame.draw(&self.ball, &self.glow, Transform::IDENTITY.scaled(0.5).translated(lamp));
        let world = frame.list();

        frame.begin_view(View::new());
        frame.draw_fullscreen(&self.post);

        let side = frame.size().height / 4;
        let from_above = Camera::orthographic(26.0, 0.0, 30.0).look_at(20.0 * UP, Vec3::ZERO);
        let corner = Region::new(12, 12, side, side);
        frame.begin_view(View::new().viewport(corner).camera(from_above).background(Color::BLACK));
        add_lights(frame, sun, lamp);
        frame.draw_list(world);
        let half_view = 0.5 * eye.cross(UP);
        let sight = [half_view, eye, -half_view].map(|at| ColorVertex::new(at, Color::YELLOW));
        frame.draw_transient(&sight, &[0, 1, 1, 2], &self.lines, Transform::IDENTITY);
        Ok(())
    }
}

/// A target that holds light brighter than white, with smooth edges, and mipmaps for the glow.
fn bright_picture(resources: &Resources, size: Size) -> twinframe::Result<Texture> {
    let target = TextureData::target(size, TextureFormat::Rgba16Float).samples(4).mipmaps(true);
    resources.texture(target.label("bright picture"))
}

/// A board of `side` squares each way.
fn checks(side: u32) -> twinframe::Result<TextureData> {
    let texels = (0..side * side)
        .flat_map(|n| [if (n + n / side).is_multiple_of(2) { 255 } else { 205 }; 4]);
    Ok(TextureData::new([side; 2], TextureFormat::Srgba8, Vec::from_iter(texels))?
        .filter(Filter::Nearest))
}

fn main() -> std::process::ExitCode {
    App::new("Shadows, a post effect and a map. Esc quits").run(Scene::new)
}
