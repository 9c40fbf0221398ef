//! Pipelines that are slow to build, a transfer queue, a full device, and a loss in the middle of a stream.

use std::sync::{Arc, Mutex, RwLock};

use ash::vk;
use twinframe::prelude::*;
use twinframe::{Error, Preload, SlowCause, WhenNotReady};

use super::seam::{self, Call, MEMORY};
use crate::process::eventually;
use crate::support::*;

/// While it is locked, workers build nothing.
static GATE: RwLock<()> = RwLock::new(());

fn is_worker() -> bool {
    std::thread::current().name() == Some("worker")
}

fn start(when_not_ready: WhenNotReady) -> Stage {
    seam::play(|call| {
        let _open = (call.name == "vkCreateShaderModule" && is_worker()).then(|| GATE.read());
        call.run()
    });
    let mut stage = Stage::with(config().deterministic(false).when_not_ready(when_not_ready));
    stage.renderer.wait_idle().unwrap();
    stage
}

fn end(stage: Stage) {
    drop(stage);
    seam::assert_clean("at the end");
}

/// Unlike [`Stage::picture`], it does not wait for uploads or pipelines.
fn shoot(stage: &mut Stage, build: impl FnOnce(&mut Frame, &Mesh)) -> Image {
    let mut frame = stage.renderer.begin_frame().unwrap();
    build(&mut frame, &stage.square);
    let screenshot = frame.screenshot();
    frame.submit().unwrap();
    screenshot.wait().unwrap()
}

fn colored(glsl: &str) -> EffectData {
    let body =
        format!("layout(location = 0) out vec4 pixel; void main() {{ pixel = vec4({glsl}); }}");
    EffectData::vertex_color().fragment_shader(shader("test.frag", &body))
}

pub fn a_draw_that_is_not_ready_waits_is_skipped_or_has_a_stand_in_as_it_says() {
    let mut stage = start(WhenNotReady::StandIn);
    let gate = GATE.write().unwrap();
    let effects = [
        colored("1, 0, 0, 1"),
        colored("0, 1, 0, 1").when_not_ready(WhenNotReady::Skip),
        colored("0, 0, 1, 1").when_not_ready(WhenNotReady::Wait),
        colored("1, 1, 1, 1").blend(Blend::Alpha),
    ];
    let effects = effects.map(|it| stage.effect(it));
    let counter = stage.buffer(&[0_u32]);
    let count = stage.effect(
        compute("TF_BUFFER(0) buffer Words { uint word; };", "word += 1;").buffer(0, &counter),
    );
    let places = [[-0.5, 0.5], [0.5, 0.5], [-0.5, -0.5], [0.5, -0.5]];
    let look = |stage: &mut Stage| {
        let picture = shoot(stage, |frame, square| {
            frame.dispatch(&count, [1, 1, 1]);
            for (effect, [x, y]) in effects.iter().zip(places) {
                frame.draw(square, effect, Transform::at(x, y, 0.0).tinted(Color::YELLOW));
            }
        });
        [(16, 16), (48, 16), (16, 48), (48, 48)].map(|(x, y)| rgb(&picture, x, y))
    };

    let (seen, grey) = (look(&mut stage), srgb([0.2, 0.2, 0.0]));
    seen.into_iter()
        .zip([grey, BLACK, BLUE, BLACK])
        .for_each(|(seen, expected)| assert_near(seen, expected));
    eventually("the one that was waited for", || effects[2].is_ready().then_some(()));
    assert_eq!(effects.each_ref().map(Effect::is_ready), [false, false, true, false]);
    let all = effects.iter().fold(Preload::new(), Preload::effect);
    assert_eq!(all.progress(), 0.25);
    let stats = stage.renderer.stats().streaming;
    assert!(stats.batches_not_ready == 3 && stats.pipelines_building >= 3, "{stats:?}");

    drop(gate);
    eventually("the pipelines", || all.is_ready().then_some(()));
    assert_eq!(look(&mut stage), [RED, GREEN, BLUE, WHITE]);
    assert_eq!(stage.words(&counter, |_| ()), [2]);
    assert!(!stage.renderer.stats().streaming.is_provisional());
    end(stage);
}

