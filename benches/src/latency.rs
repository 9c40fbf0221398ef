//! How evenly frames come while meshes stream in, and how old input is when its frame is finished.

use std::time::Instant;

use twinframe::prelude::*;

use crate::Result;
use crate::ours::Ours;
use crate::race::{Contestant, median, percentile};
use crate::report::Figures;
use crate::scene::Scene;

pub fn run(driver: &str) -> Result<Figures> {
    let objects = if driver == "lavapipe" { 2000 } else { 64_000 };
    let (scene, mut figures) = (Scene::mixed(objects), Figures::new());
    for (name, meshes) in [("steady", 0), ("streaming", 8)] {
        let times = frame_times(&scene, meshes)?;
        for percent in [50, 99] {
            let ms = percentile(times.iter().copied(), percent);
            figures.push((format!("{name}_p{percent}_frame_ms"), ms));
        }
    }
    let config = || Config::default().render_thread(true);
    for (name, config) in [
        ("threads", config()),
        ("low_latency", config().low_latency(true)),
        ("no_threads", config().render_thread(false)),
    ] {
        figures.push((format!("input_age_frames_{name}"), input_age(&scene, config)?));
    }
    Ok(figures)
}

/// In each frame this many meshes of 32 KiB are made and drawn. Once there are 4,096, as many are dropped.
fn frame_times(scene: &Scene, meshes: usize) -> Result<Vec<f64>> {
    let mut ours = Ours::cubes(scene, Config::default())?;
    let data = MeshData::new(vec![ColorVertex::new([0.0; 3], Color::RED); 2048], [0_u16, 1, 2])?;
    let effect = ours.renderer.resources().effect(EffectData::vertex_color())?;
    let (mut held, mut times) = (vec![None; 4096], Vec::new());
    for number in 0..1020 {
        let (start, first) = (Instant::now(), number * meshes % held.len());
        let new = &mut held[first..first + meshes];
        for mesh in &mut *new {
            *mesh = Some(ours.renderer.resources().mesh(data.clone())?);
        }
        let mut frame = ours.build(number as u32)?;
        new.iter().flatten().for_each(|mesh| frame.draw(mesh, &effect, Transform::IDENTITY));
        frame.submit()?;
        times.push(1e3 * start.elapsed().as_secs_f64());
    }
    // The first frames wait for the pipelines.
    Ok(times.split_off(20))
}

/// The frames that the GPU finishes from when input is read until its own is ready to be shown.
fn input_age(scene: &Scene, config: Config) -> Result<f64> {
    let mut ours = Ours::cubes(scene, config)?;
    let mut ages = Vec::new();
    for number in 0..200 {
        // A frame that is dropped costs nothing, and marks the moment that input would be read.
        drop(ours.renderer.begin_frame()?);
        let stats = ours.renderer.stats();
        ages.push(f64::from(number + 1) - stats.frames as f64 + stats.frames_in_flight as f64);
        ours.draw(number)?;
    }
    Ok(median(ages.into_iter()))
}
