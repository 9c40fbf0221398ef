//! Devices that lack compressed formats.

use std::sync::Mutex;

use ash::vk;
use twinframe::Error;
use twinframe::TextureFormat::*;
use twinframe::prelude::*;

use super::seam;
use crate::support::*;

fn hide_compressed_formats() {
    seam::play(|call| {
        let code = call.run();
        let (first, last) = (vk::Format::BC1_RGB_UNORM_BLOCK, vk::Format::ASTC_12X12_SRGB_BLOCK);
        let is_compressed = |it: usize| (first..=last).contains(&vk::Format::from_raw(it as i32));
        match call.name {
            "vkGetPhysicalDeviceFormatProperties" if is_compressed(call.arguments[1]) => {
                call.edit(2, |it: &mut vk::FormatProperties| *it = <_>::default());
            }
            "vkGetPhysicalDeviceFeatures" => {
                call.edit(1, |it: &mut vk::PhysicalDeviceFeatures| it.texture_compression_bc = 0);
            }
            "vkCreateImage" => {
                assert!(!is_compressed(
                    call.read::<vk::ImageCreateInfo>(1).format.as_raw() as usize
                ));
            }
            _ => {}
        }
        code
    });
}

/// What a shader reads from random blocks: two layers of 30x21 with three levels, of which a part is written again.
fn sample(stage: &mut Stage, shader: &EffectData, format: TextureFormat) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut blocks = |size: [u32; 2], layers: usize| {
        let mut bytes = Vec::from_iter((0..layers * format.bytes_for(size)).map(|_| random.u8(..)));
        // BC7's mode is its lowest set bit, so the last modes would be rare.
        for first in bytes.iter_mut().step_by(16).filter(|_| matches!(format, Bc7 | Bc7Srgb)) {
            *first = (*first | 1).unbounded_shl(random.u32(..9));
        }
        bytes
    };
    let data = TextureData::array([30, 21], 2, format, blocks([30, 21], 2)).unwrap();
    let data = data.add_level(&blocks([15, 10], 2)).unwrap().add_level(&blocks([7, 5], 2)).unwrap();
    let texture = stage.texture(data);
    assert_eq!(texture.format(), format);
    texture.write_layer(1, Region::new(24, 16, 6, 5), &blocks([6, 5], 1)).unwrap();

    let target = stage.texture(TextureData::target([64, 64], Rgba32Float));
    let effect = stage.effect(shader.clone().texture(0, &texture));
    let read = stage.read(&target, |frame, _, _| {
        frame.begin_view(View::new().target(&target));
        frame.draw_fullscreen(&effect);
    });
    bytemuck::pod_collect_to_vec(read.bytes())
}

pub fn bc_is_decoded_as_the_driver_would_with_one_warning() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut logger = env_logger::Builder::new();
    logger.filter_level(log::LevelFilter::Warn).format(|_, record| {
        WARNINGS.lock().unwrap().push(record.args().to_string());
        Ok(())
    });
    logger.init();
    let count = || WARNINGS.lock().unwrap().iter().filter(|it| it.contains("are decoded")).count();

    // The layers side by side, and the levels one below the other.
    let shader = fullscreen(
        "TF_TEXTURE(0) sampler2DArray blocks;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy), cell = at / ivec2(32, 22);
            ivec2 size = textureSize(blocks, cell.y).xy;
            pixel = texelFetch(blocks, ivec3(at % ivec2(32, 22) % size, cell.x), cell.y);
        }",
    );
    let formats = TextureFormat::ALL.iter().filter(|it| format!("{it:?}").starts_with("Bc"));
    let sample_all = |has_bc| {
        let mut stage = Stage::new();
        assert_eq!(stage.resources.gpu().format(Bc7).sampled, has_bc);
        Vec::from_iter(formats.clone().map(|&format| sample(&mut stage, &shader, format)))
    };
    let by_driver = sample_all(true);
    assert_eq!(count(), 0);
    hide_compressed_formats();
    let decoded = sample_all(false);
    assert_eq!((count(), decoded.len()), (1, 14));

    for ((format, by_driver), decoded) in formats.zip(by_driver).zip(decoded) {
        // BC6H and BC7 are exact. For the others a driver may round its blends, and sRGB's curve is up to 2.3 steep.
        let tolerance = match format {
            Bc6h | Bc6hSigned | Bc7 => 1e-6,
            Bc1Srgb | Bc2Srgb | Bc3Srgb | Bc7Srgb => 2.3 * 2.5 / 255.0,
            Bc4Snorm | Bc5Snorm => 2.5 / 127.0,
            _ => 2.5 / 255.0,
        };
        let worst =
            by_driver.iter().zip(&decoded).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
        assert!(worst.unwrap() <= tolerance, "{format:?} is off by {worst:?}");
        assert!(decoded.iter().any(|&it| 0.1 < it && it < 0.9));
    }
}

pub fn etc2_and_astc_are_refused_by_name() {
    hide_compressed_formats();
    let stage = Stage::new();
    for format in [Etc2Rgba8, EacRg11, Astc6x6Srgb] {
        let refusal = stage.resources.texture(TextureData::new([4, 4], format, [0; 16]).unwrap());
        let Err(Error::Unsupported { what, .. }) = refusal else { panic!("{refusal:?}") };
        assert_eq!(what, format!("textures of the format {format:?}"));
    }
}
