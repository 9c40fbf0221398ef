//! 100,000 blended sprites of 16x16 that move every frame, a `draw_sprite` each.

use twinframe::Stats;
use twinframe::prelude::*;

use crate::Result;
use crate::race::Contestant;
use crate::scene::SIDE;

const SPRITES: usize = 100_000;

pub struct Sprites {
    renderer: Renderer,
    pictures: Vec<Sprite>,
    /// Each sprite's picture and place.
    things: Vec<(usize, [f32; 2])>,
}

impl Sprites {
    pub fn new(textures: usize) -> Result<Self> {
        let renderer = Renderer::headless([SIDE, SIDE], Config::default())?;
        let mut rng = fastrand::Rng::with_seed(1);
        let pictures = (0..textures).map(|_| {
            let texels = Vec::from_iter((0..4 * 16 * 16).map(|_| rng.u8(..)));
            Sprite::upload(renderer.resources(), Image::new([16, 16], texels)?)
        });
        let pictures = pictures.collect::<twinframe::Result<_>>()?;
        let things = (0..SPRITES)
            .map(|_| (rng.usize(..textures), [(); 2].map(|()| rng.u32(..SIDE - 24) as f32)));
        Ok(Self { things: things.collect(), pictures, renderer })
    }

    pub fn stats(&self) -> Stats {
        self.renderer.stats()
    }
}

impl Contestant for Sprites {
    fn draw(&mut self, number: u32) -> Result {
        let (mut frame, shift) = (self.renderer.begin_frame()?, (number % 8) as f32);
        for &(picture, [x, y]) in &self.things {
            frame.draw_sprite(self.pictures[picture].at([x + shift, y + shift]));
        }
        Ok(frame.submit()?)
    }

    fn finish(&mut self) -> Result {
        Ok(self.renderer.wait_idle()?)
    }
}
