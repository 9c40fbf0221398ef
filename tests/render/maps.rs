//! Images as the maps of materials, with default settings.

use twinframe::prelude::*;

use crate::support::*;

const HERE: Transform = Transform::IDENTITY;

fn image(size: [u32; 2], paint: impl Fn(u32, u32) -> [u8; 4]) -> TextureData {
    let pixels = (0..size[0] * size[1]).flat_map(|n| paint(n % size[0], n / size[0]));
    Image::new(size, Vec::from_iter(pixels)).unwrap().into()
}

/// A square of this share of the view's side.
fn shown(stage: &mut Stage, effect: &Effect, share: f32) -> Image {
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0 * share, 2.0 * share));
    stage.picture(|frame, _, _| {
        frame.add_light(Light::ambient(Color::WHITE, 0.3));
        frame.add_light(Light::directional([-0.6, -0.3, -1.0], Color::WHITE, 0.5));
        frame.draw(&mesh, effect, HERE);
    })
}

fn look(stage: &mut Stage, material: impl Into<EffectData>) -> [u8; 3] {
    let effect = stage.effect(material);
    middle(&shown(stage, &effect, 1.0))
}

#[test]
fn maps_of_data_are_read_linearly_in_their_mipmaps_too() {
    let mut stage = Stage::new();
    let stripes =
        image([256; 2], |x, _| if x % 2 == 0 { [56, 96, 250, 255] } else { [200, 160, 250, 255] });
    let maps: [fn(Material, &Texture) -> Material; 3] =
        [Material::metallic_roughness_map, Material::normal_map, Material::occlusion_map];
    let mean = stage
        .texture(TextureData::new([1, 1], TextureFormat::Rgba8, [128, 128, 250, 255]).unwrap());
    for (map, slot) in maps.into_iter().zip(1..) {
        let expected = look(&mut stage, map(Material::lit(), &mean));
        let texture = stage.texture(stripes.clone());
        assert_near(look(&mut stage, map(Material::lit(), &texture)), expected);

        let live = stage.effect(Material::lit());
        live.set_texture(slot, &stage.texture(stripes.clone())).unwrap();
        assert_near(middle(&shown(&mut stage, &live, 1.0)), expected);
    }
}

#[test]
fn one_image_can_be_both_colour_and_data_and_follows_its_writes() {
    let mut stage = Stage::new();
    let texture = stage.texture(image([1, 1], |_, _| [0; 4]));
    let effect = stage.effect(Material::lit().color_map(&texture).occlusion_map(&texture));
    texture.write(texture.size(), &[128, 255, 0, 255]).unwrap();
    let mesh = stage.mesh(MeshData::lit_rectangle(2.0, 2.0));
    let picture = stage.picture(|frame, _, _| {
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw(&mesh, &effect, HERE);
    });
    assert_near(middle(&picture), srgb([0.2159, 1.0, 0.0].map(|it| it * 128.0 / 255.0)));
}

#[test]
fn stripes_that_are_shrunk_60_times_are_an_even_grey() {
    let mut stage = Stage::new();
    let stripes =
        stage.texture(image([1920, 64], |x, _| if x % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] }));
    let effect = stage.effect(Material::unlit().color_map(&stripes));
    assert_picture(&shown(&mut stage, &effect, 0.5), patch([16, 16, 48, 48], [187; 3]));
}

#[test]
fn a_colour_with_alpha_blends_unless_a_mode_is_named() {
    let mut stage = Stage::new();
    let glass = || Material::unlit().color(Color::WHITE.with_alpha(0.3));
    assert_near(look(&mut stage, glass()), srgb([0.3; 3]));
    assert_eq!(look(&mut stage, EffectData::from(glass()).blend(Blend::Opaque)), WHITE);
    assert_eq!(look(&mut stage, glass().alpha_mask(0.2)), WHITE);
}

#[test]
fn an_emissive_map_glows_unless_its_light_is_given() {
    let mut stage = Stage::new();
    let map = stage.texture(image([1, 1], |_, _| [255, 128, 0, 255]));
    let dark = || Material::unlit().color(Color::BLACK);
    assert_near(look(&mut stage, dark().emissive_map(&map)), [255, 128, 0]);
    assert_near(look(&mut stage, dark().emissive_map(&map).emissive(Color::RED, 1.0)), RED);
    assert_eq!(look(&mut stage, dark().emissive(Color::RED, 0.0).emissive_map(&map)), BLACK);
}

#[test]
fn leaves_cover_as_much_at_any_distance_and_keep_their_colour() {
    let mut stage = Stage::new();
    let mut rng = fastrand::Rng::with_seed(4);
    let scattered = Vec::from_iter((0..128 * 128).map(|_| rng.f32() < 0.3));
    let patterns: [&dyn Fn(u32, u32) -> bool; 2] =
        [&|x, y| scattered[(y / 4 * 128 + x / 4) as usize], &|x, y| {
            (x + 3 * (y % 8)) % 8 < 3 - y % 2
        }];
    for is_leaf in patterns {
        let leaves = image([512; 2], |x, y| if is_leaf(x, y) { [0, 200, 0, 255] } else { [0; 4] });
        let effect =
            stage.effect(Material::unlit().color_map(&stage.texture(leaves)).alpha_mask(0.5));
        for side in [SIDE, 32, 20] {
            let picture = shown(&mut stage, &effect, side as f32 / SIDE as f32);
            let pixels = (0..SIDE * SIDE).map(|n| rgb(&picture, n % SIDE, n / SIDE));
            let leaf_pixels = Vec::from_iter(pixels.filter(|&it| it != BLACK));
            let share = leaf_pixels.len() as f32 / (side * side) as f32;
            assert!((share - 0.3).abs() < 0.06, "{share} at {side} pixels");
            leaf_pixels.into_iter().for_each(|it| assert_near(it, [0, 200, 0]));
        }
    }
}

#[test]
fn with_msaa_a_cut_out_shows_nothing_of_its_far_side_at_its_edge() {
    let mut stage = Stage::with(config().samples(4));
    let map = image([2, 1], |x, _| [255, 255, 255, 255 * x as u8]).filter(Filter::Nearest);
    let effect = stage.effect(Material::unlit().color_map(&stage.texture(map)).alpha_mask(0.5));
    // The left edge is at 16.7, past its pixel's centre.
    let picture = shown(&mut stage, &effect, (32.0 - 16.7) / 32.0);
    assert_eq!([16, 24, 40].map(|x| rgb(&picture, x, 32)), [[0; 3], [0; 3], [255; 3]]);
}
