//! Draws a board, and the turn that led to it.

use std::f32::consts::FRAC_PI_2;

use twinframe::glam::Vec2;
use twinframe::prelude::*;

use super::art::{self, Art, Loop, Picture, TILE};
use super::rules::{Board, Direction, Outcome, Place, Tile, Turn};

const STEP_SECONDS: f32 = 0.12;
const SLIDE_SECONDS_A_TILE: f32 = 0.05;
const BLAST_SECONDS: f32 = 0.4;
const SINK_SECONDS: f32 = 0.25;

/// A turn being shown. First things move, and then bombs sink or explode.
pub struct Motion {
    pub before: Board,
    pub turn: Turn,
    player_end: Place,
}

/// How far a turn has got. Each has the seconds since that part began.
#[derive(Clone, Copy)]
pub enum Phase<'a> {
    Still,
    Moving(&'a Motion, f32),
    Aftermath(&'a Motion, f32),
}

impl Motion {
    pub fn new(before: Board, turn: Turn, after: &Board) -> Self {
        Self { before, turn, player_end: after.player }
    }

    pub fn seconds(&self) -> f32 {
        let blast = if self.turn.flames.is_empty() { 0.0 } else { BLAST_SECONDS };
        self.moving_seconds() + blast.max(self.sinking().map_or(0.0, |_| SINK_SECONDS))
    }

    pub fn phase(&self, age: f32) -> Phase<'_> {
        match age - self.moving_seconds() {
            ..0.0 => Phase::Moving(self, age),
            since => Phase::Aftermath(self, since),
        }
    }

    fn moving_seconds(&self) -> f32 {
        let ways = self.turn.push.into_iter().chain([(self.before.player, self.player_end)]);
        let tiles = ways.map(|(from, to)| from.manhattan_distance(to)).max().unwrap_or(1);
        STEP_SECONDS + SLIDE_SECONDS_A_TILE * (tiles - 1) as f32
    }

    fn sinking(&self) -> Option<Place> {
        self.turn.push.map(|(_, end)| end).filter(|&end| self.before.tile(end) == Tile::Hole)
    }
}

/// Where a thing is on its way, in units. All things keep one pace, so none overtakes another.
fn along((from, to): (Place, Place), seconds: f32) -> Vec2 {
    let tiles = (seconds / STEP_SECONDS).min(1.0)
        + (seconds - STEP_SECONDS).max(0.0) / SLIDE_SECONDS_A_TILE;
    corner(from).move_towards(corner(to), TILE * tiles)
}

fn corner(place: Place) -> Vec2 {
    TILE * place.as_vec2()
}

/// The middle of a board that fits. On a larger one, as near the player as its edges allow.
fn focus(board: &Board, player: Vec2) -> Vec2 {
    let (size, room) = (corner(board.size()), Vec2::new(art::WIDTH, art::HEIGHT - 2.0 * TILE));
    let margin = size.min(room) / 2.0;
    (player + TILE / 2.0).clamp(margin, size - margin)
}

/// Its middle, once it stands still.
pub fn player_on_screen(board: &Board) -> Vec2 {
    let player = corner(board.player);
    player + TILE / 2.0 - focus(board, player) + Vec2::new(art::WIDTH, art::HEIGHT) / 2.0
}

/// One moment of a game.
pub struct Scene<'a> {
    pub art: &'a Art,
    pub board: &'a Board,
    pub facing: Direction,
    pub phase: Phase<'a>,
    /// For what loops all the time.
    pub seconds: f64,
}

