//! `twinframe view` of an image: a sprite or a tile at 1:1, with its mask.

use std::path::Path;
use std::process::ExitCode;
use std::str::FromStr;

use twinframe::prelude::*;
use twinframe::{Error, SpriteData, limits};

use crate::background::background;
use crate::common::{parse_pair, title, warn, wrong_usage};
use crate::company_colors::Company;

#[derive(Clone, Copy)]
pub struct TileSize(Size);

impl FromStr for TileSize {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sides = parse_pair::<u32>(text, &['x', 'X', '×']);
        sides.map(|sides| Self(sides.into())).ok_or("give a width and a height, such as 16x16")
    }
}

struct Viewer {
    sprite: Sprite,
    palette: Option<Palette>,
}

pub fn run(app: App, path: &Path) -> GameResult<ExitCode> {
    let tile = app.peek::<TileSize>("tile").zip(app.peek::<usize>("index"));
    let [spacing, margin] = ["spacing", "margin"].map(|name| app.peek::<u32>(name));
    let wants_tile = app.peek::<TileSize>("tile").is_some() || app.peek::<usize>("index").is_some();
    if tile.is_none() && (wants_tile || spacing.or(margin).is_some()) {
        return Err(wrong_usage("a tile needs both --tile WxH and --index I"));
    }

    let data = SpriteData::load(path)?;
    // There is no logger until the application runs.
    data.warnings().iter().for_each(warn);
    let size = tile.map_or(data.image().size(), |(TileSize(size), _)| size);
    if app.peek::<Company>("company").is_some() && data.mask().is_none() {
        warn(format!("{} has no mask, so --company changes nothing", path.display()));
    }
    Ok(app.size(canvas(size, data.offset())).run(|ctx| {
        ctx.set_title(&title(path, "Esc quits"));
        let mut sprite = Sprite::upload(ctx.resources(), data)?;
        if let Some((TileSize(size), index)) = tile {
            let grid = Grid::new(size).spacing(spacing.unwrap_or(0)).margin(margin.unwrap_or(0));
            let cut = Sheet::new(&sprite, grid).and_then(|sheet| sheet.tile(index).cloned());
            sprite = cut.map_err(|error| match error {
                Error::Sprite { cause, .. } => format!("{}: {cause}", path.display()),
                other => other.to_string(),
            })?;
        }
        if ctx.size().width.max(ctx.size().height) == limits::MAX_TEXTURE_SIZE {
            warn("the canvas is as large as it can be, and may not hold the sprite");
        }
        let company = ctx.option::<Company>("company");
        let palette =
            sprite.palette().zip(company).map(|(palette, company)| company.paint(palette));
        Ok(Viewer { sprite, palette })
    }))
}

/// The smallest even size that holds the sprite, when its offset is from the middle.
pub fn canvas(size: Size, offset: [i32; 2]) -> Size {
    let side = |length: u32, offset: i32| {
        let reach = (-i64::from(offset)).max(i64::from(offset) + i64::from(length));
        (2 * reach).clamp(2, limits::MAX_TEXTURE_SIZE.into()) as u32
    };
    Size::new(side(size.width, offset[0]), side(size.height, offset[1]))
}

impl Game for Viewer {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().by_layout().was_pressed(Key::Escape) {
            ctx.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(background(ctx));
        let middle = [frame.size().width, frame.size().height].map(|side| (side / 2) as f32);
        let draw = self.sprite.at(middle).keep_brightness(ctx.switch("keep-brightness"));
        frame.draw_sprite(self.palette.as_ref().map_or(draw, |palette| draw.palette(palette)));
        Ok(())
    }
}
