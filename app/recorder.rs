//! `--record`: the run as an animated GIF, encoded on a thread of its own.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

use super::Context;
use crate::renderer::assets::file;
use crate::{Error, Frame, Image, Readback, Size};

/// In hundredths of a second. Browsers play anything shorter much slower.
const SHORTEST: f64 = 2.0;

pub(super) struct Recorder {
    /// Each picture, with its time. Closing it ends the file.
    pictures: Sender<(Readback<Image>, f64)>,
    encoder: JoinHandle<Result<(), Error>>,
    due: f64,
}

impl Recorder {
    pub fn start(path: &Path, size: Size) -> Self {
        let ((pictures, receiver), path) = (crossbeam_channel::unbounded(), path.to_owned());
        let encoder =
            thread::spawn(move || file::write_with(&path, |file| encode(file, size, &receiver)));
        Self { pictures, encoder, due: 0.0 }
    }

    /// Headless, every frame is kept, and the game waits for the encoder. A window cannot wait,
    /// and so leaves frames out.
    pub fn add(&mut self, ctx: &Context, frame: &mut Frame) {
        const BACKLOG: usize = 4;
        let now = 100.0 * ctx.clock.system_seconds();
        while ctx.is_headless() && self.pictures.len() >= BACKLOG && !self.encoder.is_finished() {
            thread::sleep(std::time::Duration::from_millis(1));
        }
        if ctx.is_headless() || ctx.quitting || now >= self.due && self.pictures.len() < BACKLOG {
            self.due = now.max(self.due + SHORTEST);
            self.pictures.send((frame.screenshot(), now)).ok();
        }
    }

    /// Returns the thread that is writing the rest.
    pub fn finish(self) -> JoinHandle<Result<(), Error>> {
        self.encoder
    }
}

fn encode(
    file: &mut dyn Write,
    size: Size,
    pictures: &Receiver<(Readback<Image>, f64)>,
) -> io::Result<()> {
    let [width, height] = [size.width, size.height].map(|side| side as u16);
    let mut gif =
        gif::Encoder::new(BufWriter::new(file), width, height, &[]).map_err(io::Error::other)?;
    gif.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
    // One that went with a lost device is left out.
    let pictures =
        pictures.iter().filter_map(|(screenshot, time)| Some((screenshot.wait().ok()?, time)));
    let (mut pictures, mut shown) = (pictures.peekable(), Vec::new());
    while let Some((picture, began)) = pictures.next() {
        let mut frame = changes(&mut shown, &picture, size);
        let ended = pictures.peek().map_or(began, |&(_, time)| time);
        frame.delay = (ended.round() - began.round()).max(SHORTEST) as u16;
        gif.write_frame(&frame).map_err(io::Error::other)?;
    }
    if shown.is_empty() {
        return Err(io::Error::other("no frame was drawn"));
    }
    gif.into_inner().map_err(io::Error::other)?.flush()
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
