//! `twinframe`: describes and shows the files that the library reads.

mod atlas_info;
mod atlas_viewer;
mod background;
mod captures;
mod clip_panel;
mod common;
mod company_colors;
mod compare;
mod doctor;
mod doctor_scenes;
mod image_viewer;
mod info;
mod map_info;
mod map_viewer;
mod model_lighting;
mod model_viewer;
mod offsets;
mod replay;
mod texture_viewer;
mod view;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::common::{ROOT_HELP, print, report};
use clap::Parser;
use twinframe::{GameResult, Shader, SurfaceShader, printable};

/// Describes and shows the files that Twinframe reads
#[derive(Parser)]
#[command(name = "twinframe", version)]
enum Command {
    /// Describe a model, an image, a texture, an atlas, a map or a capture. Needs no GPU
    Info {
        file: PathBuf,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
        #[arg(long, value_name = "FOLDER", help = ROOT_HELP)]
        root: Option<PathBuf>,
        /// Of a capture with several frames, this one, from 0. The default is the last
        #[arg(long, value_name = "N")]
        frame: Option<usize>,
    },
    /// Show a model with an orbit camera, a sprite with its mask, a texture, an atlas or a map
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
    Explain(captures::ExplainArgs),
    /// Say how two captures, or two frames of one, differ, and exit with 1 if they do. Needs no GPU
    Diff(captures::DiffArgs),
    /// Say how many pixels of two pictures differ, and exit with 1 if any does. Needs no GPU
    Compare(compare::Flags),
    /// List the GPUs, and check that the chosen one draws correctly. Paste its output into a bug report
    Doctor(doctor::Flags),
    /// Print a file that shaders include, or the shader of materials
    Include {
        #[arg(default_value = "twinframe.glsl", value_parser = ["twinframe.glsl", "twinframe_shading.glsl", "material.frag"])]
        name: String,
    },
    /// Compile a surface shader with all its variants, for a game that ships with no compiler. Needs glslc
    Compile {
        file: PathBuf,
        /// The compiled file [default: FILE, ending in .tfsurface]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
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
        Command::Info { file, json, root, frame } => {
            info::describe(&file, (root.as_deref(), frame), json)?
        }
        Command::View { words } => return view::run(words),
        Command::Offsets(flags) => offsets::run(flags)?,
        Command::Replay { words } => return replay::replay(words),
        Command::Explain(args) => captures::explain(args)?,
        Command::Diff(args) => return Ok(like_diff(captures::diff(args))),
        Command::Compare(flags) => return Ok(like_diff(compare::run(flags))),
        Command::Doctor(flags) => return doctor::run(&flags),
        Command::Include { name } => Shader::library_source(&name).unwrap_or_default(),
        Command::Compile { file, output } => {
            let output = output.unwrap_or_else(|| file.with_extension("tfsurface"));
            SurfaceShader::compile(&file, &output)?;
            format!("Wrote {}\n", printable(output.display()))
        }
    };
    print(&text).map(|()| ExitCode::SUCCESS)
}

/// The exit code of a comparison: 1 for a difference, and 2 for trouble.
fn like_diff(differs: GameResult<bool>) -> ExitCode {
    let fail = |error: Box<dyn std::error::Error>| match error.downcast::<clap::Error>() {
        Ok(usage) => _ = usage.print(),
        Err(error) => report("error", error),
    };
    ExitCode::from(differs.map_err(fail).map_or(2, u8::from))
}
