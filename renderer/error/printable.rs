//! Users' text, made safe for a terminal.

use std::fmt::{self, Display, Write};

/// Shows text with its control characters written out, as `\n` and `\u{1b}`. Pass every name,
/// error or warning that may come from a file through it as you print it, so that it can neither
/// start a line nor command the terminal.
///
/// ```
/// assert_eq!(twinframe::printable("a\x1b[2J\nb").to_string(), r"a\u{1b}[2J\nb");
/// ```
pub fn printable(text: impl Display) -> impl Display {
    Printable(text)
}

struct Printable<T>(T);

impl<T: Display> Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Unicode's line breaks, and the marks that reverse what follows them.
        let moves_text = |it| matches!(it, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        self.0.to_string().chars().try_for_each(|it| match it.is_control() || moves_text(it) {
            true => write!(f, "{}", it.escape_default()),
            false => f.write_char(it),
        })
    }
}
