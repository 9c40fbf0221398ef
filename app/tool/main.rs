//! `twinframe`: describes and shows the files that the library reads.

mod captures;
mod company;
mod image_viewer;
mod info;
mod model_viewer;
mod offsets;
mod view;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use twinframe::{GameResult, Shader};

/// Describes and shows the files that Twinframe reads
#[derive(Parser)]
#[command(name = "twinframe", version)]
enum Command {
    /// Describe a model, an image or a capture. Needs no GPU
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a model with an orbit camera, or a sprite with its mask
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
            eprintln!("error: {}", plain(&error.to_string()));
            ExitCode::FAILURE
        }
    })
}

fn run(command: Command) -> GameResult<ExitCode> {
    let text = match command {
        Command::Info { file, json } => info::describe(&file, json)?,
        Command::View { words } => return view::run(words),
        Command::Offsets(flags) => offsets::run(flags)?,
        Command::Replay { words } => return captures::replay(words),
        Command::Explain(question) => captures::explain(question)?,
        Command::Diff { first, second, json } => return captures::diff(&first, &second, json),
        Command::Include => Shader::INCLUDE_SOURCE.into(),
    };
    print(&text).map(|()| ExitCode::SUCCESS)
}

/// Any other file is taken to be an image.
fn is_model(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["gltf", "glb", "obj"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Text from a file, with nothing that a terminal would obey.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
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
