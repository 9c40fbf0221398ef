//! Times the contestants on one scene, with the driver that this process was given.
//!
//! Identical runs can differ twofold on a shared machine. So the contestants take short turns,
//! and each one's figure is the median of its turns.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::ours::Ours;
use crate::raw::Raw;
use crate::scene::{Kind, Scene};

const TURNS: usize = 15;
const TURN: Duration = Duration::from_millis(250);
/// A turn ends by waiting for the GPU, so a very short one would hide the overlap of frames.
const MIN_FRAMES: u32 = 8;

pub trait Contestant {
    fn draw(&mut self, frame: u32) -> Result;
    /// Waits until the GPU has drawn every frame.
    fn finish(&mut self) -> Result;
    /// Draws the frame, and gives its pixels as RGBA.
    fn picture(&mut self, frame: u32) -> Result<Vec<[u8; 4]>>;
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub scene: Kind,
    pub driver: String,
    pub device: String,
    pub frame_ms: f64,
    pub ash_frame_ms: f64,
    /// Ours over ash's.
    pub times_ash: f64,
    pub application_ns_per_draw: f64,
    pub render_ns_per_draw: f64,
    pub vulkan_draw_commands: usize,
    /// How many pixels both lit. The null driver draws none.
    pub lit_pixels: Option<usize>,
}

pub fn run(kind: Kind, driver: &str) -> Result<Outcome> {
    let scene = Scene::new(kind);
    let mut ours = Ours::new(&scene)?;
    let device = ours.stats().device;
    let mut raw = Raw::new(&scene, &device)?;
    let lit_pixels = (driver != "null").then(|| compare(&mut ours, &mut raw)).transpose()?;

    // The first turn is a warm-up.
    turn(&mut ours).and(turn(&mut raw))?;
    let mut turns = Vec::new();
    for _ in 0..TURNS {
        let (before, frame_ms, after) = (ours.stats(), turn(&mut ours)?, ours.stats());
        let ns = 1e9 / (after.frames - before.frames) as f64 / after.draws as f64;
        turns.push([
            frame_ms,
            turn(&mut raw)?,
            ns * (after.application_thread.work_seconds - before.application_thread.work_seconds),
            ns * (after.render_thread.work_seconds - before.render_thread.work_seconds),
        ]);
    }
    let [frame_ms, ash_frame_ms, application_ns_per_draw, render_ns_per_draw] =
        std::array::from_fn(|column| {
            turns.sort_by(|a, b| a[column].total_cmp(&b[column]));
            turns[TURNS / 2][column]
        });
    Ok(Outcome {
        scene: kind,
        driver: driver.into(),
        device,
        frame_ms,
        ash_frame_ms,
        times_ash: frame_ms / ash_frame_ms,
        application_ns_per_draw,
        render_ns_per_draw,
        vulkan_draw_commands: ours.stats().vulkan_draw_commands,
        lit_pixels,
    })
}

/// Milliseconds a frame.
fn turn(contestant: &mut dyn Contestant) -> Result<f64> {
    let (start, mut frames) = (Instant::now(), 0);
    while frames < MIN_FRAMES || start.elapsed() < TURN {
        contestant.draw(frames)?;
        frames += 1;
    }
    contestant.finish()?;
    Ok(1e3 * start.elapsed().as_secs_f64() / f64::from(frames))
}

/// Fails unless both draw the same picture. Where two cubes tie in depth, the order of draws
/// decides the colour, so one pixel in ten thousand may differ.
fn compare(ours: &mut dyn Contestant, peer: &mut dyn Contestant) -> Result<usize> {
    let (ours, theirs) = (ours.picture(7)?, peer.picture(7)?);
    let lit = ours.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    let different = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs).count();
    if lit == 0 || different > lit / 10_000 {
        return Err(format!("the pictures differ in {different} pixels, of {lit} lit").into());
    }
    Ok(lit)
}
