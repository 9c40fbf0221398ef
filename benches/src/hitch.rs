//! The longest gap between frames while a world streams in, what the pipeline cache saves, and the memory that a spike leaves.

use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use twinframe::prelude::*;
use twinframe::{Preload, WhenNotReady};

use crate::ours::Ours;
use crate::programs::status_mib;
use crate::race::median;
use crate::report::Figures;
use crate::scene::Scene;
use crate::{Result, glslc};

const FRAMES: u32 = 600;
const PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
const PIPELINES: usize = 200;
/// In `streamed.frag`. Each effect has another number in its place.
const PLACEHOLDER: f32 = 0.987_654;
const MIB: f64 = (1 << 20) as f64;

pub fn run() -> Result<Figures> {
    let (scene, shaders) = (Scene::mixed(64_000), shaders()?);
    let mut pairs = Vec::new();
    for _ in 0..9 {
        pairs.push([longest_gap(&scene, &[])?, longest_gap(&scene, &shaders)?]);
    }
    let hitches = || pairs.iter().map(|[steady, streaming]| streaming.0 - steady.0);
    let folder = std::env::temp_dir().join(format!("twinframe-bench-{}", std::process::id()));
    let [cold, warm] = [(); 2]
        .map(|()| build_all(&shaders, Config::default().pipeline_cache(folder.join("cache"))));
    std::fs::remove_dir_all(folder)?;
    let figures = [
        ("hitch_ms", median(hitches())),
        ("worst_hitch_ms", hitches().fold(f64::MIN, f64::max)),
        ("longest_steady_gap_ms", median(pairs.iter().map(|it| it[0].0))),
        ("frames_to_stream", median(pairs.iter().map(|it| it[1].1.into()))),
        ("pipelines_with_no_cache_ms", cold?),
        ("pipelines_from_the_cache_ms", warm?),
    ];
    Ok(figures.map(|(name, it)| (name.into(), it)).into())
}

fn shaders() -> Result<Vec<Shader>> {
    let spirv = glslc::compile("streamed.frag")?;
    let at = spirv
        .chunks(4)
        .position(|it| it == PLACEHOLDER.to_le_bytes())
        .ok_or("the shader has changed")?;
    let shader = |number| {
        let mut own = spirv.clone();
        own[4 * at..][..4].copy_from_slice(&(0.5 + number as f32 / 1000.0).to_le_bytes());
        Ok(Shader::from_spirv("streamed", &own)?)
    };
    (0..PIPELINES).map(shader).collect()
}

fn effect(shader: &Shader) -> EffectData {
    EffectData::from(Material::lit()).fragment_shader(shader.clone())
}

/// 500 MiB, as fast as it can: for every two effects, a texture of 4 MiB whose mipmaps are generated and a mesh of 1 MiB.
fn load(
    resources: &Resources,
    shaders: &[Shader],
    to: &Sender<(Mesh, Effect)>,
) -> twinframe::Result<()> {
    for (pair, shade) in shaders.chunks(2).zip(1..) {
        let texture = TextureData::new([1024; 2], TextureFormat::Srgba8, vec![shade; 4 << 20])?;
        let texture = resources.texture(texture.mipmaps(true).progressive(true))?;
        let vertex = |n: usize| {
            ModelVertex::new([n as f32 * 1e-6, (n % 2) as f32, 0.0], [0.0, 0.0, 1.0], [0.0; 2])
        };
        let vertices = Vec::from_iter((0..(1 << 20) / size_of::<ModelVertex>()).map(vertex));
        let mesh = resources.mesh(MeshData::new(vertices, [0_u16, 1, 2])?)?;
        for shader in pair {
            to.send((mesh.clone(), resources.effect(effect(shader).texture(0, &texture))?)).ok();
        }
    }
    Ok(())
}

