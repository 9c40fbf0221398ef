//! Ctrl-C and a closed console, on Windows.
#![allow(unsafe_code, reason = "the ctrlc crate's handler returns at once, which ends the process")]

use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{BOOL, FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};

static HANDLER: OnceLock<fn()> = OnceLock::new();

pub(crate) fn set_console_handler(handler: fn()) -> std::io::Result<()> {
    // SAFETY: the function is valid for as long as the process lasts.
    if HANDLER.set(handler).is_ok()
        && unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) } == FALSE
    {
        return Err(std::io::Error::last_os_error());
    }
    Ok(())
}

/// Windows calls it on a new thread.
extern "system" fn on_event(event: u32) -> BOOL {
    HANDLER.get().inspect(|handler| handler());
    if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        return TRUE;
    }
    // The console is closing. The process now ends when this returns, when `main` does, or in five seconds.
    loop {
        std::thread::park();
    }
}
