//! Who races in each scene.

use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use twinframe::{Config, Renderer};

use crate::Result;
use crate::driver::Driver;
use crate::ours::Ours;
use crate::peers::ash::Raw;
#[cfg(feature = "bevy")]
use crate::peers::bevy::{Bevy, Culling};
use crate::peers::bgfx::Bgfx;
use crate::peers::macroquad::{Drawing, Macroquad};
use crate::peers::wgpu::{Style, Wgpu};
use crate::race::{self, Effort, Entry, Likeness, Times, entry, median};
use crate::scene::Scene;
use crate::{crowd, effects, town};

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
    /// `mixed`, and the same with another rotation for each cube than for the one before
    Tumbling,
    /// 16,384 meshes, each drawn once
    Unique,
    /// 100,000 blended sprites, from 1, 8 and 1,000 textures, and as plain quads
    Sprites,
    /// 100,000 moving circles, outlined rectangles, thick lines and hexagons
    Shapes,
    /// 2,500 labels of 40 characters, of which a tenth change in each frame
    Text,
    /// 1,000,000 unchanging draws, submitted afresh and frozen
    Static,
    /// 100,000 lit cubes of 1,000 materials, with 4 shadow cascades
    Town,
    /// `town` as a scene of 100,000 objects and of 1,000,000, with 5,000 moving in both
    SceneScale,
    /// `town` with rewind and without, as it is, with its movers turning too, and with a `draw` for each object
    Rewind,
    /// `town` among walls, from the street, with occlusion culling and without
    Streets,
    /// 10,000 of `town`'s cubes under 4,096 small lamps, and under 64
    Lamps,
    /// 25 balls, with each part of a `Renderer3d` in turn
    Effects,
    /// The lit shader's instructions and registers on AMD's driver, with each of those
    Shaders,
    /// 1,000 skinned foxes, each at its own time in a clip. It needs TWINFRAME_TEST_DATA
    Crowd,
    /// `mixed`'s cubes with 10,000 lit, textured materials
    Materials,
    /// `mixed`'s cubes with 8 blended materials
    Blended,
    /// `mixed` in 5 views
    Views,
    /// 16 lit walls that each fill the view, from near to far and from far to near
    Overdraw,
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
    /// The longest gap between frames while 500 MiB and 200 pipelines stream in
    Hitch,
    /// What a new effect, a loader thread and one texel cost a frame
    Changes,
    /// The memory that is kept after a frame of two million draws
    Spike,
    /// The age of input and the missed refreshes, on a virtual display
    Lag,
    /// The same for MyGame on Weston
    Weston,
    /// Start-up, memory, sleeping and fast-forward, in a window
    Game,
    /// Memory over 1,000,000 frames of churn, and under a flood of uploads
    Soak,
}

#[derive(Serialize, Deserialize)]
pub struct Race {
    pub scene: Kind,
    pub driver: Driver,
    pub device: String,
    pub times: Vec<Times>,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_possible_value().map_or(String::new(), |value| value.get_name().into())
    }

    pub fn races_on(self, driver: Driver) -> bool {
        match self {
            Self::Sprites | Self::Shapes | Self::Text => true,
            Self::Mixed | Self::Uniform | Self::Unique => driver != Driver::Lavapipe25,
            Self::Static | Self::Tumbling | Self::Materials | Self::Blended | Self::Views => {
                !driver.is_software()
            }
            Self::Town => !matches!(driver, Driver::Null | Driver::Lavapipe),
            Self::Crowd => Self::Town.races_on(driver) && crowd::model().is_some(),
            Self::SceneScale | Self::Rewind => !driver.is_software() && driver != Driver::Null,
            Self::Overdraw | Self::Streets | Self::Effects => driver.draws(),
            Self::Lamps => driver != Driver::Null,
            Self::Shaders => false,
            Self::Culled | Self::Overlap | Self::OneCore | Self::Scale => driver == Driver::Null,
            Self::Pool | Self::Voxels | Self::Latency | Self::Game | Self::Soak => false,
            Self::Hitch | Self::Changes | Self::Spike | Self::Lag | Self::Weston => false,
        }
    }

    /// How many processes race it. Where the system puts two threads decides much, and differs for each.
    pub fn repeats(self) -> usize {
        if matches!(self, Self::Overlap | Self::OneCore | Self::Rewind) { 9 } else { 1 }
    }
}

pub fn run(scene: Kind, driver: Driver) -> Result<Race> {
    let device = Renderer::headless([1, 1], Config::default())?.stats().device;
    let (turns, min_frames) = match (scene, driver.is_software()) {
        // A software driver takes most of a second over one such frame.
        (Kind::Sprites | Kind::Shapes | Kind::Text, true) => (3, 1),
        (Kind::Streets | Kind::Lamps | Kind::Effects, true) => (5, 4),
        (Kind::Town | Kind::Crowd, true) => (5, 16),
        (Kind::Sprites | Kind::Shapes | Kind::Text, false) => (5, 3),
        // Bevy's last frame falls outside its turn, which must be long for that not to matter.
        (Kind::Town | Kind::Crowd | Kind::SceneScale | Kind::Rewind, false) => (9, 100),
        (_, true) => (5, 4),
        (_, false) => (15, 8),
    };
    let likeness = match scene {
        Kind::Mixed
        | Kind::Uniform
        | Kind::Unique
        | Kind::Static
        | Kind::Overdraw
        | Kind::Streets => Some(Likeness::Colors),
        Kind::Town => Some(Likeness::Hues),
        Kind::Crowd => Some(Likeness::Outline),
        _ => None,
    };
    let effort = Effort { turns, min_frames, likeness: likeness.filter(|_| driver.draws()) };
    let times = race::run(entries(scene, driver, &device)?, effort)?;
    Ok(Race { scene, driver, device, times })
}

