//! What saves commands and work changes no pixel: the material table, the GPU's gather and the depth pass.

use std::f32::consts::FRAC_PI_2;

use twinframe::Compare;
use twinframe::prelude::*;

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

/// The unit square over a cell of a grid with this many to a side, counted by rows.
fn cell(number: u32, side: u32) -> Transform {
    let middle = |it: u32| (2 * it + 1) as f32 / side as f32 - 1.0;
    Transform::at(middle(number % side), -middle(number / side), 0.0).scaled(2.0 / side as f32)
}

fn color(number: u32) -> [u8; 3] {
    [number as u8, (number / 16) as u8, (7 * number) as u8]
}

fn opaque([r, g, b]: [u8; 3]) -> Color {
    Color::from_bytes([r, g, b, 255])
}

#[test]
fn materials_that_differ_in_their_values_share_a_command_and_each_change_reaches_every_later_frame()
{
    let mut stage = Stage::new();
    let square = stage.mesh(MeshData::lit_rectangle(1.0, 1.0));
    let (mut rng, mut colors, mut materials) =
        (fastrand::Rng::with_seed(1), Vec::new(), Vec::<Effect>::new());
    // The table grows, and rows change, are freed and are used again.
    for count in [4, 4, 4, 1024, 1024, 1024, 1024] {
        for _ in 0..materials.len().min(rng.usize(..3)) {
            let number = rng.usize(..materials.len());
            colors[number] = color(rng.u32(..4096));
            match rng.bool() {
                true => materials[number]
                    .update_material(|it| it.color(opaque(colors[number])))
                    .unwrap(),
                false => {
                    materials[number] =
                        stage.effect(Material::unlit().color(opaque(colors[number])))
                }
            }
        }
        for number in colors.len() as u32..count {
            colors.push(color(number));
            materials.push(stage.effect(Material::unlit().color(opaque(color(number)))));
        }
        let picture = stage.picture(|frame, _, _| {
            materials
                .iter()
                .zip(0..)
                .for_each(|(it, number)| frame.draw(&square, it, cell(number, 32)));
        });
        assert_picture(&picture, |x, y| {
            *colors.get((y / 2 * 32 + x / 2) as usize).unwrap_or(&BLACK)
        });
        assert_eq!(stage.renderer.stats().vulkan_draw_commands, 1);
    }
}

#[test]
fn blended_draws_of_many_meshes_and_materials_are_one_command_from_back_to_front() {
    let mut stage = Stage::new();
    let meshes = [2.0, 3.0, 4.0].map(|side| stage.mesh(MeshData::lit_rectangle(side, side)));
    let lights = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let glass = lights.map(|[r, g, b]| stage.effect(Material::unlit().color([r, g, b, 0.6])));
    let mut rng = fastrand::Rng::with_seed(2);
    // Those of the longest are sorted by radix, and gathered by the GPU.
    for count in [5, 40, 5000] {
        let mut panes =
            Vec::from_iter((0..count).map(|_| (rng.usize(..3), rng.usize(..3), rng.i8(-90..90))));
        let picture = stage.picture(|frame, _, _| {
            for &(mesh, material, z) in &panes {
                frame.draw(&meshes[mesh], &glass[material], Transform::at(0.0, 0.0, z.into()));
            }
        });
        panes.sort_by_key(|it| it.2);
        let over = |below: [f32; 3], pane: &(_, usize, _)| {
            [0, 1, 2].map(|n| 0.4 * below[n] + 0.6 * lights[pane.1][n])
        };
        let (seen, expected) = (middle(&picture), srgb(panes.iter().fold([0.0; 3], over)));
        // Each pane rounds to bytes.
        assert!((0..3).all(|n| seen[n].abs_diff(expected[n]) <= 3), "{seen:?} {expected:?}");
        assert_eq!(stage.renderer.stats().vulkan_draw_commands, 1);
    }
}

