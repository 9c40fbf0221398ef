//! Makes a capture of kept frames: it plays their changes onto a copy of the keyframe, and writes each frame down as it goes.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::Excerpt;
use super::keyframe::Keyframe;
use super::past_frame::PastFrame;
use crate::renderer::capture::format::{
    BufferAt, Capture, Draw, Edit, ObjectKey, StoredFrame, TextureAt,
};
use crate::renderer::capture::take::{CaptureWriter, Part, RenderState, Uses, parts_of};
use crate::renderer::capture::unpack::description;
use crate::renderer::error::Result;
use crate::renderer::records::{SceneEdit, Translation};
use crate::renderer::resources::{Change, ResourceId, ResourceKind, Source};

pub(super) fn capture(excerpt: Excerpt) -> Result<Capture> {
    let leaves = find_leaves(&excerpt);
    let Excerpt { device, keyframes, frames, lead_in } = excerpt;
    let mut writer = CaptureWriter::new(device, keyframes[&frames[0].number].copy());
    writer.edits_scenes = true;
    let (changed, moved, objects, edits) = <_>::default();
    let mut saver = Saver { writer, changed, moved, objects, edits };
    for ((number, frame), leaves) in frames.iter().enumerate().zip(leaves) {
        saver.advance(frame, keyframes.get(&frame.number));
        if number >= lead_in || !leaves.is_empty() {
            saver.add_frame(frame, &leaves)?;
            saver.writer.contents.lead_in += u32::from(number < lead_in);
        }
    }
    let mut contents = saver.writer.contents;
    contents.shorten_paths();
    Capture::last_of(Arc::new(contents))
}

/// For each frame, the targets and the buffers in which it leaves something that a later one uses.
fn find_leaves(Excerpt { keyframes, frames, lead_in, .. }: &Excerpt) -> Vec<Vec<ResourceId>> {
    let mut state = keyframes[&frames[0].number].copy();
    let uses = Vec::from_iter(frames.iter().map(|frame| {
        state.advance(frame, keyframes.get(&frame.number));
        frame.record.uses(&state)
    }));
    let (mut needed, mut all) = (FxHashSet::<Part>::default(), Vec::new());
    for (number, Uses { inherited, written, .. }) in uses.into_iter().enumerate().rev() {
        let mut leaves =
            Vec::from_iter(written.into_iter().filter(|it| needed.remove(it)).map(|it| it.0));
        leaves.sort_unstable();
        leaves.dedup();
        if number >= *lead_in || !leaves.is_empty() {
            needed.extend(inherited);
        }
        for change in &frames[number].changes.changes {
            if let Change::Set { slot, source } = change {
                needed.retain(|it| it.0 != (source.kind(), *slot));
            }
        }
        needed.retain(|_| !keyframes.contains_key(&frames[number].number));
        all.push(leaves);
    }
    all.reverse();
    all
}

struct Saver {
    writer: CaptureWriter<Keyframe>,
    /// The meshes, effects and scenes that are no longer as the file has them.
    changed: FxHashSet<ResourceId>,
    /// By a scene's slot, the objects that have only moved.
    moved: FxHashMap<u32, Vec<u32>>,
    /// Each scene's, by its number, as the file has them.
    objects: FxHashMap<u32, Vec<(ObjectKey, Draw)>>,
    /// For the next frame that is written.
    edits: Vec<Edit>,
}

impl Saver {
    fn advance(&mut self, frame: &PastFrame, keyframe: Option<&Arc<Keyframe>>) {
        frame.changes.changes.iter().for_each(|it| self.note(it, &frame.changes.constants));
        self.writer.state.advance(frame, keyframe);
        if keyframe.is_some() {
            // On a new device, what the GPU writes is new to the file too, and so is all that names it.
            let CaptureWriter { numbers, data_copies, state, .. } = &mut self.writer;
            numbers.retain(|&id, _| {
                id.0 != ResourceKind::Scene && parts_of(state.sources(), id).is_empty()
            });
            data_copies.retain(|&slot, _| numbers.contains_key(&(ResourceKind::Texture, slot)));
            self.changed.extend(numbers.keys().filter(|it| it.0 == ResourceKind::Effect));
        }
        self.changed.extend(
            self.writer.state.sort_scenes().into_iter().map(|it| (ResourceKind::Scene, it)),
        );
    }

    /// A resource that the file does not have yet needs no edit.
    fn note(&mut self, change: &Change, constants: &[u8]) {
        let CaptureWriter { numbers, data_copies, .. } = &mut self.writer;
        let mut write = |slot, offset: usize, bytes: &[u8]| {
            let to = numbers
                .get(&(ResourceKind::Buffer, slot))
                .map(|&buffer| BufferAt { buffer, offset: offset as u32 });
            self.edits.extend(to.map(|to| Edit::Buffer { to, bytes: bytes.into() }));
        };
        match *change {
            Change::Set { slot, ref source } => _ = self.changed.insert((source.kind(), slot)),
            Change::SetConstants { slot, .. } => {
                _ = self.changed.insert((ResourceKind::Effect, slot))
            }
            Change::EditScene { slot, ref bytes } => {
                let moved = self.moved.entry(slot).or_default();
                for (edit, values) in SceneEdit::read_all(&constants[bytes.clone()]) {
                    match edit.kind {
                        SceneEdit::MOVE => moved.push(edit.index),
                        SceneEdit::TRANSLATIONS => {
                            moved.extend(Translation::read_all(values).map(|it| it.index))
                        }
                        _ => _ = self.changed.insert((ResourceKind::Scene, slot)),
                    }
                }
            }
            Change::ReplaceMeshes(ref all) => {
                self.changed.extend(all.iter().map(|it| (ResourceKind::Mesh, it.0)))
            }
            Change::WriteBuffer { slot, offset, ref bytes } => {
                write(slot, offset, &constants[bytes.clone()])
            }
            Change::LoadBuffer { slot, offset, ref bytes } => write(slot, offset, bytes),
            Change::WriteTexture { slot, image: [level, layer], region: it, ref texels } => {
                let copies = numbers
                    .get(&(ResourceKind::Texture, slot))
                    .into_iter()
                    .chain(data_copies.get(&slot));
                self.edits.extend(copies.map(|&texture| Edit::Texture {
                    to: TextureAt { texture, region: (it.x, it.y, it.width, it.height) },
                    level,
                    layer,
                    texels: texels[..].into(),
                }));
            }
            Change::Drop(id @ (kind, slot)) => {
                match (kind, numbers.remove(&id)) {
                    (ResourceKind::Texture, _) => _ = data_copies.remove(&slot),
                    (ResourceKind::Scene, Some(number)) => _ = self.objects.remove(&number),
                    _ => {}
                }
                self.changed.remove(&id);
            }
            Change::PrepareEffect { .. } | Change::Trim { .. } | Change::Checkpoint(_) => {}
        }
    }

