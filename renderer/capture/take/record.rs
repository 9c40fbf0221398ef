//! A copy of a snapshot that holds no handle, so that it can be kept without keeping any resource alive.

use super::record_views::{RecordedView, call, sides};
use crate::renderer::capture::format::{Call, Screen};
use crate::renderer::frame::{DrawList, Snapshot, Transients};
use crate::renderer::math::Rect;
use crate::renderer::records::{Lines, Shading, SpriteRecord};

/// It names resources by their slots, even in those parts that have the file's types.
#[derive(Default)]
pub(crate) struct FrameRecord {
    pub screen: Screen,
    pub(super) data: Vec<u8>,
    pub(super) views: Vec<RecordedView>,
    pub draws: DrawList,
    pub(super) transients: Transients,
    /// Each with the number of its mesh among the draws', if it has one.
    pub(super) calls: Vec<(Option<u32>, Call)>,
    pub sprites: Vec<SpriteRecord>,
    pub(super) materials: Vec<RecordedMaterial>,
    pub(super) tables: Vec<u8>,
    pub(super) sprite_lines: Lines,
    pub scenes: Vec<u32>,
}

/// What sprites share.
#[derive(Clone, Copy)]
pub(super) struct RecordedMaterial {
    pub textures: [Option<u32>; 2],
    pub effect: Option<u32>,
    pub clip: Option<Rect>,
    pub shading: Shading,
}

fn refill<T>(array: &mut Vec<T>, new: impl Iterator<Item = T>) {
    array.clear();
    array.extend(new);
}

impl FrameRecord {
    /// It uses its storage again.
    pub fn copy_from(&mut self, snapshot: &Snapshot, samples: u32) {
        let Snapshot { draws, transients, calls, sprites, scenes, views, data, .. } = snapshot;
        self.screen = Screen {
            size: sides(snapshot.screen.size),
            samples,
            system_seconds: views[0].constants.system_seconds,
            simulation_seconds: views[0].constants.simulation_seconds,
        };
        self.data.clone_from(data);
        RecordedView::refill(&mut self.views, snapshot);
        self.draws.copy_without_handles(draws);
        self.transients.vertices.clone_from(&transients.vertices);
        self.transients.indices.clone_from(&transients.indices);
        self.transients.draws.clone_from(&transients.draws);
        refill(&mut self.calls, calls.iter().map(|it| (it.mesh, call(it))));
        self.sprites.clone_from(&sprites.records);
        let materials = sprites.materials.iter().map(|it| RecordedMaterial {
            textures: it.textures.each_ref().map(|it| Some(it.as_ref()?.slot())),
            effect: it.effect.as_ref().map(|it| it.slot()),
            clip: it.clip,
            shading: it.shading,
        });
        refill(&mut self.materials, materials);
        self.tables.clone_from(&sprites.tables);
        self.sprite_lines.copy_from(&sprites.lines);
        refill(&mut self.scenes, scenes.iter().map(|it| it.scene.slot()));
    }

    /// The call that a draw's mesh number stands for, if it does.
    pub(super) fn call_of(&self, mesh: u32) -> Option<&(Option<u32>, Call)> {
        let others = self.draws.meshes.slots.len() + self.transients.draws.len();
        self.calls.get((mesh as usize).checked_sub(others)?)
    }

    /// What it has taken from the heap.
    pub fn bytes(&self) -> usize {
        use crate::renderer::util::Collection;
        let arrays = [
            self.data.footprint(),
            self.views.footprint(),
            self.draws.footprint(),
            self.transients.footprint(),
            self.calls.footprint(),
            self.sprites.footprint(),
            self.materials.footprint(),
            self.tables.footprint(),
            self.sprite_lines.footprint(),
            self.scenes.footprint(),
        ];
        arrays.iter().map(|it| it.reserved).chain(self.views.iter().map(RecordedView::bytes)).sum()
    }
}