pub fn a_skipped_wall_hides_nothing_through_a_depth_pass_or_occlusion_culling() {
    let mut stage = start(WhenNotReady::Wait);
    let wall = stage.mesh(MeshData::lit_rectangle(4.0, 4.0));
    let (behind, scene) = (
        stage.effect(Material::lit().color(Color::GREEN)),
        stage.resources.scene("walls").unwrap(),
    );
    let draw = |frame: &mut Frame, front: Option<&Effect>| {
        (0..3).for_each(|n| frame.draw(&wall, &behind, Transform::at(0.0, 0.0, n as f32)));
        front.iter().for_each(|it| frame.draw(&wall, it, Transform::at(0.0, 0.0, 9.0)));
        frame.draw_scene(&scene);
    };
    scene.insert(&wall, &behind, Transform::at(0.0, 0.0, 4.0)).unwrap();
    let alone = stage.picture(|frame, _, _| draw(frame, None));

    // Its pipelines for depth alone get built, and that for colour does not.
    let gate = GATE.write().unwrap();
    let front =
        stage.effect(EffectData::from(Material::unlit()).when_not_ready(WhenNotReady::Skip));
    let (map, twin) = (
        stage.texture(TextureData::target([8, 8], TextureFormat::Depth)),
        stage.effect(Material::unlit()),
    );
    scene.insert(&wall, &front, Transform::at(0.0, 0.0, 8.0)).unwrap();
    shoot(&mut stage, |frame, _| {
        frame.begin_view(View::new().depth_target(&map));
        frame.draw(&wall, &twin, Transform::IDENTITY);
    });
    (0..3).for_each(|_| assert!(shoot(&mut stage, |frame, _| draw(frame, Some(&front))) == alone));
    drop(gate);
    stage.renderer.wait_idle().unwrap();
    assert_eq!(middle(&shoot(&mut stage, |frame, _| draw(frame, Some(&front)))), WHITE);
    end(stage);
}

pub fn once_ready_an_effect_builds_nothing_for_the_targets_that_others_have_met() {
    let mut stage = start(WhenNotReady::Wait);
    let target = |format| stage.texture(TextureData::target([8, 8], format));
    let (shadows, picture) = (target(TextureFormat::Depth), target(TextureFormat::Rgba16Float));
    let early = stage.effect(colored("1, 0, 0, 1"));
    let everywhere = |stage: &mut Stage, effect: &Effect| {
        shoot(stage, |frame, square| {
            for view in
                [View::new().depth_target(&shadows), View::new().target(&picture), View::new()]
            {
                frame.begin_view(view);
                frame.draw(square, effect, Transform::IDENTITY);
            }
        })
    };
    let plain = stage.plain.clone();
    everywhere(&mut stage, &plain);
    stage.renderer.wait_idle().unwrap();

    let elsewhere = Arc::new(Mutex::new(0));
    let counted = elsewhere.clone();
    seam::play(move |call| {
        *counted.lock().unwrap() +=
            usize::from(call.name == "vkCreateGraphicsPipelines" && !is_worker());
        call.run()
    });
    let late = stage.effect(colored("0, 1, 0, 1"));
    eventually("its pipelines", || late.is_ready().then_some(()));
    let built = seam::count("vkCreateGraphicsPipelines");
    assert_eq!([&early, &late].map(|it| middle(&everywhere(&mut stage, it))), [RED, GREEN]);
    assert!(
        built >= 3
            && seam::count("vkCreateGraphicsPipelines") == built
            && *elsewhere.lock().unwrap() == 0
    );
    end(stage);
}

