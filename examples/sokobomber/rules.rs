//! The rules of SokoBomber. Nothing here draws, reads a key or knows the time.

use std::str::FromStr;

use twinframe::glam::IVec2;

/// A column and a row, from the top left.
pub type Place = IVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Left,
    Up,
    Right,
    Down,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Left, Self::Up, Self::Right, Self::Down];

    pub fn step(self) -> IVec2 {
        [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y][self as usize]
    }

    pub fn from_letter(letter: char) -> Result<Self, String> {
        let number = "LURD".find(letter.to_ascii_uppercase());
        number.map(|it| Self::ALL[it]).ok_or_else(|| format!("{letter:?} is not L, U, R or D"))
    }
}

/// Moves as they are written: `RRUL`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moves(pub Vec<Direction>);

impl FromStr for Moves {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let letters = text.chars().filter(|letter| !letter.is_whitespace());
        letters.map(Direction::from_letter).collect::<Result<_, _>>().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tile {
    /// Beyond the map. It acts as a wall.
    Outside,
    Wall,
    Breakable,
    Floor,
    Cracked,
    Green,
    /// The floor where a breakable wall stood.
    Rubble,
    Ice,
    Hole,
    /// Lights a bomb with a fuse of this many turns.
    Igniter(u8),
    Gem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bomb {
    pub place: Place,
    /// The turns that it has left, once it is lit.
    pub fuse: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Playing,
    Won,
    Lost,
}

/// Everything that a move can change. To undo a move, keep a clone from before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub rows: Vec<Vec<Tile>>,
    pub bombs: Vec<Bomb>,
    pub player: Place,
    pub turns: u32,
    pub outcome: Outcome,
}

/// What happened in a turn, for whoever shows it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    /// Where the pushed bomb was, and where it stopped.
    pub push: Option<(Place, Place)>,
    /// The places that burned, each with the way that the fire ran. It has none at a bomb.
    pub flames: Vec<(Place, Option<Direction>)>,
}

impl Board {
    pub fn tile(&self, place: Place) -> Tile {
        // A negative number becomes a huge one, which is outside too.
        let tile = self.rows.get(place.y as usize).and_then(|row| row.get(place.x as usize));
        tile.copied().unwrap_or(Tile::Outside)
    }

    pub fn bomb(&self, place: Place) -> Option<&Bomb> {
        self.bombs.iter().find(|bomb| bomb.place == place)
    }

    /// The columns and rows.
    pub fn size(&self) -> IVec2 {
        IVec2::new(self.rows.iter().map(Vec::len).max().unwrap_or(0) as i32, self.rows.len() as i32)
    }

    /// Plays a move. One that is blocked changes nothing, and takes no turn.
    pub fn play(&mut self, direction: Direction) -> Option<Turn> {
        if self.outcome != Outcome::Playing {
            return None;
        }
        let ahead = self.player + direction.step();
        let mut turn = Turn::default();
        if let Some(pushed) = self.bombs.iter().position(|bomb| bomb.place == ahead) {
            let end = self.slide(ahead, direction)?;
            self.bombs[pushed].place = end;
            if self.tile(end) == Tile::Hole {
                self.bombs.remove(pushed);
            }
            turn.push = Some((ahead, end));
        }
        self.player = self.slide(self.player, direction)?;
        self.turns += 1;

        if self.tile(self.player) == Tile::Gem {
            self.outcome = Outcome::Won;
        } else {
            self.burn_fuses();
            turn.flames = self.explode();
        }
        Some(turn)
    }

    /// Where a thing stops that takes a step from here, unless that step is blocked.
    fn slide(&self, from: Place, direction: Direction) -> Option<Place> {
        let next = |place| Some(place + direction.step()).filter(|&next| self.is_free(next));
        let mut place = next(from)?;
        while self.tile(place) == Tile::Ice
            && let Some(further) = next(place)
        {
            place = further;
        }
        Some(place)
    }

    fn is_free(&self, place: Place) -> bool {
        !matches!(self.tile(place), Tile::Outside | Tile::Wall | Tile::Breakable)
            && self.bomb(place).is_none()
    }

    fn burn_fuses(&mut self) {
        for number in 0..self.bombs.len() {
            let Bomb { place, fuse } = self.bombs[number];
            self.bombs[number].fuse = match (fuse, self.tile(place)) {
                (Some(turns), _) => Some(turns - 1),
                (None, Tile::Igniter(turns)) => Some(turns),
                (None, _) => None,
            };
        }
    }

    /// Sets off the bombs whose fuses have run out, and those that their blasts reach. All of them
    /// see the board as it was before the first, so their order does not matter.
    fn explode(&mut self) -> Vec<(Place, Option<Direction>)> {
        let due = self.bombs.iter().filter(|bomb| bomb.fuse == Some(0));
        let mut exploding = Vec::from_iter(due.map(|bomb| bomb.place));
        let mut flames = Vec::new();
        let mut done = 0;
        while let Some(&center) = exploding.get(done) {
            done += 1;
            for direction in Direction::ALL {
                let mut place = center + direction.step();
                while self.is_free(place) {
                    flames.push((place, Some(direction)));
                    place += direction.step();
                }
                if self.tile(place) == Tile::Breakable {
                    flames.push((place, None));
                } else if self.bomb(place).is_some() && !exploding.contains(&place) {
                    exploding.push(place);
                }
            }
        }

        for &(place, _) in &flames {
            if self.tile(place) == Tile::Breakable {
                self.rows[place.y as usize][place.x as usize] = Tile::Rubble;
            }
            if place == self.player {
                self.outcome = Outcome::Lost;
            }
        }
        self.bombs.retain(|bomb| !exploding.contains(&bomb.place));
        flames.extend(exploding.into_iter().map(|place| (place, None)));
        flames
    }
}
