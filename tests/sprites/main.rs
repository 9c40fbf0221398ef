//! 2D: sprites, queues, sheets, atlases, recolouring and text.

mod aseprite;
mod atlases;
mod drawing;
mod public;
mod queue;
mod recoloring;
mod reference;
mod sheets;
#[path = "../support/mod.rs"]
mod support;
mod text;

use support::*;
use twinframe::prelude::*;
use twinframe::{DrawError, Error, SpriteData, SpriteError};

impl Stage {
    /// A sprite of opaque texels, in rows of `width`.
    fn sprite(&self, width: u32, texels: &[[u8; 3]]) -> Sprite {
        let bytes = Vec::from_iter(texels.iter().flat_map(|&[r, g, b]| [r, g, b, 255]));
        Sprite::upload(
            &self.resources,
            Image::new([width, texels.len() as u32 / width], bytes).unwrap(),
        )
        .unwrap()
    }

    /// The picture of a frame in which sprites are not smoothed.
    fn crisp(&mut self, build: impl FnOnce(&mut Frame)) -> Image {
        self.smooth(|frame| {
            frame.set_camera_2d(Camera2d::new().filter(Filter::Nearest));
            build(frame);
        })
    }

    fn smooth(&mut self, build: impl FnOnce(&mut Frame)) -> Image {
        self.picture(|frame, _, _| build(frame))
    }

    fn commands(&self) -> usize {
        self.renderer.stats().vulkan_draw_commands
    }
}

fn color([r, g, b]: [u8; 3]) -> Color {
    Color::from_bytes([r, g, b, 255])
}

/// Squares of `side` from `corner`, in rows of `columns`, on black.
fn cells(
    corner: [u32; 2],
    side: u32,
    columns: usize,
    colors: &[[u8; 3]],
) -> impl Fn(u32, u32) -> [u8; 3] {
    move |x, y| {
        let [column, row] =
            [x.wrapping_sub(corner[0]), y.wrapping_sub(corner[1])].map(|it| (it / side) as usize);
        colors.chunks(columns).nth(row).and_then(|row| row.get(column)).copied().unwrap_or(BLACK)
    }
}

/// Why a sheet, an atlas or a set refused.
#[track_caller]
fn refusal<T: std::fmt::Debug>(result: twinframe::Result<T>) -> (String, SpriteError) {
    let Err(Error::Sprite { name, cause, .. }) = result else { panic!("{result:?}") };
    (name, cause)
}
