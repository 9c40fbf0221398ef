//! [`Replay`]: any frame of a capture, ready to be drawn.

use super::earlier_frames::Seeker;
use super::format::Capture;
use super::replay::{Fit, FrameCalls};
use crate::renderer::error::Result;
use crate::renderer::frame::Frame;
use crate::renderer::math::Size;
use crate::renderer::resources::Resources;
use crate::renderer::util::debug_as;

/// A [`Capture`] that is ready to be drawn, as often as you like.
///
/// On the same driver, with the capture's size and [samples](Capture::samples), the picture is the
/// original's, byte for byte. At another size it is scaled to fit.
///
/// ```no_run
/// use twinframe::prelude::*;
/// use twinframe::{Capture, Replay};
///
/// let capture = Capture::load("bug.tfcap")?;
/// let mut renderer = Renderer::headless(capture.size(), Config::default().samples(capture.samples()))?;
/// let mut replay = Replay::new(renderer.resources(), &capture)?;
/// let mut frame = renderer.begin_frame()?;
/// replay.draw(&mut frame);
/// frame.submit()?;
/// # Ok::<(), twinframe::Error>(())
/// ```
pub struct Replay {
    resources: Resources,
    capture: Capture,
    calls: FrameCalls,
    /// Only a capture of several frames has one.
    seeker: Option<Box<Seeker>>,
}

debug_as!(Replay, |it| "Replay({})", it.capture.size());

impl Replay {
    /// Makes the capture's meshes, textures, buffers, effects, scenes and frozen queues.
    ///
    /// If its frame needs what earlier ones of the capture drew into a target or a buffer, those are drawn first, on a second
    /// device of the same GPU.
    pub fn new(resources: &Resources, capture: &Capture) -> Result<Self> {
        let (mut capture, mut seeker) = (capture.clone(), None);
        if let Some((file, place)) = capture.1.clone() {
            let config = resources.second_device();
            capture = seeker.insert(Box::new(Seeker::new(&file, config))).frame(place)?;
        }
        let calls = FrameCalls::new(resources, &capture, true, None)?;
        Ok(Self { resources: resources.clone(), capture, calls, seeker })
    }

    /// Goes to another of the capture's frames, from 0. It makes only the resources that differ.
    pub fn seek(&mut self, frame: usize) -> Result<()> {
        let place = self.capture.place_of(frame)?;
        if let Some(seeker) = self.seeker.as_mut().filter(|_| frame != self.capture.frame_number())
        {
            let capture = seeker.frame(place)?;
            self.calls = FrameCalls::new(&self.resources, &capture, true, Some(&self.calls))?;
            self.capture = capture;
        }
        Ok(())
    }

    /// The capture, standing for the frame that is drawn.
    pub fn capture(&self) -> &Capture {
        &self.capture
    }

    /// Fills a frame that has just been begun.
    ///
    /// Each call first gives targets and buffers the contents that earlier frames had left in them. After a
    /// [`Recovery`](crate::Recovery), make a new replay.
    pub fn draw(&mut self, frame: &mut Frame) {
        self.calls.draw(frame);
    }

    /// The capture's own pixel that a frame of this size shows at a position, unless that is in the bars round the picture.
    pub fn pixel_at(
        &self,
        position: impl Into<[f32; 2]>,
        size: impl Into<Size>,
    ) -> Option<[u32; 2]> {
        let (position, own) = (glam::Vec2::from(position.into()), self.capture.size());
        let point = Fit::new(own, size.into()).map_or(position, |it| it.undo(position));
        let is_inside = point.min_element() >= 0.0 && point.cmplt(own.to_vec2()).all();
        is_inside.then(|| point.as_uvec2().into())
    }
}