#[test]
fn small_frames_and_large_ones_keep_each_draws_transform_tint_and_material() {
    let mut stage = Stage::new();
    // A quarter of a cell, which is one pixel.
    let corners = [[0.0, 0.0], [0.5, 0.0], [0.5, 0.5], [0.0, 0.5]];
    let corners = corners.map(|[x, y]| ModelVertex::new([x, y, 0.0], [0.0, 0.0, 1.0], [0.0; 2]));
    let corner = stage.mesh(MeshData::new(corners, [0, 1, 2, 0, 2, 3]).unwrap());
    let filters = [WHITE, RED, [0, 255, 255]];
    let materials = filters.map(|it| stage.effect(Material::unlit().color(opaque(it))));
    let mut rng = fastrand::Rng::with_seed(3);
    for layers in [1, 5, 1, 20] {
        let mut expected = [BLACK; (SIDE * SIDE) as usize];
        let picture = stage.picture(|frame, _, _| {
            let (mut turns, mut mirror) = (0, 1.0);
            for (layer, number) in
                (0..layers).flat_map(|layer| (0..1024).map(move |it| (layer, it)))
            {
                // Some neighbours share a basis, and some do not.
                if rng.bool() {
                    (turns, mirror) = (rng.usize(..4), if rng.bool() { 1.0 } else { -1.0 });
                }
                let (tint, material) = (color(rng.u32(..4096)), rng.usize(..3));
                let turned = HERE.stretched([mirror, 1.0, 1.0])
                    * HERE.rotated([0.0, 0.0, 1.0], FRAC_PI_2 * turns as f32);
                let at = Transform::at(0.0, 0.0, layer as f32) * cell(number, 32) * turned;
                frame.draw(&corner, &materials[material], at.tinted(opaque(tint)));

                let [right, down] = [[1, 0], [0, 0], [0, 1], [1, 1]][turns];
                let [x, y] = [
                    2 * (number % 32) + (right ^ u32::from(mirror < 0.0)),
                    2 * (number / 32) + down,
                ];
                expected[(y * SIDE + x) as usize] =
                    [0, 1, 2].map(|n| tint[n] & filters[material][n]);
            }
        });
        assert_picture(&picture, |x, y| expected[(y * SIDE + x) as usize]);
    }
}

#[test]
fn a_depth_pass_changes_no_pixel() {
    let mut stage = Stage::new();
    let meshes =
        [MeshData::lit_cube(1.0), MeshData::lit_rectangle(2.0, 2.0)].map(|it| stage.mesh(it));
    let holes =
        TextureData::new([2, 1], TextureFormat::Srgba8, [255, 255, 255, 0, 255, 255, 255, 255]);
    let holes = stage.texture(holes.unwrap().filter(Filter::Nearest));
    let lit = || EffectData::from(Material::lit());
    let effects = [
        lit(),
        lit().two_sided(true),
        lit().depth_bias(-2.0, -1.0),
        lit().depth_compare(Compare::Less),
        lit().blend(Blend::Alpha),
        Material::lit().color_map(&holes).alpha_mask(0.5).into(),
        Material::unlit().into(),
    ];
    let effects = effects.map(|it| stage.effect(it));
    // A view with this has no depth pass, even if it is culled.
    let contrary = stage.effect(lit().depth_compare(Compare::Greater));
    for seed in 0..20 {
        let mut draw = |with_pass: bool| {
            let picture = stage.picture(|frame, _, _| {
                let mut rng = fastrand::Rng::with_seed(seed);
                let camera =
                    [Camera::perspective(1.0, 0.5, 20.0), Camera::orthographic(3.0, 0.5, 20.0)];
                frame.set_camera(camera[rng.usize(..2)].look_at([0.0, 0.0, 4.0], [0.0; 3]));
                for _ in 0..60 {
                    // So few places that many tie in depth.
                    let [x, y, z] = [(); 3].map(|()| f32::from(rng.i8(-1..=1)));
                    let at = Transform::at(x, y, z)
                        .rotated([0.0, 1.0, 0.0], 0.7 * f32::from(rng.u8(..2)));
                    let tint = opaque(color(rng.u32(..4096))).with_alpha(0.5);
                    frame.draw(&meshes[rng.usize(..2)], &effects[rng.usize(..7)], at.tinted(tint));
                }
                (!with_pass)
                    .then(|| frame.draw(&meshes[0], &contrary, Transform::at(99.0, 0.0, 0.0)));
            });
            (picture, stage.renderer.stats().vulkan_draw_commands)
        };
        let (with, without) = (draw(true), draw(false));
        assert!(
            with.0 == without.0 && with.1 > without.1,
            "seed {seed}: {} and {} commands",
            with.1,
            without.1
        );
    }
}
