//! Numbered 8-bit sprites, which true-colour files may override.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::packing::pack;
use crate::{Error, Resources, Result, Sprite, SpriteData, SpriteError};

/// What a [`SpriteSet`] is made from.
#[derive(Clone, Debug)]
pub struct SpriteSetData {
    name: String,
    sprites: BTreeMap<u32, SpriteData>,
    warnings: Vec<String>,
}

impl SpriteSetData {
    /// An empty set. `name` is its file's, such as `TRG1R.GRF`, and says where its overrides are.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), sprites: BTreeMap::new(), warnings: Vec::new() }
    }

    /// Adds a base sprite, such as one from [`SpriteData::indexed`], or replaces it.
    pub fn insert(&mut self, id: u32, sprite: SpriteData) {
        self.sprites.insert(id, sprite);
    }

    /// What was wrong with its overrides. Loading logs these too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

#[cfg(feature = "files")]
mod files {
    use std::path::Path;

    use super::*;

    impl SpriteSetData {
        /// Reads base sprites from a folder of indexed PNGs, each named `<id>.png`. The set has the
        /// folder's name.
        pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
            let folder = folder.as_ref();
            let named = |error| Error::io(folder, error);
            // `.` and `..` have no name of their own.
            let full =
                folder.file_name().map_or_else(|| folder.canonicalize(), |_| Ok(folder.into()));
            let mut set = Self::new(full.map_err(named)?.display().to_string());
            for (id, path) in numbered_files(folder).map_err(named)? {
                set.insert(id, SpriteData::load_indexed(path)?);
            }
            if set.sprites.is_empty() {
                return Err(Error::file(folder, "it holds no sprite named like 0.png"));
            }
            Ok(set)
        }

        /// Replaces each base sprite by `<sprites>/<set>/<id>.png` where there is one, with its
        /// offset and mask. `<set>` is the set's name in lower case, without its extension.
        ///
        /// One that cannot be read is left out, and one of another size is used. Both are
        /// [warnings](Self::warnings).
        #[must_use]
        pub fn with_overrides(mut self, sprites: impl AsRef<Path>) -> Self {
            let set = Path::new(&self.name)
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .to_lowercase();
            let folder = sprites.as_ref().join(set);
            let mut problems = Vec::new();
            let files = numbered_files(&folder).inspect_err(|error| {
                log::info!("no overrides from {}: {error}", folder.display());
                problems.extend(folder.exists().then(|| format!("{}: {error}", folder.display())));
            });
            for (id, path) in files.unwrap_or_default() {
                let Some(base) = self.sprites.get_mut(&id) else { continue };
                match SpriteData::load(&path) {
                    Ok(new) => {
                        let (size, wanted) = (new.image().size(), base.image().size());
                        if size != wanted {
                            problems.push(format!(
                                "{}: it is {size}, and its base sprite {wanted}",
                                path.display()
                            ));
                        }
                        self.warnings.extend_from_slice(new.warnings());
                        *base = new;
                    }
                    Err(error) => problems.push(format!("{error}; the base sprite is used")),
                }
            }
            problems.iter().for_each(|problem| log::warn!("{problem}"));
            self.warnings.extend(problems);
            self
        }
    }

    fn numbered_files(folder: &Path) -> std::io::Result<BTreeMap<u32, std::path::PathBuf>> {
        let mut paths: Vec<_> =
            folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
        // The last of `007.png`, `7.PNG` and `7.png` wins, on every system.
        paths.sort();
        let numbered = paths.into_iter().filter_map(|path| {
            let id =
                path.file_name()?.to_str()?.to_lowercase().strip_suffix(".png")?.parse().ok()?;
            Some((id, path))
        });
        Ok(numbered.collect())
    }
}

/// Sprites by number. They are packed into a few shared textures, so that they batch.
#[derive(Clone, Debug)]
pub struct SpriteSet {
    name: String,
    sprites: FxHashMap<u32, Sprite>,
}

impl SpriteSet {
    /// Packs the sprites and makes their textures.
    pub fn new(resources: &Resources, data: SpriteSetData) -> Result<Self> {
        let sprites = pack(resources, &data.name, data.sprites)?.into_iter().collect();
        Ok(Self { name: data.name, sprites })
    }

    /// The sprite with this number.
    #[inline]
    pub fn sprite(&self, id: u32) -> Result<&Sprite> {
        self.sprites
            .get(&id)
            .ok_or_else(|| Error::sprite(&self.name, SpriteError::NoSuchName(id.to_string())))
    }
}
