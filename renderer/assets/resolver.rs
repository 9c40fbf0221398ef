//! Finds the files that a file names, for every format, and keeps them within its folder.
//!
//! A downloaded file must not be able to pull private bytes into a mesh, and from there into a
//! capture. So every name is followed through its links, and then held to a folder.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{file, text};
use crate::renderer::error::{Error, Result};

/// Finding a near name compares with a whole folder, so only this many misses get one.
const SUGGESTIONS: usize = 16;

/// What becomes of a named file, which decides how far away it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// Its bytes are taken as they are, as a glTF buffer's. It is in the first file's folder or below.
    #[cfg_attr(not(feature = "models"), expect(dead_code))]
    Raw,
    /// It must parse, as a picture or an MTL does. It may also be in the parent folder or below.
    Parsed,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub path: PathBuf,
    /// A warning to give, where the file is not the one that was named.
    pub guess: Option<String>,
}

/// Why a name leads to no file that may be read.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum NotResolved {
    #[error("{}: {cause}", path.display())]
    Missing { path: PathBuf, cause: String },
    #[error(
        "{name} is outside the folder {}. To allow it, name a wider root: `load_within` in a \
         program, or `--root FOLDER` in the tool",
        folder.display()
    )]
    Outside { name: String, folder: PathBuf },
    #[error("{0}: {1}")]
    Encoding(String, text::WrongEncoding),
}

/// Resolves the names in one file, and in the files that those lead to.
pub(crate) struct Resolver {
    /// The first file's folder, with no links in it.
    folder: PathBuf,
    /// The caller's wider root, likewise.
    root: Option<PathBuf>,
    /// The entries of each folder that was searched, by their [`fold`]ed names.
    listings: FxHashMap<PathBuf, FxHashMap<String, Option<OsString>>>,
    misses: usize,
}

impl Resolver {
    /// For the file at `path`. Whatever is in `root` or below is allowed too.
    pub fn new(path: &Path, root: Option<&Path>) -> Result<Self> {
        let real = |it: &Path| it.join(".").canonicalize().map_err(|error| Error::file(it, error));
        Ok(Self {
            folder: real(folder_of(path))?,
            root: root.map(real).transpose()?,
            listings: FxHashMap::default(),
            misses: 0,
        })
    }

    /// The file that the file at `from` means by `name`.
    ///
    /// Files made on other systems have backslashes, letters in another case, and accents as macOS
    /// stores them. An absolute path is usually one on its author's disk, so its last parts are tried
    /// beside `from`, the most parts first.
    pub fn find(
        &mut self,
        from: &Path,
        name: &str,
        content: Content,
    ) -> Result<Found, NotResolved> {
        let (folder, slashed) = (folder_of(from), name.replace('\\', "/"));
        let parts = Vec::from_iter(slashed.split('/').filter(|part| !part.is_empty()));
        let is_absolute = matches!(slashed.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);

        let written = Some(folder.join(name)).filter(|path| path.is_file());
        let named = written.or_else(|| (!is_absolute).then(|| self.walk(folder, &parts))?);
        if let Some(path) = named.clone().filter(|path| self.allows(path, content)) {
            return Ok(Found { path, guess: None });
        }
        for first in (0..parts.len()).filter(|_| is_absolute) {
            let beside = self.walk(folder, &parts[first..]);
            if let Some(path) = beside.filter(|path| self.allows(path, content)) {
                let guess = format!("{name} is an absolute path, so {} is used", path.display());
                return Ok(Found { path, guess: Some(guess) });
            }
        }
        if named.is_some() {
            let folder = self.root.as_deref().unwrap_or(self.bound(content)).into();
            return Err(NotResolved::Outside { name: name.into(), folder });
        }
        text::check(name).map_err(|cause| NotResolved::Encoding(name.into(), cause))?;

        let path = folder.join(if is_absolute { *parts.last().unwrap_or(&"") } else { &slashed });
        self.misses += 1;
        // A near name tells what a folder holds, so only a folder that may be read gives one.
        let nearest = path.ancestors().map(|it| it.join(".")).find(|it| it.exists());
        let suggest =
            self.misses <= SUGGESTIONS && nearest.is_some_and(|it| self.allows(&it, content));
        let cause = match path.exists() {
            true => "it is not a file".into(),
            false => file::not_found(&path, suggest),
        };
        Err(NotResolved::Missing { path: if is_absolute { name.into() } else { path }, cause })
    }

    fn bound(&self, content: Content) -> &Path {
        self.folder.parent().filter(|_| content == Content::Parsed).unwrap_or(&self.folder)
    }

    fn allows(&self, path: &Path, content: Content) -> bool {
        let mut folders = self.root.as_deref().into_iter().chain([self.bound(content)]);
        path.canonicalize().is_ok_and(|real| folders.any(|folder| real.starts_with(folder)))
    }

    /// The plain file at these parts below `folder`, each as it is written or else folded. A pipe or
    /// a device might never end.
    fn walk(&mut self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        let found = parts.iter().try_fold(folder.to_owned(), |path, part| {
            if path.join(part).exists() {
                return Some(path.join(part));
            }
            let listing = self.listings.entry(path.clone()).or_insert_with(|| {
                let mut names = Vec::from_iter(file::names_in(&path));
                // Of two names that fold alike, the same one wins on every system.
                names.sort();
                let mut listing = FxHashMap::default();
                for name in names {
                    let folded = fold(&name.to_string_lossy());
                    // Names in another encoding may look alike only because their letters are lost.
                    let is_ambiguous = listing.contains_key(&folded) && name.to_str().is_none();
                    listing.insert(folded, (!is_ambiguous).then_some(name));
                }
                listing
            });
            Some(path.join(listing.get(&fold(part))?.as_ref()?))
        });
        found.filter(|path| path.is_file())
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A name without the differences that Windows and macOS ignore: case, and how accents are composed.
pub(crate) fn fold(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}
