//! The letters that a font has drawn so far, as sprites on shared pages.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use swash::scale::{Render, ScaleContext, Source};
use swash::zeno::Vector;
use swash::{FontRef, GlyphId};

use super::shelves::Shelves;
use crate::renderer::data::{Result, Size, TextureData, TextureFormat};
use crate::renderer::frame::Sprite;
use crate::renderer::resources::Resources;

const PAGE_SIDE: u32 = 1024;

/// Text that keeps changing size would fill pages without end, so past this they start again.
/// Frames that use the old ones keep them alive.
const MAX_PAGES: usize = 8;

/// Letters are placed to this fraction of a pixel across, so that their spacing is even.
pub(super) const SHIFTS: f32 = 4.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub glyph: GlyphId,
    /// The bits of the size in pixels.
    pub size: u32,
    /// To the right, in [`SHIFTS`].
    pub shift: u8,
}

pub(super) struct Glyphs {
    /// Each one's offset is from its place on the baseline. `None` has no ink, like a space.
    sprites: FxHashMap<Key, Option<Sprite>>,
    pages: Pages,
    scaler: ScaleContext,
}

struct Pages {
    /// The one being filled.
    current: Option<(Sprite, Shelves)>,
    count: usize,
    resources: Resources,
}

impl Glyphs {
    pub fn new(resources: &Resources) -> Self {
        let pages = Pages { current: None, count: 0, resources: resources.clone() };
        Self { sprites: FxHashMap::default(), pages, scaler: ScaleContext::new() }
    }

    pub fn get(&mut self, font: FontRef, key: Key) -> Result<Option<&Sprite>> {
        // Letters with no ink take no room on a page, so their number is bounded too.
        if self.pages.count > MAX_PAGES || self.sprites.len() > 1 << 16 {
            self.sprites.clear();
            self.pages.count = 1;
        }
        let place = match self.sprites.entry(key) {
            Entry::Occupied(known) => return Ok(known.into_mut().as_ref()),
            Entry::Vacant(place) => place,
        };
        let mut scaler =
            self.scaler.builder(font).size(f32::from_bits(key.size)).hint(true).build();
        let shift = Vector::new(f32::from(key.shift) / SHIFTS, 0.0);
        let Some(ink) =
            Render::new(&[Source::Outline]).offset(shift).render(&mut scaler, key.glyph)
        else {
            return Ok(place.insert(None).as_ref());
        };

        // A clear border keeps its edges smooth when it is turned or enlarged.
        let (width, height) = (ink.placement.width as usize, ink.placement.height as usize);
        if ink.data.is_empty() {
            return Ok(place.insert(None).as_ref());
        }
        let mut texels = vec![0; (width + 2) * (height + 2)];
        for (row, new) in
            texels.chunks_exact_mut(width + 2).skip(1).zip(ink.data.chunks_exact(width))
        {
            row[1..=width].copy_from_slice(new);
        }
        let sprite = self.pages.add(Size::new(width as u32 + 2, height as u32 + 2), &texels)?;
        let offset = [ink.placement.left - 1, -ink.placement.top - 1];
        Ok(place.insert(Some(Sprite { offset, ..sprite })).as_ref())
    }
}

impl Pages {
    fn add(&mut self, size: Size, texels: &[u8]) -> Result<Sprite> {
        loop {
            if let Some((page, shelves)) = &mut self.current
                && let Some(place) = shelves.place(size)
            {
                page.texture.write(place, texels)?;
                return page.part(place);
            }
            let side = PAGE_SIDE.max(size.width).max(size.height);
            let blank = Size::new(side, side).check(self.resources.max_texture_size())?;
            let page = TextureData::new(blank, TextureFormat::R8, vec![0; blank.area()])?;
            let page = TextureData { is_cache: true, ..page };
            // The game has no way to supply it again.
            let page = self.resources.texture(page.keep_source(true).label("letters"))?;
            self.current = Some((Sprite::new(&page), Shelves::new(side)));
            self.count += 1;
        }
    }
}
