//! Reads levels from text. `levels.txt` begins by explaining the format.

use super::rules::{Board, Bomb, Direction, Moves, Outcome, Place, Tile};

/// The most columns, and the most rows.
const MAX_SIDE: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub title: String,
    pub hint: String,
    pub solution: Option<Moves>,
    pub board: Board,
    /// Its rows as they were written, without their indents.
    pub map: String,
}

/// Lines and columns count from 1.
#[derive(Debug, PartialEq)]
pub struct Mistake {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

pub fn parse(text: &str) -> Result<Vec<Level>, Mistake> {
    let mut levels = Vec::new();
    let mut draft = Draft::default();
    let lines = Vec::from_iter(text.lines().flat_map(|line| line.split('\r')).map(str::trim_end));
    for (index, &line) in lines.iter().enumerate() {
        if line.is_empty() || line.trim_start().starts_with(';') {
            continue;
        }
        // After a gap, the settings just above a title belong with it.
        let follows_gap = index > 0 && lines[index - 1].is_empty();
        let mut settings = lines[index..].iter().take_while(|line| setting(line).is_some());
        let starts_level = is_title(line) || follows_gap && settings.any(|line| is_title(line));
        if starts_level && (draft.title.is_some() || !draft.rows.is_empty()) {
            levels.push(std::mem::take(&mut draft).finish(levels.len() + 1)?);
        }
        let number = index + 1;
        draft.first_line.get_or_insert(number);
        let read = match setting(line) {
            Some((name, value)) => draft.set(name, value),
            None => draft.add_row(line),
        };
        read.map_err(|mistake| {
            let (before, cause) = wrong_encoding(line).unwrap_or(mistake);
            Mistake { line: number, column: before + 1, cause }
        })?;
    }
    levels.push(draft.finish(levels.len() + 1)?);
    Ok(levels)
}

/// The true cause of a mistake in a line that has bytes which could not be decoded.
fn wrong_encoding(line: &str) -> Option<(usize, String)> {
    let before = line.chars().position(|it| matches!(it, char::REPLACEMENT_CHARACTER | '\0'))?;
    Some((before, "the text's encoding is not UTF-8; save the file as UTF-8".into()))
}

/// The name and the value, if the line is `name: value`.
fn setting(line: &str) -> Option<(&str, &str)> {
    let is_word = |text: &str| text.len() > 1 && text.chars().all(char::is_alphabetic);
    line.split_once(':').filter(|(name, _)| is_word(name.trim()))
}

fn is_title(line: &str) -> bool {
    setting(line).is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case("title"))
}

/// A level that is still being read.
#[derive(Default)]
struct Draft {
    first_line: Option<usize>,
    title: Option<String>,
    hint: String,
    solution: Option<Moves>,
    rows: Vec<Vec<Tile>>,
    map: String,
    bombs: Vec<Bomb>,
    player: Option<Place>,
}

/// On a mistake: how many characters of the line come before it, and what it is.
type Read = Result<(), (usize, String)>;

impl Draft {
    fn set(&mut self, name: &str, value: &str) -> Read {
        match name.trim().to_lowercase().as_str() {
            "title" => self.title = Some(value.trim().into()),
            "hint" if self.hint.is_empty() => self.hint = value.trim().into(),
            "hint" => return Err((0, "a second hint; `title:` starts a new level".into())),
            // A long one may take several such lines.
            "solution" => {
                let letters = value.chars().zip(name.chars().count() + 1..);
                for (letter, before) in letters.filter(|(letter, _)| !letter.is_whitespace()) {
                    let direction = Direction::from_letter(letter).map_err(|why| (before, why))?;
                    self.solution.get_or_insert_default().0.push(direction);
                }
            }
            other => return Err((0, format!("`{other}` is not title, hint or solution"))),
        }
        Ok(())
    }

    fn add_row(&mut self, line: &str) -> Read {
        self.map.extend([line.trim_start(), "\n"]);
        let mut row = Vec::new();
        for (column, symbol) in line.chars().enumerate() {
            if column.max(self.rows.len()) >= MAX_SIDE {
                return Err((column, format!("a map is at most {MAX_SIDE} by {MAX_SIDE}")));
            }
            let place = Place::new(column as i32, self.rows.len() as i32);
            if matches!(symbol, '$' | '*') {
                self.bombs.push(Bomb { place, fuse: None });
            }
            if matches!(symbol, '@' | '+') && self.player.replace(place).is_some() {
                return Err((column, "a second player; `title:` starts a new level".into()));
            }
            row.push(match symbol {
                ' ' | '\u{a0}' if row.iter().all(|&tile| tile == Tile::Outside) => Tile::Outside,
                ' ' | '\u{a0}' | '.' | '$' | '@' => Tile::Floor,
                '~' | '*' | '+' => Tile::Ice,
                '#' => Tile::Wall,
                '%' => Tile::Breakable,
                ',' => Tile::Cracked,
                '"' | '“' | '”' => Tile::Green,
                'O' | 'o' => Tile::Hole,
                'G' | 'g' => Tile::Gem,
                'X' | 'x' => Tile::Igniter(10),
                '0'..='9' => Tile::Igniter(symbol as u8 - b'0'),
                '\t' => return Err((column, "a tab has no certain width; use spaces".into())),
                _ => {
                    let known = "# % . , \" ~ O G @ + $ * X and the digits";
                    return Err((column, format!("{symbol:?} is no tile; those are {known}")));
                }
            });
        }
        self.rows.push(row);
        Ok(())
    }

    fn finish(self, number: usize) -> Result<Level, Mistake> {
        let Self { first_line, title, hint, solution, map, mut rows, mut bombs, player } = self;
        let lacks = |what| Mistake {
            line: first_line.unwrap_or(1),
            column: 1,
            cause: format!("the level that starts here has no {what}"),
        };
        if rows.is_empty() {
            return Err(lacks("map"));
        }
        let player = player.ok_or_else(|| lacks("player, `@`"))?;
        if !rows.iter().any(|row| row.contains(&Tile::Gem)) {
            return Err(lacks("gem, `G`"));
        }

        // A map that is indented as a whole is the same map.
        let indents = rows.iter().filter_map(|row| row.iter().position(|&it| it != Tile::Outside));
        let indent = indents.min().unwrap_or(0);
        rows.iter_mut().for_each(|row| _ = row.drain(..indent));
        bombs.iter_mut().for_each(|bomb| bomb.place.x -= indent as i32);
        let player = player - Place::new(indent as i32, 0);
        let board = Board { rows, bombs, player, turns: 0, outcome: Outcome::Playing };
        Ok(Level {
            title: title.unwrap_or_else(|| format!("Level {number}")),
            hint,
            solution,
            board,
            map,
        })
    }
}
