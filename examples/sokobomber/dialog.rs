//! The box that lies over a level when it is paused, won or lost.

use twinframe::prelude::*;

use super::Shared;
use super::art;
use super::menu::Menu;

/// What the player chose. The level gets it when it resumes.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Resume,
    Undo,
    Restart,
    Next,
    Levels,
}

pub struct Dialog {
    heading: &'static str,
    color: Color,
    remark: String,
    choices: &'static [(&'static str, Choice)],
    /// What Esc does.
    escape: Choice,
    middle: f32,
    menu: Menu,
}

/// It keeps to the lower part of the screen, so that much of the level still shows.
const TOP: f32 = 176.0;

impl Dialog {
    pub fn paused() -> Self {
        let choices =
            &[("Resume", Choice::Resume), ("Restart", Choice::Restart), ("Levels", Choice::Levels)];
        Self::new("Paused", art::GOLD, "The fuses can wait.".into(), choices, Choice::Resume)
    }

    pub fn won(turns: u32, par: Option<usize>, is_last: bool) -> Self {
        let choices =
            &[("Next level", Choice::Next), ("Levels", Choice::Levels), ("Again", Choice::Restart)];
        let remark = match par {
            Some(par) if turns as usize > par => format!("{turns} moves. It can be done in {par}."),
            _ => format!("{turns} moves. Well played!"),
        };
        Self::new("You won", art::JADE, remark, &choices[usize::from(is_last)..], Choice::Levels)
    }

    /// It keeps to the other side of the screen from `x`, where the player stood.
    pub fn lost(x: f32) -> Self {
        let choices =
            &[("Undo", Choice::Undo), ("Restart", Choice::Restart), ("Levels", Choice::Levels)];
        let middle = if x < art::WIDTH / 2.0 { art::WIDTH - 110.0 } else { 110.0 };
        let remark = "The blast caught you.".into();
        let menu = Menu::column(choices.len(), [middle, TOP + 56.0]);
        Self { middle, menu, ..Self::new("You lost", art::EMBER, remark, choices, Choice::Levels) }
    }

    fn new(
        heading: &'static str,
        color: Color,
        remark: String,
        choices: &'static [(&'static str, Choice)],
        escape: Choice,
    ) -> Self {
        Self {
            heading,
            color,
            remark,
            choices,
            escape,
            middle: art::WIDTH / 2.0,
            menu: Menu::column(choices.len(), [art::WIDTH / 2.0, TOP + 56.0]),
        }
    }
}

impl State<Shared> for Dialog {
    fn enter(&mut self, ctx: &mut Context, _: &mut States<Shared>) -> GameResult {
        ctx.set_title(&format!("SokoBomber - {}", self.heading));
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        let shortcuts = [
            (Key::Escape, self.escape),
            (Key::P, Choice::Resume),
            (Key::Z, Choice::Undo),
            (Key::Backspace, Choice::Undo),
            (Key::R, Choice::Restart),
        ];
        let shortcut = shortcuts.into_iter().find(|&(key, choice)| {
            // Letters go by their places, as WASD do, or a layout could give one key two meanings.
            let is_pressed = match key {
                Key::Escape => ctx.input().by_layout().was_pressed(key),
                _ => ctx.input().was_pressed(key),
            };
            // A game that is over cannot be resumed.
            is_pressed && (choice != Choice::Resume || self.escape == choice)
        });
        let chosen = self.menu.update(ctx).map(|number| self.choices[number].1);
        if let Some(choice) = chosen.or(shortcut.map(|(_, choice)| choice)) {
            states.pop_with(choice);
        }
        Ok(())
    }

    fn submit(
        &mut self,
        _: &Context,
        Shared { art, .. }: &mut Shared,
        frame: &mut Frame,
    ) -> GameResult {
        frame.set_camera_2d(art::screen());
        let (middle, height) = (self.middle, 62.0 + 28.0 * self.choices.len() as f32);
        frame.fill_rect([0.0, 0.0, art::WIDTH, art::HEIGHT], art::NIGHT.with_alpha(0.6));
        frame.fill_rect([middle - 101.0, TOP - 1.0, 202.0, height + 2.0], self.color);
        frame.fill_rect([middle - 100.0, TOP, 200.0, height], art::NIGHT);
        frame.draw_text(art.text(self.heading, 22.0, [middle, TOP + 8.0]).tinted(self.color));
        frame.draw_text(art.text(&self.remark, 10.0, [middle, TOP + 37.0]).tinted(art::MIST));
        self.menu.draw(frame, art, self.choices.iter().map(|&(label, _)| label));
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }
}