    fn add_frame(&mut self, past: &PastFrame, leaves: &[ResourceId]) -> Result<()> {
        let mut changed = Vec::from_iter(self.changed.extract_if(|it| it.0 != ResourceKind::Scene));
        changed.retain(|it| self.writer.numbers.contains_key(it));
        changed.sort_unstable();
        changed.into_iter().try_for_each(|id| self.edit_resource(id))?;
        let frame = self.writer.frame(&past.record)?;
        past.record.scenes.iter().try_for_each(|&slot| self.edit_scene(slot))?;
        self.fill_blank_targets(past);
        let numbers = |kind| {
            leaves
                .iter()
                .filter(move |it| it.0 == kind)
                .flat_map(|it| self.writer.numbers.get(it).copied())
        };
        let (leaves_textures, leaves_buffers) =
            (numbers(ResourceKind::Texture).collect(), numbers(ResourceKind::Buffer).collect());
        let edits = std::mem::take(&mut self.edits);
        self.writer.contents.frames.push(StoredFrame {
            edits,
            leaves_textures,
            leaves_buffers,
            ..frame
        });
        Ok(())
    }

    fn edit_resource(&mut self, id @ (_, slot): ResourceId) -> Result<()> {
        let number = self.writer.numbers[&id];
        let edit = match self.writer.state.sources().get(id) {
            Some(Source::Effect(_)) => {
                Edit::Effect { effect: number, new: self.writer.stored_effect(slot)?.into() }
            }
            Some(Source::Mesh(it)) => {
                let kind = (it.layout, it.topology);
                Edit::Mesh { mesh: number, new: self.writer.stored_mesh(slot, kind)?.into() }
            }
            _ => return Ok(()),
        };
        self.edits.push(edit);
        Ok(())
    }

    fn edit_scene(&mut self, slot: u32) -> Result<()> {
        let id = (ResourceKind::Scene, slot);
        let queue = self.writer.numbers[&id];
        let (has_changed, moved) = (self.changed.remove(&id), self.moved.remove(&slot));
        if let Some(known) = self.objects.get_mut(&queue).filter(|_| !has_changed) {
            let Some(mut moved) = moved.filter(|it| !it.is_empty()) else { return Ok(()) };
            moved.sort_unstable();
            moved.dedup();
            let changed = self.writer.objects(slot, Some(&moved))?;
            for (key, draw) in &changed {
                let place = known.binary_search_by_key(key, |it| it.0);
                place.into_iter().for_each(|it| known[it].1 = draw.clone());
            }
            self.edits.push(Edit::Objects { queue, changed, removed: Vec::new() });
            return Ok(());
        }
        let (new, mut changed, mut removed) =
            (self.writer.objects(slot, None)?, Vec::new(), Vec::new());
        let mut old = self.objects.remove(&queue).unwrap_or_default().into_iter().peekable();
        for (key, draw) in &new {
            removed.extend(std::iter::from_fn(|| old.next_if(|it| it.0 < *key)).map(|it| it.0));
            if old.next_if(|it| it.0 == *key).is_none_or(|it| !is_same(&it.1, draw)) {
                changed.push((*key, draw.clone()));
            }
        }
        removed.extend(old.map(|it| it.0));
        self.objects.insert(queue, new);
        self.edits.push(Edit::Objects { queue, changed, removed });
        Ok(())
    }

    /// A replay can put a target back only if it has texels. So a new one that a frame adds to gets those that it began with.
    fn fill_blank_targets(&mut self, past: &PastFrame) {
        let Uses { inherited, written, .. } = past.record.uses(&self.writer.state);
        for number in inherited
            .intersection(&written)
            .filter(|it| it.0.0 == ResourceKind::Texture)
            .flat_map(|it| self.writer.numbers.get(&it.0))
        {
            let texture = &mut self.writer.contents.textures[*number as usize];
            let shape = description(texture).shape;
            texture.texels.get_or_insert_with(|| {
                let mut texels = vec![0; shape.bytes()];
                let depths = if shape.format.is_depth() {
                    shape.size.area() * shape.layers() as usize
                } else {
                    0
                };
                texels
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .take(depths)
                    .for_each(|it| *it = 1_f32.to_le_bytes());
                texels.into()
            });
        }
    }
}

fn is_same(a: &Draw, b: &Draw) -> bool {
    let parts = |it: &Draw| {
        (it.line, it.mesh, it.effect, it.tint, it.transform.map(|row| row.map(f32::to_bits)))
    };
    parts(a) == parts(b) && a.values.as_deref() == b.values.as_deref()
}
