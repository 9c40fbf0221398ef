//! The title, the pause and the two endings: each is a state that lies over the game, and stops it.

use twinframe::prelude::*;

use super::Shared;
use super::art::FLAME;
use super::hud::{CREAM, INK, screen};
use super::play::Play;

#[derive(Clone, Copy)]
enum Choice {
    Play,
    Restart,
    Quit,
}

pub struct Menu {
    heading: &'static str,
    remark: String,
    choices: Vec<(&'static str, Choice)>,
    chosen: usize,
}

impl Menu {
    fn new(heading: &'static str, remark: &str, choices: &[(&'static str, Choice)]) -> Self {
        Self {
            heading,
            remark: remark.into(),
            choices: [choices, &[("Quit", Choice::Quit)]].concat(),
            chosen: 0,
        }
    }

    pub fn title() -> Self {
        Self::new(
            "Lamplighter",
            "Light five beacons before your torch burns down.",
            &[("Play", Choice::Play)],
        )
    }

    pub fn paused() -> Self {
        Self::new(
            "Paused",
            "The night can wait.",
            &[("Go on", Choice::Play), ("Start again", Choice::Restart)],
        )
    }

    pub fn won(seconds: f32) -> Self {
        Self::new(
            "The valley is lit",
            &format!("It took you {seconds:.1} seconds."),
            &[("Play again", Choice::Restart)],
        )
    }

    pub fn lost() -> Self {
        Self::new(
            "Your torch went out",
            "Swing at the wisps, and ask the villagers for oil.",
            &[("Try again", Choice::Restart)],
        )
    }

    fn button(number: usize, window: Size) -> Rect {
        Rect::new(screen(window).1.x / 2.0 - 110.0, 280.0 + 50.0 * number as f32, 220.0, 40.0)
    }
}

impl State<Shared> for Menu {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        let (input, count) = (ctx.input(), self.choices.len());
        let pressed = |key, button| input.was_pressed(key) || input.gamepad().was_pressed(button);
        let [up, down] =
            [pressed(Key::Up, GamepadButton::Up), pressed(Key::Down, GamepadButton::Down)];
        self.chosen = (self.chosen + count + usize::from(down) - usize::from(up)) % count;

        let mouse = screen(ctx.size()).0.to_world(input.mouse_position(), ctx.size());
        let hovered = (0..count).find(|&it| Self::button(it, ctx.size()).contains(mouse));
        let is_clicked = hovered.is_some() && input.was_mouse_pressed(MouseButton::Left);
        self.chosen = hovered
            .filter(|_| is_clicked || input.mouse_motion() != [0.0; 2])
            .unwrap_or(self.chosen);

        let escapes =
            input.by_layout().was_pressed(Key::Escape) && matches!(self.choices[0].1, Choice::Play);
        match self.choices[self.chosen].1 {
            _ if escapes => states.pop(),
            _ if !is_clicked && !pressed(Key::Enter, GamepadButton::South) => {}
            Choice::Play => states.pop(),
            Choice::Restart => {
                states.clear();
                states.push(Play::new(&states.shared().art, 0)?);
            }
            Choice::Quit => states.quit(),
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        let (camera, size) = screen(frame.size());
        frame.set_camera_2d(camera);
        frame.fill_rect([0.0, 0.0, size.x, size.y], INK.with_alpha(0.55));
        let text = |words, height, y| {
            shared.art.font.text(words, height).align(Align::Center).at([size.x / 2.0, y])
        };
        frame.draw_text(
            text(self.heading, 58.0, 130.0).weight(700.0).outlined(3.0, INK).tinted(FLAME),
        );
        frame.draw_text(text(&self.remark, 18.0, 215.0).outlined(2.0, INK).tinted(CREAM));
        for (number, (label, _)) in self.choices.iter().enumerate() {
            let (button, is_chosen) = (Self::button(number, frame.size()), number == self.chosen);
            frame.draw_sprite(SpriteDraw::rect(button).rounded(20.0).tinted(if is_chosen {
                FLAME
            } else {
                INK.with_alpha(0.8)
            }));
            frame.draw_text(text(label, 19.0, button.y + 9.0).tinted(if is_chosen {
                INK
            } else {
                CREAM
            }));
        }
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }
}
