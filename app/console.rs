//! What a program prints, and its exit code. Results go to standard output, and all else to
//! standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use serde_json::{Map, Value};

use super::flags::StandardFlags;
use super::{GameResult, interrupt};
use crate::renderer::report::label_table;
use crate::{Clock, Resources, Stats, printable, read_text, sizeof_report};

/// Prints warnings and errors, each as one line of text, unless the program has a logger already.
pub(super) fn start_logger() {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn"))
        .format(|out, record| {
            writeln!(
                out,
                "[{:<5} {}] {}",
                record.level(),
                record.target(),
                printable(record.args())
            )
        })
        .try_init()
        .ok();
}

/// An error that ends the program with exit code 2.
pub(super) fn wrong_usage(message: impl Display) -> Box<dyn Error> {
    let message = format!("{}\n", printable(message));
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).into()
}

pub(super) fn sizeof(flags: &StandardFlags) -> GameResult {
    let report = sizeof_report();
    let Some(path) = &flags.baseline else {
        return print(flags, &report, serde_json::to_string_pretty(&report)?);
    };
    let comparison = report.compare(&read_text(path)?).map_err(|e| crate::Error::file(path, e))?;
    print(flags, &comparison, serde_json::to_string_pretty(&comparison)?)?;
    if comparison.grew {
        return Err(format!("something has grown since {}", path.display()).into());
    }
    Ok(())
}

/// The statistics, if they were asked for, and with `--json` the game's own entries among them.
pub(super) fn print_stats(
    flags: &StandardFlags,
    stats: &Stats,
    own: &Map<String, Value>,
    (resources, clock): (&Resources, &Clock),
) -> GameResult {
    if !flags.stats && (!flags.json || own.is_empty()) {
        return Ok(());
    }
    let mut all = if flags.stats { serde_json::to_value(stats)? } else { Map::new().into() };
    let labels = resources.memory_by_label();
    if flags.stats {
        all["labels"] = serde_json::to_value(&labels)?;
        all["steps"] = clock.steps().into();
        all["seconds"] = clock.system_seconds().into();
    }
    // The game's win, so that a new statistic breaks no game.
    own.iter().for_each(|(key, value)| all[key] = value.clone());
    let table = if labels.is_empty() { String::new() } else { label_table(&labels) };
    print(flags, &format!("{stats}\n\n{table}").trim_end(), format!("{all:#}"))
}

fn print(flags: &StandardFlags, text: &dyn Display, json: String) -> GameResult {
    match writeln!(io::stdout(), "{}", if flags.json { &json } else { text }) {
        // A reader such as `head` has seen all that it wanted.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.map_err(|error| format!("could not print the report: {error}").into()),
    }
}

/// Turns a panic into an error, so that the renderer is still shut down in good order. Rust has
/// printed the panic's message and place by then.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> GameResult<T>) -> GameResult<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("the game panicked".into()))
}

/// The first error of the two. A second is logged, since it may be the only word of a lost file.
pub(super) fn first_error(first: GameResult, second: GameResult) -> GameResult {
    if let (Err(_), Err(second)) = (&first, &second) {
        log::error!("{second}");
    }
    first.and(second)
}

/// Prints the error, if there is one, and gives its code.
pub(super) fn exit_code(result: GameResult) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::from(if interrupt::is_requested() { interrupt::EXIT_CODE } else { 0 });
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.print().ok();
        return ExitCode::from(usage.exit_code() as u8);
    }
    let mut message = format!("error: {}", describe(&*error));
    for cause in std::iter::successors(error.source(), |&cause| cause.source()) {
        message += &format!("\n  caused by: {}", describe(cause));
    }
    writeln!(io::stderr(), "{message}").ok();
    ExitCode::FAILURE
}

/// An error is one line, but for a compiler's, which has a line for each mistake.
fn describe(error: &(dyn Error + 'static)) -> String {
    match error.downcast_ref() {
        Some(crate::Error::Compile { message }) => {
            Vec::from_iter(message.lines().map(|line| printable(line).to_string())).join("\n")
        }
        _ => printable(error).to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_compilers_message_keeps_its_lines() {
        let message = "a.frag:1: \x1b\na.frag:2: b".to_owned();
        assert_eq!(describe(&io::Error::other(message.clone())), r"a.frag:1: \u{1b}\na.frag:2: b");
        assert_eq!(describe(&crate::Error::Compile { message }), "a.frag:1: \\u{1b}\na.frag:2: b");
    }
}
