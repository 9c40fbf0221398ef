//! Which line of a program made each draw. Neighbours from one line share an entry.

use crate::renderer::util::footprint;
use std::panic::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Line {
    pub number: u32,
    pub file: &'static str,
}

#[derive(Debug, Default)]
pub(crate) struct Lines {
    /// The first item of each run, in order, and its line.
    runs: Vec<(u32, Option<Line>)>,
    /// The address of the last run's `Location`, so that going on with it takes one comparison.
    last: usize,
}
footprint!(Lines: runs);

impl Lines {
    /// Says that the items from this one on are the caller's.
    #[inline(always)]
    #[track_caller]
    pub fn note(&mut self, item: usize) {
        let at = Location::caller();
        if self.last != std::ptr::from_ref(at).addr() {
            self.set(item, Some(Line { number: at.line(), file: at.file() }));
            self.last = std::ptr::from_ref(at).addr();
        }
    }

    /// Says that the items from this one on are of this line.
    #[inline(never)]
    pub fn set(&mut self, item: usize, line: Option<Line>) {
        while self.runs.pop_if(|run| run.0 as usize >= item).is_some() {}
        if self.runs.last().and_then(|run| run.1) != line {
            self.runs.push((item as u32, line));
        }
        self.last = 0;
    }

    pub fn of(&self, item: usize) -> Option<Line> {
        self.runs[..self.runs.partition_point(|run| run.0 as usize <= item)].last()?.1
    }

    /// From `first` on, takes the lines of these items of another list.
    pub fn copy(&mut self, first: usize, other: &Self, items: impl Iterator<Item = usize>) {
        items.zip(first..).for_each(|(from, to)| self.set(to, other.of(from)));
    }

    #[cfg(feature = "capture")]
    pub fn copy_from(&mut self, other: &Self) {
        self.runs.clone_from(&other.runs);
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.last = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_takes_one_run_and_a_call_that_added_nothing_takes_none() {
        let (mut lines, first) = (Lines::default(), line!());
        (2..1000).for_each(|item| lines.note(item));
        lines.note(1000);
        lines.note(1000);
        let numbers = [1, 2, 999, 1000].map(|item| lines.of(item).map(|it| it.number - first));
        assert_eq!((numbers, lines.runs.len()), ([None, Some(1), Some(1), Some(3)], 2));
    }
}
