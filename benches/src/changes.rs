//! What one change costs the frames around it, on a driver that draws. Each frame is timed until its picture is there.

use std::thread;
use std::time::Instant;

use twinframe::prelude::*;
use twinframe::{Preload, WhenNotReady};

use crate::Result;
use crate::race::median;
use crate::report::Figures;

struct Bench {
    renderer: Renderer,
    resources: Resources,
    cube: Mesh,
}

pub fn run() -> Result<Figures> {
    let renderer = Renderer::headless([64, 64], Config::default().deterministic(false))?;
    let resources = renderer.resources().clone();
    let mut bench = Bench { cube: resources.mesh(MeshData::lit_cube(1.0))?, renderer, resources };
    let figures = [
        ("empty_frame_ms", bench.median(|_| Ok(()))?),
        ("new_effect_longest_ms", bench.new_effect()?),
        // It comes first, since lavapipe compiles a shader for its first blit.
        ("one_texel_ms", bench.one_texel()?),
        ("loader_longest_ms", bench.loader()?),
    ];
    Ok(figures.map(|(name, it)| (name.into(), it)).into())
}

impl Bench {
    /// In milliseconds.
    fn frame(&mut self, build: impl FnOnce(&mut Frame) -> Result) -> Result<f64> {
        let (began, mut frame) = (Instant::now(), self.renderer.begin_frame()?);
        build(&mut frame)?;
        let picture = frame.screenshot();
        frame.submit()?;
        picture.wait()?;
        Ok(1e3 * began.elapsed().as_secs_f64())
    }

    fn median(&mut self, build: impl Fn(&mut Frame) -> Result) -> Result<f64> {
        let times = (0..61).map(|_| self.frame(&build)).collect::<Result<Vec<_>>>()?;
        Ok(median(times.into_iter()))
    }

    /// From when it is made, behind a stand-in that has been drawn before, until it has been drawn itself.
    fn new_effect(&mut self) -> Result<f64> {
        let (cube, mut longest) = (self.cube.clone(), 0.0);
        let mut kept = Vec::new();
        for material in [Material::unlit(), Material::lit()] {
            let data = EffectData::from(material).when_not_ready(WhenNotReady::StandIn);
            let (effect, mut frames_left) = (self.resources.effect(data)?, 5);
            longest = 0.0;
            while frames_left > 0 {
                frames_left -= u32::from(effect.is_ready());
                let time = self.frame(|frame| {
                    frame.draw(&cube, &effect, Transform::IDENTITY);
                    Ok(())
                })?;
                longest = time.max(longest);
            }
            kept.push(effect);
        }
        Ok(longest)
    }

    /// While another thread makes 16 textures of 2048x2048, whose mipmaps are generated.
    fn loader(&mut self) -> Result<f64> {
        let (resources, mut longest) = (self.resources.clone(), 0.0_f64);
        let loader = thread::spawn(move || {
            (1..=16).try_fold(Preload::new(), |all, shade| {
                let data =
                    TextureData::new([2048; 2], TextureFormat::Srgba8, vec![shade; 16 << 20]);
                twinframe::Result::<_>::Ok(all.texture(&resources.texture(data?.mipmaps(true))?))
            })
        });
        while !loader.is_finished() {
            longest = longest.max(self.frame(|_| Ok(()))?);
        }
        let all = loader.join().map_err(|_| "the loader panicked")??;
        while !all.is_ready() {
            longest = longest.max(self.frame(|_| Ok(()))?);
        }
        Ok(longest)
    }

    /// Of 4096x4096 with mipmaps, written and drawn in each frame.
    fn one_texel(&mut self) -> Result<f64> {
        let data = TextureData::new([4096; 2], TextureFormat::Srgba8, vec![9; 64 << 20])?;
        let texture = self.resources.texture(data.mipmaps(true))?;
        self.median(|frame| {
            texture.write(Region::new(777, 1234, 1, 1), &[255; 4])?;
            frame.draw_sprite(Sprite::new(&texture).at([0.0; 2]));
            Ok(())
        })
    }
}
