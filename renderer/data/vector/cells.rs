//! Sorts an outline's curves into a grid, so that a pixel visits only those near it.
//!
//! A pixel's coverage is the signed area between its left edge and each curve. Curves to the left of its cell add nothing.
//! Those to the right add only their height, which cancels along a chain, and leaves a few *steps*: a Y and a weight.

use super::curve::{Curve, x_at};
use crate::renderer::error::{ShapeError, limits};

/// Room for rounding, in cells.
const SLACK: f32 = 1.0 / 512.0;

/// Appends two words for each cell, by rows: where its list starts, and its numbers of curves and of steps. A list has each
/// curve's number, and then each step. `curves` are in units of cells.
pub(super) fn write_cells(
    curves: &[Curve],
    [columns, rows]: [usize; 2],
    words: &mut Vec<u32>,
) -> Result<(), ShapeError> {
    let mut by_row = vec![Vec::new(); rows];
    let mut entries = 0;
    for (&[start, _, end], number) in
        curves.iter().zip(0_u32..).filter(|(it, _)| it[0].y != it[2].y)
    {
        let crossed = start.y.min(end.y) as usize..(start.y.max(end.y).ceil() as usize).min(rows);
        entries += crossed.len();
        check_size(entries)?;
        by_row[crossed].iter_mut().for_each(|row| row.push(number));
    }

    let table = words.len();
    words.resize(table + 2 * columns * rows, 0);
    let (mut pending, mut active, mut steps) = (Vec::new(), Vec::new(), Vec::new());
    for (row, numbers) in by_row.into_iter().enumerate() {
        pending.clear();
        pending.extend(numbers.into_iter().map(|it| Piece::new(it, curves[it as usize], row)));
        pending.sort_by(|a, b| a.right.total_cmp(&b.right));
        active.clear();
        steps.clear();
        // From right to left, each piece enters the cells, and then leaves its steps behind.
        for column in (0..columns).rev() {
            active.extend(pending.drain(pending.partition_point(|it| it.right < column as f32)..));
            for Piece { ends, .. } in active.extract_if(.., |it| it.left >= (column + 1) as f32) {
                add_step(&mut steps, ends[0], -1.0);
                add_step(&mut steps, ends[1], 1.0);
            }
            if active.len().max(steps.len()) > limits::MAX_CROWDED_CURVES {
                return Err(ShapeError::TooIntricate);
            }
            let cell = [words.len() as u32, (active.len() | steps.len() << 16) as u32];
            words[table + 2 * (row * columns + column)..][..2].copy_from_slice(&cell);
            words.extend(active.iter().map(|it| it.number));
            words.extend(steps.iter().flat_map(|it| it.map(f32::to_bits)));
            check_size(words.len())?;
        }
    }
    Ok(())
}

fn check_size(words: usize) -> Result<(), ShapeError> {
    if 4 * words > limits::MAX_OUTLINE_BYTES { Err(ShapeError::TooIntricate) } else { Ok(()) }
}

/// The part of a curve within one row.
struct Piece {
    number: u32,
    /// The Y of its start and of its end.
    ends: [f32; 2],
    left: f32,
    right: f32,
}

impl Piece {
    fn new(number: u32, curve: Curve, row: usize) -> Self {
        let ends = [curve[0], curve[2]].map(|it| it.y.clamp(row as f32, (row + 1) as f32));
        let x = |end: usize| match curve[2 * end] {
            own if own.y == ends[end] => own.x,
            _ => x_at(curve, ends[end]),
        };
        Self { number, ends, left: x(0).min(x(1)) - SLACK, right: x(0).max(x(1)) + SLACK }
    }
}

/// `steps` are in the order of their Y.
fn add_step(steps: &mut Vec<[f32; 2]>, y: f32, weight: f32) {
    match steps.binary_search_by(|it| it[0].total_cmp(&y)) {
        Ok(at) if steps[at][1] == -weight => _ = steps.remove(at),
        Ok(at) => steps[at][1] += weight,
        Err(at) => steps.insert(at, [y, weight]),
    }
}
