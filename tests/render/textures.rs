//! Textures: their colours, filters, mipmaps, layers, updates and read-backs.

use twinframe::prelude::*;
use twinframe::{Error, TextureError};

use crate::support::*;

fn noise(seed: u64, bytes: usize) -> Vec<u8> {
    let mut noise = vec![0; bytes];
    fastrand::Rng::with_seed(seed).fill(&mut noise);
    noise
}

fn show(stage: &mut Stage, effect: EffectData) -> Image {
    let effect = stage.effect(effect);
    stage.picture(|frame, _, _| frame.draw_fullscreen(&effect))
}

/// Shows what `sample` gives, where `picture` is the texture.
fn sampled(stage: &mut Stage, data: TextureData, sample: &str) -> Image {
    let body =
        format!("TF_TEXTURE(7) sampler2D picture; void main() {{ pixel = vec4({sample}); }}");
    let effect = fullscreen(&body).texture(7, &stage.texture(data));
    show(stage, effect)
}

fn black_and_white() -> TextureData {
    TextureData::new([2, 1], TextureFormat::Srgba8, [0, 0, 0, 255, 255, 255, 255, 255]).unwrap()
}

#[test]
fn an_srgb_texel_reads_back_as_it_was_and_a_linear_one_is_taken_as_light() {
    let mut stage = Stage::new();
    let image = Image::new([SIDE, SIDE], noise(1, 4 * 64 * 64)).unwrap();
    let data = TextureData::from(image.clone());
    let picture = sampled(&mut stage, data.clone().filter(Filter::Nearest), "texture(picture, uv)");
    assert!((0..SIDE * SIDE).all(|n| rgb(&picture, n % 64, n / 64) == rgb(&image, n % 64, n / 64)));
    let picture = sampled(&mut stage, data.srgb(false), "texture(picture, uv)");
    assert_picture(&picture, |x, y| srgb(rgb(&image, x, y).map(|byte| f32::from(byte) / 255.0)));
}

#[test]
fn filters_blend_in_linear_light_or_not_at_all() {
    let mut stage = Stage::new();
    let data = black_and_white().wrap(Wrap::Clamp);
    let smooth = sampled(&mut stage, data.clone(), "texture(picture, uv)");
    assert_picture(&smooth, |x, _| srgb([(x as f32 + 0.5) / 32.0 - 0.5; 3]));
    let blocky = data.filter(Filter::Nearest).min_filter(Filter::Linear);
    assert_picture(
        &sampled(&mut stage, blocky, "texture(picture, uv)"),
        patch([32, 0, 64, 64], WHITE),
    );
}

#[test]
fn each_wrap_mode_holds_on_its_own_axis() {
    let mut stage = Stage::new();
    let data = TextureData::new([2, 2], TextureFormat::R8, [0, 0, 0, 255]).unwrap();
    let modes =
        [(Wrap::Repeat, [0, 1, 0, 1]), (Wrap::Mirror, [0, 1, 1, 0]), (Wrap::Clamp, [0, 1, 1, 1])];
    for n in 0..3 {
        let ((across, columns), (down, rows)) = (modes[n], modes[(n + 1) % 3]);
        let data = data.clone().filter(Filter::Nearest).wrap(across).wrap_y(down);
        let picture = sampled(&mut stage, data, "texture(picture, 2 * uv)");
        assert_picture(&picture, |x, y| {
            [255 * columns[x as usize / 16] * rows[y as usize / 16], 0, 0]
        });
    }
}

#[test]
fn mipmaps_average_in_linear_light_and_follow_a_write() {
    let mut stage = Stage::new();
    let checks = (0..256 * 256).flat_map(|n| [if (n + n / 256) % 2 == 0 { 0 } else { 255 }; 4]);
    let data = TextureData::new([256, 256], TextureFormat::Srgba8, Vec::from_iter(checks)).unwrap();
    let aliased = sampled(&mut stage, data.clone().filter(Filter::Nearest), "texture(picture, uv)");
    assert!([BLACK, WHITE].contains(&middle(&aliased)));

    let texture = stage.texture(data.mipmaps(true));
    assert_picture(&show(&mut stage, showing(&texture)), |_, _| srgb([0.5; 3]));
    texture.write(Region::new(0, 0, 128, 256), &[255, 0, 0, 255].repeat(128 * 256)).unwrap();
    assert_picture(
        &show(&mut stage, showing(&texture)),
        |x, _| if x < 32 { RED } else { srgb([0.5; 3]) },
    );

    let odd = TextureData::new([37, 5], TextureFormat::R8, [255; 185]).unwrap().mipmaps(true);
    assert_eq!(middle(&sampled(&mut stage, odd, "textureLod(picture, uv, 5)")), RED);
}

#[test]
fn anisotropy_keeps_stripes_that_a_slant_would_blur() {
    let mut stage = Stage::new();
    let stripes = Vec::from_iter((0..64 * 64).map(|n| if n / 4 % 2 == 0 { 0 } else { 255 }));
    let data = TextureData::new([64, 64], TextureFormat::R8, stripes).unwrap().mipmaps(true);
    let mut contrast = |samples| {
        let picture = sampled(
            &mut stage,
            data.clone().anisotropy(samples),
            "texture(picture, uv * vec2(1, 8))",
        );
        rgb(&picture, 33, 32)[0].abs_diff(rgb(&picture, 37, 32)[0])
    };
    assert!(contrast(1) < 10 && contrast(16) > 100);
}

