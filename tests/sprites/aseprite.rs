//! Aseprite's sheets, with each of its export options.

use serde_json::{Value, json};
use twinframe::AtlasData;

use super::atlases::{frames, played, with_cells};
use super::*;

fn tag(name: &str, from: u32, to: u32) -> Value {
    json!({"name": name, "from": from, "to": to, "direction": "forward"})
}

fn load(frames: Value, meta: Value) -> twinframe::Result<AtlasData> {
    let text = json!({"frames": frames, "meta": meta}).to_string();
    AtlasData::load(with_cells().write("s.json", text))
}

/// The names are separated by commas, and end in `.aseprite`.
fn document_frames(names: &str) -> Value {
    let names = Vec::from_iter(names.split(", ").map(|name| format!("{name}.aseprite")));
    frames(0, &Vec::from_iter(names.iter().map(String::as_str)))
}

/// Checks every animation of a sheet, and its cells.
#[track_caller]
fn check(frames: Value, tags: &[Value], expected: &[(&str, &[i32])]) -> AtlasData {
    let atlas = load(frames, json!({"frameTags": tags})).unwrap();
    let cells = Vec::from_iter(atlas.animations().iter().map(|it| played(&atlas, &it.name)));
    let found = atlas.animations().iter().zip(&cells).map(|(it, cells)| (&*it.name, &cells[..]));
    assert_eq!(Vec::from_iter(found), expected);
    atlas
}

#[test]
fn a_tag_plays_those_of_its_frames_that_were_exported() {
    let tags = [tag("idle", 0, 3), tag("jump", 4, 5)];
    let part = check(document_frames("h 4, h 5"), &tags, &[("jump", &[0, 1])]);
    assert!(part.warnings()[0].contains("\"idle\" is left out"));
    check(document_frames("h #jump 0, h #jump 1"), &tags, &[("jump", &[0, 1])]);

    check(document_frames("h 0, h 2, h 3"), &[tag("blink", 0, 3)], &[("blink", &[0, 1, 2])]);
    let (tags, expected) = ([tag("a", 0, 1), tag("b", 2, 3)], [("a", &[0][..]), ("b", &[1, 2])]);
    check(document_frames("h 0, h 2, h 3, h 4"), &tags, &expected);
    check(document_frames("h 1, h 2, h 3"), &tags, &expected);
    check(frames(0, &["0", "2", "3"]), &tags, &expected);
}

#[test]
fn names_that_count_in_another_way_leave_tags_to_count_in_order() {
    let (tags, expected) = ([tag("x", 0, 1), tag("y", 2, 3)], [("x", &[0, 1][..]), ("y", &[2, 3])]);
    for names in [
        &["h 1.ase", "h 2.ase", "h 3.ase", "h 4.ase"][..],
        &["f001", "f002", "f003", "f004", "f005"],
        &["f10", "f20", "f30", "f40"],
        &["a_0", "a_1", "b_0", "b_1"],
        &["a_0", "a_1", "b_0", "b_1", "c_0"],
        &["a_0", "b_1", "c_2", "d_3"],
        &["x_1", "x_2", "y_1", "y_2"],
        &["up", "down", "left", "right"],
    ] {
        check(frames(0, names), &tags, &expected);
    }
}

#[test]
fn split_tags_play_their_own_frames_though_they_overlap_or_leave_gaps() {
    check(
        document_frames("h #all 0, h #all 1, h #all 2, h #end 0, h #end 1, h #hurt 2"),
        &[tag("all", 2, 4), tag("end", 3, 4), tag("hurt 2", 7, 7)],
        &[("all", &[0, 1, 2]), ("end", &[3, 4]), ("hurt 2", &[5])],
    );
    // The tags are not split here: the title only happens to be one of them.
    check(
        document_frames("walk 0, walk 1, walk 2"),
        &[tag("walk", 0, 1), tag("stop", 2, 2)],
        &[("walk", &[0, 1]), ("stop", &[2])],
    );
}

#[test]
fn split_layers_and_joined_documents_each_have_their_tags() {
    let tags = [tag("idle", 0, 0), tag("walk", 1, 2)];
    let expected = [
        ("idle", &[0][..]),
        ("idle (body)", &[0]),
        ("walk", &[1, 2]),
        ("walk (body)", &[1, 2]),
        ("walk (hat)", &[3, 4]),
    ];
    for names in [
        "h (body) 0, h (body) 1, h (body) 2, h (hat) 1, h (hat) 2",
        "h (body) #idle, h (body) #walk 0, h (body) #walk 1, h (hat) #walk 0, h (hat) #walk 1",
    ] {
        check(document_frames(names), &tags, &expected);
    }
    check(frames(0, &["body_0", "body_1", "body_2", "hat_1", "hat_2"]), &tags, &expected);
    check(
        document_frames("cat 0, cat 1, dog 0, dog 1, dog 2"),
        &[tag("purr", 0, 1), tag("bark", 0, 2)],
        &[
            ("purr", &[0, 1]),
            ("purr (cat)", &[0, 1]),
            ("bark", &[2, 3, 4]),
            ("bark (dog)", &[2, 3, 4]),
        ],
    );
}

