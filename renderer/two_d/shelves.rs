//! Finds room for rectangles on a page, in rows. They need no gaps, since sprites never sample
//! past their own edges.

use crate::{Region, Size};

pub(super) struct ShelfPacker {
    side: u32,
    /// The free part of each row.
    rows: Vec<Region>,
    /// As much of the page as is taken, from its top left.
    pub used: Size,
}

impl ShelfPacker {
    pub fn new(side: u32) -> Self {
        Self { side, rows: Vec::new(), used: Size::default() }
    }

    /// In the lowest row that it fits and does not waste, or else in a new one.
    pub fn allocate(&mut self, size: Size) -> Option<Region> {
        let Size { width, height } = size;
        let has_new_row = width <= self.side && self.used.height + height <= self.side;
        let most = if has_new_row { height + height / 2 } else { u32::MAX };
        let rows = self.rows.iter().enumerate();
        let fitting =
            rows.filter(|(_, row)| row.width >= width && (height..=most).contains(&row.height));
        let row = match fitting.min_by_key(|(_, row)| row.height) {
            Some((number, _)) => &mut self.rows[number],
            None if has_new_row => {
                self.rows.push(Region::new(0, self.used.height as i32, self.side, height));
                self.used.height += height;
                self.rows.last_mut()?
            }
            None => return None,
        };
        let place = Region { width, height, ..*row };
        (row.x, row.width) = (row.x + width as i32, row.width - width);
        self.used.width = self.used.width.max(row.x as u32);
        Some(place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_never_overlap_and_fill_most_of_the_page() {
        let (mut shelves, mut rng) = (ShelfPacker::new(200), fastrand::Rng::with_seed(32));
        let places = Vec::from_iter(
            (0..600).filter_map(|_| shelves.allocate(Size::new(rng.u32(1..30), rng.u32(1..30)))),
        );
        for (n, &place) in places.iter().enumerate() {
            assert_eq!(place.intersection(shelves.used.into()), place);
            assert!(places[..n].iter().all(|other| other.intersection(place).size().is_empty()));
        }
        assert!(shelves.used.width.max(shelves.used.height) <= 200);
        assert!(places.iter().map(|it| it.size().area()).sum::<usize>() > 200 * 200 * 6 / 10);
    }
}
