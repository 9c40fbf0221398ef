//! Which of a frame's resources another frame of the same file has made already.

use rustc_hash::{FxHashMap, FxHashSet};

use super::format::{Contents, Items, Version};
use super::references::List;

pub(super) struct Reuse<'a> {
    contents: &'a Contents,
    /// The other frame's, each with its place there.
    offered: FxHashMap<(List, Version), usize>,
    /// This frame's that were found among those.
    found: FxHashSet<(List, u32)>,
}

impl<'a> Reuse<'a> {
    /// With the other frame comes whether it is an earlier one.
    pub fn new(contents: &'a Contents, other: Option<(&Contents, bool)>) -> Self {
        let mut offered = FxHashMap::default();
        if let Some((other, is_earlier)) = other {
            for (list, versions) in List::ALL.into_iter().zip(&other.versions) {
                offered.extend(
                    versions.iter().zip(0..).map(|(&version, place)| ((list, version), place)),
                );
            }
            // The GPU's copy of these is not as the file has it, or is put back before each replay.
            for all in [other, contents] {
                for (list, number) in all.written() {
                    let is_blank =
                        list == List::Texture && all.textures[number as usize].texels.is_none();
                    if !is_blank {
                        offered.remove(&(list, all.versions[list as usize][number as usize]));
                    }
                }
            }
            offered.retain(|&(list, _), &mut place| {
                is_earlier || list != List::Texture || !other.textures[place].is_target
            });
        }
        Self { contents, offered, found: FxHashSet::default() }
    }

    /// Its place in the other frame. All that it names must have been asked about.
    pub fn find(&mut self, list: List, number: usize) -> Option<usize> {
        let version = self.contents.versions.get(list as usize)?.get(number)?;
        let place = *self.offered.get(&(list, *version))?;
        let has =
            |list, number: Option<u32>| number.is_none_or(|it| self.found.contains(&(list, it)));
        let has_parts = match list {
            List::Texture => has(list, self.contents.textures[number].part.map(|it| it.texture)),
            List::Effect => (self.contents.effects[number].slots.iter())
                .all(|it| has(List::Texture, it.texture) && has(List::Buffer, it.buffer)),
            _ => true,
        };
        self.found.extend(has_parts.then_some((list, number as u32)));
        has_parts.then_some(place)
    }

    pub fn has_all_of(&self, Items { draws, sprites }: &Items) -> bool {
        let has =
            |list, number: Option<u32>| number.is_none_or(|it| self.found.contains(&(list, it)));
        let mut materials = sprites.iter().map(|it| &self.contents.materials[it.material as usize]);
        draws.iter().all(|it| has(List::Mesh, it.mesh) && has(List::Effect, Some(it.effect)))
            && materials.all(|it| {
                has(List::Texture, it.texture)
                    && has(List::Texture, it.mask)
                    && has(List::Effect, it.effect)
            })
    }
}
