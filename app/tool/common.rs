//! What the commands share: telling kinds of file apart, loading them, and printing.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::str::FromStr;

use twinframe::prelude::*;
use twinframe::{AtlasData, printable};

pub const ROOT_HELP: &str =
    "Model, atlas or map: also allow the files that it names to be in this folder";

pub fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn is_model(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb", "obj"])
}

/// TexturePacker ends its JSON with `.txt` for some engines.
pub fn is_atlas(path: &Path) -> bool {
    has_extension(path, &["json", "xml", "txt"])
}

/// Tiled's other files count too, so that they get a message that says what they are.
pub fn is_map(path: &Path) -> bool {
    has_extension(path, &["tmx", "tmj", "tsx"])
}

/// Prints its warnings too.
pub fn load_map(path: &Path, root: Option<&Path>) -> twinframe::Result<MapData> {
    let map = root.map_or_else(|| MapData::load(path), |it| MapData::load_within(path, it))?;
    map.warnings.iter().for_each(warn);
    Ok(map)
}

pub fn load_model(path: &Path, root: Option<&Path>) -> twinframe::Result<ModelData> {
    root.map_or_else(|| ModelData::load(path), |root| ModelData::load_within(path, root))
}

/// Prints its warnings too, since there is no logger until an application runs.
pub fn load_atlas(path: &Path, root: Option<&Path>) -> twinframe::Result<AtlasData> {
    let atlas =
        root.map_or_else(|| AtlasData::load(path), |it| AtlasData::load_within(path, it))?;
    atlas.warnings().iter().for_each(warn);
    Ok(atlas)
}

pub fn warn(warning: impl Display) {
    report("warning", warning);
}

/// If standard error is closed, there is nowhere left to say so.
pub fn report(level: &str, message: impl Display) {
    io::stderr().write_all(format!("{level}: {}\n", printable(message)).as_bytes()).ok();
}

/// An error that exits with code 2.
pub fn wrong_usage(message: &str) -> Box<dyn std::error::Error> {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}

pub fn print(text: &str) -> GameResult {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Two numbers with one of the separators between them, as in `120,80` or `16x16`.
pub fn parse_pair<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn title(path: &Path, controls: &str) -> String {
    format!("{} - {controls}", path.file_name().unwrap_or_default().display())
}

#[derive(Clone, Copy)]
pub struct Seconds(pub f64);

impl FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = text.trim().parse().ok().filter(|it| (0.0..f64::INFINITY).contains(it));
        seconds.map(Self).ok_or("give a number of seconds from 0, such as 0.25")
    }
}
