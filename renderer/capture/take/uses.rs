//! What a frame needs of that which earlier frames left in targets and buffers, and what it leaves there itself.

use rustc_hash::FxHashSet;

use super::record::FrameRecord;
use super::record_views::RecordedView;
use super::writer::RenderState;
use crate::renderer::capture::format::{Call, Pass, Settings};
use crate::renderer::data::Subresource;
use crate::renderer::frame::Objects;
use crate::renderer::resources::{ResourceId, ResourceKind, Source, SourceCache};
use crate::renderer::shader::SlotKind;

/// A buffer, or one level and layer of a whole target.
pub(crate) type Part = (ResourceId, [u32; 2]);

#[derive(Default)]
pub(crate) struct Uses {
    /// What it uses, or writes some of, before it has cleared all of it.
    pub inherited: FxHashSet<Part>,
    pub written: FxHashSet<Part>,
    cleared: FxHashSet<Part>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Clear,
}

/// Those of a resource that the GPU can write. Any other has none.
pub(crate) fn parts_of(sources: &SourceCache, id: ResourceId) -> Vec<Part> {
    let texture = match sources.get(id) {
        Some(Source::Buffer(_)) => return vec![(id, [0; 2])],
        Some(Source::Texture(it)) => it,
        _ => return Vec::new(),
    };
    let Subresource { root, level, layer } = texture.part_of.unwrap_or(Subresource::whole(id.1));
    let shape = match sources.get((id.0, root)) {
        Some(Source::Texture(it)) if it.shape.is_target => it.shape,
        _ => return Vec::new(),
    };
    let some = |one: Option<u32>, count: u32| one.map_or(0..count, |it| it..it + 1);
    // A generated mipmap stands for the level that it is made from.
    let level = level.map(|it| u32::from(it).min(shape.stored_levels - 1));
    let parts = some(level, shape.stored_levels).flat_map(|level| {
        let layers = some(layer.map(u32::from), shape.level(level).layers());
        layers.map(move |layer| ((id.0, root), [level, layer]))
    });
    parts.collect()
}

impl FrameRecord {
    pub fn uses(&self, state: &impl RenderState) -> Uses {
        let mut walk = Walk { record: self, sources: state.sources(), uses: Uses::default() };
        let mut passes = self.views.iter().flat_map(|view| {
            view.stored.passes.iter().flatten().map(move |pass| (&view.stored.settings, pass))
        });
        let of = |is_window| {
            self.views.iter().filter(move |it| it.stored.settings.is_window() == is_window)
        };
        let mut done = 0;
        for view in of(false).chain(of(true)) {
            let due = view.passes_before - std::mem::replace(&mut done, view.passes_before);
            passes.by_ref().take(due).for_each(|(settings, pass)| walk.pass(settings, pass));
            walk.view(view, state);
        }
        walk.uses
    }

    /// The slots of the textures that its views draw into and its copies write. This is quick enough for every frame.
    pub fn drawn_textures(&self) -> impl Iterator<Item = u32> {
        self.views.iter().flat_map(|view| {
            let copies = view.stored.passes.iter().flatten().filter_map(|pass| match *pass {
                Pass::CopyTexture { to, .. } => Some(to.texture),
                Pass::GenerateMipmaps { texture } => Some(texture),
                _ => None,
            });
            view.stored.settings.targets().chain(copies)
        })
    }
}

struct Walk<'a> {
    record: &'a FrameRecord,
    sources: &'a SourceCache,
    uses: Uses,
}

