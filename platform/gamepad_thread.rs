//! Reads real gamepads through gilrs. It has a thread of its own, so that a button wakes a loop that sleeps.

use std::sync::{Arc, Weak};
use std::time::Duration;

use gilrs::ev::filter::{Filter, Jitter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, GilrsBuilder};
use parking_lot::Mutex;

use super::gamepad::{GamepadButton, MAX_GAMEPADS, PadInput};
use super::input_queue::{Inputs, RawInput};

/// How soon after the game the thread ends.
const PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct GamepadThread(Arc<Mutex<Vec<RawInput>>>);

impl GamepadThread {
    /// `wake` is called after each event. Where gamepads cannot be read, there is a warning and the game goes on.
    pub fn start(wake: impl Fn() + Send + 'static) -> Self {
        let events = Arc::default();
        let shared = Arc::downgrade(&events);
        let warn = |error: &dyn std::fmt::Display| log::warn!("gamepads cannot be read: {error}");
        let thread = std::thread::Builder::new().name("gamepads".into());
        thread
            .spawn(move || read(&shared, wake).unwrap_or_else(|it| warn(&it)))
            .map_or_else(|it| warn(&it), drop);
        Self(events)
    }

    pub fn deliver(&self, inputs: &mut Inputs) {
        self.0.lock().drain(..).for_each(|it| inputs.push(it));
    }
}

fn read(events: &Weak<Mutex<Vec<RawInput>>>, wake: impl Fn()) -> Result<(), String> {
    // The dead zone is applied later, where a game can choose it.
    let builder = GilrsBuilder::new()
        .with_default_filters(false)
        .with_force_feedback(false)
        .set_update_state(false);
    let (mut gilrs, mut numbers) =
        (builder.build().map_err(|it| it.to_string())?, Numbers::default());
    let mut send = |id: gilrs::GamepadId, input| {
        if let Some((number, events)) = numbers.of(id.into(), input).zip(events.upgrade()) {
            events.lock().push(RawInput::Gamepad(number, input));
            wake();
        }
    };
    gilrs.gamepads().for_each(|(id, _)| send(id, PadInput::Connected));
    while events.strong_count() > 0 {
        let event = gilrs.next_event_blocking(Some(PATIENCE));
        if let Some(event) =
            event.filter_ev(&axis_dpad_to_button, &mut gilrs).filter_ev(&Jitter::new(), &mut gilrs)
        {
            gilrs.update(&event);
            translate(event.event).into_iter().for_each(|it| send(event.id, it));
        }
    }
    Ok(())
}

/// Which of gilrs's gamepads has each number, and whether it is plugged in.
#[derive(Default)]
struct Numbers([Option<(usize, bool)>; MAX_GAMEPADS]);

impl Numbers {
    /// One that comes back has its old number, unless another has taken it. A new one has the lowest that is free.
    fn of(&mut self, id: usize, input: PadInput) -> Option<usize> {
        let known = self.0.iter().position(|it| it.is_some_and(|it| it.0 == id));
        let number = known.or_else(|| self.0.iter().position(|it| it.is_none_or(|it| !it.1)))?;
        self.0[number] = Some((id, input != PadInput::Disconnected));
        Some(number)
    }
}

fn translate(event: EventType) -> Option<PadInput> {
    Some(match event {
        EventType::Connected => PadInput::Connected,
        EventType::Disconnected => PadInput::Disconnected,
        EventType::ButtonPressed(it, _) => PadInput::Button(button(it)?, true),
        EventType::ButtonReleased(it, _) => PadInput::Button(button(it)?, false),
        EventType::AxisChanged(Axis::LeftStickX, value, _) => PadInput::Axis(0, value),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => PadInput::Axis(1, -value),
        EventType::AxisChanged(Axis::RightStickX, value, _) => PadInput::Axis(2, value),
        EventType::AxisChanged(Axis::RightStickY, value, _) => PadInput::Axis(3, -value),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => PadInput::Axis(4, value),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => PadInput::Axis(5, value),
        _ => return None,
    })
}

fn button(button: Button) -> Option<GamepadButton> {
    Some(match button {
        Button::South => GamepadButton::South,
        Button::East => GamepadButton::East,
        Button::West => GamepadButton::West,
        Button::North => GamepadButton::North,
        Button::DPadUp => GamepadButton::Up,
        Button::DPadDown => GamepadButton::Down,
        Button::DPadLeft => GamepadButton::Left,
        Button::DPadRight => GamepadButton::Right,
        Button::LeftTrigger => GamepadButton::LeftShoulder,
        Button::RightTrigger => GamepadButton::RightShoulder,
        Button::LeftTrigger2 => GamepadButton::LeftTrigger,
        Button::RightTrigger2 => GamepadButton::RightTrigger,
        Button::LeftThumb => GamepadButton::LeftStick,
        Button::RightThumb => GamepadButton::RightStick,
        Button::Start => GamepadButton::Start,
        Button::Select => GamepadButton::Select,
        Button::Mode => GamepadButton::Guide,
        Button::C | Button::Z | Button::Unknown => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use PadInput::{Connected, Disconnected};

    #[test]
    fn a_gamepad_keeps_its_number_and_a_new_one_takes_the_lowest_that_is_free() {
        let mut numbers = Numbers::default();
        let events = [
            (7, Connected),
            (9, Connected),
            (7, Disconnected),
            (9, Disconnected),
            (9, Connected),
            (4, Connected),
            (7, Connected),
        ];
        assert_eq!(events.map(|(id, it)| numbers.of(id, it).unwrap()), [0, 1, 0, 1, 1, 0, 2]);
        assert_eq!((20..30).filter_map(|id| numbers.of(id, Connected)).count(), MAX_GAMEPADS - 3);
    }
}
