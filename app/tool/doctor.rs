//! `twinframe doctor`: what Vulkan offers here, which device is chosen, and whether it draws correctly.

use std::env::consts::{ARCH, OS};
use std::process::ExitCode;

use serde::Serialize;
use twinframe::prelude::*;
use twinframe::{GpuInfo, printable};

use crate::common::print;
use crate::doctor_scenes::{self, SCENES};

#[derive(clap::Args)]
pub struct Flags {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Check the device that has NAME in its name
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// Turn on Vulkan's validation layer
    #[arg(long)]
    validate: bool,
    /// Open no window
    #[arg(long)]
    headless: bool,
}

#[derive(Default, Serialize)]
struct Report {
    version: &'static str,
    system: String,
    devices: Vec<GpuInfo>,
    chosen: Option<String>,
    reason: Option<String>,
    scenes: Vec<Check>,
    /// `None` if none was tried.
    window: Option<Check>,
    /// What stopped the checks, and the fix.
    error: Option<String>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    passed: bool,
    details: String,
}

pub fn run(flags: &Flags) -> GameResult<ExitCode> {
    // A warning says why a better device was passed over.
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn")).init();
    let (version, system) = (env!("CARGO_PKG_VERSION"), format!("{OS} {ARCH}"));
    let mut report = Report { version, system, ..Report::default() };
    report.error = report.examine(flags).err().map(|error| error.to_string());
    print(&if flags.json {
        format!("{:#}\n", serde_json::to_value(&report)?)
    } else {
        report.text()
    })?;

    let failed = report.scenes.iter().filter(|it| !it.passed);
    match (report.error, Vec::from_iter(failed.map(|it| it.name)).join(", ")) {
        (Some(error), _) => Err(error.into()),
        (None, failed) if failed.is_empty() => match report.window.filter(|it| !it.passed) {
            Some(window) => Err(window.details.into()),
            None => Ok(ExitCode::SUCCESS),
        },
        (None, failed) => Err(format!(
            "these checks failed: {failed}. Update the GPU's driver, or try another device with --gpu NAME. \
             If that does not help, report a bug with this output"
        )
        .into()),
    }
}

impl Report {
    fn examine(&mut self, flags: &Flags) -> twinframe::Result<()> {
        self.devices = Renderer::gpus()?;
        let config = Config::default().validation(flags.validate);
        let config = flags.gpu.iter().fold(config, Config::gpu);
        let mut renderer = Renderer::headless(doctor_scenes::SIZE, config.clone())?;
        let chosen = renderer.stats().device;
        self.reason = Some(reason(&self.devices, &chosen, flags.gpu.is_some()));
        self.chosen = Some(chosen);
        for (name, scene) in SCENES {
            let outcome = doctor_scenes::check(&mut renderer, scene);
            let details = outcome.as_ref().err().map(ToString::to_string).unwrap_or_default();
            self.scenes.push(Check { name, passed: outcome.is_ok(), details });
        }
        renderer.shutdown()?;

        let is_set = |name| std::env::var_os(name).is_some_and(|it| !it.is_empty());
        let has_display = cfg!(any(windows, target_os = "macos"))
            || is_set("DISPLAY")
            || is_set("WAYLAND_DISPLAY");
        self.window = (has_display && !flags.headless).then(|| check_window(config));
        Ok(())
    }

    fn text(&self) -> String {
        let mut lines = vec![format!("Twinframe {} on {}", self.version, self.system)];
        for device in &self.devices {
            lines.extend([String::new(), device.name.clone()]);
            lines.extend(rows(device).iter().map(|(name, value)| format!("  {name:<21}{value}")));
        }
        if let Some((chosen, reason)) = self.chosen.as_ref().zip(self.reason.as_ref()) {
            lines.extend([String::new(), format!("Chosen: {chosen}, because {reason}.")]);
        }
        for Check { name, passed, details } in self.scenes.iter().chain(&self.window) {
            lines
                .push(format!("  {name:<21}{:<8}{details}", if *passed { "ok" } else { "FAILED" }));
        }
        if self.window.is_none() && self.error.is_none() {
            lines.push(format!("  {:<21}not tried", "window"));
        }
        lines.iter().map(|line| format!("{}\n", printable(line.trim_end()))).collect()
    }
}

fn rows(device: &GpuInfo) -> Vec<(&'static str, String)> {
    let mut rows = vec![
        ("kind", device.kind.to_string()),
        ("Vulkan", device.vulkan_version.clone()),
        ("driver", device.driver.clone()),
    ];
    if let Some(problem) = &device.problem {
        rows.push(("cannot be used", problem.clone()));
        return rows;
    }
    let (memory, mappable) =
        (device.video_memory_bytes >> 20, device.mappable_video_memory_bytes >> 20);
    let yes_or_no = |has| String::from(if has { "yes" } else { "no" });
    rows.extend([
        ("video memory", format!("{memory} MiB, of which the CPU can write {mappable}")),
        ("largest texture", device.max_texture_size.to_string()),
        ("MSAA samples", Vec::from_iter(device.samples.iter().map(u32::to_string)).join(", ")),
        ("anisotropy", device.max_anisotropy.to_string()),
        ("descriptor indexing", yes_or_no(device.has_descriptor_indexing)),
        ("multi-draw-indirect", yes_or_no(device.has_multi_draw_indirect)),
    ]);
    rows
}

fn reason(devices: &[GpuInfo], chosen: &str, is_named: bool) -> String {
    let better = Vec::from_iter(devices.iter().map(|it| &*it.name).take_while(|&it| it != chosen));
    let reason = match (is_named, &better[..]) {
        (true, _) => "--gpu names it".into(),
        (_, []) if devices.len() == 1 => "it is the only device".into(),
        (_, []) => "no other is of a faster kind".into(),
        _ => format!("{} cannot be used", better.join(" and ")),
    };
    let is_software =
        devices.iter().any(|it| it.name == chosen && it.kind == twinframe::GpuKind::Software);
    match is_software && !is_named {
        true => format!(
            "{reason}. It draws on the CPU, slowly. If there is a GPU, install or update its driver"
        ),
        false => reason,
    }
}

/// Presents a few frames.
fn check_window(config: Config) -> Check {
    let app = App::new("twinframe doctor").size([320, 240]).config(config);
    let mut opened = String::new();
    let ran = app.command_line(["twinframe doctor", "--frames", "10"]).try_run(|ctx| {
        opened = format!("{} at a scale of {}", ctx.size(), ctx.scale_factor());
        Ok(|_: &Context, frame: &mut Frame| {
            frame.set_background(Color::GREEN);
            Ok(())
        })
    });
    Check {
        name: "window",
        passed: ran.is_ok(),
        details: ran.err().map_or(opened, |it| it.to_string()),
    }
}
