//! 2D: sprites, shapes, queues, sheets, atlases, recolouring, text and maps.

mod aseprite;
mod atlases;
mod cameras;
mod drawing;
mod maps;
mod panels;
mod public;
mod queue;
mod recoloring;
mod reference;
mod scripts;
mod shapes;
mod sheets;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod text_styles;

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

    /// The picture of a capture, by way of its file.
    fn replayed(&mut self, capture: Option<twinframe::Readback<twinframe::Capture>>) -> Image {
        let folder = Folder::new();
        capture.unwrap().wait().unwrap().save(folder.path("a.tfcap")).unwrap();
        let capture = twinframe::Capture::load(folder.path("a.tfcap")).unwrap();
        let mut replay = twinframe::Replay::new(&self.resources, &capture).unwrap();
        self.smooth(|frame| replay.draw(frame))
    }

    /// The left, top, right and bottom of each of a text's sprites.
    fn glyphs(&mut self, text: twinframe::Text) -> Vec<[f32; 4]> {
        let mut all = Vec::new();
        self.smooth(|frame| {
            frame.draw_text(text);
            all.extend(frame.snapshot().sprites(0).map(|it| it.bounds));
        });
        all.into_iter().map(|it| [it.x, it.y, it.x + it.width, it.y + it.height]).collect()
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
