//! Atlas files: the JSON of TexturePacker and Aseprite, and the XML of Kenney and Starling.
//!
//! Each format's reader gives a [`ParsedAtlas`]. This module finds the files that those name, and
//! joins them into one atlas.

mod aseprite;
mod folder;
mod json;
mod parsed;
mod tag;
mod timeline;
mod values;
mod xml;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use self::parsed::{Page, ParsedAtlas, Read};
use super::resolver::{Content, NotResolved, Resolver};
use super::{file, text};
use crate::renderer::data::{
    AtlasAnimation, AtlasData, AtlasFrame, AtlasIndex, SpriteData, sort_naturally,
};
use crate::renderer::error::{Error, Result, SpriteError, limits};

impl AtlasData {
    /// Reads TexturePacker's or Aseprite's JSON, or Starling's or Kenney's XML, and the files that
    /// it names. Those must be in its folder's parent or below. If its only picture is not there,
    /// it is the PNG of the atlas's own name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), None)
    }

    /// The same, where the files that it names may also be anywhere in the folder `root`.
    pub fn load_within(path: impl AsRef<Path>, root: impl AsRef<Path>) -> Result<Self> {
        load(path.as_ref(), Some(root.as_ref()))
    }
}

fn load(path: &Path, root: Option<&Path>) -> Result<AtlasData> {
    let first = describe(path)?;
    let scale = first.scale.unwrap_or(1.0);
    let mut loader = Loader::new(path, root)?;
    loader.add(path, first).map_err(|cause| Error::file(path, cause))?;
    while let Some(other) = loader.waiting.pop_front() {
        let described = describe(&other).map_err(|cause| Error::file(path, cause))?;
        loader.add(&other, described).map_err(|cause| Error::file(&other, cause))?;
    }

    let Loader { pages, pictures, mut frames, mut animations, lists, mut warnings, .. } = loader;
    if frames.is_empty() {
        return Err(Error::file(path, "it has no frames"));
    }
    drop_default_pivots(&mut frames);
    let mut index = AtlasIndex::new(path.display().to_string(), frames);
    let mut warn = |warning| warnings.push(format!("{}: {warning}", path.display()));
    let is_hidden =
        |&(n, it): &(usize, &AtlasFrame)| index.frame(&it.name).is_ok_and(|first| first != n);
    if let Some((_, frame)) = index.frames.iter().enumerate().find(is_hidden) {
        warn(format!("several frames are called \"{}\"; that name finds the first", frame.name));
    }
    animations.extend(listed_animations(lists, &index, &mut warn));
    index.define(animations);

    warnings.iter().for_each(|warning| log::warn!("{warning}"));
    // A picture has logged its own.
    warnings.extend(pages.iter().flat_map(|page| page.warnings.clone()));
    Ok(AtlasData { pages, pictures, index, scale, warnings })
}

fn describe(path: &Path) -> Result<ParsedAtlas> {
    let bytes = file::read(path, limits::MAX_TEXT_BYTES)?;
    let decoded = text::decode(&bytes);
    let read = match decoded.trim_start().chars().next() {
        Some('{') if decoded.contains("\"tiledversion\"") => {
            Err("this is Tiled's JSON; save the map as TMX".into())
        }
        Some('{') => json::read(&decoded),
        Some('<') => xml::read(decoded.trim_start()),
        _ => Err("this is not an atlas: it should be JSON or XML".into()),
    };
    // Another encoding may be what broke the syntax.
    let described = read.map_err(|cause| match text::check(&decoded) {
        Ok(_) => Error::file(path, cause),
        Err(encoding) => Error::file(path, format!("{cause}; also, {encoding}")),
    })?;
    let frames = described.frames.iter().map(|it| &it.name);
    let animations = described.animations.iter().map(|it| &it.name);
    for name in frames.chain(animations).chain(described.lists.iter().map(|it| &it.0)) {
        text::check(name).map_err(|cause| Error::file(path, format!("\"{name}\": {cause}")))?;
    }
    Ok(described)
}

/// Gathers the files of one atlas.
struct Loader {
    resolver: Resolver,
    /// The multipack's files that are still to be read, and all that have been met.
    waiting: VecDeque<PathBuf>,
    met: FxHashSet<PathBuf>,
    pages: Vec<SpriteData>,
    pictures: Vec<PathBuf>,
    pages_by_file: FxHashMap<PathBuf, usize>,
    frames: Vec<AtlasFrame>,
    animations: Vec<AtlasAnimation>,
    lists: Vec<(String, Vec<String>)>,
    warnings: Vec<String>,
}

impl Loader {
    fn new(path: &Path, root: Option<&Path>) -> Result<Self> {
        Ok(Self {
            resolver: Resolver::new(path, root)?,
            waiting: VecDeque::new(),
            met: FxHashSet::from_iter([identity(path)]),
            pages: Vec::new(),
            pictures: Vec::new(),
            pages_by_file: FxHashMap::default(),
            frames: Vec::new(),
            animations: Vec::new(),
            lists: Vec::new(),
            warnings: Vec::new(),
        })
    }

