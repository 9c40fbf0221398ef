//! The built-in materials, against the formulas of glTF's specification.

use std::f32::consts::PI;

use twinframe::DrawError;
use twinframe::glam::Vec3;
use twinframe::prelude::*;

use crate::support::*;

/// The light that a surface of `color` sends along +Z, of a white light of intensity 1.
fn reference(color: Vec3, [metallic, roughness]: [f32; 2], normal: Vec3, to_light: Vec3) -> Vec3 {
    let half = (to_light + Vec3::Z).normalize();
    let [nl, nv, nh] = [to_light, Vec3::Z, half].map(|it| normal.dot(it).max(0.0));
    let a2 = roughness.powi(4);
    let distribution = a2 / (PI * (nh * nh * (a2 - 1.0) + 1.0).powi(2));
    let root = |it: f32| (it * it * (1.0 - a2) + a2).sqrt();
    let specular = distribution * 0.5 / (nl * root(nv) + nv * root(nl));
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - half.z).powi(5);
    let coat = fresnel(Vec3::splat(0.04));
    let dielectric = (1.0 - coat) * color / PI + coat * specular;
    dielectric.lerp(fresnel(color) * specular, metallic) * nl * PI
}

fn sun(to_light: Vec3) -> Light {
    Light::directional(-to_light, Color::WHITE, 1.0)
}

/// A square that fills the view.
fn lit(
    stage: &mut Stage,
    effect: impl Into<EffectData>,
    lights: &[Light],
    place: Transform,
) -> Image {
    let (mesh, effect) = (stage.mesh(MeshData::lit_rectangle(2.0, 2.0)), stage.effect(effect));
    stage.picture(|frame, _, _| {
        lights.iter().for_each(|&light| frame.add_light(light));
        frame.draw(&mesh, &effect, place);
    })
}

fn texel(stage: &Stage, format: TextureFormat, texel: [u8; 4]) -> Texture {
    stage.texture(TextureData::new([1, 1], format, texel).unwrap())
}

const HERE: Transform = Transform::IDENTITY;

#[test]
fn directional_and_ambient_light_follow_the_formulas_under_any_transform() {
    let mut stage = Stage::new();
    let (color, to_light) = (Color::rgb(0.9, 0.5, 0.2), Vec3::new(0.3, 0.5, 0.8).normalize());
    let linear = Vec3::from_slice(&color.to_linear());
    let lights = [Light::ambient(Color::BLUE, 0.25), sun(to_light)];
    let tilted = HERE.rotated([0.0, 1.0, 0.0], PI / 4.0);
    for finish in [[0.0, 1.0], [0.0, 0.4], [1.0, 0.6], [0.5, 0.8]] {
        for (place, normal) in [
            (HERE, Vec3::Z),
            (HERE.stretched([2.0, 1.0, 1.0]) * tilted, Vec3::new(0.5, 0.0, 1.0)),
            (HERE.stretched([-1.0, 1.0, 1.0]) * tilted, Vec3::new(-1.0, 0.0, 1.0)),
        ] {
            let material = Material::lit().color(color).metallic(finish[0]).roughness(finish[1]);
            let direct = reference(linear, finish, normal.normalize(), to_light);
            let expected = direct + linear * Vec3::new(0.0, 0.0, 0.25);
            assert_near(middle(&lit(&mut stage, material, &lights, place)), srgb(expected.into()));
        }
    }
}

#[test]
fn point_lights_fall_off_with_the_square_of_distance_and_add_up() {
    let mut stage = Stage::new();
    let places = [Vec3::new(0.5, 0.5, 1.0), Vec3::new(-1.0, 0.0, 0.5)];
    let lights = places.map(|at| Light::point(at, Color::WHITE, 0.3));
    assert_picture(&lit(&mut stage, Material::lit(), &lights, HERE), |x, y| {
        let here = Vec3::new(x as f32 - 31.5, 31.5 - y as f32, 0.0) / 32.0;
        let from = |at: Vec3| {
            reference(Vec3::ONE, [0.0, 0.6], Vec3::Z, (at - here).normalize())
                / at.distance_squared(here)
        };
        srgb((0.3 * (from(places[0]) + from(places[1]))).into())
    });
}

