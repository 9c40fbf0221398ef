//! A million stars, which a compute shader moves and an indirect command draws. The CPU never sees one, so a
//! frame costs it the same whatever `--count` is.
//!
//! ```text
//! zero the command -> move the stars, and list those in view -> draw that list -> tone map -> window
//! ```

use twinframe::DrawIndirect;
use twinframe::prelude::*;

/// `build.rs` compiles these from `shaders/examples/`. In a crate of your own, use `Shader::load`.
macro_rules! shader {
    ($name:literal) => {
        Shader::from_spirv($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")))?
    };
}

/// `local_size_x` in `particles.comp`, and the size of a `Star` there.
const WORKGROUP: u32 = 128;
const STAR_BYTES: usize = 32;

/// `Step` in `particles.comp`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Step {
    world_to_clip: [[f32; 4]; 4],
    seconds: f32,
}

struct Galaxy {
    count: u32,
    command: Buffer,
    step: Effect,
    stars: Effect,
    tone_map: Effect,
    light: Texture,
    last_time: f32,
}

impl Galaxy {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let (resources, count) = (ctx.resources(), ctx.option("count").unwrap_or(1_000_000_u32));
        let buffer = |bytes: usize, label| {
            resources.buffer(BufferData::zeroed(bytes.saturating_mul(count as usize)).label(label))
        };
        // A star of zeros is at the end of its life, so the shader makes them all. It does so after a lost device too.
        let (stars, visible) = (buffer(STAR_BYTES, "stars")?, buffer(size_of::<u32>(), "visible")?);
        let command = DrawIndirect { instance_count: 1, ..DrawIndirect::default() };
        let command = resources.buffer(BufferData::new(&[command]).label("command"))?;

        let step = EffectData::compute(shader!("particles.comp")).constants(&Step::default());
        let step = step.buffer(0, &stars).buffer(1, &visible).buffer(2, &command);
        let points = EffectData::new::<()>(shader!("particles.vert"), shader!("vertex_color.frag"));
        let points = points.topology(Topology::Points).blend(Blend::Additive).depth_test(false);
        Ok(Self {
            step: resources.effect(step.label("move"))?,
            stars: resources.effect(points.buffer(0, &stars).buffer(1, &visible).label("stars"))?,
            tone_map: resources.effect(EffectData::fullscreen(shader!("particles.frag")))?,
            light: light_target(resources, ctx.size())?,
            last_time: 0.0,
            count,
            command,
        })
    }
}

/// Atomics list the stars in no fixed order. Sums of bytes are the same in any order, and so then is the picture.
fn light_target(resources: &Resources, size: Size) -> twinframe::Result<Texture> {
    resources.texture(TextureData::target(size, TextureFormat::Rgba8).label("light"))
}

impl Game for Galaxy {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        if self.light.size() != frame.size() {
            self.light = light_target(ctx.resources(), frame.size())?;
        }
        let time = ctx.clock().simulation_seconds() as f32;
        let seconds = time - std::mem::replace(&mut self.last_time, time);
        let eye = [0.0, 1.5 + 0.7 * (0.1 * time).sin(), 2.4];
        let camera = Camera::perspective(0.75, 0.1, 20.0).look_at(eye, [0.0, -0.15, 0.0]);

        self.step
            .set_constants(&Step { world_to_clip: camera.world_to_clip(frame.size())?, seconds })?;
        frame.fill_buffer(&self.command, ..size_of::<u32>(), 0);
        frame.dispatch(&self.step, [self.count.div_ceil(WORKGROUP), 1, 1]);

        frame.begin_view(View::new().target(&self.light).camera(camera).background(Color::BLACK));
        frame.draw_call(DrawCall::procedural(0, &self.stars).indirect(&self.command, 0, 1));

        let pixels = frame.size().width as f32 * frame.size().height as f32;
        frame.begin_view(View::new());
        frame.set_view_texture(0, &self.light);
        frame.set_view_constants(&(pixels / self.count as f32));
        frame.draw_fullscreen(&self.tone_map);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    App::new("A million stars. Esc quits")
        .option::<u32>("count", "STARS", "How many stars there are [default: 1000000]")
        .run(Galaxy::new)
}
