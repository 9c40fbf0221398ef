//! What a program prints, and its exit code. Results go to standard output, and all else to
//! standard error.

use std::any::Any;
use std::error::Error;
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use serde_json::{Map, Value};

use super::flags::StandardFlags;
use super::{GameResult, interrupt};
use crate::renderer::report::label_table;
use crate::{
    Clock, LabelUse, Resources, SizeofReport, Stats, TypeLayout, printable, read_text,
    sizeof_report,
};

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

/// As with `diff`, the exit code is 1 for growth and 2 for trouble.
pub(super) fn sizeof(flags: &StandardFlags, own_types: Vec<TypeLayout>) -> GameResult {
    let report = own_types.into_iter().fold(sizeof_report(), SizeofReport::with);
    let Some(path) = &flags.baseline else {
        return print(flags, &report, serde_json::to_string_pretty(&report)?);
    };
    let compare = || -> GameResult<bool> {
        let comparison = report.compare(&read_text(path)?);
        let comparison = comparison.map_err(|error| crate::Error::file(path, error))?;
        print(flags, &comparison, serde_json::to_string_pretty(&comparison)?)?;
        Ok(comparison.grew)
    };
    match compare().map_err(wrong_usage)? {
        true => Err(format!("something has grown since {}", path.display()).into()),
        false => Ok(()),
    }
}

/// The statistics, if they were asked for, and with `--json` the game's own entries among them.
pub(super) fn print_stats(
    flags: &StandardFlags,
    (stats, resident): (&Stats, Option<usize>),
    own: &Map<String, Value>,
    (resources, clock): (&Resources, &Clock),
) -> GameResult {
    if !flags.stats && (!flags.json || own.is_empty()) {
        return Ok(());
    }
    let mut all = if flags.stats { serde_json::to_value(stats)? } else { Map::new().into() };
    let mut labels = resources.memory_by_label();
    // The frames' buffers and images, the staging ring, and the room that the driver and the pool leave unused.
    let resource_bytes: u64 = labels.iter().filter_map(|it| it.gpu_bytes).sum();
    let gpu_bytes = Some((stats.gpu_memory.used_bytes as u64).saturating_sub(resource_bytes));
    let label = "(frames, staging and spare room)".into();
    labels.push(LabelUse { label, kind: "renderer", count: 0, bytes: 0, gpu_bytes });
    if flags.no_gpu {
        labels.pop();
        labels.iter_mut().for_each(|it| it.gpu_bytes = None);
    }
    if flags.stats {
        all["labels"] = serde_json::to_value(&labels)?;
        all["resident_bytes"] = resident.into();
        all["steps"] = clock.steps().into();
        all["seconds"] = clock.system_seconds().into();
    }
    // The game's win, so that a new statistic breaks no game.
    own.iter().for_each(|(key, value)| all[key] = value.clone());
    let (table, resident) =
        (label_table(&labels), resident.map_or("?".into(), |it| it.to_string()));
    let text = format!(
        "{stats}\n\n{table}\nThe process has {resident} bytes resident. That includes what cannot be counted \
         above:\nthe driver's own memory, the window's images, code, stacks, and the game's own data."
    );
    print(flags, &text, format!("{all:#}"))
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
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Panic(payload).into()))
}

#[derive(Debug, thiserror::Error)]
#[error("the game panicked")]
struct Panic(Box<dyn Any + Send>);

/// For a test: goes on with a panic that was caught, and makes one of any other error.
#[track_caller]
pub(super) fn or_panic<T>(result: GameResult<T>) -> T {
    match result.map_err(|error| error.downcast::<Panic>()) {
        Ok(value) => value,
        Err(Ok(caught)) => panic::resume_unwind(caught.0),
        Err(Err(error)) if error.is::<clap::Error>() => panic!("{error}"),
        Err(Err(error)) => panic!("{}", with_causes(&*error)),
    }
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
    writeln!(io::stderr(), "error: {}", with_causes(&*error)).ok();
    #[cfg(windows)]
    crate::platform::show_without_console(&with_causes(&*error));
    ExitCode::FAILURE
}

fn with_causes(error: &(dyn Error + 'static)) -> String {
    let all = std::iter::successors(Some(error), |&cause| cause.source());
    Vec::from_iter(all.map(describe)).join("\n  caused by: ")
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
