//! Small scenes whose pixels follow from arithmetic. Each uses another part of the driver.

use twinframe::prelude::*;

pub const SIZE: Size = Size::new(64, 64);

/// Drivers round blending and sRGB in their own ways.
const TOLERANCE: u8 = 2;

/// It fills a frame, and gives the colours of the picture's left and right halves.
type Scene = fn(&Resources, &mut Frame) -> twinframe::Result<[[u8; 3]; 2]>;

pub const SCENES: [(&str, Scene); 6] = [
    ("depth test", depth_test),
    ("textures", textures),
    ("lighting", lighting),
    ("blended sprites", blended_sprites),
    ("MSAA target", msaa_target),
    ("many draws", many_draws),
];

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
/// Half of white's light, in sRGB.
const HALF: u8 = 188;

pub fn check(renderer: &mut Renderer, scene: Scene) -> GameResult {
    let mut frame = renderer.begin_frame()?;
    let halves = scene(renderer.resources(), &mut frame)?;
    let screenshot = frame.screenshot();
    frame.submit().and_then(|()| renderer.wait_idle())?;
    let picture = screenshot.wait()?;
    let mut wrong = picture.bytes().chunks(4).zip(0..).filter_map(|(pixel, number)| {
        let (x, y) = (number % SIZE.width, number / SIZE.width);
        let expected = halves[usize::from(x >= SIZE.width / 2)];
        let differs = pixel.iter().zip(expected).any(|(seen, it)| seen.abs_diff(it) > TOLERANCE);
        differs.then_some((x, y, &pixel[..3], expected))
    });
    let Some((x, y, seen, expected)) = wrong.next() else { return Ok(()) };
    let count = 1 + wrong.count();
    Err(format!("{count} pixels are wrong: {x},{y} is {seen:?}, and should be {expected:?}").into())
}

fn depth_test(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let half = resources.mesh(MeshData::rectangle(1.0, 2.0, Color::WHITE))?;
    let effect = resources.effect(EffectData::vertex_color())?;
    for (x, z, color) in [
        (-0.5, 0.5, Color::RED),
        (-0.5, 0.0, Color::BLUE),
        (0.5, 0.0, Color::BLUE),
        (0.5, 0.5, Color::GREEN),
    ] {
        frame.draw(&half, &effect, Transform::at(x, 0.0, z).tinted(color));
    }
    Ok([RED, GREEN])
}

fn textures(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let (half, colors) =
        (resources.mesh(MeshData::lit_rectangle(1.0, 2.0))?, [[200, 100, 50], BLUE]);
    for (x, [r, g, b]) in [-0.5, 0.5].into_iter().zip(colors) {
        // Large enough for a mipmap to be the level that is sampled.
        let texture = resources.texture(Image::new([256, 256], [r, g, b, 255].repeat(1 << 16))?)?;
        let material = resources.effect(Material::unlit().color_map(&texture))?;
        frame.draw(&half, &material, Transform::at(x, 0.0, 0.0));
    }
    Ok(colors)
}

fn lighting(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let half = resources.mesh(MeshData::lit_rectangle(1.0, 2.0))?;
    frame.add_light(Light::ambient(Color::WHITE, 0.5));
    for (x, color) in [(-0.5, Color::WHITE), (0.5, Color::RED)] {
        let material = resources.effect(Material::lit().color(color))?;
        frame.draw(&half, &material, Transform::at(x, 0.0, 0.0));
    }
    Ok([[HALF; 3], [HALF, 0, 0]])
}

fn blended_sprites(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let glass = Sprite::new(&resources.texture(Image::new([1, 1], [255, 0, 0, 128])?)?);
    frame.set_background(Color::BLUE);
    frame.draw_sprite(glass.fit([0.0, 0.0, 32.0, 64.0]));
    Ok([[HALF, 0, HALF - 1], BLUE])
}

fn msaa_target(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let target = resources.texture(TextureData::target(SIZE, TextureFormat::Srgba8).samples(4))?;
    frame.draw_sprite(Sprite::new(&target).at([0.0, 0.0]));
    frame.begin_view(View::new().target(&target).background(Color::BLACK));
    depth_test(resources, frame)
}

/// A square for each pixel, in a list that two views draw.
fn many_draws(resources: &Resources, frame: &mut Frame) -> twinframe::Result<[[u8; 3]; 2]> {
    let pixel = 2.0 / SIZE.width as f32;
    let meshes = [Color::GREEN, Color::BLUE].map(|it| MeshData::rectangle(pixel, pixel, it));
    let meshes = meshes.into_iter().map(|it| resources.mesh(it)).collect::<Result<Vec<_>, _>>()?;
    let effect = resources.effect(EffectData::vertex_color())?;
    for number in 0..SIZE.width * SIZE.height {
        let [x, y] =
            [number % SIZE.width, number / SIZE.width].map(|it| (it as f32 + 0.5) * pixel - 1.0);
        frame.draw(&meshes[usize::from(x > 0.0)], &effect, Transform::at(x, y, 0.0));
    }
    let list = frame.make_list();
    frame.begin_view(View::new().background(Color::RED));
    frame.draw_list(list);
    Ok([GREEN, BLUE])
}
