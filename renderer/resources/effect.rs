//! The changes that can be made to a live effect. Frames that are submitted already keep what they had.

use super::store::State;
use super::{Change, Effect, EffectData, Texture};
use crate::renderer::data::{Constants, EffectError, Error, Phase, Result, Shader, TextureError};

impl Effect {
    /// Replaces the constants with others of the same size. It is cheap enough for every frame.
    ///
    /// Each draw sees the value that was set before it. One that a frame sets only after the effect's
    /// draws serves them too, and so does one that another thread sets. Each value is a batch of its
    /// own, so for many that differ between draws, use [`Frame::draw_with`](crate::Frame::draw_with).
    pub fn set_constants(&self, constants: &(impl Constants + ?Sized)) -> Result<()> {
        let (slot, new) = (self.block().slot, constants.constant_bytes());
        let mut state = self.block().owner.lock();
        let had = state.effects[slot as usize].constants.len();
        if had != new.len() {
            let error = Error::from(EffectError::ConstantSize { had, given: new.len() });
            return Err(error.about(state.effects[slot as usize].label.clone()));
        }
        state.changes.admit(Change::SetConstants { slot, bytes: had }, new)?;
        let State { effects, journal, .. } = &mut *state;
        journal.note_constants(self, &effects[slot as usize].constants);
        effects[slot as usize].constants.copy_from_slice(new);
        Ok(())
    }

    /// Puts another texture in a slot, such as a target made anew after a resize.
    ///
    /// As with [constants](Self::set_constants), each draw sees the one that was set before it.
    pub fn set_texture(&self, slot: u32, texture: &Texture) -> Result<()> {
        let old = self.edit(|data| data.set_texture(slot, texture))?;
        let State { effects, journal, .. } = &mut *self.block().owner.lock();
        journal.note_texture(self, slot, old.texture_in(slot));
        // A material's constants say which maps it has.
        if old.constants != effects[self.block().slot as usize].constants {
            journal.note_constants(self, &old.constants);
        }
        Ok(())
    }

    /// Replaces the shaders. If they do not fit, the effect stays as it was.
    pub fn set_shaders(&self, vertex: Shader, fragment: Shader) -> Result<()> {
        self.edit(|data| {
            *data = data.clone().fragment_shader(fragment);
            data.state.vertex = vertex;
            match (self.value_bytes(), data.state.per_draw_bytes()) {
                (had, new) if had != new => Err(EffectError::ValueSize { had, new }.into()),
                _ => Ok(()),
            }
        })
        .map(drop)
    }

    /// Builds the pipeline for drawing into targets like this one, in format and samples, so that
    /// the first such frame does not wait for it. The window's is built when the effect is made.
    pub fn prepare_for(&self, target: &Texture) -> Result<()> {
        if !target.shape().is_target {
            return Err(Error::from(TextureError::NotTarget).about(target.label()));
        }
        let change = Change::PrepareEffect { slot: self.block().slot, target: target.shape() };
        self.block().owner.lock().changes.admit(change, &[])
    }

    #[cfg(feature = "glsl")]
    pub(super) fn shaders(&self) -> [Shader; 2] {
        let state = &self.block().owner.lock().effects[self.block().slot as usize].state;
        [state.vertex.clone(), state.fragment.clone()]
    }

    pub(crate) fn samples(&self, texture: &Texture) -> bool {
        self.block().owner.lock().effects[self.block().slot as usize].samples(texture)
    }

    pub(crate) fn phase(&self) -> Phase {
        self.block().owner.lock().effects[self.block().slot as usize].pipeline().phase()
    }

    /// The bytes of its `TF_PER_DRAW` inputs.
    #[inline]
    pub(crate) fn value_bytes(&self) -> usize {
        self.block().value_bytes.into()
    }

    /// Changes a copy, and keeps it if it passes the checks. Returns what it was.
    fn edit(&self, change: impl FnOnce(&mut EffectData) -> Result<()>) -> Result<EffectData> {
        let (owner, slot) = (&self.block().owner, self.block().slot);
        // Declared before the lock, so dropped after it: the last handle to a texture takes it too.
        let mut copy;
        let mut state = owner.lock();
        copy = state.effects[slot as usize].clone();
        let checked = change(&mut copy).and_then(|()| copy.check(owner));
        checked.map_err(|error| error.about(copy.label.clone()))?;
        state.changes.admit(Change::SetEffect { slot, setup: copy.setup() }, &[])?;
        std::mem::swap(&mut state.effects[slot as usize], &mut copy);
        Ok(copy)
    }
}
