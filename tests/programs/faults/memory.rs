//! Which memory each buffer and image lands in.

use std::collections::HashMap;
use std::sync::Mutex;

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Memory, Result as Code};
use twinframe::prelude::*;

use super::scene::Scene;
use super::seam::{self, Call};
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Object {
    Buffer(Usage, u64),
    Image(vk::ImageUsageFlags),
}

#[derive(Default)]
struct Ledger {
    types: Vec<Memory>,
    objects: HashMap<usize, Object>,
    allocations: HashMap<usize, Memory>,
    bound: Vec<(Object, Memory)>,
}

static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

/// After a call has been answered.
fn note(call: &Call, code: Code) -> Code {
    let ledger = &mut *LEDGER.lock().unwrap();
    let Ledger { types, objects, allocations, bound } = ledger.get_or_insert_default();
    match call.name {
        "vkGetPhysicalDeviceMemoryProperties" => {
            let all: vk::PhysicalDeviceMemoryProperties = call.read(1);
            *types = all.memory_types_as_slice().iter().map(|it| it.property_flags).collect();
        }
        "vkCreateBuffer" => {
            let vk::BufferCreateInfo { usage, size, .. } = call.read(1);
            objects.insert(call.read(3), Object::Buffer(usage, size));
        }
        "vkCreateImage" => {
            objects.insert(call.read(3), Object::Image(call.read::<vk::ImageCreateInfo>(1).usage));
        }
        "vkAllocateMemory" if code == Code::SUCCESS => {
            let index = call.read::<vk::MemoryAllocateInfo>(1).memory_type_index;
            allocations.insert(call.read(3), types[index as usize]);
        }
        "vkBindBufferMemory" | "vkBindImageMemory" => {
            bound.push((objects[&call.arguments[1]], allocations[&call.arguments[2]]));
        }
        _ => {}
    }
    code
}

fn take_bound() -> Vec<(Object, Memory)> {
    LEDGER.lock().unwrap().take().unwrap().bound
}

/// Gives lavapipe these types. Those that are `full` refuse all allocations.
fn pretend(types: &'static [Memory], full: Memory) {
    seam::play(move |call| {
        let code = match call.name {
            "vkAllocateMemory" => match call.read::<vk::MemoryAllocateInfo>(1) {
                info if types[info.memory_type_index as usize].intersects(full) => seam::MEMORY,
                info => call.run_with(1, &info.memory_type_index(0)),
            },
            _ => call.run(),
        };
        match call.name {
            "vkGetPhysicalDeviceMemoryProperties" => {
                call.edit(1, |it: &mut vk::PhysicalDeviceMemoryProperties| {
                    let all = types.iter().map(|&it| vk::MemoryType::default().property_flags(it));
                    *it = it.memory_types(&Vec::from_iter(all));
                })
            }
            "vkGetBufferMemoryRequirements" | "vkGetImageMemoryRequirements" => call
                .edit(2, |it: &mut vk::MemoryRequirements| {
                    it.memory_type_bits = (1 << types.len()) - 1
                }),
            _ => {}
        }
        note(call, code)
    });
}

fn draw_scene(config: Config) {
    let mut stage = Stage::with(config);
    let scene = Scene::new(&stage.resources).unwrap();
    assert_eq!(Scene::colors(&stage.picture(|frame, _, _| scene.draw(frame))), Scene::WHOLE);
}

const HOST: Memory =
    Memory::from_raw(Memory::HOST_VISIBLE.as_raw() | Memory::HOST_COHERENT.as_raw());

pub fn when_video_memory_is_full_main_memory_is_used_with_one_warning() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut logger = env_logger::Builder::new();
    logger.filter_level(log::LevelFilter::Warn).format(|_, record| {
        WARNINGS.lock().unwrap().push(record.args().to_string());
        Ok(())
    });
    logger.init();
    let count = || WARNINGS.lock().unwrap().iter().filter(|it| it.contains("is full")).count();
    for (full, warnings) in [(Memory::empty(), 0), (Memory::DEVICE_LOCAL, 1)] {
        pretend(&[Memory::DEVICE_LOCAL, HOST], full);
        draw_scene(config());
        let uses_video_memory = take_bound().iter().any(|it| it.1 == Memory::DEVICE_LOCAL);
        assert_eq!((uses_video_memory, count()), (full.is_empty(), warnings));
    }
}

pub fn on_a_tile_based_gpu_depth_and_the_windows_samples_take_no_memory() {
    use vk::ImageUsageFlags as Image;
    const LAZY: Memory =
        Memory::from_raw(Memory::DEVICE_LOCAL.as_raw() | Memory::LAZILY_ALLOCATED.as_raw());
    const SHARED: Memory = Memory::from_raw(Memory::DEVICE_LOCAL.as_raw() | HOST.as_raw());
    pretend(&[LAZY, SHARED], Memory::empty());
    draw_scene(config().samples(4));
    let lazy = Vec::from_iter(take_bound().into_iter().filter(|it| it.1 == LAZY).map(|it| it.0));
    let transient = |usage| Object::Image(usage | Image::TRANSIENT_ATTACHMENT);
    // The target's depth, and the window's samples.
    assert_eq!(lazy, [Image::DEPTH_STENCIL_ATTACHMENT, Image::COLOR_ATTACHMENT].map(transient));
}

/// For `scripts/test-on radeon`.
pub fn on_a_pretended_card_each_buffer_lands_in_the_memory_that_suits_it() {
    seam::play(|call| note(call, call.run()));
    let gpu = Renderer::gpus().unwrap().remove(0);
    let has_small_bar = gpu.mappable_video_memory_bytes <= 256 << 20;
    let name = gpu.kind.to_string();
    let kind = match (name.as_str(), has_small_bar) {
        ("discrete", true) => "small BAR",
        ("discrete", false) => "resizable BAR",
        (other, _) => other,
    };
    assert_eq!(std::env::var("TWINFRAME_TEST_CARD").as_deref(), Ok(kind), "{gpu:#?}");

    let mut stage = Stage::new();
    let scene = Scene::new(&stage.resources).unwrap();
    stage.picture(|frame, square, plain| {
        let vertices = vec![ColorVertex::new([0.0; 3], Color::RED); 1 << 21];
        frame.draw_transient(&vertices, &[0_u32, 1, 2], plain, Transform::IDENTITY);
        frame.draw(square, plain, Transform::IDENTITY);
        scene.draw(frame);
    });

    let mut seen = std::collections::BTreeSet::new();
    for (object, memory) in take_bound() {
        let (name, expected) = match object {
            Object::Image(_) => ("image", Memory::DEVICE_LOCAL),
            Object::Buffer(Usage::TRANSFER_SRC, _) => ("staging", HOST),
            Object::Buffer(Usage::TRANSFER_DST, _) => ("read-back", HOST | Memory::HOST_CACHED),
            Object::Buffer(usage, _) if usage.contains(Usage::TRANSFER_DST) => {
                ("static", Memory::DEVICE_LOCAL)
            }
            Object::Buffer(_, ..0x100_0000) => ("small stream", Memory::DEVICE_LOCAL | HOST),
            Object::Buffer(..) if has_small_bar => ("large stream", HOST),
            Object::Buffer(..) => ("large stream", Memory::DEVICE_LOCAL | HOST),
        };
        assert_eq!(memory, expected, "{name}: {object:?}");
        seen.insert(name);
    }
    assert_eq!(seen.len(), 6, "{seen:?}");
}
