//! Scripted input, for `--input`: lines of `FRAME down KEY` or `FRAME up KEY`.

use std::collections::VecDeque;
use std::path::Path;

use super::GameResult;
use crate::Key;
use crate::platform::{InputEvent, Inputs};
use crate::renderer::assets::read_text;

/// The events still to come, by frame, and in the file's order within one.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Script(VecDeque<(u64, InputEvent)>);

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

    /// Delivers the events that happen just before `frame` is built.
    pub fn play(&mut self, frame: u64, inputs: &mut Inputs) {
        let due = self.0.partition_point(|&(at, _)| at <= frame);
        self.0.drain(..due).for_each(|(_, event)| inputs.push(event));
    }
}

fn parse_line(line: &str) -> Result<(u64, InputEvent), String> {
    let wrong =
        || format!("expected `FRAME down KEY` or `FRAME up KEY`, but found {:?}", start(line));
    let [frame, action, key] = Vec::from_iter(line.split_whitespace())[..] else {
        return Err(wrong());
    };
    let frame = frame.parse().map_err(|_| format!("{:?} is not a frame number", start(frame)))?;
    let button = start(key).parse::<Key>().map_err(|error| error.to_string())?.button();
    match action.to_lowercase().as_str() {
        "down" => Ok((frame, InputEvent::Press(button))),
        "up" => Ok((frame, InputEvent::Release(button))),
        _ => Err(wrong()),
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
            (InputEvent::Press(Key::A.button()), InputEvent::Release(Key::A.button()));
        let expected = Ok(Script([(0, press), (0, release), (7, press)].into()));
        assert_eq!(Script::parse("0 down a\n0 up a\n7 down a"), expected);
        assert_eq!(
            Script::parse("# taps\r\n 7\tDOWN  A \r\n\r\n0 down a # go\r0 Up a\r\n"),
            expected
        );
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
            ("-1 up a", "frame"),
            ("1 up b7", "b7"),
        ];
        for (line, cause) in mistakes {
            let (number, message) = Script::parse(&format!("0 down a\r\n\r\n{line}")).unwrap_err();
            assert!(number == 3 && message.contains(cause), "{number}: {message}");
        }
    }
}