    fn add(&mut self, path: &Path, file: ParsedAtlas) -> Read<()> {
        file.warnings.iter().for_each(|warning| self.warn(path, warning));
        let pages = file.pages.iter().map(|page| self.page(path, page, file.pages.len() == 1));
        let pages = pages.collect::<Read<Vec<_>>>()?;

        let first = self.frames.len();
        for mut frame in file.frames {
            frame.picture = pages[frame.picture];
            let (region, picture) = (frame.region, self.pages[frame.picture].image.size());
            if region.intersection(picture.into()) != region {
                let cause = SpriteError::Outside { region, picture };
                return Err(format!("\"{}\": {cause}", frame.name).into());
            }
            self.frames.push(frame);
        }
        for mut animation in file.animations {
            animation.frames.iter_mut().for_each(|place| *place += first);
            self.animations.push(animation);
        }
        self.lists.extend(file.lists);
        for name in file.related {
            let other = self.find(path, &name)?;
            self.waiting.extend(self.met.insert(identity(&other)).then_some(other));
        }
        Ok(())
    }

    /// Reads a picture, unless it has been read, and gives its place.
    fn page(&mut self, from: &Path, page: &Page, is_alone: bool) -> Read<usize> {
        let path = self.picture(from, page.name.as_deref(), is_alone)?;
        let place = *self.pages_by_file.entry(identity(&path)).or_insert(self.pages.len());
        if place == self.pages.len() {
            let check_mask = |mask: &Path| {
                let name = mask.file_name().unwrap_or_default().to_string_lossy();
                let found = self.resolver.find(&path, &name, Content::Parsed);
                found.map(drop).map_err(|cause| Error::file(mask, cause))
            };
            let loaded = SpriteData::load_checked(&path, check_mask)?;
            self.pages.push(loaded);
            self.pictures.push(path.clone());
        }
        let size = self.pages[place].image.size();
        if let Some(stated) = page.size.filter(|&stated| stated != size) {
            self.warn(
                from,
                &format!("it is for a picture of {stated}, and {} is {size}", path.display()),
            );
        }
        Ok(place)
    }

    /// The name may be missing, or an atlas and its picture may have been renamed together.
    fn picture(&mut self, from: &Path, name: Option<&str>, is_alone: bool) -> Read<PathBuf> {
        let own = from.with_extension("png");
        let own = own.file_name().unwrap_or_default().to_string_lossy();
        let Some(name) = name.filter(|it| !it.is_empty()) else {
            return Ok(self.find(from, &own)?);
        };
        match self.find(from, name) {
            Err(error) if is_alone && !matches!(error, NotResolved::Outside { .. }) => {
                let path = self.find(from, &own).map_err(|_| error)?;
                self.warn(from, &format!("there is no {name}, so {own} is used"));
                Ok(path)
            }
            found => Ok(found?),
        }
    }

    fn find(&mut self, from: &Path, name: &str) -> Result<PathBuf, NotResolved> {
        let found = self.resolver.find(from, name, Content::Parsed)?;
        found.guess.iter().for_each(|guess| self.warn(from, guess));
        Ok(found.path)
    }

    fn warn(&mut self, path: &Path, warning: &str) {
        self.warnings.push(format!("{}: {warning}", path.display()));
    }
}

/// The same for every path to one file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Packers put every pivot at the centre unless they are told otherwise, and that means none.
fn drop_default_pivots(frames: &mut [AtlasFrame]) {
    let is_default = |frame: &AtlasFrame| {
        frame.pivot.is_none_or(|it| (frame.size.to_vec2() / 2.0).abs_diff_eq(it.into(), 0.01))
    };
    if frames.iter().all(is_default) {
        frames.iter_mut().for_each(|frame| frame.pivot = None);
    }
}

/// Each file of a multipack may list an animation whole, or only its own share of the frames.
fn listed_animations(
    lists: Vec<(String, Vec<String>)>,
    index: &AtlasIndex,
    warn: &mut impl FnMut(String),
) -> Vec<AtlasAnimation> {
    let (mut shares, mut places) = (Vec::<(&str, Vec<Vec<usize>>)>::new(), FxHashMap::default());
    for (name, frames) in &lists {
        let found = frames.iter().filter_map(|frame| {
            let missing =
                |_: &_| warn(format!("\"{name}\" leaves out \"{frame}\": no frame has that name"));
            index.frame(frame).inspect_err(missing).ok()
        });
        let place = *places.entry(name).or_insert(shares.len());
        shares.extend((place == shares.len()).then(|| (&name[..], Vec::new())));
        shares[place].1.push(found.collect());
    }
    let joined = shares.into_iter().map(|(name, mut shares)| {
        shares.dedup();
        let mut frames = shares.concat();
        if shares.len() > 1 {
            sort_naturally(&mut frames, &index.frames);
            frames.dedup();
        }
        AtlasAnimation { name: name.into(), frames, loops: true }
    });
    joined.filter(|it| !it.frames.is_empty()).collect()
}
