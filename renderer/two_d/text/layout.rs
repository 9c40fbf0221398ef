//! Shapes text and breaks it into lines, through parley. Each paragraph is laid out alone, and finds its own direction.

use std::borrow::Cow;
use std::ops::Range;

use glam::Vec2;
use icu_properties::{CodePointSetData, props::EmojiPresentation};
use parley::fontique::{Collection, CollectionOptions, FontInfoOverride};
use parley::{
    Affinity, BreakReason, Cursor, FontContext, FontFamily, FontFamilyName, FontStyle, FontWeight,
    LayoutContext, Line, OverflowWrap, StyleProperty, TextWrapMode,
};

use super::face::Face;
use super::style::{Align, Styled};
use crate::Rect;

/// The size that parley works at.
pub(super) const EM: f32 = 1024.0;
/// A tab goes on to the next multiple of this.
const TAB: f32 = 2.0 * EM;

/// Which span gives a glyph its colour, counted from 1. With 0 the text does.
pub(super) type Brush = u16;
type Layout = parley::Layout<Brush>;

pub(super) struct Shaper {
    fonts: FontContext,
    /// The name under which each file is registered.
    families: Vec<(u64, String)>,
    context: LayoutContext<Brush>,
    layout: Layout,
    /// Each control character's bytes, and what is added to its width.
    controls: Vec<(Range<usize>, f32)>,
    /// The most bytes that a paragraph has had.
    longest: usize,
}

pub(super) struct Paragraph<'a> {
    pub layout: &'a Layout,
    pub bytes: Range<usize>,
    pub top: f32,
    styled: &'a Styled<'a>,
}

impl Paragraph<'_> {
    /// What aligns a line when it is added to parley's X, where the line then starts, and its width. Spaces at which it was
    /// wrapped take no room.
    pub fn extent(&self, line: &Line<Brush>) -> [f32; 3] {
        let (metrics, is_wrapped) = (line.metrics(), line.break_reason() != BreakReason::None);
        let inked = metrics.advance - metrics.hanging_advance;
        let width =
            if is_wrapped { inked } else { metrics.advance.min(self.styled.width * EM).max(inked) };
        let left =
            metrics.offset + if self.layout.is_rtl() { metrics.advance - width } else { 0.0 };
        let start = match self.styled.align {
            Align::Left => 0.0,
            Align::Center => -width / 2.0,
            Align::Right => -width,
        };
        [start - left, start, width]
    }

    /// The shift of the line at this Y, or of the nearest.
    fn shift_at(&self, y: f32) -> f32 {
        let line = self.layout.lines().find(|it| y < it.metrics().block_max_coord);
        line.or(self.layout.lines().last()).map_or(0.0, |it| self.extent(&it)[0])
    }
}

impl Shaper {
    pub fn new() -> Self {
        let collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let (source_cache, families, context, layout, controls, longest) = Default::default();
        Self {
            fonts: FontContext { collection, source_cache },
            families,
            context,
            layout,
            controls,
            longest,
        }
    }

    /// Parley does not say what it holds. These figures were measured with a counting allocator, on Latin text.
    pub fn bytes(&self) -> usize {
        42_000 * self.families.len().min(1) + 100 * self.longest
    }

    /// Returns the height of them all.
    pub fn each_paragraph(&mut self, styled: &Styled, mut visit: impl FnMut(Paragraph)) -> f32 {
        let mut top = 0.0;
        for (start, text) in styled.paragraphs() {
            self.controls.clear();
            self.longest = self.longest.max(text.len());
            self.shape(styled, start, text);
            if text.contains(char::is_control) {
                self.space_controls(text);
                self.shape(styled, start, text);
            }
            visit(Paragraph {
                layout: &self.layout,
                bytes: start..start + text.len(),
                top,
                styled,
            });
            top += self.layout.height();
        }
        top
    }

    /// The byte that a caret goes before, for a point in ems.
    pub fn index_at(&mut self, styled: &Styled, point: Vec2) -> usize {
        let (point, mut index) = (point * EM, 0);
        self.each_paragraph(styled, |it| {
            let y = point.y - it.top;
            if y >= 0.0 || it.bytes.start == 0 {
                let y = y.clamp(0.0, (it.layout.height() - 1.0).max(0.0));
                let found = Cursor::from_point(it.layout, point.x - it.shift_at(y), y).index();
                index = it.bytes.start + found.min(it.bytes.len());
            }
        });
        index
    }

    /// In ems.
    pub fn caret(&mut self, styled: &Styled, index: usize) -> Rect {
        let mut caret = Rect::default();
        self.each_paragraph(styled, |it| {
            if let Some(own) = index.checked_sub(it.bytes.start) {
                let found = Cursor::from_byte_index(
                    it.layout,
                    own.min(it.bytes.len()),
                    Affinity::Downstream,
                );
                let found = found.geometry(it.layout, 0.0);
                let [x, top, bottom] = [found.x0, found.y0, found.y1].map(|it| it as f32);
                caret = [x + it.shift_at((top + bottom) / 2.0), it.top + top, 0.0, bottom - top]
                    .map(|it| it / EM)
                    .into();
            }
        });
        caret
    }