#[test]
fn the_back_of_a_two_sided_surface_is_lit_as_a_front() {
    let mut stage = Stage::new();
    let effect = EffectData::from(Material::lit().color([0.5; 3])).two_sided(true);
    let [front, back] = [0.0, PI].map(|angle| {
        middle(&lit(
            &mut stage,
            effect.clone(),
            &[sun(Vec3::Z)],
            HERE.rotated([0.0, 1.0, 0.0], angle),
        ))
    });
    assert!(front[0] > 100);
    assert_near(back, front);
}

#[test]
fn each_map_multiplies_its_own_value() {
    let mut stage = Stage::new();
    let to_light = Vec3::new(0.0, 0.6, 0.8);
    let material = Material::lit()
        .metallic(1.0)
        .roughness(1.0)
        .emissive(Color::WHITE, 0.5)
        .color_map(&texel(&stage, TextureFormat::Srgba8, [255, 188, 0, 255]))
        .metallic_roughness_map(&texel(&stage, TextureFormat::Rgba8, [0, 204, 51, 0]))
        .occlusion_map(&texel(&stage, TextureFormat::Rgba8, [102, 0, 0, 0]))
        .emissive_map(&texel(&stage, TextureFormat::Srgba8, [0, 0, 255, 0]));
    let picture =
        lit(&mut stage, material, &[sun(to_light), Light::ambient(Color::WHITE, 0.5)], HERE);
    let color = Vec3::new(1.0, 0.503, 0.0);
    let expected =
        reference(color, [0.2, 0.8], Vec3::Z, to_light) + 0.5 * 0.4 * color + 0.5 * Vec3::Z;
    assert_near(middle(&picture), srgb(expected.into()));
}

#[test]
fn a_normal_map_leans_the_same_way_with_tangents_and_without_and_in_a_mirror() {
    let mut stage = Stage::new();
    let bytes = [180, 200, 220, 255];
    let effect =
        stage.effect(Material::lit().normal_map(&texel(&stage, TextureFormat::Rgba8, bytes)));
    let lean = Vec3::from_slice(&bytes.map(|byte| f32::from(byte) / 127.5 - 1.0)).normalize();
    let to_light = Vec3::new(0.7, -0.3, 0.6).normalize();
    for tangent in [[0; 4], [127, 0, 0, 127]] {
        let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|[u, v]| ModelVertex {
            tangent,
            ..ModelVertex::new([u - 0.5, 0.5 - v, 0.0], Vec3::Z, [u, v])
        });
        let mesh = stage.mesh(MeshData::new(corners, [0, 1, 2, 0, 2, 3]).unwrap());
        for mirror in [Vec3::ONE, Vec3::new(-1.0, 1.0, 1.0), Vec3::new(1.0, -1.0, 1.0)] {
            let picture = stage.picture(|frame, _, _| {
                frame.add_light(sun(to_light));
                frame.draw(&mesh, &effect, HERE.stretched(mirror));
            });
            assert_near(
                middle(&picture),
                srgb(reference(Vec3::ONE, [0.0, 0.6], lean * mirror, to_light).into()),
            );
        }
    }
}

#[test]
fn alpha_is_ignored_cut_or_blended() {
    let mut stage = Stage::new();
    let texels = [[255, 0, 0, 51], [255, 0, 0, 204]].concat();
    let texture = stage.texture(
        TextureData::new([2, 1], TextureFormat::Srgba8, texels).unwrap().filter(Filter::Nearest),
    );
    for material in [Material::unlit(), Material::lit()] {
        let material = material.color_map(&texture);
        for (effect, lights) in [
            (EffectData::from(material.clone()), [1.0, 1.0]),
            (EffectData::from(material.clone().alpha_mask(0.5)), [0.0, 1.0]),
            (EffectData::from(material).blend(Blend::Alpha), [0.2, 0.8]),
        ] {
            let picture = lit(&mut stage, effect, &[Light::ambient(Color::WHITE, 1.0)], HERE);
            assert_picture(&picture, |x, _| srgb([lights[x as usize / 32], 0.0, 0.0]));
        }
    }
}

