//! Races Twinframe against its peers. `scripts/bench` finds the drivers and runs this.

mod changes;
mod crowd;
mod driver;
mod effects;
mod flat;
mod glslc;
mod hitch;
mod lag;
mod latency;
mod lineup;
mod ours;
mod ours_lit;
mod peers;
mod pool;
mod programs;
mod race;
mod report;
mod scene;
mod soak;
mod town;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::{Parser, ValueEnum};
use serde::de::DeserializeOwned;
use serde_json::json;
use twinframe::{Config, Renderer};

use self::driver::{Driver, Environment};
use self::lineup::Kind;
use self::report::Report;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times Twinframe beside bgfx, wgpu, raw ash, macroquad and Bevy, on each driver.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Flags {
    /// All of them, unless some are named
    scenes: Vec<Kind>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Use only this driver
    #[arg(long)]
    driver: Option<Driver>,
    /// Race Bevy too, in `town` and `crowd`. It takes a quarter of an hour to build
    #[arg(long)]
    bevy: bool,
    /// Write a chart of `mixed` on the null driver, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// The null driver's manifest
    #[arg(long, hide = true)]
    null: Option<PathBuf>,
    /// lavapipe's manifest
    #[arg(long, hide = true)]
    lavapipe: Option<PathBuf>,
    /// The folder of a newer Mesa
    #[arg(long, hide = true)]
    mesa: Option<PathBuf>,
    /// Run the first scene here, on the driver that goes by this name
    #[arg(long, hide = true)]
    here: Option<Driver>,
}

fn main() -> Result {
    let flags = Flags::parse();
    let is_wanted = |kind: &Kind| flags.scenes.is_empty() || flags.scenes.contains(kind);
    let scenes = Vec::from_iter(Kind::value_variants().iter().copied().filter(is_wanted));
    if let Some(driver) = flags.here {
        return run_here(scenes[0], driver);
    }

    if flags.bevy && !cfg!(feature = "bevy") {
        return Err("--bevy needs the feature `bevy`, which scripts/bench turns on".into());
    }

    let mut drivers = Vec::from_iter(flags.null.map(|it| (Driver::Null, driver::by_manifest(&it))));
    drivers.extend(flags.mesa.iter().flat_map(|it| driver::of_mesa(it)));
    drivers.extend(flags.lavapipe.map(|it| (Driver::Lavapipe, driver::by_manifest(&it))));
    drivers.extend(has_gpu().then_some((Driver::Gpu, Vec::new())));
    drivers.retain(|it| flags.driver.is_none_or(|wanted| wanted == it.0));
    let (first, last) =
        drivers.first().zip(drivers.last()).ok_or("there is no such driver to run on")?;

    let mut report = Report::default();
    for driver in &drivers {
        for &scene in scenes.iter().filter(|scene| scene.races_on(driver.0)) {
            for _ in 0..scene.repeats() {
                report.races.push(run_elsewhere(scene, driver)?);
            }
        }
    }
    for &scene in &scenes {
        let drivers = match scene {
            Kind::Pool | Kind::Voxels | Kind::Lag => vec![first],
            Kind::Hitch | Kind::Spike => {
                drivers.iter().filter(|it| matches!(it.0, Driver::Radeon | Driver::Gpu)).collect()
            }
            Kind::Shaders => drivers.iter().filter(|it| it.0 == Driver::Radeon).collect(),
            Kind::Changes => drivers.iter().filter(|it| it.0.draws()).collect(),
            Kind::Weston if Command::new("weston").arg("--version").output().is_ok() => {
                drivers.iter().filter(|it| it.0.draws()).collect()
            }
            Kind::Soak if first.0 == Driver::Null => vec![first],
            Kind::Latency => drivers.iter().filter(|it| it.0 != Driver::Lavapipe25).collect(),
            Kind::Game if last.0.draws() && std::env::var_os("DISPLAY").is_some() => vec![last],
            _ => continue,
        };
        for driver in drivers {
            report.others.push((scene, driver.0.name(), run_elsewhere(scene, driver)?));
        }
    }

    match flags.json {
        true => println!("{:#}", report.to_json()),
        false => println!("{report}"),
    }
    if let Some(path) = flags.chart {
        std::fs::write(path, report.chart().ok_or("the chart needs `mixed` on the null driver")?)?;
    }
    Ok(())
}

fn has_gpu() -> bool {
    let renderer = Renderer::headless([1, 1], Config::default());
    renderer.is_ok_and(|renderer| !renderer.stats().device.starts_with("llvmpipe"))
}

fn run_here(scene: Kind, driver: Driver) -> Result {
    let outcome = match scene {
        Kind::Pool => json!(pool::run()),
        Kind::Voxels => json!(programs::voxels()?),
        Kind::Latency => json!(latency::run(&driver.name())?),
        Kind::Hitch => json!(hitch::run()?),
        Kind::Changes => json!(changes::run()?),
        Kind::Shaders => json!(effects::shader_statistics()?),
        Kind::Weston => json!(programs::weston()?),
        Kind::Spike => json!(hitch::spike()?),
        Kind::Lag => json!(lag::run()),
        Kind::Soak => json!(soak::run()?),
        Kind::Game => json!(programs::game()?),
        _ => json!(lineup::run(scene, driver)?),
    };
    println!("{outcome}");
    Ok(())
}

/// The loader picks its drivers from the environment, so each scene is a process of its own.
fn run_elsewhere<T: DeserializeOwned>(
    scene: Kind,
    (driver, environment): &(Driver, Environment),
) -> Result<T> {
    eprintln!("{} on {}", scene.name(), driver.name());
    let mut command = Command::new(std::env::current_exe()?);
    if scene == Kind::OneCore {
        command = Command::new("taskset");
        command.args(["--cpu-list", "0"]).arg(std::env::current_exe()?);
    }
    command.args(["--here", &driver.name(), &scene.name()]).stderr(Stdio::inherit());
    command.envs(environment.iter().cloned());
    if matches!(scene, Kind::Hitch | Kind::Changes) {
        // The driver's own cache would hide the cost of a pipeline.
        command.env("MESA_SHADER_CACHE_DISABLE", "true").env("__GL_SHADER_DISK_CACHE", "0");
    }
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{} failed: {}", scene.name(), output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}
