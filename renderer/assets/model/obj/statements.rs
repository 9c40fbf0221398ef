//! The syntax that OBJ and MTL share: statements, comments and numbers.

use std::borrow::Cow;

use crate::renderer::assets::model::builder::Read;
use crate::renderer::assets::text;

pub(super) struct Statement<'a> {
    pub line: usize,
    pub keyword: &'a str,
    /// With any comment, since names may have a `#` in them.
    pub rest: Cow<'a, str>,
}

/// The statements of a file, however its lines end and continue.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    // Files that were joined have byte order marks within them.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let mut lines = lines.map(|line| line.trim_start_matches('\u{feff}').trim()).zip(1..);
    std::iter::from_fn(move || {
        let (mut last, line) = lines.find(|(it, _)| !it.is_empty() && !it.starts_with('#'))?;
        let (keyword, rest) = last.split_once(char::is_whitespace).unwrap_or((last, ""));
        let mut rest = Cow::from(rest.trim_start());
        while continues(last) {
            last = lines.next().map_or("", |(next, _)| next);
            let joined = rest.to_mut();
            joined.pop();
            joined.extend([" ", last]);
        }
        Some(Statement { line, keyword, rest })
    })
}

/// In Shift JIS, GBK and Big5, the byte of a backslash may be the second half of a character.
fn continues(line: &str) -> bool {
    line.ends_with('\\') && text::check(line).is_ok() && without_comment(line) == line
}

/// A name, up to a `#` that starts a word. `Material #25` is how 3ds Max numbers them.
pub(super) fn without_comment(name: &str) -> &str {
    let starts_comment = |&at: &usize| {
        name[..at].ends_with(char::is_whitespace) && !name[at + 1..].starts_with(char::is_numeric)
    };
    let start = name.match_indices('#').map(|(at, _)| at).find(starts_comment);
    start.map_or(name, |at| name[..at].trim_end())
}

/// The words of a statement that holds only numbers.
pub(super) fn words(rest: &str) -> impl Iterator<Item = &str> {
    let mut marks = rest.match_indices('#').map(|(at, _)| at);
    let comment = marks.find(|&at| !rest[..at].ends_with("1."));
    rest[..comment.unwrap_or(rest.len())].split_whitespace()
}

/// A number as C prints it on any system, in any locale: `0,5`, `-1.#IND00` and `-nan(ind)` too.
pub(super) fn number(word: &str) -> Read<f64> {
    if let Ok(number) = word.parse() {
        return Ok(number);
    }
    let unsigned = text::check(word)?.trim_start_matches('-');
    if unsigned.starts_with("1.#") || unsigned.starts_with("nan(") {
        return Ok(f64::NAN);
    }
    let with_point = word.trim_end_matches(',').replace(',', ".");
    with_point.parse().map_err(|_| format!("{word:.40} is not a number").into())
}

/// The first `N` numbers of a statement, with zeros for those that it lacks, and how many it has.
pub(super) fn numbers<const N: usize>(rest: &str) -> Read<([f64; N], usize)> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    for (place, word) in numbers.iter_mut().zip(words(rest)) {
        (*place, count) = (number(word)?, count + 1);
    }
    Ok((numbers, count))
}
