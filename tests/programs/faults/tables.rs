//! The texture table, with descriptor indexing, without it, and when it is full.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use ash::vk;
use twinframe::prelude::*;

use super::seam::{self, Call};
use crate::support::*;

/// Those of a grid of 32 by 32.
const CELLS: usize = 1024;

static HAS_INDEXING: AtomicBool = AtomicBool::new(false);

/// Gives the table at most so many entries, and a stage the fewest images and storage buffers that Vulkan allows.
fn limit_table(entries: u32) {
    seam::play(move |call| {
        let code = call.run();
        match call.name {
            "vkGetPhysicalDeviceFeatures2" => {
                edit_next(call, |it: &mut vk::PhysicalDeviceDescriptorIndexingFeatures| {
                    HAS_INDEXING.store(it.runtime_descriptor_array == vk::TRUE, SeqCst);
                    it.runtime_descriptor_array &= u32::from(entries > 0);
                })
            }
            "vkGetPhysicalDeviceProperties2" => {
                edit_next(call, |it: &mut vk::PhysicalDeviceDescriptorIndexingProperties| {
                    let most = &mut it.max_per_stage_descriptor_update_after_bind_sampled_images;
                    *most = entries.min(*most);
                })
            }
            "vkCreateDescriptorSetLayout" => {
                let info: vk::DescriptorSetLayoutCreateInfo = call.read(1);
                // SAFETY: Vulkan's rules make the bindings valid.
                let bindings = Vec::from_iter(
                    (0..info.binding_count).map(|n| unsafe { *info.p_bindings.add(n as usize) }),
                );
                let count = |kind| {
                    bindings
                        .iter()
                        .filter(|it| it.descriptor_type == kind)
                        .map(|it| it.descriptor_count)
                        .sum::<u32>()
                };
                let most_images = if info.flags.is_empty() { 16 } else { entries };
                assert!(count(vk::DescriptorType::COMBINED_IMAGE_SAMPLER) <= most_images);
                assert!(count(vk::DescriptorType::STORAGE_BUFFER) <= 4);
            }
            _ => {}
        }
        code
    });
}

/// Changes the `T` that is chained to an answer, if there is one.
fn edit_next<T: vk::TaggedStructure>(call: &Call, change: impl FnOnce(&mut T)) {
    let mut next = call.read::<vk::BaseOutStructure>(1).p_next;
    // SAFETY: Vulkan's rules make the chain valid, and a structure's tag gives its type.
    unsafe {
        while let Some(other) = next.as_ref().filter(|it| it.s_type != T::STRUCTURE_TYPE) {
            next = other.p_next;
        }
        if let Some(found) = next.cast::<T>().as_mut() {
            change(found);
        }
    }
}

fn color(number: usize) -> [u8; 3] {
    [number as u8, (number / 8) as u8, (7 * number) as u8]
}

/// A texture for each cell, as a material and as a sprite.
struct Grid {
    stage: Stage,
    square: Mesh,
    cells: Vec<(usize, Effect, Sprite)>,
}

impl Grid {
    fn new() -> Self {
        let stage = Stage::new();
        let mut grid = Self {
            square: stage.mesh(MeshData::lit_rectangle(1.0, 1.0)),
            stage,
            cells: Vec::new(),
        };
        grid.cells = (0..CELLS).map(|number| grid.cell(number)).collect();
        grid
    }

    fn cell(&self, number: usize) -> (usize, Effect, Sprite) {
        let [r, g, b] = color(number);
        let texture = self
            .stage
            .texture(TextureData::new([1, 1], TextureFormat::Srgba8, [r, g, b, 255]).unwrap());
        (number, self.stage.effect(Material::unlit().color_map(&texture)), Sprite::new(&texture))
    }

    /// Checks a frame of the materials and one of the sprites, and returns their commands.
    fn draw(&mut self) -> [usize; 2] {
        [false, true].map(|as_sprites| {
            let picture = self.stage.picture(|frame, _, _| {
                for (place, (_, material, sprite)) in self.cells.iter().enumerate() {
                    let [x, y] = [place % 32, place / 32].map(|it| 2.0 * it as f32);
                    let at =
                        Transform::at((x - 31.0) / 32.0, (31.0 - y) / 32.0, 0.0).scaled(1.0 / 16.0);
                    match as_sprites {
                        true => frame.draw_sprite(sprite.fit([x, y, 2.0, 2.0])),
                        false => frame.draw(&self.square, material, at),
                    }
                }
            });
            assert_picture(&picture, |x, y| color(self.cells[(y / 2 * 32 + x / 2) as usize].0));
            self.stage.renderer.stats().vulkan_draw_commands
        })
    }
}

