//! A level being played: keys become moves, and each move is shown before the next is made.

use std::collections::VecDeque;

use twinframe::InputEvent;
use twinframe::prelude::*;

use super::dialog::{Choice, Dialog};
use super::level::Level;
use super::rules::{Board, Direction, Moves, Outcome};
use super::scene::{Motion, Phase, Scene};
use super::{Shared, art, menu, scene};

/// How long a key is held before it repeats, so that a tap is never two moves.
const HOLD_SECONDS: f32 = 0.25;
/// How long a win or a loss shows before the dialog covers it.
const ENDING_SECONDS: f32 = 0.4;

enum Command {
    Move(Direction),
    Undo,
    Restart,
}

pub struct Play {
    number: usize,
    board: Board,
    history: Vec<Board>,
    facing: Direction,
    /// What is asked for while a turn is being shown waits here, so that no key is lost.
    commands: VecDeque<Command>,
    /// Whether the command line's moves are still being played.
    is_scripted: bool,
    /// The way whose key was pressed last, if it is still down, and for how long.
    held: Option<(Direction, f32)>,
    motion: Option<Motion>,
    /// The seconds since the last command.
    age: f32,
    /// The same a step ago. A frame shows a moment between the two.
    age_before: f32,
    on_top: DrawQueue,
}

impl Play {
    pub fn new(number: usize, level: &Level, moves: Moves) -> Self {
        Self {
            number,
            board: level.board.clone(),
            history: Vec::new(),
            facing: Direction::Down,
            is_scripted: !moves.0.is_empty(),
            commands: moves.0.into_iter().map(Command::Move).collect(),
            held: None,
            motion: None,
            age: 0.0,
            age_before: 0.0,
            on_top: DrawQueue::new(),
        }
    }

    /// Says what `--json` prints.
    pub fn report(&self, ctx: &mut Context) -> GameResult {
        ctx.report("level", self.number + 1)?;
        ctx.report("turns", self.board.turns)?;
        ctx.report("outcome", format!("{:?}", self.board.outcome).to_lowercase())
    }

    fn read_keys(&mut self, ctx: &Context) {
        let input = ctx.input();
        for event in input.events() {
            let InputEvent::KeyDown { key, .. } = event else { continue };
            let direction = Direction::ALL.into_iter().find(|&it| menu::keys(it).contains(key));
            self.held = direction.map(|it| (it, 0.0)).or(self.held);
            self.commands.extend(match key {
                Key::Z | Key::Backspace => Some(Command::Undo),
                Key::R => Some(Command::Restart),
                _ => direction.map(Command::Move),
            });
        }

        // Held keys repeat only when there is nothing else to do.
        self.held.take_if(|(way, _)| !menu::keys(*way).iter().any(|&key| input.is_down(key)));
        let is_idle = self.commands.is_empty() && !self.is_showing();
        if let Some((direction, seconds)) = &mut self.held {
            *seconds += ctx.clock().step_seconds();
            if is_idle && *seconds > HOLD_SECONDS && self.board.outcome == Outcome::Playing {
                self.commands.push_back(Command::Move(*direction));
            }
        }
        if is_idle && [Key::Z, Key::Backspace].iter().any(|&key| input.was_typed(key)) {
            self.commands.push_back(Command::Undo);
        }
    }

    fn is_showing(&self) -> bool {
        self.motion.as_ref().is_some_and(|motion| self.age < motion.seconds())
    }

    /// Whether all that has been asked for has been seen, with time to take in a win or a loss.
    fn is_settled(&self) -> bool {
        let motion = self.motion.as_ref().map_or(0.0, Motion::seconds);
        let ending = if self.board.outcome == Outcome::Playing { 0.0 } else { ENDING_SECONDS };
        self.commands.is_empty() && self.age_before >= motion + ending
    }

    fn carry_out(&mut self, command: Command, level: &Level) {
        match command {
            Command::Move(direction) => {
                let before = self.board.clone();
                self.facing = direction;
                let Some(turn) = self.board.play(direction) else { return };
                self.history.push(before.clone());
                self.motion = Some(Motion::new(before, turn, &self.board));
            }
            Command::Undo => {
                let Some(before) = self.history.pop() else { return };
                (self.board, self.motion) = (before, None);
            }
            // It can be undone too.
            Command::Restart => {
                let before = std::mem::replace(&mut self.board, level.board.clone());
                self.history.extend((before.turns > 0).then_some(before));
                self.motion = None;
            }
        }
        self.age = 0.0;
    }

