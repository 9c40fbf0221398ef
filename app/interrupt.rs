//! Ctrl-C, and other polite requests to stop. The first ends the game in good order, and a second
//! ends the process at once.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::platform::Waker;

/// As shells report a process that Ctrl-C has ended.
pub(super) const EXIT_CODE: u8 = 130;

static HAS_COME: AtomicBool = AtomicBool::new(false);
static WAKER: Mutex<Option<Waker>> = Mutex::new(None);

/// A program that has a handler of its own keeps it.
pub(super) fn listen() {
    let listening = ctrlc::try_set_handler(|| {
        if HAS_COME.swap(true, Relaxed) {
            std::process::exit(EXIT_CODE.into());
        }
        WAKER.lock().iter().for_each(Waker::wake);
    });
    listening.unwrap_or_else(|error| log::info!("Ctrl-C is left alone: {error}"));
}

pub(super) fn set_waker(waker: Option<Waker>) {
    *WAKER.lock() = waker;
}

pub(super) fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}
