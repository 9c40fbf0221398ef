//! Packs loose sprites into a few shared textures.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::shelves::ShelfPacker;
use crate::{Image, Region, Resources, Result, Sprite, SpriteData};

/// Every device has room for a page of this side. A larger sprite gets a page of its own.
const PAGE_SIDE: u32 = 2048;

struct Page<K> {
    shelves: ShelfPacker,
    sprites: Vec<(K, Region, SpriteData)>,
}

/// Each keeps its key, its offset and its mask. They come out in no order. The textures are labelled `name`.
pub(super) fn pack<K>(
    resources: &Resources,
    name: &str,
    sprites: impl IntoIterator<Item = (K, SpriteData)>,
) -> Result<Vec<(K, Sprite)>> {
    let mut tallest_first = Vec::from_iter(sprites);
    tallest_first.sort_by_key(|(_, sprite)| Reverse(sprite.image().size().height));
    let mut pages = Vec::<Page<K>>::new();
    for (key, sprite) in tallest_first {
        let size = sprite.image().size();
        let found =
            pages.iter_mut().enumerate().find_map(|(n, it)| Some((n, it.shelves.allocate(size)?)));
        let (page, cell) = found.unwrap_or_else(|| {
            let mut shelves = ShelfPacker::new(PAGE_SIDE.max(size.width).max(size.height));
            let cell = shelves.allocate(size).expect("the page was made to fit it");
            pages.push(Page { shelves, sprites: Vec::new() });
            (pages.len() - 1, cell)
        });
        pages[page].sprites.push((key, cell, sprite));
    }

    let (mut packed, mut palettes) = (Vec::new(), FxHashSet::<Arc<_>>::default());
    for page in pages {
        let whole = Sprite::upload(resources, page.paint(name)?)?;
        for (key, cell, data) in page.sprites {
            // Equal palettes become one, which a frame copies once.
            let palette = data.palette().map(|own| {
                let shared = palettes.get(own).cloned().unwrap_or_else(|| Arc::new(own.clone()));
                palettes.insert(shared.clone());
                shared
            });
            packed.push((key, whole.part(cell)?.with_palette(palette).with_offset(data.offset())));
        }
    }
    Ok(packed)
}

impl<K> Page<K> {
    /// All of its sprites as one.
    fn paint(&self, name: &str) -> Result<SpriteData> {
        let size = self.shelves.used;
        let copy = |page: &mut [u8], texel: usize, cell: Region, texels: &[u8]| {
            let rows = page.chunks_exact_mut(texel * size.width as usize).skip(cell.y as usize);
            for (row, new) in rows.zip(texels.chunks_exact(texel * cell.width as usize)) {
                row[texel * cell.x as usize..][..new.len()].copy_from_slice(new);
            }
        };
        let (mut pixels, mut mask) = (vec![0; 4 * size.area()], None);
        for (_, cell, sprite) in &self.sprites {
            copy(&mut pixels, 4, *cell, sprite.image().bytes());
            if let Some((own, palette)) = sprite.mask().zip(sprite.palette()) {
                let (indices, _) = mask.get_or_insert_with(|| (vec![0; size.area()], palette));
                copy(indices, 1, *cell, own);
            }
        }
        let page = SpriteData::from(Image::new(size, pixels)?).label(name);
        match mask {
            Some((indices, palette)) => page.with_mask(indices, palette),
            None => Ok(page),
        }
    }
}