    fn shape(&mut self, styled: &Styled, start: usize, text: &str) {
        let built_in = Face::built_in();
        let has_built_in = styled.faces.iter().any(|it| it.bytes.id() == built_in.bytes.id());
        let all = || styled.faces.iter().chain((!has_built_in).then_some(&built_in));
        all().chain(styled.spans.iter().flat_map(|it| it.faces)).for_each(|it| self.register(it));
        let Self { fonts, families, context, layout, controls, .. } = self;
        let family = |first: &mut dyn Iterator<Item = &Face>| {
            let name = |face: &Face| {
                families.iter().find(|it| it.0 == face.bytes.id()).map(|it| &it.1[..])
            };
            let names = first.filter_map(name).chain(all().filter_map(name));
            StyleProperty::FontFamily(FontFamily::List(
                names.map(|it| FontFamilyName::Named(Cow::Borrowed(it))).collect(),
            ))
        };

        let mut builder = context.ranged_builder(fonts, text, 1.0, false);
        builder.push_default(family(&mut std::iter::empty()));
        builder.push_default(StyleProperty::FontSize(EM));
        builder.push_default(match styled.width < f32::MAX {
            true => StyleProperty::OverflowWrap(OverflowWrap::Anywhere),
            false => StyleProperty::TextWrapMode(TextWrapMode::NoWrap),
        });
        builder.push_default(FontWeight::new(styled.weight.unwrap_or(styled.faces[0].weight)));
        for (span, brush) in styled.spans.iter().zip(1..) {
            let [from, to] = [span.range.start, span.range.end]
                .map(|it| it.saturating_sub(start).min(text.len()));
            let properties = [
                span.tint.map(|_| StyleProperty::Brush(brush)),
                span.weight.map(|it| StyleProperty::FontWeight(FontWeight::new(it))),
                span.scale.map(|it| StyleProperty::FontSize(it * EM)),
                span.is_italic.then_some(StyleProperty::FontStyle(FontStyle::Italic)),
                span.is_underlined.then_some(StyleProperty::Underline(true)),
                span.is_struck.then_some(StyleProperty::Strikethrough(true)),
                (!span.faces.is_empty()).then(|| family(&mut span.faces.iter())),
            ];
            properties
                .into_iter()
                .flatten()
                .filter(|_| from < to)
                .for_each(|it| builder.push(it, from..to));
        }
        // Many a font of letters has emoji too, in one colour.
        if styled.faces.iter().any(|it| it.has_color) {
            emoji(text)
                .for_each(|it| builder.push(family(&mut all().filter(|it| it.has_color)), it));
        }
        controls
            .iter()
            .for_each(|(at, more)| builder.push(StyleProperty::LetterSpacing(*more), at.clone()));
        builder.build_into(layout, text);
        // So that a text wrapped at its own measured width is not broken by rounding.
        layout.break_all_lines(
            Some(styled.width.max(0.0) * EM * (1.0 + 1e-5)).filter(|_| styled.width < f32::MAX),
        );
    }

    /// Parley has no tab stops, and gives other control characters the width of a missing glyph.
    fn space_controls(&mut self, text: &str) {
        for line in self.layout.lines() {
            let mut pen = 0.0;
            for cluster in line.runs().flat_map(|run| run.clusters()) {
                let (at, mut advance) = (cluster.text_range(), cluster.advance());
                if let Some(own) =
                    text.get(at.clone()).filter(|it| it.starts_with(char::is_control))
                {
                    advance = if own.starts_with('\t') { TAB - pen % TAB } else { 0.0 };
                    self.controls.push((at, advance - cluster.advance()));
                }
                pen += advance;
            }
        }
    }

    /// Two files may name the same family, so each gets a name of its own.
    fn register(&mut self, face: &Face) {
        let id = face.bytes.id();
        if self.families.iter().all(|it| it.0 != id) {
            let name = id.to_string();
            let info = FontInfoOverride { family_name: Some(&name), ..<_>::default() };
            let collection = &mut self.fonts.collection;
            for (family, fonts) in collection.register_fonts(face.bytes.clone(), Some(info)) {
                // Only the first of a collection is the font.
                let others = fonts.iter().filter(|it| {
                    (it.width(), it.style(), it.weight())
                        != (fonts[0].width(), fonts[0].style(), fonts[0].weight())
                });
                others.for_each(|it| {
                    _ = collection.unregister_font(family, it.width(), it.style(), it.weight())
                });
            }
            self.families.push((id, name));
        }
    }
}

/// The characters that Unicode shows as emoji.
fn emoji(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.char_indices().filter_map(|(at, it)| {
        let end = at + it.len_utf8();
        let is_emoji = match text[end..].chars().next() {
            Some('\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}') => true,
            Some('\u{fe0e}') => false,
            _ => CodePointSetData::new::<EmojiPresentation>().contains(it),
        };
        is_emoji.then_some(at..end)
    })
}