impl Walk<'_> {
    fn note(&mut self, id: ResourceId, access: Access) {
        let Uses { inherited, written, cleared } = &mut self.uses;
        for part in parts_of(self.sources, id) {
            cleared.extend((access == Access::Clear).then_some(part));
            inherited.extend((!cleared.contains(&part)).then_some(part));
            written.extend((access != Access::Read).then_some(part));
        }
    }

    fn texture(&mut self, slot: u32, access: Access) {
        self.note((ResourceKind::Texture, slot), access);
    }

    fn buffer(&mut self, slot: u32, access: Access) {
        self.note((ResourceKind::Buffer, slot), access);
    }

    fn pass(&mut self, settings: &Settings, pass: &Pass) {
        match *pass {
            Pass::Dispatch { effect, .. } => self.effect(effect, settings, true),
            Pass::DispatchIndirect { effect, workgroups } => {
                self.buffer(workgroups.buffer, Access::Read);
                self.effect(effect, settings, true);
            }
            Pass::CopyTexture { from, to, .. } => {
                self.texture(from.texture, Access::Read);
                let is_whole = matches!(
                    self.sources.get((ResourceKind::Texture, to.texture)),
                    Some(Source::Texture(it)) if it.shape.stored_levels == 1
                        && to.region == (0, 0, it.size().width, it.size().height)
                );
                self.texture(to.texture, if is_whole { Access::Clear } else { Access::Write });
            }
            Pass::GenerateMipmaps { texture } => self.texture(texture, Access::Write),
            Pass::CopyBuffer { from, to, .. } => {
                self.buffer(from.buffer, Access::Read);
                self.buffer(to.buffer, Access::Write);
            }
            Pass::FillBuffer { to, .. } => self.buffer(to.buffer, Access::Write),
        }
    }

    fn view(&mut self, view: &RecordedView, state: &impl RenderState) {
        let (record, settings) = (self.record, &view.stored.settings);
        for (index, target) in settings.targets().enumerate() {
            let is_cleared = view.cleared >> index & 1 == 1;
            self.texture(target, if is_cleared { Access::Clear } else { Access::Write });
        }
        let (mut effects, mut textures) = (FxHashSet::default(), FxHashSet::default());
        for Objects { draws, sprites, scenes } in view.drawn.iter().cloned() {
            for draw in &record.draws.records[draws] {
                effects.insert(record.draws.effects.slots[draw.effect as usize]);
                record.call_of(draw.mesh).into_iter().for_each(|it| self.call(&it.1));
            }
            for run in record.sprites[sprites].chunk_by(|a, b| a.material == b.material) {
                let material = &record.materials[run[0].material as usize];
                effects.extend(material.effect);
                textures.extend(material.textures.into_iter().flatten());
            }
            for &scene in &record.scenes[scenes] {
                effects.extend(state.objects(scene).into_iter().flat_map(|it| it.effect_slots()));
                if let Some(Source::Scene(it)) = self.sources.get((ResourceKind::Scene, scene)) {
                    effects.extend(it.layout.runs.iter().flat_map(|it| it.1.effect));
                    textures.extend(it.layout.runs.iter().flat_map(|it| it.1.textures).flatten());
                }
            }
        }
        let has_color = settings.target.is_some() || settings.depth_target.is_none();
        effects.into_iter().for_each(|it| self.effect(it, settings, has_color));
        let given = settings.slots.iter().flat_map(|it| it.texture);
        textures.into_iter().chain(given).for_each(|it| self.texture(it, Access::Read));
    }

    fn call(&mut self, call: &Call) {
        let fed = call.vertices.iter().chain(&call.indices).chain(&call.streams).copied();
        fed.chain(call.commands.map(|it| it.0.buffer)).for_each(|it| self.buffer(it, Access::Read));
    }

    fn effect(&mut self, slot: u32, view: &Settings, has_color: bool) {
        let Some(Source::Effect(effect)) = self.sources.get((ResourceKind::Effect, slot)) else {
            return;
        };
        for binding in &effect.bindings.slots {
            let (number, access) =
                (binding.used.slot, if binding.used.writes { Access::Write } else { Access::Read });
            let given = view.slots.iter().find(|it| it.number == number);
            match binding.resource.or(given.and_then(|it| it.texture.or(it.buffer))) {
                Some(it) if SlotKind::of(number) == SlotKind::Buffer => self.buffer(it, access),
                Some(it) if has_color || effect.pipeline.samples_for_depth(number) => {
                    self.texture(it, access)
                }
                _ => {}
            }
        }
    }
}
