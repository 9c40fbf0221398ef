//! Puts the frames of an Aseprite sheet back on their document's timeline.
//!
//! Tags and slices count the document's frames. A sheet may leave some out (Ignore Empty, one tag),
//! or hold each several times (Split Layers, Split Tags), or hold several documents. Only its
//! frames' names tell, which by default are `{title} ({layer}) #{tag} {frame}.{extension}`. Where
//! they do not, the frames count in the file's order.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tag::Tag;
use crate::renderer::data::{AtlasFrame, without_extension};

const SEPARATORS: [char; 7] = [' ', '_', '-', '/', '#', '.', ':'];
/// In a frame's name, a tag's name is looked for among this many last words.
const TAG_WORDS: usize = 8;

pub(super) struct Timeline<'a> {
    /// In the order of their documents.
    tracks: Vec<Track<'a>>,
    /// The tracks of each document, and the document of each tag if that can be told.
    documents: Vec<Range<usize>>,
    tag_documents: Option<Vec<usize>>,
    /// The documents that have frames which are named for a tag.
    named_in: FxHashMap<&'a str, Vec<usize>>,
    /// For each frame of the sheet, its number in its document.
    numbers: Vec<u32>,
}

/// The frames of one layer of one document, or of all its layers together.
#[derive(Default)]
struct Track<'a> {
    name: &'a str,
    by_number: BTreeMap<u32, usize>,
    /// Those that were exported for one tag.
    by_tag: FxHashMap<&'a str, Vec<usize>>,
}

/// The parts of a frame's name.
struct Name<'a> {
    track: &'a str,
    tag: Option<&'a Tag>,
    /// Whether a `#` comes before the tag.
    is_tag_marked: bool,
    number: u32,
    is_default_format: bool,
}

impl<'a> Timeline<'a> {
    pub fn new(frames: &'a [AtlasFrame], tags: &'a [Tag]) -> Self {
        let known = tags.iter().rev().map(|tag| (plain_words(&tag.name), tag)).collect();
        let names = frames.iter().map(|frame| Name::parse(&frame.name, &known));
        let last = tags.iter().map(|tag| tag.to.0).max();
        let by_name = names.collect::<Option<Vec<_>>>().and_then(|names| {
            let timeline = Self::by_name(&names, tags, first_number(&names, last));
            (!timeline.is_file_order(&names, last)).then_some(timeline)
        });
        by_name.unwrap_or_else(|| {
            let by_number = (0..).zip(0..frames.len()).collect();
            let numbers = (0..frames.len() as u32).collect();
            Self::of_tracks(vec![Track { by_number, ..Track::default() }], numbers, tags)
        })
    }

    /// Whether the tags count the sheet's frames after all. They do if the frames are numbered right
    /// through, or if the tags reach past the names' numbers and yet fit the sheet.
    fn is_file_order(&self, names: &[Name], last_tagged: Option<u32>) -> bool {
        let numbers = self.numbers.iter().copied();
        let has_layers = self.tracks.iter().any(|track| track.title_and_layer().1.is_some());
        let fits_sheet = |last: u32| match names.iter().all(|it| it.is_default_format) {
            true => last as usize + 1 == names.len(),
            false => (last as usize) < names.len(),
        };
        (!has_layers && numbers.clone().eq(0..names.len() as u32))
            || (numbers.max() < last_tagged && last_tagged.is_some_and(fits_sheet))
    }

