//! Which files a model may name, and how they are found.

use serde_json::json;

use super::gltf::{buffer, square, textured};
use super::obj::CORNERS;
use super::*;

const MODEL: &str = "game/models/m.gltf";

/// A folder with a private file that would pass for the square's buffer.
fn disk() -> Folder {
    let folder = Folder::new();
    folder.write("private/notes.bin", buffer());
    folder.png("private/photo.png", &[RED]);
    folder.write("private/m.mtl", "newmtl m\nKd 1 0 0");
    folder.write("game/models/data.bin", buffer());
    folder
}

fn with_buffer(uri: &str) -> String {
    square(&[("buffers/0/uri", json!(uri))]).to_string()
}

/// A glTF and an OBJ that each name one picture.
fn with_picture(folder: &Folder, name: &str) -> [std::path::PathBuf; 2] {
    folder.write("game/models/m.mtl", format!("newmtl m\nmap_Kd {name}"));
    [
        folder.write(MODEL, square(&textured(name)).to_string()),
        folder.write("game/models/m.obj", format!("mtllib m.mtl\n{CORNERS}usemtl m\nf 1 2 3")),
    ]
}

#[test]
fn a_buffer_outside_the_folder_needs_a_wider_root() {
    let folder = disk();
    folder.write("game/beside.bin", buffer());
    let absolute = folder.path("private/notes.bin").display().to_string();
    for uri in [
        "../beside.bin",
        "../../private/notes.bin",
        r"..\..\PRIVATE\Notes.bin",
        "%2e%2E%2f..%2Fprivate/notes.bin",
        &absolute,
        &format!("file://{absolute}"),
    ] {
        let refusal = folder.refusal(MODEL, with_buffer(uri));
        assert!(refusal.contains("is outside") && refusal.contains("load_within"), "{refusal}");
        assert!(ModelData::load_within(folder.path(MODEL), folder.path("game/models")).is_err());
        let model = ModelData::load_within(folder.path(MODEL), folder.path("")).unwrap();
        assert_eq!(model.bounds(), [[0.0; 3], [1.0, 1.0, 0.0]], "{uri}");
    }
}

#[test]
fn a_picture_or_an_mtl_may_be_in_the_parent_folder_and_no_further() {
    let folder = disk();
    folder.png("game/textures/wood.png", &[GREEN]);
    for path in with_picture(&folder, "../textures/wood.png") {
        assert_eq!(ModelData::load(path).unwrap().textures()[0].bytes(), [0, 255, 0, 255]);
    }
    let absolute = folder.path("private/photo.png").display().to_string();
    for name in ["../../private/photo.png", &absolute] {
        for path in with_picture(&folder, name) {
            let model = ModelData::load(&path).unwrap();
            assert_warning(&model, "is outside");
            assert!(model.textures().is_empty());
            let model = ModelData::load_within(path, folder.path("")).unwrap();
            assert_eq!(model.textures()[0].bytes(), [255, 0, 0, 255]);
        }
    }
    let obj = format!("mtllib ../../private/m.mtl\n{CORNERS}usemtl m\nf 1 2 3");
    assert_warning(&folder.load("game/models/m.obj", obj), "is outside");
}

#[test]
fn an_mtl_in_the_parent_folder_reaches_no_further_than_its_model() {
    let folder = disk();
    folder.write("game/m.mtl", "newmtl m\nmap_Kd ../private/photo.png");
    let obj = format!("mtllib ../m.mtl\n{CORNERS}usemtl m\nf 1 2 3");
    assert_warning(&folder.load("game/models/m.obj", obj), "is outside");
}

#[cfg(unix)]
#[test]
fn a_link_is_held_to_the_folder_by_where_it_leads() {
    let folder = disk();
    for (link, target) in [
        ("file.bin", "private/notes.bin"),
        ("folder", "private"),
        ("inside.bin", "game/models/data.bin"),
    ] {
        let link = folder.path("game/models").join(link);
        std::os::unix::fs::symlink(folder.path(target), link).unwrap();
    }
    for uri in ["file.bin", "FILE.BIN", "folder/notes.bin", "folder/../private/notes.bin"] {
        assert!(folder.refusal(MODEL, with_buffer(uri)).contains("is outside"), "{uri}");
    }
    assert!(!folder.refusal(MODEL, with_buffer("C:/art/file.bin")).is_empty());
    for path in with_picture(&folder, "folder/photo.png") {
        assert_warning(&ModelData::load(path).unwrap(), "is outside");
    }
    assert_eq!(folder.load(MODEL, with_buffer("inside.bin")).count(Topology::Triangles), 2);
}

#[test]
fn a_file_that_does_not_parse_shows_none_of_its_bytes() {
    let folder = disk();
    let notes = "hunter2 hunter2\nKd hunter2\nmap_Kd hunter2.png\no hunter2\n".repeat(9);
    for name in ["../notes.txt", "../notes.png", "../notes.tga"] {
        folder.write(&format!("game/models/{name}"), &notes);
        let as_mtl = format!("mtllib {name}\n{CORNERS}usemtl m\nf 1 2 3");
        let as_mtl = folder.write("game/models/other.obj", as_mtl);
        for path in with_picture(&folder, name).into_iter().chain([as_mtl]) {
            let model = ModelData::load(path).unwrap();
            assert!(matches!(model.warnings(), [only] if !only.contains("hunter")), "{name}");
            assert!(model.textures().is_empty());
        }
    }
}

#[test]
fn a_near_name_is_offered_only_from_a_folder_that_may_be_read() {
    let folder = disk();
    assert!(folder.refusal(MODEL, with_buffer("date.bin")).contains("did you mean data.bin?"));
    let refusal = folder.refusal(MODEL, with_buffer("../../private/note.bin"));
    assert!(refusal.contains("not found") && !refusal.contains("notes"), "{refusal}");
}

#[test]
fn only_an_absolute_path_is_guessed_by_its_last_part_and_that_is_said() {
    let folder = disk();
    folder.png("game/models/albedo.png", &[BLUE]);
    for path in with_picture(&folder, "textures/wood/albedo.png") {
        let model = ModelData::load(path).unwrap();
        assert_warning(&model, "not found");
        assert!(model.textures().is_empty());
    }
    for name in [r"C:\Users\Art\albedo.png", "/home/art/albedo.png"] {
        for path in with_picture(&folder, name) {
            let model = ModelData::load(path).unwrap();
            assert_warning(&model, "is an absolute path");
            assert_eq!(model.textures()[0].bytes(), [0, 0, 255, 255]);
        }
    }
}
