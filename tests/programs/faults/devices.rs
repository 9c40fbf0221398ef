//! Devices that are not like lavapipe.

use std::collections::HashSet;
use std::sync::Mutex;

use ash::vk::{self, MemoryPropertyFlags as Memory, Result as Code};
use twinframe::Error;
use twinframe::prelude::*;

use super::scene::Scene;
use super::seam::{self, Call};
use crate::support::*;

/// A dot for each pixel, over and over. Returns the Vulkan commands that it took.
fn draw_dots(count: u32) -> usize {
    let mut stage = Stage::new();
    let dots = stage.effect(EffectData::vertex_color().topology(Topology::Points));
    let color = |x: u32, y: u32| [4 * x as u8, 4 * y as u8, 99];
    let meshes = Vec::from_iter((0..count).map(|n| {
        let (x, y) = (n % SIDE, n / SIDE % SIDE);
        let ([r, g, b], at) = (color(x, y), |it| (it as f32 + 0.5) / 32.0 - 1.0);
        let vertex = ColorVertex::new([at(x), -at(y), 0.0], Color::from_bytes([r, g, b, 255]));
        stage.mesh(MeshData::with_topology(Topology::Points, [vertex], [0]).unwrap())
    }));
    let picture = stage.picture(|frame, _, _| {
        meshes.iter().for_each(|mesh| frame.draw(mesh, &dots, Transform::IDENTITY));
    });
    assert_picture(&picture, color);
    let stats = stage.renderer.stats();
    assert_eq!(stats.meshes, count as usize + 1);
    stats.vulkan_draw_commands
}

fn draw_scene() {
    let mut stage = Stage::new();
    let scene = Scene::new(&stage.resources).unwrap();
    assert_eq!(Scene::colors(&stage.picture(|frame, _, _| scene.draw(frame))), Scene::WHOLE);
}

pub fn labels_become_debug_names() {
    static NAMES: Mutex<Vec<(vk::ObjectType, String)>> = Mutex::new(Vec::new());
    seam::play(|call| {
        if call.name == "vkSetDebugUtilsObjectNameEXT" {
            let info: vk::DebugUtilsObjectNameInfoEXT = call.read(1);
            // SAFETY: Vulkan's rules make the name valid.
            let name = unsafe { info.object_name_as_c_str() }.unwrap().to_string_lossy().into();
            NAMES.lock().unwrap().push((info.object_type, name));
        }
        call.run()
    });
    let mut stage = Stage::new();
    let mut queue = DrawQueue::new().label("forest");
    queue.draw(&stage.square, &stage.plain, Transform::IDENTITY);
    queue.freeze(&stage.resources).unwrap();
    stage.texture(TextureData::target([1, 1], TextureFormat::R8).label("sky"));
    stage.effect(Material::unlit().label("bark"));
    stage.renderer.wait_idle().unwrap();
    for (kind, name) in [
        (vk::ObjectType::BUFFER, "forest"),
        (vk::ObjectType::BUFFER, "vertex pool"),
        (vk::ObjectType::IMAGE, "sky"),
        (vk::ObjectType::PIPELINE, "bark"),
    ] {
        assert!(NAMES.lock().unwrap().contains(&(kind, name.into())), "{name}");
    }
}

pub fn without_multi_draw_indirect_each_mesh_is_a_command() {
    seam::play(|call| {
        let code = call.run();
        if call.name == "vkGetPhysicalDeviceFeatures" {
            call.edit(1, |it: &mut vk::PhysicalDeviceFeatures| *it = <_>::default());
        }
        code
    });
    draw_scene();
    assert_eq!((draw_dots(SIDE * SIDE), seam::count("vkCmdDrawIndexedIndirect")), (4096, 0));
}

