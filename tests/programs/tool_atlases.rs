//! `twinframe info` and `view`, on atlases, and how the tool prints what files say.

use std::path::PathBuf;

use libtest_mimic::Trial;
use serde_json::json;
use twinframe::Size;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        info_describes_an_atlas_with_no_driver,
        view_puts_a_sprites_pivot_or_corner_in_the_middle,
        view_plays_or_holds_an_animation,
        view_shows_all_of_an_atlas_side_by_side,
        the_tool_names_a_missing_sprite_and_wrong_atlas_flags,
        root_widens_where_an_atlas_or_a_model_may_reach,
        names_from_a_file_stay_text_however_long,
        a_closed_pipe_is_no_panic,
    ]
}

const COLORS: [[u8; 3]; 3] = [RED, GREEN, BLUE];

/// Three frames of 2x2: red, green, and blue with a pivot. Its tag plays them once, backwards.
fn atlas(folder: &Folder, file: &str, picture: &str, name: &str) -> PathBuf {
    let row = COLORS.map(|[r, g, b]| [r, g, b, 255].repeat(2)).concat();
    folder.write("s.png", png_file(6, &row.repeat(2), &[], [&[]; 2]));
    let mut frames = [0, 1, 2].map(|n| {
        let frame = json!({"x": 2 * n, "y": 0, "w": 2, "h": 2});
        json!({"filename": format!("{name} {n}"), "frame": frame, "duration": 250})
    });
    frames[2]["pivot"] = json!({"x": 0.5, "y": 1});
    let tags = json!([{"name": "fall", "from": 0, "to": 2, "direction": "reverse", "repeat": "1"}]);
    let meta = json!({"image": picture, "frameTags": tags});
    folder.write(file, json!({"frames": frames, "meta": meta}).to_string())
}

fn view(flags: &str, more: &[&str]) -> twinframe::Image {
    let folder = Folder::new();
    let mut command = tool(&format!("view --headless --background 000000 {flags}"));
    screenshot(command.args(more).arg(atlas(&folder, "a.json", "s.png", "h")))
}

fn info_describes_an_atlas_with_no_driver() {
    let folder = Folder::new();
    let path = atlas(&folder, "a.json", "s.png", "h");
    let info = run(tool("info --json").arg(&path).env("VK_ICD_FILENAMES", "none")).json();
    assert_eq!(
        ["kind", "sprites", "warnings"].map(|key| &info[key]),
        [&json!("atlas"), &json!(3), &json!([])]
    );
    let sprites = ["h 2", "h 1", "h 0"];
    assert_eq!(
        info["animations"],
        json!([{"name": "fall", "frames": 3, "seconds": 0.75, "loops": false, "sprites": sprites}])
    );
    assert_eq!(info["frames"][2]["pivot"], json!([1.0, 2.0]));
    let text = run(tool("info").arg(&path)).succeeded();
    assert!(text.contains("sprite h 2: 2x2, from 2x2 at (4, 0) of picture 0, pivot 1,2, 0.25 s"));
    assert!(text.ends_with("animation fall: 0.75 s, plays once: h 2, h 1, h 0"), "{text}");
}

fn view_puts_a_sprites_pivot_or_corner_in_the_middle() {
    assert_picture(&view("--size 11x9 --sprite", &["h 1"]), patch([5, 4, 7, 6], GREEN));
    assert_picture(&view("--size 11x9 --sprite", &["h 2"]), patch([4, 2, 6, 4], BLUE));
    let fitted = view("--sprite", &["h 2"]);
    assert_eq!(fitted.size(), Size::new(2, 4));
    assert_picture(&fitted, patch([0, 0, 2, 2], BLUE));
}

fn view_plays_or_holds_an_animation() {
    for (flags, place, color) in [
        ("", [3, 2, 5, 4], BLUE),
        ("--frames 20", [4, 4, 6, 6], GREEN),
        ("--frames 20 --time 0.1", [3, 2, 5, 4], BLUE),
        ("--time 0.8", [4, 4, 6, 6], RED),
    ] {
        let picture = view(&format!("--size 8x8 --animation fall {flags}"), &[]);
        assert_picture(&picture, patch(place, color));
    }
}

fn view_shows_all_of_an_atlas_side_by_side() {
    let picture = view("", &[]);
    let pixels = picture.bytes().as_chunks::<4>().0;
    assert_eq!(COLORS.map(|color| pixels.iter().filter(|it| it[..3] == color).count()), [4; 3]);
}

fn the_tool_names_a_missing_sprite_and_wrong_atlas_flags() {
    let folder = Folder::new();
    let path = atlas(&folder, "a.json", "s.png", "h");
    for (flags, code, cause) in [
        ("--sprite cat", 1, "a.json: there is nothing called \"cat\""),
        ("--animation cat", 1, "a.json: there is nothing called \"cat\""),
        ("--sprite h --animation fall", 2, "not both"),
        ("--time 1", 2, "--time needs --animation"),
        ("--animation fall --time NaN", 2, "a number of seconds"),
    ] {
        run(tool(&format!("view --headless {flags}")).arg(&path)).failed(code, cause);
    }
    run(tool("view --headless --sprite h").arg(folder.path("s.png"))).failed(2, "for an atlas");
}

fn root_widens_where_an_atlas_or_a_model_may_reach() {
    let folder = Folder::new();
    let path = atlas(&folder, "game/atlases/a.json", "../../s.png", "h");
    for command in ["info", "view --headless"] {
        run(tool(command).arg(&path)).failed(1, "--root FOLDER");
        run(tool(command).arg(&path).arg("--root").arg(folder.path(""))).succeeded();
    }

    folder.write("game/models/a.mtl", "newmtl a\nmap_Kd ../../s.png");
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1";
    let model = folder.write("game/models/a.obj", obj);
    let within = |words| run(tool(words).arg(&model).arg("--root").arg(folder.path("")));
    assert_eq!(run(tool("info --json").arg(&model)).json()["textures"], 0);
    assert_eq!(within("info --json").json()["textures"], 1);
    assert!(!within("view --headless").errors.contains("--root"));
}

fn names_from_a_file_stay_text_however_long() {
    let (folder, long) = (Folder::new(), "n".repeat(65_536));
    let (name, shown) = (format!("\u{1b}[2J\n{long}"), format!("\\u{{1b}}[2J\\n{long}"));
    // The picture is missing, which is a warning with `s.png` beside it, and an error without.
    let warned = run(tool("info").arg(atlas(&folder, "s.json", &name, &name)));
    assert!(warned.errors.contains(&shown) && warned.errors.lines().count() == 1);
    assert!(warned.succeeded().contains(&format!("sprite {shown} 0: ")));
    let refused = run(tool("info").arg(atlas(&folder, "a.json", &name, &name)));
    assert!(!refused.errors.contains('\u{1b}') && refused.errors.lines().count() == 1);
    refused.failed(1, &shown);
}

fn a_closed_pipe_is_no_panic() {
    let folder = Folder::new();
    for (file, code) in [("s.json", 0), ("a.json", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut info = tool("info");
        info.arg(atlas(&folder, file, "gone.png", "h"));
        let status = info.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(code));
    }
}