pub fn a_pipeline_that_fails_on_the_worker_is_reported_by_name_and_tried_again() {
    let mut stage = start(WhenNotReady::Wait);
    seam::play(|call| if call.name == "vkCreateGraphicsPipelines" { MEMORY } else { call.run() });
    let effect = stage.effect(colored("1, 0, 0, 1").label("lava"));
    let error = stage.renderer.wait_idle().unwrap_err();
    assert!(
        matches!(error, Error::OutOfMemory { .. }) && error.to_string().contains("lava"),
        "{error}"
    );
    assert!(effect.is_ready(), "a loading screen must end");

    seam::play(|call| {
        if call.name == "vkCreateShaderModule" {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        call.run()
    });
    shoot(&mut stage, |_, _| ());
    assert_eq!(
        middle(&shoot(&mut stage, |frame, square| frame.draw(
            square,
            &effect,
            Transform::IDENTITY
        ))),
        RED
    );
    stage.renderer.wait_idle().unwrap();
    let worst = stage.renderer.stats().frame_times.worst;
    assert_eq!((worst.frame, worst.cause), (1, SlowCause::Pipelines));
    end(stage);
}

/// Every texel differs from its neighbours.
fn noise(seed: u64, side: u32) -> TextureData {
    let mut texels = vec![0; (4 * side * side) as usize];
    fastrand::Rng::with_seed(seed).fill(&mut texels);
    TextureData::new([side; 2], TextureFormat::Rgba8, texels).unwrap()
}

/// Four textures and a buffer stream in. Before each frame, `meddle` is given its number.
fn stream(config: Config, meddle: impl Fn(usize)) -> Stage {
    let mut stage = Stage::with(config.deterministic(false).render_thread(false));
    stage.resources.set_upload_budget(300_000);
    let with_levels = noise(2, 600).add_level(noise(3, 300).bytes()).unwrap().progressive(true);
    let all =
        [noise(0, 700), noise(1, 512).mipmaps(true), with_levels, noise(4, 512), noise(5, 400)];
    let mut textures = Vec::from(all.clone().map(|it| stage.texture(it)));
    let (words, shown) = (Vec::from_iter(0..200_000_u32), stage.effect(showing(&textures[2])));
    let buffer = stage.buffer(&words);
    let mut first = Some(textures.remove(0));
    for number in (0..).take_while(|_| !buffer.is_ready()) {
        meddle(number);
        // One is dropped, and another is needed, while it is half there.
        first.take_if(|_| number == 2);
        let needed = (number == 4).then(|| Sprite::new(&textures[0]));
        let mut frame = stage.renderer.begin_frame().unwrap();
        frame.draw_fullscreen(&shown);
        needed.iter().for_each(|it| frame.draw_sprite(it.at([0.0; 2])));
        frame.submit().unwrap();
    }
    for (texture, data) in textures.iter().zip(&all[1..]) {
        let top = stage.read(&texture.level(0).unwrap(), |_, _, _| ());
        assert!(data.bytes().starts_with(top.bytes()) || is_pretended_card(), "{data:?}");
    }
    assert_computed(stage.words(&buffer, |_| ()) == words, true);
    stage
}

pub fn a_device_that_is_lost_in_the_middle_of_a_stream_loses_none_of_it() {
    for (keeps, loss) in [(true, 1), (true, 6), (true, 12), (false, 1)] {
        seam::play(Call::run);
        let mut stage = stream(config().keep_sources(keeps), |number| {
            if number == loss {
                seam::lose_device();
            }
        });
        // Without sources, only the stage's square was all there by then.
        assert_eq!(
            stage.renderer.take_recovery().map(|it| it.needing_data),
            Some(usize::from(!keeps))
        );
        end(stage);
    }
}

pub fn what_a_new_device_has_no_room_for_leaves_the_queue_and_a_write_is_tried_again() {
    seam::play(Call::run);
    let mut stage = Stage::with(config().deterministic(false).render_thread(false));
    let texture = stage.texture(noise(0, 8));
    stage.renderer.wait_idle().unwrap();
    stage.resources.set_upload_budget(300_000);
    let vertices = vec![ColorVertex::new([0.0; 3], Color::RED); 5_000_000];
    let half_there = stage.mesh(MeshData::new(vertices, [0_u16, 1, 2]).unwrap());
    shoot(&mut stage, |_, _| ());

    seam::play(|call| match call.name {
        "vkCreateBuffer" if call.read::<vk::BufferCreateInfo>(1).size > 70_000_000 => MEMORY,
        _ => call.run(),
    });
    seam::lose_device();
    texture.write(Size::new(8, 8), &[7; 256]).unwrap();
    stage.renderer.wait_idle().unwrap();
    assert!(half_there.needs_data() && stage.renderer.stats().streaming.queued_bytes == 0);
    assert_computed(stage.read(&texture, |_, _, _| ()).bytes() == [7; 256], true);
    drop((half_there, texture));
    end(stage);
}

/// Lavapipe has one queue. Here it seems to have a second, which copies 16 rows at a time, as AMD's does.
pub fn large_textures_go_through_a_transfer_queue_and_are_handed_over() {
    #[derive(Default)]
    struct Seen {
        pools: Vec<vk::CommandPool>,
        buffers: Vec<usize>,
        copies: usize,
        released: Vec<(vk::Image, u32)>,
        acquired: usize,
    }
    let seen = Arc::new(Mutex::new(Seen::default()));
    let shared = seen.clone();
    seam::play(move |call| {
        let (seen, mut call) = (&mut *shared.lock().unwrap(), *call);
        let on_transfer = seen.buffers.contains(&call.arguments[0]);
        match call.name {
            "vkGetPhysicalDeviceQueueFamilyProperties" => {
                let code = call.run();
                call.edit(1, |count: &mut u32| *count = 2);
                if call.arguments[2] != 0 {
                    let granularity = vk::Extent3D { width: 16, height: 16, depth: 8 };
                    let family =
                        vk::QueueFamilyProperties::default().queue_flags(vk::QueueFlags::TRANSFER);
                    let family = family.queue_count(1).min_image_transfer_granularity(granularity);
                    call.edit(2, |all: &mut [vk::QueueFamilyProperties; 2]| all[1] = family);
                }
                code
            }
            "vkCreateDevice" => {
                let info: vk::DeviceCreateInfo = call.read(1);
                call.run_with(1, &vk::DeviceCreateInfo { queue_create_info_count: 1, ..info })
            }
            "vkGetDeviceQueue" => {
                call.arguments[1] = 0;
                call.run()
            }
            "vkCreateCommandPool" => {
                let info: vk::CommandPoolCreateInfo = call.read(1);
                let code = call.run_with(1, &info.queue_family_index(0));
                seen.pools.extend(
                    (info.queue_family_index == 1).then(|| call.read::<vk::CommandPool>(3)),
                );
                code
            }
            "vkAllocateCommandBuffers" => {
                let (code, info) = (call.run(), call.read::<vk::CommandBufferAllocateInfo>(1));
                seen.buffers
                    .extend(seen.pools.contains(&info.command_pool).then(|| call.read::<usize>(2)));
                code
            }
            "vkCmdCopyBufferToImage" if on_transfer => {
                seen.copies += 1;
                assert_eq!(call.read::<vk::BufferImageCopy>(5).image_offset.y % 16, 0);
                call.run()
            }
            "vkCmdPipelineBarrier2"
                if call.read::<vk::DependencyInfo>(1).image_memory_barrier_count == 1 =>
            {
                let info: vk::DependencyInfo = call.read(1);
                // SAFETY: it has one.
                let barrier = unsafe { *info.p_image_memory_barriers };
                let level = (barrier.image, barrier.subresource_range.base_mip_level);
                match (barrier.src_queue_family_index, barrier.dst_queue_family_index, on_transfer)
                {
                    (1, 0, true) => {
                        seen.released.push(level);
                        vk::Result::SUCCESS
                    }
                    (1, 0, false) => {
                        assert!(seen.released.contains(&level));
                        seen.acquired += 1;
                        let barrier = barrier
                            .src_queue_family_index(0)
                            .src_stage_mask(vk::PipelineStageFlags2::TRANSFER);
                        let barrier = [barrier.src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)];
                        call.run_with(1, &info.image_memory_barriers(&barrier))
                    }
                    _ => call.run(),
                }
            }
            _ => call.run(),
        }
    });
    end(stream(config(), |_| ()));
    let seen = seen.lock().unwrap();
    assert!(
        seen.copies > 10 && (seen.released.len(), seen.acquired) == (4, 4),
        "{:?}",
        seen.released
    );
}

