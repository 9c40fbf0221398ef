//! Keys and mouse buttons, and sets of them.

use std::str::FromStr;

use winit::keyboard::{self, KeyCode, KeyLocation, NamedKey};

/// A set of keys and mouse buttons, a bit for each. The mouse has the top eight.
pub(crate) type Buttons = u128;

macro_rules! keys {
    ($($key:ident $(= $code:ident)?),+ $(,)?) => {
        /// A key, by its place on the keyboard. The names are those of a US layout, so `W`, `A`,
        /// `S` and `D` lie together on every layout. For the layout's own names, see
        /// [`Input::by_layout`](crate::Input::by_layout), and for what was typed
        /// [`Input::text`](crate::Input::text).
        ///
        /// `Shift`, `Control`, `Alt` and `Super` each mean either of the two.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names are the keys' labels")]
        pub enum Key {
            $($key,)+
            Shift,
            Control,
            Alt,
            Super,
        }

        impl Key {
            const ALL: &[Self] = &[$(Self::$key,)+ Self::Shift, Self::Control, Self::Alt, Self::Super];

            pub(super) fn from_code(code: KeyCode) -> Option<Self> {
                match code {
                    $(keys!(@code $key $($code)?) => Some(Self::$key),)+
                    _ => None,
                }
            }
        }
    };
    (@code $key:ident) => { KeyCode::$key };
    (@code $key:ident $code:ident) => { KeyCode::$code };
}

keys! {
    A = KeyA, B = KeyB, C = KeyC, D = KeyD, E = KeyE, F = KeyF, G = KeyG, H = KeyH, I = KeyI,
    J = KeyJ, K = KeyK, L = KeyL, M = KeyM, N = KeyN, O = KeyO, P = KeyP, Q = KeyQ, R = KeyR,
    S = KeyS, T = KeyT, U = KeyU, V = KeyV, W = KeyW, X = KeyX, Y = KeyY, Z = KeyZ,
    Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    Left = ArrowLeft, Right = ArrowRight, Up = ArrowUp, Down = ArrowDown,
    Space, Enter, Escape, Tab, Backspace, Insert, Delete, Home, End, PageUp, PageDown,
    Minus, Equal, BracketLeft, BracketRight, Backslash, IntlBackslash, Semicolon, Quote,
    Backquote, Comma, Period, Slash,
    CapsLock, NumLock, ScrollLock, PrintScreen, Pause, ContextMenu,
    Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9,
    NumpadAdd, NumpadSubtract, NumpadMultiply, NumpadDivide, NumpadDecimal, NumpadEnter,
    LeftShift = ShiftLeft, RightShift = ShiftRight,
    LeftControl = ControlLeft, RightControl = ControlRight,
    LeftAlt = AltLeft, RightAlt = AltRight,
    LeftSuper = SuperLeft, RightSuper = SuperRight,
}

const FIRST_MOUSE_BIT: usize = 120;
const _: () = assert!(Key::ALL.len() <= FIRST_MOUSE_BIT);

impl Key {
    pub(crate) fn buttons(self) -> Buttons {
        match self {
            Self::Shift => Self::LeftShift.buttons() | Self::RightShift.buttons(),
            Self::Control => Self::LeftControl.buttons() | Self::RightControl.buttons(),
            Self::Alt => Self::LeftAlt.buttons() | Self::RightAlt.buttons(),
            Self::Super => Self::LeftSuper.buttons() | Self::RightSuper.buttons(),
            _ => 1 << self as u32,
        }
    }

    /// The key that has this meaning on a US layout, if one has.
    pub(super) fn from_meaning(meaning: &keyboard::Key, location: KeyLocation) -> Option<Self> {
        let side = |left, right| if location == KeyLocation::Right { right } else { left };
        Some(match meaning {
            _ if location == KeyLocation::Numpad => return None,
            keyboard::Key::Named(NamedKey::Shift) => side(Self::LeftShift, Self::RightShift),
            keyboard::Key::Named(NamedKey::Control) => side(Self::LeftControl, Self::RightControl),
            keyboard::Key::Named(NamedKey::Alt) => side(Self::LeftAlt, Self::RightAlt),
            keyboard::Key::Named(NamedKey::Super) => side(Self::LeftSuper, Self::RightSuper),
            // The others have the same names as ours.
            keyboard::Key::Named(name) => format!("{name:?}").parse().ok()?,
            keyboard::Key::Character(text) => match text.as_str() {
                "-" => Self::Minus,
                "=" => Self::Equal,
                "[" => Self::BracketLeft,
                "]" => Self::BracketRight,
                "\\" => Self::Backslash,
                ";" => Self::Semicolon,
                "'" => Self::Quote,
                "`" => Self::Backquote,
                "," => Self::Comma,
                "." => Self::Period,
                "/" => Self::Slash,
                letter_or_digit => letter_or_digit.parse().ok()?,
            },
            _ => return None,
        })
    }

