//! Keys, text, the mouse's buttons, moves and wheel, and gamepads, each at a frame.

use std::collections::VecDeque;
use std::path::Path;

use super::gamepads;
use crate::app::GameResult;
use crate::platform::{Buttons, Inputs, RawInput};
use crate::renderer::assets::{read_text, text};
use crate::{Key, MouseButton};

/// The events still to come, by frame, and in the file's order within one.
#[derive(Debug, Default, PartialEq)]
pub(in crate::app) struct Script {
    events: VecDeque<(u64, RawInput)>,
    /// Where the last move left the mouse.
    cursor: [f32; 2],
}

impl Script {
    pub fn load(path: &Path) -> GameResult<Self> {
        let at_line = |(line, cause)| format!("{}:{line}: {cause}", path.display()).into();
        Self::parse(&read_text(path)?).map_err(at_line)
    }

    /// An error has the line's number and the cause.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut events = Vec::new();
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            if !without_comment(line).is_empty() {
                let (frame, inputs) = parse_line(line.trim()).map_err(|cause| (number, cause))?;
                events.extend(inputs.into_iter().map(|input| (frame, input)));
            }
        }
        events.sort_by_key(|&(frame, _)| frame);
        Ok(Self { events: events.into(), cursor: [0.0; 2] })
    }

    /// Adds the events of another, whose frame 0 is `start`.
    pub fn add(&mut self, other: Self, start: u64) {
        self.events.extend(other.events.into_iter().map(|(at, it)| (at.saturating_add(start), it)));
        self.events.make_contiguous().sort_by_key(|&(frame, _)| frame);
    }

    pub fn is_over(&self) -> bool {
        self.events.is_empty()
    }

    pub fn ends_by(&self, frame: u64) -> bool {
        self.events.back().is_none_or(|&(at, _)| at <= frame)
    }

    /// Delivers the events that happen just before `frame` is built.
    pub fn play(&mut self, frame: u64, inputs: &mut Inputs) {
        let due = self.events.partition_point(|&(at, _)| at <= frame);
        for (_, event) in self.events.drain(..due) {
            if let RawInput::MouseAt(to) = event {
                let from = std::mem::replace(&mut self.cursor, to);
                inputs.push(RawInput::Motion([to[0] - from[0], to[1] - from[1]]));
            }
            inputs.push(event);
        }
    }
}

fn without_comment(text: &str) -> &str {
    text.split('#').next().unwrap_or("").trim()
}

/// The first word, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let is_gap = |it: char| it.is_whitespace() || it == ',';
    text.trim_start_matches(is_gap).split_once(is_gap).unwrap_or((text, ""))
}

fn parse_line(line: &str) -> Result<(u64, Vec<RawInput>), String> {
    text::check(without_comment(line)).map_err(|cause| cause.to_string())?;
    let wrong = || {
        format!(
            "expected a frame and then `down KEY`, `up KEY`, `move X,Y`, `scroll NOTCHES` or \
             `type TEXT`, but found {:?}",
            start(without_comment(line))
        )
    };
    let (frame, rest) = split_word(line);
    let (action, rest) = split_word(rest);
    let words = Vec::from_iter(without_comment(rest).split(',').flat_map(str::split_whitespace));
    let number = |text: &str| text.parse().ok().filter(|it: &f32| it.is_finite()).ok_or_else(wrong);
    let action = action.to_lowercase();
    let for_gamepad = gamepads::parse(&action, &words).filter(|_| action != "type").transpose()?;
    let events = match (action.as_str(), &words[..]) {
        _ if for_gamepad.is_some() => for_gamepad.unwrap_or_default(),
        ("down", [name]) => vec![RawInput::Press(button(start(name))?)],
        ("up", [name]) => vec![RawInput::Release(button(start(name))?)],
        ("move", [x, y]) => vec![RawInput::MouseAt([number(x)?, number(y)?])],
        ("scroll", [y]) => vec![RawInput::Wheel([0.0, number(y)?])],
        ("scroll", [x, y]) => vec![RawInput::Wheel([number(x)?, number(y)?])],
        ("type", _) if !without_comment(rest).is_empty() => {
            typed(rest.trim())?.chars().map(RawInput::Text).collect()
        }
        _ => return Err(wrong()),
    };
    let frame = frame.parse().map_err(|_| format!("{:?} is not a frame number", start(frame)))?;
    Ok((frame, events))
}

