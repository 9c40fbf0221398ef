//! Whole games under X11, with a driver that acts as other systems' do.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use ash::vk::{self, Result as Code};
use libtest_mimic::Trial;
use twinframe::Size;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt, EventMask,
};

use super::seam::{self, Call, STALE, SUBOPTIMAL};
use crate::process::*;
use crate::support::{Folder, is_near, middle, rgb};
use crate::trials;
use crate::window::assert_fills;
use crate::xvfb::Display;

const VARIABLE: &str = "TWINFRAME_TEST_PLATFORM";

/// A window of this width is taken to be minimised.
const MINIMISED: u32 = 77;

static WINDOW: AtomicU32 = AtomicU32::new(0);

/// In the game's process.
pub fn play_as_asked() {
    let script = match std::env::var(VARIABLE).as_deref() {
        Ok("windows") => windows,
        Ok("wayland") => wayland,
        Ok("moltenvk") => moltenvk,
        Ok("no-srgb") => no_srgb,
        Ok("sleepy") => sleepy,
        Ok("counting") => counting,
        _ => return,
    };
    seam::play(script);
}

/// Returns once the window's event loop has answered a ping.
fn wait_for_event_loop() {
    let ((x, screen), window) = (x11rb::connect(None).unwrap(), WINDOW.load(SeqCst));
    let watch = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
    x.change_window_attributes(x.setup().roots[screen].root, &watch).unwrap();
    let [protocols, ping] = ["WM_PROTOCOLS", "_NET_WM_PING"]
        .map(|name| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom);
    let message = ClientMessageEvent::new(32, window, protocols, [ping, 0, window, 0, 0]);
    x.send_event(false, window, EventMask::NO_EVENT, message).unwrap().check().unwrap();
    while !matches!(x.wait_for_event().unwrap(), Event::ClientMessage(it) if it.type_ == protocols)
    {
    }
}

fn windows(call: &Call) -> Code {
    match call.name {
        "vkCreateXlibSurfaceKHR" => {
            WINDOW.store(call.read::<vk::XlibSurfaceCreateInfoKHR>(1).window as u32, SeqCst)
        }
        "vkCreateSwapchainKHR"
        | "vkDestroySwapchainKHR"
        | "vkAcquireNextImageKHR"
        | "vkQueuePresentKHR"
            if std::thread::current().name() != Some("main") =>
        {
            wait_for_event_loop()
        }
        _ => {}
    }
    let code = call.run();
    if call.name == "vkGetPhysicalDeviceSurfaceCapabilitiesKHR" {
        call.edit(2, |it: &mut vk::SurfaceCapabilitiesKHR| {
            if it.current_extent.width == MINIMISED {
                println!("no area");
                (it.current_extent, it.min_image_extent, it.max_image_extent) = <_>::default();
            }
        });
    }
    code
}

/// The window has no size of its own, and a resize is no error. For a while it gives no image.
/// Once it is hidden, a present never returns.
fn wayland(call: &Call) -> Code {
    static WIDTH: AtomicU32 = AtomicU32::new(0);
    match (call.name, call.number) {
        ("vkCreateSwapchainKHR", _) => {
            WIDTH.store(call.read::<vk::SwapchainCreateInfoKHR>(1).image_extent.width, SeqCst);
        }
        ("vkAcquireNextImageKHR", 2..5) => return Code::TIMEOUT,
        ("vkQueuePresentKHR", _) if WIDTH.load(SeqCst) == MINIMISED => {
            println!("hidden");
            loop {
                std::thread::park();
            }
        }
        ("vkAcquireNextImageKHR" | "vkQueuePresentKHR", _) => {
            return Some(call.run()).filter(|&code| code != SUBOPTIMAL).unwrap_or(Code::SUCCESS);
        }
        _ => {}
    }
    let code = call.run();
    if call.name == "vkGetPhysicalDeviceSurfaceCapabilitiesKHR" {
        call.edit(2, |it: &mut vk::SurfaceCapabilitiesKHR| {
            [it.current_extent, it.min_image_extent, it.max_image_extent] =
                [u32::MAX, 1, 16_384].map(|side| vk::Extent2D { width: side, height: side });
        });
    }
    code
}

/// It offers the portability subset, which must then be enabled. It is never out of date, and
/// always suboptimal.
fn moltenvk(call: &Call) -> Code {
    let subset = ash::khr::portability_subset::NAME;
    match call.name {
        "vkEnumerateDeviceExtensionProperties" => {
            let both = [ash::khr::swapchain::NAME, subset];
            call.edit(2, |count: &mut u32| *count = 2);
            if call.arguments[3] != 0 {
                call.edit(3, |list| {
                    *list = both
                        .map(|it| vk::ExtensionProperties::default().extension_name(it).unwrap())
                });
            }
            Code::SUCCESS
        }
        "vkGetPhysicalDeviceFeatures2" => Code::SUCCESS,
        "vkCreateDevice" => {
            let info: vk::DeviceCreateInfo = call.read(1);
            // SAFETY: every link of a chain starts as this structure does.
            let first = unsafe { *info.p_next.cast::<vk::BaseInStructure>() };
            assert_eq!(
                first.s_type,
                vk::StructureType::PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR
            );
            assert_eq!(info.enabled_extension_count, 2);
            call.run_with(
                1,
                &vk::DeviceCreateInfo {
                    p_next: first.p_next.cast(),
                    enabled_extension_count: 1,
                    ..info
                },
            )
        }
        "vkCreateSwapchainKHR" => {
            println!("swapchain");
            call.run()
        }
        "vkQueuePresentKHR" => match call.run() {
            Code::SUCCESS | STALE => SUBOPTIMAL,
            other => other,
        },
        _ => call.run(),
    }
}

