//! Each frame in flight has its own copy of a table, so a change never touches one that the GPU is reading.
//! This notes the rows that each copy lacks.

use crate::renderer::pool::FRAMES_IN_FLIGHT;
use crate::renderer::util::{Collection, Footprint};

#[derive(Default)]
pub(super) struct StaleRows {
    /// For each row and each copy, whether it is in that copy's list.
    is_listed: Vec<[bool; FRAMES_IN_FLIGHT]>,
    lists: [Vec<u32>; FRAMES_IN_FLIGHT],
}

impl StaleRows {
    pub fn add(&mut self, row: usize) {
        self.is_listed.resize(self.is_listed.len().max(row + 1), Default::default());
        for (is_listed, list) in self.is_listed[row].iter_mut().zip(&mut self.lists) {
            list.extend((!std::mem::replace(is_listed, true)).then_some(row as u32));
        }
    }

    /// One more than the highest that was ever added.
    pub fn rows(&self) -> usize {
        self.is_listed.len()
    }

    /// The rows to write to a copy, which is taken to be up to date afterwards. A new one lacks them all.
    pub fn drain(&mut self, copy: usize, is_new: bool, mut write: impl FnMut(usize)) {
        for row in self.lists[copy].drain(..).map(|it| it as usize) {
            self.is_listed[row][copy] = false;
            if !is_new {
                write(row);
            }
        }
        (0..if is_new { self.is_listed.len() } else { 0 }).for_each(write);
    }

    pub fn footprint(&self) -> Footprint {
        self.is_listed.footprint() + self.lists.iter().map(Vec::footprint).sum()
    }
}
