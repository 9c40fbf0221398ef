//! `twinframe view` of an atlas: one sprite, an animation, or all the sprites side by side.

use std::path::Path;
use std::process::ExitCode;

use twinframe::prelude::*;
use twinframe::{AtlasData, AtlasFrame, limits};

use crate::background::background;
use crate::common::{Seconds, title, warn, wrong_usage};
use crate::company_colors::Company;
use crate::image_viewer::canvas;

/// For a frame that has no time of its own.
pub const FRAME_SECONDS: f32 = 0.1;
/// The pixels around each sprite, when all are shown.
const GAP: u32 = 4;

enum Subject {
    Sprite(Sprite),
    Animation(Animation),
    /// Where each sprite goes.
    All(Vec<Region>),
}

struct Viewer {
    atlas: Atlas,
    subject: Subject,
    title: String,
    /// The sprite under the mouse, which the title names.
    pointed_at: Option<usize>,
}

pub fn run(app: App, path: &Path, data: AtlasData) -> GameResult<ExitCode> {
    let names = ["sprite", "animation"].map(|name| app.peek::<String>(name));
    let (sheet_size, cells) = in_rows(data.frames());
    let size = match &names {
        [Some(_), Some(_)] => return Err(wrong_usage("give --sprite or --animation, not both")),
        [Some(sprite), None] => canvas_for([&data.frames()[data.find_frame(sprite)?]]),
        [None, Some(animation)] => {
            canvas_for(data.animation(animation)?.frames.iter().map(|&n| &data.frames()[n]))
        }
        [None, None] => sheet_size,
    };
    if size.width.max(size.height) == limits::MAX_TEXTURE_SIZE {
        warn("the canvas is as large as it can be, and may not hold everything");
    }
    Ok(app.size(size).run(|ctx| {
        let title = title(path, "Esc quits");
        ctx.set_title(&title);
        let atlas = Atlas::upload(ctx.resources(), data)?;
        let subject = match &names {
            [Some(name), _] => Subject::Sprite(atlas.sprite(name)?.clone()),
            [_, Some(name)] => Subject::Animation(atlas.animation(name, FRAME_SECONDS)?),
            [None, None] => Subject::All(cells),
        };
        Ok(Viewer { atlas, subject, title, pointed_at: None })
    }))
}

/// The smallest even size that holds each frame with its pivot in the middle.
fn canvas_for<'a>(frames: impl IntoIterator<Item = &'a AtlasFrame>) -> Size {
    let sizes = frames.into_iter().flat_map(|frame| {
        let pivot = frame.pivot.unwrap_or_default();
        [f32::floor, f32::ceil].map(|round| canvas(frame.size, pivot.map(|it| round(-it) as i32)))
    });
    sizes.fold(Size::new(2, 2), |a, b| Size::new(a.width.max(b.width), a.height.max(b.height)))
}

/// A canvas that is about square, and each frame's place on it, in the file's order.
fn in_rows(frames: &[AtlasFrame]) -> (Size, Vec<Region>) {
    let area = |it: &AtlasFrame| f64::from(it.size.width + GAP) * f64::from(it.size.height + GAP);
    let row_width = (1.5 * frames.iter().map(area).sum::<f64>()).sqrt() as u32;
    let (mut x, mut y, mut used) = (GAP, GAP, Size::new(GAP, GAP));
    let cells = Vec::from_iter(frames.iter().map(|&AtlasFrame { size, .. }| {
        if x > GAP && x + size.width > row_width.min(limits::MAX_TEXTURE_SIZE - GAP) {
            (x, y) = (GAP, used.height);
        }
        let cell = Region::new(x as i32, y as i32, size.width, size.height);
        x += size.width + GAP;
        let grown = [used.width.max(x), used.height.max(y + size.height + GAP)];
        used = grown.map(|side| side.min(limits::MAX_TEXTURE_SIZE)).into();
        cell
    }));
    (used, cells)
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        let Subject::All(cells) = &self.subject else { return Ok(()) };
        let [x, y] = ctx.input().mouse_position().map(|it| it as i32);
        let pointed_at = cells.iter().position(|it| {
            (0..it.width as i32).contains(&(x - it.x))
                && (0..it.height as i32).contains(&(y - it.y))
        });
        if std::mem::replace(&mut self.pointed_at, pointed_at) != pointed_at {
            let sprite = pointed_at.and_then(|n| self.atlas.sprites().nth(n));
            ctx.set_title(sprite.map_or(&self.title[..], |it| it.0));
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(background(ctx));
        // A pivot between two texels must not blur them.
        frame.set_camera_2d(Camera2d::new().filter(Filter::Nearest));
        let middle = [frame.size().width, frame.size().height].map(|side| (side / 2) as f32);
        let company = ctx.option::<Company>("company");
        let mut draw = |sprite: &Sprite, cell: [f32; 2], origin: [f32; 2]| {
            // The offset of the atlas's picture would move it from its place.
            let cell = [0, 1].map(|axis| cell[axis] - sprite.offset()[axis] as f32);
            let draw =
                sprite.at(cell).origin(origin).keep_brightness(ctx.switch("keep-brightness"));
            let palette = company.zip(sprite.palette()).map(|(company, own)| company.paint(own));
            frame.draw_sprite(palette.as_ref().map_or(draw, |palette| draw.palette(palette)));
        };
        match &self.subject {
            Subject::Sprite(sprite) => draw(sprite, middle, sprite.pivot()),
            Subject::Animation(animation) => {
                let held = ctx.option("time").map(|Seconds(time)| time);
                let sprite = animation.frame(held.unwrap_or(ctx.clock().simulation_seconds()));
                draw(sprite, middle, sprite.pivot());
            }
            Subject::All(cells) => {
                for ((_, sprite), cell) in self.atlas.sprites().zip(cells) {
                    draw(sprite, [cell.x as f32, cell.y as f32], [0.0; 2]);
                }
            }
        }
        Ok(())
    }
}
