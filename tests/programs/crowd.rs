//! The crowd example.

use libtest_mimic::Trial;

use crate::crowd_example::{Crowd, app};
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![a_crowd_moves_in_few_commands_and_a_click_picks_a_character]
}

fn a_crowd_moves_in_few_commands_and_a_click_picks_a_character() {
    let start =
        |count| app().test(&["--validate", "--size", "160x120", "--count", count], Crowd::new);
    let mut many = start("200");
    assert!(many.run(1).picture() != many.run(5).picture());
    // The ground and the crowd, and each of them in the depth pass.
    assert!((2..=4).contains(&many.stats().vulkan_draw_commands));

    let mut one = start("1");
    for (place, chosen) in [("80,45", Some(0)), ("10,45", None)] {
        one.play(&format!("0 move {place}\n1 down mouse-left\n2 up mouse-left")).run(3);
        assert_eq!(one.game().chosen, chosen);
    }
}
