//! Reads a map and the files that it names.

use std::io::Cursor;
use std::path::Path;

use super::convert::convert;
use super::files::{Files, Read};
use super::screen::{Counts, Taken, screen};
use crate::renderer::assets::file;
use crate::renderer::assets::resolver::Resolver;
use crate::renderer::data::MapData;
use crate::renderer::error::{Error, Result, limits};

impl MapData {
    /// Reads a `.tmx` file, and the tile sets, templates and pictures that it names. Those must be in its folder's parent or
    /// below.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), None)
    }

    /// The same, where the files that it names may also be anywhere in the folder `root`.
    pub fn load_within(path: impl AsRef<Path>, root: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), Some(root.as_ref()))
    }

    /// The same for files that are in memory, as from `include_bytes!`. Each has its path, and the first is the map.
    pub fn decode(files: &[(&str, &[u8])]) -> Result<Self> {
        let &(name, bytes) =
            files.first().ok_or_else(|| Error::file("a map".as_ref(), "no file was given"))?;
        read(name.as_ref(), name.as_ref(), bytes, Files::Embedded(files))
    }
}

fn load(path: &Path, root: Option<&Path>) -> Result<MapData> {
    let bytes = file::read(path, limits::MAX_ASSET_BYTES)?;
    read(path, "the map".as_ref(), &bytes, Files::Disk(Resolver::new(path, root)?, path))
}

/// The crate knows the map as `known_as`, and names the other files from that one's folder.
fn read(path: &Path, known_as: &Path, bytes: &[u8], mut files: Files) -> Result<MapData> {
    let mut read = || -> Read<MapData> {
        let (mut taken, mut counts, mut warnings) =
            (Taken::default(), Counts::default(), Vec::new());
        let text = Some(screen(bytes, Some(&mut taken), &mut counts)?);
        let last = String::new();
        let mut loader = tiled::Loader::with_reader(Reader {
            text,
            files: &mut files,
            warnings: &mut warnings,
            counts,
            last,
        });
        let map = loader.load_tmx_map(known_as).map_err(|error| match error {
            tiled::Error::ResourceLoadingError { err, .. } => err.to_string(),
            other if loader.reader().last.is_empty() => other.to_string(),
            other => format!("{other} (in the map, or in {})", loader.reader().last),
        })?;
        convert(&map, taken, &mut files, warnings)
    };
    let mut map = read().map_err(|cause| Error::file(path, cause))?;
    map.name = path.display().to_string();
    for warning in &mut map.warnings {
        *warning = format!("{}: {warning}", path.display());
        log::warn!("{warning}");
    }
    Ok(map)
}

struct Reader<'a, 'b> {
    /// The map's own, which is asked for first.
    text: Option<String>,
    files: &'a mut Files<'b>,
    warnings: &'a mut Vec<String>,
    counts: Counts,
    /// The last file that was read.
    last: String,
}

impl tiled::ResourceReader for Reader<'_, '_> {
    type Resource = Cursor<String>;
    type Error = std::io::Error;

    fn read_from(&mut self, name: &Path) -> std::io::Result<Self::Resource> {
        let mut read = || -> Read<String> {
            if let Some(own) = self.text.take() {
                return Ok(own);
            }
            let (path, bytes) = self.files.read(name, limits::MAX_TEXT_BYTES, self.warnings)?;
            self.last = path.display().to_string();
            Ok(screen(&bytes, None, &mut self.counts)
                .map_err(|cause| format!("{}: {cause}", self.last))?)
        };
        read().map(Cursor::new).map_err(std::io::Error::other)
    }
}