#[test]
fn joined_documents_may_share_a_split_tags_name() {
    let frames =
        document_frames("cat #run 0, cat #run 1, dog #sit, dog #run 0, dog #run 1, dog #run 2");
    let tags = [tag("run", 0, 1), tag("sit", 0, 0), tag("run", 1, 3)];
    let atlas = load(frames.clone(), json!({"frameTags": tags})).unwrap();
    let cells = ["run (cat)", "sit", "run (dog)"].map(|name| played(&atlas, name));
    assert_eq!(cells, [&[0, 1][..], &[2], &[3, 4, 5]]);

    let tags = [tag("cat:run", 0, 1), tag("dog:sit", 0, 0), tag("dog:run", 1, 3)];
    check(frames, &tags, &[("cat:run", &[0, 1]), ("dog:sit", &[2]), ("dog:run", &[3, 4, 5])]);
}

#[test]
fn a_tag_plays_in_its_direction_as_many_times_as_it_says() {
    let sheet = |direction: &str, repeat: Value| {
        let tag =
            json!({"name": "t", "from": 0.0, "to": "2", "direction": direction, "repeat": repeat});
        load(document_frames("h 0, h 1, h 2"), json!({"frameTags": [tag]}))
    };
    for (direction, repeat, cells, loops) in [
        ("PINGPONG", json!(null), &[0, 1, 2, 1][..], true),
        ("Reverse", json!("0"), &[2, 1, 0], true),
        ("forward", json!(2), &[0, 1, 2, 0, 1, 2], false),
        ("pingpong", json!("1"), &[0, 1, 2], false),
        ("ping-pong", json!("2"), &[0, 1, 2, 1, 0], false),
        ("pingpong_reverse", json!("3"), &[2, 1, 0, 1, 2, 1, 0], false),
    ] {
        let atlas = sheet(direction, repeat).unwrap();
        assert_eq!((&played(&atlas, "t")[..], atlas.animations()[0].loops), (cells, loops));
    }
    assert!(sheet("sideways", json!(1)).unwrap_err().to_string().contains("\"sideways\""));
    assert!(sheet("forward", json!(2_000_000)).unwrap_err().to_string().contains("more than"));

    let mut stage = Stage::new();
    let atlas = Atlas::upload(&stage.resources, sheet("forward", json!("1")).unwrap()).unwrap();
    let fall = atlas.animation("t", 0.1).unwrap();
    let picture = stage.smooth(|frame| frame.draw_sprite(fall.frame(0.35).at([0.0; 2])));
    assert_eq!(rgb(&picture, 0, 0)[0], 40);
}

#[test]
fn a_slices_pivot_holds_from_its_key_to_the_next() {
    let key = |frame, x, side| {
        let bounds = json!({"x": x, "y": 4, "w": side, "h": side});
        json!({"frame": frame, "bounds": bounds, "pivot": {"x": 1, "y": 3}})
    };
    let slices = json!([
        {"name": "hand", "keys": [key(0, 7, 1)]},
        {"name": "Pivot", "keys": [key(1, 2, 4), key(4, 5, 4), key(6, 0, 0)]},
    ]);
    let atlas = load(document_frames("h 0, h 1, h 3, h 5, h 6"), json!({"slices": slices}));
    let pivots = Vec::from_iter(atlas.unwrap().frames().iter().map(|it| it.pivot));
    assert_eq!(pivots, [None, Some([3.0, 7.0]), Some([3.0, 7.0]), Some([6.0, 7.0]), None]);
}

#[test]
fn inner_padding_and_a_split_grid_do_not_move_a_frame() {
    let frame = |[x, y, w, h]: [u32; 4], side: u32| {
        json!({
            "frame": {"x": 8, "y": 0, "w": 8, "h": 8}, "duration": 100,
            "spriteSourceSize": {"x": x, "y": y, "w": w, "h": h}, "sourceSize": {"w": side, "h": side},
        })
    };
    let atlas = load(json!([frame([1, 3, 4, 4], 16), frame([16, 8, 8, 8], 8)]), json!({})).unwrap();
    assert_eq!(
        Vec::from_iter(atlas.frames().iter().map(|it| (it.region, it.trim))),
        [(Region::new(10, 2, 4, 4), [1, 3]), (Region::new(8, 0, 8, 8), [0, 0])]
    );
}
