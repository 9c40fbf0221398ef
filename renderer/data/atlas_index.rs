//! An atlas's frames and animations, and finding them by name.

use rustc_hash::FxHashMap;

use crate::renderer::error::{Error, Result, SpriteError};
use crate::renderer::math::{Region, Size};

/// One sprite of an atlas, as its file was read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AtlasFrame {
    /// As the file spells it.
    pub name: String,
    /// Which of the [pictures](crate::AtlasData::pictures) holds it.
    pub picture: usize,
    /// As it lies in the picture.
    pub region: Region,
    /// Whether it lies there turned a quarter clockwise.
    pub rotated: bool,
    /// Its size before its empty edges were trimmed.
    pub size: Size,
    /// Where what is left belongs within that size, before any flip.
    pub trim: [i32; 2],
    /// Whether it is drawn mirrored from left to right, and from top to bottom.
    pub flip: [bool; 2],
    /// Its [pivot](crate::Sprite::pivot), in texels from its top left.
    pub pivot: Option<[f32; 2]>,
    /// How long an animation shows it.
    pub seconds: Option<f32>,
}

/// One animation of an atlas, as its file was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AtlasAnimation {
    /// What [`Atlas::animation`](crate::Atlas::animation) knows it by.
    pub name: String,
    /// Indices among the atlas's [frames](crate::AtlasData::frames), in the order that they play.
    pub frames: Vec<usize>,
    /// Whether it starts again, or stops on its last frame.
    pub loops: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct AtlasIndex {
    /// The atlas's, for errors.
    pub name: String,
    pub frames: Vec<AtlasFrame>,
    frames_by_name: FxHashMap<String, usize>,
    /// The frames in the order of their names, where those that start alike are neighbours.
    sorted: Vec<usize>,
    /// Those that the file defines.
    defined: Animations,
    /// Frames whose names differ only in a last number.
    sequences: Animations,
}

#[derive(Clone, Debug, Default)]
struct Animations {
    list: Vec<AtlasAnimation>,
    by_name: FxHashMap<String, usize>,
}

impl Animations {
    /// Of two with one name, the first counts.
    fn new(mut list: Vec<AtlasAnimation>) -> Self {
        let mut by_name = FxHashMap::default();
        list.retain(|animation| {
            let next = by_name.len();
            *by_name.entry(animation.name.clone()).or_insert(next) == next
        });
        Self { list, by_name }
    }

    fn get(&self, name: &str) -> Option<&AtlasAnimation> {
        self.by_name.get(name).map(|&n| &self.list[n])
    }
}

impl AtlasIndex {
    pub fn new(name: String, frames: Vec<AtlasFrame>) -> Self {
        // Later entries win, so the names as written go in last.
        let names = frames.iter().map(|frame| &frame.name[..]).enumerate().rev();
        let stems = names.clone().filter_map(|(n, name)| Some((n, name.rsplit_once('.')?.0)));
        let frames_by_name = stems.chain(names).map(|(n, name)| (name.into(), n)).collect();
        let mut sorted = Vec::from_iter(0..frames.len());
        sorted.sort_by_key(|&n| &frames[n].name);
        let sequences = Animations::new(sequences(&frames));
        Self { name, frames, frames_by_name, sorted, defined: Animations::default(), sequences }
    }

    pub fn define(&mut self, animations: Vec<AtlasAnimation>) {
        self.defined = Animations::new(animations);
    }

    pub fn frame(&self, name: &str) -> Result<usize> {
        self.frames_by_name.get(name).copied().ok_or_else(|| self.missing(name))
    }

    pub fn animations(&self) -> &[AtlasAnimation] {
        if self.defined.list.is_empty() { &self.sequences.list } else { &self.defined.list }
    }

    pub fn animation(&self, name: &str) -> Result<AtlasAnimation> {
        if let Some(known) = self.defined.get(name).or_else(|| self.sequences.get(name)) {
            return Ok(known.clone());
        }
        let rest = |n: usize| self.frames[n].name.strip_prefix(name);
        let first = self.sorted.partition_point(|&n| *self.frames[n].name < *name);
        let starting = self.sorted[first..].iter().copied().take_while(|&n| rest(n).is_some());
        let mut frames = Vec::from_iter(starting);
        let is_numbered = |&n: &usize| {
            let next = rest(n).and_then(|it| it.chars().find(|it| it.is_alphanumeric()));
            next.is_some_and(char::is_numeric)
        };
        if frames.iter().any(is_numbered) {
            frames.retain(is_numbered);
        }
        sort_naturally(&mut frames, &self.frames);
        match frames.is_empty() {
            true => Err(self.missing(name)),
            false => Ok(AtlasAnimation { name: name.into(), frames, loops: true }),
        }
    }

    fn missing(&self, name: &str) -> Error {
        Error::Sprite { name: self.name.clone(), cause: SpriteError::NoSuchName(name.into()) }
    }
}

fn sequences(frames: &[AtlasFrame]) -> Vec<AtlasAnimation> {
    let (mut list, mut indices) = (Vec::new(), FxHashMap::default());
    for (n, frame) in frames.iter().enumerate() {
        let Some(name) = sequence_name(&frame.name) else { continue };
        let index = *indices.entry(name).or_insert_with(|| {
            list.push(AtlasAnimation { name: name.into(), frames: Vec::new(), loops: true });
            list.len() - 1
        });
        list[index].frames.push(n);
    }
    list.iter_mut().for_each(|it| sort_naturally(&mut it.frames, frames));
    list
}

/// `walk`, for `walk_2.png`, `walk2b`, `walk (2)` or `walk2@2x`.
fn sequence_name(name: &str) -> Option<&str> {
    let stem = without_extension(name);
    let stem = stem.rsplit_once('@').filter(|it| it.1.ends_with('x')).map_or(stem, |it| it.0);
    let numbered = stem.trim_end_matches([')', ']']).trim_end_matches(char::is_alphabetic);
    let word = numbered.trim_end_matches(|it: char| it.is_ascii_digit());
    let name = word.trim_end_matches([' ', '_', '-', '.', '/', '#', '(', '[']);
    (word.len() < numbered.len() && !name.is_empty()).then_some(name)
}

/// The end of `walk.png` is an extension, and that of `walk.001` is not.
pub(crate) fn without_extension(name: &str) -> &str {
    let is_extension = |end: &str| end.chars().all(|it| it.is_ascii_alphabetic());
    name.rsplit_once('.').filter(|it| is_extension(it.1)).map_or(name, |it| it.0)
}

/// By name, with `walk_2` before `walk_10`.
pub(crate) fn sort_naturally(indices: &mut [usize], frames: &[AtlasFrame]) {
    indices.sort_by_cached_key(|&n| {
        let name = frames[n].name.as_bytes();
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let number = |run| str::from_utf8(run).ok().and_then(|it| it.parse::<u64>().ok());
        Vec::from_iter(runs.map(|run| number(run).ok_or(run)))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sequence_is_named_by_what_comes_before_the_last_number() {
        for name in ["walk2", "walk_02.png", "walk/2", "walk (2).png", "walk.002", "walk2b@2x.png"]
        {
            assert_eq!(sequence_name(name), Some("walk"), "{name}");
        }
        assert_eq!(sequence_name("hit2_0"), Some("hit2"));
        assert_eq!(["idle", "idle@2x.png", "7.png", "p1_jump"].map(sequence_name), [None; 4]);
    }
}
