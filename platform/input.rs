//! What one step, or one frame, sees of the keyboard, the mouse and the gamepads.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::gamepad::{Gamepad, GamepadButton};
use super::keys::{Buttons, Key, MouseButton};

/// Set when a window opens in a build that reads no real gamepads, until a game that asks for them has been told.
pub(crate) static LACKS_GAMEPADS: AtomicBool = AtomicBool::new(false);

/// One thing that happened, from [`Input::events`]. Of a pair such as the Shifts, a key is the one
/// that moved. `layout_key` is its name [in the user's layout](Input::by_layout).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its field is")]
pub enum InputEvent {
    /// A key went down.
    #[non_exhaustive]
    KeyDown { key: Key, layout_key: Key },
    /// A key that is held repeated.
    #[non_exhaustive]
    KeyRepeat { key: Key, layout_key: Key },
    /// A key came up.
    #[non_exhaustive]
    KeyUp { key: Key, layout_key: Key },
    /// A character of [`Input::text`] was typed.
    #[non_exhaustive]
    Text { character: char },
    /// A button went down.
    #[non_exhaustive]
    MouseDown { button: MouseButton, position: [f32; 2] },
    /// A button came up.
    #[non_exhaustive]
    MouseUp { button: MouseButton, position: [f32; 2] },
    /// The cursor came to this [position](Input::mouse_position).
    #[non_exhaustive]
    MouseMoved { position: [f32; 2] },
    /// The [wheel](Input::wheel) turned this far.
    #[non_exhaustive]
    Wheel { notches: [f32; 2] },
    /// The [text being composed](Input::preedit) changed to this.
    #[non_exhaustive]
    Preedit { preedit: Preedit },
    /// A file was [dropped](Input::dropped_files) on the window.
    #[non_exhaustive]
    FileDropped { path: PathBuf },
    /// A gamepad was plugged in, or was there at the start. `number` is its place among [`Input::gamepads`].
    #[non_exhaustive]
    GamepadConnected { number: usize },
    /// A gamepad was unplugged.
    #[non_exhaustive]
    GamepadDisconnected { number: usize },
    /// A gamepad's button went down.
    #[non_exhaustive]
    GamepadDown { number: usize, button: GamepadButton },
    /// A gamepad's button came up.
    #[non_exhaustive]
    GamepadUp { number: usize, button: GamepadButton },
}

/// The keyboard, the mouse and the gamepads.
///
/// In [`Game::update`](crate::Game::update), "since last time" means since the last step, and in
/// [`Game::submit`](crate::Game::submit) since the last frame. Either way each press is seen
/// exactly once, however short it was.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub(super) down: Buttons,
    pub(super) pressed: Buttons,
    pub(super) repeated: Buttons,
    pub(super) released: Buttons,
    pub(super) events: Vec<InputEvent>,
    pub(super) text: String,
    pub(super) mouse_position: [f32; 2],
    pub(super) wheel: [f32; 2],
    pub(super) mouse_motion: [f32; 2],
    pub(super) preedit: Preedit,
    pub(super) gamepads: Vec<Gamepad>,
    /// The keys that the layout had another name for when they were last pressed, with that name.
    pub(super) renamed: Vec<(Key, Key)>,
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

    /// The same questions, with keys named as the user's layout names them. Use it where a key is chosen
    /// for its name, as Escape and Ctrl+Z are, and not for its place, as WASD are. A key whose meaning is
    /// no [`Key`]'s, such as a Cyrillic letter, keeps the name of its place.
    pub fn by_layout(&self) -> LayoutKeys<'_> {
        LayoutKeys(self)
    }

    /// What was typed since last time, in the user's own layout, without control characters, and
    /// without the letters of shortcuts such as Ctrl+S.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What an [input method](crate::Context::set_input_method) is composing. Once it is finished, it
    /// arrives as [`text`](Self::text).
    pub fn preedit(&self) -> &Preedit {
        &self.preedit
    }

    /// The files and folders that were dropped on the window since last time. None arrive under Wayland.
    pub fn dropped_files(&self) -> impl Iterator<Item = &Path> {
        self.events.iter().filter_map(|event| match event {
            InputEvent::FileDropped { path } => Some(path.as_path()),
            _ => None,
        })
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

    /// Where the cursor is, in physical pixels from the top left of the window. If a button has gone down or
    /// up since last time, it is where that happened.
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

    /// All the gamepads as one, for a game with one player. Real ones need the feature `gamepads`.
    pub fn gamepad(&self) -> Gamepad {
        self.gamepads().iter().fold(Gamepad::default(), Gamepad::merged)
    }

    /// Each gamepad that has been plugged in, up to 8. One keeps its place while it is unplugged, until a new one takes it.
    pub fn gamepads(&self) -> &[Gamepad] {
        if LACKS_GAMEPADS.swap(false, Relaxed) {
            log::warn!("no real gamepad will work: build with the feature `gamepads`");
        }
        &self.gamepads
    }

    /// All that happened since last time, for when its order matters: two turns within one step,
    /// or an interface toolkit's typing and clicks.
    pub fn events(&self) -> &[InputEvent] {
        &self.events
    }

    pub(super) fn layout_key(&self, key: Key) -> Key {
        self.renamed.iter().find(|it| it.0 == key).map_or(key, |it| it.1)
    }

    pub(super) fn forget_changes(&mut self) {
        (self.pressed, self.repeated, self.released) = (0, 0, 0);
        (self.wheel, self.mouse_motion) = ([0.0; 2], [0.0; 2]);
        self.gamepads.iter_mut().for_each(Gamepad::forget_changes);
        self.events.clear();
        self.text.clear();
    }
}

/// The keys of an [`Input`], by the names that the user's layout gives them.
#[derive(Clone, Copy, Debug)]
pub struct LayoutKeys<'a>(&'a Input);

impl LayoutKeys<'_> {
    /// As [`Input::is_down`].
    pub fn is_down(self, key: Key) -> bool {
        self.any_called(key, self.0.down | self.0.pressed)
    }

    /// As [`Input::was_pressed`].
    pub fn was_pressed(self, key: Key) -> bool {
        self.any_called(key, self.0.pressed)
    }

    /// As [`Input::was_typed`].
    pub fn was_typed(self, key: Key) -> bool {
        self.any_called(key, self.0.pressed | self.0.repeated)
    }

    /// As [`Input::was_released`].
    pub fn was_released(self, key: Key) -> bool {
        self.any_called(key, self.0.released)
    }

    fn any_called(self, name: Key, set: Buttons) -> bool {
        Key::among(set).any(|key| self.0.layout_key(key).buttons() & name.buttons() != 0)
    }
}

/// Text that an input method is composing. Show it at the caret, underlined.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preedit {
    /// It is empty while nothing is being composed.
    pub text: String,
    /// The input method's own caret or selection, in bytes of `text`, unless it is hidden.
    pub cursor: Option<Range<usize>>,
}