fn no_srgb(call: &Call) -> Code {
    match call.name {
        "vkGetPhysicalDeviceSurfaceFormatsKHR" => {
            call.list(2, vk::SurfaceFormatKHR::default().format(vk::Format::B8G8R8A8_UNORM))
        }
        _ => call.run(),
    }
}

fn counting(call: &Call) -> Code {
    if call.name == "vkCreateImage" {
        println!("image");
    }
    call.run()
}

fn sleepy(call: &Call) -> Code {
    if (call.name, call.number) == ("vkQueuePresentKHR", 5) {
        seam::lose_device();
    }
    call.run()
}

pub fn tests() -> Vec<Trial> {
    trials![
        on_windows_nothing_waits_for_the_event_loop_that_waits_for_it,
        on_wayland_a_present_that_never_returns_is_left_behind,
        on_moltenvk_a_resize_is_followed_and_endless_suboptimal_is_not,
        a_window_with_no_srgb_format_shows_the_same_colours,
        a_game_is_told_of_a_recovery_and_its_window_goes_on,
        a_frame_of_another_size_is_drawn_at_its_own_and_fills_the_window,
    ]
}

fn open(display: &Display, platform: &str, flags: &str) -> (Running, u32) {
    display.open(fixture("probe", &format!("--fps 100 {flags}")).env(VARIABLE, platform))
}

fn on_windows_nothing_waits_for_the_event_loop_that_waits_for_it() {
    for mode in ["--threads", "--threads --low-latency", "--no-threads"] {
        let (display, folder) = (Display::new(), Folder::new());
        let (game, window) = open(
            &display,
            "windows",
            &format!("{mode} --screenshot {}", folder.path("last.png").display()),
        );
        assert_fills(&display, window, Size::new(200, 100));
        display.xdotool(&format!("windowsize {window} {MINIMISED} 50"));
        game.expect("no area");
        display.xdotool(&format!("windowsize {window} 300 150"));
        assert_fills(&display, window, Size::new(300, 150));
        display.xdotool("key Escape");
        game.end().succeeded();
    }
    let display = Display::new();
    for frames in 0..3 {
        let mut game = fixture("probe", &format!("--threads --validate --frames {frames}"));
        run(game.env(VARIABLE, "windows").env("DISPLAY", display.name())).succeeded();
    }
    let (game, _) = open(&display, "windows", "--threads");
    display.xdotool("key F3");
    game.end().failed(1, "out of cheese");
}

fn on_wayland_a_present_that_never_returns_is_left_behind() {
    let display = Display::managed();
    let (game, window) = open(&display, "wayland", "--threads");
    assert_fills(&display, window, Size::new(200, 100));
    display.xdotool(&format!("windowsize {window} 300 150"));
    assert_fills(&display, window, Size::new(300, 150));
    display.xdotool(&format!("windowsize {window} {MINIMISED} 50"));
    game.expect("hidden");
    display.xdotool("key alt+F4");
    game.end().failed(1, "left behind");
}

fn on_moltenvk_a_resize_is_followed_and_endless_suboptimal_is_not() {
    let display = Display::new();
    let (game, window) = open(&display, "moltenvk", "--threads");
    display.xdotool(&format!("windowsize {window} 300 150"));
    assert_fills(&display, window, Size::new(300, 150));
    display.xdotool("key Escape");
    game.end().succeeded();

    let mut game = fixture("probe", "--validate --frames 200");
    let said = run(game.env(VARIABLE, "moltenvk").env("DISPLAY", display.name())).succeeded();
    assert!((2..50).contains(&said.matches("swapchain").count()), "{said}");
}

fn a_window_with_no_srgb_format_shows_the_same_colours() {
    let display = Display::managed();
    let (game, window) = display.open(fixture("brown", "--fps 100").env(VARIABLE, "no-srgb"));
    eventually("the picture", || {
        display.picture(window).filter(|it| is_near(middle(it), [128, 64, 32]))
    });
    display.xdotool("key alt+F4");
    game.end().succeeded();
}

fn a_game_is_told_of_a_recovery_and_its_window_goes_on() {
    for mode in ["--threads", "--no-threads"] {
        let display = Display::new();
        let (game, window) = open(&display, "sleepy", mode);
        game.expect("recovered");
        display.xdotool(&format!("windowsize {window} 300 150"));
        assert_fills(&display, window, Size::new(300, 150));
        display.xdotool("key Escape");
        game.end().succeeded();
    }
}

fn a_frame_of_another_size_is_drawn_at_its_own_and_fills_the_window() {
    let display = Display::new();
    for platform in ["counting", "no-srgb"] {
        let (game, window) = display.start(fixture("unresized", "").env(VARIABLE, platform));
        let images = game.lines().take_while(|line| line != "20 frames").count();
        // The picture, its depth, the picture stretched, and the texel that stands in for a missing texture.
        assert_eq!(images, if platform == "counting" { 4 } else { 0 });
        let picture = display.picture(window).unwrap();
        let corners = [(0, 0), (190, 299), (210, 0), (399, 299)].map(|(x, y)| rgb(&picture, x, y));
        let expected = [[255, 0, 0], [255, 0, 0], [128, 64, 32], [128, 64, 32]];
        assert!(
            corners.into_iter().zip(expected).all(|(seen, it)| is_near(seen, it)),
            "{corners:?}"
        );
    }
}
