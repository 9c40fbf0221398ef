//! Choosing one of some buttons, by keys or by the mouse.

use twinframe::prelude::*;

use super::art::{self, Art};
use super::rules::Direction;

/// The arrows, and W, A, S and D.
pub fn keys(direction: Direction) -> [Key; 2] {
    match direction {
        Direction::Left => [Key::Left, Key::A],
        Direction::Up => [Key::Up, Key::W],
        Direction::Right => [Key::Right, Key::D],
        Direction::Down => [Key::Down, Key::S],
    }
}

/// Buttons in rows, centred on the screen. Where there are many, a page of them shows at a time.
pub struct Menu {
    pub selected: usize,
    count: usize,
    columns: usize,
    top: f32,
    button: [f32; 2],
}

const GAP: f32 = 6.0;
const ROWS_A_PAGE: usize = 4;

impl Menu {
    pub fn column(count: usize, top: f32) -> Self {
        Self { selected: 0, count, columns: 1, top, button: [150.0, 22.0] }
    }

    pub fn grid(count: usize, top: f32) -> Self {
        Self { selected: 0, count, columns: count.min(3), top, button: [150.0, 56.0] }
    }

    /// The button that was chosen in this step, if any.
    pub fn update(&mut self, ctx: &Context) -> Option<usize> {
        let input = ctx.input();
        for direction in Direction::ALL {
            if keys(direction).iter().any(|&key| input.was_typed(key)) {
                let change = direction.step().x + direction.step().y * self.columns as i32;
                self.selected =
                    (self.selected as i32 + change).rem_euclid(self.count as i32) as usize;
            }
        }

        let mouse = art::screen().to_world(input.mouse_position(), ctx.size());
        let is_click = input.was_mouse_pressed(MouseButton::Left);
        let pointed = self.buttons().find(|(_, rect)| rect.contains(mouse));
        let pointed = pointed.filter(|_| is_click || input.mouse_motion() != [0.0; 2]);
        if let Some((number, _)) = pointed {
            self.selected = number;
        }
        let is_key =
            [Key::Enter, Key::NumpadEnter, Key::Space].iter().any(|&key| input.was_pressed(key));
        (is_key || is_click && pointed.is_some()).then_some(self.selected)
    }

    /// Those on the selected one's page, each with its number.
    pub fn buttons(&self) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let Self { selected, count, columns, top, button: [width, height] } = *self;
        let page = ROWS_A_PAGE * columns;
        let left = (art::WIDTH + GAP - columns as f32 * (width + GAP)) / 2.0;
        (selected / page * page..count).take(page).map(move |number| {
            let (column, row) = ((number % columns) as f32, (number % page / columns) as f32);
            (
                number,
                Rect::new(left + column * (width + GAP), top + row * (height + GAP), width, height),
            )
        })
    }

    /// Draws a button with nothing on it, and returns the colour for its words.
    pub fn draw_button(&self, frame: &mut Frame, number: usize, rect: Rect) -> Color {
        let is_selected = number == self.selected;
        frame.fill_rect(rect, if is_selected { art::GOLD } else { art::SLATE });
        if is_selected { art::NIGHT } else { Color::WHITE }
    }

    pub fn draw<'a>(
        &self,
        frame: &mut Frame,
        art: &Art,
        labels: impl IntoIterator<Item = &'a str>,
    ) {
        for ((number, rect), label) in self.buttons().zip(labels) {
            let ink = self.draw_button(frame, number, rect);
            frame.draw_text(
                art.text(label, 13.0, [rect.x + rect.width / 2.0, rect.y + 3.0]).tinted(ink),
            );
        }
    }
}
