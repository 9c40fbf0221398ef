//! The calls that run compute shaders.

use super::{Frame, Targets, ViewSetup, Work, Workgroups};
use crate::renderer::error::DrawError;
use crate::renderer::resources::{Buffer, Effect, EffectKind, check_alignment};

impl Frame {
    /// Runs a [compute effect](crate::EffectData::compute) for so many workgroups in X, Y and Z.
    ///
    /// It comes after the dispatches, the copies and the draws into textures that were submitted before it, and
    /// before the rest. The window's views come last. What it writes, later passes see.
    #[track_caller]
    pub fn dispatch(&mut self, effect: &Effect, workgroups: [u32; 3]) {
        let checked = self.resources.gpu().check_workgroups(workgroups);
        let checked = checked.map_err(|error| DrawError::Unsupported(error.into()));
        self.add_dispatch(effect, checked.map(|()| Workgroups::Direct(workgroups)));
    }

    /// The same, with the three numbers read from a buffer when it runs, as `u32`s from the byte `offset` on.
    /// They cannot be checked: see [the manual](crate::DrawCall::indirect) of indirect draws.
    #[track_caller]
    pub fn dispatch_indirect(&mut self, effect: &Effect, buffer: &Buffer, offset: usize) {
        let checked = self.check_buffer(buffer).and_then(|()| {
            check_alignment("the offset of a command", offset, 4)?;
            buffer.check_range("the numbers of workgroups", offset as u64, 12)?;
            match self.writes(effect, buffer) {
                true => Err(DrawError::Call("its shader writes the buffer that it is read from")),
                false => Ok(Workgroups::Indirect(buffer.clone(), offset)),
            }
        });
        self.add_dispatch(effect, checked);
    }

    #[track_caller]
    fn add_dispatch(&mut self, effect: &Effect, groups: Result<Workgroups, DrawError>) {
        self.sync_effect_edits();
        let work = groups.and_then(|groups| {
            if effect.block().kind != EffectKind::Compute {
                return Err(DrawError::EffectKind);
            }
            // It may sample the view's own targets, since it runs outside the view.
            let setup = ViewSetup { targets: &Targets::default(), ..self.view_setup() };
            setup.check(effect, &self.resources)?;
            Ok(Work::Dispatch {
                effect: self.snapshot.draws.effects.find_or_insert(effect),
                groups,
            })
        });
        self.add_pass(work, || [None, effect.label()]);
    }
}
