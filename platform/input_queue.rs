//! Turns a stream of events into what one step, or one frame, sees of them.
//!
//! Steps and frames run at different rates, so each has a queue of its own that gets every event.
//! A press waits in the queue until a step comes for it, and is gone by the step after.

use std::collections::VecDeque;
use std::path::PathBuf;

use super::gamepad::{Gamepad, PadInput};
use super::input::{Input, InputEvent, Preedit};
use super::keys::{Buttons, Key, MouseButton};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RawInput {
    Press(Buttons),
    /// Found to be down when the window got the focus, which is not a press.
    HeldOnFocus(Buttons),
    Repeat(Buttons),
    Release(Buttons),
    /// From now on, the layout calls the first key by the name of the second.
    Rename(Key, Key),
    Text(char),
    /// Typed by a repeat of this key.
    RepeatedText(Buttons, char),
    Preedit(Preedit),
    FileDropped(PathBuf),
    MouseAt([f32; 2]),
    Wheel([f32; 2]),
    Motion([f32; 2]),
    Gamepad(usize, PadInput),
}

#[derive(Clone, Default)]
struct Queue {
    seen: Input,
    waiting: VecDeque<RawInput>,
    /// Held since before the last hand-over or the start of text input, and so not repeating.
    inherited: Buttons,
    /// The position that is seen stays behind this for as long as a click is seen.
    cursor: [f32; 2],
}

impl Queue {
    fn advance(&mut self) {
        self.seen.forget_changes();
        self.seen.mouse_position = self.cursor;
        while self.waiting.front().is_some_and(|event| !self.must_wait(event))
            && let Some(event) = self.waiting.pop_front()
        {
            self.apply(event);
        }
    }

    /// A second press of one key is left for next time, so that both are seen. So is a second click in
    /// another place.
    fn must_wait(&self, event: &RawInput) -> bool {
        let (pressed, released) = match *event {
            RawInput::Press(buttons) => (buttons & !self.seen.down, 0),
            RawInput::Release(buttons) => (0, buttons & self.seen.down),
            RawInput::Gamepad(number, input) => {
                return self.seen.gamepads.get(number).is_some_and(|it| it.is_pressed_again(input));
            }
            _ => (0, 0),
        };
        pressed & self.seen.pressed != 0
            || has_mouse_button(pressed | released) && self.cursor != self.seen.mouse_position
    }

    fn apply(&mut self, event: RawInput) {
        let (input, position) = (&mut self.seen, self.cursor);
        let repeating = input.down & !self.inherited;
        let add = |sum: &mut [f32; 2], [x, y]: [f32; 2]| *sum = [sum[0] + x, sum[1] + y];
        match event {
            RawInput::Press(buttons) => {
                let pressed = buttons & !input.down;
                (input.down, input.pressed) = (input.down | pressed, input.pressed | pressed);
                for key in Key::among(pressed) {
                    input
                        .events
                        .push(InputEvent::KeyDown { key, layout_key: input.layout_key(key) });
                }
                let clicks = MouseButton::among(pressed);
                input
                    .events
                    .extend(clicks.map(|button| InputEvent::MouseDown { button, position }));
            }
            RawInput::HeldOnFocus(button) => input.down |= button,
            RawInput::Repeat(button) => {
                input.repeated |= button & repeating;
                for key in Key::among(button & repeating) {
                    input
                        .events
                        .push(InputEvent::KeyRepeat { key, layout_key: input.layout_key(key) });
                }
            }
            RawInput::Release(buttons) => {
                let released = buttons & input.down;
                (input.down, input.released) = (input.down & !released, input.released | released);
                self.inherited &= !buttons;
                for key in Key::among(released) {
                    input.events.push(InputEvent::KeyUp { key, layout_key: input.layout_key(key) });
                }
                let clicks = MouseButton::among(released);
                input.events.extend(clicks.map(|button| InputEvent::MouseUp { button, position }));
            }
            RawInput::Rename(key, name) => {
                input.renamed.retain(|it| it.0 != key);
                input.renamed.extend((name != key).then_some((key, name)));
            }
            RawInput::RepeatedText(key, _) if key & repeating == 0 => {}
            RawInput::Text(character) | RawInput::RepeatedText(_, character) => {
                input.text.push(character);
                input.events.push(InputEvent::Text { character });
            }
            RawInput::Preedit(preedit) if preedit == input.preedit => {}
            RawInput::Preedit(preedit) => {
                input.preedit.clone_from(&preedit);
                input.events.push(InputEvent::Preedit { preedit });
            }
            RawInput::FileDropped(path) => input.events.push(InputEvent::FileDropped { path }),
            RawInput::MouseAt(position) => {
                self.cursor = position;
                if !has_mouse_button(input.pressed | input.released) {
                    input.mouse_position = position;
                }
                input.events.push(InputEvent::MouseMoved { position });
            }
            RawInput::Wheel(turn) => {
                add(&mut input.wheel, turn);
                input.events.push(InputEvent::Wheel { notches: turn });
            }
            RawInput::Motion(motion) => add(&mut input.mouse_motion, motion),
            RawInput::Gamepad(number, change) => {
                input.gamepads.resize(input.gamepads.len().max(number + 1), Gamepad::default());
                let pad = &mut input.gamepads[number];
                let (was_connected, moved) = (pad.is_connected(), pad.apply(change));
                input.events.extend(
                    (!was_connected && pad.is_connected())
                        .then_some(InputEvent::GamepadConnected { number }),
                );
                input.events.extend(moved.map(|(button, is_down)| match is_down {
                    true => InputEvent::GamepadDown { number, button },
                    false => InputEvent::GamepadUp { number, button },
                }));
                input.events.extend(
                    (was_connected && !pad.is_connected())
                        .then_some(InputEvent::GamepadDisconnected { number }),
                );
            }
        }
    }
}

