//! The glyphs that a font has needed so far, in ems from their origin on the baseline, with Y down.

use std::ops::Range;

use kurbo::{Affine, BezPath, Diagonal2, Shape};
use parley::Run;
use rustc_hash::FxHashMap;
use skrifa::bitmap::{BitmapData, BitmapGlyph, Origin};
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::super::path::outline;
use super::super::stroke::{Join, Stroke, stroked};
use super::color_glyph::{self, Layer};
use super::glyph_path::{ACCURACY, glyph_path};
use super::layout::Brush;
use crate::{FillRule, Rect, Resources, Sprite};

/// What is added to each side of a stem, where a font has no bold of its own.
const EMBOLDEN: f64 = 1.0 / 56.0;

pub(super) enum Piece {
    Layer(Layer),
    /// An emoji that is a picture, and where it goes.
    Picture(Sprite, Rect),
}

/// A font file at one weight and slant, or the outlines round its glyphs.
#[derive(PartialEq)]
struct Instance {
    file: (u64, u32),
    coordinates: Vec<NormalizedCoord>,
    is_emboldened: bool,
    skew: f32,
    rim: f32,
}

pub(super) struct Glyphs {
    /// The first is the unit square, for lines under and through.
    pub pieces: Vec<Piece>,
    instances: Vec<Instance>,
    known: FxHashMap<(u32, u32), Range<u32>>,
    /// Of the pieces' outlines and pictures.
    piece_bytes: usize,
    resources: Resources,
}

impl Glyphs {
    pub const SQUARE: u32 = 0;

    pub fn new(resources: &Resources) -> Self {
        let square = plain(&kurbo::Rect::new(0.0, 0.0, 1.0, 1.0).to_path(1.0))
            .expect("a square is an outline");
        let (instances, known, piece_bytes) = Default::default();
        Self { pieces: vec![square], instances, known, piece_bytes, resources: resources.clone() }
    }

    pub fn bytes(&self) -> usize {
        self.piece_bytes
            + self.pieces.capacity() * size_of::<Piece>()
            + self.known.capacity() * size_of::<[u32; 5]>()
    }

    /// Whether it is time to start again. A weight that keeps changing makes glyphs without end.
    pub fn is_full(&self) -> bool {
        self.bytes() > 32 << 20 || self.instances.len() > 1024
    }

    /// The number of a run's font.
    pub fn instance(&mut self, run: &Run<Brush>, rim: f32) -> u32 {
        let wanted = Instance {
            file: (run.font().data.id(), run.font().index),
            coordinates: run
                .normalized_coords()
                .iter()
                .map(|it| NormalizedCoord::from_bits(it.to_bits()))
                .collect(),
            is_emboldened: run.synthesis().embolden() && run.font_attrs().weight.value() >= 600.0,
            skew: run.synthesis().skew().unwrap_or(0.0),
            rim,
        };
        let known = self.instances.iter().position(|it| *it == wanted);
        known.unwrap_or_else(|| {
            self.instances.push(wanted);
            self.instances.len() - 1
        }) as u32
    }

    /// A glyph's pieces. A space has none.
    pub fn find(
        &mut self,
        run: &Run<Brush>,
        instance: u32,
        glyph: u32,
    ) -> Result<Range<u32>, String> {
        if let Some(known) = self.known.get(&(instance, glyph)) {
            return Ok(known.clone());
        }
        let font = FontRef::from_index(run.font().data.data(), run.font().index)
            .map_err(|it| it.to_string())?;
        let (first, new) = (
            self.pieces.len() as u32,
            self.make(&font, &self.instances[instance as usize], glyph.into())?,
        );
        for piece in new {
            self.piece_bytes += match &piece {
                Piece::Layer(it)
                    if it.outline.bounds().width.min(it.outline.bounds().height) == 0.0 =>
                {
                    continue;
                }
                Piece::Layer(it) => size_of_val(it.outline.words()),
                Piece::Picture(sprite, _) => 4 * sprite.size().area(),
            };
            self.pieces.push(piece);
        }
        Ok(self.known.entry((instance, glyph)).or_insert(first..self.pieces.len() as u32).clone())
    }

