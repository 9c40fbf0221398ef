//! Adds draws and sprites to a capture: a view's from the snapshot, and a scene's as the render side has them.

use std::borrow::Cow;

use bytemuck::pod_read_unaligned;
use rustc_hash::FxHashMap;

use super::resources::{CaptureWriter, number, numbers, text};
use crate::renderer::capture::errors::error;
use crate::renderer::capture::format::{Draw, Geometry, Items, Queue, Sprite, SpriteMaterial};
use crate::renderer::data::{Gradient, Outline};
use crate::renderer::error::Result;
use crate::renderer::frame::{Objects, Snapshot, Transients};
use crate::renderer::math::Rect;
use crate::renderer::plan::ScenePlan;
use crate::renderer::records::{
    FrozenSprites, GpuInstance, InstanceRecord, Line, Quad, Shading, Shape, SpriteInstance,
};
use crate::renderer::resources::{Effect, ResourceKind, Resources, Scene, Source};

const CORRUPT: &str = "the GPU gave back a frozen queue that is corrupt";

/// A material, with its resources as slots.
struct Shared<'a> {
    textures: [Option<u32>; 2],
    effect: Option<u32>,
    clip: Option<Rect>,
    shading: Shading,
    tables: &'a [u8],
    /// Where the outline starts, from the shading's first table.
    outline: Option<u16>,
}

/// The quad with no place among a frame's tables, and that place if it is an outline's.
fn split_outline(quad: Quad, shading: Shading) -> (Quad, Option<u16>) {
    let outline = Shape::table(quad.source).filter(|_| shading.flags & Shading::SHAPE != 0);
    (
        Quad { source: outline.map_or(quad.source, |_| Shape::with_table(quad.source, 0)), ..quad },
        outline,
    )
}

impl CaptureWriter<'_> {
    pub(super) fn items(&mut self, snapshot: &Snapshot, list: Objects) -> Result<Items> {
        let (Snapshot { draws, sprites, transients, .. }, mut items) = (snapshot, Items::default());
        for index in list.draws {
            let record = draws.records[index];
            let (call, effect) =
                (snapshot.call_of(record.mesh).map(|it| it.1), draws.handles(index).1);
            let mesh = call.map_or(Some(record.mesh), |it| it.mesh).map(|it| it as usize);
            let slots =
                (mesh.and_then(|it| snapshot.meshes().get(it)).map(|it| it.slot()), effect.slot());
            let handles = (&effect.block().owner, slots);
            let values = draws.values_of(index as u32, effect.value_bytes());
            let mut draw =
                self.draw(handles, draws.instance(index), values, draws.lines.of(index))?;
            let transient = mesh.and_then(|it| it.checked_sub(snapshot.meshes().len()));
            draw.transient = transient.map(|it| Box::new(self.transient(transients, it, effect)));
            draw.call = call.map(|it| self.call(it).map(Box::new)).transpose()?;
            items.draws.push(draw);
        }

        let mut materials = FxHashMap::default();
        for index in list.sprites {
            let record = sprites.records[index];
            let material = &sprites.materials[record.material as usize];
            let (quad, outline) = split_outline(record.quad, material.shading);
            let shared = || Shared {
                outline,
                textures: material.textures.each_ref().map(|it| Some(it.as_ref()?.slot())),
                effect: material.effect.as_ref().map(|it| it.slot()),
                clip: material.clip,
                shading: material.shading,
                tables: &sprites.tables,
            };
            let material = materials
                .get(&(record.material, outline))
                .copied()
                .map_or_else(|| self.material(shared()), Ok)?;
            materials.insert((record.material, outline), material);
            items.sprites.push(self.sprite(quad, material, record.layer, sprites.lines.of(index)));
        }
        Ok(items)
    }

    pub(super) fn scene(&mut self, scene: &Scene) -> Result<u32> {
        let (slot, layout) = (scene.slot(), &scene.block().sprites);
        if let Some(&known) = self.numbers.get(&scene.id()) {
            return Ok(known);
        }
        let bytes = match self.sources.get(scene.id()) {
            Some(Source::Scene(it)) if !it.sprites.is_empty() => Some(Cow::from(&it.sprites)),
            _ => self
                .backend
                .fetch_sprites(slot, layout.count * size_of::<SpriteInstance>())?
                .map(Cow::from),
        };
        // Those that the GPU does not have draw nothing.
        let sprites =
            bytes.map(|it| self.frozen_sprites(layout, &it)).transpose()?.unwrap_or_default();
        let (label, items) = (text(&scene.label()), Items { draws: self.objects(scene)?, sprites });
        let is_scene = self.backend.scene(slot).is_some_and(|it| !it.is_frozen);
        Ok(number((&mut self.numbers, &mut self.contents.queues), scene.id(), || Queue {
            label,
            items,
            is_scene,
        }))
    }

    /// By bucket, so that a replay draws them in the same order.
    fn objects(&mut self, scene: &Scene) -> Result<Vec<Draw>> {
        let Some(ScenePlan { buckets, .. }) = self.backend.scene(scene.slot()) else {
            return Ok(Vec::new());
        };
        let lines = scene.block().objects.lock().lines.clone();
        let all = buckets
            .all
            .iter()
            .flat_map(|(_, bucket)| bucket.objects().map(|it| (bucket.key.mesh, it)));
        let all = Vec::from_iter(all.map(|(mesh, position)| {
            let line = lines[buckets.origins[position as usize].line as usize];
            (mesh, buckets.instances[position as usize], buckets.values_at(position).to_vec(), line)
        }));
        let draws =
            all.into_iter().map(|(mesh, GpuInstance { instance, effect_slot }, values, line)| {
                self.draw(
                    (&scene.block().owner, (Some(mesh), effect_slot)),
                    instance,
                    Some(&values),
                    line,
                )
            });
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
                let shared = Shared {
                    outline,
                    textures,
                    effect: run.effect,
                    clip: run.clip,
                    shading,
                    tables: &layout.tables,
                };
                let key = (bytemuck::cast::<_, [u16; 6]>(shading), outline);
                let material =
                    materials.get(&key).copied().map_or_else(|| self.material(shared), Ok)?;
                materials.insert(key, material);
                sprites.push(self.sprite(quad, material, *layer, layout.lines.of(index)));
            }
        }
        Ok(sprites)
    }

    fn draw(
        &mut self,
        (owner, (mesh, effect)): (&Resources, (Option<u32>, u32)),
        InstanceRecord { transform, tint }: InstanceRecord,
        values: Option<&[u8]>,
        line: Option<Line>,
    ) -> Result<Draw> {
        let Some(Source::Effect(source)) = self.sources.get((ResourceKind::Effect, effect)) else {
            return Err(error("an effect of the frame is not on the GPU"));
        };
        let kind = (source.pipeline.layout, source.pipeline.topology);
        Ok(Draw {
            line: self.line(line),
            mesh: mesh.map(|mesh| self.mesh((owner, mesh), kind)).transpose()?,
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

    fn transient(&mut self, all: &Transients, number: usize, effect: &Effect) -> Geometry {
        let transient = &all.draws[number];
        let (mesh, layout) = (transient.mesh, effect.block().mesh_format.layout);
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

    fn material(
        &mut self,
        Shared { textures, effect, clip, shading, tables, outline }: Shared,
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
