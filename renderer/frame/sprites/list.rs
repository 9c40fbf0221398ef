//! Sprites as flat arrays, in a snapshot or a queue.
//!
//! What sprites share (textures, effect, clip and palette) is a *material*, and is stored once. So, as
//! with meshes, a sprite touches no reference count.

use rustc_hash::FxHashMap;

use super::{Sprite, SpriteDraw};
use crate::renderer::data::{Gradient, Outline, Palette, Remap, TextureFormat, TextureKind};
use crate::renderer::error::{DrawError, limits};
use crate::renderer::math::{Filter, Rect, Region};
use crate::renderer::records::{
    Lines, SPRITE_SLOTS, Shading, Shape, SpriteFeatures, SpriteRecord, SpriteRun,
};
use crate::renderer::resources::{Check, Effect, EffectKind, Texture};
use crate::renderer::shader::Scalar;
use crate::renderer::util::{footprint, push_prefetched};

const RECENT_OUTLINES: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct SpriteList {
    pub records: Vec<SpriteRecord>,
    pub materials: Vec<SpriteMaterial>,
    /// Copies of palettes, remaps, outlines and gradients.
    pub tables: Vec<u8>,
    pub lines: Lines,
    pub(in crate::renderer::frame) clip: Option<Rect>,
    /// The materials that new sprites may share, and the last one that was.
    numbers: FxHashMap<Key, u32>,
    last: Option<(Key, u32)>,
    /// Where each version of a table starts.
    table_starts: FxHashMap<u64, u16>,
    /// The same for some outlines, by the low bits of their versions. A font makes its glyphs in turn, so few collide.
    recent_outlines: Vec<(u64, u16)>,
}
footprint!(SpriteList: records, materials, tables, lines, numbers, table_starts, recent_outlines);

#[derive(Debug)]
pub(crate) struct SpriteMaterial {
    /// The picture's, and the mask's.
    pub textures: [Option<Texture>; 2],
    /// `None` is the built-in one.
    pub effect: Option<Effect>,
    pub clip: Option<Rect>,
    /// Its slots are chosen later, for each batch.
    pub shading: Shading,
}

impl SpriteMaterial {
    /// An empty run that it can join.
    pub fn begin_run(&self, first: u32, is_indexed: bool) -> SpriteRun {
        SpriteRun {
            is_indexed,
            effect: self.effect.as_ref().map(|effect| effect.slot()),
            clip: self.clip,
            textures: [None; SPRITE_SLOTS],
            features: SpriteFeatures::default(),
            sprites: first..first,
        }
    }

    /// Its shading within the run, with these flags too, if the run can take it. `entries` are those
    /// of its textures in the texture table.
    pub fn join(
        &self,
        run: &mut SpriteRun,
        flags: u16,
        entries: Option<[u16; 2]>,
    ) -> Option<Shading> {
        if (run.effect, run.clip) != (self.effect.as_ref().map(|it| it.slot()), self.clip) {
            return None;
        }
        let mut shading = Shading { flags: self.shading.flags | flags, ..self.shading };
        if run.is_indexed {
            shading.entries = entries?;
        }
        let in_slots = self.textures.iter().flatten().filter(|_| !run.is_indexed);
        for (slot, texture) in shading.slots.iter_mut().zip(in_slots) {
            let wanted = Some(texture.slot());
            let index = run.textures.iter().position(|&it| it == wanted || it.is_none())?;
            (run.textures[index], *slot) = (wanted, index as u8);
        }
        run.features.add(shading);
        Some(shading)
    }
}

/// One sprite of a [`Snapshot`](crate::Snapshot).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SnapshotSprite<'a> {
    /// A shape or a glyph has none.
    pub texture: Option<&'a Texture>,
    /// The texels that it shows.
    pub source: Region,
    /// The smallest upright rectangle round it, before the 2D camera.
    pub bounds: Rect,
    /// Its colour, as sRGB and straight alpha.
    pub tint: [u8; 4],
    /// Its layer.
    pub layer: i32,
}

/// The part of a draw that decides its material. Only this goes to the slow path, so the rest can stay in registers.
#[derive(Clone, Copy)]
struct Shared<'a> {
    sprite: Option<&'a Sprite>,
    effect: Option<&'a Effect>,
    palette: Option<&'a Palette>,
    remap: Option<&'a Remap>,
    gradient: Option<&'a Gradient>,
    flags: u16,
}

/// The addresses of a draw's handles, and the versions of its tables. None is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    texture: usize,
    effect: usize,
    palette: u64,
    /// Its gradient's, or else its remap's.
    table: u64,
    flags: u16,
}

