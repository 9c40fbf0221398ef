//! The egui example.

use libtest_mimic::Trial;
use twinframe::{App, GameTest};

use crate::egui_example::Workshop;
use crate::support::*;
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        egui_hears_clicks_and_keys_in_their_order,
        egui_is_drawn_in_its_own_colours_over_the_scene
    ]
}

fn start(size: &str) -> GameTest<Workshop> {
    App::new("egui").test(&["--validate", "--size", size], Workshop::new)
}

fn egui_hears_clicks_and_keys_in_their_order() {
    let mut test = start("320x200");
    // A click is over within one frame, and so are two keys.
    test.play("2 move 20,61\n3 down mouse-left\n3 up mouse-left\n4 move 150,38");
    test.play("0 down mouse-left\n1 up mouse-left\n3 down home\n3 down delete\n4 type Élan's")
        .run(2)
        .exit();
    assert!(test.reported::<bool>("balls"));
    assert_eq!(test.reported::<String>("name"), "Élan's ring");
}

fn egui_is_drawn_in_its_own_colours_over_the_scene() {
    let picture = start("400x300").run(3).picture();
    let [r, g, b, _] = egui::Visuals::dark().panel_fill.to_array();
    assert_eq!(rgb(&picture, 2, 150), [r, g, b]);
    assert_eq!(rgb(&picture, 398, 2), [0x2b, 0x3a, 0x55]);
    // The colour button, whose colour is the ring's.
    assert!((0..300).any(|y| rgb(&picture, 28, y) == [242, 193, 78]));
}
