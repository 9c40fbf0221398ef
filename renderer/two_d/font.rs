//! A font: its file, and what shapes and draws its letters.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use swash::shape::ShapeContext;
use swash::{CacheKey, FontRef};

use super::glyphs::{Glyphs, array_bytes};
use super::layout::Layout;
use crate::{Error, MemoryAccount, Resources, Result};

/// A TrueType or OpenType font, for text of any size. Clones share it, and any thread may use it.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, font: &Font, score: u32) {
/// frame.draw_text(font.text(&format!("Score: {score}"), 24.0).at([10.0, 10.0]).tinted(Color::YELLOW));
/// # }
/// ```
#[derive(Clone)]
pub struct Font(pub(super) Arc<Shared>);

pub(super) struct Shared {
    bytes: Cow<'static, [u8]>,
    offset: u32,
    key: CacheKey,
    pub cache: Mutex<FontCache>,
}

/// All that is kept from one text to the next.
pub(super) struct FontCache {
    pub shaper: ShapeContext,
    pub layout: Layout,
    pub glyphs: Glyphs,
    /// The last text's glyphs, each as its sprite's index and its position.
    pub placed: Vec<(usize, glam::Vec2)>,
    account: MemoryAccount,
    file_bytes: usize,
}

impl FontCache {
    /// Tells the statistics what the font holds now.
    pub fn count_memory(&mut self) {
        let Layout { glyphs, lines, .. } = &self.layout;
        let text = array_bytes(glyphs) + array_bytes(lines) + array_bytes(&self.placed);
        self.account.set(size_of::<Shared>() + self.file_bytes + text + self.glyphs.bytes());
    }
}

impl Font {
    /// DejaVu Sans, which has Latin, Greek and Cyrillic letters and many symbols.
    pub fn built_in(resources: &Resources) -> Self {
        Self::from_bytes(resources, "DejaVu Sans", dejavu::sans::regular())
            .expect("it is a whole font")
    }

    /// Reads a `.ttf` or `.otf` file, or the first font of a `.ttc`.
    pub fn load(resources: &Resources, path: impl AsRef<std::path::Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = crate::read_bytes(path)?;
        Self::from_bytes(resources, &path.display().to_string(), bytes)
    }

    /// Reads the bytes of such a file. Errors call it by `name`.
    pub fn from_bytes(
        resources: &Resources,
        name: &str,
        bytes: impl Into<Cow<'static, [u8]>>,
    ) -> Result<Self> {
        let bytes = bytes.into();
        let FontRef { offset, key, .. } =
            check(&bytes).map_err(|cause| Error::file(name.as_ref(), cause))?;
        let mut cache = FontCache {
            shaper: ShapeContext::new(),
            layout: Layout::default(),
            glyphs: Glyphs::new(resources),
            placed: Vec::new(),
            account: resources.memory_account(),
            file_bytes: if let Cow::Owned(bytes) = &bytes { bytes.capacity() } else { 0 },
        };
        cache.count_memory();
        Ok(Self(Arc::new(Shared { bytes, offset, key, cache: Mutex::new(cache) })))
    }
}

impl Shared {
    pub fn font(&self) -> FontRef<'_> {
        FontRef { data: &self.bytes, offset: self.offset, key: self.key }
    }
}

/// A table that is missing or cut short would otherwise only make letters vanish.
fn check(bytes: &[u8]) -> Result<FontRef<'_>, &'static str> {
    if bytes.starts_with(b"wOF") {
        return Err("this is a web font (WOFF); convert it to .ttf");
    }
    let font = FontRef::from_index(bytes, 0).ok_or("this is not a TrueType or OpenType font")?;
    // A header of 12 bytes counts the tables. Each then has a tag, a checksum, a start and a length.
    let directory = bytes.get(font.offset as usize..).and_then(|it| it.split_first_chunk::<12>());
    let is_whole = directory.is_some_and(|(header, rest)| {
        let tables =
            rest.as_chunks::<16>().0.get(..usize::from(u16::from_be_bytes([header[4], header[5]])));
        let number =
            |table: &[u8; 16], n: usize| u64::from(u32::from_be_bytes(table.as_chunks().0[n]));
        tables.is_some_and(|all| {
            all.iter().all(|it| number(it, 2) + number(it, 3) <= bytes.len() as u64)
        })
    });
    if !is_whole {
        return Err("the font is cut off");
    }
    let has = |tag| font.table(swash::tag_from_bytes(tag)).is_some();
    if !has(b"cmap") || ![b"glyf", b"CFF ", b"CFF2"].into_iter().any(has) {
        return Err("the font has no outlines of letters");
    }
    Ok(font)
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} bytes)", self.0.bytes.len())
    }
}
