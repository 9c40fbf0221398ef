//! Where a map's files come from: the disk, or the program itself.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::renderer::assets::file;
use crate::renderer::assets::resolver::{Content, Resolver, fold};

/// A cause, which is yet to be given the map's name.
pub(super) type Read<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(super) enum Files<'a> {
    /// With the map's path.
    Disk(Resolver, &'a Path),
    Embedded(&'a [(&'a str, &'a [u8])]),
}

impl<'a> Files<'a> {
    /// `name` is from the map's folder, or for embedded files from wherever their names start. Also gives the file's path.
    pub fn read(
        &mut self,
        name: &Path,
        limit: usize,
        warnings: &mut Vec<String>,
    ) -> Read<(PathBuf, Cow<'a, [u8]>)> {
        let text = name.to_string_lossy();
        match self {
            Self::Disk(resolver, map) => {
                let found = resolver.find(map, &text, Content::Parsed)?;
                warnings.extend(found.guess);
                let bytes = file::read(&found.path, limit)?;
                Ok((found.path, bytes.into()))
            }
            Self::Embedded(files) => {
                let found = files.iter().find(|it| parts(it.0) == parts(&text));
                let (name, bytes) = *found
                    .ok_or_else(|| format!("{text} is not among the files that were given"))?;
                Ok((name.into(), bytes.into()))
            }
        }
    }
}

/// The same for every spelling of one path.
pub(super) fn parts(path: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|it| !matches!(*it, "" | ".")) {
        if part != ".." || parts.pop_if(|it| it != "..").is_none() {
            parts.push(fold(part));
        }
    }
    parts
}