/// Returns the commands of the materials and of the sprites.
fn draw_grid(entries: u32) -> [usize; 2] {
    limit_table(entries);
    let mut grid = Grid::new();
    // Each frame in flight has its own tables, and here draws both.
    let commands = grid.draw();
    grid.stage.picture(|_, _, _| ());
    grid.draw();
    let writes = seam::count("vkUpdateDescriptorSets");
    assert_eq!((grid.draw(), grid.draw()), (commands, commands));
    assert_eq!(seam::count("vkUpdateDescriptorSets"), writes);

    // New textures get the slots and the entries of those that were dropped.
    let mut rng = fastrand::Rng::with_seed(entries.into());
    for round in 1..4 {
        for _ in 0..600 {
            grid.cells[rng.usize(..CELLS)] = grid.cell(rng.usize(..round * CELLS));
        }
        grid.draw();
    }
    seam::lose_device();
    grid.draw();
    assert_eq!(grid.stage.renderer.stats().recoveries, 1);
    commands
}

pub fn without_descriptor_indexing_a_batch_ends_where_its_textures_change() {
    assert_eq!(draw_grid(0), [CELLS, CELLS / 8]);
}

fn assert_indexing() {
    assert!(HAS_INDEXING.load(SeqCst), "this needs a driver with descriptor indexing");
}

pub fn a_thousand_textures_share_a_command() {
    let commands = draw_grid(u32::MAX);
    assert_indexing();
    assert_eq!(commands, [1, 1]);
}

pub fn textures_that_a_full_table_has_no_room_for_are_bound_in_slots() {
    // White takes one entry, and four of the device's are kept for a view's lighting.
    let commands = draw_grid(517);
    assert_indexing();
    assert_eq!(commands, [1 + 512, 1 + 512 / 8]);
}

/// Every map of every kind of material, under mipmaps and other samplers, and sprites with masks.
fn varied_picture(entries: u32) -> Image {
    limit_table(entries);
    let (mut stage, mut rng) = (Stage::new(), fastrand::Rng::with_seed(4));
    let mut noise = |count| Vec::from_iter((0..count).map(|_| rng.u8(..)));
    let textures = Vec::from_iter((0..12).map(|number| {
        let data = TextureData::from(Image::new([16, 16], noise(1024)).unwrap());
        stage.texture(data.filter([Filter::Linear, Filter::Nearest][number % 2]))
    }));
    let palette = Palette::new([Color::BLACK, Color::RED, Color::GREEN]);
    let masked = twinframe::SpriteData::indexed([2, 1], [1, 2], &palette).unwrap();
    let masked = Sprite::upload(&stage.resources, masked).unwrap();
    let meshes = [MeshData::lit_cube(0.5), MeshData::lit_sphere(0.3)].map(|it| stage.mesh(it));
    let materials = Vec::from_iter((0..40).map(|_| {
        let mut material = [Material::lit, Material::lit, Material::unlit][rng.usize(..3)]();
        for map in [
            Material::color_map,
            Material::metallic_roughness_map,
            Material::normal_map,
            Material::occlusion_map,
            Material::emissive_map,
        ] {
            if rng.bool() {
                material = map(material, &textures[rng.usize(..12)]);
            }
        }
        stage.effect(match rng.u8(..4) {
            0 => material.alpha_mask(0.4).into(),
            1 => EffectData::from(material).blend(Blend::Alpha),
            2 => EffectData::from(material).sampler(0, Sampler::default().filter(Filter::Nearest)),
            _ => material.into(),
        })
    }));
    stage.picture(|frame, _, _| {
        for number in 0..200 {
            let [x, y, z] = [(); 3].map(|()| 2.0 * rng.f32() - 1.0);
            let at = Transform::at(x, y, z).rotated([1.0, 2.0, 3.0], 6.0 * rng.f32());
            frame.draw(&meshes[number % 2], &materials[number % 40], at);
            if number % 8 == 0 {
                let sprite = textures.get(number / 8 % 13).map_or(masked.clone(), Sprite::new);
                frame.draw_sprite(sprite.fit([30.0 * x + 30.0, 30.0 * y + 30.0, 7.0, 5.0]));
            }
        }
    })
}

pub fn indexed_textures_give_the_pixels_of_those_in_slots() {
    let [slots, some, all] = [0, 8, u32::MAX].map(varied_picture);
    assert_indexing();
    assert_picture(&some, |x, y| rgb(&slots, x, y));
    assert_picture(&all, |x, y| rgb(&slots, x, y));
}
