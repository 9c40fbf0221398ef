//! What a program prints, and its exit code. Results go to standard output, and all else to
//! standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use serde_json::Map;

use super::flags::StandardFlags;
use super::{Context, GameResult, interrupt};
use crate::renderer::report::label_table;
use crate::{Stats, read_text, sizeof_report};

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
pub(super) fn ending(flags: &StandardFlags, stats: &Stats, ctx: &Context) -> GameResult {
    let own = &ctx.report;
    if !flags.stats && (!flags.json || own.is_empty()) {
        return Ok(());
    }
    let mut all = if flags.stats { serde_json::to_value(stats)? } else { Map::new().into() };
    let labels = ctx.resources.memory_by_label();
    if flags.stats {
        all["labels"] = serde_json::to_value(&labels)?;
        all["steps"] = ctx.clock.steps().into();
        all["seconds"] = ctx.clock.system_seconds().into();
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

/// Prints the error, if there is one, and gives its code.
pub(super) fn exit_code(result: GameResult) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::from(if interrupt::has_come() { interrupt::EXIT_CODE } else { 0 });
    };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.print().ok();
        return ExitCode::from(usage.exit_code() as u8);
    }
    let mut message = format!("error: {error}");
    for cause in std::iter::successors(error.source(), |&cause: &&dyn Error| cause.source()) {
        message += &format!("\n  caused by: {cause}");
    }
    writeln!(io::stderr(), "{message}").ok();
    ExitCode::FAILURE
}