fn entries(kind: Kind, driver: Driver, device: &str) -> Result<Vec<Entry>> {
    let scene = match kind {
        Kind::Uniform => Scene::uniform(),
        Kind::Unique => Scene::unique(),
        Kind::Static => Scene::mixed(1_000_000),
        _ => Scene::mixed(64_000),
    };
    let ours = |scene| Ours::cubes(scene, Config::default());
    let wgpu = |style| Wgpu::new(&scene, style, device);
    let has_macroquad = driver == Driver::Null && std::env::var_os("DISPLAY").is_some();
    let macroquad = |drawing| has_macroquad.then(|| entry("macroquad", Macroquad::new(drawing)));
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
            if driver.draws() {
                entries.push(entry("plain_quads", Ours::plain_quads()?));
            } else {
                entries.push(entry("1000_textures", Ours::sprites(1000)?));
            }
            entries.into_iter().chain(macroquad(Drawing::Sprites)).collect()
        }
        Kind::Shapes => [entry("twinframe", Ours::shapes()?)]
            .into_iter()
            .chain(macroquad(Drawing::Shapes))
            .collect(),
        Kind::Text => [entry("twinframe", Ours::text()?)]
            .into_iter()
            .chain(macroquad(Drawing::Text))
            .collect(),
        Kind::Static => vec![
            entry("afresh", Ours::scenery(&scene, false)?),
            entry("frozen", Ours::scenery(&scene, true)?),
        ],
        Kind::Town => vec![
            entry("twinframe", Ours::town(town::OBJECTS, Config::default())?),
            entry("twinframe_loop", Ours::town_loop(Config::default())?),
            #[cfg(feature = "bevy")]
            entry("bevy", Bevy::town(Culling::Cpu, device)?),
            #[cfg(feature = "bevy")]
            entry("bevy_no_cpu_culling", Bevy::town(Culling::Gpu, device)?),
        ],
        Kind::Crowd => {
            let path =
                crowd::model().ok_or("`crowd` needs looks/Fox.glb in TWINFRAME_TEST_DATA")?;
            vec![
                entry("twinframe", Ours::crowd(&path)?),
                #[cfg(feature = "bevy")]
                entry("bevy", Bevy::crowd(&path, Culling::Cpu, device)?),
                #[cfg(feature = "bevy")]
                entry("bevy_no_cpu_culling", Bevy::crowd(&path, Culling::Gpu, device)?),
            ]
        }
        Kind::SceneScale => vec![
            entry("100000", Ours::town(town::OBJECTS, Config::default())?),
            entry("1000000", Ours::town(10 * town::OBJECTS, Config::default())?),
        ],
        Kind::Rewind => {
            // At this speed the limit on memory is reached first. The race starts then, when each frame takes an old one's room.
            let filled = |mut ours: Ours| race::turn(&mut ours, 4000).map(|_| ours);
            let with = Config::default().rewind(Duration::from_secs(10));
            vec![
                entry("without", Ours::town(town::OBJECTS, Config::default())?),
                entry("with", filled(Ours::town(town::OBJECTS, with.clone())?)?),
                entry("turning_without", Ours::turning_town(Config::default())?),
                entry("turning_with", Ours::turning_town(with.clone())?),
                entry("loop_without", Ours::town_loop(Config::default())?),
                entry("loop_with", Ours::town_loop(with)?),
            ]
        }
        Kind::Streets => vec![
            entry("twinframe", Ours::streets(true)?),
            entry("no_occlusion", Ours::streets(false)?),
        ],
        Kind::Lamps => vec![entry("4096", Ours::lamps(4096)?), entry("64", Ours::lamps(64)?)],
        Kind::Effects => effects::entries()?,
        Kind::Materials => {
            vec![entry("twinframe", Ours::materials(&scene)?), entry("mixed", ours(&scene)?)]
        }
        Kind::Tumbling => {
            vec![entry("twinframe", Ours::tumbling(&scene)?), entry("mixed", ours(&scene)?)]
        }
        Kind::Blended => {
            vec![entry("twinframe", Ours::blended(&scene)?), entry("mixed", ours(&scene)?)]
        }
        Kind::Views => {
            vec![entry("twinframe", Ours::views(&scene, 5)?), entry("mixed", ours(&scene)?)]
        }
        Kind::Overdraw => {
            vec![entry("near_first", Ours::walls(true)?), entry("far_first", Ours::walls(false)?)]
        }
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
    let spare = median(
        turns.iter().filter_map(|&[_, _, application, render]| Some(render? - application?)),
    );
    Ok(Duration::from_secs_f64(spare.max(0.0) / 1e3))
}
