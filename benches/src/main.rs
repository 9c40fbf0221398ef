//! Races Twinframe against its peers. `scripts/bench` finds the drivers and runs this.

mod gpu;
mod ours;
mod race;
mod raw;
mod scene;
mod sprites;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use clap::{Parser, ValueEnum};
use twinframe::{Config, Renderer};

use self::race::Outcome;
use self::scene::Kind;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times Twinframe beside raw ash, on each driver.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
struct Flags {
    /// All of them, unless some are named
    scenes: Vec<Kind>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The null driver's manifest
    #[arg(long, hide = true)]
    null: Option<PathBuf>,
    /// lavapipe's manifest
    #[arg(long, hide = true)]
    lavapipe: Option<PathBuf>,
    /// Run the race here, on the driver that goes by this name
    #[arg(long, hide = true)]
    race: Option<String>,
}

fn main() -> Result {
    let flags = Flags::parse();
    let scenes = if flags.scenes.is_empty() { Kind::value_variants() } else { &flags.scenes };
    if let Some(driver) = &flags.race {
        println!("{}", serde_json::to_string(&race::run(scenes[0], driver)?)?);
        return Ok(());
    }

    let is_named =
        |kind| scenes.contains(&kind) || kind == Kind::Sprites8 && scenes.contains(&Kind::Sprites);
    let scenes =
        Vec::from_iter(Kind::value_variants().iter().copied().filter(|&kind| is_named(kind)));

    let drivers = [("null", flags.null), ("lavapipe", flags.lavapipe)].into_iter();
    let drivers = drivers.filter(|(_, manifest)| manifest.is_some());
    let mut outcomes = Vec::new();
    for (driver, manifest) in drivers.chain(has_gpu().then_some(("gpu", None))) {
        for &scene in &scenes {
            outcomes.push(race_elsewhere(scene, driver, manifest.as_ref())?);
        }
    }
    if outcomes.is_empty() {
        return Err("there is no Vulkan driver to run on".into());
    }
    if flags.json {
        println!("{:#}", serde_json::json!({ "races": outcomes }));
    } else {
        print_table(&outcomes);
    }
    Ok(())
}

fn has_gpu() -> bool {
    let renderer = Renderer::headless([1, 1], Config::default());
    renderer.is_ok_and(|renderer| !renderer.stats().device.starts_with("llvmpipe"))
}

/// The loader picks its drivers from the environment, so each race is a process of its own.
fn race_elsewhere(scene: Kind, driver: &str, manifest: Option<&PathBuf>) -> Result<Outcome> {
    eprintln!("{} on {driver}", name(scene));
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["--race", driver, &name(scene)]).stderr(Stdio::inherit());
    if let Some(manifest) = manifest {
        command.env("VK_DRIVER_FILES", manifest).env("VK_ICD_FILENAMES", manifest);
    }
    let output = command.output()?;
    if !output.status.success() {
        return Err(format!("the race failed: {}", output.status).into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn name(scene: Kind) -> String {
    format!("{scene:?}").to_lowercase()
}

fn print_table(outcomes: &[Outcome]) {
    println!(
        "Scene    Driver    Frame ms  ash ms  Times ash  App ns/draw  Render ns/draw  Commands"
    );
    let or_dash = |figure: Option<f64>| figure.map_or("-".into(), |it| format!("{it:.2}"));
    for outcome in outcomes {
        println!(
            "{:<8} {:<9} {:>8.2} {:>7} {:>10} {:>12.1} {:>15.1} {:>9}",
            name(outcome.scene),
            outcome.driver,
            outcome.frame_ms,
            or_dash(outcome.ash_frame_ms),
            or_dash(outcome.times_ash),
            outcome.application_ns_per_draw,
            outcome.render_ns_per_draw,
            outcome.vulkan_draw_commands,
        );
    }
    println!();
    for races in outcomes.chunk_by(|a, b| a.driver == b.driver) {
        println!("{}: {}", races[0].driver, races[0].device);
    }
}
