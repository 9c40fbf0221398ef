//! Turns a stream of events into what one step, or one frame, sees of them.
//!
//! Steps and frames run at different rates, so each has a queue of its own that gets every event.
//! A press waits in the queue until a step comes for it, and is gone by the step after.

use std::collections::VecDeque;

use super::keys::{Buttons, Key, MouseButton};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RawInput {
    Press(Buttons),
    /// Found to be down when the window got the focus, which is not a press.
    HeldOnFocus(Buttons),
    Repeat(Buttons),
    Release(Buttons),
    Text(char),
    MouseAt([f32; 2]),
    Wheel([f32; 2]),
    Motion([f32; 2]),
}

/// One thing that happened, from [`Input::events`]. Of a pair such as the Shifts, a key is the one
/// that moved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its field is")]
pub enum InputEvent {
    /// A key went down.
    #[non_exhaustive]
    KeyDown { key: Key },
    /// A key that is held repeated.
    #[non_exhaustive]
    KeyRepeat { key: Key },
    /// A key came up.
    #[non_exhaustive]
    KeyUp { key: Key },
    /// A character of [`Input::text`] was typed.
    #[non_exhaustive]
    Text { character: char },
    /// A button went down.
    #[non_exhaustive]
    MouseDown { button: MouseButton },
    /// A button came up.
    #[non_exhaustive]
    MouseUp { button: MouseButton },
    /// The cursor came to this [position](Input::mouse_position).
    #[non_exhaustive]
    MouseMoved { position: [f32; 2] },
    /// The [wheel](Input::wheel) turned this far.
    #[non_exhaustive]
    Wheel { notches: [f32; 2] },
}

/// The keyboard and the mouse.
///
/// In [`Game::update`](crate::Game::update), "since last time" means since the last step, and in
/// [`Game::submit`](crate::Game::submit) since the last frame. Either way each press is seen
/// exactly once, however short it was.
#[derive(Clone, Debug, Default)]
pub struct Input {
    down: Buttons,
    pressed: Buttons,
    repeated: Buttons,
    released: Buttons,
    events: Vec<InputEvent>,
    text: String,
    mouse_position: [f32; 2],
    wheel: [f32; 2],
    mouse_motion: [f32; 2],
}

impl Input {
    /// Whether the key is held. A tap that began and ended since last time counts once.
    pub fn is_down(&self, key: Key) -> bool {
        (self.down | self.pressed) & key.buttons() != 0
    }

    /// Whether the key went down since last time.
    pub fn was_pressed(&self, key: Key) -> bool {
        self.pressed & key.buttons() != 0
    }

    /// Whether the key went down or repeated since last time: for menus and editing text.
    pub fn was_typed(&self, key: Key) -> bool {
        (self.pressed | self.repeated) & key.buttons() != 0
    }

    /// Whether the key came up since last time. All keys do when the window loses the focus.
    pub fn was_released(&self, key: Key) -> bool {
        self.released & key.buttons() != 0
    }

    /// What was typed since last time, in the user's own layout, without control characters, and
    /// without the letters of shortcuts such as Ctrl+S.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Like [`is_down`](Self::is_down), for the mouse.
    pub fn is_mouse_down(&self, button: MouseButton) -> bool {
        (self.down | self.pressed) & button.buttons() != 0
    }

    /// Like [`was_pressed`](Self::was_pressed), for the mouse.
    pub fn was_mouse_pressed(&self, button: MouseButton) -> bool {
        self.pressed & button.buttons() != 0
    }

    /// Like [`was_released`](Self::was_released), for the mouse.
    pub fn was_mouse_released(&self, button: MouseButton) -> bool {
        self.released & button.buttons() != 0
    }

    /// Where the cursor is, in physical pixels from the top left of the window.
    pub fn mouse_position(&self) -> [f32; 2] {
        self.mouse_position
    }

    /// How far the wheel turned since last time, in notches: `[left, up]`.
    pub fn wheel(&self) -> [f32; 2] {
        self.wheel
    }

    /// How far the mouse itself moved since last time, in its own units: `[right, down]`. It
    /// does not stop at the screen's edge, so use it to turn a camera.
    pub fn mouse_motion(&self) -> [f32; 2] {
        self.mouse_motion
    }

