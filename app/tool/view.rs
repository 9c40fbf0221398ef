//! `twinframe view`: its flags, and which viewer a file gets.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use twinframe::Capture;
use twinframe::prelude::*;

use crate::background::Hex;
use crate::common::{
    ROOT_HELP, Seconds, is_atlas, is_map, is_model, load_atlas, load_map, load_model, wrong_usage,
};
use crate::company_colors::Company;
use crate::image_viewer::{self, TileSize};
use crate::model_lighting::{Stops, ToneMapName};
use crate::model_viewer::{self, FieldOfView, Point};
use crate::{atlas_viewer, map_viewer, texture_viewer};

pub fn run(words: Vec<OsString>) -> GameResult<ExitCode> {
    let app = App::new("Shows a model with an orbit camera, or a sprite, a texture, an atlas or a map at 1:1")
        .command_line(["twinframe view".into()].into_iter().chain(words))
        .path_argument("file", "A model (.gltf, .glb, .obj), an atlas (.json, .xml), a Tiled map (.tmx), a texture (KTX2, DDS, HDR, EXR) or an image")
        .option::<PathBuf>("root", "FOLDER", ROOT_HELP)
        .option::<f32>(
            "yaw",
            "DEGREES",
            "Model: how far to the right the camera starts [default: 20]",
        )
        .option::<f32>("pitch", "DEGREES", "Model: how far above it starts [default: 20]")
        .option::<Point>("eye", "X,Y,Z", "Model: where the camera starts, in the model's units")
        .option::<Point>("look-at", "X,Y,Z", "Model: the point that it looks at [default: the model's middle]")
        .option::<FieldOfView>("fov", "DEGREES", "Model: the angle from the bottom of the view to its top")
        .option::<PathBuf>("environment", "SKY", "Model: light it with this panorama or cube map alone, with shadows and occlusion")
        .switch("lights", "Model: light it with its own lights")
        .option::<ToneMapName>("tone-map", "NAME", "Model: none, neutral, aces or agx [default: neutral, with the other flags of light]")
        .option::<Stops>("exposure", "STOPS", "Model: each doubles the light")
        .option::<Hex>("background", "RRGGBB", "The colour behind it")
        .option::<Company>("company", "NAME", "Image: colour its mask for a company, such as red")
        .switch("keep-brightness", "Image: recolour at the brightness of its own pixels")
        .option::<TileSize>("tile", "WxH", "Image: cut it into tiles of this size")
        .option::<u32>("spacing", "N", "With --tile: the pixels between tiles")
        .option::<u32>("margin", "N", "With --tile: the pixels before the first tile")
        .option::<usize>("index", "I", "With --tile: the tile to show, from 0 by rows")
        .option::<u32>("level", "N", "Texture: the mip level to show, from 0")
        .option::<u32>("layer", "N", "Texture: the layer, face or slice to show, from 0")
        .option::<String>("sprite", "NAME", "Atlas: show this sprite, with its pivot in the middle")
        .option::<String>("animation", "NAME", "Atlas or model: play this animation. A model's may be given by its number, from 0")
        .option::<Seconds>("time", "SECONDS", "With --animation, or a map: hold it at this time");

    let root = app.peek::<PathBuf>("root");
    let [is_for_atlas, is_animated] =
        ["sprite", "animation"].map(|it| app.peek::<String>(it).is_some());
    if app.peek::<Seconds>("time").is_some()
        && !is_animated
        && !app.peek::<PathBuf>("file").is_some_and(|it| is_map(&it))
    {
        return Err(wrong_usage("--time needs --animation NAME"));
    }
    let has_angles = ["yaw", "pitch"].iter().any(|it| app.peek::<f32>(it).is_some());
    let [has_eye, has_target] = ["eye", "look-at"].map(|it| app.peek::<Point>(it).is_some());
    if has_eye && has_angles {
        return Err(wrong_usage("give --eye, or --yaw and --pitch, not both"));
    }
    let is_for_model =
        has_angles || has_eye || has_target || app.peek::<FieldOfView>("fov").is_some();
    let is_lit = app.peek::<PathBuf>("environment").is_some()
        || app.peek::<bool>("lights") == Some(true)
        || app.peek::<ToneMapName>("tone-map").is_some()
        || app.peek::<Stops>("exposure").is_some();
    let is_for_image =
        app.peek::<Company>("company").is_some() || app.peek::<TileSize>("tile").is_some();
    let is_for_texture = ["level", "layer"].iter().any(|it| app.peek::<u32>(it).is_some());
    let file = app.peek::<PathBuf>("file");
    let is_texture = file.as_ref().is_some_and(TextureData::is_texture_file);
    Ok(match file {
        // A file that is not there is reported as that.
        Some(path) if is_for_texture && !is_texture && path.exists() => {
            return Err(wrong_usage(
                "--level and --layer are for a texture (KTX2, DDS, HDR or EXR)",
            ));
        }
        Some(path) if is_for_model && !is_model(&path) => {
            return Err(wrong_usage(
                "--eye, --look-at, --fov, --yaw and --pitch are for a model (.gltf, .glb or .obj)",
            ));
        }
        Some(path) if is_lit && !is_model(&path) => {
            return Err(wrong_usage(
                "--environment, --lights, --tone-map and --exposure are for a model (.gltf, .glb or .obj)",
            ));
        }
        Some(path)
            if is_for_image
                && (is_texture || is_model(&path) || is_atlas(&path) || is_map(&path)) =>
        {
            return Err(wrong_usage("--company and --tile are for an image"));
        }
        Some(path) if is_texture && !is_for_atlas && !is_animated => {
            texture_viewer::run(app, &path)?
        }
        Some(path) if is_atlas(&path) => {
            atlas_viewer::run(app, &path, load_atlas(&path, root.as_deref())?)?
        }
        Some(path) if is_for_atlas || is_animated && !is_model(&path) => {
            return Err(wrong_usage(
                "--sprite and --animation are for an atlas (.json or .xml), and --animation for a model too",
            ));
        }
        Some(path) if is_map(&path) => {
            map_viewer::run(app, &path, load_map(&path, root.as_deref())?)
        }
        Some(path) if is_model(&path) => {
            let app = app.config(Config::default().samples(4));
            app.run(|ctx| {
                model_viewer::Viewer::new(ctx, &path, load_model(&path, root.as_deref())?)
            })
        }
        Some(path) if Capture::is_capture_file(&path) => {
            return Err(wrong_usage("this is a capture; show it with `twinframe replay`"));
        }
        Some(path) => image_viewer::run(app, &path)?,
        // All that is left to do is to print the help, the report or what is wrong.
        None => app.run(|_| Ok(|_: &Context, _: &mut Frame| Ok(()))),
    })
}
