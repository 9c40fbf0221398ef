//! Clear coats, sheen, specular strength and glass.

use serde_json::json;
use twinframe::MaterialMap;

use super::*;

fn texel(studio: &Studio, bytes: [u8; 4]) -> Texture {
    studio.stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, bytes).unwrap())
}

/// Under even light of 1.
fn ball(studio: &mut Studio, effect: &Effect) -> Lit {
    studio.shoot(head_on(), &[], |frame, it| {
        frame.add_light(Light::ambient(Color::WHITE, 1.0));
        frame.draw(&it.ball, effect, HERE);
    })
}

#[test]
fn head_on_each_layer_reflects_what_fresnel_says() {
    let mut studio = Studio::new();
    let (black, half) =
        (Material::lit().color(Color::BLACK).roughness(0.0), texel(&studio, [128, 128, 188, 128]));
    let dull = black.clone().specular(0.0, Color::WHITE);
    for (material, expected) in [
        (black.clone(), [0.04; 3]),
        (black.clone().ior(2.0), [1.0 / 9.0; 3]),
        (black.clone().ior(1.0), [0.0; 3]),
        (black.clone().specular(0.5, Color::RED), [0.02, 0.0, 0.0]),
        (black.clone().layer_map(MaterialMap::Specular, &half), [0.02; 3]),
        (black.clone().layer_map(MaterialMap::SpecularColor, &half), [0.0086, 0.0086, 0.02]),
        (dull.clone().clearcoat(1.0, 0.0), [0.04; 3]),
        (dull.clone().clearcoat(1.0, 0.0).layer_map(MaterialMap::Clearcoat, &half), [0.02; 3]),
        (black.clone().clearcoat(1.0, 0.0), [0.04 + 0.96 * 0.04; 3]),
    ] {
        let effect = studio.stage.effect(material);
        assert_light(ball(&mut studio, &effect).middle(), expected, 0.004);
    }
    let velvet = studio.stage.effect(dull.sheen(Color::GREEN, 0.3));
    let picture = ball(&mut studio, &velvet);
    check(
        picture.at(1, 32).y > 10.0 * picture.middle().y.max(0.02) && picture.at(1, 32).x == 0.0,
        picture.at(1, 32),
    );
}

#[test]
fn glass_shows_what_is_behind_it_in_a_plain_view_and_tints_bends_and_blurs_it_with_refraction() {
    let mut studio = Studio::new();
    let glass = Material::lit().roughness(0.0).transmission(1.0).specular(0.0, Color::WHITE);
    let [clear, wall] = [glass.clone(), Material::unlit()].map(|it| studio.stage.effect(it));
    let picture = studio.stage.picture(|frame, _, _| {
        frame.set_background(Color::BLUE);
        frame.draw(&studio.panel, &clear, HERE);
    });
    assert_near(middle(&picture), BLUE);

    studio.renderer.set_refraction(true).set_samples(4);
    // A white wall has the left half, and another pane is behind the first.
    let mut through = |material: Material, tilt: f32| {
        let effect = studio.stage.effect(material);
        studio.shoot(head_on(), &[], |frame, it| {
            frame.add_light(Light::ambient(Color::BLACK, 0.0));
            frame.draw(&it.panel, &effect, HERE.scaled(2.0).rotated(Vec3::Y, tilt));
            frame.draw(&it.panel, &wall, Transform::at(-1.0, 0.0, -5.0));
            frame.draw(&it.panel, &wall, Transform::at(0.0, 1.8, 5.0).tinted(Color::RED));
        })
    };
    let tinted = through(glass.clone().color(Color::YELLOW), 0.0);
    assert_light(tinted.at(31, 32) + tinted.at(32, 32), [1.0, 1.0, 0.0], 0.01);
    assert_light(tinted.at(9, 1), Vec3::X, 0.01);
    // The mesh is twice its own size.
    let half = Color::from_linear([1.0, 0.5, 0.0, 1.0]);
    assert_light(
        through(glass.clone().volume(0.5, half, 0.5), 0.0).at(9, 32),
        [1.0, 0.25, 0.0],
        0.01,
    );

    let (tilt, bent) = (0.8_f32, through(glass.clone().volume(0.5, Color::WHITE, 1.0), 0.8));
    let shift = 32.0 * (tilt - (tilt.sin() / 1.5).asin()).sin();
    assert_light((0..SIDE).map(|x| bent.at(x, 32)).sum(), Vec3::splat(32.0 + shift), 0.5);
    let frosted = through(glass.roughness(0.8), 0.0);
    check(
        (0.1..0.5).contains(&frosted.at(34, 40).x) && (0.5..0.9).contains(&frosted.at(29, 40).x),
        frosted.at(34, 40),
    );
}

