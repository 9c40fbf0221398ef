//! Model and image files: public ones, and small ones that the tests write.

mod animation;
mod background;
mod extensions;
mod gltf;
mod images;
mod mtl;
mod named_files;
mod obj;
mod open;
mod packed;
mod picking;
mod posing;
mod public;
mod public_poses;
mod scale;
#[path = "../support/mod.rs"]
mod support;

use support::*;
use twinframe::prelude::*;

impl Folder {
    /// A PNG of one column of opaque pixels, from the top.
    fn png(&self, name: &str, column: &[[u8; 3]]) {
        let bytes = Vec::from_iter(column.iter().flat_map(|&[r, g, b]| [r, g, b, 255]));
        Image::new([1, column.len() as u32], bytes)
            .unwrap()
            .save_png(self.write(name, ""))
            .unwrap();
    }

    fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> ModelData {
        ModelData::load(self.write(name, contents)).unwrap()
    }

    /// Why it does not load. The error must name the file.
    #[track_caller]
    fn refusal(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let written = self.write(name, contents);
        match ModelData::load(&written) {
            Err(twinframe::Error::File { path, cause, .. }) if path == written => cause,
            other => panic!("{other:?}"),
        }
    }
}

/// It has one warning, which says this.
#[track_caller]
fn assert_warning(model: &ModelData, cause: &str) {
    assert!(matches!(model.warnings(), [only] if only.contains(cause)), "{:?}", model.warnings());
}

/// The model through the default camera, by this light.
fn picture_by(stage: &mut Stage, data: ModelData, light: Light) -> Image {
    let model = stage.resources.model(data).unwrap();
    stage.picture(|frame, _, _| {
        frame.add_light(light);
        frame.draw_model(&model, Transform::IDENTITY);
    })
}

/// The same in its own colours.
fn picture(stage: &mut Stage, data: ModelData) -> Image {
    picture_by(stage, data, Light::ambient(Color::WHITE, 1.0))
}
