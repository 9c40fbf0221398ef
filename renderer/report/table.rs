//! Text in aligned columns.

use std::fmt;

use crate::renderer::error::printable;

/// A longer cell sticks out of its column, and does not widen every other row.
const MAX_WIDTH: usize = 120;

/// The first column is aligned left and the others, which hold numbers, right.
pub(crate) struct Table<const COLUMNS: usize>(Vec<[String; COLUMNS]>);

impl<const COLUMNS: usize> Table<COLUMNS> {
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        Self(vec![headings.map(String::from)])
    }

    pub fn row(&mut self, cells: [&dyn fmt::Display; COLUMNS]) -> &mut Self {
        self.0.push(cells.map(|cell| printable(cell).to_string()));
        self
    }
}

impl<const COLUMNS: usize> fmt::Display for Table<COLUMNS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: [usize; COLUMNS] = std::array::from_fn(|column| {
            let widths = self.0.iter().map(|row| row[column].chars().count());
            widths.filter(|&width| width <= MAX_WIDTH).max().unwrap_or(0)
        });
        for row in &self.0 {
            let mut line = format!("{:<1$}", row[0], widths[0]);
            for (cell, width) in row.iter().zip(widths).skip(1) {
                line += &format!("  {cell:>width$}");
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
