//! The platformer example, and gamepads as scripts press them.

use libtest_mimic::Trial;
use twinframe::prelude::*;
use twinframe::{GameTest, Gamepad, InputEvent};

use crate::platformer_example::{Platformer, app};
use crate::trials;

pub fn tests() -> Vec<Trial> {
    trials![
        a_gamepad_wins_the_platformer_and_the_menu_has_three_scripts,
        gamepads_are_plugged_pressed_and_unplugged_by_a_script,
        a_stick_has_a_round_dead_zone,
    ]
}

fn a_gamepad_wins_the_platformer_and_the_menu_has_three_scripts() {
    let mut game = app().test(&["--validate", "--size", "320x180"], Platformer::new);
    game.play("0 down pad-down\n1 up pad-down");
    let menus = [(); 3].map(|()| game.play("0 down pad-south\n1 up pad-south").picture());
    let words = |picture: &Image| {
        Vec::from_iter(
            (45..90)
                .flat_map(|y| (100..220).map(move |x| (x, y)))
                .map(|(x, y)| picture.pixel(x, y)),
        )
    };
    assert!((0..3).all(|n| words(&menus[n]) != words(&menus[(n + 1) % 3])));

    let mut game = app().test(&["--no-gpu"], Platformer::new);
    let jumps = [28, 156, 200, 416, 468, 568, 652]
        .map(|it| format!("{it} down pad-south\n{} up pad-south\n", it + 26));
    game.play(&format!("0 down pad-start\n0 move pad-left-stick 1,0\n{}", jumps.concat()));
    assert!(!game.reported::<bool>("won"));
    assert!(game.run(60).reported::<bool>("won") && game.reported::<usize>("coins") > 0);
}

#[derive(Default)]
struct Listener {
    pads: Vec<Vec<Gamepad>>,
    events: Vec<String>,
}

impl Game for Listener {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let input = ctx.input();
        self.pads.push([&[input.gamepad()], input.gamepads()].concat());
        self.events.extend(input.events().iter().filter_map(|it| match it {
            InputEvent::GamepadConnected { number, .. } => Some(format!("+{number}")),
            InputEvent::GamepadDisconnected { number, .. } => Some(format!("-{number}")),
            InputEvent::GamepadDown { number, button, .. } => Some(format!("{number} {button:?}")),
            InputEvent::GamepadUp { number, button, .. } => Some(format!("{number} /{button:?}")),
            _ => None,
        }));
        Ok(())
    }

    fn submit(&mut self, _: &Context, _: &mut Frame) -> GameResult {
        Ok(())
    }
}

fn listen(script: &str) -> GameTest<Listener> {
    let mut test = App::new("Listener").test(&["--no-gpu"], |_| Ok(Listener::default()));
    test.play(script);
    test
}

fn gamepads_are_plugged_pressed_and_unplugged_by_a_script() {
    let taps = "0 down pad-south\n0 up pad-south\n0 down pad-south\n";
    let test = listen(&format!(
        "{taps}2 plug PAD2\n3 down pad2-left_trigger\n3 move pad2-right-stick 0,-1\n4 unplug pad2"
    ));
    let Listener { pads, events } = test.game();
    assert_eq!(
        events,
        &["+0", "0 South", "0 /South", "0 South", "+1", "1 LeftTrigger", "1 /LeftTrigger", "-1"]
    );
    // Two presses in one frame are seen in two steps.
    assert_eq!(
        Vec::from_iter(pads.iter().map(|it| it[0].was_pressed(GamepadButton::South))),
        [true, true, false, false, false]
    );
    let [[any, first, second], [_, _, gone]] =
        [3, 4].map(|step| <[Gamepad; 3]>::try_from(&pads[step][..]).unwrap());
    assert!(
        any.is_down(GamepadButton::South)
            && any.is_down(GamepadButton::LeftTrigger)
            && !second.is_down(GamepadButton::South)
    );
    assert_eq!(
        [any.right_stick(), first.right_stick(), second.triggers()],
        [[0.0, -1.0], [0.0; 2], [1.0, 0.0]]
    );
    assert!(
        !gone.is_connected()
            && gone.was_released(GamepadButton::LeftTrigger)
            && gone.right_stick() == [0.0; 2]
    );
}

fn a_stick_has_a_round_dead_zone() {
    let test = listen(
        "0 move pad-left-stick 0.1,-0.15\n1 move pad-left-stick 0.36,0.48\n2 move pad-left-stick 1,1",
    );
    let pads = &test.game().pads;
    let seen = [pads[0][0], pads[1][0], pads[2][0], pads[0][0].with_dead_zone(0.0)]
        .map(|it| it.left_stick().map(|it| (100.0 * it).round()));
    assert_eq!(seen, [[0.0, 0.0], [30.0, 40.0], [71.0, 71.0], [10.0, -15.0]]);
}
