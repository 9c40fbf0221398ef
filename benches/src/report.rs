//! The ratios that the races give, and all the figures as JSON, Markdown or a chart.

use std::fmt::{self, Write};

use serde_json::{Value, json};

use crate::lineup::{Kind, Race};
use crate::race::Times;

pub type Figures = Vec<(String, f64)>;

#[derive(Default)]
pub struct Report {
    pub races: Vec<Race>,
    /// Each with its driver.
    pub others: Vec<(Kind, &'static str, Figures)>,
}

impl Report {
    fn race(&self, scene: Kind, driver: &str) -> Option<&[Times]> {
        Some(&self.races.iter().find(|it| it.scene == scene && it.driver == driver)?.times)
    }

    /// Each is one contestant's time over another's in one race, with the goal for it.
    fn ratios(&self) -> impl Iterator<Item = (&'static str, f64, &'static str)> {
        use Kind::*;

        type Time = fn(&Times) -> Option<f64>;
        const OURS: &str = "twinframe";
        let [frame, application, cpu]: [Time; 3] =
            [|it| Some(it.frame_ms), |it| it.application_ms, Times::cpu_ms];
        #[rustfmt::skip]
        let ratios = [
            ("mixed_vs_bgfx", Mixed, "null", ["bgfx", OURS], frame, "at least 25"),
            ("mixed_vs_wgpu", Mixed, "null", ["wgpu", OURS], frame, "at least 12"),
            ("mixed_vs_wgpu_by_hand", Mixed, "null", ["wgpu_by_hand", OURS], frame, "at least 0.8"),
            ("mixed_vs_wgpu_presorted", Mixed, "null", ["wgpu_presorted", OURS], frame, ""),
            ("uniform_vs_bgfx", Uniform, "null", ["bgfx", OURS], frame, "at least 8"),
            ("unique_vs_wgpu", Unique, "null", ["wgpu", OURS], frame, "at least 3"),
            ("lavapipe_vs_ash", Mixed, "lavapipe", ["ash", OURS], frame, "at least 0.87"),
            ("sprites_vs_macroquad", Sprites, "null", ["macroquad", OURS], application, "at least 5"),
            ("static_vs_dynamic", Static, "null", ["afresh", "frozen"], cpu, "at least 100"),
            ("overlap", Overlap, "null", ["no_threads", "threads"], frame, "at least 1.7"),
            ("one_core", OneCore, "null", ["no_threads", "threads"], frame, "at least 0.98"),
            ("scale", Scale, "null", ["640000", "64000"], cpu, "at most 2"),
        ];
        ratios.into_iter().filter_map(|(name, scene, driver, pair, time, goal)| {
            let race = self.race(scene, driver)?;
            let [over, under] = pair.map(|name| time(race.iter().find(|it| it.name == name)?));
            let times_the_draws = if scene == Scale { 10.0 } else { 1.0 };
            Some((name, over? / under? / times_the_draws, goal))
        })
    }

    pub fn to_json(&self) -> Value {
        let mut all = json!({ "races": self.races });
        self.ratios().for_each(|(name, ratio, _)| all[name] = ratio.into());
        for (scene, driver, figures) in &self.others {
            all[scene.name()][driver] = figures.iter().cloned().collect();
        }
        all
    }

    /// SVG: a bar for each contestant in `mixed` on the null driver.
    pub fn chart(&self) -> Option<String> {
        let mut race = Vec::from_iter(self.race(Kind::Mixed, "null")?);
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
    let decimals = if figure.fract() == 0.0 { 0.0 } else { 2.0 - figure.log10().floor() };
    format!("{figure:.*}", decimals.max(0.0) as usize)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.races.is_empty() {
            writeln!(f, "| Ratio | Measured | Goal |\n|---|--:|---|")?;
            for (name, ratio, goal) in self.ratios() {
                writeln!(f, "| `{name}` | {} | {goal} |", short(ratio))?;
            }
            writeln!(
                f,
                "\n| Scene | Driver | Contestant | Frame ms | Application ms | Render ms | Vulkan commands |"
            )?;
            writeln!(f, "|---|---|---|--:|--:|--:|--:|")?;
        }
        for Race { scene, driver, times, .. } in &self.races {
            for it in times {
                let commands = it.vulkan_draw_commands.map(|count| count as f64);
                let cells = [Some(it.frame_ms), it.application_ms, it.render_ms, commands];
                let cells = cells.map(|cell| cell.map_or(String::new(), short)).join(" | ");
                writeln!(f, "| `{}` | {driver} | {} | {cells} |", scene.name(), it.name)?;
            }
        }
        for (scene, driver, figures) in &self.others {
            writeln!(f, "\n| `{}` on {driver} | Measured |\n|---|--:|", scene.name())?;
            for (name, figure) in figures {
                writeln!(f, "| `{name}` | {} |", short(*figure))?;
            }
        }
        for races in self.races.chunk_by(|a, b| a.driver == b.driver) {
            write!(f, "\n{}: {}", races[0].driver, races[0].device)?;
        }
        Ok(())
    }
}
