//! Times the contestants on one scene, with the driver that this process was given.
//!
//! Identical runs can differ twofold on a shared machine. So the contestants take short turns,
//! and each one's figure is the median of its turns.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use twinframe::Stats;

use crate::Result;
use crate::ours::Ours;
use crate::raw::Raw;
use crate::scene::{Kind, Scene};
use crate::sprites::Sprites;

const TURNS: usize = 15;
const TURN: Duration = Duration::from_millis(250);
/// A turn ends by waiting for the GPU, so a very short one would hide the overlap of frames.
const MIN_FRAMES: u32 = 8;

pub trait Contestant {
    fn draw(&mut self, frame: u32) -> Result;
    /// Waits until the GPU has drawn every frame.
    fn finish(&mut self) -> Result;
}

/// One that has a peer to be compared with.
pub trait Pictured {
    /// Draws the frame, and gives its pixels as RGBA.
    fn picture(&mut self, frame: u32) -> Result<Vec<[u8; 4]>>;
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub scene: Kind,
    pub driver: String,
    pub device: String,
    pub frame_ms: f64,
    /// The sprite scenes have no peer.
    pub ash_frame_ms: Option<f64>,
    /// Ours over ash's.
    pub times_ash: Option<f64>,
    /// A sprite counts as a draw.
    pub application_ns_per_draw: f64,
    pub render_ns_per_draw: f64,
    pub vulkan_draw_commands: usize,
    /// How many pixels both lit. The null driver draws none.
    pub lit_pixels: Option<usize>,
}

pub fn run(kind: Kind, driver: &str) -> Result<Outcome> {
    if let Some(textures) = kind.sprite_textures() {
        // A software driver takes seconds over one such frame.
        let effort = if driver == "lavapipe" { (3, 1) } else { (TURNS, MIN_FRAMES) };
        return time((kind, driver), &mut Sprites::new(textures)?, Sprites::stats, None, effort);
    }
    let scene = Scene::new(kind);
    let mut ours = Ours::new(&scene)?;
    let mut raw = Raw::new(&scene, &ours.stats().device)?;
    let lit_pixels = (driver != "null").then(|| compare(&mut ours, &mut raw)).transpose()?;
    let timed = time((kind, driver), &mut ours, Ours::stats, Some(&mut raw), (TURNS, MIN_FRAMES))?;
    Ok(Outcome { lit_pixels, ..timed })
}

fn time<C: Contestant>(
    (scene, driver): (Kind, &str),
    ours: &mut C,
    stats: fn(&C) -> Stats,
    mut peer: Option<&mut Raw>,
    (count, min_frames): (usize, u32),
) -> Result<Outcome> {
    let mut turns = Vec::new();
    for _ in 0..=count {
        let (before, frame_ms, after) = (stats(ours), turn(ours, min_frames)?, stats(ours));
        let ns = 1e9 / (after.frames - before.frames) as f64 / (after.draws + after.sprites) as f64;
        turns.push([
            frame_ms,
            peer.as_deref_mut().map_or(Ok(0.0), |peer| turn(peer, min_frames))?,
            ns * (after.application_thread.work_seconds - before.application_thread.work_seconds),
            ns * (after.render_thread.work_seconds - before.render_thread.work_seconds),
        ]);
    }
    // The first turn is a warm-up.
    turns.remove(0);
    let [frame_ms, ash_frame_ms, application_ns_per_draw, render_ns_per_draw] =
        std::array::from_fn(|column| {
            turns.sort_by(|a, b| a[column].total_cmp(&b[column]));
            turns[count / 2][column]
        });
    let Stats { device, vulkan_draw_commands, .. } = stats(ours);
    Ok(Outcome {
        scene,
        driver: driver.into(),
        device,
        frame_ms,
        ash_frame_ms: peer.is_some().then_some(ash_frame_ms),
        times_ash: peer.is_some().then_some(frame_ms / ash_frame_ms),
        application_ns_per_draw,
        render_ns_per_draw,
        vulkan_draw_commands,
        lit_pixels: None,
    })
}

/// Milliseconds a frame.
fn turn(contestant: &mut dyn Contestant, min_frames: u32) -> Result<f64> {
    let (start, mut frames) = (Instant::now(), 0);
    while frames < min_frames || start.elapsed() < TURN {
        contestant.draw(frames)?;
        frames += 1;
    }
    contestant.finish()?;
    Ok(1e3 * start.elapsed().as_secs_f64() / f64::from(frames))
}

/// Fails unless both draw the same picture. Where two cubes tie in depth, the order of draws
/// decides the colour, so one pixel in ten thousand may differ.
fn compare(ours: &mut dyn Pictured, peer: &mut dyn Pictured) -> Result<usize> {
    let (ours, theirs) = (ours.picture(7)?, peer.picture(7)?);
    let lit = ours.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    let different = ours.iter().zip(&theirs).filter(|(ours, theirs)| ours != theirs).count();
    if lit == 0 || different > lit / 10_000 {
        return Err(format!("the pictures differ in {different} pixels, of {lit} lit").into());
    }
    Ok(lit)
}