fn has_mouse_button(set: Buttons) -> bool {
    MouseButton::among(set).next().is_some()
}

/// The steps' view of the input and the frames', and which of them is current.
#[derive(Default)]
pub(crate) struct Inputs {
    step: Queue,
    frame: Queue,
    in_step: bool,
    /// Never released.
    held: Buttons,
    /// For those who get no input. Its cursor stays where it was when they lost it.
    pub muted: Input,
    takes_text: bool,
}

impl Inputs {
    pub fn push(&mut self, event: RawInput) {
        let event = match event {
            RawInput::Release(buttons) => RawInput::Release(buttons & !self.held),
            other => other,
        };
        self.step.waiting.push_back(event.clone());
        self.frame.waiting.push_back(event);
    }

    /// Presses the key, for good.
    pub fn hold(&mut self, key: Key) {
        self.held |= key.button();
        self.push(RawInput::Press(key.button()));
    }

    pub fn begin_step(&mut self) {
        self.step.advance();
        self.in_step = true;
    }

    pub fn begin_frame(&mut self) {
        self.frame.advance();
        self.in_step = false;
    }

    /// Gives the input to someone else, who hears no more of what this step has seen. A key that
    /// it saw go down is not down again until it is pressed again. One held from earlier
    /// stays down, and stops repeating.
    pub fn hand_over(&mut self) {
        let seen = &mut self.step.seen;
        seen.down &= !seen.pressed | self.held;
        seen.gamepads.iter_mut().for_each(Gamepad::hand_over);
        self.step.inherited = seen.down;
        seen.forget_changes();
        self.muted.mouse_position = seen.mouse_position;
        self.frame = self.step.clone();
    }

    /// When text input starts, what was typed before is left out, and keys that are held stop repeating.
    pub fn set_takes_text(&mut self, takes_text: bool) {
        if std::mem::replace(&mut self.takes_text, takes_text) == takes_text {
            return;
        }
        if !takes_text {
            self.push(RawInput::Preedit(Preedit::default()));
        } else {
            let Self { step, frame, .. } = self;
            step.seen.text.clear();
            step.seen.events.retain(|it| !matches!(it, InputEvent::Text { .. }));
            step.inherited |= step.seen.down;
            frame.inherited |= step.seen.down;
            // The frame has yet to see so many of the events that the steps have had.
            let mut behind = 0..frame.waiting.len().saturating_sub(step.waiting.len());
            frame.waiting.retain(|it| behind.next().is_none() || !matches!(it, RawInput::Text(_)));
        }
    }

    /// Whether there are events that no step has seen.
    pub fn awaits_step(&self) -> bool {
        !self.step.waiting.is_empty()
    }

    /// Whether another step or frame would see nothing new, and nothing held.
    pub fn is_at_rest(&self) -> bool {
        [&self.step, &self.frame].iter().all(|Queue { seen, waiting, cursor, .. }| {
            waiting.is_empty()
                && seen.down | seen.pressed == 0
                && *cursor == seen.mouse_position
                && seen.gamepads.iter().all(Gamepad::is_at_rest)
        })
    }

