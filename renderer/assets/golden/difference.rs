//! Compares two pictures.

use std::fmt;

use glam::Vec4;

use crate::renderer::data::Image;
use crate::renderer::math::Size;

/// How far apart two pictures may be, and still match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tolerance {
    /// What drivers may differ by. Each pixel must be within 8 levels of a mix of two that the other
    /// picture has there or in the eight round it. So an edge may move by a pixel. One pixel in 2,000 may differ by more, in
    /// specks of up to four where both pictures have detail. On a plain ground, one pixel of a new colour is found.
    #[default]
    Drivers,
    /// Each channel of each pixel may differ by this many of its 255 levels. With 0, the pictures must be equal.
    Levels(u8),
}

impl Tolerance {
    /// The levels that [`Self::Drivers`] allows for rounding and filtering.
    const DRIVER_LEVELS: u8 = 8;
}

/// How two pictures differ, from [`Image::compare`]. Print it for a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageDifference {
    /// The two pictures' sizes.
    pub sizes: [Size; 2],
    /// How many pixels differ by more than the tolerance. One that only one picture has is among them.
    pub pixels: usize,
    /// The first of those, by rows.
    pub first: [u32; 2],
    /// The most levels that a channel of one of those differs by.
    pub max_levels: u8,
    /// Those pixels in red, over a pale copy of the first picture.
    pub picture: Image,
}

/// The most pixels that a speck has, within two of each of them.
const SPECK_PIXELS: usize = 4;
/// Specks may take one pixel in this many.
const SPECK_SHARE: usize = 2000;

impl Image {
    /// How this differs from `other`, or `None` if they match.
    pub fn compare(&self, other: &Self, tolerance: Tolerance) -> Option<ImageDifference> {
        let sizes @ [a, b] = [self.size(), other.size()];
        let size = Size::new(a.width.max(b.width), a.height.max(b.height));
        let places = || (0..size.height).flat_map(|y| (0..size.width).map(move |x| [x, y]));
        let differs = Vec::from_iter(places().map(|at| !self.matches_at(other, at, tolerance)));
        let differing = || places().zip(&differs).filter(|it| *it.1).map(|it| it.0);
        let (first, pixels) = (differing().next()?, differing().count());

        let is_speck = |at| {
            let near = round(at, 2).filter(|&[x, y]| x < size.width && y < size.height);
            let near =
                near.filter(|&[x, y]| differs[y as usize * size.width as usize + x as usize]);
            near.count() <= SPECK_PIXELS && self.has_detail(at) && other.has_detail(at)
        };
        let may_be_specks = tolerance == Tolerance::Drivers && pixels <= size.area() / SPECK_SHARE;
        if may_be_specks && differing().all(is_speck) {
            return None;
        }

        let levels = |[x, y]: [u32; 2]| Some(distance(self.pixel(x, y)?, other.pixel(x, y)?));
        let max_levels = differing().map(|at| levels(at).unwrap_or(255)).max()?;
        let bytes = places().zip(&differs).flat_map(|([x, y], &differs)| {
            let [r, g, b, _] = self.pixel(x, y).unwrap_or_default().map(u16::from);
            let pale = 160 + ((r + g + b) / 9) as u8;
            if differs { [255, 0, 0, 255] } else { [pale, pale, pale, 255] }
        });
        let picture =
            Self::new(size, Vec::from_iter(bytes)).expect("each side is that of an image");
        Some(ImageDifference { sizes, pixels, first, max_levels, picture })
    }

    fn matches_at(&self, other: &Self, at @ [x, y]: [u32; 2], tolerance: Tolerance) -> bool {
        match (self.pixel(x, y), other.pixel(x, y), tolerance) {
            (Some(ours), Some(theirs), Tolerance::Levels(most)) => distance(ours, theirs) <= most,
            (Some(ours), Some(theirs), Tolerance::Drivers) => {
                is_near(ours, theirs) || other.has_mix(at, ours) && self.has_mix(at, theirs)
            }
            (ours, theirs, _) => ours == theirs,
        }
    }

    fn neighbourhood(&self, at: [u32; 2]) -> impl Iterator<Item = [u8; 4]> {
        round(at, 1).filter_map(|[x, y]| self.pixel(x, y))
    }

    /// Whether a mix of two of a pixel and its neighbours is near that colour.
    fn has_mix(&self, at: [u32; 2], color: [u8; 4]) -> bool {
        let mut pairs =
            self.neighbourhood(at).flat_map(|a| self.neighbourhood(at).map(move |b| [a, b]));
        pairs.any(|pair| is_near(nearest_mix(pair, color), color))
    }

    fn has_detail(&self, at @ [x, y]: [u32; 2]) -> bool {
        self.pixel(x, y).is_some_and(|own| self.neighbourhood(at).any(|it| !is_near(it, own)))
    }
}

/// The square of places that reaches this far from one.
fn round([x, y]: [u32; 2], reach: u32) -> impl Iterator<Item = [u32; 2]> {
    let span = move |middle: u32| middle.saturating_sub(reach)..=middle + reach;
    span(y).flat_map(move |y| span(x).map(move |x| [x, y]))
}

