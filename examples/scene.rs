//! Pillars and balls in the evening sun: a sky, shadows, lamps, glass, fog, ambient occlusion and bloom.

use std::f32::consts::TAU;

use twinframe::glam::Vec3;
use twinframe::prelude::*;

const FLAME: Color = Color::hex(0xff9a48);

fn ball_materials() -> [Material; 7] {
    let lit = Material::lit;
    [
        lit().color(Color::hex(0xffd080)).metallic(1.0).roughness(0.25),
        lit().color(Color::hex(0xb01020)).roughness(0.5).clearcoat(1.0, 0.03),
        lit().color(Color::hex(0xf4f4f4)).metallic(1.0).roughness(0.03),
        lit().roughness(0.0).transmission(1.0).volume(0.6, Color::hex(0xd8f8f0), 1.0),
        lit().color(Color::hex(0x182860)).roughness(0.9).sheen(Color::hex(0x90a8ff), 0.5),
        lit().color(Color::hex(0xf0b090)).metallic(1.0).roughness(0.45),
        lit().color(Color::hex(0x2f8f58)).roughness(0.2),
    ]
}

/// So many twelfths of a turn from the right, round the back.
fn around(twelfths: f32) -> Transform {
    Transform::IDENTITY.rotated(Vec3::Y, TAU * twelfths / 12.0)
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
        block(Transform::IDENTITY, [x, -0.1, z], [0.98, 0.2, 0.98], 0xb0a698 + 0x040404 * shade)?;
    }
    for step in (0..7_u8).map(f32::from) {
        block(around(step), [5.4, 0.15, 0.0], [0.9, 0.3, 0.9], 0xd8c8ac)?;
        block(around(step), [5.4, 1.9, 0.0], [0.55, 3.3, 0.55], 0xe4d6bc)?;
        block(around(step), [5.4, 3.6, 0.0], [0.9, 0.2, 0.9], 0xd8c8ac)?;
        block(around(step), [3.1, 0.25, 0.0], [0.8, 0.5, 0.8], 0x8a8480)?;
    }
    for step in (0..6_u8).map(f32::from) {
        block(around(step + 0.5), [5.25, 3.9, 0.0], [0.7, 0.4, 2.85], 0xd8c8ac)?;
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
            .set_sky(Sky::procedural(resources, [0.8, -0.42, -0.45])?)
            .set_shadows(Shadows::default().distance(25.0).cascades(3))
            .set_ambient_occlusion(AmbientOcclusion::default())
            .set_fog(Fog::new(Color::hex(0xa8b4c4), 0.008))
            .set_refraction(true)
            .set_bloom(0.06)
            .set_exposure(0.2);

        Ok(move |ctx: &Context, frame: &mut Frame| {
            let time = ctx.clock().smooth_seconds() as f32;
            let eye = around((0.2 * time + 0.2).sin()).transform_point([0.0, 2.3, 5.6]);
            frame.set_camera(Camera::perspective(0.8, 0.2, 2000.0).look_at(eye, [0.0, 1.2, -1.5]));
            frame.draw_scene(&temple);
            for (step, material) in materials.iter().enumerate() {
                frame.draw(&ball, material, around(step as f32) * Transform::at(3.1, 1.05, 0.0));
            }
            let at = [0.0, 0.55 + 0.2 * time.sin(), -0.3];
            frame.draw(&ball, &flame, Transform::IDENTITY.scaled(0.25).translated(at));
            Ok(renderer
                .render(frame, &[Lamp::point(at, FLAME, 1.5, 9.0).radius(0.2).shadows(true)])?)
        })
    })
}
