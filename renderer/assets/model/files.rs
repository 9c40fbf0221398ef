//! The files that a model names: on disk, or from the caller.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::renderer::assets::file;
use crate::renderer::assets::resolver::{Content, Found, NotResolved, Resolver};
use crate::renderer::error::{Error, Result};

pub(super) enum Files<'a> {
    OnDisk(Resolver),
    Given {
        find: &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>,
        /// What it has answered.
        known: FxHashMap<PathBuf, Result<Vec<u8>, String>>,
    },
}

impl<'a> Files<'a> {
    pub fn given(find: &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>) -> Self {
        Self::Given { find, known: FxHashMap::default() }
    }

    /// The file that the file at `from` means by `name`.
    pub fn find(
        &mut self,
        from: &Path,
        name: &str,
        content: Content,
    ) -> Result<Found, NotResolved> {
        let (find, known) = match self {
            Self::OnDisk(resolver) => return resolver.find(from, name, content),
            Self::Given { find, known } => (find, known),
        };
        let missing = |path: &str, cause: &str| NotResolved::Missing {
            path: path.into(),
            cause: cause.into(),
        };
        let path = beside(&from.to_string_lossy(), name);
        let path = path.ok_or_else(|| {
            missing(name, "it is above the folder that the model's name starts in")
        })?;
        match known
            .entry(path.clone().into())
            .or_insert_with(|| find(&path).map_err(|it| it.to_string()))
        {
            Ok(_) => Ok(Found { path: path.into(), guess: None }),
            Err(cause) => Err(missing(&path, cause)),
        }
    }

    /// The bytes of one that has been found, if they are in memory.
    pub fn in_memory(&self, path: &Path) -> Option<&[u8]> {
        let Self::Given { known, .. } = self else { return None };
        known.get(path)?.as_deref().ok()
    }

    /// The same for each way to name one file.
    pub fn identity(&self, path: &Path) -> PathBuf {
        let real = matches!(self, Self::OnDisk(_)).then(|| path.canonicalize().ok()).flatten();
        real.unwrap_or_else(|| path.into())
    }

    pub fn length(&self, path: &Path) -> io::Result<u64> {
        self.in_memory(path).map_or_else(|| Ok(path.metadata()?.len()), |it| Ok(it.len() as u64))
    }

    pub fn read(&self, path: &Path, limit: usize) -> Result<Vec<u8>> {
        match self.in_memory(path) {
            Some(bytes) if bytes.len() > limit => {
                Err(Error::file(path, format!("larger than the limit of {} MiB", limit >> 20)))
            }
            Some(bytes) => Ok(bytes.into()),
            None => file::read(path, limit),
        }
    }
}

/// The path of `name` from the folder of `from`, unless that leads above where `from` starts. An absolute name is
/// one on its author's disk, so only its last part counts.
fn beside(from: &str, name: &str) -> Option<String> {
    let [from, name] = [from, name].map(|it| it.replace('\\', "/"));
    let is_absolute = name.starts_with('/') || name.contains(':');
    let name = if is_absolute { name.rsplit(['/', ':']).next()? } else { &name };
    let mut parts = Vec::from_iter(from.split('/'));
    parts.pop();
    for part in name.split('/').filter(|it| !["", "."].contains(it)) {
        match part {
            ".." => _ = parts.pop().filter(|it| !["", ".", ".."].contains(it))?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_made_plain_and_never_leads_above_the_start() {
        for (from, name, expected) in [
            ("a.gltf", "./b.png", Some("b.png")),
            ("m/n/a.gltf", "..\\t//b.png", Some("m/t/b.png")),
            ("m/a.gltf", "C:\\Users\\b.png", Some("m/b.png")),
            ("m/a.gltf", "/etc/b", Some("m/b")),
            ("m/a.gltf", "../../b.png", None),
            ("/a.gltf", "../b.png", None),
        ] {
            assert_eq!(beside(from, name).as_deref(), expected);
        }
    }
}
