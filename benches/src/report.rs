//! The ratios that the races give, and all the figures as JSON, Markdown or a chart.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use crate::driver::Driver;
use crate::lineup::{Kind, Race};
use crate::race::{Times, median};

pub type Figures = Vec<(String, f64)>;

#[derive(Default)]
pub struct Report {
    pub races: Vec<Race>,
    /// Each with its driver.
    pub others: Vec<(Kind, String, Figures)>,
}

/// What is taken from a race. Two names are one contestant's time over another's.
#[derive(Clone, Copy)]
enum Measure {
    /// Here and in `Cpu`, `bevy` stands for the faster of its two settings.
    Frame(&'static str, &'static str),
    Application(&'static str, &'static str),
    /// The two threads' work.
    Work(&'static str, &'static str),
    Cpu(&'static str, &'static str),
    /// The first one's time in its drawing calls, over the CPU time of all the second one's threads.
    Calls(&'static str, &'static str),
    Commands(&'static str),
}

impl Measure {
    fn of(self, race: &[Times]) -> Option<f64> {
        let of = |name| race.iter().find(|it| it.name == name);
        let least = |name: &str, time: fn(&Times) -> f64| {
            let all = race
                .iter()
                .filter(|it| it.name == name || name == "bevy" && it.name.starts_with(name));
            all.map(time).reduce(f64::min)
        };
        Some(match self {
            Self::Frame(over, under) => least(over, |it| it.frame_ms)? / of(under)?.frame_ms,
            Self::Application(over, under) => {
                of(over)?.application_ms? / of(under)?.application_ms?
            }
            Self::Work(over, under) => of(over)?.work_ms()? / of(under)?.work_ms()?,
            Self::Cpu(over, under) => least(over, |it| it.cpu_ms)? / of(under)?.cpu_ms,
            Self::Calls(over, under) => of(over)?.application_ms? / of(under)?.cpu_ms,
            Self::Commands(name) => of(name)?.vulkan_draw_commands? as f64,
        })
    }
}

impl Report {
    fn races(&self, scene: Kind, driver: Driver) -> impl Iterator<Item = &[Times]> {
        let races = self.races.iter().filter(move |it| it.scene == scene && it.driver == driver);
        races.map(|it| &it.times[..])
    }

    /// Each figure that has been measured, with its goal. That of a repeated race is the median.
    fn figures(&self) -> impl Iterator<Item = (&'static str, f64, &'static str)> {
        use {Driver::*, Kind::*, Measure::*};

        const OURS: &str = "twinframe";
        #[rustfmt::skip]
        let figures = [
            ("town_vs_bevy", Town, Radeon, Cpu("bevy", OURS), "at least 10"),
            ("town_loop_vs_bevy", Town, Radeon, Cpu("bevy", "twinframe_loop"), "at least 2"),
            ("town_lavapipe_vs_bevy", Town, Lavapipe25, Frame("bevy", OURS), "at least 1"),
            ("crowd_vs_bevy", Crowd, Radeon, Cpu("bevy", OURS), "at least 3"),
            ("crowd_commands", Crowd, Radeon, Commands(OURS), "at most 4"),
            ("lamps_scale", Lamps, Lavapipe25, Frame("4096", "64"), "at most 2"),
            ("lamps_scale_on_mesa_22", Lamps, Lavapipe, Frame("4096", "64"), "at most 2"),
            ("scene_scale", SceneScale, Radeon, Cpu("1000000", "100000"), "at most 1.3"),
            ("rewind_cost", Rewind, Radeon, Cpu("with", "without"), "at most 1.1"),
            ("rewind_turning_cost", Rewind, Radeon, Cpu("turning_with", "turning_without"), ""),
            ("rewind_loop_cost", Rewind, Radeon, Cpu("loop_with", "loop_without"), ""),
            ("occlusion_gain", Streets, Lavapipe25, Frame("no_occlusion", OURS), "at least 3"),
            ("materials_vs_mixed", Materials, Radeon, Frame(OURS, "mixed"), "at most 3"),
            ("materials_commands", Materials, Radeon, Commands(OURS), "at most 16"),
            ("blended_vs_mixed", Blended, Radeon, Frame(OURS, "mixed"), "at most 4"),
            ("blended_commands", Blended, Radeon, Commands(OURS), "at most 16"),
            ("views_vs_mixed", Views, Radeon, Frame(OURS, "mixed"), "at most 2.5"),
            ("tumbling_vs_mixed", Tumbling, Radeon, Frame(OURS, "mixed"), ""),
            ("sprite_texture_commands", Sprites, Radeon, Commands("1000_textures"), "at most 4"),
            ("sprites_vs_plain", Sprites, Lavapipe25, Frame("plain_quads", OURS), "at least 0.8"),
            ("overdraw_cost", Overdraw, Lavapipe25, Frame("far_first", "near_first"), "at most 1.2"),
            ("mixed_vs_bgfx", Mixed, Null, Frame("bgfx", OURS), "at least 25"),
            ("mixed_vs_wgpu", Mixed, Null, Frame("wgpu", OURS), "at least 12"),
            ("mixed_vs_wgpu_by_hand", Mixed, Null, Frame("wgpu_by_hand", OURS), "at least 1"),
            ("mixed_vs_wgpu_by_hand_on_radeon", Mixed, Radeon, Frame("wgpu_by_hand", OURS), "at least 1"),
            ("mixed_vs_wgpu_presorted", Mixed, Null, Frame("wgpu_presorted", OURS), ""),
            ("uniform_vs_bgfx", Uniform, Null, Frame("bgfx", OURS), "at least 8"),
            ("unique_vs_wgpu", Unique, Null, Frame("wgpu", OURS), "at least 3"),
            ("lavapipe_vs_ash", Mixed, Lavapipe, Frame("ash", OURS), "at least 0.87"),
            ("sprites_vs_macroquad", Sprites, Null, Application("macroquad", OURS), "at least 5"),
            ("shapes_vs_macroquad", Shapes, Null, Calls("macroquad", OURS), "at least 3"),
            ("text_vs_macroquad", Text, Null, Calls("macroquad", OURS), "at least 3"),
            ("static_vs_dynamic", Static, Null, Work("afresh", "frozen"), "at least 100"),
            ("overlap", Overlap, Null, Frame("no_threads", "threads"), "at least 1.7"),
            ("one_core", OneCore, Null, Frame("no_threads", "threads"), "at least 0.98"),
            ("scale", Scale, Null, Work("640000", "64000"), "at most 2"),
        ];
        let of_others = [
            ("hitch_ms", "at most 2"),
            ("lag_refreshes", "at most 2"),
            ("lag_refreshes_low_latency", "at most 1"),
            ("missed_refreshes", "at most 0.01"),
            ("kept_after_spike_mib", "at most 16"),
        ];
        let of_others = of_others.into_iter().filter_map(|(name, goal)| {
            let found = self.others.iter().flat_map(|it| &it.2).find(|it| it.0 == name);
            Some((name, found?.1, goal))
        });
        let of_races = figures.into_iter().filter_map(|(name, scene, driver, measure, goal)| {
            let all = Vec::from_iter(self.races(scene, driver).filter_map(|race| measure.of(race)));
            let times_the_draws = if scene == Scale { 10.0 } else { 1.0 };
            (!all.is_empty()).then(|| (name, median(all.into_iter()) / times_the_draws, goal))
        });
        of_races.chain(of_others)
    }

