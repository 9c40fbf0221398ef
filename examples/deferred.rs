//! Deferred shading: 48 lamps, each of which lights only the pixels whose surface lies inside its sphere.
//!
//! ```text
//! the objects -> G-buffer: colours, normals, distances -> each lamp's volume -> bright picture -> window
//!                  +-----------> depth and stencil -----------^
//! ```
//!
//! A lamp's volume is drawn twice. The first draw counts in the stencil the faces that lie behind the surface,
//! back ones up and front ones down, which leaves 0 unless the surface is inside. The second adds light where the
//! count is not 0, and zeroes it for the next lamp. Draws that use the stencil keep their order.

use std::f32::consts::TAU;

use twinframe::glam::Vec3;
use twinframe::prelude::*;
use twinframe::{ColorMask, Compare, Cull, Stencil, StencilOp};

/// `build.rs` compiles these from `shaders/examples/`. In a crate of your own, use `Shader::load`.
macro_rules! shader {
    ($name:literal) => {
        Shader::from_spirv($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")))?
    };
}

const LAMPS: u32 = 48;
const REACH: f32 = 2.6;

struct Targets {
    gbuffer: [Texture; 3],
    depth: Texture,
    picture: Texture,
}

impl Targets {
    fn new(resources: &Resources, size: Size) -> twinframe::Result<Self> {
        use TextureFormat::*;
        let target =
            |format, label| resources.texture(TextureData::target(size, format).label(label));
        let picture = TextureData::target(size, Rgba16Float).mipmaps(true).label("bright picture");
        Ok(Self {
            gbuffer: [
                target(Srgba8, "colors")?,
                target(Rgb10a2, "normals")?,
                target(R32Float, "distances")?,
            ],
            depth: target(DepthStencil, "depth and stencil")?,
            picture: resources.texture(picture)?,
        })
    }
}

struct Deferred {
    targets: Targets,
    cube: Mesh,
    ball: Mesh,
    surface: Effect,
    ambient: Effect,
    mark: Effect,
    lamp: Effect,
    bulb: Effect,
    post: Effect,
}

impl Deferred {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let resources = ctx.resources();
        let targets = Targets::new(resources, ctx.size())?;
        let vertex = shader!("deferred_surface.vert");
        let surface =
            EffectData::new::<ModelVertex>(vertex.clone(), shader!("deferred_gbuffer.frag"));

        let count = |op| Stencil::default().on_depth_fail(op);
        let mark = EffectData::from(Material::unlit())
            .stencil_by_side(count(StencilOp::DecrementWrap), count(StencilOp::IncrementWrap))
            .cull(Cull::None)
            .color_mask(ColorMask::NONE)
            .depth_write(false);
        // Its back faces show even when the camera is inside it.
        let lamp = EffectData::new::<ModelVertex>(vertex, shader!("deferred_lamp.frag"))
            .stencil(Stencil::test(Compare::NotEqual, 0).on_pass(StencilOp::Zero))
            .cull(Cull::Front)
            .depth_test(false)
            .blend(Blend::Additive);
        let post =
            EffectData::fullscreen(shader!("deferred_post.frag")).texture(0, &targets.picture);
        Ok(Self {
            cube: resources.mesh(MeshData::lit_cube(1.0))?,
            ball: resources.mesh(MeshData::lit_sphere(1.0))?,
            surface: resources.effect(surface)?,
            ambient: resources.effect(
                EffectData::fullscreen(shader!("deferred_ambient.frag")).blend(Blend::Additive),
            )?,
            mark: resources.effect(mark.label("mark"))?,
            lamp: resources.effect(lamp.constants(&0.0_f32).label("lamp"))?,
            bulb: resources.effect(Material::unlit())?,
            post: resources.effect(post)?,
            targets,
        })
    }

    fn draw_objects(&self, frame: &mut Frame) {
        let floor = Transform::at(0.0, -0.1, 0.0).stretched([22.0, 0.2, 22.0]);
        frame.draw(&self.cube, &self.surface, floor.tinted(Color::hex(0xb0b0b0)));
        for n in 0..81 {
            let [x, z] = [n % 9, n / 9].map(|it| 2.2 * (it - 4) as f32);
            let height = 0.7 + 0.4 * (n * 7 % 5) as f32;
            match n % 2 {
                0 => frame.draw(
                    &self.cube,
                    &self.surface,
                    Transform::at(x, height / 2.0, z).stretched([0.6, height, 0.6]),
                ),
                _ => frame.draw(&self.ball, &self.surface, Transform::at(x, 0.45, z).scaled(0.45)),
            }
        }
    }

    fn draw_lamps(&self, frame: &mut Frame, time: f32) {
        for n in 0..LAMPS {
            let share = n as f32 / LAMPS as f32;
            let angle = 2.4 * n as f32 + time * (0.5 - 0.4 * share);
            let radius = 1.0 + 8.5 * share.sqrt();
            let at = Transform::at(
                radius * angle.cos(),
                1.1 + 0.3 * (time + angle).sin(),
                radius * angle.sin(),
            );
            let hue = [0.0, 1.0, 2.0]
                .map(|third| 0.65 + 0.35 * (TAU * (7.0 * share + third / 3.0)).cos());
            frame.draw(&self.ball, &self.bulb, at.scaled(0.07).tinted(hue));
            frame.draw(&self.ball, &self.mark, at.scaled(REACH));
            frame.draw(&self.ball, &self.lamp, at.scaled(REACH).tinted(hue));
        }
    }
}

impl Game for Deferred {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        self.lamp.set_constants(&f32::from(ctx.input().is_down(Key::Space)))?;
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        if self.targets.depth.size() != frame.size() {
            self.targets = Targets::new(ctx.resources(), frame.size())?;
            self.post.set_texture(0, &self.targets.picture)?;
        }
        let Targets { gbuffer, depth, picture } = &self.targets;
        let time = ctx.clock().simulation_seconds() as f32;
        let eye =
            Vec3::new(13.0 * (0.4 + 0.05 * time).sin(), 8.0, 13.0 * (0.4 + 0.05 * time).cos());
        let camera = Camera::perspective(0.8, 0.5, 60.0).look_at(eye, [0.0, -1.5, 0.0]);
        let view = || View::new().depth_target(depth).camera(camera).background(Color::BLACK);

        frame.begin_view(view().targets(gbuffer));
        frame.set_view_constants(&eye);
        self.draw_objects(frame);

        frame.begin_view(view().target(picture).clear_depth(None));
        frame.set_view_constants(&eye);
        gbuffer
            .iter()
            .zip(0..)
            .for_each(|(texture, number)| frame.set_view_texture(number, texture));
        frame.draw_fullscreen(&self.ambient);
        self.draw_lamps(frame, time);

        frame.begin_view(View::new());
        frame.draw_fullscreen(&self.post);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("Deferred shading. Hold Space to see the pixels that each lamp shades. Esc quits")
        .run(Deferred::new)
}
