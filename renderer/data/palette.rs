//! Palettes and remaps: the tables that recolour a sprite's mask.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::renderer::math::Color;

/// The 256 colours that a mask's indices stand for.
///
/// It is a plain value, and a draw takes it as it is at that moment. So it can change every frame,
/// as for moving water. A frame keeps one copy of it, however many sprites use it.
#[derive(Clone)]
pub struct Palette(pub(crate) Table<[u8; 4]>);

/// Changes a mask's indices before they are looked up in the palette, to give a sprite a team's
/// colours. An index that becomes 0 is not drawn. It is a plain value, as a [`Palette`] is.
#[derive(Clone)]
pub struct Remap(pub(crate) Table<u8>);

#[derive(Clone)]
pub(crate) struct Table<T> {
    pub entries: [T; 256],
    /// Tables with the same version have the same entries. It is never 0.
    pub version: u64,
}

/// For anything that a frame copies into its sprites' tables.
pub(super) fn new_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl<T: Copy> Table<T> {
    fn new(entries: [T; 256]) -> Self {
        Self { entries, version: new_version() }
    }

    fn edit(&mut self, change: impl FnOnce(&mut [T; 256])) {
        change(&mut self.entries);
        *self = Self::new(self.entries);
    }

    fn fill(&mut self, indices: RangeInclusive<u8>, values: impl Iterator<Item = T>) {
        self.edit(|entries| {
            indices.zip(values).for_each(|(at, new)| entries[usize::from(at)] = new)
        });
    }
}

impl Palette {
    /// The first 256 of these colours, and black for any that are missing. Their alpha is not used.
    pub fn new(colors: impl IntoIterator<Item = impl Into<Color>>) -> Self {
        let mut palette = Self(Table::new([[0, 0, 0, 255]; 256]));
        palette.replace(0..=255, colors);
        palette
    }

    /// The colour at an index.
    pub fn get(&self, index: u8) -> Color {
        Color::from_bytes(self.0.entries[usize::from(index)])
    }

    /// Gives these indices those colours, in order, for as long as both last.
    pub fn replace(
        &mut self,
        indices: RangeInclusive<u8>,
        colors: impl IntoIterator<Item = impl Into<Color>>,
    ) {
        self.0.fill(indices, colors.into_iter().map(|it| it.into().with_alpha(1.0).to_bytes()));
    }

    /// Moves the colours of these indices up by `steps`, round and round.
    pub fn cycle(&mut self, indices: RangeInclusive<u8>, steps: i32) {
        if !indices.is_empty() {
            self.0.edit(|entries| {
                let colors =
                    &mut entries[usize::from(*indices.start())..=usize::from(*indices.end())];
                colors.rotate_right(steps.rem_euclid(colors.len() as i32) as usize);
            });
        }
    }
}

impl Remap {
    /// One that changes nothing.
    pub fn new() -> Self {
        std::array::from_fn(|index| index as u8).into()
    }

    /// What an index becomes.
    pub fn get(&self, index: u8) -> u8 {
        self.0.entries[usize::from(index)]
    }

    /// Makes these indices become those, in order, for as long as both last.
    pub fn replace(&mut self, indices: RangeInclusive<u8>, with: impl IntoIterator<Item = u8>) {
        self.0.fill(indices, with.into_iter());
    }
}

impl From<[u8; 256]> for Remap {
    fn from(entries: [u8; 256]) -> Self {
        Self(Table::new(entries))
    }
}

impl Default for Remap {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! by_entries {
    ($($type:ident),+) => {$(
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.0.entries == other.0.entries
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.0.entries.hash(state);
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($type))
            }
        }
    )+};
}
by_entries!(Palette, Remap);