#[test]
fn a_view_with_no_lights_is_lit_and_each_view_has_its_own() {
    let mut stage = Stage::new();
    let (mesh, effect) =
        (stage.mesh(MeshData::lit_rectangle(2.0, 2.0)), stage.effect(Material::lit()));
    let picture = stage.picture(|frame, _, _| {
        for (x, color) in [(0, Some(Color::RED)), (20, None), (40, Some(Color::BLACK))] {
            frame
                .begin_view(View::new().scissor(Region::new(x, 0, 20, 64)).background(Color::BLUE));
            color.into_iter().for_each(|color| frame.add_light(Light::ambient(color, 1.0)));
            frame.draw(&mesh, &effect, HERE);
        }
    });
    assert_eq!([rgb(&picture, 10, 32), rgb(&picture, 50, 32)], [RED, BLACK]);
    assert!(middle(&picture).iter().all(|&channel| channel > 200));
}

#[test]
fn an_impossible_light_or_one_too_many_is_refused() {
    let mut stage = Stage::new();
    let (nowhere, _) = stage.try_picture(|frame, _, _| frame.add_light(sun(Vec3::ZERO)));
    assert_eq!(skipped(nowhere), DrawError::Light);
    let (mesh, effect) =
        (stage.mesh(MeshData::lit_rectangle(2.0, 2.0)), stage.effect(Material::lit()));
    let (many, picture) = stage.try_picture(|frame, _, _| {
        (0..65).for_each(|n| {
            frame.add_light(Light::directional(
                -Vec3::Z,
                Color::WHITE,
                if n < 63 { 0.0 } else { 0.5 },
            ))
        });
        frame.draw(&mesh, &effect, HERE);
    });
    assert_eq!(skipped(many), DrawError::TooManyLights);
    assert_near(
        middle(&picture),
        srgb((0.5 * reference(Vec3::ONE, [0.0, 0.6], Vec3::Z, Vec3::Z)).into()),
    );
}

#[test]
fn a_map_can_be_given_later_but_your_own_shader_gets_no_stand_in() {
    let mut stage = Stage::new();
    let (mesh, effect) =
        (stage.mesh(MeshData::lit_rectangle(2.0, 2.0)), stage.effect(Material::unlit()));
    effect.set_texture(0, &texel(&stage, TextureFormat::Srgba8, [0, 255, 0, 255])).unwrap();
    assert_eq!(middle(&stage.picture(|frame, _, _| frame.draw(&mesh, &effect, HERE))), GREEN);

    let own = "TF_TEXTURE(0) sampler2D forgotten; layout(location = 0) out vec4 pixel;
        void main() { pixel = texture(forgotten, vec2(0)); }";
    let own = EffectData::from(Material::lit()).fragment_shader(shader("own.frag", own));
    assert!(stage.resources.effect(own).unwrap_err().to_string().contains("`forgotten`"));
}

#[test]
fn a_blinding_highlight_or_a_missing_normal_leaves_a_half_float_finite() {
    let mut stage = Stage::new();
    let target = stage.texture(TextureData::target([1, 1], TextureFormat::Rgba16Float));
    let mirror = stage.effect(Material::lit().metallic(1.0).roughness(0.0));
    // Half floats sort as their bits do: these are the largest, and 1.
    for (normal, least, most) in [(Vec3::Z, 0x7bff, 0x7bff), (Vec3::ZERO, 0x3c00, 0x3c00)] {
        let corners = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]]
            .map(|at| ModelVertex::new(at, normal, [0.0; 2]));
        let read = stage.read(&target, |frame, _, _| {
            frame.begin_view(View::new().target(&target));
            frame.add_light(Light::directional(-Vec3::Z, Color::WHITE, 50.0));
            frame.add_light(Light::ambient(Color::WHITE, 1.0));
            frame.draw_transient(&corners, &[0, 1, 2], &mirror, HERE);
        });
        assert!((least..=most).contains(&bytemuck::pod_read_unaligned::<u16>(&read.bytes()[..2])));
    }
}