impl Shared<'_> {
    #[inline(always)]
    fn key(self) -> Key {
        let (own_palette, remap) =
            (self.sprite.and_then(Sprite::palette), self.remap.map(|it| it.0.version));
        Key {
            // A texture has at most one mask, and only a sprite with that mask has a palette.
            texture: self.sprite.map_or(0, |sprite| sprite.texture.address()),
            effect: self.effect.map_or(0, Effect::address),
            palette: own_palette.map_or(0, |own| self.palette.unwrap_or(own).0.version),
            table: self.gradient.map(|it| it.version).or(remap).unwrap_or(0),
            flags: self.flags | remap.map_or(0, |_| Shading::REMAPPED),
        }
    }
}

impl SpriteList {
    /// `check` is asked about each new material.
    #[inline(always)]
    pub fn push(
        &mut self,
        draw: SpriteDraw,
        check: impl FnOnce(&SpriteMaterial) -> Check,
    ) -> Check {
        let SpriteDraw { sprite, effect, palette, remap, gradient, flags, .. } = draw;
        let shared = || Shared { sprite, effect, palette, remap, gradient, flags };
        let key = shared().key();
        let material = match self.last {
            Some((last, material)) if last == key => material,
            _ => {
                let known = self.numbers.get(&key).copied();
                let material = match known {
                    Some(known) => known,
                    None => self.add_material(shared(), check)?,
                };
                self.last.insert((key, material)).1
            }
        };
        self.make_room(1, 0)?;
        let mut quad = draw.quad();
        if let Some(outline) = draw.outline {
            quad.source = Shape::with_table(quad.source, self.outline(outline)?);
        }
        push_prefetched(&mut self.records, SpriteRecord { quad, layer: draw.layer, material });
        Ok(())
    }

    /// An outline is no part of a material, so that all the glyphs of a text share one.
    #[inline(always)]
    fn outline(&mut self, outline: &Outline) -> Check<u16> {
        match self.recent_outlines.get(outline.version as usize % RECENT_OUTLINES) {
            Some(&(version, start)) if version == outline.version => Ok(start),
            _ => self.find_outline(outline),
        }
    }

    #[cold]
    fn find_outline(&mut self, outline: &Outline) -> Check<u16> {
        let start = self.table(outline.version, bytemuck::cast_slice(outline.words()))?;
        self.recent_outlines.resize(RECENT_OUTLINES, (0, 0));
        self.recent_outlines[outline.version as usize % RECENT_OUTLINES] = (outline.version, start);
        Ok(start)
    }

    #[cold]
    fn add_material(
        &mut self,
        draw: Shared,
        check: impl FnOnce(&SpriteMaterial) -> Check,
    ) -> Check<u32> {
        if draw.effect.is_some_and(|effect| effect.block().kind != EffectKind::Sprites) {
            return Err(DrawError::Sprite("its effect must come from `EffectData::sprite`"));
        }
        if draw.flags & Shading::BYTE_SCALED_TINT != 0 {
            return Err(DrawError::Color);
        }
        if draw.flags & Shading::BAD_SHAPE != 0
            || draw.flags & Shading::SHAPE != 0 && draw.sprite.is_some()
        {
            return Err(DrawError::Sprite(
                "a shape's radius and width must be 0 or more, and a polygon needs 3 sides. Only a rectangle or a line can be \
                 rounded, no picture or `Outline` can be outlined, and only an `Outline` snapped",
            ));
        }
        let texture = draw.sprite.map(|sprite| sprite.texture.clone());
        let mask = draw.sprite.and_then(|sprite| sprite.mask.as_ref());
        let flags = draw.flags | texture.as_ref().map_or(Ok(0), texture_flags)?;
        let mut shading = Shading { flags, ..Shading::default() };
        if let Some(mask) = mask {
            let palette = &draw.palette.unwrap_or(&mask.palette).0;
            shading.flags |= Shading::MASKED;
            shading.tables[0] = self.table(palette.version, palette.entries.as_flattened())?;
            if let Some(remap) = draw.remap {
                shading.flags |= Shading::REMAPPED;
                shading.tables[1] = self.table(remap.0.version, &remap.0.entries)?;
            }
        }
        if let Some(gradient) = draw.gradient {
            if shading.flags & Shading::REMAPPED != 0 {
                return Err(DrawError::Sprite("it cannot have both a remap and a gradient"));
            }
            shading.flags |= Shading::GRADIENT;
            shading.tables[1] =
                self.table(gradient.version, bytemuck::cast_slice(&gradient.words))?;
        }
        let textures = [texture, mask.map(|mask| mask.texture.clone())];
        let material =
            SpriteMaterial { textures, effect: draw.effect.cloned(), clip: self.clip, shading };
        check(&material)?;
        self.materials.push(material);
        Ok(*self.numbers.entry(draw.key()).or_insert(self.materials.len() as u32 - 1))
    }

    fn table(&mut self, version: u64, bytes: &[u8]) -> Check<u16> {
        if let Some(&start) = self.table_starts.get(&version) {
            return Ok(start);
        }
        let start = self.add_tables(bytes)?;
        Ok(*self.table_starts.entry(version).or_insert(start))
    }