/// In milliseconds, on either thread, with the frame by which all had arrived. Each effect is drawn with from the moment
/// that it is made, on a box until its mesh is ready.
fn longest_gap(scene: &Scene, shaders: &[Shader]) -> Result<(f64, u32)> {
    let (drawn, ends) = mpsc::channel();
    let config = Config::default().deterministic(false).when_not_ready(WhenNotReady::StandIn);
    let mut ours = Ours::cubes(scene, config.on_ready(move || _ = drawn.send(Instant::now())))?;
    let (resources, (loaded, arrivals)) = (ours.renderer.resources().clone(), mpsc::channel());
    let (placeholder, material) =
        (resources.mesh(MeshData::lit_cube(1.0))?, resources.effect(Material::lit())?);
    let (mut objects, mut starts, mut all, mut done) =
        (Vec::new(), Vec::new(), Preload::new(), None);
    let mut draw = |number, objects: &[(Mesh, Effect)]| {
        let mut frame = ours.build(number)?;
        frame.begin_view(View::new());
        frame.draw(&placeholder, &material, Transform::IDENTITY);
        for (mesh, effect) in objects {
            frame.draw(
                if mesh.is_ready() { mesh } else { &placeholder },
                effect,
                Transform::IDENTITY,
            );
        }
        Result::<_>::Ok(frame.submit()?)
    };
    for number in 0..30 {
        draw(number, &[])?;
        thread::sleep(PERIOD);
    }
    ends.try_iter().for_each(drop);

    thread::scope(|scope| {
        let (loader, began) = (scope.spawn(|| load(&resources, shaders, &loaded)), Instant::now());
        for number in 0..FRAMES {
            thread::sleep((began + number * PERIOD).saturating_duration_since(Instant::now()));
            starts.push(Instant::now());
            for (mesh, effect) in arrivals.try_iter() {
                all = std::mem::take(&mut all).mesh(&mesh).effect(&effect);
                objects.push((mesh, effect));
            }
            draw(number, &objects)?;
            done = done
                .or_else(|| (objects.len() == shaders.len() && all.is_ready()).then_some(number));
        }
        Result::<_>::Ok(loader.join().map_err(|_| "the loader panicked")??)
    })?;
    let longest =
        |times: &[Instant]| times.windows(2).map(|it| it[1] - it[0]).max().unwrap_or_default();
    let gap = longest(&starts).max(longest(&Vec::from_iter(ends.try_iter())));
    Ok((1e3 * gap.as_secs_f64(), done.ok_or("not all had arrived within 600 frames")?))
}

fn build_all(shaders: &[Shader], config: Config) -> Result<f64> {
    let mut renderer = Renderer::headless([64, 64], config)?;
    let texture =
        renderer.resources().texture(TextureData::new([1, 1], TextureFormat::Srgba8, [9; 4])?)?;
    let began = Instant::now();
    let effects =
        shaders.iter().map(|it| renderer.resources().effect(effect(it).texture(0, &texture)));
    let _effects = effects.collect::<twinframe::Result<Vec<_>>>()?;
    renderer.wait_idle()?;
    let time = began.elapsed();
    renderer.shutdown()?;
    Ok(1e3 * time.as_secs_f64())
}

/// What is held after one frame of two million draws and 2,000 of a hundred, over what was held before it.
pub fn spike() -> Result<Figures> {
    let mut renderer = Renderer::headless([64, 64], Config::default())?;
    let cube = renderer.resources().mesh(MeshData::cube(0.001, Color::RED))?;
    let effect = renderer.resources().effect(EffectData::vertex_color())?;
    let mut play = |frames, draws| {
        for _ in 0..frames {
            let mut frame = renderer.begin_frame()?;
            (0..draws).for_each(|n| {
                frame.draw(&cube, &effect, Transform::IDENTITY.rotated([0.0, 0.0, 1.0], n as f32))
            });
            frame.submit()?;
        }
        renderer.wait_idle()?;
        let stats = renderer.stats();
        let reserved =
            (stats.cpu_memory.reserved_bytes + stats.gpu_memory.reserved_bytes) as f64 / MIB;
        Result::<_>::Ok([reserved, status_mib(std::process::id(), "VmRSS:")?])
    };
    let [before, spike, after] = [play(10, 100)?, play(1, 2_000_000)?, play(2000, 100)?];
    let figures = [
        ("taken_by_spike_mib", spike[0] - before[0]),
        ("kept_after_spike_mib", after[0] - before[0]),
        ("resident_after_spike_mib", after[1] - before[1]),
    ];
    Ok(figures.map(|(name, it)| (name.into(), it)).into())
}
