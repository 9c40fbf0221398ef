//! `twinframe`: describes and shows the files that the library reads.

mod info;
mod viewer;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use twinframe::{GameResult, Shader};

/// Describes and shows the files that Twinframe reads
#[derive(Parser)]
#[command(name = "twinframe", version)]
enum Command {
    /// Describe a glTF, GLB or OBJ file. Needs no GPU
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Show a glTF, GLB or OBJ file, with an orbit camera
    #[command(disable_help_flag = true)]
    View {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<OsString>,
    },
    /// Print twinframe.glsl, the file that shaders include
    Include,
}

fn main() -> ExitCode {
    let text = match Command::parse() {
        Command::Info { file, json } => info::describe(&file, json),
        Command::View { words } => return viewer::run(words),
        Command::Include => Ok(Shader::INCLUDE_FILE.into()),
    };
    match text.and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn print(text: &str) -> GameResult {
    match io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
