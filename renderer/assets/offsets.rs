//! The text chunks `x_offs` and `y_offs` of a PNG. The file is taken chunk by chunk, since their
//! order and place decide which count, and a rewrite must keep every other byte.

use std::path::Path;

use super::{file, png};
use crate::renderer::data::SpriteData;
use crate::renderer::error::{Error, Result};

const KEYWORDS: [&[u8]; 2] = [b"x_offs\0", b"y_offs\0"];

/// Far more than any number needs.
const MAX_TEXT_BYTES: usize = 4096;

struct Chunk<'a> {
    kind: &'a [u8],
    data: &'a [u8],
    /// With its length and checksum.
    whole: &'a [u8],
}

impl SpriteData {
    /// Reads only the offset of a PNG file. It is `None` if the file has neither chunk.
    pub fn read_offset(path: impl AsRef<Path>) -> Result<Option<[i32; 2]>> {
        let own = read_file(path.as_ref())?;
        Ok((own != [None; 2]).then(|| own.map(Option::unwrap_or_default)))
    }

    /// For the tool, and no part of the API: the same, with the number from `fallback` for each chunk that the file lacks.
    #[doc(hidden)]
    pub fn read_offset_or(path: impl AsRef<Path>, fallback: [i32; 2]) -> Result<[i32; 2]> {
        let own = read_file(path.as_ref())?;
        Ok([0, 1].map(|axis| own[axis].unwrap_or(fallback[axis])))
    }

    /// Sets the offset of a PNG file, and keeps its pixels and its other chunks as they are. The
    /// file is replaced whole or not at all.
    pub fn write_offset(path: impl AsRef<Path>, offset: [i32; 2]) -> Result<()> {
        let path = path.as_ref();
        let bytes = file::read_bytes(path)?;
        file::write(path, &rewritten(&bytes, offset).map_err(|cause| Error::file(path, cause))?)
    }
}

fn read_file(path: &Path) -> Result<[Option<i32>; 2]> {
    read(&file::read_bytes(path)?).map_err(|cause| Error::file(path, cause))
}

/// The chunks up to the end mark, and any bytes after it.
fn chunks(bytes: &[u8]) -> Result<(Vec<Chunk<'_>>, &[u8]), String> {
    let mut rest = bytes.strip_prefix(png::SIGNATURE).ok_or("this is not a PNG image")?;
    let mut chunks = Vec::<Chunk>::new();
    while chunks.last().is_none_or(|last| last.kind != b"IEND") {
        let length = rest.first_chunk().map(|&length| u32::from_be_bytes(length) as usize);
        let whole = length.and_then(|length| rest.split_off(..length.saturating_add(12)));
        let whole = whole.ok_or_else(|| png::damaged("it ends early"))?;
        chunks.push(Chunk { kind: &whole[4..8], data: &whole[8..whole.len() - 4], whole });
    }
    Ok((chunks, rest))
}

impl Chunk<'_> {
    /// Which offset it gives, if it is one of those.
    fn axis(&self) -> Option<usize> {
        let is_text = matches!(self.kind, b"tEXt" | b"zTXt" | b"iTXt");
        KEYWORDS.iter().position(|keyword| is_text && self.data.starts_with(keyword))
    }

    fn text(&self) -> Option<Vec<u8>> {
        let inflate = |bytes| {
            miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(bytes, MAX_TEXT_BYTES).ok()
        };
        let (body, checksum) = self.whole[4..].split_last_chunk()?;
        if crc32fast::hash(body).to_be_bytes() != *checksum {
            return None;
        }
        match (self.kind, &self.data[KEYWORDS[0].len()..]) {
            (b"tEXt", text) => Some(text.into()),
            (b"zTXt", [_method, packed @ ..]) => inflate(packed),
            (b"iTXt", [is_packed, _method, rest @ ..]) => {
                // A language and a translated keyword come first.
                let text = rest.splitn(3, |&byte| byte == 0).nth(2)?;
                if *is_packed == 0 { Some(text.into()) } else { inflate(text) }
            }
            _ => None,
        }
    }
}

/// Only chunks before the pixels count, because editors leave stale ones after. The last wins.
pub(super) fn read(bytes: &[u8]) -> Result<[Option<i32>; 2], String> {
    let mut offset = [None; 2];
    for chunk in chunks(bytes)?.0.iter().take_while(|chunk| chunk.kind != b"IDAT") {
        if let Some(axis) = chunk.axis() {
            let text = chunk.text().ok_or_else(|| {
                png::damaged("an offset fails its checksum, or cannot be unpacked")
            })?;
            offset[axis] = Some(strtol(&text));
        }
    }
    Ok(offset)
}

/// Stale offsets are dropped too, since other programs may take them for the real ones.
fn rewritten(bytes: &[u8], offset: [i32; 2]) -> Result<Vec<u8>, String> {
    let (chunks, trailer) = chunks(bytes)?;
    let pixels = chunks.iter().position(|chunk| chunk.kind == b"IDAT");
    let pixels = pixels.ok_or_else(|| png::damaged("it has no pixels"))?;
    let mut out = png::SIGNATURE.to_vec();
    for (number, chunk) in chunks.iter().enumerate() {
        for (keyword, value) in KEYWORDS.iter().zip(offset).filter(|_| number == pixels) {
            let body = [b"tEXt", *keyword, value.to_string().as_bytes()].concat();
            let [length, checksum] =
                [body.len() as u32 - 4, crc32fast::hash(&body)].map(u32::to_be_bytes);
            out.extend([&length[..], &body, &checksum].concat());
        }
        if chunk.axis().is_none() {
            out.extend(chunk.whole);
        }
    }
    out.extend(trailer);
    Ok(out)
}

/// As C reads a number in base 0: `+4`, `0x10` and `010`, as far as it makes sense, or else 0.
fn strtol(text: &[u8]) -> i32 {
    let (sign, digits) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (base, digits) = match digits {
        [b'0', b'x' | b'X', rest @ ..] => (16, rest),
        [b'0', rest @ ..] => (8, rest),
        rest => (10, rest),
    };
    let digits = digits.iter().map_while(|&digit| char::from(digit).to_digit(base));
    digits.fold(0, |sum: i32, digit| {
        sum.saturating_mul(base as i32).saturating_add(sign * digit as i32)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_offset_that_fails_its_checksum_is_not_trusted() {
        let plain = png::encode(&crate::Image::new([1, 1], [0; 4]).unwrap()).unwrap();
        let mut bytes = rewritten(&plain, [12, 0]).unwrap();
        assert_eq!(read(&bytes), Ok([Some(12), Some(0)]));
        let at = bytes.windows(7).position(|it| it == KEYWORDS[0]).unwrap();
        bytes[at + 7] = b'9';
        assert!(read(&bytes).unwrap_err().contains("checksum"));
    }

    #[test]
    fn numbers_are_read_as_c_reads_them() {
        let texts =
            ["", "+4", " -31\n", "0x10", "-0XfF", "010", "09", "12px", "0x", "--1", "99999999999"];
        let expected = [0, 4, -31, 16, -255, 8, 0, 12, 0, 0, i32::MAX];
        assert_eq!(texts.map(|text| strtol(text.as_bytes())), expected);
        assert_eq!(strtol(b"-2147483648"), i32::MIN);
    }
}