    pub fn to_json(&self) -> Value {
        let mut all = json!({ "races": self.races });
        self.figures().for_each(|(name, ratio, _)| all[name] = ratio.into());
        for (scene, driver, figures) in &self.others {
            all[scene.name()][driver] = figures.iter().cloned().collect();
        }
        all
    }

    /// SVG: a bar for each contestant in `mixed` on the null driver.
    pub fn chart(&self) -> Option<String> {
        let mut race = Vec::from_iter(self.races(Kind::Mixed, Driver::Null).next()?);
        race.sort_by(|a, b| a.frame_ms.total_cmp(&b.frame_ms));
        let (longest, height) = (race.last()?.frame_ms, 50 + 28 * race.len());
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='{height}' font-family='sans-serif' font-size='14'>\n\
             <rect width='720' height='{height}' fill='white'/>\n\
             <text x='12' y='24' font-weight='bold'>64,000 objects on the null driver: milliseconds a frame</text>\n"
        );
        for (Times { name, frame_ms, .. }, y) in race.into_iter().zip((40..).step_by(28)) {
            let (width, line) = (520.0 * frame_ms / longest, y + 15);
            let color = if name == "twinframe" { "#e8590c" } else { "#868e96" };
            writeln!(
                svg,
                "<text x='128' y='{line}' text-anchor='end'>{name}</text>\
                 <rect x='136' y='{y}' width='{width:.1}' height='20' fill='{color}'/>\
                 <text x='{:.0}' y='{line}'>{frame_ms:.2}</text>",
                142.0 + width
            )
            .ok()?;
        }
        Some(svg + "</svg>\n")
    }
}

/// Three significant digits, or all of a whole number.
fn short(figure: f64) -> String {
    let decimals = if figure.fract() == 0.0 { 0.0 } else { 2.0 - figure.abs().log10().floor() };
    format!("{figure:.*}", decimals.max(0.0) as usize)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.figures().next().is_some() {
            writeln!(f, "| Figure | Measured | Goal |\n|---|--:|---|")?;
        }
        for (name, ratio, goal) in self.figures() {
            writeln!(f, "| `{name}` | {} | {goal} |", short(ratio))?;
        }
        if !self.races.is_empty() {
            writeln!(
                f,
                "\n| Scene | Driver | Contestant | Frame ms | CPU ms | Application ms | Render ms | Vulkan commands |"
            )?;
            writeln!(f, "|---|---|---|--:|--:|--:|--:|--:|")?;
        }
        for Race { scene, driver, times, .. } in &self.races {
            for it in times {
                let commands = it.vulkan_draw_commands.map(|count| count as f64);
                let cells =
                    [Some(it.frame_ms), Some(it.cpu_ms), it.application_ms, it.render_ms, commands];
                let cells = cells.map(|cell| cell.map_or(String::new(), short)).join(" | ");
                writeln!(f, "| `{}` | {} | {} | {cells} |", scene.name(), driver.name(), it.name)?;
            }
        }
        for (scene, driver, figures) in &self.others {
            writeln!(f, "\n| `{}` on {driver} | Measured |\n|---|--:|", scene.name())?;
            for (name, figure) in figures {
                writeln!(f, "| `{name}` | {} |", short(*figure))?;
            }
        }
        for races in self.races.chunk_by(|a, b| a.driver == b.driver) {
            write!(f, "\n{}: {}", races[0].driver.name(), races[0].device)?;
        }
        Ok(())
    }
}