fn is_near(a: [u8; 4], b: [u8; 4]) -> bool {
    distance(a, b) <= Tolerance::DRIVER_LEVELS
}

/// The colour between those two that is nearest to `color`.
fn nearest_mix(ends: [[u8; 4]; 2], color: [u8; 4]) -> [u8; 4] {
    let [a, b, color] = [ends[0], ends[1], color].map(|it| Vec4::from(it.map(f32::from)));
    let share = (color - a).dot(b - a) / (b - a).length_squared().max(1.0);
    a.lerp(b, share.clamp(0.0, 1.0)).round().to_array().map(|it| it as u8)
}

/// In the channel where they differ most.
fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).fold(0, |most, n| most.max(a[n].abs_diff(b[n])))
}

impl fmt::Display for ImageDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sizes: [a, b], pixels, first: [x, y], max_levels, .. } = self;
        match pixels {
            _ if a != b => write!(f, "the sizes are {a} and {b}, and {pixels} pixels differ"),
            1 => write!(f, "1 pixel differs, by {max_levels} levels, at {x},{y}"),
            _ => write!(
                f,
                "{pixels} pixels differ, by up to {max_levels} levels, the first at {x},{y}"
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picture(grey: impl Fn(u32, u32) -> u8) -> Image {
        let greys = (0..64).map(|n| grey(n % 8, n / 8));
        Image::new([8, 8], Vec::from_iter(greys.flat_map(|it| [it, it, it, 255]))).unwrap()
    }

    fn count(a: &Image, b: &Image, tolerance: Tolerance) -> usize {
        let [there, back] =
            [(a, b), (b, a)].map(|(a, b)| a.compare(b, tolerance).map_or(0, |it| it.pixels));
        assert_eq!(there, back);
        there
    }

    #[test]
    fn an_edge_may_move_by_one_pixel_and_no_more() {
        let edge_at = |edge| picture(move |x, _| if x < edge { 0 } else { 200 });
        assert_eq!(count(&edge_at(3), &edge_at(4), Tolerance::Drivers), 0);
        assert_eq!(count(&edge_at(3), &edge_at(5), Tolerance::Drivers), 16);
        assert_eq!(count(&edge_at(3), &edge_at(4), Tolerance::Levels(199)), 8);
        assert_eq!(count(&edge_at(3), &edge_at(4), Tolerance::Levels(200)), 0);
    }

    #[test]
    fn an_edge_may_be_smoothed_but_not_outlined() {
        let with_column = |color: [u8; 4]| {
            let row = [[0, 0, 0, 255], color, [255; 4]];
            Image::new([3, 1], row.concat()).unwrap()
        };
        let plain = with_column([255; 4]);
        assert_eq!(count(&plain, &with_column([90, 90, 90, 255]), Tolerance::Drivers), 0);
        assert_eq!(count(&plain, &with_column([255, 0, 0, 255]), Tolerance::Drivers), 1);
    }

    #[test]
    fn only_a_few_small_specks_among_detail_pass() {
        let with_red = |is_red: &dyn Fn(u32, u32) -> bool| {
            let pixels = (0..20_000).map(|n| (n % 200, n / 200)).flat_map(|(x, y)| {
                // Stripes on the left, and plain on the right.
                let grey = if x < 100 && x % 2 == 0 { 0 } else { 200 };
                if is_red(x, y) { [255, 0, 0, 255] } else { [grey, grey, grey, 255] }
            });
            Image::new([200, 100], Vec::from_iter(pixels)).unwrap()
        };
        let found = |is_red: &dyn Fn(u32, u32) -> bool| {
            count(&with_red(&|_, _| false), &with_red(is_red), Tolerance::Drivers)
        };
        assert_eq!(found(&|x, y| x / 2 == 5 && y / 2 == 5), 0);
        assert_eq!(found(&|x, y| x / 3 == 5 && y / 2 == 5), 6);
        assert_eq!(found(&|x, y| x == 150 && y == 50), 1);
        assert_eq!(found(&|x, y| x == 50 && y % 10 == 0), 0);
        assert_eq!(found(&|x, y| x == 50 && y % 5 == 0), 20);
    }

    #[test]
    fn one_missing_pixel_is_found_anywhere_and_drawn() {
        let blank = picture(|_, _| 100);
        for at @ [x, y] in [[0, 0], [7, 7], [3, 5]] {
            let dot = |grey| picture(move |x, y| if [x, y] == at { grey } else { 100 });
            assert_eq!(count(&blank, &dot(108), Tolerance::Drivers), 0);
            let found = blank.compare(&dot(109), Tolerance::Drivers).unwrap();
            assert_eq!(found.to_string(), format!("1 pixel differs, by 9 levels, at {x},{y}"));
            let red = found.picture.bytes().chunks(4).filter(|it| *it == [255, 0, 0, 255]);
            assert_eq!((red.count(), found.picture.pixel(x, y)), (1, Some([255, 0, 0, 255])));
        }
    }

    #[test]
    fn pixels_that_only_one_picture_has_differ() {
        let [wide, tall] = [[3, 1], [1, 3]].map(|size| Image::new(size, [0; 12]).unwrap());
        assert_eq!(count(&wide, &tall, Tolerance::Levels(255)), 4);
    }
}