    fn by_name(names: &[Name<'a>], tags: &[Tag], first: Option<u32>) -> Self {
        let (mut tracks, mut places) = (Vec::<Track>::new(), FxHashMap::default());
        let (mut numbers, mut next) = (Vec::new(), 0);
        let tag_name = |name: &Name<'a>| name.tag.map(|tag| &tag.name[..]);
        for run in names.chunk_by(|a, b| (a.track, tag_name(a)) == (b.track, tag_name(b))) {
            let place = *places.entry(run[0].track).or_insert(tracks.len());
            if place == tracks.len() {
                tracks.push(Track { name: run[0].track, ..Track::default() });
            }
            let (track, frames) = (&mut tracks[place], next..next + run.len());
            next = frames.end;

            // A run that is named for a tag counts from the tag's start, unless it is too long.
            let is_whole = |tag: &Tag| run.len() as u32 == tag.to.0 - tag.from.0 + 1;
            let is_part = |tag: &Tag| run.iter().all(|it| it.number <= tag.to.0 - tag.from.0);
            let is_split = run[0].is_tag_marked && run[0].number == 0;
            let tag = run[0].tag.filter(|tag| is_whole(tag) || is_part(tag) || is_split);
            if let Some(tag) = tag {
                track.by_tag.entry(&tag.name).or_insert_with(|| frames.clone().collect());
            }
            for ((name, frame), nth) in run.iter().zip(frames).zip(0..) {
                let number = match (tag, first) {
                    (Some(tag), _) => tag.from.0 + if is_whole(tag) { nth } else { name.number },
                    (None, Some(first)) => name.number.saturating_sub(first),
                    (None, None) => track.by_number.len() as u32,
                };
                track.by_number.entry(number).or_insert(frame);
                numbers.push(number);
            }
        }
        Self::of_tracks(tracks, numbers, tags)
    }

    fn of_tracks(tracks: Vec<Track<'a>>, numbers: Vec<u32>, tags: &[Tag]) -> Self {
        let mut documents = Vec::<Range<usize>>::new();
        for layers in tracks.chunk_by(|a, b| a.title_and_layer().0 == b.title_and_layer().0) {
            let start = documents.last().map_or(0, |it| it.end);
            documents.push(start..start + layers.len());
        }
        // A document's tags are listed by where they start, and the longer first.
        let follows = |a: &Tag, b: &Tag| (a.from.0, b.to.0) < (b.from.0, a.to.0);
        let groups = Vec::from_iter(tags.chunk_by(follows));
        let tag_documents = (groups.len() == documents.len())
            .then(|| groups.iter().enumerate().flat_map(|(n, it)| vec![n; it.len()]).collect());
        let mut named_in = FxHashMap::<_, Vec<_>>::default();
        for (document, layers) in documents.iter().enumerate() {
            for &tag in tracks[layers.clone()].iter().flat_map(|track| track.by_tag.keys()) {
                let found = named_in.entry(tag).or_default();
                found.extend((found.last() != Some(&document)).then_some(document));
            }
        }
        Self { tracks, documents, tag_documents, named_in, numbers }
    }

    /// The tracks that a tag applies to, given its place in the list. The file does not say whose a
    /// tag is, so where neither the names nor the list's order tell, it is every document's.
    pub fn tracks_of(&self, place: usize, tag: &Tag) -> Vec<usize> {
        let listed = self.tag_documents.as_ref().map(|it| it[place]);
        let documents = match (listed, self.named_in.get(&tag.name[..])) {
            (Some(listed), Some(named)) if named.binary_search(&listed).is_ok() => vec![listed],
            (_, Some(named)) => named.clone(),
            (Some(listed), None) => vec![listed],
            (None, None) => return (0..self.tracks.len()).collect(),
        };
        documents.into_iter().flat_map(|it| self.documents[it].clone()).collect()
    }

    /// Those of a tag's frames that the track has, from first to last.
    pub fn frames_of(&self, track: usize, tag: &Tag) -> Vec<usize> {
        let Track { by_number, by_tag, .. } = &self.tracks[track];
        let all = Vec::from_iter(by_number.range(tag.from.0..=tag.to.0).map(|(_, &it)| it));
        // In a name, an inner tag stands in for the one around it, whose own run is then short.
        by_tag.get(&tag.name[..]).filter(|own| own.len() >= all.len()).cloned().unwrap_or(all)
    }

    /// What tells a track from the others, if there are any: its layer, or its whole name.
    pub fn part_name(&self, track: usize) -> Option<&str> {
        let track = &self.tracks[track];
        let layer = track.title_and_layer().1.filter(|_| self.documents.len() == 1);
        layer.or((self.tracks.len() > 1).then_some(track.name)).filter(|it| !it.is_empty())
    }

    pub fn into_numbers(self) -> Vec<u32> {
        self.numbers
    }
}

/// The number that the names give to a document's first frame: 0 for `{frame}`, and 1 for
/// `{frame1}`. It is `None` if they count in some way of their own.
fn first_number(names: &[Name], last_tagged: Option<u32>) -> Option<u32> {
    let numbers = names.iter().map(|name| name.number);
    let (lowest, highest) = (numbers.clone().min()?, numbers.max()?);
    if lowest == 1 && last_tagged == Some(highest - 1) {
        return Some(1);
    }
    let is_partial = last_tagged.is_some_and(|last| last as usize >= names.len());
    (lowest == 0 || is_partial || names.iter().all(|name| name.is_default_format)).then_some(0)
}

impl Track<'_> {
    fn title_and_layer(&self) -> (&str, Option<&str>) {
        let parts = self.name.strip_suffix(')').and_then(|it| it.split_once(" ("));
        parts.map_or((self.name, None), |(title, layer)| (title, Some(layer)))
    }
}

impl<'a> Name<'a> {
    fn parse(name: &'a str, tags: &FxHashMap<String, &'a Tag>) -> Option<Self> {
        let stem = without_extension(name);
        let is_document = matches!(&name[stem.len()..], ".ase" | ".aseprite");
        let before = stem.trim_end_matches(|it: char| it.is_ascii_digit());
        // The default format has no number for a document or a tag of one frame.
        let (title, last) = split_tag(stem, tags);
        let is_only_frame = title.ends_with('#') && last.is_some_and(|tag| tag.from.0 == tag.to.0);
        let (words, number) = match stem[before.len()..].parse() {
            _ if is_document && is_only_frame => (stem, 0),
            Ok(number) => (before, number),
            Err(_) if is_document => (stem, 0),
            Err(_) => return None,
        };
        let (track, tag) = split_tag(words.trim_end_matches(SEPARATORS), tags);
        Some(Self {
            track: track.trim_end_matches(SEPARATORS),
            tag,
            is_tag_marked: track.ends_with('#'),
            number,
            is_default_format: is_document && (words == stem || words.ends_with(' ')),
        })
    }
}

/// Takes off the longest name of a tag that the words end with.
fn split_tag<'a>(words: &'a str, tags: &FxHashMap<String, &'a Tag>) -> (&'a str, Option<&'a Tag>) {
    let starts = words.rmatch_indices(SEPARATORS).map(|(at, _)| at + 1).take(TAG_WORDS).chain([0]);
    let starts = starts.filter(|&at| !words[at..].starts_with(SEPARATORS));
    let found = starts.filter_map(|at| Some((at, *tags.get(&plain_words(&words[at..]))?))).last();
    found.map_or((words, None), |(at, tag)| (&words[..at], Some(tag)))
}

/// The same for `cat #walk` and `cat:walk`, since frames and tags each have a format of their own.
fn plain_words(name: &str) -> String {
    Vec::from_iter(name.split(SEPARATORS).filter(|word| !word.is_empty())).join(" ")
}