#[test]
fn layers_are_sampled_written_and_read_apart() {
    let mut stage = Stage::new();
    let layers =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0; 4], [255; 4]].map(|texel| texel.repeat(4));
    let data = TextureData::array([2, 2], 4, TextureFormat::Srgba8, layers.concat()).unwrap();
    let texture = stage.texture(data.mipmaps(true));
    texture.write_layer(2, texture.size(), &[0, 0, 255, 255].repeat(4)).unwrap();
    let body = "TF_TEXTURE(0) sampler2DArray all;
        void main() { pixel = textureLod(all, vec3(uv, floor(4 * uv.x)), round(uv.y)); }";
    let picture = show(&mut stage, fullscreen(body).texture(0, &texture));
    assert_picture(&picture, |x, _| [RED, GREEN, BLUE, WHITE][x as usize / 16]);
    assert_eq!(
        stage.read(&texture, |_, _, _| ()).bytes()[28..36],
        [0, 255, 0, 255, 0, 0, 255, 255]
    );
}

#[test]
fn any_writes_in_any_format_read_back_as_a_copy_in_memory_does() {
    let mut stage = Stage::new();
    let mut rng = fastrand::Rng::with_seed(23);
    use TextureFormat::{R8, Rgba8, Rgba16Float, Srgba8};
    for (format, texel) in [(R8, 1), (Rgba8, 4), (Srgba8, 4), (Rgba16Float, 8)] {
        let mut copy = noise(2, 31 * 17 * texel);
        let texture = stage.texture(TextureData::new([31, 17], format, copy.clone()).unwrap());
        for seed in 0..30 {
            let (x, y) = (rng.usize(..=31), rng.usize(..=17));
            let (width, height) = (rng.usize(..=31 - x), rng.usize(..=17 - y));
            let texels = noise(seed, width * height * texel);
            texture
                .write(Region::new(x as i32, y as i32, width as u32, height as u32), &texels)
                .unwrap();
            for row in 0..height {
                let new = &texels[row * width * texel..][..width * texel];
                copy[((y + row) * 31 + x) * texel..][..new.len()].copy_from_slice(new);
            }
        }
        assert!(stage.read(&texture, |_, _, _| ()).bytes() == copy, "{format:?}");
    }
}

#[test]
fn a_texture_far_larger_than_the_staging_ring_arrives_whole_and_its_memory_comes_back() {
    let mut stage = Stage::new();
    stage.picture(|_, _, _| ());
    let before = stage.renderer.stats().gpu_memory.used_bytes;
    let data =
        TextureData::new([3001, 2003], TextureFormat::Rgba8, noise(3, 4 * 3001 * 2003)).unwrap();
    let texture = stage.texture(data.clone());
    stage.renderer.wait_idle().unwrap();
    let added = stage.renderer.stats().gpu_memory.used_bytes - before;
    assert!(added < data.bytes().len() * 11 / 10, "nothing but the texture was allocated");

    assert!(stage.read(&texture, |_, _, _| ()) == data);
    drop(texture);
    stage.renderer.wait_idle().unwrap();
    assert_eq!(stage.renderer.stats().gpu_memory.used_bytes, before);
}

#[test]
fn a_write_or_a_swap_never_touches_a_frame_in_flight() {
    let mut stage = Stage::new();
    let make = |stage: &Stage| {
        stage.texture(TextureData::new([1, 1], TextureFormat::Srgba8, [9; 4]).unwrap())
    };
    let mut texture = make(&stage);
    let effect = stage.effect(showing(&texture));
    let screenshots = Vec::from_iter((0..24).map(|n| {
        if n % 3 == 0 {
            texture = make(&stage);
            effect.set_texture(0, &texture).unwrap();
        }
        texture.write(texture.size(), &[10 * n, 0, 0, 255]).unwrap();
        let mut frame = stage.renderer.begin_frame().unwrap();
        (0..100).for_each(|_| frame.draw_fullscreen(&effect));
        let screenshot = frame.screenshot();
        frame.submit().unwrap();
        screenshot
    }));
    for (screenshot, n) in screenshots.into_iter().zip(0..) {
        assert_near(middle(&screenshot.wait().unwrap()), [10 * n, 0, 0]);
    }
}

#[test]
fn a_wrong_texture_or_write_is_refused() {
    let stage = Stage::new();
    let make = |size| stage.resources.texture(TextureData::target(size, TextureFormat::R8));
    for size in [[0, 1], [stage.resources.max_texture_size() + 1, 1], [u32::MAX; 2]] {
        assert!(matches!(make(size), Err(Error::InvalidSize { .. })));
    }
    assert_eq!(
        make([1, 1]).unwrap().write(Size::new(1, 1), &[0]),
        Err(TextureError::WriteToTarget.into())
    );
    let texture = stage.texture(black_and_white());
    assert!(matches!(
        texture.write(texture.size(), &[0; 4]),
        Err(Error::Texture { cause: TextureError::Length { needed: 8, given: 4, .. }, .. })
    ));
    assert!(matches!(
        texture.write(Size::new(1, 2), &[0; 8]),
        Err(Error::Texture { cause: TextureError::Outside { .. }, .. })
    ));
}
