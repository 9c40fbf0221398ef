//! A world of blocks to dig in. Each chunk is one mesh, whose contents are replaced whenever it
//! changes, and the corner of the screen shows what that does to the vertex pool.

mod chunks;
mod flyer;
mod mesher;
mod panel;
mod terrain;
mod world;

use std::process::ExitCode;
use std::sync::Arc;

use parking_lot::RwLock;
use twinframe::glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use twinframe::prelude::*;
use twinframe::{Error, WhenNotReady};

use self::chunks::Chunks;
use self::flyer::Flyer;
use self::mesher::Corner;
use self::panel::Panel;
use self::world::{SIDE, World, chunk_of};

/// `build.rs` compiles these from `shaders/examples/`.
const VERTEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/voxels.vert.spv"));
const FRAGMENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/voxels.frag.spv"));

const SKY: Color = Color::hex(0xa8d0f0);
const MAX_CHUNKS: usize = 32_768;
const BLAST_RADIUS: i32 = 9;
const PIT_RADIUS: i32 = 4;
const FIRE_SECONDS: f64 = 0.5;

pub(crate) struct Voxels {
    world: Arc<RwLock<World>>,
    chunks: Chunks,
    count: usize,
    flyer: Flyer,
    has_mouse: bool,
    /// Where there was an explosion, and when.
    blasts: Vec<(IVec3, f64)>,
    random: fastrand::Rng,
    panel: Panel,
    ground: Effect,
    cube: Mesh,
    glow: Effect,
}

impl Voxels {
    pub(crate) fn new(ctx: &mut Context) -> GameResult<Self> {
        let count = ctx.option("chunks").unwrap_or(4096);
        if !(1..=MAX_CHUNKS).contains(&count) || ctx.option::<usize>("churn") > Some(MAX_CHUNKS) {
            return Err(ctx.wrong_usage(format!(
                "--chunks must be from 1 to {MAX_CHUNKS}, and --churn at most that"
            )));
        }
        let (resources, world) = (ctx.resources(), Arc::new(RwLock::new(World::default())));
        let [vertex, fragment] = [("voxels.vert", VERTEX), ("voxels.frag", FRAGMENT)]
            .map(|(name, code)| Shader::from_spirv(name, code));
        let ground = EffectData::new::<Corner>(vertex?, fragment?).constants(&[0.0_f32; 4]);
        let height = terrain::column(IVec2::splat(8)).surface() as f32 + 28.0;
        Ok(Self {
            chunks: Chunks::new(resources, world.clone()),
            world,
            count,
            flyer: Flyer::new(Vec3::new(8.0, height, 8.0)),
            has_mouse: false,
            blasts: Vec::new(),
            random: fastrand::Rng::with_seed(1),
            panel: Panel::new(resources),
            ground: resources.effect(ground.frustum_culling(true))?,
            cube: resources.mesh(MeshData::cube(1.0, Color::WHITE))?,
            glow: resources.effect(EffectData::vertex_color().blend(Blend::Additive))?,
        })
    }

    /// The block under the crosshair, and the free one in front of it.
    fn aim(&self) -> Option<(IVec3, IVec3)> {
        self.world.read().cast(self.flyer.place, self.flyer.forward(), 200.0)
    }

    fn carve(&mut self, center: IVec3, radius: i32, is_solid: bool) -> GameResult {
        let changed = self.world.write().carve(center, radius, is_solid);
        self.chunks.refresh(&changed)
    }

    /// Puts a ball of a new size in a pit in the middle of a random chunk. So only that chunk
    /// changes, which is returned, and the world does not grow however long this goes on.
    fn churn(&mut self) -> IVec2 {
        let chunk = self.chunks.resident[self.random.usize(..self.count)].0;
        let place = chunk * SIDE + SIDE / 2;
        let center = IVec3::new(place.x, terrain::column(place).surface(), place.y);
        let mut world = self.world.write();
        world.carve(center, PIT_RADIUS, false);
        world.carve(center, self.random.i32(0..=PIT_RADIUS), true);
        chunk
    }

    fn draw_blasts(&self, frame: &mut Frame, now: f64) {
        for &(center, time) in &self.blasts {
            let age = ((now - time) / FIRE_SECONDS).clamp(0.0, 1.0) as f32;
            let mut random = fastrand::Rng::with_seed(time.to_bits());
            for _ in 0..80 {
                let way = Vec3::from([(); 3].map(|()| random.f32() - 0.5)).normalize_or_zero();
                let place =
                    center.as_vec3() + way * random.f32() * age.sqrt() * 2.0 * BLAST_RADIUS as f32;
                let spark = Transform::IDENTITY
                    .scaled(4.0 * (1.0 - age))
                    .rotated(way, 4.0 * age)
                    .translated(place);
                frame.draw(&self.cube, &self.glow, spark.tinted([1.0, 0.7 - 0.5 * age, 0.1, 0.7]));
            }
        }
    }
}

