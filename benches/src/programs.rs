//! Measures the project's own programs from outside.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::Result;
use crate::race::median;
use crate::report::Figures;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// `kind` is `--bin` or `--example`.
fn build(kind: &str, name: &str) -> Result<PathBuf> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(ROOT).args(["build", "-q", "--release", "--message-format=json", kind, name]);
    let messages = cargo.stderr(Stdio::inherit()).output()?.stdout;
    let messages = serde_json::Deserializer::from_slice(&messages).into_iter::<Value>().flatten();
    let built = messages.filter_map(|it| it["executable"].as_str().map(PathBuf::from)).last();
    Ok(built.ok_or(format!("{name} was not built"))?)
}

fn stats(program: &Path, flags: &str) -> Result<Value> {
    stats_of(Command::new(program), flags)
}

fn stats_of(mut command: Command, flags: &str) -> Result<Value> {
    command.args(["--stats", "--json"]).args(flags.split(' ')).stderr(Stdio::inherit());
    Ok(serde_json::from_slice(&command.output()?.stdout)?)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}

/// The pool after 100,000 replacements, and after nine chunks in ten are then dropped.
pub fn voxels() -> Result<Figures> {
    let (voxels, mut figures) = (build("--example", "voxels")?, Figures::new());
    for (name, flags) in [("churned", "--frames 100"), ("shrunk", "--frames 200 --shrink-at 100")] {
        let stats = stats(&voxels, &format!("--headless --churn 1000 {flags}"))?;
        for key in ["live_bytes", "peak_live_bytes", "reserved_bytes", "pages"] {
            figures.push((format!("{name}_{key}"), number(&stats["pool"][key])));
        }
        figures.push((format!("{name}_commands"), number(&stats["vulkan_draw_commands"])));
    }
    Ok(figures)
}

/// It needs X11 with a window manager, xdotool and Linux's `/proc`.
pub fn game() -> Result<Figures> {
    let (mygame, cubes) = (build("--bin", "mygame")?, build("--example", "cubes")?);
    let mut figures = Figures::new();
    for (name, flags) in [("headless", "--headless --frames 1"), ("window", "--frames 1")] {
        let time = |_| {
            let start = Instant::now();
            stats(&mygame, flags).map(|_| 1e3 * start.elapsed().as_secs_f64())
        };
        let times: Vec<_> = (0..9).map(time).collect::<Result<_>>()?;
        figures.push((format!("first_frame_{name}_ms"), median(times.into_iter())));
    }

    let idle = Running::start(&mygame, "--fps 30")?;
    figures.push(("idle_resident_mib".into(), status_mib(idle.0.id(), "VmRSS:")?));
    figures.push(("idle_private_mib".into(), status_mib(idle.0.id(), "RssAnon:")?));
    drop(idle);

    // Small, since a software driver copies each picture to the display on the render thread.
    let limited = Running::start(&mygame, "--size 64x64 --fps 30")?;
    figures.push(("limited_percent_of_a_core".into(), limited.percent_of_a_core()?));
    drop(limited);
    let minimised = Running::start(&mygame, "--size 64x64 --no-vsync")?;
    if !Command::new("xdotool").args(["getactivewindow", "windowminimize"]).status()?.success() {
        return Err("the game could not be minimised".into());
    }
    sleep(Duration::from_secs(1));
    figures.push(("minimised_percent_of_a_core".into(), minimised.percent_of_a_core()?));
    drop(minimised);

    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..5 {
        for (rates, flags) in rates.iter_mut().zip(["", " --no-threads"]) {
            let stats = stats(&cubes, &format!("--fast-forward --frames 12{flags}"))?;
            rates.push(number(&stats["steps"]) / number(&stats["seconds"]));
        }
    }
    let [threads, no_threads] = rates.map(|rates| median(rates.into_iter()));
    figures.push(("fast_forward_gain".into(), threads / no_threads));
    Ok(figures)
}

/// MyGame with vsync on a headless Weston, whose refreshes come from a timer.
pub fn weston() -> Result<Figures> {
    let (mygame, mut figures) = (build("--bin", "mygame")?, Figures::new());
    let flags = "--backend=headless-backend.so --use-pixman --no-config --idle-time=0 --socket=bench --log=/dev/null";
    let _weston = Running::start(Path::new("weston"), flags)?;
    for (suffix, flag) in
        [("", ""), ("_low_latency", " --low-latency"), ("_unpaced", " --no-pacing")]
    {
        let mut command = Command::new(&mygame);
        command.env_remove("DISPLAY").env("WAYLAND_DISPLAY", "bench");
        let stats = stats_of(command, &format!("--size 160x120 --frames 400{flag}"))?;
        let times = &stats["frame_times"];
        figures.push((format!("input_age_ms{suffix}"), 1e3 * number(&times["input_age_seconds"])));
        figures.push((format!("missed_of_400{suffix}"), number(&times["missed_refreshes"])));
        figures.push((format!("ms_a_frame{suffix}"), 1e3 * number(&stats["seconds"]) / 400.0));
    }
    Ok(figures)
}

/// A size from Linux's `/proc`.
pub fn status_mib(process: u32, key: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kib = status.split_whitespace().skip_while(|&word| word != key).nth(1);
    Ok(kib.ok_or("the process has ended")?.parse::<f64>()? / 1024.0)
}

/// It is ended when this is dropped.
struct Running(Child);

impl Running {
    fn start(program: &Path, flags: &str) -> Result<Self> {
        let running = Self(Command::new(program).args(flags.split(' ')).spawn()?);
        sleep(Duration::from_secs(2));
        Ok(running)
    }

    /// Of its main thread and its render thread, without a software driver's threads.
    fn percent_of_a_core(&self) -> Result<f64> {
        let nanoseconds = || -> Result<f64> {
            let mut sum = 0.0;
            for thread in std::fs::read_dir(format!("/proc/{}/task", self.0.id()))? {
                let path = thread?.path();
                let read = |file| std::fs::read_to_string(path.join(file));
                if path.ends_with(self.0.id().to_string()) || read("comm")? == "render\n" {
                    sum += read("schedstat")?.split(' ').next().unwrap_or("").parse::<f64>()?;
                }
            }
            Ok(sum)
        };
        let before = nanoseconds()?;
        sleep(Duration::from_secs(4));
        Ok(100.0 * (nanoseconds()? - before) / 4e9)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}
