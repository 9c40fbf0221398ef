//! All that decides where a text's glyphs go.

use std::ops::Range;

use super::face::Face;
use crate::{Color, DrawError, limits};

/// Where each line lies from the text's position, whichever way its script runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Align {
    /// Its left end is there.
    #[default]
    Left,
    /// Its middle is there.
    Center,
    /// Its right end is there.
    Right,
}

/// A style for some bytes of a [text](crate::Text::spans). Where two set the same thing, the later wins.
#[derive(Clone, Debug)]
#[must_use]
pub struct TextSpan<'a> {
    pub(super) range: Range<usize>,
    pub(super) tint: Option<Color>,
    pub(super) weight: Option<f32>,
    pub(super) scale: Option<f32>,
    pub(super) is_italic: bool,
    pub(super) is_underlined: bool,
    pub(super) is_struck: bool,
    pub(super) faces: &'a [Face],
}

impl TextSpan<'_> {
    /// One that changes nothing yet. It may reach past the text's end, but must not cut a character.
    pub fn new(bytes: Range<usize>) -> Self {
        let (tint, weight, scale, is_italic, is_underlined, is_struck, faces) = Default::default();
        Self { range: bytes, tint, weight, scale, is_italic, is_underlined, is_struck, faces }
    }

    /// Its colour. The text's alpha multiplies it, so that a text fades as one.
    pub fn tinted(self, tint: impl Into<Color>) -> Self {
        Self { tint: Some(tint.into()), ..self }
    }

    /// As [`Text::weight`](crate::Text::weight).
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// Its size, as a multiple of the text's.
    pub fn scaled(self, factor: f32) -> Self {
        Self { scale: Some(factor), ..self }
    }

    /// Makes it italic. A font with no such axis is slanted.
    pub fn italic(self) -> Self {
        Self { is_italic: true, ..self }
    }

    /// Draws a line under it.
    pub fn underlined(self) -> Self {
        Self { is_underlined: true, ..self }
    }

    /// Draws a line through it.
    pub fn struck_through(self) -> Self {
        Self { is_struck: true, ..self }
    }
}

/// Lengths are in ems, so one layout serves every size.
#[derive(Clone, Copy, Debug)]
pub(super) struct Styled<'a> {
    pub text: &'a str,
    pub faces: &'a [Face],
    pub spans: &'a [TextSpan<'a>],
    pub weight: Option<f32>,
    pub align: Align,
    pub width: f32,
    /// Of the outline round each glyph, or 0.
    pub rim: f32,
}

impl Styled<'_> {
    /// Two texts with the same key have the same layout.
    pub fn write_key(&self, key: &mut Vec<u8>) {
        let bits = |number: Option<f32>| number.map_or(u32::MAX, f32::to_bits);
        let head = [
            self.spans.len() as u32,
            bits(self.weight),
            self.align as u32,
            self.width.to_bits(),
            self.rim.to_bits(),
        ];
        key.clear();
        key.extend_from_slice(bytemuck::bytes_of(&head));
        for span in self.spans {
            key.extend_from_slice(bytemuck::bytes_of(&[
                span.range.start,
                span.range.end,
                span.faces.len(),
            ]));
            key.extend_from_slice(bytemuck::bytes_of(&[bits(span.weight), bits(span.scale)]));
            key.extend(
                [span.tint.is_some(), span.is_italic, span.is_underlined, span.is_struck]
                    .map(u8::from),
            );
            key.extend(span.faces.iter().flat_map(|it| it.bytes.id().to_le_bytes()));
        }
        key.extend_from_slice(self.text.as_bytes());
    }

    /// Each with the byte that it starts at.
    pub fn paragraphs(&self) -> impl Iterator<Item = (usize, &str)> {
        let lines = self.text.split('\n').map(|line| line.strip_suffix('\r').unwrap_or(line));
        let all = lines.flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}']));
        all.map(|it| (it.as_ptr().addr() - self.text.as_ptr().addr(), it))
    }

    pub fn check(&self) -> Result<(), DrawError> {
        let is_whole = |at: usize| self.text.is_char_boundary(at.min(self.text.len()));
        let mut weights = self.spans.iter().filter_map(|it| it.weight).chain(self.weight);
        let rule = if self.spans.len() > limits::MAX_TEXT_SPANS {
            "it is past `limits::MAX_TEXT_SPANS`"
        } else if self.paragraphs().any(|it| it.1.len() > limits::MAX_PARAGRAPH_BYTES) {
            "a paragraph is past `limits::MAX_PARAGRAPH_BYTES`"
        } else if !self.spans.iter().all(|it| is_whole(it.range.start) && is_whole(it.range.end)) {
            "a span cuts a character in two; its range counts bytes"
        } else if !self.spans.iter().filter_map(|it| it.scale).all(|it| (1e-3..=1e3).contains(&it))
        {
            "a span's scale must be from 0.001 to 1000"
        } else if !weights.all(|it| (1.0..=1000.0).contains(&it)) {
            "a weight must be from 1 to 1000"
        } else if !(0.0..=1.0).contains(&self.rim) {
            "its outline's width must be from 0 to its size"
        } else {
            return Ok(());
        };
        Err(DrawError::Text(rule.into()))
    }
}
