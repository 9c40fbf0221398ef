//! A Wayland display of the test's own.

use std::process::Command;

use crate::process::{Running, eventually};
use crate::support::Folder;

pub struct Weston {
    _server: Running,
    folder: Folder,
}

impl Weston {
    /// Its output is 640 by 480, times the scale.
    pub fn new(scale: u32) -> Self {
        let (folder, mut weston) = (Folder::new(), Command::new("weston"));
        let flags = "--backend=headless-backend.so --idle-time=0 --no-config --socket=test";
        weston.args(flags.split(' ')).args([
            "--width=640",
            "--height=480",
            &format!("--scale={scale}"),
        ]);
        // Weston 10 crashes if it draws a scaled output itself.
        weston.args((scale == 1).then_some("--use-pixman"));
        let _server = Running::start(weston.env("XDG_RUNTIME_DIR", folder.path("")));
        eventually("Weston", || folder.path("test").exists().then_some(()));
        Self { _server, folder }
    }

    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("WAYLAND_DISPLAY", self.folder.path("test"))
    }
}