/// Words up to a comment, or a string as JSON writes it.
fn typed(rest: &str) -> Result<String, String> {
    let text = if rest.starts_with('"') {
        let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let text = strings.next().and_then(Result::ok);
        text.filter(|_| without_comment(&rest[strings.byte_offset()..]).is_empty())
            .ok_or_else(|| format!("{} is not one string in quotes", start(rest)))?
    } else {
        without_comment(rest).into()
    };
    text::check(&text).map_err(|cause| cause.to_string())?;
    // As a keyboard gives none of these.
    match text.chars().find(|it| it.is_control()) {
        Some(control) => Err(format!("{control:?} is no text: press its key, as in `down enter`")),
        None => Ok(text),
    }
}

/// A key, or `mouse-left` and the like.
fn button(name: &str) -> Result<Buttons, String> {
    let plain = name.replace(['-', '_'], "");
    match MouseButton::among(Buttons::MAX)
        .find(|it| format!("mouse{it:?}").eq_ignore_ascii_case(&plain))
    {
        Some(button) => Ok(button.buttons()),
        None => name.parse().map(Key::button).map_err(|error| error.to_string()),
    }
}

/// As much of the text as is worth quoting.
fn start(text: &str) -> &str {
    text.char_indices().nth(60).map_or(text, |(end, _)| &text[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(
        events: impl IntoIterator<Item = (u64, RawInput)>,
    ) -> Result<Script, (usize, String)> {
        Ok(Script { events: events.into_iter().collect(), cursor: [0.0; 2] })
    }

    #[test]
    fn text_is_typed_as_written_and_the_wheel_turns() {
        for (line, text) in [
            ("2 type Ann, 7  é # her name", "Ann, 7  é"),
            (r##"2 TYPE " #1 \"a\" " # quoted"##, r#" #1 "a" "#),
            ("2 type ,", ","),
        ] {
            assert_eq!(Script::parse(line), script(text.chars().map(|it| (2, RawInput::Text(it)))));
        }
        let turns = [[0.0, -2.0], [0.5, 1.0]].map(|it| (1, RawInput::Wheel(it)));
        assert_eq!(Script::parse("1 scroll -2\n1 scroll 0.5,1"), script(turns));
    }

    #[test]
    fn comments_case_spacing_line_ends_and_order_do_not_matter() {
        let (press, release) =
            (RawInput::Press(Key::A.button()), RawInput::Release(Key::A.button()));
        let expected = script([(0, press.clone()), (0, release), (7, press)]);
        assert_eq!(Script::parse("0 down a\n0 up a\n7 down a"), expected);
        assert_eq!(
            Script::parse("# taps\r\n 7\tDOWN  A \r\n\r\n0 down a # go\r0 Up a\r\n"),
            expected
        );
    }

    #[test]
    fn the_mouse_moves_and_clicks() {
        let (at, press) =
            (RawInput::MouseAt([3.0, 4.5]), RawInput::Press(MouseButton::Left.buttons()));
        let expected = script([(1, at.clone()), (1, at), (2, press)]);
        assert_eq!(Script::parse("1 move 3,4.5\n1 move 3, 4.5\n2 down Mouse-Left"), expected);
    }

    #[test]
    fn any_jumble_of_words_is_read_or_refused_at_one_of_its_lines() {
        let words = [
            "0",
            "99999999999999999999",
            " ",
            "\t",
            "\n",
            "\r",
            "#",
            "down",
            "up",
            "a",
            "é",
            "1 type ",
            "\"",
            "7 up a\n",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let word = |_| {
                words[random.usize(..words.len())]
                    .repeat(1 + 70 * usize::from(random.u8(..20) == 0))
            };
            let text = String::from_iter((0..8).map(word));
            let lines = 1..=text.split(['\n', '\r']).count();
            assert!(Script::parse(&text).err().is_none_or(|(line, _)| lines.contains(&line)));
        }
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        let mistakes = [
            ("1 press a", "expected"),
            ("1 down", "expected"),
            ("1 move 3,nan", "expected"),
            ("-1 up a", "frame"),
            ("1 up b7", "b7"),
            ("1 down pad-a", "South, East"),
            ("1 plug pad9", "from 1 to 8"),
            ("1 move pad-left-stick 2,0", "from -1 to 1"),
            ("1 move pad-south 1,0", "pad-left-stick"),
            ("1 type # nothing", "expected"),
            ("1 type \"open", "one string"),
            ("1 type \"a\" b", "one string"),
            ("1 type \"a\\n\"", "down enter"),
        ];
        for (line, cause) in mistakes {
            let (number, message) = Script::parse(&format!("0 down a\r\n\r\n{line}")).unwrap_err();
            assert!(number == 3 && message.contains(cause), "{number}: {message}");
        }
    }
}
