//! `twinframe compare`.

use std::path::PathBuf;

use serde_json::json;
use twinframe::{GameResult, Image, Tolerance};

use crate::common::print;

#[derive(clap::Args)]
pub struct Flags {
    first: PathBuf,
    second: PathBuf,
    /// Compare pixel with pixel, and let each channel differ by this much, from 0 to 255. By default,
    /// allow what drivers differ by: 8 levels, and edges that move by a pixel
    #[arg(long, value_name = "LEVELS")]
    tolerance: Option<u8>,
    /// If they differ, write a PNG with those pixels in red
    #[arg(long, value_name = "FILE")]
    diff: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Returns whether they differ.
pub fn run(Flags { first, second, tolerance, diff, json }: Flags) -> GameResult<bool> {
    let is_input = |path: &&PathBuf| {
        [&first, &second].iter().any(|it| same_file::is_same_file(it, path).unwrap_or(false))
    };
    if let Some(path) = diff.as_ref().filter(is_input) {
        return Err(format!("--diff would replace {}, which is compared", path.display()).into());
    }
    let tolerance = tolerance.map_or(Tolerance::Drivers, Tolerance::Levels);
    let difference = Image::load(&first)?.compare(&Image::load(&second)?, tolerance);
    if let Some((difference, path)) = difference.as_ref().zip(diff) {
        difference.picture.save_png(path)?;
    }
    let (pixels, levels) = difference.as_ref().map_or((0, 0), |it| (it.pixels, it.max_levels));
    print(&match &difference {
        _ if json => {
            let first = difference.as_ref().map(|it| it.first);
            format!("{:#}\n", json!({"pixels": pixels, "max_levels": levels, "first": first}))
        }
        Some(difference) => format!("The pictures do not match: {difference}.\n"),
        None => "The pictures match: 0 pixels differ by more than the tolerance.\n".into(),
    })?;
    Ok(difference.is_some())
}
