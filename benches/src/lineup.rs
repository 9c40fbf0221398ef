//! Who races in each scene.

use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use twinframe::{Config, Renderer};

use crate::Result;
use crate::ours::Ours;
use crate::peers::ash::Raw;
use crate::peers::bgfx::Bgfx;
use crate::peers::macroquad::Macroquad;
use crate::peers::wgpu::{Style, Wgpu};
use crate::race::{self, Effort, Entry, Times, entry, median};
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Kind {
    /// 64,000 cubes of 64 meshes and 8 pipelines, in random order
    Mixed,
    /// 64,000 cubes of one mesh and one pipeline
    Uniform,
    /// `mixed` with all in sight, and with a random half out of sight
    Culled,
    /// 16,384 meshes, each drawn once
    Unique,
    /// 100,000 blended sprites, from one texture and from 8
    Sprites,
    /// 1,000,000 unchanging draws, submitted afresh and frozen
    Static,
    /// `mixed` with equal work on both sides, with threads and without
    Overlap,
    /// `mixed` pinned to one core, with threads and without
    OneCore,
    /// `mixed` at 64,000 draws and at 640,000
    Scale,
    /// The range allocator
    Pool,
    /// The vertex pool under the voxel example
    Voxels,
    /// Frame times while meshes stream in, and the age of input
    Latency,
    /// Start-up, memory, sleeping and fast-forward, in a window
    Game,
    /// Memory over 1,000,000 frames of churn, and under a flood of uploads
    Soak,
}

#[derive(Serialize, Deserialize)]
pub struct Race {
    pub scene: Kind,
    pub driver: String,
    pub device: String,
    pub times: Vec<Times>,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().map_or(String::new(), |value| value.get_name().into())
    }

    pub fn races_on(self, driver: &str) -> bool {
        match self {
            Self::Mixed | Self::Uniform | Self::Unique | Self::Sprites => true,
            Self::Static => driver != "lavapipe",
            Self::Culled | Self::Overlap | Self::OneCore | Self::Scale => driver == "null",
            Self::Pool | Self::Voxels | Self::Latency | Self::Game | Self::Soak => false,
        }
    }
}

pub fn run(scene: Kind, driver: &str) -> Result<Race> {
    let device = Renderer::headless([1, 1], Config::default())?.stats().device;
    let (turns, min_frames) = match (scene, driver) {
        // A software driver takes most of a second over one such frame.
        (Kind::Sprites, "lavapipe") => (3, 1),
        (Kind::Sprites, _) => (5, 3),
        (_, "lavapipe") => (5, 4),
        _ => (15, 8),
    };
    let effort =
        Effort { turns, min_frames, compares_pictures: driver != "null" && scene != Kind::Sprites };
    let times = race::run(entries(scene, driver, &device)?, effort)?;
    Ok(Race { scene, driver: driver.into(), device, times })
}

fn entries(kind: Kind, driver: &str, device: &str) -> Result<Vec<Entry>> {
    let scene = match kind {
        Kind::Uniform => Scene::uniform(),
        Kind::Unique => Scene::unique(),
        Kind::Static => Scene::mixed(1_000_000),
        _ => Scene::mixed(64_000),
    };
    let ours = |scene| Ours::cubes(scene, Config::default());
    let wgpu = |style| Wgpu::new(&scene, style, device);
    Ok(match kind {
        Kind::Mixed | Kind::Uniform => vec![
            entry("twinframe", ours(&scene)?),
            entry("ash", Raw::new(&scene, device)?),
            entry("wgpu_presorted", wgpu(Style::Presorted)?),
            entry("wgpu_by_hand", wgpu(Style::ByHand)?),
            entry("wgpu", wgpu(Style::Naive)?),
            entry("bgfx", Bgfx::new(&scene)?),
        ],
        Kind::Culled => vec![
            entry("all_in_sight", ours(&scene)?),
            entry("half_in_sight", Ours::half_culled(&scene)?),
        ],
        Kind::Unique => vec![entry("twinframe", ours(&scene)?), entry("wgpu", wgpu(Style::Naive)?)],
        Kind::Sprites => {
            let mut entries =
                vec![entry("twinframe", Ours::sprites(1)?), entry("8_textures", Ours::sprites(8)?)];
            if driver == "null" && std::env::var_os("DISPLAY").is_some() {
                entries.push(entry("macroquad", Macroquad::new()));
            }
            entries
        }
        Kind::Static => vec![
            entry("afresh", Ours::scenery(&scene, false)?),
            entry("frozen", Ours::scenery(&scene, true)?),
        ],
        Kind::Overlap | Kind::OneCore => {
            let mut threads = Ours::cubes(&scene, Config::default().render_thread(true))?;
            let mut no_threads = Ours::cubes(&scene, Config::default().render_thread(false))?;
            if kind == Kind::Overlap {
                threads.think = time_to_spare(&mut threads)?;
                no_threads.think = threads.think;
            }
            vec![entry("threads", threads), entry("no_threads", no_threads)]
        }
        _ => vec![entry("64000", ours(&scene)?), entry("640000", ours(&Scene::mixed(640_000))?)],
    })
}

/// How much longer the render thread works on a frame than the application does.
fn time_to_spare(ours: &mut Ours) -> Result<Duration> {
    let turns: Vec<_> = (0..7).map(|_| race::turn(ours, 8)).collect::<Result<_>>()?;
    let spare =
        median(turns.iter().filter_map(|&[_, application, render]| Some(render? - application?)));
    Ok(Duration::from_secs_f64(spare.max(0.0) / 1e3))
}