    fn record_win(&self, shared: &mut Shared) {
        // The command line's moves are not the player's own.
        if self.board.outcome == Outcome::Won && !self.is_scripted {
            shared.progress.record(&shared.levels[self.number], self.board.turns);
        }
    }

    /// The dialog that is due, if any.
    fn dialog(&self, ctx: &Context, levels: &[Level]) -> Option<Dialog> {
        let input = ctx.input();
        let asks_pause = input.by_layout().was_pressed(Key::Escape) || input.was_pressed(Key::P);
        match self.board.outcome {
            Outcome::Playing => asks_pause.then(Dialog::paused),
            _ if !self.is_settled() => None,
            Outcome::Lost => Some(Dialog::lost(scene::player_on_screen(&self.board).x)),
            Outcome::Won => {
                let par = levels[self.number].solution.as_ref().map(|moves| moves.0.len());
                Some(Dialog::won(self.board.turns, par, self.number + 1 == levels.len()))
            }
        }
    }

    fn show_title(&self, ctx: &mut Context, shared: &Shared) {
        ctx.set_title(&format!("SokoBomber - {}", shared.levels[self.number].title));
    }

    fn draw_bars(&self, frame: &mut Frame, shared: &Shared) {
        let (art, level) = (&shared.art, &shared.levels[self.number]);
        frame.begin_view(View::new().camera_2d(art::screen()));
        for top in [0.0, art::HEIGHT - 32.0] {
            frame.fill_rect([0.0, top, art::WIDTH, 32.0], art::NIGHT);
        }
        let name = format!("{}  {}", self.number + 1, level.title);
        frame.set_clip(Some(Rect::new(0.0, 0.0, art::WIDTH - 110.0, 32.0)));
        frame.draw_text(art.text(&name, 15.0, [12.0, 7.0]).align(Align::Left).tinted(art::GOLD));
        frame.set_clip(None);
        let moves = format!("Moves  {}", self.board.turns);
        frame.draw_text(art.text(&moves, 15.0, [art::WIDTH - 12.0, 7.0]).align(Align::Right));
        let hint = |size| art.text(&level.hint, size, [art::WIDTH / 2.0, art::HEIGHT - 30.0]);
        let fit = (art::WIDTH - 8.0) / hint(11.0).measure()[0];
        frame.draw_text(hint(11.0 * fit.clamp(0.5, 1.0)));
        art.footer(frame, "Arrows move      Z undoes      R restarts      Esc pauses");
    }
}

impl State<Shared> for Play {
    fn enter(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        states.shared_mut().current = self.number;
        self.show_title(ctx, states.shared());
        Ok(())
    }

    fn exit(&mut self, ctx: &mut Context, _: &mut Shared) -> GameResult {
        self.report(ctx)
    }

    fn resume(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        self.show_title(ctx, states.shared());
        match states.take_result() {
            Some(Choice::Resume) | None => {}
            Some(Choice::Undo) => self.commands = [Command::Undo].into(),
            Some(Choice::Restart) => self.commands = [Command::Restart].into(),
            Some(Choice::Levels) => states.pop(),
            Some(Choice::Next) => {
                let next = self.number + 1;
                states.replace(Self::new(next, &states.shared().levels[next], Moves::default()));
            }
        }
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States<Shared>) -> GameResult {
        self.read_keys(ctx);
        while !self.is_showing()
            && let Some(command) = self.commands.pop_front()
        {
            self.carry_out(command, &states.shared().levels[self.number]);
            self.record_win(states.shared_mut());
        }
        // The picture hurries to catch up with quick fingers.
        let pace = if self.commands.is_empty() || self.is_scripted { 1.0 } else { 2.5 };
        self.age_before = self.age;
        self.age += pace * ctx.clock().step_seconds();

        if self.is_settled() {
            self.is_scripted = false;
        }
        if self.is_scripted {
            ctx.keep_running();
        }
        if let Some(dialog) = self.dialog(ctx, &states.shared().levels) {
            states.push(dialog);
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, shared: &mut Shared, frame: &mut Frame) -> GameResult {
        let age = self.age_before + (self.age - self.age_before) * ctx.clock().step_fraction();
        let scene = Scene {
            art: &shared.art,
            board: &self.board,
            facing: self.facing,
            phase: self.motion.as_ref().map_or(Phase::Still, |motion| motion.phase(age)),
            seconds: ctx.clock().smooth_seconds(),
        };
        scene.draw(frame, &mut self.on_top)?;
        self.draw_bars(frame, shared);
        Ok(())
    }
}
