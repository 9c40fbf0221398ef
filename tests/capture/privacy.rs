//! What a capture leaves out, since it may go to a bug tracker.

use twinframe::prelude::*;
use twinframe::{Capture, Replay};

use crate::support::*;
use crate::{captured, replayed};

/// The file's contents, which follow a header of 32 bytes.
fn contents(capture: &Capture) -> Vec<u8> {
    let folder = Folder::new();
    capture.save(folder.path("a.tfcap")).unwrap();
    miniz_oxide::inflate::decompress_to_vec(&std::fs::read(folder.path("a.tfcap")).unwrap()[32..])
        .unwrap()
}

#[cfg(feature = "text")]
#[test]
fn only_the_letters_that_the_frame_draws_are_kept() {
    let [after_password, fresh] = ["QWXZ#7", ""].map(|earlier| {
        let mut stage = Stage::new();
        let font = Font::built_in(&stage.resources);
        let mut queue = DrawQueue::new();
        queue.draw_text(font.text("in", 20.0).at([0.0, 30.0]));
        let frozen = queue.freeze(&stage.resources).unwrap();
        stage.picture(|frame, _, _| {
            frame.draw_text(font.text("Log", 20.0));
            frame.draw_text(font.text(earlier, 20.0));
        });
        let (capture, picture) = captured(&mut stage, |frame, _, _| {
            frame.draw_text(font.text("Log", 20.0));
            frame.draw_frozen(&frozen);
        });
        assert!(
            replayed(&capture)[0] == picture && picture.bytes().chunks(4).any(|it| it[0] == 255)
        );
        contents(&capture)
    });
    assert!(after_password == fresh);
}

#[test]
fn no_absolute_path_is_kept() {
    let (mut stage, folder) = (Stage::new(), Folder::new());
    let picture = folder.write("private/ship.png", png_file(1, &[255; 4], &[], [&[], &[]]));
    let ship = Sprite::load(&stage.resources, &picture).unwrap();
    // With -g, the code holds the paths of its source and of the include file.
    let body = "layout(location = 0) out vec4 pixel; void main() { pixel = vec4(0, 1, 0, 1); }";
    let shader =
        Shader::load(folder.write("private/green.spv", spirv("green.frag", body, &["-g"])));
    let green = stage.effect(EffectData::vertex_color().fragment_shader(shader.unwrap()));
    let mesh =
        MeshData::rectangle(1.0, 1.0, Color::RED).label(&format!("hull of {}", picture.display()));
    let mesh = stage.mesh(mesh);
    let (capture, picture) = captured(&mut stage, |frame, _, _| {
        frame.draw(&mesh, &green, Transform::IDENTITY);
        frame.draw_sprite(ship.at([0.0; 2]));
    });

    let text = String::from_utf8_lossy(&contents(&capture)).into_owned();
    let temporary = std::env::temp_dir().join("");
    for private in ["private", temporary.to_str().unwrap(), env!("CARGO_MANIFEST_DIR")] {
        assert!(!text.contains(private), "{private}");
    }
    assert!(["ship.png", "hull of ship.png", "green.spv"].iter().all(|it| text.contains(it)));
    let mut replay = Replay::new(&stage.resources, &capture).unwrap();
    assert!(
        stage.picture(|frame, _, _| replay.draw(frame)) == picture && middle(&picture) == GREEN
    );
}
