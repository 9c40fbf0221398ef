//! `twinframe view` of a texture file: one layer of one level at 1:1.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use twinframe::prelude::*;

use crate::background::background;
use crate::common::{title, wrong_usage};

const SHADER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/texture_viewer.frag.spv"));

struct Viewer {
    path: PathBuf,
    data: TextureData,
    level: u32,
    layer: u32,
    effect: Effect,
}

pub fn run(app: App, path: &Path) -> GameResult<ExitCode> {
    // Only the levels that the file has.
    let data = TextureData::load(path)?.mipmaps(false);
    let [level, layer] = ["level", "layer"].map(|name| app.peek::<u32>(name).unwrap_or(0));
    let check = |flag: &str, number: u32, count: u32, whole: &str| {
        let has = if count == 1 {
            format!("only {flag} 0")
        } else {
            format!("{flag}s 0 to {}", count - 1)
        };
        let usage = || wrong_usage(&format!("--{flag} {number} is too high: {whole} has {has}"));
        (number < count).then_some(()).ok_or_else(usage)
    };
    let name = twinframe::printable(path.display()).to_string();
    check("level", level, data.levels(), &name)?;
    let (size, layers) = extent(&data, level);
    let whole =
        if layers < data.kind().layers() { format!("level {level} of {name}") } else { name };
    check("layer", layer, layers, &whole)?;

    Ok(app.size(size).run(|ctx| {
        let effect = show(ctx, path, &data, level, layer)?;
        Ok(Viewer { path: path.into(), data, level, layer, effect })
    }))
}

/// The size of a level, and its layers.
fn extent(data: &TextureData, level: u32) -> (Size, u32) {
    let side = |length: u32| (length >> level).max(1);
    let layers = match data.kind() {
        TextureKind::D3(depth) => side(depth),
        other => other.layers(),
    };
    (Size::new(side(data.size().width), side(data.size().height)), layers)
}

/// Only the one image goes to the GPU, so a device needs no cube arrays or large 3D textures for it.
fn show(
    ctx: &mut Context,
    path: &Path,
    data: &TextureData,
    level: u32,
    layer: u32,
) -> GameResult<Effect> {
    let (format, (size, layers)) = (data.format(), extent(data, level));
    let before = (0..level).map(|it| extent(data, it));
    let start: usize = before.map(|(size, layers)| format.bytes_for(size) * layers as usize).sum();
    let bytes = format.bytes_for(size);
    let texels = &data.bytes()[start + layer as usize * bytes..][..bytes];

    // A format's name says what it holds.
    let name = format!("{format:?}");
    let is = |parts: &[&str]| parts.iter().any(|it| name.contains(it));
    let channels = match () {
        () if is(&["R8", "R16", "R32", "EacR11", "Bc4"]) => 1,
        () if is(&["Rg8", "Rg16", "Rg32", "EacRg11", "Bc5"]) => 2,
        () => 4,
    };
    let (image, shown) = if is(&["Uint", "Sint"]) {
        let width = format.bytes_for([1, 1]) / channels;
        let levels = integer_levels(texels, width, channels, is(&["Sint"]));
        (TextureData::new(size, TextureFormat::Rgb8, levels)?, channels.min(3))
    } else {
        (TextureData::new(size, format, texels)?, channels)
    };
    let [scale, bias] = if is(&["Snorm"]) { [0.5, 0.5] } else { [1.0, 0.0] };
    let is_light = is(&["Srgb", "Float", "Rgb9e5", "Bc6h"]);

    let image = image.filter(Filter::Nearest).label(&path.to_string_lossy());
    let effect = EffectData::fullscreen(Shader::from_spirv("texture_viewer.frag", SHADER)?)
        .texture(0, &ctx.resources().texture(image)?)
        .constants(&[shown as f32, scale, bias, f32::from(is_light)])
        .blend(Blend::Alpha);
    let place = format!("level {level} of {}, layer {layer} of {layers}", data.levels());
    ctx.set_title(&title(path, &format!("{name}, {place} - the arrows choose, Esc quits")));
    Ok(ctx.resources().effect(effect)?)
}

/// Three bytes for each texel. White is the most that a byte holds, or the image's largest number if that is more.
fn integer_levels(texels: &[u8], width: usize, channels: usize, is_signed: bool) -> Vec<u8> {
    let number = |bytes: &[u8]| {
        let is_negative = is_signed && bytes[width - 1] >= 0x80;
        bytes.iter().rfold(-i64::from(is_negative), |sum, &byte| sum << 8 | i64::from(byte))
    };
    let colors = texels.chunks_exact(width * channels).flat_map(|texel| {
        [0, 1, 2].map(|channel| texel.chunks_exact(width).nth(channel).map_or(0, number))
    });
    // `!` mirrors the negative numbers, of which there is one more.
    let reach = colors.clone().map(|it| it.max(!it)).max().unwrap_or(0);
    let (black, white) =
        if is_signed { (!reach.max(127), reach.max(127)) } else { (0, reach.max(255)) };
    colors.map(|it| (((it - black) * 255 + (white - black) / 2) / (white - black)) as u8).collect()
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let keys = ctx.input().by_layout();
        let step = |number: u32, [less, more]: [Key; 2], count: u32| {
            let number = number + u32::from(keys.was_pressed(more));
            number.saturating_sub(keys.was_pressed(less).into()).min(count - 1)
        };
        let level = step(self.level, [Key::Up, Key::Down], self.data.levels());
        let layer = step(self.layer, [Key::Left, Key::Right], extent(&self.data, level).1);
        if keys.was_pressed(Key::Escape) {
            ctx.quit();
        }
        if (level, layer) != (self.level, self.layer) {
            self.effect = show(ctx, &self.path, &self.data, level, layer)?;
            (self.level, self.layer) = (level, layer);
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(background(ctx));
        frame.draw_fullscreen(&self.effect);
        Ok(())
    }
}
