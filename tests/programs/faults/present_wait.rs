//! A game on a driver that has present-wait, and on a display that shows one of three images at each refresh. No software
//! driver has either, so the seam plays both.

use std::ffi::CStr;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use ash::khr::{present_id, present_wait};
use ash::vk::{self, Result as Code, StructureType as Type};
use libtest_mimic::Trial;

use super::seam::{self, Call, LOST, STALE};
use crate::process::*;
use crate::trials;
use crate::xvfb::Display;

const VARIABLE: &str = "TWINFRAME_TEST_PRESENT_WAIT";
const PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
const EXTENSIONS: [&CStr; 2] = [present_id::NAME, present_wait::NAME];
const FEATURES: [Type; 2] = [
    Type::PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR,
    Type::PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR,
];

/// The swapchain, with the ID of each of its presents and when that is shown.
static CHAIN: Mutex<(usize, Vec<(u64, Instant)>)> = Mutex::new((0, Vec::new()));

/// In the game's process. The variable has the code that the twentieth present gives.
pub fn play_as_asked() {
    let Ok(code) = std::env::var(VARIABLE) else { return };
    let code = Code::from_raw(code.parse().unwrap());
    seam::play(move |call| match call.name {
        "vkQueuePresentKHR" => present(call, if call.number == 20 { code } else { Code::SUCCESS }),
        _ => display(call).unwrap_or_else(|| device(call)),
    });
}

fn device(call: &Call) -> Code {
    match call.name {
        "vkEnumerateDeviceExtensionProperties" => {
            let (code, count) = (call.run(), call.read::<u32>(2) as usize);
            call.edit(2, |count: &mut u32| *count += 2);
            for (name, place) in EXTENSIONS.iter().zip(count..).filter(|_| call.arguments[3] != 0) {
                let mut own = *call;
                own.arguments[3] += place * size_of::<vk::ExtensionProperties>();
                own.edit(3, |it| {
                    *it = vk::ExtensionProperties::default().extension_name(name).unwrap()
                });
            }
            code
        }
        "vkGetPhysicalDeviceFeatures2" => {
            let (code, features) = (call.run(), call.read::<vk::PhysicalDeviceFeatures2>(1));
            // Both have one flag after the header.
            let mut next = features.p_next.cast::<vk::PhysicalDevicePresentIdFeaturesKHR>();
            // SAFETY: every structure in a chain begins with that header, and only these two are written.
            unsafe {
                while !next.is_null() {
                    if FEATURES.contains(&(*next).s_type) {
                        (*next).present_id = vk::TRUE;
                    }
                    next = (*next).p_next.cast();
                }
            }
            code
        }
        "vkCreateDevice" => {
            let mut info: vk::DeviceCreateInfo = call.read(1);
            let count = info.enabled_extension_count as usize;
            // SAFETY: it has so many names, and a valid chain, which these two features head.
            let names = unsafe {
                for expected in FEATURES.into_iter().rev() {
                    let head = *info.p_next.cast::<vk::BaseInStructure>();
                    assert_eq!(head.s_type, expected);
                    info.p_next = head.p_next.cast();
                }
                let all = std::slice::from_raw_parts(info.pp_enabled_extension_names, count);
                Vec::from_iter(
                    all.iter().copied().filter(|&it| !EXTENSIONS.contains(&CStr::from_ptr(it))),
                )
            };
            assert_eq!(names.len(), count - 2);
            call.run_with(1, &info.enabled_extension_names(&names))
        }
        _ => call.run(),
    }
}

fn present(call: &Call, code: Code) -> Code {
    let (mut info, mut own) = (call.read::<vk::PresentInfoKHR>(1), *call);
    let ids = std::mem::take(&mut info.p_next).cast::<vk::PresentIdKHR>();
    // SAFETY: nothing else is ever chained to a present.
    let id = unsafe { ids.as_ref().map(|it| *it.p_present_ids) }.expect("a present has no ID");
    {
        let (now, presents) = (Instant::now(), &mut CHAIN.lock().unwrap().1);
        let (last_id, mut shown) = presents.last().copied().unwrap_or((0, now));
        assert!(id > last_id);
        shown +=
            PERIOD * (1 + now.saturating_duration_since(shown).div_duration_f64(PERIOD) as u32);
        presents.push((id, shown));
    }
    own.arguments[1] = std::ptr::from_ref(&info).expose_provenance();
    if code == Code::SUCCESS { own.run() } else { own.fail(code) }
}

fn display(call: &Call) -> Option<Code> {
    let until = |time: Instant| time.saturating_duration_since(Instant::now());
    match call.name {
        "vkCreateSwapchainKHR" => {
            let code = call.run();
            *CHAIN.lock().unwrap() = (call.read(3), Vec::new());
            Some(code)
        }
        "vkDestroySwapchainKHR" => {
            let chain = &mut CHAIN.lock().unwrap().0;
            *chain = if *chain == call.arguments[1] { 0 } else { *chain };
            None
        }
        // An image is free once the next one shows.
        "vkAcquireNextImageKHR" => {
            let freed = CHAIN.lock().unwrap().1.iter().rev().nth(1).map(|it| it.1);
            freed.into_iter().for_each(|it| sleep(until(it)));
            None
        }
        "vkWaitForPresentKHR" => {
            let [_, chain, id, timeout, ..] = call.arguments;
            let found = CHAIN.lock().unwrap().1.iter().find(|it| it.0 == id as u64).copied();
            let (left, timeout) = (until(found.unwrap().1), Duration::from_nanos(timeout as u64));
            sleep(left.min(timeout));
            assert_eq!(CHAIN.lock().unwrap().0, chain, "it was retired during the wait");
            Some(if left > timeout { Code::TIMEOUT } else { Code::SUCCESS })
        }
        _ => None,
    }
}

pub fn tests() -> Vec<Trial> {
    trials![
        with_present_wait_the_age_of_input_runs_to_the_display_through_a_new_swapchain_or_device
    ]
}

fn with_present_wait_the_age_of_input_runs_to_the_display_through_a_new_swapchain_or_device() {
    let display = Display::new();
    for code in [STALE, LOST] {
        let mut game = fixture("brown", "--validate --size 64x64 --frames 90 --stats --json");
        game.env("DISPLAY", display.name()).env(VARIABLE, code.as_raw().to_string());
        let stats = run(&mut game).json();
        assert_eq!(stats["frame_times"]["is_age_to_display"], true, "{stats}");
        assert_eq!(stats["recoveries"], u32::from(code == LOST));
    }
}
