//! Vulkan calls that fail, wait, or answer as other systems' do. The seam belongs to the whole
//! process, so each test runs in one of its own.
#![allow(unsafe_code)]

mod captures;
mod compression;
mod devices;
mod memory;
mod platforms;
mod present_wait;
mod recovery;
mod scene;
mod seam;
mod selection;
mod several_windows;
mod streaming;
mod sweep;
mod tables;

use libtest_mimic::Trial;

use crate::process::*;
use crate::xvfb::Display;

macro_rules! named {
    ($($test:path),+ $(,)?) => { &[$((stringify!($test), $test)),+] };
}

const ISOLATED: &[(&str, fn())] = named![
    recovery::the_next_frame_has_the_same_pixels_until_losses_come_too_often,
    recovery::a_frame_that_is_drawn_again_sees_no_later_change,
    recovery::without_sources_the_game_is_told_what_to_supply_again,
    recovery::one_resource_can_go_without_its_source,
    recovery::a_gpu_that_is_slow_to_come_back_is_waited_for_and_one_that_never_does_is_an_error,
    recovery::what_was_refused_before_a_loss_stays_out_after_it,
    recovery::a_map_of_data_and_a_changed_effect_come_back_as_they_were,
    recovery::buffers_and_parts_of_textures_come_back_and_what_only_the_gpu_wrote_is_named,
    recovery::a_scene_comes_back_whole_with_the_edits_that_the_loss_interrupted,
    recovery::a_sky_is_filtered_again_and_the_lit_picture_comes_back,
    recovery::a_gpu_that_is_stuck_for_good_keeps_nobody_waiting,
    captures::ten_times_the_targets_take_ten_times_the_work_to_explain,
    captures::rewind_has_the_frames_on_both_sides_of_a_lost_device,
    captures::what_a_driver_does_not_copy_back_is_zeros,
    captures::a_frozen_queue_that_comes_back_corrupt_is_an_error,
    captures::a_buffer_is_whole_though_the_driver_asks_for_less_memory,
    compression::bc_is_decoded_as_the_driver_would_with_one_warning,
    compression::etc2_and_astc_are_refused_by_name,
    devices::without_multi_draw_indirect_each_mesh_is_a_command,
    devices::the_least_of_devices_draws_a_hundred_thousand_meshes,
    devices::with_no_optional_feature_passes_run_and_what_needs_one_names_it,
    devices::with_sixteen_textures_and_four_buffers_all_the_lighting_fits,
    devices::labels_become_debug_names,
    devices::synchronization_validation_reports_a_deliberate_hazard,
    memory::when_video_memory_is_full_main_memory_is_used_with_one_warning,
    memory::on_a_tile_based_gpu_depth_and_the_windows_samples_take_no_memory,
    recovery::a_new_device_gets_a_new_instance_once_the_old_one_has_gone,
    selection::the_list_of_gpus_says_why_one_cannot_be_used,
    streaming::a_draw_that_is_not_ready_waits_is_skipped_or_has_a_stand_in_as_it_says,
    streaming::a_skipped_wall_hides_nothing_through_a_depth_pass_or_occlusion_culling,
    streaming::once_ready_an_effect_builds_nothing_for_the_targets_that_others_have_met,
    streaming::a_pipeline_that_fails_on_the_worker_is_reported_by_name_and_tried_again,
    streaming::a_device_that_is_lost_in_the_middle_of_a_stream_loses_none_of_it,
    streaming::what_a_new_device_has_no_room_for_leaves_the_queue_and_a_write_is_tried_again,
    streaming::large_textures_go_through_a_transfer_queue_and_are_handed_over,
    streaming::a_program_learns_that_the_device_is_nearly_full_and_that_it_no_longer_is,
    tables::without_descriptor_indexing_a_batch_ends_where_its_textures_change,
];

/// These need descriptor indexing or several kinds of memory, which Debian 12's lavapipe lacks. So they run only
/// with `--ignored`, as `scripts/test --all` gives it on other drivers.
const ON_OTHER_DRIVERS: &[(&str, fn())] = named![
    memory::on_a_pretended_card_each_buffer_lands_in_the_memory_that_suits_it,
    tables::a_thousand_textures_share_a_command,
    tables::textures_that_a_full_table_has_no_room_for_are_bound_in_slots,
    tables::indexed_textures_give_the_pixels_of_those_in_slots,
];

const SWEEP_PARTS: usize = 2;

pub fn tests() -> Vec<Trial> {
    let trial = |&(name, _): &(&'static str, _)| {
        Trial::test(name, || {
            run(&mut fixture(name, "")).succeeded();
            Ok(())
        })
    };
    let ignored = ON_OTHER_DRIVERS.iter().map(|it| trial(it).with_ignored_flag(true));
    let isolated = ISOLATED.iter().map(trial).chain(ignored);
    let sweeps = (0..SWEEP_PARTS).map(|part| {
        Trial::test(
            format!("sweep::every_failure_ends_in_recovery_or_an_error_{part}"),
            move || {
                sweep_elsewhere(part);
                Ok(())
            },
        )
    });
    let others =
        [platforms::tests(), present_wait::tests(), selection::tests(), several_windows::tests()];
    sweeps.chain(isolated).chain(others.into_iter().flatten()).collect()
}

pub use seam::lose_device;

/// In a game's process.
pub fn play_as_asked() {
    if std::env::args().any(|it| it == "lost") {
        seam::play(seam::Call::run);
    }
    platforms::play_as_asked();
    present_wait::play_as_asked();
    several_windows::play_as_asked();
    if let Ok(fault) = std::env::var(selection::VARIABLE) {
        seam::play(selection::script(fault));
    }
}

/// A point that prints nothing for a minute has hung.
fn sweep_elsewhere(part: usize) {
    let display = Display::new();
    let mut sweep = fixture(&format!("sweep {part}"), "");
    // With its checks across submissions on, layer 1.3.239 crashes in a wait that follows an
    // acquired image which no submission has used.
    sweep.env("DISPLAY", display.name()).env_remove("VK_LAYER_ENABLES");
    let sweep = Running::start(&mut sweep);
    let points = sweep.lines().take_while(|line| line != "done").count();
    sweep.end().succeeded();
    assert!(points > 100);
    println!("part {part} of the sweep failed {points} calls");
}

/// In the test's own process. Returns whether there is such a test.
pub fn run_here(name: &str) -> bool {
    if let Some(part) = name.strip_prefix("sweep ") {
        sweep::run(part.parse().unwrap(), SWEEP_PARTS);
        return true;
    }
    ISOLATED
        .iter()
        .chain(ON_OTHER_DRIVERS)
        .find(|test| test.0 == name)
        .inspect(|test| test.1())
        .is_some()
}
