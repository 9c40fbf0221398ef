//! Machines with two devices, of which the better cannot be used.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use ash::vk::{self, Result as Code};
use libtest_mimic::Trial;

use super::seam::{self, Call};
use crate::process::*;
use crate::trials;
use crate::xvfb::Display;

pub const VARIABLE: &str = "TWINFRAME_TEST_CARD_FAULT";

/// In the game's process. Lavapipe is listed twice, and the second time is called a card.
pub fn script(fault: String) -> impl Fn(&Call) -> Code {
    let described = AtomicUsize::new(0);
    move |call| match (call.name, call.number, &*fault) {
        ("vkEnumeratePhysicalDevices", ..) => {
            described.store(0, SeqCst);
            call.edit(1, |count: &mut u32| *count = 1);
            _ = call.run();
            call.edit(1, |count: &mut u32| *count = 2);
            if call.arguments[2] != 0 {
                call.edit(2, |both: &mut [vk::PhysicalDevice; 2]| both[1] = both[0]);
            }
            Code::SUCCESS
        }
        ("vkGetPhysicalDeviceProperties", ..) => {
            _ = call.run();
            let is_card = described.fetch_add(1, SeqCst) == 1;
            call.edit(1, |it: &mut vk::PhysicalDeviceProperties| {
                if is_card {
                    *it = it
                        .device_type(vk::PhysicalDeviceType::DISCRETE_GPU)
                        .device_name(c"Card")
                        .unwrap();
                }
                if is_card && fault == "old" || fault == "all old" {
                    it.api_version = vk::API_VERSION_1_2;
                }
            });
            Code::SUCCESS
        }
        ("vkCreateDevice", 0, "start") => Code::ERROR_INITIALIZATION_FAILED,
        ("vkGetPhysicalDeviceSurfaceSupportKHR", 1, "support") => seam::NO_SURFACE,
        ("vkGetPhysicalDeviceSurfaceFormatsKHR", 0, "formats") => seam::HOST_MEMORY,
        _ => call.run(),
    }
}

pub fn tests() -> Vec<Trial> {
    trials![a_card_that_cannot_be_used_is_named_and_the_next_device_draws]
}

/// `twinframe doctor` prints this list.
pub fn the_list_of_gpus_says_why_one_cannot_be_used() {
    seam::play(script("old".into()));
    let [card, software] = &twinframe::Renderer::gpus().unwrap()[..] else { panic!("not two") };
    assert!(
        card.name == "Card" && card.vulkan_version.starts_with("1.2") && software.problem.is_none()
    );
    assert!(card.problem.as_ref().unwrap().contains("only Vulkan 1.2 on Card. Install"));
}

fn a_card_that_cannot_be_used_is_named_and_the_next_device_draws() {
    let display = Display::new();
    let play = |fault: &str| {
        let mut game = fixture("brown", "--validate --frames 2 --stats --json");
        run(game.env(VARIABLE, fault).env("DISPLAY", display.name()))
    };
    let healthy = play("none");
    assert!(!healthy.errors.contains("Card"), "{healthy:?}");
    assert_eq!(healthy.json()["device"], "Card");
    for (fault, cause) in [
        ("old", "needs Vulkan 1.3, but found only Vulkan 1.2 on Card. Install"),
        ("start", "ERROR_INITIALIZATION_FAILED"),
        ("support", "can no longer be drawn to"),
        ("formats", "out of memory"),
    ] {
        let ended = play(fault);
        assert!(
            ended.errors.contains("Card cannot be used") && ended.errors.contains(cause),
            "{ended:?}"
        );
        assert!(ended.json()["device"].as_str().unwrap().starts_with("llvmpipe"));
    }
    play("all old").failed(1, "found only Vulkan 1.2 on Card. Install");
}
