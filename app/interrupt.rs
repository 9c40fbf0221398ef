//! Ctrl-C, and other polite requests to stop. The first ends the game in good order, and a second
//! ends the process at once.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::platform::Waker;

/// As shells report a process that Ctrl-C has ended.
pub(super) const EXIT_CODE: u8 = 130;

/// Two this close together are one request, sent both to a process and to its group.
const ECHO: Duration = Duration::from_millis(200);

static FIRST: OnceLock<Instant> = OnceLock::new();
static WAKER: Mutex<Option<Waker>> = Mutex::new(None);

/// A program that has a handler of its own keeps it.
pub(super) fn listen() {
    let listening = ctrlc::try_set_handler(|| {
        if FIRST.get_or_init(Instant::now).elapsed() > ECHO {
            std::process::exit(EXIT_CODE.into());
        }
        WAKER.lock().iter().for_each(Waker::interrupt);
    });
    listening.unwrap_or_else(|error| log::info!("Ctrl-C is left alone: {error}"));
}

pub(super) fn set_waker(waker: Option<Waker>) {
    *WAKER.lock() = waker;
}

pub(super) fn has_come() -> bool {
    FIRST.get().is_some()
}
