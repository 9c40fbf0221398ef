//! Splits a statement such as `-s 2 2 1 -clamp on a file.png -bm 0.5` into a name and options.

use super::statements::number;
use crate::renderer::data::UvTransform;

/// Those of the MTL format. Only they end a file's name, which may have dashes of its own.
const OPTIONS: &str =
    "-blendu -blendv -bm -boost -cc -clamp -colorspace -imfchan -mm -o -s -t -texres -type";

#[derive(Clone, Copy)]
pub(super) struct TextureOptions {
    scale: [f32; 2],
    offset: [f32; 2],
    pub clamped: bool,
    pub bump_multiplier: f32,
}

impl TextureOptions {
    /// The file's name, and the options before and after it.
    pub fn parse(mut rest: &str) -> (&str, Self) {
        let mut options =
            Self { scale: [1.0; 2], offset: [0.0; 2], clamped: false, bump_multiplier: 1.0 };
        while let Some(after) = options.take(rest).filter(|after| !after.is_empty()) {
            rest = after;
        }
        let mut tail = first_word(rest).1;
        while !tail.is_empty() && !OPTIONS.split(' ').any(|option| option == first_word(tail).0) {
            tail = first_word(tail).1;
        }
        let name = rest[..rest.len() - tail.len()].trim_end();
        while let Some(after) = options.take(tail) {
            tail = after;
        }
        (name.trim_matches('"'), options)
    }

    /// Applies the option that `text` starts with, if any, and returns what follows its values.
    fn take<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let (option, after) = Some(first_word(text)).filter(|(it, _)| it.starts_with('-'))?;
        let (first, mut rest) = first_word(after);
        let value = |word| number(word).ok().map(|it| it as f32).filter(|it| it.is_finite());
        let mut values = Vec::from_iter(value(first));
        while matches!(option, "-s" | "-o" | "-t" | "-mm")
            && values.len() < 3
            && let Some(next) = value(first_word(rest).0)
        {
            values.push(next);
            rest = first_word(rest).1;
        }
        let places: &mut [f32] = match option {
            "-s" => &mut self.scale,
            "-o" => &mut self.offset,
            "-bm" => std::slice::from_mut(&mut self.bump_multiplier),
            _ => &mut [],
        };
        places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
        if option == "-clamp" {
            self.clamped = first == "on";
        }
        Some(rest)
    }

    pub fn uv_transform(&self) -> UvTransform {
        let Self { scale, offset, .. } = *self;
        // The vertices' V has been turned upside down.
        let offset = [offset[0], 1.0 - scale[1] - offset[1]];
        UvTransform { matrix: [scale[0], 0.0, 0.0, scale[1]], offset, ..UvTransform::IDENTITY }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}
