//! The shapes of the mouse's cursor.

use winit::window::CursorIcon;

/// One of the system's cursors, for [`Context::set_cursor`](crate::Context::set_cursor).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cursor {
    /// The usual one.
    #[default]
    Arrow,
    /// Over a link or a button.
    Hand,
    /// Over text.
    Text,
    /// For picking a point.
    Crosshair,
    /// Over something that can be moved.
    Move,
    /// An open hand.
    Grab,
    /// A closed hand.
    Grabbing,
    /// Left and right.
    ResizeHorizontal,
    /// Up and down.
    ResizeVertical,
    /// Bottom left and top right.
    ResizeNeSw,
    /// Top left and bottom right.
    ResizeNwSe,
    /// The program is busy.
    Wait,
    /// What is being dragged cannot go here.
    NotAllowed,
    /// None, for a game that draws its own.
    Hidden,
}

impl Cursor {
    pub(super) fn icon(self) -> Option<CursorIcon> {
        Some(match self {
            Self::Arrow => CursorIcon::Default,
            Self::Hand => CursorIcon::Pointer,
            Self::Text => CursorIcon::Text,
            Self::Crosshair => CursorIcon::Crosshair,
            Self::Move => CursorIcon::Move,
            Self::Grab => CursorIcon::Grab,
            Self::Grabbing => CursorIcon::Grabbing,
            Self::ResizeHorizontal => CursorIcon::EwResize,
            Self::ResizeVertical => CursorIcon::NsResize,
            Self::ResizeNeSw => CursorIcon::NeswResize,
            Self::ResizeNwSe => CursorIcon::NwseResize,
            Self::Wait => CursorIcon::Wait,
            Self::NotAllowed => CursorIcon::NotAllowed,
            Self::Hidden => return None,
        })
    }
}
