//! Turns winit's keyboard, mouse and input method events into ours.

use winit::event::{Ime, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use super::{Buttons, Key, MouseButton, Preedit, RawInput};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f64 = 40.0;

#[derive(Default)]
pub(super) struct Translator {
    /// Whether the modifiers that are held make a key a command, and not a letter.
    is_shortcut: bool,
}

impl Translator {
    pub fn translate(&mut self, event: WindowEvent, scale: f64, mut send: impl FnMut(RawInput)) {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                // On Windows, Control with Alt is AltGr, which types.
                self.is_shortcut = held.control_key() && !held.alt_key() || held.super_key();
            }
            // Only some systems send the releases themselves.
            WindowEvent::Focused(false) => send(RawInput::Release(Buttons::MAX)),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                self.key(&event, is_synthetic, send)
            }
            WindowEvent::Ime(Ime::Commit(text)) => {
                printable(&text).map(RawInput::Text).for_each(send)
            }
            WindowEvent::Ime(Ime::Preedit(text, cursor)) => {
                let cursor = cursor.map(|(one, other)| one.min(other)..one.max(other));
                let cursor = cursor.filter(|it| !text.is_empty() && text.get(it.clone()).is_some());
                send(RawInput::Preedit(Preedit { text, cursor }));
            }
            WindowEvent::Ime(Ime::Disabled) => send(RawInput::Preedit(Preedit::default())),
            WindowEvent::DroppedFile(path) => send(RawInput::FileDropped(path)),
            WindowEvent::CursorMoved { position, .. } => send(RawInput::MouseAt(position.into())),
            WindowEvent::MouseInput { state, button, .. } => {
                let event = if state.is_pressed() { RawInput::Press } else { RawInput::Release };
                if let Some(button) = MouseButton::from_winit(button) {
                    send(event(button.buttons()));
                }
            }
            WindowEvent::MouseWheel { delta, .. } => send(RawInput::Wheel(match delta {
                MouseScrollDelta::LineDelta(x, y) => [x, y],
                MouseScrollDelta::PixelDelta(pixels) => {
                    [pixels.x, pixels.y].map(|pixels| (pixels / scale / PIXELS_PER_NOTCH) as f32)
                }
            })),
            _ => {}
        }
    }

    fn key(&self, event: &KeyEvent, is_synthetic: bool, mut send: impl FnMut(RawInput)) {
        let is_pressed = event.state.is_pressed();
        let key = match event.physical_key {
            PhysicalKey::Code(code) => Key::from_code(code),
            PhysicalKey::Unidentified(_) => None,
        };
        if let Some(key) = key {
            if is_pressed && !event.repeat {
                let name = Key::from_meaning(&event.key_without_modifiers(), event.location);
                // A French keyboard has punctuation there, and its digits with Shift.
                let is_digit =
                    |key: Key| (Key::Digit0 as u32..=Key::Digit9 as u32).contains(&(key as u32));
                let name = name.filter(|&name| is_digit(name) || !is_digit(key));
                send(RawInput::Rename(key, name.unwrap_or(key)));
            }
            send(match (is_pressed, event.repeat, is_synthetic) {
                (false, ..) => RawInput::Release(key.button()),
                (true, _, true) => RawInput::HeldOnFocus(key.button()),
                (true, true, _) => RawInput::Repeat(key.button()),
                (true, false, false) => RawInput::Press(key.button()),
            });
        }
        let types = is_pressed && !is_synthetic && !self.is_shortcut;
        for character in printable(event.text.as_deref().filter(|_| types).unwrap_or("")) {
            send(match key.filter(|_| event.repeat) {
                Some(key) => RawInput::RepeatedText(key.button(), character),
                None => RawInput::Text(character),
            });
        }
    }
}

fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|it| !it.is_control())
}
