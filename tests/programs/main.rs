//! Whole programs, each run as a process: `mygame`, `twinframe`, and the small games in `fixtures`.

mod command_line;
mod fixtures;
mod game_loop;
mod process;
mod sokobomber;
#[path = "../../examples/sokobomber/main.rs"]
mod sokobomber_example;
#[path = "../support/mod.rs"]
mod support;
mod tool;
mod tool_images;
mod voxels;
#[path = "../../examples/voxels/main.rs"]
mod voxels_example;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod xvfb;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    // An event loop needs a main thread of its own, so a fixture is this program, started again.
    if let Ok(name) = std::env::var(fixtures::VARIABLE) {
        return fixtures::run(&name);
    }
    let mut tests = command_line::tests();
    tests.extend(game_loop::tests());
    tests.extend(sokobomber::tests());
    tests.extend(tool::tests());
    tests.extend(tool_images::tests());
    tests.extend(voxels::tests());
    #[cfg(target_os = "linux")]
    tests.extend(window::tests());
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