pub fn a_program_learns_that_the_device_is_nearly_full_and_that_it_no_longer_is() {
    seam::play(|call| {
        let code = call.run();
        match call.name {
            "vkGetPhysicalDeviceMemoryProperties" => call
                .edit(1, |it: &mut vk::PhysicalDeviceMemoryProperties| {
                    it.memory_heaps[0].size = 300 << 20
                }),
            // A driver that says nothing.
            "vkGetPhysicalDeviceMemoryProperties2" => {
                call.edit(1, |it: &mut vk::PhysicalDeviceMemoryProperties2| {
                    // SAFETY: the budget is all that is asked for.
                    unsafe {
                        (*it.p_next.cast::<vk::PhysicalDeviceMemoryBudgetPropertiesEXT>())
                            .heap_budget = [0; _]
                    }
                })
            }
            _ => {}
        }
        code
    });
    let mut stage = Stage::new();
    assert!(!stage.resources.memory_budget().is_nearly_full());
    let large = stage.texture(TextureData::target([7500, 7500], TextureFormat::Rgba8));
    stage.renderer.wait_idle().unwrap();
    assert!(stage.resources.memory_budget().is_nearly_full());
    drop(large);
    stage.renderer.wait_idle().unwrap();
    let budget = stage.resources.memory_budget();
    assert!(
        !budget.is_nearly_full() && budget.is_estimate && budget.budget_bytes == 240 << 20,
        "{budget:?}"
    );
    end(stage);
}
