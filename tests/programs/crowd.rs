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
    let shirt = |it: &[u8]| it[0] > it[1].saturating_add(60);
    let pixels = Vec::from_iter(
        (0..).zip(one.run(1).picture().bytes().chunks(4)).filter(|it| shirt(it.1)).map(|it| it.0),
    );
    let chest = pixels[pixels.len() / 2];
    let row = pixels.iter().filter(|&it| it / 160 == chest / 160);
    let x = row.clone().map(|it| it % 160).sum::<usize>() / row.count();
    for (place, chosen) in [(format!("{x},{}", chest / 160), Some(0)), ("10,45".into(), None)] {
        one.play(&format!("0 move {place}\n1 down mouse-left\n2 up mouse-left")).run(3);
        assert_eq!(one.game().chosen, chosen);
    }
}
