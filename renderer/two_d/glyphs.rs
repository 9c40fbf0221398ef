//! The letters that a font has drawn so far, as sprites on shared pages.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use swash::scale::{Render, ScaleContext, Source};
use swash::zeno::Vector;
use swash::{FontRef, GlyphId};

use super::shelves::ShelfPacker;
use crate::{Resources, Result, Size, Sprite, TextureData, TextureFormat};

const PAGE_SIDE: u32 = 1024;

/// Text that keeps changing size would fill pages without end. Past the first number, pages go once most of their
/// letters are out of use. The second is for a program that submits no frames. Frames that use a page keep it alive.
const SPARE_PAGES: usize = 8;
const MAX_PAGES: usize = 256;
/// Glyphs with no ink take no room on a page, so their number is bounded too.
const SPARE_GLYPHS: usize = 1 << 16;
/// A glyph is in use if one of so many frames has drawn it. Pages are looked at that often.
const RECENT_FRAMES: u64 = 8;

/// Letters are placed to this fraction of a pixel across, so that their spacing is even.
pub(super) const SUBPIXELS: f32 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub glyph: GlyphId,
    /// The bits of the size in pixels.
    pub size: u32,
    /// To the right, in [`SUBPIXELS`].
    pub shift: u8,
}

pub(super) struct Glyphs {
    /// Each one's offset is from its origin on the baseline.
    pub sprites: Vec<Sprite>,
    known: FxHashMap<Key, Known>,
    pages: Pages,
    /// The frame being built, and the last in which the pages were looked at.
    frame: u64,
    trimmed: u64,
    scaler: ScaleContext,
}

struct Known {
    /// Its sprite's index, and its page's number. `None` has no ink, like a space.
    ink: Option<(u32, u32)>,
    last_frame: u64,
}

struct Pages {
    /// The one being filled.
    current: Option<(Sprite, ShelfPacker)>,
    /// Those that have been made, and those that are left.
    made: u32,
    count: usize,
    resources: Resources,
}

impl Glyphs {
    pub fn new(resources: &Resources) -> Self {
        let pages = Pages { current: None, made: 0, count: 0, resources: resources.clone() };
        let (sprites, known, frame, trimmed) = Default::default();
        Self { sprites, known, pages, frame, trimmed, scaler: ScaleContext::new() }
    }

    /// Apart from the pages, which are textures.
    pub fn bytes(&self) -> usize {
        let entry = size_of::<(Key, Known)>() + 1;
        array_bytes(&self.sprites) + self.known.capacity() * entry * 8 / 7
    }

    /// Call it before each text. The cache grows to hold what frames draw, however much that is, and shrinks after.
    pub fn trim(&mut self) {
        self.frame = self.pages.resources.frames_submitted();
        let is_large = self.pages.count > SPARE_PAGES || self.known.len() > SPARE_GLYPHS;
        if self.pages.count > MAX_PAGES || self.known.len() > 16 * SPARE_GLYPHS {
            self.keep_pages(|_| false, u64::MAX);
        } else if is_large && self.frame >= self.trimmed + RECENT_FRAMES {
            let since = self.frame - RECENT_FRAMES;
            let mut areas = FxHashMap::<u32, usize>::default();
            for (sprite, page) in
                self.known.values().filter(|it| it.last_frame >= since).filter_map(|it| it.ink)
            {
                *areas.entry(page).or_default() += self.sprites[sprite as usize].size().area();
            }
            let is_used = |page| {
                areas.get(&page).is_some_and(|&it| it >= Size::from([PAGE_SIDE; 2]).area() / 16)
            };
            self.keep_pages(is_used, since);
        }
    }

    /// Forgets the glyphs of all other pages but the current one, and those with no ink that are older than `since`.
    fn keep_pages(&mut self, keeps: impl Fn(u32) -> bool, since: u64) {
        let (old, mut pages) = (std::mem::take(&mut self.sprites), FxHashSet::default());
        self.known.retain(|_, Known { ink, last_frame }| {
            let Some((sprite, page)) = ink else { return *last_frame >= since };
            let stays = *page == self.pages.made || keeps(*page);
            if stays {
                self.sprites.push(old[*sprite as usize].clone());
                *sprite = self.sprites.len() as u32 - 1;
                pages.insert(*page);
            }
            stays
        });
        self.known.shrink_to(2 * self.known.len());
        (self.pages.count, self.trimmed) = (pages.len(), self.frame);
    }

    /// The index of a glyph's sprite. It is rasterised the first time.
    pub fn find(&mut self, font: FontRef, key: Key) -> Result<Option<usize>> {
        let last_frame = self.frame;
        let entry = match self.known.entry(key) {
            Entry::Occupied(known) => {
                let known = known.into_mut();
                known.last_frame = last_frame;
                return Ok(known.ink.map(|it| it.0 as usize));
            }
            Entry::Vacant(entry) => entry,
        };
        let mut scaler =
            self.scaler.builder(font).size(f32::from_bits(key.size)).hint(true).build();
        let shift = Vector::new(f32::from(key.shift) / SUBPIXELS, 0.0);
        let ink = Render::new(&[Source::Outline]).offset(shift).render(&mut scaler, key.glyph);
        let Some(ink) = ink.filter(|ink| !ink.data.is_empty()) else {
            entry.insert(Known { ink: None, last_frame });
            return Ok(None);
        };

        // A clear border keeps its edges smooth when it is turned or enlarged.
        let (width, height) = (ink.placement.width as usize, ink.placement.height as usize);
        let mut texels = vec![0; (width + 2) * (height + 2)];
        for (row, new) in
            texels.chunks_exact_mut(width + 2).skip(1).zip(ink.data.chunks_exact(width))
        {
            row[1..=width].copy_from_slice(new);
        }
        let sprite = self.pages.add(Size::new(width as u32 + 2, height as u32 + 2), &texels)?;
        self.sprites.push(sprite.with_offset([ink.placement.left - 1, -ink.placement.top - 1]));
        entry.insert(Known {
            ink: Some((self.sprites.len() as u32 - 1, self.pages.made)),
            last_frame,
        });
        Ok(Some(self.sprites.len() - 1))
    }
}

impl Pages {
    fn add(&mut self, size: Size, texels: &[u8]) -> Result<Sprite> {
        loop {
            if let Some((page, shelves)) = &mut self.current
                && let Some(cell) = shelves.allocate(size)
            {
                page.texture().write(cell, texels)?;
                return page.part(cell);
            }
            let side = PAGE_SIDE.max(size.width).max(size.height);
            // One that is too large is refused, and need not be allocated in full for that.
            let blank = Size::from([side.min(self.resources.max_texture_size() + 1); 2]);
            let page = TextureData::new(blank, TextureFormat::R8, vec![0; blank.area()])?;
            // The game has no way to supply it again.
            let page = self
                .resources
                .texture(page.shared_page(true).keep_source(true).label("letters"))?;
            self.current = Some((Sprite::new(&page), ShelfPacker::new(side)));
            (self.made, self.count) = (self.made.wrapping_add(1), self.count + 1);
        }
    }
}

pub(super) fn array_bytes<T>(array: &Vec<T>) -> usize {
    array.capacity() * size_of::<T>()
}