pub fn with_no_optional_feature_passes_run_and_what_needs_one_names_it() {
    seam::play(|call| {
        let code = call.run();
        if call.name == "vkGetPhysicalDeviceFeatures" {
            call.edit(1, |it: &mut vk::PhysicalDeviceFeatures| *it = <_>::default());
        }
        code
    });
    let mut stage = Stage::new();
    let passes = Passes::new(&stage.resources).unwrap();
    assert_eq!(Passes::colors(&stage.picture(|frame, _, _| passes.draw(frame))), Passes::WHOLE);

    let scene = stage.resources.scene("").unwrap();
    let [_, moved] = [0.0, 9.0]
        .map(|x| scene.insert(&stage.square, &stage.plain, Transform::at(x, 0.0, 0.0)).unwrap());
    for (x, right) in [(9.0, 48), (0.5, 64)] {
        scene.set_instance(moved, Transform::at(x, 0.0, 0.0)).unwrap();
        assert_picture(
            &stage.picture(|frame, _, _| frame.draw_scene(&scene)),
            patch([16, 16, right, 48], WHITE),
        );
    }

    let plain = EffectData::vertex_color;
    let writes = with_outputs("TF_BUFFER(0) buffer A { uint it; }; void main() { it = 1; }");
    let cubes = TextureData::target_of_kind(TextureKind::CubeArray(2), [1, 1], TextureFormat::R8);
    let etc = TextureData::new([4, 4], TextureFormat::Etc2Rgb8, [0; 8]).unwrap();
    let resources = &stage.resources;
    for (error, words) in [
        (resources.effect(plain().wireframe(true)).err(), "wireframe"),
        (resources.effect(writes.buffer(0, &passes.frames)).err(), "writes from this stage"),
        (resources.texture(cubes).err(), "cube"),
        (resources.texture(etc).err(), "Etc2Rgb8"),
    ] {
        let Some(error @ Error::Unsupported { .. }) = error else { panic!("{words}: {error:?}") };
        assert!(error.to_string().contains(words), "{error}");
    }

    // Only its view shows that an effect writes one target and not the other.
    let pair = [(); 2].map(|()| stage.texture(TextureData::target([1, 1], TextureFormat::Rgba8)));
    let mut frame = stage.renderer.begin_frame().unwrap();
    frame.begin_view(View::new().targets(&pair));
    frame.draw(&stage.square, &stage.plain, Transform::IDENTITY);
    let error = frame.submit().and_then(|()| stage.renderer.wait_idle()).unwrap_err();
    assert!(matches!(error, Error::Unsupported { .. }) && error.to_string().contains("blending"));
}

pub fn with_sixteen_textures_and_four_buffers_all_the_lighting_fits() {
    use twinframe::MaterialMap::*;
    seam::play(|call| {
        let code = call.run();
        if call.name == "vkGetPhysicalDeviceProperties" {
            call.edit(1, |it: &mut vk::PhysicalDeviceProperties| {
                it.limits = (it.limits.max_per_stage_descriptor_sampled_images(16))
                    .max_per_stage_descriptor_storage_buffers(4);
            });
        }
        code
    });
    let mut stage = Stage::new();
    assert_eq!(
        (stage.resources.gpu().max_textures, stage.resources.gpu().max_storage_buffers),
        (16, 2)
    );
    let map = stage.texture(TextureData::new([1, 1], TextureFormat::Rgba8, [255; 4]).unwrap());
    let maps = [
        Clearcoat,
        ClearcoatRoughness,
        SheenColor,
        SheenRoughness,
        Specular,
        SpecularColor,
        Transmission,
    ];
    let most = maps.into_iter().fold(Material::lit(), |it, layer| it.layer_map(layer, &map));
    let model = stage
        .resources
        .model(Gltf::rigged().load())
        .and_then(|it| it.with_material("white", most.clone()))
        .unwrap();
    let mut showroom = Showroom::new(&stage.resources).unwrap();
    let picture = stage.picture(|frame, _, _| {
        PosedModel::new(&model).draw(frame, Transform::at(-2.0, 0.0, 0.0));
        showroom.draw(frame).unwrap();
    });
    assert!(middle(&picture)[0] > 2 * middle(&picture)[1].min(127));
    let error = stage.resources.effect(most.layer_map(Thickness, &map)).unwrap_err();
    assert!(
        matches!(error, Error::Unsupported { .. }) && error.to_string().contains("17 textures"),
        "{error}"
    );
}

