//! A font: its files, and what it keeps from one text to the next.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::cache::Cache;
use super::face::Face;
use super::style::TextSpan;
use crate::{Error, MemoryAccount, Resources, Result};

/// A TrueType or OpenType font, for text of any size. Clones share it, and any thread may use it.
///
/// What it lacks comes from its [fallbacks](Self::with_fallback), and last from the [built-in font](Self::built_in).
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
    /// In the order that they are tried.
    pub faces: Vec<Face>,
    pub cache: Mutex<Cache>,
    resources: Resources,
    /// One for each file that was read into memory.
    files: Vec<Arc<MemoryAccount>>,
}

impl Font {
    /// DejaVu Sans, which has Latin, Greek, Cyrillic, Arabic and Hebrew letters, and many symbols.
    pub fn built_in(resources: &Resources) -> Self {
        Self::new(resources, vec![Face::built_in()], Vec::new())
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
        let (bytes, mut file) = (bytes.into(), resources.memory_account());
        file.set(if let Cow::Owned(bytes) = &bytes { bytes.capacity() } else { 0 });
        let face = Face::new(bytes).map_err(|cause| Error::file(name.as_ref(), cause))?;
        Ok(Self::new(resources, vec![face], vec![Arc::new(file)]))
    }

    /// A font that takes from `other` what this one and its fallbacks lack. Emoji come first from one that has colour.
    #[must_use]
    pub fn with_fallback(&self, other: &Self) -> Self {
        let (own, other) = (&*self.0, &*other.0);
        Self::new(
            &own.resources,
            [&own.faces[..], &other.faces].concat(),
            [&own.files[..], &other.files].concat(),
        )
    }

    fn new(resources: &Resources, faces: Vec<Face>, files: Vec<Arc<MemoryAccount>>) -> Self {
        let cache = Mutex::new(Cache::new(resources));
        Self(Arc::new(Shared { faces, cache, resources: resources.clone(), files }))
    }
}

impl<'a> TextSpan<'a> {
    /// Its font, such as the bold or the italic file of the text's own. What that lacks comes from the text's.
    pub fn font(self, font: &'a Font) -> Self {
        Self { faces: &font.0.faces, ..self }
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({} files)", self.0.faces.len())
    }
}