    pub fn current(&self) -> &Input {
        if self.in_step { &self.step.seen } else { &self.frame.seen }
    }
}

#[cfg(test)]
mod tests {
    use super::RawInput::{
        HeldOnFocus, Motion, MouseAt, Press, Release, Rename, Repeat, RepeatedText, Text, Wheel,
    };
    use super::*;

    fn step_after<'a>(inputs: &'a mut Inputs, events: &[RawInput]) -> &'a Input {
        events.iter().for_each(|event| inputs.push(event.clone()));
        inputs.begin_step();
        inputs.current()
    }

    #[test]
    fn every_press_is_seen_once_by_steps_and_once_by_frames_at_any_mix_of_rates() {
        let mut rng = fastrand::Rng::with_seed(8);
        let keys = [Key::A, Key::Space, Key::Left];
        let mut inputs = Inputs::default();
        let (mut made, mut by_steps, mut by_frames) = ([0; 3], [0; 3], [0; 3]);
        let mut down = [false; 3];
        let count = |seen: &mut [u32; 3], input: &Input| {
            (0..3).for_each(|n| seen[n] += u32::from(input.was_pressed(keys[n])));
        };
        for frame in 0..3000 {
            // The last frames are quiet, so that the queues run dry.
            for _ in 0..if frame < 2900 { rng.u32(..6) } else { 0 } {
                let n = rng.usize(..3);
                down[n] = !down[n];
                made[n] += u32::from(down[n]);
                inputs.push(if down[n] {
                    Press(keys[n].button())
                } else {
                    Release(keys[n].button())
                });
            }
            for _ in 0..rng.u32(..4) {
                count(&mut by_steps, step_after(&mut inputs, &[]));
            }
            inputs.begin_frame();
            count(&mut by_frames, inputs.current());
        }
        assert_eq!((by_steps, by_frames), (made, made));
    }

    #[test]
    fn a_tap_within_one_step_is_pressed_down_and_released_for_that_step_only() {
        let mut inputs = Inputs::default();
        let states = |i: &Input| [i.was_pressed(Key::A), i.is_down(Key::A), i.was_released(Key::A)];
        let tap = [Press(Key::A.button()), Release(Key::A.button())];
        assert_eq!(states(step_after(&mut inputs, &tap)), [true; 3]);
        assert_eq!(states(step_after(&mut inputs, &[])), [false; 3]);
    }

    #[test]
    fn events_within_a_step_keep_their_order() {
        use InputEvent::{KeyDown, KeyRepeat, KeyUp, MouseDown, MouseMoved, MouseUp};
        let (key, button) = (Key::RightSuper, MouseButton::Forward);
        let raw = [
            Press(key.button()),
            Text('é'),
            Repeat(key.button()),
            MouseAt([1.0, 2.0]),
            Press(button.buttons()),
            Release(Buttons::MAX),
        ];
        let expected = [
            KeyDown { key, layout_key: key },
            InputEvent::Text { character: 'é' },
            KeyRepeat { key, layout_key: key },
            MouseMoved { position: [1.0, 2.0] },
            MouseDown { button, position: [1.0, 2.0] },
            KeyUp { key, layout_key: key },
            MouseUp { button, position: [1.0, 2.0] },
        ];
        let mut inputs = Inputs::default();
        assert_eq!(step_after(&mut inputs, &raw).events(), expected);
        assert_eq!(step_after(&mut inputs, &[Release(key.button())]).events(), []);
    }

    #[test]
    fn each_press_and_release_is_seen_where_it_happened() {
        let (mut rng, mut inputs) = (fastrand::Rng::with_seed(16), Inputs::default());
        let buttons = [MouseButton::Left, MouseButton::Right];
        let (mut made, mut seen) = ([const { Vec::new() }; 4], [const { Vec::new() }; 4]);
        let (mut down, mut cursor) = ([false; 2], [0.0; 2]);
        for step in 0..2000 {
            for _ in 0..if step < 1000 { rng.u32(..4) } else { 0 } {
                let n = rng.usize(..2);
                down[n] = !down[n];
                made[2 * n + usize::from(down[n])].push(cursor);
                inputs.push(if down[n] { Press } else { Release }(buttons[n].buttons()));
                cursor = [rng.f32(), rng.f32()];
                inputs.push(MouseAt(cursor));
            }
            let input = step_after(&mut inputs, &[]);
            for (n, button) in buttons.into_iter().enumerate() {
                seen[2 * n]
                    .extend(input.was_mouse_released(button).then(|| input.mouse_position()));
                seen[2 * n + 1]
                    .extend(input.was_mouse_pressed(button).then(|| input.mouse_position()));
            }
        }
        assert_eq!((seen, inputs.current().mouse_position()), (made, cursor));
    }

    #[test]
    fn a_renamed_key_answers_to_its_name_by_layout_and_to_its_place_otherwise() {
        let mut inputs = Inputs::default();
        let events = [Rename(Key::CapsLock, Key::LeftControl), Press(Key::CapsLock.button())];
        let input = step_after(&mut inputs, &events);
        assert!(input.was_pressed(Key::CapsLock) && !input.was_pressed(Key::Control));
        let named = input.by_layout();
        assert!(named.was_pressed(Key::Control) && !named.is_down(Key::CapsLock));
        let named =
            step_after(&mut inputs, &[Release(Buttons::MAX), Press(Key::A.button())]).by_layout();
        assert!(named.was_released(Key::LeftControl) && named.was_typed(Key::A));
    }

    #[test]
    fn the_key_that_starts_text_input_types_nothing_until_it_is_pressed_again() {
        let t = Key::T.button();
        let starts: [fn(&mut Inputs); 2] = [|it| it.set_takes_text(true), Inputs::hand_over];
        for start in starts {
            let mut inputs = Inputs::default();
            step_after(&mut inputs, &[Press(t), Text('t')]);
            start(&mut inputs);
            assert_eq!(inputs.current().text(), "");
            let later = [RepeatedText(t, 't'), Text('h'), Release(t), Text('i')];
            assert_eq!(step_after(&mut inputs, &later).text(), "hi");
            inputs.begin_frame();
            assert_eq!(inputs.current().text(), "hi");
            step_after(&mut inputs, &[Press(t), Text('t'), RepeatedText(t, 't')]);
            assert_eq!(inputs.current().text(), "tt");
        }
    }

    #[test]
    fn shift_means_either_one() {
        let mut inputs = Inputs::default();
        let input = step_after(&mut inputs, &[Press(Key::RightShift.button())]);
        assert!(input.is_down(Key::Shift) && !input.is_down(Key::LeftShift));
    }

    #[test]
    fn repeats_and_keys_found_down_are_not_presses() {
        let mut inputs = Inputs::default();
        let input =
            step_after(&mut inputs, &[HeldOnFocus(Key::A.button()), Repeat(Key::A.button())]);
        assert!(input.is_down(Key::A) && input.was_typed(Key::A) && !input.was_pressed(Key::A));
    }

    #[test]
    fn a_key_held_through_a_hand_over_stays_down_and_types_only_when_pressed_again() {
        let (mut inputs, a) = (Inputs::default(), Key::A.button());
        step_after(&mut inputs, &[Press(a)]);
        step_after(&mut inputs, &[Repeat(a)]);
        inputs.hand_over();
        let input = step_after(&mut inputs, &[Repeat(a)]);
        assert!(input.is_down(Key::A) && !input.was_typed(Key::A));
        step_after(&mut inputs, &[Release(a), Press(a)]);
        assert!(step_after(&mut inputs, &[Repeat(a)]).was_typed(Key::A));
    }

    #[test]
    fn losing_the_focus_releases_all_but_held_keys() {
        let mut inputs = Inputs::default();
        inputs.hold(Key::Space);
        step_after(&mut inputs, &[Press(Key::A.button()), Press(MouseButton::Left.buttons())]);
        let input = step_after(&mut inputs, &[Release(Buttons::MAX)]);
        assert!(input.was_released(Key::A) && input.was_mouse_released(MouseButton::Left));
        assert!(input.is_down(Key::Space) && !input.was_released(Key::B));
    }

    #[test]
    fn text_wheel_and_motion_add_up_and_are_seen_once() {
        let mut inputs = Inputs::default();
        let events = [Text('é'), Wheel([0.0, 1.0]), Motion([2.0, 3.0]), MouseAt([5.0, 6.0])];
        let input = step_after(&mut inputs, &[events.clone(), events].concat());
        assert_eq!(
            (input.text(), input.wheel(), input.mouse_motion()),
            ("éé", [0.0, 2.0], [4.0, 6.0])
        );
        let input = step_after(&mut inputs, &[]);
        assert_eq!(
            (input.text(), input.wheel(), input.mouse_position()),
            ("", [0.0; 2], [5.0, 6.0])
        );
    }
}
