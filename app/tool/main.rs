//! `twinframe`: describes and shows the files that the library reads.

mod atlas_info;
mod atlas_viewer;
mod captures;
mod company;
mod image_viewer;
mod info;
mod model_viewer;
mod offsets;
mod view;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use twinframe::{AtlasData, GameResult, ModelData, Shader, printable};

const ROOT_HELP: &str = "Model or atlas: also allow the files that it names to be in this folder";

/// Describes and shows the files that Twinframe reads
#[derive(Parser)]
#[command(name = "twinframe", version)]
enum Command {
    /// Describe a model, an image, an atlas or a capture. Needs no GPU
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        #[arg(long, value_name = "FOLDER", help = ROOT_HELP)]
        root: Option<PathBuf>,
    },
    /// Show a model with an orbit camera, a sprite with its mask, or an atlas
    #[command(disable_help_flag = true)]
    View {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// List, set or restore the x_offs and y_offs of PNG files
    Offsets(offsets::Flags),
    /// Draw a capture, with no game
    #[command(disable_help_flag = true)]
    Replay {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// List the draws of a capture that cover a pixel, or that do not show
    Explain(captures::Question),
    /// Say how two captures differ, and exit with 1 if they do. Needs no GPU
    Diff {
        first: PathBuf,
        second: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print twinframe.glsl, the file that shaders include
    Include,
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| match error.downcast::<clap::Error>() {
        Ok(usage) => usage.exit(),
        Err(error) => {
            report("error", error);
            ExitCode::FAILURE
        }
    })
}

fn run(command: Command) -> GameResult<ExitCode> {
    let text = match command {
        Command::Info { file, json, root } => info::describe(&file, root.as_deref(), json)?,
        Command::View { words } => return view::run(words),
        Command::Offsets(flags) => offsets::run(flags)?,
        Command::Replay { words } => return captures::replay(words),
        Command::Explain(question) => captures::explain(question)?,
        Command::Diff { first, second, json } => return captures::diff(&first, &second, json),
        Command::Include => Shader::INCLUDE_SOURCE.into(),
    };
    print(&text).map(|()| ExitCode::SUCCESS)
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    known.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_model(path: &Path) -> bool {
    has_extension(path, &["gltf", "glb", "obj"])
}

/// TexturePacker ends its JSON with `.txt` for some engines.
fn is_atlas(path: &Path) -> bool {
    has_extension(path, &["json", "xml", "txt"])
}

fn load_model(path: &Path, root: Option<&Path>) -> twinframe::Result<ModelData> {
    root.map_or_else(|| ModelData::load(path), |root| ModelData::load_within(path, root))
}

/// Prints its warnings too, since there is no logger until an application runs.
fn load_atlas(path: &Path, root: Option<&Path>) -> twinframe::Result<AtlasData> {
    let atlas =
        root.map_or_else(|| AtlasData::load(path), |it| AtlasData::load_within(path, it))?;
    atlas.warnings().iter().for_each(warn);
    Ok(atlas)
}

fn warn(warning: impl Display) {
    report("warning", warning);
}

/// If standard error is closed, there is nowhere left to say so.
fn report(level: &str, message: impl Display) {
    io::stderr().write_all(format!("{level}: {}\n", printable(message)).as_bytes()).ok();
}

/// An error that exits with code 2.
fn wrong_usage(message: &str) -> Box<dyn std::error::Error> {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).into()
}

fn print(text: &str) -> GameResult {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
