//! `twinframe explain` and `diff`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use twinframe::prelude::*;
use twinframe::{Capture, ExplainedDraw, printable};

use crate::common::{parse_pair, print, wrong_usage};

/// With no number, the last.
pub fn load_frame(path: &Path, frame: Option<usize>) -> GameResult<Capture> {
    pick_frame(&Capture::load(path)?, frame)
}

fn pick_frame(capture: &Capture, frame: Option<usize>) -> GameResult<Capture> {
    let last = capture.frame_count() - 1;
    match frame.unwrap_or(last) {
        number if number > last => Err(wrong_usage(&format!(
            "there is no frame {number}: the capture has frames 0 to {last}"
        ))),
        number => Ok(capture.frame(number)?),
    }
}

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A file from --capture, --rewind or F12
    capture: PathBuf,
    /// A pixel, from 0,0 at the top left. Or give --hidden
    #[arg(value_name = "X,Y", value_parser = parse_pixel, required_unless_present = "hidden")]
    pixel: Option<[u32; 2]>,
    /// List the draws that put no pixel on screen, and why
    #[arg(long, conflicts_with = "pixel")]
    hidden: bool,
    /// Of a capture with several frames, this one, from 0. The default is the last
    #[arg(long, value_name = "N")]
    frame: Option<usize>,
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
    ExplainArgs { capture, pixel, frame, json, gpu, validate, .. }: ExplainArgs,
) -> GameResult<String> {
    let (capture, config) = (load_frame(&capture, frame)?, Config::default().validation(validate));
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
            (draw.hidden, draw.culled_by, draw.level_of_detail, draw.outside.map(|it| it.side)),
            [&draw.queue, &draw.mesh, &draw.texture, &draw.effect],
        );
        let place = *places.entry(key).or_insert(groups.len());
        groups.extend((place == groups.len()).then_some((draw, 0)));
        let distance = |it: &ExplainedDraw| it.outside.map(|it| it.distance);
        let (nearest, count) = groups[place];
        groups[place] =
            (if distance(draw) < distance(nearest) { draw } else { nearest }, count + 1);
    }
    // Each cascade of a shadow map would repeat most of the scene.
    let is_brief = groups.iter().filter(|it| it.0.is_depth_only).count() > 10;
    let left_out =
        groups.extract_if(.., |it| is_brief && it.0.is_depth_only).map(|it| it.1).sum::<usize>();
    let rest = format!(
        "And {left_out} in views that draw only depth, such as shadow maps. --json lists them.\n"
    );
    groups
        .into_iter()
        .map(|(draw, count)| line(draw, count))
        .chain(is_brief.then_some(rest))
        .collect()
}

fn place(draw: &ExplainedDraw) -> String {
    let known = draw.file.as_ref().zip(draw.line);
    known.map_or("(no line)".into(), |(file, line)| format!("{file}:{line}"))
}

/// Such as ", mesh rock, effect stone".
fn names(ExplainedDraw { mesh, texture, effect, queue, .. }: &ExplainedDraw) -> String {
    let all = [("mesh", mesh), ("texture", texture), ("effect", effect), ("in", queue)];
    all.iter().filter_map(|(what, name)| Some(format!(", {what} {}", name.as_ref()?))).collect()
}

fn line(draw: &ExplainedDraw, count: usize) -> String {
    let ExplainedDraw { kind, index, view, .. } = draw;
    let shown = if draw.target.is_some() { "visible in its target" } else { "visible" };
    let mut state = draw.hidden.map_or(shown.into(), |cause| cause.to_string());
    state.extend(
        draw.outside.map(|it| format!(", {}{it}", if count > 1 { "at least " } else { "" })),
    );
    let mut text = match count {
        1 => format!("{}: {state}: {kind} {index} of view {view}{}", place(draw), names(draw)),
        _ => format!("{}: {state}: {count} {kind}s of view {view}{}", place(draw), names(draw)),
    };
    text.extend(draw.target.as_ref().map(|it| format!(", into {it}")));
    text.extend(draw.pixel.filter(|_| draw.target.is_some()).map(|[x, y]| format!(" at {x},{y}")));
    text.extend(
        draw.level_of_detail.filter(|&it| it > 0).map(|it| format!(", level of detail {it}")),
    );
    text.extend(draw.culled_by.map(|it| format!(", left out by {it} culling")));
    text.extend(draw.hidden_by.as_ref().map(|it| {
        format!(
            "; {}hidden by {}, {} {}{}",
            if count > 1 { "the first is " } else { "" },
            place(it),
            it.kind,
            it.index,
            names(it)
        )
    }));
    format!("{}\n", printable(text))
}

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A file from --capture, --rewind or F12
    first: PathBuf,
    /// Another. Without it, two frames of the first are compared
    second: Option<PathBuf>,
    /// The frame of each capture, from 0: N for both, or N,M. The default is the last. For one file, N is compared with the frame before
    #[arg(long, value_name = "N[,M]", value_delimiter = ',')]
    frame: Vec<usize>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Returns whether they differ.
pub fn diff(DiffArgs { first, second, frame, json }: DiffArgs) -> GameResult<bool> {
    let first = Capture::load(first)?;
    let frames = match (&frame[..], &second) {
        (&[a, b], _) => [Some(a), Some(b)],
        ([] | [_], Some(_)) => [frame.first().copied(); 2],
        ([] | [_], None) => {
            let number = frame.first().copied().unwrap_or(first.frame_number());
            let none = || {
                wrong_usage("frame 0 has none before it: give a second capture, or another --frame")
            };
            [Some(number.checked_sub(1).ok_or_else(none)?), Some(number)]
        }
        _ => return Err(wrong_usage("--frame takes one number or two")),
    };
    let second = pick_frame(&second.map_or(Ok(first.clone()), Capture::load)?, frames[1])?;
    let differences = pick_frame(&first, frames[0])?.diff(&second);
    print(&match differences.is_empty() {
        _ if json => format!("{:#}\n", json!({"differences": differences})),
        true => "The captures do not differ.\n".into(),
        false => differences.iter().map(|line| format!("{}\n", printable(line))).collect(),
    })?;
    Ok(!differences.is_empty())
}
