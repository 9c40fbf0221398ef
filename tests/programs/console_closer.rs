//! Does to a game what Windows does when its console is closed.
#![allow(unsafe_code)]

use twinframe::prelude::*;

const CTRL_CLOSE_EVENT: usize = 2;

#[link(name = "kernelbase", kind = "raw-dylib")]
unsafe extern "system" {
    /// Where Windows starts a thread for an event. It calls the handlers.
    fn CtrlRoutine(event: usize) -> u32;
}

pub struct Closer;

impl State for Closer {
    fn submit(&mut self, ctx: &Context, (): &mut (), _: &mut Frame) -> GameResult {
        if ctx.clock().frames() == 3 {
            std::thread::spawn(|| {
                // SAFETY: it takes a number.
                unsafe { CtrlRoutine(CTRL_CLOSE_EVENT) };
                std::process::exit(99);
            });
        }
        Ok(())
    }

    fn exit(&mut self, _: &mut Context, (): &mut ()) -> GameResult {
        // Saving takes time.
        std::thread::sleep(std::time::Duration::from_millis(200));
        println!("saved");
        Ok(())
    }
}
