//! Sprites that take turns.

use crate::{Error, Result, Sprite, SpriteError};

/// A run of sprites, each with its time. It keeps no clock, so one serves any number of things.
#[derive(Clone, Debug)]
pub struct Animation {
    /// Each with the time at which it ends.
    frames: Vec<(Sprite, f64)>,
    loops: bool,
}

impl Animation {
    /// One that loops through these sprites, each shown for its seconds.
    pub fn new(frames: impl IntoIterator<Item = (Sprite, f32)>) -> Result<Self> {
        Self::named("an animation", frames)
    }

    pub(super) fn named(
        name: &str,
        frames: impl IntoIterator<Item = (Sprite, f32)>,
    ) -> Result<Self> {
        let mut end = 0.0;
        let frames = frames.into_iter().map(|(sprite, seconds)| {
            end += f64::from(seconds);
            (seconds > 0.0 && seconds.is_finite()).then_some((sprite, end))
        });
        let frames = frames.collect::<Option<Vec<_>>>().filter(|frames| !frames.is_empty());
        Ok(Self {
            frames: frames.ok_or_else(|| Error::sprite(name, SpriteError::Animation))?,
            loops: true,
        })
    }

    /// Makes it stop on its last sprite instead.
    #[must_use]
    pub fn once(self) -> Self {
        Self { loops: false, ..self }
    }

    /// The seconds that it takes to play through.
    pub fn seconds(&self) -> f64 {
        self.frames[self.frames.len() - 1].1
    }

    /// The sprite that shows this long after its start.
    pub fn frame(&self, seconds: f64) -> &Sprite {
        self.frame_with_phase(seconds, 0)
    }

    /// The same for a thing that started `phase` sprites in, so that the tiles of a lake do not
    /// all ripple at once. Any number will do, such as a tile's `x + y`.
    pub fn frame_with_phase(&self, seconds: f64, phase: usize) -> &Sprite {
        // A step that ends just as a frame does must not fall short of it by rounding.
        const SLACK: f64 = 1e-6;
        let before = (phase % self.frames.len()).checked_sub(1);
        let time =
            seconds * (1.0 + SLACK / 10.0) + SLACK + before.map_or(0.0, |it| self.frames[it].1);
        let time = if self.loops { time.rem_euclid(self.seconds()) } else { time };
        let passed = self.frames.partition_point(|&(_, end)| end <= time);
        &self.frames[passed.min(self.frames.len() - 1)].0
    }
}
