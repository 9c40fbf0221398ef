//! A ring of pillars in the evening sun: a sky, shadows, lamps, glass, fog, ambient occlusion and bloom.

use std::f32::consts::TAU;

use twinframe::glam::Vec3;
use twinframe::prelude::*;

const FLAME: Color = Color::hex(0xff9a48);

fn ball_materials() -> [Material; 7] {
    let lit = Material::lit;
    [
        lit().color(Color::hex(0xffd080)).metallic(1.0).roughness(0.25),
        lit().color(Color::hex(0xb01020)).roughness(0.5).clearcoat(1.0, 0.03),
        lit().roughness(0.0).transmission(1.0).volume(0.9, Color::hex(0xb0f0e0), 1.0),
        lit().color(Color::hex(0xf4f4f4)).metallic(1.0).roughness(0.03),
        lit().color(Color::hex(0x182860)).roughness(0.9).sheen(Color::hex(0x90a8ff), 0.5),
        lit().color(Color::hex(0xf0b090)).metallic(1.0).roughness(0.45),
        lit().color(Color::hex(0x2f8f58)).roughness(0.2),
    ]
}

/// `number` of `count` things in a ring.
fn around(number: usize, count: usize) -> Transform {
    Transform::IDENTITY.rotated(Vec3::Y, TAU * number as f32 / count as f32)
}

/// All that never moves.
fn temple(resources: &Resources) -> GameResult<Scene> {
    let (temple, cube) = (resources.scene("temple")?, resources.mesh(MeshData::lit_cube(1.0))?);
    let stone = resources.effect(Material::lit().roughness(0.75))?;
    let block = |turn: Transform, [x, y, z]: [f32; 3], size: [f32; 3], color| {
        temple.insert(
            &cube,
            &stone,
            (turn * Transform::at(x, y, z).stretched(size)).tinted(Color::hex(color)),
        )
    };
    block(Transform::IDENTITY, [0.0, -0.6, 0.0], [2000.0, 1.0, 2000.0], 0x66784a)?;
    for tile in 0..169_u32 {
        let ([x, z], shade) = ([tile % 13, tile / 13].map(|it| it as f32 - 6.0), tile * tile % 7);
        block(Transform::IDENTITY, [x, -0.1, z], [0.96, 0.2, 0.96], 0xb0a698 + 0x040404 * shade)?;
    }
    for number in 0..12 {
        block(around(number, 12), [5.4, 0.15, 0.0], [0.9, 0.3, 0.9], 0xd8c8ac)?;
        block(around(number, 12), [5.4, 1.9, 0.0], [0.55, 3.3, 0.55], 0xe4d6bc)?;
        block(around(2 * number + 1, 24), [5.25, 3.75, 0.0], [0.8, 0.4, 2.85], 0xd8c8ac)?;
    }
    for number in 0..7 {
        block(around(number, 7), [2.1, 0.25, 0.0], [0.8, 0.5, 0.8], 0x8a8480)?;
    }
    Ok(temple)
}

fn main() -> std::process::ExitCode {
    App::new("A sky, shadows and lamps").config(Config::default().samples(4)).run(|ctx| {
        let resources = ctx.resources();
        let (temple, ball) = (temple(resources)?, resources.mesh(MeshData::lit_sphere(0.55))?);
        let materials = ball_materials()
            .map(|it| resources.effect(it))
            .into_iter()
            .collect::<Result<Vec<_>, _>>()?;
        let flame = resources.effect(Material::unlit().emissive(FLAME, 30.0))?;

        let mut renderer = Renderer3d::new(resources);
        renderer
            .set_sky(Sky::procedural(resources, [-0.1, -0.45, -0.9])?)
            .set_shadows(Shadows::default().distance(40.0).cascades(3))
            .set_ambient_occlusion(AmbientOcclusion::default())
            .set_fog(Fog::new(Color::hex(0xa8b4c4), 0.008))
            .set_refraction(true)
            .set_bloom(0.06)
            .set_exposure(0.2);

        Ok(move |ctx: &Context, frame: &mut Frame| {
            let time = ctx.clock().smooth_seconds() as f32;
            let eye = Transform::IDENTITY
                .rotated(Vec3::Y, 0.1 * time - 1.25)
                .transform_point([0.0, 2.5, 4.9]);
            frame.set_camera(Camera::perspective(0.95, 0.2, 2000.0).look_at(eye, [0.0, 1.3, 0.0]));
            frame.draw_scene(&temple);
            for (number, material) in materials.iter().enumerate() {
                frame.draw(&ball, material, around(number, 7) * Transform::at(2.1, 1.05, 0.0));
            }
            let at = [0.0, 2.1 + 0.2 * time.sin(), 0.0];
            frame.draw(&ball, &flame, Transform::IDENTITY.scaled(0.25).translated(at));
            Ok(renderer
                .render(frame, &[Lamp::point(at, FLAME, 2.5, 9.0).radius(0.2).shadows(true)])?)
        })
    })
}