/// The least that Vulkan allows, no 32-bit depth, and device memory that cannot be mapped.
fn frugal(call: &Call, unmappable: &Mutex<HashSet<usize>>) -> Code {
    match call.name {
        "vkAllocateMemory" => {
            let info: vk::MemoryAllocateInfo = call.read(1);
            let code = call.run_with(1, &info.memory_type_index(0));
            unmappable
                .lock()
                .unwrap()
                .extend((info.memory_type_index == 0).then(|| call.read::<usize>(3)));
            return code;
        }
        "vkFreeMemory" => _ = unmappable.lock().unwrap().remove(&call.arguments[1]),
        "vkMapMemory" => assert!(!unmappable.lock().unwrap().contains(&call.arguments[1])),
        "vkCmdDrawIndexedIndirect" => assert!(call.arguments[3] as u32 <= 65_535),
        "vkCreateImage" => {
            let vk::ImageCreateInfo { extent, format, .. } = call.read(1);
            assert!(extent.width.max(extent.height) <= 4096 && format != vk::Format::D32_SFLOAT);
        }
        _ => {}
    }
    let code = call.run();
    match call.name {
        "vkGetPhysicalDeviceProperties" => call.edit(1, |it: &mut vk::PhysicalDeviceProperties| {
            it.device_type = vk::PhysicalDeviceType::DISCRETE_GPU;
            it.limits = (it.limits.max_image_dimension2_d(4096).max_framebuffer_width(4096))
                .max_draw_indirect_count(65_535)
                .max_uniform_buffer_range(16_384)
                .max_storage_buffer_range(1 << 27)
                .min_uniform_buffer_offset_alignment(256)
                .buffer_image_granularity(131_072);
        }),
        "vkGetPhysicalDeviceFormatProperties"
            if call.arguments[1] as i32 == vk::Format::D32_SFLOAT.as_raw() =>
        {
            call.edit(2, |it: &mut vk::FormatProperties| *it = <_>::default());
        }
        "vkGetPhysicalDeviceMemoryProperties" => {
            call.edit(1, |it: &mut vk::PhysicalDeviceMemoryProperties| {
                it.memory_type_count = 2;
                it.memory_types[0].property_flags = Memory::DEVICE_LOCAL;
                it.memory_types[1].property_flags = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
                it.memory_types[1].heap_index = 0;
            })
        }
        "vkGetBufferMemoryRequirements" | "vkGetImageMemoryRequirements" => {
            call.edit(2, |it: &mut vk::MemoryRequirements| {
                (it.memory_type_bits, it.alignment) = (0b11, it.alignment.max(256));
            });
        }
        _ => {}
    }
    code
}

pub fn the_least_of_devices_draws_a_hundred_thousand_meshes() {
    let unmappable = Mutex::default();
    seam::play(move |call| frugal(call, &unmappable));
    draw_scene();
    assert_eq!(draw_dots(100_000), 2);

    let mut stage = Stage::new();
    let large = stage.resources.texture(TextureData::target([4097, 1], TextureFormat::R8));
    assert!(matches!(large, Err(Error::InvalidSize { max_texture_size: 4096, .. })));
    let depth = stage.texture(TextureData::target([1, 1], TextureFormat::Depth));
    let read = stage.read(&depth, |frame, _, _| {
        frame.begin_view(View::new().depth_target(&depth).clear_depth(Some(0.25)));
    });
    assert!((bytemuck::pod_read_unaligned::<f32>(read.bytes()) - 0.25).abs() < 1e-6);
}

/// Without this, a clean run might only mean that nobody was listening.
pub fn synchronization_validation_reports_a_deliberate_hazard() {
    seam::play(|call| {
        if call.name == "vkCmdCopyBuffer" {
            _ = call.run();
        }
        call.run()
    });
    let mut renderer = Renderer::headless([1, 1], config()).unwrap();
    let _mesh = renderer.resources().mesh(MeshData::cube(1.0, Color::RED));
    let error = renderer.wait_idle().unwrap_err();
    assert!(
        matches!(&error, Error::Validation { message, .. } if message.contains("WRITE-AFTER-WRITE")),
        "{error}"
    );
}
