//! Whole programs, each run as a process: `mygame`, `twinframe`, and the small games in `fixtures`.

mod command_line;
#[cfg(windows)]
mod console_closer;
mod crowd;
#[path = "../../examples/crowd/main.rs"]
mod crowd_example;
mod debugging;
#[cfg(target_os = "linux")]
mod doctor;
mod editor;
#[path = "../../examples/egui/main.rs"]
mod egui_example;
#[cfg(all(feature = "fault-seam", target_os = "linux", target_pointer_width = "64"))]
mod faults;
mod fixtures;
mod game_loop;
#[cfg(target_os = "linux")]
mod hardship;
mod interface;
mod lamplighter;
#[path = "../../examples/lamplighter/main.rs"]
mod lamplighter_example;
mod memory_reports;
mod messages;
mod output_files;
mod platformer;
#[path = "../../examples/platformer/main.rs"]
mod platformer_example;
mod process;
mod rewind;
#[cfg(target_os = "linux")]
mod several_windows;
#[cfg(target_os = "linux")]
mod several_windows_fixtures;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(unix)]
mod skips;
mod sokobomber;
#[path = "../../examples/sokobomber/main.rs"]
mod sokobomber_example;
#[path = "../support/mod.rs"]
mod support;
#[cfg(target_os = "linux")]
mod sway;
mod tool;
mod tool_animation;
mod tool_atlases;
mod tool_images;
mod tool_light;
mod tool_maps;
mod tool_textures;
#[cfg(target_os = "linux")]
mod tool_window;
mod voxels;
#[path = "../../examples/voxels/main.rs"]
mod voxels_example;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod weston;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
#[path = "../../examples/windows.rs"]
mod windows_example;
#[cfg(target_os = "linux")]
mod wine;
#[cfg(target_os = "linux")]
mod xvfb;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    // An event loop needs a main thread of its own, so a fixture is this program, started again.
    if let Ok(name) = std::env::var(fixtures::VARIABLE) {
        #[cfg(all(feature = "fault-seam", target_os = "linux", target_pointer_width = "64"))]
        match faults::run_here(&name) {
            true => return ExitCode::SUCCESS,
            false => faults::play_as_asked(),
        }
        return fixtures::run(&name);
    }
    let mut tests = Vec::new();
    #[cfg(all(feature = "fault-seam", target_os = "linux", target_pointer_width = "64"))]
    tests.extend(faults::tests());
    tests.extend(command_line::tests());
    tests.extend(crowd::tests());
    tests.extend(debugging::tests());
    tests.extend(game_loop::tests());
    tests.extend(interface::tests());
    tests.extend(lamplighter::tests());
    tests.extend(rewind::tests());
    tests.extend(memory_reports::tests());
    tests.extend(messages::tests());
    tests.extend(output_files::tests());
    #[cfg(target_os = "linux")]
    tests.extend(signals::tests());
    #[cfg(unix)]
    tests.extend(skips::tests());
    tests.extend(sokobomber::tests());
    tests.extend(tool::tests());
    tests.extend(tool_animation::tests());
    tests.extend(tool_atlases::tests());
    tests.extend(tool_images::tests());
    tests.extend(tool_light::tests());
    tests.extend(tool_maps::tests());
    tests.extend(platformer::tests());
    tests.extend(tool_textures::tests());
    tests.extend(voxels::tests());
    #[cfg(target_os = "linux")]
    for more in [
        doctor::tests,
        hardship::tests,
        several_windows::tests,
        tool_window::tests,
        wayland::tests,
        window::tests,
        wine::tests,
    ] {
        tests.extend(more());
    }
    libtest_mimic::run(&Arguments::from_args(), tests).exit_code()
}