    fn make(
        &self,
        font: &FontRef,
        instance: &Instance,
        glyph: GlyphId,
    ) -> Result<Vec<Piece>, String> {
        let unit = 1.0 / f32::from(font.head().map_err(|it| it.to_string())?.units_per_em());
        let (location, slant) =
            (LocationRef::new(&instance.coordinates), f64::from(instance.skew).to_radians().tan());
        let to_ems =
            Affine::scale_non_uniform(unit.into(), (-unit).into()) * Affine::skew(slant, 0.0);
        if instance.rim == 0.0 {
            if let Some(layers) = color_glyph::layers(font, location, glyph, to_ems) {
                return Ok(layers?.into_iter().map(Piece::Layer).collect());
            }
            let bitmap = font.bitmap_strikes().glyph_for_size(Size::unscaled(), glyph);
            if let Some(bitmap @ BitmapGlyph { data: BitmapData::Png(png), .. }) = &bitmap {
                return Ok(vec![Piece::Picture(self.picture(png)?, place_of(bitmap, unit))]);
            }
        }
        let path = to_ems * glyph_path(font, location, glyph)?;
        if path.is_empty() && font.svg().is_ok_and(|it| it.glyph_data(glyph).is_some()) {
            return Err("this font's emoji are SVG pictures; use its COLR or bitmap version".into());
        }
        let path = match instance.is_emboldened {
            true => kurbo::expand_path(
                &path,
                Diagonal2::new(EMBOLDEN, EMBOLDEN),
                kurbo::Join::Miter,
                2.0,
                ACCURACY,
            ),
            false => path,
        };
        Ok(vec![plain(&if instance.rim > 0.0 {
            thickened(path, 2.0 * instance.rim)?
        } else {
            path
        })?])
    }

    #[cfg(feature = "files")]
    fn picture(&self, png: &[u8]) -> Result<Sprite, String> {
        let data = crate::Image::decode("an emoji", png).map(crate::TextureData::from);
        // The game has no way to supply it again.
        let texture =
            data.and_then(|it| self.resources.texture(it.keep_source(true).label("emoji")));
        Ok(Sprite::new(&texture.map_err(|it| it.to_string())?))
    }

    #[cfg(not(feature = "files"))]
    fn picture(&self, _: &[u8]) -> Result<Sprite, String> {
        let _ = &self.resources;
        Err("this font's emoji are PNG files, which need the feature `files`".into())
    }
}

fn plain(path: &BezPath) -> Result<Piece, String> {
    let outline = outline(path, FillRule::NonZero, ACCURACY).map_err(|it| it.to_string())?;
    Ok(Piece::Layer(Layer { outline, color: None, gradient: None }))
}

/// The path together with a stroke along it.
fn thickened(mut path: BezPath, width: f32) -> Result<BezPath, String> {
    let stroke = stroked(&path, Stroke::new(width).join(Join::Round), ACCURACY)
        .map_err(|it| it.to_string())?;
    // If the two ran opposite ways, they would cancel.
    path.extend(if stroke.area() * path.area() < 0.0 { stroke.reverse_subpaths() } else { stroke });
    Ok(path)
}

fn place_of(it: &BitmapGlyph, unit: f32) -> Rect {
    let (width, height) = (it.width as f32 / it.ppem_x, it.height as f32 / it.ppem_y);
    let (x, y) = (
        it.bearing_x * unit + it.inner_bearing_x / it.ppem_x,
        it.bearing_y * unit + it.inner_bearing_y / it.ppem_y,
    );
    Rect::new(
        x,
        if it.placement_origin == Origin::TopLeft { -y } else { -y - height },
        width,
        height,
    )
}
