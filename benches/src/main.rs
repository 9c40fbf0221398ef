//! Races Twinframe against its peers. `scripts/bench` finds the drivers and runs this.

mod latency;
mod lineup;
mod ours;
mod peers;
mod pool;
mod programs;
mod race;
mod report;
mod scene;
mod soak;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::{Parser, ValueEnum};
use serde::de::DeserializeOwned;
use serde_json::json;
use twinframe::{Config, Renderer};

use self::lineup::Kind;
use self::report::Report;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times Twinframe beside bgfx, wgpu, raw ash and macroquad, on each driver.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Flags {
    /// All of them, unless some are named
    scenes: Vec<Kind>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Use only this driver
    #[arg(long, value_parser = ["null", "lavapipe", "gpu"])]
    driver: Option<String>,
    /// Write a chart of `mixed` on the null driver, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// The null driver's manifest
    #[arg(long, hide = true)]
    null: Option<PathBuf>,
    /// lavapipe's manifest
    #[arg(long, hide = true)]
    lavapipe: Option<PathBuf>,
    /// Run the first scene here, on the driver that goes by this name
    #[arg(long, hide = true)]
    here: Option<String>,
}

/// With its manifest. A GPU needs none.
type Driver = (&'static str, Option<PathBuf>);

fn main() -> Result {
    let flags = Flags::parse();
    let is_wanted = |kind: &Kind| flags.scenes.is_empty() || flags.scenes.contains(kind);
    let scenes = Vec::from_iter(Kind::value_variants().iter().copied().filter(is_wanted));
    if let Some(driver) = &flags.here {
        return run_here(scenes[0], driver);
    }

    let software = [("null", flags.null), ("lavapipe", flags.lavapipe)];
    let mut drivers =
        Vec::from_iter(software.into_iter().filter(|(_, manifest)| manifest.is_some()));
    drivers.extend(has_gpu().then_some(("gpu", None)));
    drivers.retain(|(name, _)| flags.driver.as_ref().is_none_or(|wanted| wanted == name));
    let (first, last) =
        drivers.first().zip(drivers.last()).ok_or("there is no such driver to run on")?;

    let mut report = Report::default();
    for driver in &drivers {
        for &scene in scenes.iter().filter(|scene| scene.races_on(driver.0)) {
            report.races.push(run_elsewhere(scene, driver)?);
        }
    }
    for &scene in &scenes {
        let drivers = match scene {
            Kind::Pool | Kind::Voxels => vec![first],
            Kind::Soak if first.0 == "null" => vec![first],
            Kind::Latency => drivers.iter().collect(),
            Kind::Game if last.0 != "null" && std::env::var_os("DISPLAY").is_some() => vec![last],
            _ => continue,
        };
        for driver in drivers {
            report.others.push((scene, driver.0, run_elsewhere(scene, driver)?));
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

fn run_here(scene: Kind, driver: &str) -> Result {
    let outcome = match scene {
        Kind::Pool => json!(pool::run()),
        Kind::Voxels => json!(programs::voxels()?),
        Kind::Latency => json!(latency::run(driver)?),
        Kind::Soak => json!(soak::run()?),
        Kind::Game => json!(programs::game()?),
        _ => json!(lineup::run(scene, driver)?),
    };
    println!("{outcome}");
    Ok(())
}

/// The loader picks its drivers from the environment, so each scene is a process of its own.
fn run_elsewhere<T: DeserializeOwned>(scene: Kind, (driver, manifest): &Driver) -> Result<T> {
    eprintln!("{} on {driver}", scene.name());
    let mut command = Command::new(std::env::current_exe()?);
    if scene == Kind::OneCore {
        command = Command::new("taskset");
        command.args(["--cpu-list", "0"]).arg(std::env::current_exe()?);
    }
    command.args(["--here", driver, &scene.name()]).stderr(Stdio::inherit());
    if let Some(manifest) = manifest {
        command.env("VK_DRIVER_FILES", manifest).env("VK_ICD_FILENAMES", manifest);
    }
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("{} failed: {}", scene.name(), output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}
