//! Palette files.

use std::path::Path;

use super::{file, png, text};
use crate::renderer::data::Palette;
use crate::renderer::error::{Error, Result, limits};
use crate::renderer::math::Color;

impl Palette {
    /// Reads the palette of an indexed PNG, a GIMP palette (`.gpl`), or a colour table (`.act`).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = file::read(path, limits::MAX_TEXT_BYTES)?;
        let is_table = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("act"));
        let read = match bytes.len() {
            _ if bytes.starts_with(png::SIGNATURE) => {
                png::decode_indexed(&bytes).map(|it| it.palette)
            }
            768 | 772 if is_table => Ok(of_bytes(&bytes.as_chunks().0[..256])),
            _ => gimp(&text::decode(&bytes)).map_err(Into::into),
        };
        read.map_err(|cause| Error::file(path, cause))
    }
}

fn of_bytes(colors: &[[u8; 3]]) -> Palette {
    Palette::new(colors.iter().map(|&[r, g, b]| Color::from_bytes([r, g, b, 255])))
}

fn gimp(text: &str) -> Result<Palette, String> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let first = lines.next().map_or("", |(line, _)| line);
    if !first.eq_ignore_ascii_case("GIMP Palette") {
        // UTF-16 with no byte order mark has a NUL beside each letter.
        if first.replace('\0', "").starts_with("GIMP") {
            text::check(first).map_err(|cause| cause.to_string())?;
        }
        return Err(
            "this is not an indexed PNG, a GIMP palette, or an .act table of 768 bytes".into()
        );
    }
    let is_setting = |line: &str| line.starts_with(char::is_alphabetic) && line.contains(':');
    let colors = lines.filter(|(line, _)| !is_setting(line)).map(|(line, number)| {
        let mut channels = line.split_whitespace().map(|word| word.parse().ok());
        let color = [(); 3].map(|()| channels.next().flatten());
        let [Some(r), Some(g), Some(b)] = color else {
            return Err(format!("line {number}: expected red, green and blue, each from 0 to 255"));
        };
        Ok([r, g, b])
    });
    match colors.collect::<Result<Vec<_>, _>>()? {
        colors if (1..=256).contains(&colors.len()) => Ok(of_bytes(&colors)),
        colors => Err(format!("it has {} colours, and a palette has from 1 to 256", colors.len())),
    }
}