    /// All that happened since last time, for when its order matters: two turns within one step,
    /// or an interface toolkit's typing and clicks.
    pub fn events(&self) -> &[InputEvent] {
        &self.events
    }

    fn forget_changes(&mut self) {
        (self.pressed, self.repeated, self.released) = (0, 0, 0);
        (self.wheel, self.mouse_motion) = ([0.0; 2], [0.0; 2]);
        self.events.clear();
        self.text.clear();
    }
}

#[derive(Clone, Default)]
struct Queue {
    seen: Input,
    waiting: VecDeque<RawInput>,
    /// Held since before the last hand-over, and so not repeating.
    inherited: Buttons,
}

impl Queue {
    fn advance(&mut self) {
        let input = &mut self.seen;
        input.forget_changes();

        let add = |sum: &mut [f32; 2], [x, y]: [f32; 2]| *sum = [sum[0] + x, sum[1] + y];
        while let Some(&event) = self.waiting.front() {
            match event {
                RawInput::Press(button) if input.down & button != 0 => {}
                // A second press of the same key is left for next time, so that both are seen.
                RawInput::Press(button) if input.pressed & button != 0 => break,
                RawInput::Press(button) => {
                    input.down |= button;
                    input.pressed |= button;
                    input.events.extend(Key::among(button).map(|key| InputEvent::KeyDown { key }));
                    input.events.extend(
                        MouseButton::among(button).map(|button| InputEvent::MouseDown { button }),
                    );
                }
                RawInput::HeldOnFocus(button) => input.down |= button,
                RawInput::Repeat(button) => {
                    let button = button & input.down & !self.inherited;
                    input.repeated |= button;
                    input
                        .events
                        .extend(Key::among(button).map(|key| InputEvent::KeyRepeat { key }));
                }
                RawInput::Release(buttons) => {
                    let released = buttons & input.down;
                    input.events.extend(Key::among(released).map(|key| InputEvent::KeyUp { key }));
                    input.events.extend(
                        MouseButton::among(released).map(|button| InputEvent::MouseUp { button }),
                    );
                    input.released |= released;
                    input.down &= !buttons;
                    self.inherited &= !buttons;
                }
                RawInput::Text(character) => {
                    input.text.push(character);
                    input.events.push(InputEvent::Text { character });
                }
                RawInput::MouseAt(position) => {
                    input.mouse_position = position;
                    input.events.push(InputEvent::MouseMoved { position });
                }
                RawInput::Wheel(turn) => {
                    add(&mut input.wheel, turn);
                    input.events.push(InputEvent::Wheel { notches: turn });
                }
                RawInput::Motion(motion) => add(&mut input.mouse_motion, motion),
            }
            self.waiting.pop_front();
        }
    }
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
}

impl Inputs {
    pub fn push(&mut self, event: RawInput) {
        let event = match event {
            RawInput::Release(buttons) => RawInput::Release(buttons & !self.held),
            other => other,
        };
        self.step.waiting.push_back(event);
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
        self.step.inherited = seen.down;
        seen.forget_changes();
        self.muted.mouse_position = seen.mouse_position;
        self.frame = self.step.clone();
    }

    pub fn current(&self) -> &Input {
        if self.in_step { &self.step.seen } else { &self.frame.seen }
    }
}

#[cfg(test)]
mod tests {
    use super::RawInput::*;
    use super::*;

    fn step_after<'a>(inputs: &'a mut Inputs, events: &[RawInput]) -> &'a Input {
        events.iter().for_each(|&event| inputs.push(event));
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
            Press(button.buttons()),
            MouseAt([1.0, 2.0]),
            Release(Buttons::MAX),
        ];
        let expected = [
            KeyDown { key },
            InputEvent::Text { character: 'é' },
            KeyRepeat { key },
            MouseDown { button },
            MouseMoved { position: [1.0, 2.0] },
            KeyUp { key },
            MouseUp { button },
        ];
        let mut inputs = Inputs::default();
        assert_eq!(step_after(&mut inputs, &raw).events(), expected);
        assert_eq!(step_after(&mut inputs, &[Release(key.button())]).events(), []);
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
        let events =
            [Text('é'), Wheel([0.0, 1.0]), Motion([2.0, 3.0]), MouseAt([5.0, 6.0])].repeat(2);
        let input = step_after(&mut inputs, &events);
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