impl Game for Voxels {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        self.flyer.update(ctx, self.has_mouse);
        let (input, now, has_mouse) =
            (ctx.input(), ctx.clock().simulation_seconds(), self.has_mouse);
        let asks =
            |key, button| input.was_typed(key) || has_mouse && input.was_mouse_pressed(button);
        if let Some((block, in_front)) = self.aim() {
            if asks(Key::Q, MouseButton::Left) {
                self.carve(block, 0, false)?;
            } else if asks(Key::E, MouseButton::Right) {
                self.carve(in_front, 0, true)?;
            } else if asks(Key::X, MouseButton::Middle) {
                self.carve(block, BLAST_RADIUS, false)?;
                self.blasts.push((block, now));
            }
        }
        self.blasts.retain(|&(_, time)| now < time + FIRE_SECONDS);

        if input.was_pressed(Key::Minus) {
            self.count = self.count.div_ceil(2);
        } else if input.was_pressed(Key::Equal) {
            self.count = (2 * self.count).min(MAX_CHUNKS);
        }
        let (is_escape, is_click) = (
            input.by_layout().was_pressed(Key::Escape),
            input.was_mouse_pressed(MouseButton::Left),
        );
        if is_escape && !has_mouse {
            ctx.quit();
        } else if is_escape || is_click {
            self.has_mouse = is_click;
            ctx.set_cursor_grab(is_click);
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let shrink_at = ctx.option::<u64>("shrink-at");
        if shrink_at == Some(ctx.clock().frames()) {
            self.count = self.count.div_ceil(10);
        }
        // Waiting for the worker after each step gives every headless run the same world.
        let must_repeat = ctx.resources().is_deterministic();
        self.chunks.collect(must_repeat)?;
        self.chunks.gather(chunk_of(self.flyer.place.xz().floor().as_ivec2()), self.count)?;
        self.chunks.collect(must_repeat)?;
        let has_shrunk = shrink_at.is_some_and(|frame| frame <= ctx.clock().frames());
        let churn = ctx.option::<usize>("churn").filter(|_| !has_shrunk).unwrap_or(0);
        for chunk in Vec::from_iter((0..churn).map(|_| self.churn())) {
            self.chunks.refresh(&[chunk])?;
        }
        // Churn would outrun it.
        let jobs = self.chunks.collect(must_repeat || churn > 0)?;

        // The haze closes in just short of the last chunks.
        let radius = SIDE as f32 * ((self.count as f32 / std::f32::consts::PI).sqrt() - 1.0);
        let (reach, [r, g, b, _]) = (radius.hypot(self.flyer.place.y).max(100.0), SKY.to_linear());
        self.ground.set_constants(&[r, g, b, reach])?;
        frame.set_background(SKY);
        frame.set_camera(self.flyer.camera(ctx, reach));
        for (chunk, mesh) in self.chunks.shown() {
            let corner = (chunk * SIDE).as_vec2();
            frame.draw(mesh, &self.ground, Transform::at(corner.x, 0.0, corner.y));
        }
        if let Some((block, _)) = self.aim() {
            let mark = Transform::IDENTITY.scaled(1.04).translated(block.as_vec3() + 0.5);
            frame.draw(&self.cube, &self.glow, mark.tinted(Color::WHITE.with_alpha(0.25)));
        }
        self.draw_blasts(frame, ctx.clock().smooth_seconds());
        self.panel.draw(ctx, frame, self.count, jobs)
    }

    /// With the GPU full, the world gets smaller, and what did not fit is tried again.
    fn handle_error(&mut self, _: &mut Context, error: Error) -> GameResult {
        if !matches!(error, Error::OutOfMemory { .. }) || self.count == 1 {
            return Err(error.into());
        }
        self.count = self.count * 3 / 4;
        let kept = self.chunks.resident.iter().take(self.count);
        let refused = Vec::from_iter(kept.filter(|(_, mesh)| mesh.needs_data()).map(|it| it.0));
        self.chunks.refresh(&refused)
    }
}

pub(crate) fn main() -> ExitCode {
    app().run(Voxels::new)
}

/// The tests start it too.
pub(crate) fn app() -> App {
    App::new("Voxels - Esc frees the mouse, and then quits")
        // No frame waits for a pipeline. A stand-in could not unpack the chunks' vertices.
        .config(Config::default().when_not_ready(WhenNotReady::Skip))
        .option::<usize>("chunks", "N", "How many chunks are resident [default: 4096]")
        .option::<usize>("churn", "N", "Edit this many chunks in each frame")
        .option::<u64>(
            "shrink-at",
            "FRAME",
            "At this frame, stop the churn and drop nine chunks in ten",
        )
}
