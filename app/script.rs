//! Scripted input, for `--input`: keys, buttons and moves of the mouse, each at a frame.

use std::collections::VecDeque;
use std::path::Path;

use super::GameResult;
use crate::platform::{Buttons, Inputs, RawInput};
use crate::renderer::assets::{read_text, text};
use crate::{Key, MouseButton};

/// The events still to come, by frame, and in the file's order within one.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Script(VecDeque<(u64, RawInput)>);

impl Script {
    pub fn load(path: &Path) -> GameResult<Self> {
        let at_line = |(line, cause)| format!("{}:{line}: {cause}", path.display()).into();
        Self::parse(&read_text(path)?).map_err(at_line)
    }

    /// An error has the line's number and the cause.
    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut events = Vec::new();
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let line = line.split('#').next().unwrap_or("").trim();
            if !line.is_empty() {
                events.push(parse_line(line).map_err(|cause| (number, cause))?);
            }
        }
        events.sort_by_key(|&(frame, _)| frame);
        Ok(Self(events.into()))
    }

    pub fn is_over(&self) -> bool {
        self.0.is_empty()
    }

    /// Delivers the events that happen just before `frame` is built.
    pub fn play(&mut self, frame: u64, inputs: &mut Inputs) {
        let due = self.0.partition_point(|&(at, _)| at <= frame);
        self.0.drain(..due).for_each(|(_, event)| inputs.push(event));
    }
}

fn parse_line(line: &str) -> Result<(u64, RawInput), String> {
    text::check(line).map_err(|cause| cause.to_string())?;
    let wrong = || {
        let found = start(line);
        format!(
            "expected `FRAME down KEY`, `FRAME up KEY` or `FRAME move X,Y`, but found {found:?}"
        )
    };
    let words = Vec::from_iter(line.split(',').flat_map(str::split_whitespace));
    let [frame, action, rest @ ..] = &words[..] else { return Err(wrong()) };
    let frame = frame.parse().map_err(|_| format!("{:?} is not a frame number", start(frame)))?;
    let pixels = |text: &str| text.parse().ok().filter(|it: &f32| it.is_finite()).ok_or_else(wrong);
    let event = match (action.to_lowercase().as_str(), rest) {
        ("down", [name]) => RawInput::Press(button(start(name))?),
        ("up", [name]) => RawInput::Release(button(start(name))?),
        ("move", [x, y]) => RawInput::MouseAt([pixels(x)?, pixels(y)?]),
        _ => return Err(wrong()),
    };
    Ok((frame, event))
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

    #[test]
    fn comments_case_spacing_line_ends_and_order_do_not_matter() {
        let (press, release) =
            (RawInput::Press(Key::A.button()), RawInput::Release(Key::A.button()));
        let expected = Ok(Script([(0, press.clone()), (0, release), (7, press)].into()));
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
        let expected = Ok(Script([(1, at.clone()), (1, at), (2, press)].into()));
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
        ];
        for (line, cause) in mistakes {
            let (number, message) = Script::parse(&format!("0 down a\r\n\r\n{line}")).unwrap_err();
            assert!(number == 3 && message.contains(cause), "{number}: {message}");
        }
    }
}
