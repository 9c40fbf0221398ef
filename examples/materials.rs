//! Each kind of built-in material on a ball, under a sun and a lamp that goes round.

use std::process::ExitCode;

use twinframe::prelude::*;

/// A picture of 128 by 128, from a function of the place in one of its 8 by 8 tiles, each from -1 to 1.
fn tiles(resources: &Resources, paint: impl Fn(f32, f32) -> Color) -> GameResult<Texture> {
    let place = |n: u32| (n % 16) as f32 / 7.5 - 1.0;
    let pixels = (0..128 * 128).flat_map(|n| paint(place(n % 128), place(n / 128)).to_bytes());
    Ok(resources.texture(Image::new([128, 128], Vec::from_iter(pixels))?)?)
}

fn materials(resources: &Resources) -> GameResult<[(&'static str, Material); 10]> {
    let within = |x: f32, y: f32, inside, outside| if x.hypot(y) < 0.8 { inside } else { outside };
    let dots = tiles(resources, |x, y| within(x, y, Color::hex(0xe8743b), Color::hex(0x202020)))?;
    let leaves = tiles(resources, |x, y| within(x, y, Color::hex(0x58b947), Color::TRANSPARENT))?;
    let finish = tiles(resources, |x, y| within(x, y, Color::rgb(1.0, 0.3, 1.0), Color::YELLOW))?;
    let studs = tiles(resources, |x, y| {
        within(x, y, Color::rgb(0.5 + 0.4 * x, 0.5 - 0.4 * y, 0.9), Color::rgb(0.5, 0.5, 1.0))
    })?;
    let (lit, gold) = (Material::lit, Color::hex(0xffd770));
    Ok([
        ("plastic", lit().color(Color::hex(0xd03030)).roughness(0.3)),
        ("metal", lit().color(gold).metallic(1.0).roughness(0.4)),
        ("colour map", lit().color_map(&dots)),
        ("normal map", lit().normal_map(&studs).occlusion_map(&finish)),
        ("finish map", lit().color(gold).metallic(1.0).metallic_roughness_map(&finish)),
        ("emissive map", lit().color(Color::BLACK).emissive_map(&dots)),
        ("blended", lit().color(Color::hex(0x60b0ff).with_alpha(0.4))),
        ("masked", lit().color_map(&leaves).alpha_mask(0.5)),
        ("unlit", Material::unlit().color_map(&dots)),
        ("unlit, masked", Material::unlit().color_map(&leaves).alpha_mask(0.5)),
    ])
}

fn main() -> ExitCode {
    App::new("Materials").run(|ctx| {
        let resources = ctx.resources();
        let (ball, font) = (resources.mesh(MeshData::lit_sphere(0.4))?, Font::built_in(resources));
        let bar = resources.mesh(MeshData::rectangle(5.2, 0.1, Color::hex(0x8a93a6)))?;
        let plain = resources.effect(EffectData::vertex_color())?;
        let mut balls = Vec::new();
        for ((name, material), n) in materials(resources)?.into_iter().zip(0_u8..) {
            let place = [f32::from(n % 5) - 2.0, 0.7 - 1.2 * f32::from(n / 5)];
            balls.push((name, resources.effect(material.label(name))?, place));
        }
        Ok(move |ctx: &Context, frame: &mut Frame| {
            // Both cameras show a unit as so many pixels, with the origin in the middle.
            let [width, height] = [ctx.size().width, ctx.size().height].map(|it| it as f32);
            let unit = (width / 5.4).min(height / 3.0);
            frame.set_camera(Camera::orthographic(height / unit, -10.0, 10.0));
            frame.set_camera_2d(Camera2d::new().look_at([0.0; 2]));
            frame.set_background(Color::hex(0x2b303b));

            let turn = ctx.clock().smooth_seconds() as f32;
            frame.add_light(Light::ambient(Color::WHITE, 0.15));
            frame.add_light(Light::directional([1.0, -1.0, -1.5], Color::WHITE, 0.8));
            frame.add_light(Light::point([3.0 * turn.cos(), turn.sin(), 2.0], Color::WHITE, 2.0));
            // It shows through the balls that are see-through.
            frame.draw(&bar, &plain, Transform::at(0.0, -0.5, -1.0));
            for (name, effect, [x, y]) in &balls {
                let place = Transform::at(*x, *y, 0.0).rotated([0.0, 1.0, 0.0], 0.3 * turn);
                frame.draw(&ball, effect, place);
                let caption = font.text(name, 0.12 * unit).align(Align::Center);
                frame.draw_text(caption.at([x * unit, (0.45 - y) * unit]));
            }
            Ok(())
        })
    })
}
