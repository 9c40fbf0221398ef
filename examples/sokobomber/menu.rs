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

/// Buttons in rows. Where there are many, a page of them shows at a time.
pub struct Menu {
    pub selected: usize,
    count: usize,
    columns: usize,
    /// The middle of its top edge.
    top: [f32; 2],
    button: [f32; 2],
    /// Where the cursor was a step ago. One that lies still selects nothing.
    mouse: Option<[f32; 2]>,
    open_seconds: f32,
}

const GAP: f32 = 6.0;
const ROWS_A_PAGE: usize = 4;
/// A new menu takes no click for this long, so that a double click does not go through two.
const DOUBLE_CLICK_SECONDS: f32 = 0.3;

impl Menu {
    pub fn column(count: usize, top: [f32; 2]) -> Self {
        let button = [150.0, 22.0];
        Self { selected: 0, count, columns: 1, top, button, mouse: None, open_seconds: 0.0 }
    }

    pub fn grid(count: usize, top: f32) -> Self {
        Self {
            columns: count.min(3),
            button: [150.0, 56.0],
            ..Self::column(count, [art::WIDTH / 2.0, top])
        }
    }

    /// The selected button's page, from 1, and the number of pages.
    pub fn page(&self) -> (usize, usize) {
        let page = ROWS_A_PAGE * self.columns;
        (self.selected / page + 1, self.count.div_ceil(page))
    }

    /// Moves the selection. Past the end it comes round, in the same column.
    fn shift(&mut self, buttons: i32, rows: i32) {
        let along = (self.selected as i32 + buttons).rem_euclid(self.count as i32);
        let places = self.count.next_multiple_of(self.columns) as i32;
        let place = (along + rows * self.columns as i32).rem_euclid(places);
        self.selected = (place as usize).min(self.count - 1);
    }

    /// The button that was chosen in this step, if any.
    pub fn update(&mut self, ctx: &Context) -> Option<usize> {
        let input = ctx.input();
        for direction in Direction::ALL {
            if keys(direction).iter().any(|&key| input.was_typed(key)) {
                self.shift(direction.step().x, direction.step().y);
            }
        }
        self.shift(0, -input.wheel()[1].round() as i32);

        self.open_seconds += ctx.clock().step_seconds();
        let is_click =
            input.was_mouse_pressed(MouseButton::Left) && self.open_seconds > DOUBLE_CLICK_SECONDS;
        let mouse = art::screen().to_world(input.mouse_position(), ctx.size());
        let has_moved = self.mouse.replace(mouse).is_some_and(|before| before != mouse);
        let pointed = self.buttons().find(|(_, rect)| rect.contains(mouse));
        let pointed = pointed.filter(|_| is_click || has_moved);
        if let Some((number, _)) = pointed {
            self.selected = number;
        }
        let is_key =
            [Key::Enter, Key::NumpadEnter, Key::Space].iter().any(|&key| input.was_pressed(key));
        (is_key || is_click && pointed.is_some()).then_some(self.selected)
    }

    /// Those on the selected one's page, each with its number.
    pub fn buttons(&self) -> impl Iterator<Item = (usize, Rect)> + use<> {
        let Self { selected, count, columns, top: [middle, top], button: [width, height], .. } =
            *self;
        let page = ROWS_A_PAGE * columns;
        let left = middle + (GAP - columns as f32 * (width + GAP)) / 2.0;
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
