//! The game Lamplighter can be won and lost, and looks as it should.

use libtest_mimic::Trial;
use twinframe::GameTest;
use twinframe::prelude::*;

use crate::lamplighter_example::{Shared, app, start};
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![a_script_wins_it, standing_still_loses_it_and_clicks_give_oil_and_light_a_beacon]
}

fn game(flags: &str) -> GameTest<StateStack<Shared>> {
    app().test(&Vec::from_iter(flags.split(' ')), start)
}

fn state(game: &GameTest<StateStack<Shared>>) -> (String, usize) {
    (game.reported("outcome"), game.reported("lit"))
}

fn a_script_wins_it() {
    let mut game = game("--no-gpu --virtual-fps 10");
    game.play(include_str!("../../examples/lamplighter/win.txt"));
    assert_eq!(state(&game), ("won".into(), 5));
    // The menu has come, and its first choice starts again.
    game.play("0 down enter").run(2);
    assert_eq!(state(&game), ("playing".into(), 0));
}

fn standing_still_loses_it_and_clicks_give_oil_and_light_a_beacon() {
    let mut game = game("--no-gpu --size 640x360 --lit 0 --virtual-fps 4");
    game.play("0 down w\n7 up w").run(2);
    let before = game.reported::<f32>("torch");
    game.play("0 move 417,200\n1 down mouse-left\n2 up mouse-left");
    assert!(game.reported::<f32>("torch") > before && state(&game).1 == 0);
    game.play("0 move 395,150\n1 down mouse-left\n2 up mouse-left").run(4 * 17);
    assert_eq!(state(&game), ("playing".into(), 1));
    assert_eq!(state(game.run(4 * 2)), ("lost".into(), 1));
}
