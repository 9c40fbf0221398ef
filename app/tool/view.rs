//! `twinframe view`: its flags, and which viewer a file gets.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use twinframe::Capture;
use twinframe::prelude::*;

use crate::company::Company;
use crate::image_viewer::{self, Hex, TileSize};
use crate::{is_model, model_viewer, wrong_usage};

pub fn run(words: Vec<OsString>) -> GameResult<ExitCode> {
    let app = App::new("Shows a model with an orbit camera, or a sprite at 1:1 with its mask")
        .command_line(["twinframe view".into()].into_iter().chain(words))
        .path_argument("file", "A model (.gltf, .glb, .obj) or an image")
        .option::<f32>(
            "yaw",
            "DEGREES",
            "Model: how far to the right the camera starts [default: 20]",
        )
        .option::<f32>("pitch", "DEGREES", "Model: how far above it starts [default: 20]")
        .option::<Hex>("background", "RRGGBB", "The colour behind it")
        .option::<Company>("company", "NAME", "Image: colour its mask for a company, such as red")
        .switch("keep-brightness", "Image: recolour at the brightness of its own pixels")
        .option::<TileSize>("tile", "WxH", "Image: cut it into tiles of this size")
        .option::<u32>("spacing", "N", "With --tile: the pixels between tiles")
        .option::<u32>("margin", "N", "With --tile: the pixels before the first tile")
        .option::<usize>("index", "I", "With --tile: the tile to show, from 0 by rows");

    Ok(match app.peek::<PathBuf>("file") {
        Some(path) if is_model(&path) => {
            let app = app.config(Config::default().samples(4));
            app.run(|ctx| model_viewer::Viewer::new(ctx, &path, ModelData::load(&path)?))
        }
        Some(path) if Capture::is_capture_file(&path) => {
            return Err(wrong_usage("this is a capture; show it with `twinframe replay`"));
        }
        Some(path) => image_viewer::run(app, &path)?,
        // All that is left to do is to print the help, the report or what is wrong.
        None => app.run(|_| Ok(|_: &Context, _: &mut Frame| Ok(()))),
    })
}
