//! One font file.

use std::borrow::Cow;
use std::sync::Arc;

use parley::fontique::Blob;
use skrifa::raw::{FontRef, TableProvider};
use skrifa::{MetadataProvider, Tag};

/// Clones share its bytes.
#[derive(Clone, Debug)]
pub(super) struct Face {
    pub bytes: Blob<u8>,
    /// Whether it has glyphs in colour, as emoji are.
    pub has_color: bool,
    /// Its own, or its default if it is variable.
    pub weight: f32,
}

impl Face {
    /// A table that is missing or cut short would otherwise only make letters vanish.
    pub fn new(bytes: Cow<'static, [u8]>) -> Result<Self, &'static str> {
        if bytes.starts_with(b"wOF") {
            return Err("this is a web font (WOFF); convert it to .ttf");
        }
        let font = FontRef::from_index(&bytes, 0)
            .map_err(|_| "this is not a TrueType or OpenType font")?;
        let directory = &font.table_directory;
        let ends = directory
            .table_records()
            .iter()
            .map(|it| u64::from(it.offset()) + u64::from(it.length()));
        if ends.len() < directory.num_tables().into() || ends.max() > Some(bytes.len() as u64) {
            return Err("the font is cut off");
        }
        let has = |tag: &[u8; 4]| font.table_data(Tag::new(tag)).is_some();
        let has_color = [b"COLR", b"CBDT", b"sbix"].into_iter().any(has);
        if !has(b"cmap") || !has_color && ![b"glyf", b"CFF ", b"CFF2"].into_iter().any(has) {
            return Err("the font has no outlines of letters");
        }
        let is_sound = font.head().is_ok_and(|it| it.units_per_em() >= 16)
            && font.hmtx().is_ok()
            && font.cmap().is_ok()
            && font.name().is_ok();
        if !is_sound {
            return Err("the font is damaged");
        }
        let weight = font.attributes().weight.value();
        Ok(Self { bytes: Blob::new(Arc::new(bytes)), has_color, weight })
    }

    /// DejaVu Sans.
    pub fn built_in() -> Self {
        static FACE: std::sync::OnceLock<Face> = std::sync::OnceLock::new();
        FACE.get_or_init(|| Self::new(dejavu::sans::regular().into()).expect("it is a whole font"))
            .clone()
    }
}
