//! Aseprite's tags, which become animations, and its slices, which hold pivots.

use serde::Deserialize;

use super::parsed::{ParsedAtlas, Read};
use super::tag::Tag;
use super::timeline::Timeline;
use super::values::{Area, Point, Unsigned};
use crate::renderer::data::AtlasAnimation;
use crate::renderer::error::limits;

#[derive(Deserialize)]
pub(super) struct Slice {
    #[serde(default)]
    name: String,
    #[serde(default)]
    keys: Vec<SliceKey>,
}

/// It holds from its frame until the next key's.
#[derive(Deserialize)]
struct SliceKey {
    frame: Unsigned,
    bounds: Area,
    /// In pixels from the top left of the bounds.
    pivot: Option<Point>,
}

pub(super) fn read(tags: &[Tag], slices: &[Slice], file: &mut ParsedAtlas) -> Read<()> {
    if tags.is_empty() && slices.is_empty() {
        return Ok(());
    }
    if let Some(Tag { name, from, to, .. }) = tags.iter().find(|tag| tag.from.0 > tag.to.0) {
        return Err(
            format!("the tag \"{name}\" runs from frame {} back to {}", from.0, to.0).into()
        );
    }
    let timeline = Timeline::new(&file.frames, tags);

    // Tags overlap and repeat, so a small file can ask for any number of frames.
    let mut budget = limits::MAX_ANIMATION_FRAMES;
    for (place, tag) in tags.iter().enumerate() {
        let (first, tracks) = (file.animations.len(), timeline.tracks_of(place, tag));
        for track in tracks {
            let frames = timeline.frames_of(track, tag);
            let cost = frames.len().saturating_mul(tag.repeats().max(1) as usize).max(1);
            budget = budget.checked_sub(cost).ok_or_else(|| {
                format!("its tags play more than {} frames", limits::MAX_ANIMATION_FRAMES)
            })?;
            if frames.is_empty() {
                continue;
            }
            let animation = tag.animation(frames)?;
            if file.animations.len() == first {
                file.animations.push(animation.clone());
            }
            if let Some(part) = timeline.part_name(track) {
                let name = format!("{} ({part})", tag.name);
                file.animations.push(AtlasAnimation { name, ..animation });
            }
        }
        if file.animations.len() == first {
            let name = &tag.name;
            file.warnings
                .push(format!("the tag \"{name}\" is left out: none of its frames is here"));
        }
    }

    let numbers = timeline.into_numbers();
    if let Some(slice) = pivot_slice(slices, &mut file.warnings) {
        let mut keys = Vec::from_iter(&slice.keys);
        keys.sort_by_key(|key| key.frame.0);
        for (frame, number) in file.frames.iter_mut().zip(numbers) {
            let begun = &keys[..keys.partition_point(|key| key.frame.0 <= number)];
            frame.pivot = frame.pivot.or_else(|| begun.last()?.pivot());
        }
    }
    Ok(())
}

/// The slice whose pivot is the frames' own: one that is named for it, or else the first with one.
fn pivot_slice<'a>(slices: &'a [Slice], warnings: &mut Vec<String>) -> Option<&'a Slice> {
    let mut with_pivots = slices.iter().filter(|it| it.keys.iter().any(|key| key.pivot.is_some()));
    let is_named = |it: &&Slice| matches!(&*it.name.to_lowercase(), "pivot" | "origin");
    with_pivots.clone().find(is_named).or_else(|| {
        let first = with_pivots.next()?;
        warnings.extend(with_pivots.next().map(|_| {
            let name = &first.name;
            format!("several slices have pivots, and that of \"{name}\" is used; to choose, call one \"pivot\"")
        }));
        Some(first)
    })
}

impl SliceKey {
    /// On the canvas. A slice is hidden by empty bounds.
    fn pivot(&self) -> Option<[f32; 2]> {
        let bounds = Some(self.bounds.region()).filter(|it| !it.size().is_empty())?;
        Some((glam::IVec2::new(bounds.x, bounds.y).as_vec2() + self.pivot?.to_vec2()).into())
    }
}