    /// The single keys in a set.
    pub(super) fn among(set: Buttons) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |&key| set & 1 << key as u32 != 0)
    }

    /// The one key that goes down when a script names this: the left, where there are two.
    pub(crate) fn button(self) -> Buttons {
        1 << self.buttons().trailing_zeros()
    }
}

/// A name that is not a [`Key`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no key is called \"{0}\"; names are like a, 7, f1, space, enter, escape, shift and left")]
pub struct UnknownKey(String);

/// Reads a variant's name in any case, with or without `-` or `_` between its words. A digit,
/// `esc`, `ctrl` and `return` are understood too.
impl FromStr for Key {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let name = text.trim().to_lowercase().replace(['-', '_'], "").replace("ctrl", "control");
        let name = match name.as_str() {
            "esc" => "escape",
            "return" => "enter",
            other => other.trim_start_matches("arrow"),
        };
        let is_it = |key: &Self| {
            let own = format!("{key:?}").to_lowercase();
            own == name || own.strip_prefix("digit") == Some(name)
        };
        Self::ALL.iter().copied().find(is_it).ok_or_else(|| UnknownKey(text.into()))
    }
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MouseButton {
    /// The main button.
    Left,
    /// The second button.
    Right,
    /// The wheel, pressed.
    Middle,
    /// The side button for "back".
    Back,
    /// The side button for "forward".
    Forward,
}

impl MouseButton {
    pub(super) fn from_winit(button: winit::event::MouseButton) -> Option<Self> {
        use winit::event::MouseButton as Theirs;
        match button {
            Theirs::Left => Some(Self::Left),
            Theirs::Right => Some(Self::Right),
            Theirs::Middle => Some(Self::Middle),
            Theirs::Back => Some(Self::Back),
            Theirs::Forward => Some(Self::Forward),
            Theirs::Other(_) => None,
        }
    }

    pub(crate) fn among(set: Buttons) -> impl Iterator<Item = Self> {
        let all = [Self::Left, Self::Right, Self::Middle, Self::Back, Self::Forward];
        all.into_iter().filter(move |button| set & button.buttons() != 0)
    }

    pub(crate) fn buttons(self) -> Buttons {
        1 << (FIRST_MOUSE_BIT + self as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meaning_gives_the_key_that_has_it_on_a_us_layout() {
        let named = |name, location| Key::from_meaning(&keyboard::Key::Named(name), location);
        assert_eq!(named(NamedKey::Escape, KeyLocation::Standard), Some(Key::Escape));
        assert_eq!(named(NamedKey::ArrowUp, KeyLocation::Standard), Some(Key::Up));
        assert_eq!(named(NamedKey::Control, KeyLocation::Right), Some(Key::RightControl));
        assert_eq!(named(NamedKey::Enter, KeyLocation::Numpad), None);
        let typing = ["z", "7", "-", "я", "_"].map(|it| {
            Key::from_meaning(&keyboard::Key::Character(it.into()), KeyLocation::Standard)
        });
        assert_eq!(typing, [Some(Key::Z), Some(Key::Digit7), Some(Key::Minus), None, None]);
    }

    #[test]
    fn every_key_can_be_named() {
        for &key in Key::ALL {
            assert_eq!(format!("{key:?}").to_uppercase().parse(), Ok(key));
        }
        let names = ["7", "esc", " left-ctrl ", "page_up", "ArrowUp"]
            .map(|name| name.parse::<Key>().unwrap());
        assert_eq!(names, [Key::Digit7, Key::Escape, Key::LeftControl, Key::PageUp, Key::Up]);
        assert!("".parse::<Key>().is_err() && "shfit".parse::<Key>().is_err());
    }
}
