//! The tile sheet, the font, the colours, and the screen that they are drawn on.

use twinframe::Text;
use twinframe::prelude::*;

/// The screen is this many units, and is enlarged by a whole number to fit the window.
pub const WIDTH: f32 = 512.0;
pub const HEIGHT: f32 = 352.0;
pub const TILE: f32 = 32.0;

pub const NIGHT: Color = Color::hex(0x1a1626);
pub const SLATE: Color = Color::hex(0x3c3d60);
pub const MIST: Color = Color::hex(0xa8acd0);
pub const GOLD: Color = Color::hex(0xffc838);
pub const JADE: Color = Color::hex(0x70f0cc);
pub const EMBER: Color = Color::hex(0xff7858);

pub fn screen() -> Camera2d {
    Camera2d::new().logical_size([WIDTH as u32, HEIGHT as u32])
}

/// The single pictures of `tiles.png`, by their numbers.
#[derive(Clone, Copy)]
pub enum Picture {
    Floor,
    Cracked,
    Green,
    Ice,
    Hole,
    WallTop,
    WallFront,
    Shade,
    Breakable,
    Rubble,
    Bomb,
    LitBomb,
    Burnt = 40,
    Cheering,
    /// The one marked 0. Ten more follow it.
    Igniter,
    /// The same for the number on a lit bomb.
    Count = 53,
}

impl From<Picture> for usize {
    fn from(picture: Picture) -> usize {
        picture as usize
    }
}

/// Its animations, which start at tile 12 and take four tiles each.
#[derive(Clone, Copy)]
pub enum Loop {
    Spark,
    Burst,
    Beam,
    WalkDown,
    WalkUp,
    WalkRight,
    Gem,
}

pub struct Art {
    pub sheet: Sheet,
    animations: Vec<Animation>,
    font: Font,
}

impl Art {
    pub fn new(resources: &Resources) -> GameResult<Self> {
        let image = Image::decode("tiles.png", include_bytes!("tiles.png"))?;
        let sheet = Sheet::new(&Sprite::upload(resources, image)?, [TILE as u32; 2])?;
        let seconds_a_picture = [0.07, 0.1, 0.1, 0.06, 0.06, 0.06, 0.2];
        let animations = (12..).step_by(4).zip(seconds_a_picture);
        let animations =
            animations.map(|(first, seconds)| sheet.animation(first..first + 4, seconds));
        Ok(Self {
            animations: animations.collect::<Result<_, _>>()?,
            sheet,
            font: Font::built_in(resources),
        })
    }

    pub fn animation(&self, name: Loop) -> &Animation {
        &self.animations[name as usize]
    }

    /// A line whose middle is at the top of `place`.
    pub fn text<'a>(&'a self, words: &'a str, size: f32, place: impl Into<[f32; 2]>) -> Text<'a> {
        self.font.text(words, size).align(Align::Center).at(place)
    }

    /// Small print at the bottom of the screen.
    pub fn footer(&self, frame: &mut Frame, words: &str) {
        frame.draw_text(self.text(words, 9.0, [WIDTH / 2.0, HEIGHT - 14.0]).tinted(MIST));
    }
}
