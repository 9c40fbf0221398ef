//! A file of several frames does not have what they draw into targets and buffers. Where a later frame needs that, the
//! earlier ones are drawn on a device of their own, and it is read back.

use std::sync::Arc;

use super::device::Device;
use super::format::{Capture, Contents};
use super::frames::Cursor;
use super::references::List;
use super::replay::{FrameCalls, snapshot_of};
use crate::renderer::data::Config;
use crate::renderer::error::Result;

/// Gives frames that stand alone. It is quickest going forwards.
pub(super) struct Seeker {
    file: Arc<Contents>,
    cursor: Cursor,
    /// The frames before this one have left what they leave.
    drawn: usize,
    /// With none, no frame is drawn.
    config: Option<Config>,
    /// The resources come first, so that they go before their device.
    gpu: Option<(Option<FrameCalls>, Device)>,
}

impl Seeker {
    pub fn new(file: &Arc<Contents>, config: Option<Config>) -> Self {
        Self { file: file.clone(), cursor: Cursor::new(file), drawn: 0, config, gpu: None }
    }

    pub fn frame(&mut self, place: usize) -> Result<Capture> {
        if place < self.cursor.place().max(self.drawn) {
            (self.cursor, self.drawn) = (Cursor::new(&self.file), 0);
        }
        while self.drawn < place {
            self.draw(self.drawn)?;
            self.drawn += 1;
        }
        self.cursor.capture(place)
    }

    fn draw(&mut self, place: usize) -> Result<()> {
        let frame = &self.file.frames[place];
        let textures = frame.leaves_textures.iter().map(|&it| (List::Texture, it));
        let leaves = Vec::from_iter(
            textures.chain(frame.leaves_buffers.iter().map(|&it| (List::Buffer, it))),
        );
        let Some(config) = self.config.as_ref().filter(|_| !leaves.is_empty()) else {
            return Ok(());
        };
        let (last, device) = match &mut self.gpu {
            Some(known) => known,
            none => none.insert((None, Device::open(config)?)),
        };
        let capture = self.cursor.capture(place)?;
        capture.size().check(device.backend.gpu().max_texture_size)?;
        let calls = FrameCalls::new(&device.resources, &capture, true, last.as_ref())?;
        let calls = last.insert(calls);
        let snapshot = snapshot_of(calls, &device.resources)?;
        device.apply_changes()?;
        device.backend.draw(&snapshot)?;
        device.backend.wait_idle()?;
        for (list, number) in leaves {
            let Some(own) = capture.0.versions[list as usize].iter().position(|it| it.0 == number)
            else {
                continue;
            };
            let bytes = match list {
                List::Texture => device.backend.fetch_texture(calls.all.textures[own].slot())?,
                _ => device.backend.fetch_program_buffer(
                    calls.all.buffers[own].slot(),
                    capture.0.buffers[own].bytes.len(),
                )?,
            };
            bytes.into_iter().for_each(|it| self.cursor.set_contents((list, number), it.into()));
        }
        device.host.take_validation_error().map_or(Ok(()), Err)
    }
}

impl Capture {
    /// Its frame, with all that earlier ones have left for it.
    pub(super) fn standing_alone(&self, config: &Config) -> Result<Self> {
        match &self.1 {
            Some((file, place)) => Seeker::new(file, Some(config.clone())).frame(*place),
            None => Ok(self.clone()),
        }
    }
}
