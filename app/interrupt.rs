//! Ctrl-C, and other polite requests to stop. The first ends the game in good order, and a second
//! ends the process at once.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::platform::LoopWaker;
#[cfg(windows)]
use crate::platform::set_console_handler as set_handler;

/// As shells report a process that Ctrl-C has ended.
pub(super) const EXIT_CODE: u8 = 130;

/// Two this close together are one request, sent both to a process and to its group.
const DEBOUNCE: Duration = Duration::from_millis(200);

static FIRST: OnceLock<Instant> = OnceLock::new();
static WAKER: Mutex<Option<LoopWaker>> = Mutex::new(None);

/// A signal that is ignored stays so, and a program that has a handler of its own keeps it.
pub(super) fn listen() {
    let listening = set_handler(|| {
        if FIRST.get_or_init(Instant::now).elapsed() > DEBOUNCE {
            std::process::exit(EXIT_CODE.into());
        }
        WAKER.lock().iter().for_each(LoopWaker::interrupt);
    });
    listening.unwrap_or_else(|error| log::info!("Ctrl-C is left alone: {error}"));
}

/// Takes each signal that still has its default action. A shell's `&` ignores only SIGINT, and
/// `nohup` only SIGHUP.
#[cfg(target_os = "linux")]
fn set_handler(handler: fn()) -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // Masks with a bit for each signal, from 1. Asking `sigaction` would take `unsafe`.
    let status = std::fs::read("/proc/self/status")?;
    let status = String::from_utf8_lossy(&status);
    let masks = status.lines().filter_map(|line| {
        let mask = line.strip_prefix("SigIgn:").or(line.strip_prefix("SigCgt:"))?;
        u128::from_str_radix(mask.trim(), 16).ok()
    });
    let taken = masks.fold(0, |all, mask| all | mask);
    let mut free = vec![SIGHUP, SIGINT, SIGTERM];
    free.retain(|signal| taken >> (signal - 1) & 1 == 0);
    if !free.is_empty() {
        let mut signals = signal_hook::iterator::Signals::new(free)?;
        let thread = std::thread::Builder::new().name("signals".into());
        thread.spawn(move || signals.forever().for_each(|_| handler()))?;
    }
    Ok(())
}

/// Takes all of the signals, or none if any has lost its default action.
#[cfg(not(any(windows, target_os = "linux")))]
fn set_handler(handler: fn()) -> Result<(), ctrlc::Error> {
    ctrlc::try_set_handler(handler)
}

pub(super) fn set_waker(waker: Option<LoopWaker>) {
    *WAKER.lock() = waker;
}

pub(super) fn is_requested() -> bool {
    FIRST.get().is_some()
}
