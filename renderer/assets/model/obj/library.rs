//! The MTL files of a model, and which of their materials a name means.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{Statement, numbers, statements, without_comment};
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::resolver::{Content, NotResolved, fold};
use crate::renderer::assets::text;
use crate::renderer::error::limits;

/// No colour that runs from 0 to 1 overshoots this far, so a higher channel is a byte.
pub(super) const BRIGHTEST_FRACTION: f32 = 16.0;

/// One `newmtl`, as it is written.
pub(super) struct Definition {
    pub file: Rc<Path>,
    /// Whether its file has diffuse colours from 0 to 255.
    pub has_byte_colors: bool,
    name: String,
    line: usize,
    /// Each statement's line and what follows its keyword, by that keyword in lower case.
    pub settings: FxHashMap<String, (usize, String)>,
}

#[derive(Default)]
pub(super) struct Library {
    pub definitions: Vec<Definition>,
    /// By name. `None` where materials that differ were decoded to one name.
    exact: FxHashMap<String, Option<usize>>,
    /// By [`loosely`] spelled name. `None` where several names are spelled so.
    loose: FxHashMap<String, Option<usize>>,
    /// The first one whose name is in another encoding.
    garbled: Option<usize>,
    /// Whether a file could not be read, which explains every unknown name.
    is_incomplete: bool,
}

impl Library {
    /// From the line and the rest of each `mtllib`. A file is read once, however it is named.
    pub fn load(statements: &[(usize, String)], builder: &mut Builder) -> Self {
        let mut library = Self::default();
        let (mut seen, mut read) = (FxHashSet::default(), FxHashSet::default());
        for (line, names) in statements.iter().filter(|(_, names)| seen.insert(names)) {
            for found in find(names, builder) {
                let loaded = found.map_err(Into::into).and_then(|path| {
                    if read.insert(builder.files.identity(&path)) {
                        library.read(&path, builder)
                    } else {
                        Ok(())
                    }
                });
                if let Err(cause) = loaded {
                    builder.warn(format_args!("line {line}: its materials are left out: {cause}"));
                    library.is_incomplete = true;
                }
            }
        }
        library
    }

    fn read(&mut self, path: &Path, builder: &Builder) -> Read<()> {
        let bytes = builder.files.read(path, limits::MAX_TEXT_BYTES)?;
        let (text, file) = (text::decode(&bytes), Rc::<Path>::from(path));
        let mut definitions = Vec::new();
        for Statement { line, keyword, rest } in statements(&text) {
            if keyword.eq_ignore_ascii_case("newmtl") {
                let (file, name, settings) = (file.clone(), rest.into(), FxHashMap::default());
                definitions.push(Definition { file, has_byte_colors: false, name, line, settings });
            } else if let Some(current) = definitions.last_mut() {
                current.settings.insert(keyword.to_lowercase(), (line, rest.into()));
            }
        }
        if definitions.is_empty() && text.contains('\0') {
            let cause = text::WrongEncoding;
            return Err(format!("{}: it is not MTL, or from line 1 {cause}", path.display()).into());
        }
        let diffuse =
            definitions.iter().filter_map(|it| numbers::<3>(&it.settings.get("kd")?.1).ok());
        let has_byte_colors =
            diffuse.flat_map(|(color, _)| color).any(|it| it > BRIGHTEST_FRACTION.into());
        definitions.into_iter().for_each(|it| self.add(Definition { has_byte_colors, ..it }));
        Ok(())
    }

    /// It replaces an earlier one of its name.
    fn add(&mut self, new: Definition) {
        let (index, is_garbled) = (self.definitions.len(), text::check(&new.name).is_err());
        self.garbled = self.garbled.or(is_garbled.then_some(index));
        let reserve = |entry: Entry<_, Option<usize>>| {
            let old = entry.or_insert(Some(index));
            let gives_way =
                |old: &Definition| old.name == new.name && (!is_garbled || old.is_like(&new));
            *old =
                old.filter(|&old| self.definitions.get(old).is_none_or(gives_way)).map(|_| index);
        };
        reserve(self.exact.entry(new.name.clone()));
        reserve(self.loose.entry(loosely(&new.name)));
        self.definitions.push(new);
    }

    /// The index of the definition that a `usemtl` on this line means.
    pub fn look_up(&self, name: &str, line: usize, builder: &mut Builder) -> Option<usize> {
        let found = self.exact.get(name).or_else(|| self.loose.get(&loosely(name)));
        if let Some(&Some(index)) = found {
            return Some(index);
        }
        let garbled =
            self.garbled.map(|index| &self.definitions[index]).filter(|_| !name.is_ascii());
        let cause = match (text::check(name), garbled) {
            _ if self.is_incomplete && found.is_none() => return None,
            (Err(cause), _) => format!("line {line}: the material \"{name}\" is left out: {cause}"),
            (Ok(_), Some(Definition { file, line, .. })) => {
                let (file, cause) = (file.display(), text::WrongEncoding);
                format!("there is no material \"{name}\": {file}: line {line}: {cause}")
            }
            (Ok(_), None) => format!("there is no material \"{name}\""),
        };
        builder.warn(cause);
        None
    }
}

impl Definition {
    fn is_like(&self, other: &Self) -> bool {
        let is_same = |(keyword, (_, rest)): (_, &(_, String))| {
            other.settings.get::<String>(keyword).is_some_and(|(_, theirs)| theirs == rest)
        };
        self.settings.len() == other.settings.len() && self.settings.iter().all(is_same)
    }
}

/// A name without a comment, quotes, letter case, or the way that its accents are stored.
fn loosely(name: &str) -> String {
    fold(without_comment(name).trim_matches('"'))
}

/// The files of one `mtllib`: one name with spaces in it, or else several.
fn find(names: &str, builder: &mut Builder) -> Vec<Result<PathBuf, NotResolved>> {
    let mut find =
        |name: &str| builder.find(builder.path(), name.trim_matches('"'), Content::Parsed);
    let (mut whole, plain) = (find(names), without_comment(names));
    if whole.is_err() && plain != names {
        whole = find(plain);
    }
    if whole.is_err() && plain.contains(char::is_whitespace) {
        let several = Vec::from_iter(plain.split_whitespace().map(find));
        if several.iter().any(Result::is_ok) {
            return several;
        }
    }
    vec![whole]
}
