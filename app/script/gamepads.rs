//! The lines of an input script that are for gamepads.

use crate::GamepadButton;
use crate::platform::{MAX_GAMEPADS, PadInput, RawInput};

/// `None` if the line is not one of them. `action` is in lower case.
pub(super) fn parse(action: &str, words: &[&str]) -> Option<Result<Vec<RawInput>, String>> {
    let (name, values) = words.split_first()?;
    let name = name.to_lowercase().replace(['-', '_'], "");
    let rest = name.strip_prefix("pad")?;
    let part = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let number = Some(&rest[..rest.len() - part.len()])
        .filter(|it| !it.is_empty())
        .map_or(Ok(1), str::parse);
    let Some(number) = number.ok().filter(|it| (1..=MAX_GAMEPADS).contains(it)) else {
        return Some(Err(format!("gamepads are numbered from 1 to {MAX_GAMEPADS}")));
    };
    let values = values.iter().map(|it| it.parse().ok().filter(|it| (-1.0..=1.0).contains(it)));
    let inputs =
        values.collect::<Option<Vec<f32>>>().and_then(|values| inputs(action, part, &values));
    let wrong = || {
        let names =
            Vec::from_iter(GamepadButton::ALL.iter().map(|it| format!("{it:?}"))).join(", ");
        format!(
            "expected `down pad-BUTTON`, `up pad-BUTTON`, `move pad-left-stick X,Y`, `move pad-left-trigger AMOUNT`, `plug pad` \
             or `unplug pad`, with numbers from -1 to 1. The buttons are {names}"
        )
    };
    Some(
        inputs
            .map(|all| all.into_iter().map(|it| RawInput::Gamepad(number - 1, it)).collect())
            .ok_or_else(wrong),
    )
}

fn inputs(action: &str, part: &str, values: &[f32]) -> Option<Vec<PadInput>> {
    let button =
        GamepadButton::ALL.iter().copied().find(|it| format!("{it:?}").eq_ignore_ascii_case(part));
    let axis = button.and_then(|button| {
        use GamepadButton::{LeftStick, LeftTrigger, RightStick, RightTrigger};
        [(LeftStick, 0), (RightStick, 2), (LeftTrigger, 4), (RightTrigger, 5)]
            .into_iter()
            .find(|it| it.0 == button)
            .map(|it| it.1)
    });
    // A trigger is a button and an axis at once.
    let pull = |axis, amount: f32| {
        Some(vec![PadInput::Axis(axis, amount), PadInput::Button(button?, amount >= 0.75)])
    };
    match (action, axis, values) {
        ("plug", ..) if part.is_empty() && values.is_empty() => Some(vec![PadInput::Connected]),
        ("unplug", ..) if part.is_empty() && values.is_empty() => {
            Some(vec![PadInput::Disconnected])
        }
        ("down" | "up", Some(axis @ 4..), []) => {
            pull(axis, if action == "down" { 1.0 } else { 0.0 })
        }
        ("down" | "up", _, []) => Some(vec![PadInput::Button(button?, action == "down")]),
        ("move", Some(axis @ 4..), &[amount]) if amount >= 0.0 => pull(axis, amount),
        ("move", Some(axis @ ..4), &[x, y]) => {
            Some(vec![PadInput::Axis(axis, x), PadInput::Axis(axis + 1, y)])
        }
        _ => None,
    }
}
