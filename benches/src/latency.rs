//! How evenly frames come while meshes stream in, and how old input is when its frame leaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use twinframe::prelude::*;

use crate::Result;
use crate::ours::Ours;
use crate::race::{Contestant, median, percentile};
use crate::report::Figures;
use crate::scene::Scene;

pub fn run() -> Result<Figures> {
    let (scene, mut figures) = (Scene::mixed(64_000), Figures::new());
    for (name, meshes) in [("steady", 0), ("streaming", 8)] {
        let times = frame_times(&scene, meshes)?;
        for percent in [50, 99] {
            let ms = percentile(times.iter().copied(), percent);
            figures.push((format!("{name}_p{percent}_frame_ms"), ms));
        }
    }
    let config = || Config::default().threads(true);
    for (name, config) in [
        ("threads", config()),
        ("low_latency", config().low_latency(true)),
        ("no_threads", config().threads(false)),
    ] {
        figures.push((format!("input_age_frames_{name}"), input_age(&scene, config)?));
    }
    Ok(figures)
}

/// In each frame this many meshes of 32 KiB are made. Once there are 4,096, as many are dropped.
fn frame_times(scene: &Scene, meshes: usize) -> Result<Vec<f64>> {
    let mut ours = Ours::cubes(scene, Config::default())?;
    let data = MeshData::new(vec![ColorVertex::new([0.0; 3], Color::RED); 2048], [0_u16, 1, 2])?;
    let (mut held, mut times) = (vec![None; 4096], Vec::new());
    for frame in 0..2020 {
        let start = Instant::now();
        for number in frame * meshes..(frame + 1) * meshes {
            held[number % 4096] = Some(ours.renderer.resources().mesh(data.clone())?);
        }
        ours.draw(frame as u32)?;
        times.push(1e3 * start.elapsed().as_secs_f64());
    }
    // The first frames wait for the pipelines.
    Ok(times.split_off(20))
}

/// The frames that go to the GPU from when input is read until its own has, while the render side
/// is the slower.
fn input_age(scene: &Scene, config: Config) -> Result<f64> {
    let sent = Arc::new(AtomicU32::new(0));
    let counter = sent.clone();
    let mut ours = Ours::cubes(scene, config.on_ready(move || _ = counter.fetch_add(1, Relaxed)))?;
    let mut ages = Vec::new();
    for number in 0..500 {
        // A frame that is dropped costs nothing, and marks the moment that input would be read.
        drop(ours.renderer.begin_frame()?);
        ages.push(f64::from(number + 1 - sent.load(Relaxed)));
        ours.draw(number)?;
    }
    Ok(median(ages.into_iter()))
}
