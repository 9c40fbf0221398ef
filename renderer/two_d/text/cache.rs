//! The texts that a font has drawn lately, so that one which has not changed is not shaped again.

use glam::Vec2;
use parley::{GlyphRun, PositionedLayoutItem};
use rustc_hash::FxHashMap;

use super::glyphs::{Glyphs, Piece};
use super::layout::{Brush, EM, Paragraph, Shaper};
use super::style::Styled;
use crate::{DrawError, MemoryAccount, Resources};

/// A text is forgotten once so many frames have not drawn it, and texts are looked at that often.
const RECENT_FRAMES: u64 = 4;
/// For a program that submits no frames.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// The brush of the outline round a text.
pub(super) const RIM: Brush = Brush::MAX;

/// A piece of a glyph, in ems from the text's position.
#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub position: Vec2,
    pub scale: Vec2,
    /// Where its line starts, along its own X axis and in its own units.
    pub line_start: f32,
    pub piece: u32,
    pub brush: Brush,
}

#[derive(Default)]
pub(super) struct PlacedText {
    /// In the order that they are drawn.
    pub pieces: Vec<Placed>,
    pub size: Vec2,
    last_frame: u64,
}

pub(super) struct Cache {
    pub shaper: Shaper,
    glyphs: Glyphs,
    /// By their keys, their places in `texts`.
    places: FxHashMap<Vec<u8>, usize>,
    texts: Vec<PlacedText>,
    /// The places that are free, each with a key's storage.
    free: Vec<(Vec<u8>, usize)>,
    key: Vec<u8>,
    text_bytes: usize,
    swept: u64,
    account: MemoryAccount,
    resources: Resources,
}

impl Cache {
    pub fn new(resources: &Resources) -> Self {
        let (places, texts, free, key, text_bytes, swept) = Default::default();
        let (shaper, glyphs, account) =
            (Shaper::new(), Glyphs::new(resources), resources.memory_account());
        Self {
            shaper,
            glyphs,
            places,
            texts,
            free,
            key,
            text_bytes,
            swept,
            account,
            resources: resources.clone(),
        }
    }

    pub fn find(&mut self, styled: &Styled) -> Result<(&PlacedText, &[Piece]), DrawError> {
        let frame = self.resources.frames_submitted();
        if frame >= self.swept + RECENT_FRAMES {
            self.sweep(frame);
        }
        styled.write_key(&mut self.key);
        let place = self.places.get(&self.key).copied().map_or_else(|| self.add(styled), Ok)?;
        self.texts[place].last_frame = frame;
        Ok((&self.texts[place], &self.glyphs.pieces))
    }

    fn sweep(&mut self, frame: u64) {
        // What no new text has taken since the last time is not needed.
        for (key, place) in &mut self.free {
            self.text_bytes -=
                bytes(&std::mem::take(key), &std::mem::take(&mut self.texts[*place]));
        }
        let is_old =
            |_: &_, place: &mut usize| self.texts[*place].last_frame + RECENT_FRAMES <= frame;
        self.free.extend(self.places.extract_if(is_old));
        self.swept = frame;
        self.count_memory();
    }

    #[cold]
    fn add(&mut self, styled: &Styled) -> Result<usize, DrawError> {
        styled.check()?;
        if self.glyphs.is_full() {
            self.glyphs = Glyphs::new(&self.resources);
            self.forget_texts();
        } else if self.text_bytes > MAX_TEXT_BYTES {
            self.forget_texts();
        }
        let (mut key, place) = self.free.pop().unwrap_or_else(|| {
            self.texts.push(PlacedText::default());
            (Vec::new(), self.texts.len() - 1)
        });
        let (text, mut outcome) = (&mut self.texts[place], Ok(()));
        self.text_bytes -= bytes(&key, text);
        key.clone_from(&self.key);
        text.pieces.clear();
        text.size.x = 0.0;
        text.size.y = self.shaper.each_paragraph(styled, |paragraph| {
            if outcome.is_ok() {
                outcome = text.add_paragraph(&paragraph, styled, &mut self.glyphs);
            }
        }) / EM;
        if styled.rim > 0.0 {
            text.pieces.sort_by_key(|it| it.brush != RIM);
        }
        self.text_bytes += bytes(&key, text);
        match outcome {
            Ok(()) => _ = self.places.insert(key, place),
            Err(_) => self.free.push((key, place)),
        }
        self.count_memory();
        outcome.map(|()| place).map_err(DrawError::Text)
    }

