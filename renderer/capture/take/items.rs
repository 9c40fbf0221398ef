//! Adds draws and sprites to a capture: a view's from the snapshot, and a scene's as the render side has them.

use std::borrow::Cow;

use bytemuck::pod_read_unaligned;
use rustc_hash::FxHashMap;

use super::record::{FrameRecord, RecordedMaterial};
use super::record_views::numbers;
use super::writer::{CaptureWriter, NO_ROOM, RenderState, number, text};
use crate::renderer::capture::errors::error;
use crate::renderer::capture::format::{
    Draw, Geometry, Items, ObjectKey, Queue, Sprite, SpriteMaterial,
};
use crate::renderer::data::{Gradient, Outline, VertexLayout};
use crate::renderer::error::Result;
use crate::renderer::frame::{Objects, Transients};
use crate::renderer::records::{
    FrozenSprites, GpuInstance, InstanceRecord, Line, Quad, Shading, Shape, SpriteInstance,
};
use crate::renderer::resources::{ResourceKind, Source};

const CORRUPT: &str = "the GPU gave back a frozen queue that is corrupt";

/// The quad with no place among a frame's tables, and that place if it is an outline's.
fn split_outline(quad: Quad, shading: Shading) -> (Quad, Option<u16>) {
    let outline = Shape::table(quad.source).filter(|_| shading.flags & Shading::SHAPE != 0);
    (
        Quad { source: outline.map_or(quad.source, |_| Shape::with_table(quad.source, 0)), ..quad },
        outline,
    )
}

impl<S: RenderState> CaptureWriter<S> {
    pub(super) fn items(&mut self, frame: &FrameRecord, list: Objects) -> Result<Items> {
        let (FrameRecord { draws, transients, .. }, mut items) = (frame, Items::default());
        items.draws.reserve_exact(list.draws.len());
        for index in list.draws {
            let record = draws.records[index];
            let (call, effect) =
                (frame.call_of(record.mesh), draws.effects.slots[record.effect as usize]);
            let mesh = call.map_or(Some(record.mesh), |it| it.0).map(|it| it as usize);
            let slots = (mesh.and_then(|it| draws.meshes.slots.get(it).copied()), effect);
            let pipeline = self.pipeline(effect)?;
            let (layout, values) =
                (pipeline.layout, draws.values_of(index as u32, pipeline.per_draw_bytes()));
            let mut draw =
                self.draw(slots, draws.instance(index), values, draws.lines.of(index))?;
            let transient = mesh.and_then(|it| it.checked_sub(draws.meshes.slots.len()));
            draw.transient = transient.map(|it| Box::new(self.transient(transients, it, layout)));
            draw.call = call.map(|it| Box::new(it.1.clone()));
            if let Some(call) = &mut draw.call {
                self.number_slots(|each| call.each_reference(each))?;
            }
            items.draws.push(draw);
        }

        let mut materials = FxHashMap::default();
        items.sprites.reserve_exact(list.sprites.len());
        for index in list.sprites {
            let record = frame.sprites[index];
            let shared = frame.materials[record.material as usize];
            let (quad, outline) = split_outline(record.quad, shared.shading);
            let known = materials.get(&(record.material, outline)).copied();
            let material =
                known.map_or_else(|| self.material(shared, &frame.tables, outline), Ok)?;
            materials.insert((record.material, outline), material);
            items.sprites.push(self.sprite(
                quad,
                material,
                record.layer,
                frame.sprite_lines.of(index),
            ));
        }
        Ok(items)
    }

    pub(super) fn scene(&mut self, slot: u32) -> Result<u32> {
        let id = (ResourceKind::Scene, slot);
        if let Some(&known) = self.numbers.get(&id) {
            return Ok(known);
        }
        let Some(Source::Scene(source)) = self.source(id) else { return Err(error(NO_ROOM)) };
        let bytes = match self.state.backend() {
            _ if !source.sprites.is_empty() => Some(Cow::from(&source.sprites)),
            Some(it) => it
                .fetch_sprites(slot, source.layout.count * size_of::<SpriteInstance>())?
                .map(Cow::from),
            None => None,
        };
        // Those that the GPU does not have draw nothing.
        let sprites = bytes.map(|it| self.frozen_sprites(&source.layout, &it)).transpose()?;
        let mut items = Items { draws: Vec::new(), sprites: sprites.unwrap_or_default() };
        if !self.edits_scenes {
            items.draws = self.objects(slot, None)?.into_iter().map(|it| it.1).collect();
        }
        let queue = Queue { label: text(&source.label), items, is_scene: !source.is_frozen };
        Ok(number((&mut self.numbers, &mut self.contents.queues), id, || queue))
    }

    /// Those with these indices. Or all, in the order of their keys, so that a replay draws them in the same order.
    pub fn objects(&mut self, scene: u32, only: Option<&[u32]>) -> Result<Vec<(ObjectKey, Draw)>> {
        let source = self.source((ResourceKind::Scene, scene));
        let (Some(buckets), Some(Source::Scene(source))) = (self.state.objects(scene), source)
        else {
            return Ok(Vec::new());
        };
        let lines = source.lines.lock().clone();
        let all = buckets.all.iter().filter(|_| only.is_none()).flat_map(|it| it.1.objects());
        let positions =
            all.chain(only.into_iter().flatten().map(|&it| buckets.positions[it as usize]));
        let all = Vec::from_iter(positions.map(|position| {
            let (number, bucket) =
                (buckets.bucket_numbers[position as usize], buckets.bucket_at(position));
            let (key, mesh) = ([number, position - bucket.start], bucket.key.mesh);
            let line = lines[buckets.origins[position as usize].line as usize];
            (
                key,
                mesh,
                buckets.instances[position as usize],
                buckets.values_at(position).to_vec(),
                line,
            )
        }));
        let draws = all.into_iter().map(
            |(key, mesh, GpuInstance { instance, effect_slot }, values, line)| {
                Ok((key, self.draw((Some(mesh), effect_slot), instance, Some(&values), line)?))
            },
        );
        draws.collect()
    }