impl Scene<'_> {
    pub fn draw(&self, frame: &mut Frame, on_top: &mut DrawQueue) -> GameResult {
        // Until things have stopped moving, the board is as it was.
        let (board, player) = match self.phase {
            Phase::Moving(motion, age) => {
                (&motion.before, along((motion.before.player, motion.player_end), age))
            }
            _ => (self.board, corner(self.board.player)),
        };
        let shake = match self.phase {
            Phase::Aftermath(motion, age) if !motion.turn.flames.is_empty() => {
                8.0 * (BLAST_SECONDS - age).max(0.0) * (60.0 * age).sin()
            }
            _ => 0.0,
        };
        let camera =
            art::screen().look_at(focus(self.board, player) + Vec2::new(shake, 0.5 * shake));
        frame.set_background(art::NIGHT);
        frame.set_camera_2d(camera);

        // One pass: the ground is drawn at once, and what stands on it waits until all of that is down.
        for (y, row) in board.rows.iter().enumerate() {
            for (x, &tile) in row.iter().enumerate() {
                let place = Place::new(x as i32, y as i32);
                self.ground(frame, board, place)?;
                let thing = match tile {
                    Tile::Breakable => self.art.sheet.tile(Picture::Breakable)?,
                    Tile::Gem if board.outcome != Outcome::Won => {
                        self.art.animation(Loop::Gem).frame(self.seconds)
                    }
                    _ => continue,
                };
                // The gem shows above a bomb that has been pushed onto it.
                let lift =
                    if tile == Tile::Gem && board.bomb(place).is_some() { 18.0 } else { 0.0 };
                on_top.draw_sprite(thing.at(corner(place) - Vec2::Y * lift));
            }
        }
        for bomb in &board.bombs {
            self.bomb(on_top, self.bomb_corner(bomb.place), bomb.fuse)?;
        }
        self.player(on_top, board, player)?;
        if let Phase::Aftermath(motion, age) = self.phase {
            self.aftermath(on_top, motion, age)?;
        }
        frame.draw_queue(on_top);
        Ok(())
    }

    fn bomb_corner(&self, place: Place) -> Vec2 {
        if let Phase::Moving(motion, age) = self.phase
            && let Some((from, to)) = motion.turn.push
            && from == place
        {
            return along((from, to), age);
        }
        corner(place)
    }

    fn ground(&self, frame: &mut Frame, board: &Board, place: Place) -> GameResult {
        let is_wall = |offset: Direction| board.tile(place + offset.step()) == Tile::Wall;
        let tile = board.tile(place);
        let number: usize = match tile {
            Tile::Outside => return Ok(()),
            Tile::Wall if is_wall(Direction::Down) => Picture::WallTop.into(),
            Tile::Wall => Picture::WallFront.into(),
            Tile::Floor | Tile::Breakable | Tile::Gem | Tile::Rubble => Picture::Floor.into(),
            Tile::Cracked => Picture::Cracked.into(),
            Tile::Green => Picture::Green.into(),
            Tile::Ice => Picture::Ice.into(),
            Tile::Hole => Picture::Hole.into(),
            Tile::Igniter(fuse) => usize::from(Picture::Igniter) + usize::from(fuse),
        };
        let sheet = &self.art.sheet;
        frame.draw_sprite(sheet.tile(number)?.at(corner(place)));
        if tile == Tile::Rubble {
            frame.draw_sprite(sheet.tile(Picture::Rubble)?.at(corner(place)));
        }
        if tile != Tile::Wall && is_wall(Direction::Up) {
            frame.draw_sprite(sheet.tile(Picture::Shade)?.at(corner(place)));
        }
        Ok(())
    }

    fn bomb(&self, canvas: &mut impl Canvas, at: Vec2, fuse: Option<u8>) -> GameResult {
        let Some(turns) = fuse else {
            canvas.draw_sprite(self.art.sheet.tile(Picture::Bomb)?.at(at));
            return Ok(());
        };
        // It blinks faster as its time runs out.
        let is_red = (self.seconds * 3.0 / f64::from(turns.max(1))).fract() < 0.5;
        canvas.draw_sprite(
            self.art.sheet.tile(if is_red { Picture::LitBomb } else { Picture::Bomb })?.at(at),
        );
        let spark = self.art.animation(Loop::Spark).frame(self.seconds);
        canvas.draw_sprite(spark.at(at + Vec2::new(7.0, -14.0)));
        canvas.draw_sprite(
            self.art.sheet.tile(usize::from(Picture::Count) + usize::from(turns))?.at(at),
        );
        Ok(())
    }

    fn player(&self, canvas: &mut impl Canvas, board: &Board, at: Vec2) -> GameResult {
        let walk = self.art.animation(match self.facing {
            Direction::Down => Loop::WalkDown,
            Direction::Up => Loop::WalkUp,
            Direction::Left | Direction::Right => Loop::WalkRight,
        });
        // A step starts on the other foot from the last, and a slide keeps still.
        let sprite = match (board.outcome, self.phase) {
            (Outcome::Won, _) => self.art.sheet.tile(Picture::Cheering)?,
            (Outcome::Lost, _) => self.art.sheet.tile(Picture::Burnt)?,
            (_, Phase::Moving(_, age @ ..STEP_SECONDS)) => {
                walk.frame_with_phase(age.into(), 1 + 2 * board.turns as usize)
            }
            _ => walk.frame(0.0),
        };
        canvas.draw_sprite(sprite.at(at).flip_x(self.facing == Direction::Left));
        if board.outcome == Outcome::Won {
            let gem = self.art.animation(Loop::Gem).frame(self.seconds);
            canvas.draw_sprite(gem.at(at - Vec2::Y * 22.0));
        }
        Ok(())
    }

    /// `age` counts from when things stopped moving.
    fn aftermath(&self, canvas: &mut impl Canvas, motion: &Motion, age: f32) -> GameResult {
        let middle = |place| corner(place) + TILE / 2.0;
        if let Some(hole) = motion.sinking().filter(|_| age < SINK_SECONDS) {
            let (bomb, left) = (self.art.sheet.tile(Picture::Bomb)?, 1.0 - age / SINK_SECONDS);
            canvas.draw_sprite(bomb.at(middle(hole)).centered().scaled(left).tinted([left; 3]));
        }
        for &(place, direction) in motion.turn.flames.iter().filter(|_| age < BLAST_SECONDS) {
            let (fire, turn, layer) = match direction {
                Some(Direction::Left | Direction::Right) => (Loop::Beam, 0.0, 1),
                Some(Direction::Up | Direction::Down) => (Loop::Beam, FRAC_PI_2, 1),
                None => (Loop::Burst, 0.0, 2),
            };
            let flame = self.art.animation(fire).frame(age.into()).at(middle(place)).centered();
            let size = if direction.is_none() { 1.5 } else { 1.0 };
            canvas.draw_sprite(flame.rotated(turn).scaled(size).layer(layer));
        }
        Ok(())
    }
}
