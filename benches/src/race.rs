//! Times contestants against each other, with the driver that this process was given.
//!
//! Identical runs can differ twofold on a shared machine. So the contestants take short turns,
//! and each one's figure is the median of its turns.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};

use crate::Result;

/// RGBA, in rows from the top.
pub type Pixels = Vec<[u8; 4]>;

pub trait Contestant {
    fn draw(&mut self, frame: u32) -> Result;

    /// Waits until the GPU has drawn every frame.
    fn finish(&mut self) -> Result;

    /// Draws the frame and gives its pixels, if they are to be compared.
    fn picture(&mut self, _frame: u32) -> Result<Option<Pixels>> {
        Ok(None)
    }

    /// The seconds that the application thread and the render thread have worked so far, if it can tell.
    fn work_seconds(&self) -> [Option<f64>; 2] {
        [None; 2]
    }

    fn vulkan_draw_commands(&self) -> Option<usize> {
        None
    }
}

pub type Entry = (&'static str, Box<dyn Contestant>);

pub fn entry(name: &'static str, contestant: impl Contestant + 'static) -> Entry {
    (name, Box::new(contestant))
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub turns: usize,
    /// A turn ends by waiting for the GPU, so a very short one would hide the overlap of frames.
    pub min_frames: u32,
    /// How alike their pictures must be, if those are compared.
    pub likeness: Option<Likeness>,
}

#[derive(Clone, Copy)]
pub enum Likeness {
    /// Order decides the colour where two cubes tie in depth, and an upside-down viewport rounds differently,
    /// so one lit pixel in 200 may differ.
    Colors,
    /// For a peer with lighting of its own: the same pixels are black, and in the others the same channel is brightest.
    Hues,
    /// For one whose textures are too near to grey for that: the same pixels are black.
    Outline,
}

impl Likeness {
    fn differ(self, a: [u8; 4], b: [u8; 4]) -> bool {
        let hue = |it: [u8; 4]| (0..3).filter(|&n| it[n] > 0).max_by_key(|&n| it[n]);
        match self {
            Self::Colors => (0..3).any(|n| a[n].abs_diff(b[n]) > 1),
            Self::Hues => hue(a) != hue(b),
            Self::Outline => hue(a).is_some() != hue(b).is_some(),
        }
    }
}

/// All are for one frame.
#[derive(Serialize, Deserialize)]
pub struct Times {
    pub name: String,
    pub frame_ms: f64,
    /// Of all the threads, a driver's too.
    pub cpu_ms: f64,
    pub application_ms: Option<f64>,
    pub render_ms: Option<f64>,
    pub vulkan_draw_commands: Option<usize>,
}

impl Times {
    pub fn work_ms(&self) -> Option<f64> {
        Some(self.application_ms? + self.render_ms?)
    }
}

pub fn run(mut entries: Vec<Entry>, effort: Effort) -> Result<Vec<Times>> {
    if let Some(likeness) = effort.likeness {
        compare(&mut entries, likeness)?;
    }
    let mut turns = Vec::from_iter(entries.iter().map(|_| Vec::new()));
    for _ in 0..=effort.turns {
        for ((_, contestant), turns) in entries.iter_mut().zip(&mut turns) {
            turns.push(turn(&mut **contestant, effort.min_frames)?);
        }
    }
    let times = entries.iter().zip(turns).map(|((name, contestant), turns)| {
        // The first turn is a warm-up.
        let middle = |column: usize| Some(median(turns[1..].iter().filter_map(|it| it[column])));
        Times {
            name: name.to_string(),
            frame_ms: middle(0).unwrap_or_default(),
            cpu_ms: middle(1).unwrap_or_default(),
            application_ms: turns[0][2].and_then(|_| middle(2)),
            render_ms: turns[0][3].and_then(|_| middle(3)),
            vulkan_draw_commands: contestant.vulkan_draw_commands(),
        }
    });
    Ok(times.collect())
}

/// Milliseconds a frame: by the clock, of the process's CPU time, and of each thread's work.
pub fn turn(contestant: &mut dyn Contestant, min_frames: u32) -> Result<[Option<f64>; 4]> {
    let (before, start, mut frames) = (contestant.work_seconds(), Instant::now(), 0);
    let cpu = ProcessTime::now();
    while frames < min_frames || start.elapsed() < Duration::from_millis(200) {
        contestant.draw(frames)?;
        frames += 1;
    }
    contestant.finish()?;
    let (all, after) = (start.elapsed().as_secs_f64(), contestant.work_seconds());
    let worked = |thread: usize| Some(after[thread]? - before[thread]?);
    Ok([Some(all), Some(cpu.elapsed().as_secs_f64()), worked(0), worked(1)]
        .map(|it| Some(1e3 * it? / f64::from(frames))))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    percentile(values, 50)
}

pub fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

/// Fails unless all draw the first one's picture.
fn compare(entries: &mut [Entry], likeness: Likeness) -> Result {
    let Some(ours) = entries[0].1.picture(7)? else { return Ok(()) };
    let lit = ours.iter().filter(|pixel| pixel[..3] != [0; 3]).count();
    for (name, peer) in &mut entries[1..] {
        let Some(theirs) = peer.picture(7)? else { continue };
        let different = ours.iter().zip(theirs).filter(|&(&a, b)| likeness.differ(a, b)).count();
        if lit == 0 || different > lit / 200 {
            return Err(format!("{name} differs in {different} pixels, of {lit} lit").into());
        }
    }
    Ok(())
}