    fn frozen_sprites(&mut self, layout: &FrozenSprites, bytes: &[u8]) -> Result<Vec<Sprite>> {
        let mut sprites = Vec::with_capacity(layout.count);
        for (layer, run) in &layout.runs {
            let mut materials = FxHashMap::default();
            for index in run.sprites.clone().map(|it| it as usize) {
                let SpriteInstance { quad, shading } = nth(bytes, index);
                if !shading.is_within(layout.tables.len()) {
                    return Err(error(CORRUPT));
                }
                let texture = |n: usize, flag| {
                    run.textures[usize::from(shading.slots[n])]
                        .filter(|_| shading.flags & flag != 0)
                };
                let textures = [texture(0, Shading::TEXTURED), texture(1, Shading::MASKED)];
                let (quad, outline) = split_outline(quad, shading);
                let shared =
                    RecordedMaterial { textures, effect: run.effect, clip: run.clip, shading };
                let key = (bytemuck::cast::<_, [u16; 6]>(shading), outline);
                let material = materials
                    .get(&key)
                    .copied()
                    .map_or_else(|| self.material(shared, &layout.tables, outline), Ok)?;
                materials.insert(key, material);
                sprites.push(self.sprite(quad, material, *layer, layout.lines.of(index)));
            }
        }
        Ok(sprites)
    }

    fn draw(
        &mut self,
        (mesh, effect): (Option<u32>, u32),
        InstanceRecord { transform, tint }: InstanceRecord,
        values: Option<&[u8]>,
        line: Option<Line>,
    ) -> Result<Draw> {
        Ok(Draw {
            line: self.line(line),
            mesh: mesh.map(|mesh| self.mesh(mesh, effect)).transpose()?,
            transient: None,
            call: None,
            effect: self.effect(effect)?,
            // The sign of a zero may come from a basis that it shares.
            transform: transform.to_rows().map(|[x, y, z, at]| [x + 0.0, y + 0.0, z + 0.0, at]),
            tint,
            // To give none is to give zeros.
            values: values.filter(|it| it.iter().any(|&byte| byte != 0)).map(Into::into),
        })
    }

    fn transient(&mut self, all: &Transients, number: usize, layout: VertexLayout) -> Geometry {
        let (transient, mesh) = (&all.draws[number], all.draws[number].mesh);
        let vertices =
            &all.vertices[mesh.first_vertex as usize * layout.stride()..][..transient.bytes];
        let indices = all.indices[mesh.first_index as usize..][..mesh.index_count as usize].iter();
        let indices = Vec::from_iter(indices.flat_map(|index| index.to_le_bytes()));
        Geometry {
            vertex_type: self.vertex_type(layout),
            vertices: vertices.into(),
            indices: indices.into(),
        }
    }

    fn sprite(&mut self, quad: Quad, material: u32, layer: i32, line: Option<Line>) -> Sprite {
        let Quad { corner, edges, source, tint } = quad;
        Sprite { line: self.line(line), material, corner, edges, source, tint, layer }
    }

    /// `outline` is where that starts, from the shading's first table.
    fn material(
        &mut self,
        RecordedMaterial { textures, effect, clip, shading }: RecordedMaterial,
        tables: &[u8],
        outline: Option<u16>,
    ) -> Result<u32> {
        let [texture, mask] = textures.map(|slot| slot.map(|it| self.texture(it)).transpose());
        let has = |flag| shading.flags & flag != 0;
        let table = |n: usize| &tables[usize::from(shading.tables[n]) * Shading::TABLE_UNIT..];
        let mut stored = |start: Option<u16>, cut: fn(&[u8]) -> Option<&[u8]>| {
            let bytes =
                start.map(|it| tables.get(usize::from(it) * Shading::TABLE_UNIT..).and_then(cut));
            bytes.map(|it| it.map(|it| self.table(it)).ok_or_else(|| error(CORRUPT))).transpose()
        };
        let material = SpriteMaterial {
            is_shape: has(Shading::SHAPE),
            outline: stored(outline.map(|it| it.wrapping_add(shading.tables[0])), Outline::stored)?,
            gradient: stored(
                has(Shading::GRADIENT).then_some(shading.tables[1]),
                Gradient::stored,
            )?,
            texture: texture?,
            mask: mask?,
            palette: has(Shading::MASKED).then(|| self.table(&table(0)[..1024])),
            remap: has(Shading::REMAPPED).then(|| self.table(&table(1)[..256])),
            effect: effect.map(|slot| self.effect(slot)).transpose()?,
            clip: clip.map(numbers),
            additive: has(Shading::ADDITIVE),
            keep_brightness: has(Shading::KEEP_BRIGHTNESS),
        };
        let key = rmp_serde::to_vec(&material).map_err(error)?;
        Ok(number((&mut self.materials, &mut self.contents.materials), key, || material))
    }
}

fn nth<T: bytemuck::Pod>(bytes: &[u8], index: usize) -> T {
    pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()])
}
