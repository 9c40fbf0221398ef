//! `--background`.

use std::str::FromStr;

use twinframe::{Color, Context};

const BACKGROUND: Color = Color::hex(0x30343c);

#[derive(Clone, Copy)]
pub struct Hex(pub Color);

impl FromStr for Hex {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits =
            Some(text.trim_start_matches('#')).filter(|it| it.len() == 6 && !it.starts_with('+'));
        let number = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        number.map(|rgb| Self(Color::hex(rgb))).ok_or("give six hexadecimal digits, such as ff8800")
    }
}

pub fn background(ctx: &Context) -> Color {
    ctx.option("background").map_or(BACKGROUND, |Hex(color)| color)
}