    /// Where those of the frozen queue in this slot start. They are copied once, however often it is drawn.
    pub fn frozen_tables(&mut self, slot: u32, bytes: &[u8]) -> Check<u16> {
        // No version is that large.
        if bytes.is_empty() { Ok(0) } else { self.table(!u64::from(slot), bytes) }
    }

    /// Returns where they start.
    fn add_tables(&mut self, bytes: &[u8]) -> Check<u16> {
        self.make_room(0, bytes.len())?;
        let start = (self.tables.len() / Shading::TABLE_UNIT) as u16;
        self.tables.extend_from_slice(bytes);
        self.tables.resize(self.tables.len().next_multiple_of(Shading::TABLE_UNIT), 0);
        Ok(start)
    }

    #[inline]
    fn make_room(&self, sprites: usize, table_bytes: usize) -> Check {
        if self.records.len() + sprites > limits::MAX_SPRITES {
            Err(DrawError::Sprite("the frame is past `limits::MAX_SPRITES`"))
        } else if table_bytes > 0 && self.tables.len() + table_bytes > limits::MAX_PALETTE_BYTES {
            Err(DrawError::Sprite(
                "the frame's palettes and outlines are past `limits::MAX_PALETTE_BYTES`",
            ))
        } else {
            Ok(())
        }
    }

    /// Moves another list's sprites to the end of this one, within this one's clip. Those whose
    /// material fails `check` are left out, and the first failure is returned.
    pub fn append(&mut self, other: &mut Self, check: impl Fn(&SpriteMaterial) -> Check) -> Check {
        let mut outcome = self.make_room(other.records.len(), other.tables.len());
        if outcome.is_ok() {
            if let Some(failure) = other.materials.iter().find_map(|material| check(material).err())
            {
                other
                    .records
                    .retain(|record| check(&other.materials[record.material as usize]).is_ok());
                outcome = Err(failure);
            }
            let (first_material, first_table) =
                (self.materials.len(), self.tables.len() / Shading::TABLE_UNIT);
            let moved = |it: &SpriteRecord| SpriteRecord {
                material: it.material + first_material as u32,
                ..*it
            };
            self.records.extend(other.records.iter().map(moved));
            self.tables.extend_from_slice(&other.tables);
            self.materials.extend(other.materials.drain(..).map(|mut material| {
                material.shading.tables =
                    material.shading.tables.map(|it| it.wrapping_add(first_table as u16));
                material.clip =
                    self.clip.into_iter().chain(material.clip).reduce(Rect::intersection);
                material
            }));
        }
        other.clear();
        outcome
    }

    pub fn describe(&self, sprite: usize) -> SnapshotSprite<'_> {
        let SpriteRecord { quad, layer, material } = self.records[sprite];
        let [[x, width], [y, height]] = [0, 1].map(|axis| {
            let [top, left] = quad.edges.map(|edge| edge[axis]);
            [quad.corner[axis] + top.min(0.0) + left.min(0.0), top.abs() + left.abs()]
        });
        let texture = self.materials[material as usize].textures[0].as_ref();
        let [left, top, columns, rows] = texture.map_or([0, 0, 1, 1], |_| quad.source);
        SnapshotSprite {
            texture,
            source: Region::new(left.into(), top.into(), columns.into(), rows.into()),
            bounds: Rect { x, y, width, height },
            tint: quad.tint,
            layer,
        }
    }

    pub fn set_clip(&mut self, clip: Option<Rect>) {
        if self.clip != clip {
            self.clip = clip;
            self.forget();
        }
    }

    /// Makes the next sprites' materials new ones, which are checked again.
    pub fn forget(&mut self) {
        self.numbers.clear();
        self.last = None;
    }

    /// Lets go of the handles, and keeps the storage.
    pub fn clear(&mut self) {
        self.forget();
        self.records.clear();
        self.materials.clear();
        self.lines.clear();
        self.tables.clear();
        self.table_starts.clear();
        self.recent_outlines.clear();
        self.clip = None;
    }
}

fn texture_flags(texture: &Texture) -> Check<u16> {
    let shape = texture.shape();
    if shape.kind != TextureKind::D2
        || shape.format.is_depth()
        || shape.format.scalar() != Scalar::Float
    {
        return Err(DrawError::Sprite(
            "its texture is an array, a cube or 3D, or holds depths or integers",
        ));
    }
    let flags = [
        (Shading::NEAREST, texture.block().sampler.magnify == Filter::Nearest),
        (Shading::PREMULTIPLIED, shape.is_target),
        (Shading::COVERAGE, shape.format == TextureFormat::R8),
    ];
    Ok(flags
        .iter()
        .filter(|(_, is_on)| *is_on)
        .fold(Shading::TEXTURED, |all, (flag, _)| all | flag))
}
