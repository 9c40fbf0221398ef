//! `twinframe doctor`, on a driver that works and on machines that have none.

use libtest_mimic::Trial;

use crate::process::*;
use crate::support::*;
use crate::trials;
use crate::xvfb::Display;

pub fn tests() -> Vec<Trial> {
    let mut tests = trials![
        the_doctor_passes_a_working_driver_and_tries_a_window_if_there_is_a_display,
        the_doctor_names_the_fix_for_no_loader_and_no_driver,
    ];
    let on_radeon = trials![on_a_pretended_card_the_doctor_finds_wrong_pixels];
    tests.extend(on_radeon.into_iter().map(|it| it.with_ignored_flag(true)));
    tests
}

fn the_doctor_passes_a_working_driver_and_tries_a_window_if_there_is_a_display() {
    let report = run(&mut tool("doctor --json --validate")).json();
    let scenes = report["scenes"].as_array().unwrap();
    assert!(scenes.len() == 6 && scenes.iter().all(|it| it["passed"] == true), "{report:#}");
    assert!(report["chosen"] == report["devices"][0]["name"] && report["window"].is_null());

    let display = Display::new();
    let text = run(tool("doctor --validate").env("DISPLAY", display.name())).succeeded();
    assert!(text.contains(", because ") && text.ends_with("320x240 at a scale of 1"), "{text}");
    let ended = run(tool("doctor").env("WAYLAND_DISPLAY", Folder::new().path("none")));
    assert!(ended.output.contains("FAILED  there is no display"), "{ended:?}");
    ended.failed(1, "error: there is no display");
    run(&mut tool("doctor --gpu abacus")).failed(1, "no GPU has \"abacus\"");
}

fn the_doctor_names_the_fix_for_no_loader_and_no_driver() {
    let folder = Folder::new();
    folder.write("libvulkan.so.1", "");
    for (name, value, cause) in [
        ("LD_LIBRARY_PATH", folder.path("").into_os_string(), "libvulkan.so.1"),
        ("VK_DRIVER_FILES", folder.path("none.json").into_os_string(), "the loader has none"),
    ] {
        let ended = run(tool("doctor --json").env(name, value));
        let report: serde_json::Value = serde_json::from_str(&ended.output).unwrap();
        assert!(report["error"].as_str().unwrap().contains(cause), "{report:#}");
        ended.failed(1, "apt install libvulkan1 mesa-vulkan-drivers");
    }
}

/// For `scripts/test-on radeon`.
fn on_a_pretended_card_the_doctor_finds_wrong_pixels() {
    let ended = run(&mut tool("doctor --validate"));
    assert_eq!(ended.output.matches("4096 pixels are wrong").count(), 6, "{ended:?}");
    ended.failed(1, "these checks failed: depth test, textures");
}
