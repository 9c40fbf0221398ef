//! What one step, or one frame, sees of a gamepad. Scripts can press one whether or not the feature `gamepads` is on.

/// Further ones are ignored.
pub(crate) const MAX_GAMEPADS: usize = 8;

macro_rules! pad_buttons {
    ($($(#[$note:meta])* $name:ident),+ $(,)?) => {
        /// A gamepad's button, by its place.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum GamepadButton {
            $($(#[$note])* $name,)+
        }

        impl GamepadButton {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

pad_buttons! {
    /// A on an Xbox pad, and the cross on a PlayStation's.
    South,
    /// B, or the circle.
    East,
    /// X, or the square.
    West,
    /// Y, or the triangle.
    North,
    /// On the directional pad.
    Up,
    /// On the directional pad.
    Down,
    /// On the directional pad.
    Left,
    /// On the directional pad.
    Right,
    /// LB, or L1.
    LeftShoulder,
    /// RB, or R1.
    RightShoulder,
    /// LT, or L2, once it is pulled most of the way.
    LeftTrigger,
    /// RT, or R2, likewise.
    RightTrigger,
    /// The left stick, pressed in.
    LeftStick,
    /// The right stick, pressed in.
    RightStick,
    /// Or Menu, or Options.
    Start,
    /// Or Back, View or Share.
    Select,
    /// The one with the maker's logo.
    Guide,
}

impl GamepadButton {
    fn bit(self) -> u32 {
        1 << self as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum PadInput {
    /// Any other input implies it.
    Connected,
    Disconnected,
    Button(GamepadButton, bool),
    /// The left stick's X and Y, the right one's, and the two triggers.
    Axis(usize, f32),
}

/// A gamepad, from [`Input::gamepad`](crate::Input::gamepad) or [`Input::gamepads`](crate::Input::gamepads). Its buttons are
/// seen as keys are: each press exactly once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamepad {
    is_connected: bool,
    down: u32,
    pressed: u32,
    released: u32,
    axes: [f32; 6],
    dead_zone: f32,
}

/// One that is not plugged in.
impl Default for Gamepad {
    fn default() -> Self {
        Self {
            is_connected: false,
            down: 0,
            pressed: 0,
            released: 0,
            axes: [0.0; 6],
            dead_zone: 0.2,
        }
    }
}

impl Gamepad {
    /// Whether it is plugged in. One that is unplugged lets go of its buttons and its sticks.
    pub fn is_connected(&self) -> bool {
        self.is_connected
    }

    /// As [`Input::is_down`](crate::Input::is_down).
    pub fn is_down(&self, button: GamepadButton) -> bool {
        (self.down | self.pressed) & button.bit() != 0
    }

    /// As [`Input::was_pressed`](crate::Input::was_pressed).
    pub fn was_pressed(&self, button: GamepadButton) -> bool {
        self.pressed & button.bit() != 0
    }

    /// As [`Input::was_released`](crate::Input::was_released).
    pub fn was_released(&self, button: GamepadButton) -> bool {
        self.released & button.bit() != 0
    }

    /// `[right, down]`, with a length from 0 at the edge of the [dead zone](Self::with_dead_zone) to 1.
    pub fn left_stick(&self) -> [f32; 2] {
        self.past_dead_zone(self.axes[0], self.axes[1])
    }

    /// Likewise.
    pub fn right_stick(&self) -> [f32; 2] {
        self.past_dead_zone(self.axes[2], self.axes[3])
    }

    /// How far the left one and the right one are pulled, from 0 to 1. Their dead zone is a quarter of the sticks'.
    pub fn triggers(&self) -> [f32; 2] {
        [4, 5].map(|it| {
            self.with_dead_zone(self.dead_zone / 4.0).past_dead_zone(self.axes[it], 0.0)[0]
        })
    }

    /// The same, where a stick reads as 0 within this share of its reach. It is 0.2 at first, since worn sticks do not centre.
    #[must_use]
    pub fn with_dead_zone(self, dead_zone: f32) -> Self {
        Self { dead_zone, ..self }
    }

    /// The zone is round, so that a stick keeps its direction.
    fn past_dead_zone(&self, x: f32, y: f32) -> [f32; 2] {
        let length = x.hypot(y);
        if length <= self.dead_zone.max(0.0) {
            return [0.0; 2];
        }
        [x, y].map(|it| {
            it / length * ((length - self.dead_zone) / (1.0 - self.dead_zone)).clamp(0.0, 1.0)
        })
    }

    /// As if the two were one. Of each stick and trigger, the one that is moved further counts.
    pub(super) fn merged(mut self, other: &Self) -> Self {
        for part in [0..2, 2..4, 4..5, 5..6] {
            let reach = |it: &Self| it.axes[part.clone()].iter().map(|it| it * it).sum::<f32>();
            if reach(other) > reach(&self) {
                self.axes[part.clone()].copy_from_slice(&other.axes[part]);
            }
        }
        self.is_connected |= other.is_connected;
        Self {
            down: self.down | other.down,
            pressed: self.pressed | other.pressed,
            released: self.released | other.released,
            ..self
        }
    }

    /// Whether this would press a button for a second time since it was last looked at.
    pub(super) fn is_pressed_again(&self, input: PadInput) -> bool {
        matches!(input, PadInput::Button(button, true) if button.bit() & self.pressed & !self.down != 0)
    }

    /// Returns the buttons that it moved, each with whether it went down.
    pub(super) fn apply(
        &mut self,
        input: PadInput,
    ) -> impl Iterator<Item = (GamepadButton, bool)> + use<> {
        let before = self.down;
        self.is_connected = input != PadInput::Disconnected;
        match input {
            PadInput::Connected => {}
            PadInput::Disconnected => (self.down, self.axes) = Default::default(),
            PadInput::Button(button, true) => self.down |= button.bit(),
            PadInput::Button(button, false) => self.down &= !button.bit(),
            PadInput::Axis(axis, value) => self.axes[axis] = value,
        }
        let now = self.down;
        (self.pressed, self.released) =
            (self.pressed | now & !before, self.released | before & !now);
        GamepadButton::ALL
            .iter()
            .filter(move |it| it.bit() & (now ^ before) != 0)
            .map(move |&it| (it, it.bit() & now != 0))
    }

    /// A button that was just pressed is not down again until it is pressed again.
    pub(super) fn hand_over(&mut self) {
        self.down &= !self.pressed;
    }

    pub(super) fn forget_changes(&mut self) {
        (self.pressed, self.released) = (0, 0);
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.down | self.pressed == 0
            && [self.left_stick(), self.right_stick(), self.triggers()] == [[0.0; 2]; 3]
    }
}
