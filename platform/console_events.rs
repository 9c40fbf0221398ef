//! Ctrl-C, a closed console and the lack of one, on Windows.
#![allow(unsafe_code, reason = "the ctrlc crate's handler returns at once, which ends the process")]

use std::os::windows::io::AsRawHandle;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{BOOL, FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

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

/// Shows an error in a message box, if the program has no standard error to print it to.
pub(crate) fn show_without_console(message: &str) {
    if std::io::stderr().as_raw_handle().is_null() {
        let text = Vec::from_iter(message.encode_utf16().chain([0]));
        // SAFETY: the text ends with a zero, and the box needs no owner and no title.
        unsafe { MessageBoxW(0, text.as_ptr(), std::ptr::null(), MB_ICONERROR) };
    }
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