    fn forget_texts(&mut self) {
        (self.places, self.texts, self.free, self.text_bytes) = Default::default();
    }

    fn count_memory(&mut self) {
        let each = size_of::<PlacedText>() + 2 * size_of::<(Vec<u8>, usize)>();
        self.account.set(
            self.text_bytes
                + self.texts.capacity() * each
                + self.glyphs.bytes()
                + self.shaper.bytes(),
        );
    }
}

fn bytes(key: &Vec<u8>, text: &PlacedText) -> usize {
    key.capacity() + text.pieces.capacity() * size_of::<Placed>()
}

impl PlacedText {
    fn add_paragraph(
        &mut self,
        paragraph: &Paragraph,
        styled: &Styled,
        glyphs: &mut Glyphs,
    ) -> Result<(), String> {
        let text = &styled.text[paragraph.bytes.clone()];
        for line in paragraph.layout.lines() {
            let [shift, start, width] = paragraph.extent(&line);
            self.size.x = self.size.x.max(width / EM);
            for item in line.items() {
                let PositionedLayoutItem::GlyphRun(run) = item else { continue };
                // A control character has its own spacing, and so its own run.
                if text
                    .get(run.run().text_range())
                    .is_some_and(|it| it.chars().all(char::is_control))
                {
                    continue;
                }
                let origin = (Vec2::new(shift, paragraph.top), start);
                if styled.rim > 0.0 {
                    self.add_glyphs(
                        &run,
                        origin,
                        (RIM, styled.rim * EM / run.run().font_size()),
                        glyphs,
                    )?;
                }
                self.add_glyphs(&run, origin, (run.style().brush, 0.0), glyphs)?;
                self.add_decorations(&run, origin.0);
            }
        }
        Ok(())
    }

    fn add_glyphs(
        &mut self,
        run: &GlyphRun<Brush>,
        (origin, line_start): (Vec2, f32),
        (brush, rim): (Brush, f32),
        glyphs: &mut Glyphs,
    ) -> Result<(), String> {
        let (instance, size) = (glyphs.instance(run.run(), rim), run.run().font_size());
        for glyph in run.positioned_glyphs() {
            let at = origin + Vec2::new(glyph.x, glyph.y);
            let (position, scale, line_start) =
                (at / EM, Vec2::splat(size / EM), (line_start - at.x) / size);
            let pieces = glyphs.find(run.run(), instance, glyph.id)?;
            self.pieces.extend(pieces.map(|piece| Placed {
                position,
                scale,
                line_start,
                piece,
                brush,
            }));
        }
        Ok(())
    }

    fn add_decorations(&mut self, run: &GlyphRun<Brush>, origin: Vec2) {
        let (style, metrics) = (run.style(), run.run().font_metrics());
        let under =
            style.underline.as_ref().map(|_| (metrics.underline_offset, metrics.underline_size));
        let through = style
            .strikethrough
            .as_ref()
            .map(|_| (metrics.strikethrough_offset, metrics.strikethrough_size));
        self.pieces.extend(under.into_iter().chain(through).map(|(above, height)| Placed {
            position: (origin + Vec2::new(run.offset(), run.baseline() - above)) / EM,
            scale: Vec2::new(run.advance(), height) / EM,
            line_start: 0.0,
            piece: Glyphs::SQUARE,
            brush: style.brush,
        }));
    }
}
