//! The letters that a font has drawn so far, as sprites on shared pages.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use swash::scale::{Render, ScaleContext, Source};
use swash::zeno::Vector;
use swash::{FontRef, GlyphId};

use super::shelves::ShelfPacker;
use crate::{Resources, Result, Size, Sprite, TextureData, TextureFormat};

const PAGE_SIDE: u32 = 1024;

/// Text that keeps changing size would fill pages without end, so past this they start again.
/// Frames that use the old ones keep them alive.
const MAX_PAGES: usize = 8;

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
    /// `None` has no ink, like a space.
    indices: FxHashMap<Key, Option<usize>>,
    pages: Pages,
    scaler: ScaleContext,
}

struct Pages {
    /// The one being filled.
    current: Option<(Sprite, ShelfPacker)>,
    count: usize,
    resources: Resources,
}

impl Glyphs {
    pub fn new(resources: &Resources) -> Self {
        let pages = Pages { current: None, count: 0, resources: resources.clone() };
        Self {
            sprites: Vec::new(),
            indices: FxHashMap::default(),
            pages,
            scaler: ScaleContext::new(),
        }
    }

    /// Apart from the pages, which are textures.
    pub fn bytes(&self) -> usize {
        let entry = size_of::<(Key, Option<usize>)>() + 1;
        array_bytes(&self.sprites) + self.indices.capacity() * entry * 8 / 7
    }

    /// Starts again if it has grown too large. Glyphs with no ink take no room on a page, so their
    /// number is bounded too.
    pub fn trim(&mut self) {
        if self.pages.count > MAX_PAGES || self.indices.len() > 1 << 16 {
            self.sprites.clear();
            self.indices.clear();
            self.pages.count = 1;
        }
    }

    /// The index of a glyph's sprite. It is rasterised the first time.
    pub fn find(&mut self, font: FontRef, key: Key) -> Result<Option<usize>> {
        let entry = match self.indices.entry(key) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(entry) => entry,
        };
        let mut scaler =
            self.scaler.builder(font).size(f32::from_bits(key.size)).hint(true).build();
        let shift = Vector::new(f32::from(key.shift) / SUBPIXELS, 0.0);
        let ink = Render::new(&[Source::Outline]).offset(shift).render(&mut scaler, key.glyph);
        let Some(ink) = ink.filter(|ink| !ink.data.is_empty()) else {
            return Ok(*entry.insert(None));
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
        Ok(*entry.insert(Some(self.sprites.len() - 1)))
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
            self.count += 1;
        }
    }
}

pub(super) fn array_bytes<T>(array: &Vec<T>) -> usize {
    array.capacity() * size_of::<T>()
}