#[test]
fn a_live_material_gains_and_loses_layers_between_its_draws() {
    let mut studio = Studio::new();
    let (effect, none) = (
        studio.stage.effect(Material::lit().color(Color::BLACK).roughness(0.0)),
        texel(&studio, [0; 4]),
    );
    let changes: [&dyn Fn(Material) -> Material; 4] = [
        &|it| it.ior(1.5).specular(1.0, Color::WHITE),
        &|it| it.ior(2.0),
        &|it| it.ior(3.0),
        &|it| it.layer_map(MaterialMap::Specular, &none),
    ];
    for count in [3, 3, 4] {
        let picture = studio.shoot(head_on(), &[], |frame, it| {
            frame.add_light(Light::ambient(Color::WHITE, 1.0));
            for (change, x) in changes.into_iter().zip([-0.75, -0.25, 0.25, 0.75]).take(count) {
                effect.update_material(change).unwrap();
                frame.draw(&it.panel, &effect, Transform::at(x, 0.0, 0.0).scaled(0.25));
            }
        });
        for (x, expected) in [(8, 0.04), (24, 1.0 / 9.0), (40, 0.25), (56, 0.0)] {
            assert_light(picture.at(x, 32), Vec3::splat(expected), 0.004);
        }
    }
    assert!(effect.set_constants(&[0_u8; 368]).is_err());
}

#[test]
fn a_gltf_materials_extensions_give_what_the_calls_do() {
    let mut studio = Studio::new();
    studio.renderer.set_refraction(true);
    let (mut file, bytes) = (Gltf::square(), [200, 150, 220, 100]);
    let map = json!({"index": 0});
    file.files.insert("a.png".into(), png_file(1, &bytes, &[], [&[], &[]]));
    let extensions = json!({
        "KHR_materials_clearcoat": {"clearcoatFactor": 0.9, "clearcoatRoughnessFactor": 0.5, "clearcoatTexture": map, "clearcoatRoughnessTexture": map},
        "KHR_materials_sheen": {"sheenColorFactor": [1, 0, 1], "sheenRoughnessFactor": 0.9, "sheenColorTexture": map, "sheenRoughnessTexture": map},
        "KHR_materials_specular": {"specularFactor": 0.8, "specularColorFactor": [1, 1, 0], "specularTexture": map, "specularColorTexture": map},
        "KHR_materials_ior": {"ior": 2.2},
        "KHR_materials_transmission": {"transmissionFactor": 0.6, "transmissionTexture": map},
        "KHR_materials_volume": {"thicknessFactor": 0.3, "attenuationColor": [0, 1, 1], "attenuationDistance": 9},
    });
    file.attribute("TEXCOORD_0", &[[0.0; 2]; 4])
        .set("images", json!([{"uri": "a.png"}]))
        .set("textures", json!([{"source": 0}]));
    file.set("extensionsRequired", Vec::from_iter(extensions.as_object().unwrap().keys().cloned()));
    file.set("materials/0", json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.4}, "extensions": extensions}));
    let model = studio.stage.resources.model(file.load()).unwrap();

    let magenta = Color::rgb(1.0, 0.0, 1.0);
    let material = Material::lit()
        .roughness(0.4)
        .clearcoat(0.9, 0.5)
        .sheen(magenta, 0.9)
        .specular(0.8, Color::YELLOW);
    let material = material.ior(2.2).transmission(0.6).volume(0.3, Color::rgb(0.0, 1.0, 1.0), 9.0);
    use MaterialMap::*;
    let maps = [
        Clearcoat,
        ClearcoatRoughness,
        SheenColor,
        SheenRoughness,
        Specular,
        SpecularColor,
        Transmission,
    ];
    let material =
        maps.into_iter().fold(material, |it, map| it.layer_map(map, &texel(&studio, bytes)));
    let [own, wall] = [material, Material::unlit()].map(|it| studio.stage.effect(it));
    let picture = studio.shoot(head_on(), &[], |frame, it| {
        frame.add_light(Light::directional([0.3, -0.5, -1.0], Color::WHITE, 1.0));
        frame.draw(&it.panel, &wall, Transform::at(0.0, 0.0, -1.0));
        frame.draw_model(&model, HERE);
        frame.draw(&model.parts()[0].mesh, &own, Transform::at(-1.0, 0.0, 0.0));
    });
    check(picture.at(8, 24).distance(Vec3::ONE) > 0.1, picture.at(8, 24));
    assert_light(picture.at(40, 24), picture.at(8, 24), 0.002);
}
