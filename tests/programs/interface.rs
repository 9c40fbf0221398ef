//! The egui example.

use libtest_mimic::Trial;

use crate::game_loop::play_fixture;
use crate::process::*;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        egui_hears_clicks_and_keys_in_their_order,
        egui_is_drawn_in_its_own_colours_over_the_scene
    ]
}

fn egui_hears_clicks_and_keys_in_their_order() {
    // A click is over within one frame, and so are two keys.
    let checkbox = "2 move 20,61\n3 down mouse-left\n3 up mouse-left\n4 move 150,38";
    let field = "5 down mouse-left\n6 up mouse-left\n8 down home\n8 down delete";
    let script = format!("{checkbox}\n{field}");
    let said = play_fixture("egui", "--size 320x200 --frames 11 --json", &script).json();
    assert_eq!(said, serde_json::json!({"balls": true, "name": " ring"}));
}

fn egui_is_drawn_in_its_own_colours_over_the_scene() {
    let picture = screenshot(&mut fixture("egui", "--headless --size 400x300 --frames 3"));
    let [r, g, b, _] = egui::Visuals::dark().panel_fill.to_array();
    assert_eq!(rgb(&picture, 2, 150), [r, g, b]);
    assert_eq!(rgb(&picture, 398, 2), [0x2b, 0x3a, 0x55]);
    // The colour button, whose colour is the ring's.
    assert!((0..300).any(|y| rgb(&picture, 28, y) == [242, 193, 78]));
}
