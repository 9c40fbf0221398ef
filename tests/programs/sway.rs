//! A Wayland display of the test's own, whose scale and size can change.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use twinframe::Image;

use crate::process::{Running, eventually, read_png, run};
use crate::support::{Folder, files};

const NOBODY: u32 = 65_534;

pub struct Sway {
    _server: Running,
    control: PathBuf,
    folder: Folder,
}

impl Sway {
    /// A window fills its output.
    pub fn new() -> Self {
        let (folder, mut sway) = (Folder::new(), Command::new("sway"));
        let settings =
            "xwayland disable\nswaybg_command -\ndefault_border none\noutput * resolution 301x203";
        sway.arg("--config").arg(folder.write("config", settings));
        sway.env("XDG_RUNTIME_DIR", folder.path("")).env_remove("DISPLAY").env_remove("SWAYSOCK");
        sway.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
        // It refuses to run as root.
        if folder.path("").metadata().unwrap().uid() == 0 {
            std::os::unix::fs::chown(folder.path(""), Some(NOBODY), None).unwrap();
            sway.uid(NOBODY).gid(NOBODY);
        }
        let _server = Running::start(&mut sway);
        let control = eventually("Sway", || files(&folder.path(""), &["sock"]).pop());
        let sway = Self { _server, control, folder };
        sway.tell("nop");
        sway
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path("wayland-1")
    }

    pub fn serve<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("WAYLAND_DISPLAY", self.socket())
    }

    pub fn tell(&self, words: &str) {
        run(Command::new("swaymsg").arg("--socket").arg(&self.control).arg(words)).succeeded();
    }

    pub fn has_window(&self, title: &str) -> bool {
        let mut ask = Command::new("swaymsg");
        run(ask.arg("--socket").arg(&self.control).args(["-t", "get_tree"]))
            .succeeded()
            .contains(title)
    }

    /// What the output shows.
    pub fn picture(&self) -> Image {
        self.picture_of("HEADLESS-1")
    }

    /// The same, where there are several.
    pub fn picture_of(&self, output: &str) -> Image {
        let path = self.folder.path("output.png");
        run(self.serve(Command::new("grim").args(["-l", "0", "-o", output]).arg(&path)))
            .succeeded();
        read_png(&path)
    }
}
