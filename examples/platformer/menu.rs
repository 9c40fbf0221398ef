//! The menu, on a nine-slice panel, in Latin, Cyrillic and Arabic letters.

use twinframe::Input;
use twinframe::glam::Vec2;
use twinframe::prelude::*;

/// The two titles, the two first items, the language's own name, and the last item.
const LANGUAGES: [[&str; 6]; 3] = [
    ["Foxtrot", "You made it!", "Play", "Play again", "English", "Quit"],
    ["Фокстрот", "Получилось!", "Играть", "Ещё раз", "Русский", "Выход"],
    ["خطوة الثعلب", "لقد نجحت!", "العب", "العب من جديد", "العربية", "خروج"],
];
const GOLD: Color = Color::hex(0xffd84a);

pub enum Choice {
    Playing,
    Waiting,
    Again,
    Quit,
}

#[derive(Clone)]
pub struct Menu {
    panel: Panel,
    is_open: bool,
    has_won: bool,
    item: usize,
    language: usize,
    /// Which way the stick leant in the last step, so that one push moves one item.
    lean: f32,
}

impl Menu {
    pub fn new(resources: &Resources) -> GameResult<Self> {
        let picture = Sprite::upload(
            resources,
            Image::decode("panel.png", include_bytes!("assets/panel.png"))?,
        )?;
        Ok(Self {
            panel: Panel::new(&picture, [5; 4])?,
            is_open: true,
            has_won: false,
            item: 0,
            language: 0,
            lean: 0.0,
        })
    }

    pub fn win(&mut self) {
        (self.is_open, self.has_won, self.item) = (true, true, 0);
    }

    pub fn has_won(&self) -> bool {
        self.has_won
    }

    pub fn update(&mut self, input: &Input) -> Choice {
        let pad = input.gamepad();
        let pressed = |key, button| input.was_pressed(key) || pad.was_pressed(button);
        self.is_open ^= pressed(Key::Escape, GamepadButton::Start) && !self.has_won;
        if !self.is_open {
            return Choice::Playing;
        }
        let lean = pad.left_stick()[1].round();
        let push = if std::mem::replace(&mut self.lean, lean) == lean { 0.0 } else { lean };
        let (up, down) = (
            pressed(Key::Up, GamepadButton::Up) || push < 0.0,
            pressed(Key::Down, GamepadButton::Down) || push > 0.0,
        );
        self.item = (self.item + 3 + usize::from(down) - usize::from(up)) % 3;
        match self.item {
            _ if !pressed(Key::Enter, GamepadButton::South) => {}
            0 => {
                self.is_open = false;
                if std::mem::take(&mut self.has_won) {
                    return Choice::Again;
                }
            }
            1 => self.language = (self.language + 1) % LANGUAGES.len(),
            _ => return Choice::Quit,
        }
        Choice::Waiting
    }

    pub fn draw(&self, frame: &mut Frame, font: &Font, screen: Vec2) {
        if !self.is_open {
            return;
        }
        let (Vec2 { x, y }, words, won) =
            (screen / 2.0, LANGUAGES[self.language], usize::from(self.has_won));
        frame.draw_panel(self.panel.fit([x - 70.0, y - 50.0, 140.0, 96.0]));
        let title = font.text(words[won], 15.0).weight(700.0).outlined(1.0, Color::hex(0x1a1020));
        frame.draw_text(title.at([x, y - 41.0]).align(Align::Center).tinted(GOLD));

        // Every language's name shows, and the one in use is underlined.
        let names = LANGUAGES.map(|it| it[4]).join(" · ");
        let start = names.find(words[4]).unwrap_or(0);
        let chosen = [TextSpan::new(start..start + words[4].len()).underlined()];
        let items = [
            font.text(words[2 + won], 10.0),
            font.text(&names, 8.0).spans(&chosen),
            font.text(words[5], 10.0),
        ];
        for (number, text) in items.into_iter().enumerate() {
            let middle = y - 8.0 + 18.0 * number as f32;
            if number == self.item {
                let bar = SpriteDraw::rect([x - 60.0, middle - 8.0, 120.0, 16.0]).rounded(8.0);
                frame.draw_sprite(bar.outlined(0.7).tinted(GOLD));
            }
            frame.draw_text(text.at([x, middle - text.measure()[1] / 2.0]).align(Align::Center));
        }
    }
}
