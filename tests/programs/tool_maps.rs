//! `twinframe info` and `view`, on Tiled maps.

use std::path::PathBuf;

use libtest_mimic::Trial;
use serde_json::{Value, json};
use twinframe::Size;

use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![info_describes_a_map, view_shows_a_map_on_a_canvas_that_fits_it]
}

/// A red and a green tile, under a half-clear layer with parallax that has a red one. Its tile set is in another folder.
fn map(folder: &Folder) -> PathBuf {
    folder.write("art/Tiles.png", png_file(2, &[255, 0, 0, 255, 0, 255, 0, 255], &[], [&[]; 2]));
    let set = r#"<tileset name="two" tilewidth="1" tileheight="1" tilecount="2" columns="2"><image source="tiles.png" width="2" height="1"/></tileset>"#;
    folder.write("art/set.tsx", set);
    let layer = |more, tiles| {
        format!(
            r#"<layer name="a &quot;b&quot;" width="3" height="1" {more}><data encoding="csv">{tiles}</data></layer>"#
        )
    };
    let map = format!(
        r#"<map version="1.10" orientation="orthogonal" width="3" height="1" tilewidth="1" tileheight="1">
        <tileset firstgid="1" source="..\art\set.tsx"/>{}<group parallaxx="0.1">{}<objectgroup><object id="4" name="door" x="0.1">
        <properties><property name="to" value="cellar"/></properties></object></objectgroup></group></map>"#,
        layer("", "1,2,0"),
        layer("opacity=\"0.5\"", "0,1,0"),
    );
    folder.write("maps/a.tmx", format!("\u{feff}{}", map.replace('\n', "\r\n")))
}

fn info_describes_a_map() {
    let folder = Folder::new();
    let info: Value =
        serde_json::from_slice(&tool("info --json").arg(map(&folder)).output().unwrap().stdout)
            .unwrap();
    assert_eq!(
        json!(["kind", "width", "height", "layers", "objects"].map(|it| &info[it])),
        json!(["map", 3, 1, 3, 1])
    );
    let door = &info["layer_list"][2]["objects"][0];
    assert_eq!(
        json!([info["layer_list"][0]["name"], door["position"][0], door["properties"]]),
        json!(["a \"b\"", 0.1, {"to": "cellar"}])
    );

    std::fs::remove_file(folder.path("art/set.tsx")).unwrap();
    let output = tool("info").arg(folder.path("maps/a.tmx")).output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("set.tsx")
    );
}

fn view_shows_a_map_on_a_canvas_that_fits_it() {
    let folder = Folder::new();
    let picture = screenshot(tool("view --headless --background 0000ff").arg(map(&folder)));
    assert_eq!(picture.size(), Size::new(3, 1));
    assert_picture(&picture, |x, _| [RED, [128, 128, 0], BLUE][x as usize]);
}
