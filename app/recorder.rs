//! `--record`: the run as an animated GIF, encoded on a thread of its own.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

use super::Context;
use super::overwrite_check::{WAS_READ, unread};
use crate::renderer::assets::file;
use crate::{Error, Frame, Image, Readback, Size};

/// In hundredths of a second. Browsers play anything shorter much slower.
const SHORTEST: f64 = 2.0;

/// A frame on its way to the encoder. Times are in hundredths of a second.
struct Shot {
    picture: Readback<Image>,
    began: f64,
    /// How long it shows if it is the last. Any other shows until the next begins.
    length: f64,
}

pub(super) struct Recorder {
    /// Closing it ends the file.
    pictures: Sender<Shot>,
    encoder: JoinHandle<Result<(), Error>>,
    due: f64,
}

impl Recorder {
    pub fn start(path: &Path, size: Size) -> Self {
        let ((pictures, receiver), path) = (crossbeam_channel::unbounded(), path.to_owned());
        let encoder = thread::spawn(move || {
            file::write_with(&path, |file| {
                encode(file, size, &receiver)?;
                unread(&path).map(drop).map_err(|_| io::Error::other(WAS_READ))
            })
        });
        Self { pictures, encoder, due: 0.0 }
    }

    /// Headless, every frame is sent, and the game waits for the encoder. A window cannot wait,
    /// and so leaves frames out.
    pub fn add(&mut self, ctx: &Context, frame: &mut Frame) {
        const BACKLOG: usize = 4;
        let now = 100.0 * ctx.clock.system_seconds();
        while ctx.is_headless() && self.pictures.len() >= BACKLOG && !self.encoder.is_finished() {
            thread::sleep(std::time::Duration::from_millis(1));
        }
        if ctx.is_headless() || ctx.quitting || now >= self.due && self.pictures.len() < BACKLOG {
            self.due = now.max(self.due + SHORTEST);
            let step = 100.0 / ctx.clock.step_rate();
            let length = if ctx.is_headless() { step } else { SHORTEST };
            self.pictures.send(Shot { picture: frame.screenshot(), began: now, length }).ok();
        }
    }

    /// Returns the thread that is writing the rest.
    pub fn finish(self) -> JoinHandle<Result<(), Error>> {
        self.encoder
    }
}

fn encode(file: &mut dyn Write, size: Size, shots: &Receiver<Shot>) -> io::Result<()> {
    let [width, height] = [size.width, size.height].map(|side| side as u16);
    let mut gif =
        gif::Encoder::new(BufWriter::new(file), width, height, &[]).map_err(io::Error::other)?;
    gif.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    // One that went with a lost device is left out.
    let pictures =
        shots.iter().filter_map(|it| Some((it.picture.wait().ok()?, it.began, it.length)));
    let mut shown = Vec::new();
    for (picture, delay) in with_delays(pictures) {
        let frame = gif::Frame { delay, ..changes(&mut shown, &picture, size) };
        gif.write_frame(&frame).map_err(io::Error::other)?;
    }
    if shown.is_empty() {
        return Err(io::Error::other("no frame was drawn"));
    }
    gif.into_inner().map_err(io::Error::other)?.flush()
}

/// Gives pictures, each with its beginning and its [length](Shot::length), delays that add up to
/// the run's time. Where they come faster than a GIF can play, one gives way to the next.
fn with_delays<T>(pictures: impl Iterator<Item = (T, f64, f64)>) -> impl Iterator<Item = (T, u16)> {
    let (mut pictures, mut start, mut played) = (pictures.peekable(), None, 0.0);
    let mut ends = std::iter::from_fn(move || {
        let (picture, began, length) = pictures.next()?;
        let ended = pictures.peek().map_or(began + length, |&(_, next, _)| next);
        Some((picture, (ended - *start.get_or_insert(began)).round()))
    })
    .peekable();
    std::iter::from_fn(move || {
        let (mut picture, ended) = ends.next()?;
        let delay = f64::max(ended - played, SHORTEST);
        played += delay;
        while let Some((next, _)) = ends.next_if(|&(_, ended)| ended <= played) {
            picture = next;
        }
        Some((picture, delay as u16))
    })
}

/// The smallest rectangle that takes `shown` to the picture. After a resize that is cut, or padded.
fn changes(
    shown: &mut Vec<[u8; 4]>,
    picture: &Image,
    Size { width, height }: Size,
) -> gif::Frame<'static> {
    shown.resize(width as usize * height as usize, [0; 4]);
    let (mut first, mut last) = ([width - 1, height - 1], [0, 0]);
    for (pixel, number) in shown.iter_mut().zip(0..) {
        let (x, y) = (number % width, number / width);
        let new = picture.pixel(x, y).unwrap_or([0, 0, 0, 255]);
        if std::mem::replace(pixel, new) != new {
            (first, last) = ([first[0].min(x), first[1].min(y)], [last[0].max(x), last[1].max(y)]);
        }
    }
    let [left, top] = [0, 1].map(|axis| first[axis].min(last[axis]) as usize);
    let (columns, rows) = (left..last[0] as usize + 1, top..last[1] as usize + 1);
    let part = shown
        .chunks(width as usize)
        .skip(top)
        .take(rows.len())
        .flat_map(|row| &row[columns.clone()]);
    let mut part = Vec::from_iter(part.copied()).into_flattened();
    let mut frame =
        gif::Frame::from_rgba_speed(columns.len() as u16, rows.len() as u16, &mut part, 10);
    (frame.left, frame.top, frame.dispose) = (left as u16, top as u16, gif::DisposalMethod::Keep);
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_lasts_a_second_at_any_rate_and_ends_on_its_last_frame() {
        for rate in [1, 24, 30, 50, 60, 144, 1000] {
            let step = 100.0 / f64::from(rate);
            let pictures = (1..=rate).map(|frame| (frame, f64::from(frame) * step, step));
            let (frames, delays): (Vec<_>, Vec<_>) = with_delays(pictures).unzip();
            assert_eq!((frames.len() as i32, frames.last()), (rate.min(50), Some(&rate)));
            assert_eq!(delays.iter().sum::<u16>(), 100, "at {rate}");
            assert!(delays.iter().all(|&delay| delay >= 2));
        }
    }
}
