//! A game with two windows, of which one is slow, lost or odd.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use ash::vk::{self, Result as Code};
use libtest_mimic::Trial;

use super::seam::{self, Call, LOST, MEMORY, NO_SURFACE};
use crate::process::*;
use crate::several_windows::{FIRST, FURTHER, assert_shows, focus, open};
use crate::trials;
use crate::xvfb::Display;

const VARIABLE: &str = "TWINFRAME_TEST_WINDOW_FAULT";

/// The further window's latest.
static SURFACE: AtomicUsize = AtomicUsize::new(0);
static SWAPCHAIN: AtomicUsize = AtomicUsize::new(0);

/// Passes it on, and notes which surface and swapchain are the further window's.
fn track(call: &Call) -> Code {
    let code = call.run();
    match call.name {
        "vkCreateXlibSurfaceKHR" if call.number % 2 == 1 => SURFACE.store(call.read(3), SeqCst),
        "vkCreateSwapchainKHR" if is_for_further(call) => SWAPCHAIN.store(call.read(3), SeqCst),
        _ => {}
    }
    code
}

fn is_for_further(call: &Call) -> bool {
    use vk::Handle;
    let (surface, swapchain) = (SURFACE.load(SeqCst), SWAPCHAIN.load(SeqCst));
    match call.name {
        "vkCreateXlibSurfaceKHR" => call.number == 1,
        "vkGetPhysicalDeviceSurfaceSupportKHR" => call.arguments[2] == surface,
        "vkGetPhysicalDeviceSurfaceFormatsKHR" => call.arguments[1] == surface,
        "vkCreateSwapchainKHR" => {
            call.read::<vk::SwapchainCreateInfoKHR>(1).surface.as_raw() == surface as u64
        }
        "vkAcquireNextImageKHR" => call.arguments[1] == swapchain,
        "vkQueuePresentKHR" => {
            // SAFETY: a present names at least one.
            let presented = unsafe { *call.read::<vk::PresentInfoKHR>(1).p_swapchains };
            presented.as_raw() == swapchain as u64
        }
        _ => false,
    }
}

/// In the game's process. The fault is a name, or a call of the further window's and the code that it gives once.
pub fn play_as_asked() {
    let Ok(fault) = std::env::var(VARIABLE) else { return };
    let (is_spent, is_retry) = (AtomicBool::new(false), AtomicBool::new(false));
    seam::play(move |call| {
        let timeout = call.arguments[2];
        match (&*fault, call.name, is_for_further(call)) {
            ("slow further", "vkAcquireNextImageKHR", true) => {
                assert_eq!(timeout, 0, "a further window was waited for");
                Code::NOT_READY
            }
            ("slow first", "vkAcquireNextImageKHR", false) => {
                assert!(!is_spent.swap(true, SeqCst) || timeout == 0, "it was waited for again");
                if timeout == 0 { Code::NOT_READY } else { Code::TIMEOUT }
            }
            // It has an image only when it is asked a second time with no frame between.
            ("late", "vkAcquireNextImageKHR", is_further)
                if !is_retry.swap(is_further, SeqCst) && is_further =>
            {
                Code::NOT_READY
            }
            ("no sRGB", "vkGetPhysicalDeviceSurfaceFormatsKHR", true) => {
                call.list(2, vk::SurfaceFormatKHR::default().format(vk::Format::B8G8R8A8_UNORM))
            }
            (_, name, true) if fault.starts_with(name) && !is_spent.swap(true, SeqCst) => {
                call.fail(Code::from_raw(fault[name.len()..].parse().unwrap()))
            }
            _ => track(call),
        }
    });
}

pub fn tests() -> Vec<Trial> {
    trials![
        of_several_windows_one_that_gives_no_image_is_not_waited_for,
        of_several_windows_one_that_misses_the_last_frame_still_gets_it,
        of_several_windows_one_with_no_srgb_format_shows_the_same_colours,
        of_several_windows_a_lost_one_is_closed_and_the_first_goes_on,
        several_windows_go_on_after_a_lost_device_or_a_want_of_memory,
    ]
}

fn game(flags: &str, fault: &str) -> std::process::Command {
    let mut game = fixture("several", flags);
    game.env(VARIABLE, fault);
    game
}

/// Each of these windows, with its size and number, follows two presses of Space. Then the game ends well.
#[track_caller]
fn assert_plays(display: &Display, game: Running, windows: &[(u32, [u32; 2], usize)]) {
    for turns in 1..3 {
        display.xdotool("key space");
        windows.iter().for_each(|it| assert_shows(display, it.0, it.1, it.2 + turns));
    }
    display.xdotool("key Escape");
    game.end().succeeded();
}

fn of_several_windows_one_that_gives_no_image_is_not_waited_for() {
    for mode in ["--threads", "--no-threads"] {
        let display = Display::new();
        let (running, [first, _]) = open(&display, &mut game(mode, "slow further"));
        assert_plays(&display, running, &[(first, FIRST, 0)]);
        let (running, [_, further]) = open(&display, &mut game(mode, "slow first"));
        assert_plays(&display, running, &[(further, FURTHER, 1)]);
    }
}

fn of_several_windows_one_that_misses_the_last_frame_still_gets_it() {
    let display = Display::new();
    let (running, [_, further]) = open(&display, &mut game("--threads --on-demand", "late"));
    assert_plays(&display, running, &[(further, FURTHER, 1)]);
}

fn of_several_windows_one_with_no_srgb_format_shows_the_same_colours() {
    let display = Display::new();
    let (running, [first, further]) = open(&display, &mut game("--threads --samples 4", "no sRGB"));
    assert_shows(&display, further, FURTHER, 1);
    display.xdotool(&format!("windowsize {further} 151 93"));
    assert_plays(&display, running, &[(first, FIRST, 0), (further, [151, 93], 1)]);
}

fn of_several_windows_a_lost_one_is_closed_and_the_first_goes_on() {
    let display = Display::new();
    for (call, code) in [
        ("vkCreateXlibSurfaceKHR", seam::HOST_MEMORY),
        ("vkGetPhysicalDeviceSurfaceSupportKHR", NO_SURFACE),
        ("vkCreateSwapchainKHR", NO_SURFACE),
        ("vkAcquireNextImageKHR", NO_SURFACE),
        ("vkQueuePresentKHR", NO_SURFACE),
    ] {
        let mut game = game("--threads --validate --fps 60", &format!("{call}{}", code.as_raw()));
        let running = Running::start(game.env("DISPLAY", display.name()));
        running.expect("1 closed");
        let first = focus(&display, "Probe");
        assert_plays(&display, running, &[(first, FIRST, 0)]);
    }
}

fn several_windows_go_on_after_a_lost_device_or_a_want_of_memory() {
    let display = Display::new();
    for (mode, call, code, line) in [
        ("--threads", "vkQueuePresentKHR", LOST, "recovered"),
        ("--no-threads", "vkAcquireNextImageKHR", LOST, "recovered"),
        ("--threads", "vkGetPhysicalDeviceSurfaceFormatsKHR", MEMORY, "told"),
        ("--threads", "vkCreateSwapchainKHR", MEMORY, "told"),
    ] {
        let (running, [first, further]) =
            open(&display, &mut game(mode, &format!("{call}{}", code.as_raw())));
        running.expect(line);
        assert_plays(&display, running, &[(first, FIRST, 0), (further, FURTHER, 1)]);
    }
}
