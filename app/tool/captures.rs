//! `twinframe replay`, `explain` and `diff`.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::common::{parse_pair, print, title, wrong_usage};
use serde_json::json;
use twinframe::prelude::*;
use twinframe::{Capture, ExplainedDraw, Recovery, Replay, printable};

pub fn replay(words: Vec<OsString>) -> GameResult<ExitCode> {
    let app = App::new("Draws a capture. Its shaders are code, so replay only one that you trust")
        .command_line(["twinframe replay".into()].into_iter().chain(words))
        .path_argument("capture", "A file from --capture or F12");
    let Some(path) = app.peek::<PathBuf>("capture") else {
        // All that is left to do is to print the help, the report or what is wrong.
        return Ok(app.run(|_| Ok(|_: &Context, _: &mut Frame| Ok(()))));
    };
    let capture = Capture::load(&path)?;
    Ok(app.size(capture.size()).config(Config::default().samples(capture.samples())).run(|ctx| {
        ctx.set_title(&title(&path, "Esc quits"));
        Ok(Player { replay: Replay::new(ctx.resources(), &capture)?, capture })
    }))
}

struct Player {
    capture: Capture,
    replay: Replay,
}

impl Game for Player {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        if ctx.input().was_mouse_pressed(MouseButton::Left) && ctx.size() == self.capture.size() {
            let [x, y] = ctx.input().mouse_position().map(|it| it as u32);
            ctx.set_title(&format!("{x},{y} is the pixel to give to `twinframe explain`"));
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
        self.replay.draw(frame);
        Ok(())
    }

    fn recovered(&mut self, ctx: &mut Context, _: Recovery) -> GameResult {
        self.replay = Replay::new(ctx.resources(), &self.capture)?;
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A file from --capture or F12
    capture: PathBuf,
    /// A pixel, from 0,0 at the top left. Or give --hidden
    #[arg(value_name = "X,Y", value_parser = parse_pixel, required_unless_present = "hidden")]
    pixel: Option<[u32; 2]>,
    /// List the draws that put no pixel on screen, and why
    #[arg(long, conflicts_with = "pixel")]
    hidden: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Use the GPU that has NAME in its name
    #[arg(long, value_name = "NAME")]
    gpu: Option<String>,
    /// Turn on Vulkan's validation layer, and fail if it reports an error or is missing
    #[arg(long)]
    validate: bool,
}

fn parse_pixel(text: &str) -> Result<[u32; 2], &'static str> {
    parse_pair(text, &[',']).ok_or("give two whole numbers from 0, such as 120,80")
}

pub fn explain(
    ExplainArgs { capture, pixel, json, gpu, validate, .. }: ExplainArgs,
) -> GameResult<String> {
    let (capture, config) = (Capture::load(capture)?, Config::default().validation(validate));
    let (config, size) = (gpu.into_iter().fold(config, Config::gpu), capture.size());
    let draws = match pixel {
        Some([x, y]) if x >= size.width || y >= size.height => {
            return Err(wrong_usage(&format!(
                "the pixel {x},{y} is outside the picture of {size}"
            )));
        }
        Some(pixel) => capture.explain(pixel, &config)?,
        None => capture.explain_hidden(&config)?,
    };
    let is_blank = capture.info().views.iter().all(|view| view.draws + view.sprites == 0);
    Ok(match pixel {
        _ if json => format!("{:#}\n", json!({"draws": draws})),
        Some([x, y]) if draws.is_empty() => {
            format!("Nothing covers {x},{y}: it shows the background.\n")
        }
        Some(_) => draws.iter().map(|it| line(it, 1)).collect(),
        None if is_blank => "The frame has no draw and no sprite.\n".into(),
        None if draws.is_empty() => "Every draw and sprite shows.\n".into(),
        None => grouped(&draws),
    })
}

/// A loop may hide thousands, so those that differ only in their place are one line.
fn grouped(draws: &[ExplainedDraw]) -> String {
    let (mut groups, mut places) = (Vec::<(&ExplainedDraw, usize)>::new(), HashMap::new());
    for draw in draws {
        let key = (
            &draw.file,
            draw.line,
            draw.view,
            (draw.hidden, draw.culled_by, draw.level_of_detail),
            [&draw.queue, &draw.mesh, &draw.texture, &draw.effect],
        );
        let place = *places.entry(key).or_insert(groups.len());
        groups.extend((place == groups.len()).then_some((draw, 0)));
        groups[place].1 += 1;
    }
    groups.into_iter().map(|(draw, count)| line(draw, count)).collect()
}

fn line(draw: &ExplainedDraw, count: usize) -> String {
    let ExplainedDraw { kind, index, view, .. } = draw;
    let place = draw
        .file
        .as_ref()
        .zip(draw.line)
        .map_or("(no line)".into(), |(file, line)| format!("{file}:{line}"));
    let shown = if draw.target.is_some() { "visible in its target" } else { "visible" };
    let state = draw.hidden.map_or(shown.into(), |cause| cause.to_string());
    let mut text = match count {
        1 => format!("{place}: {state}: {kind} {index} of view {view}"),
        _ => format!("{place}: {state}: {count} {kind}s of view {view}"),
    };
    let ExplainedDraw { mesh, texture, effect, queue, target, .. } = draw;
    for (what, name) in
        [("mesh", mesh), ("texture", texture), ("effect", effect), ("in", queue), ("into", target)]
    {
        text.extend(name.as_ref().map(|name| format!(", {what} {name}")));
    }
    text.extend(
        draw.level_of_detail.filter(|&it| it > 0).map(|it| format!(", level of detail {it}")),
    );
    text.extend(draw.culled_by.map(|it| format!(", left out by {it} culling")));
    format!("{}\n", printable(text))
}

/// Returns whether they differ.
pub fn diff(first: &Path, second: &Path, json: bool) -> GameResult<bool> {
    let differences = Capture::load(first)?.diff(&Capture::load(second)?);
    print(&match differences.is_empty() {
        _ if json => format!("{:#}\n", json!({"differences": differences})),
        true => "The captures do not differ.\n".into(),
        false => differences.iter().map(|line| format!("{}\n", printable(line))).collect(),
    })?;
    Ok(!differences.is_empty())
}
