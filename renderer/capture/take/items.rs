//! Adds draws and sprites to a capture: a view's from the snapshot, and a frozen queue's from the
//! bytes that the GPU has.

use bytemuck::pod_read_unaligned;
use rustc_hash::FxHashMap;

use super::super::error;
use super::resources::{Taker, number, numbers, text};
use crate::renderer::data::captured::{Draw, Geometry, Items, Look, Queue, Sprite};
use crate::renderer::data::{
    FrozenLayout, Instance, Line, Quad, Rect, Result, Shading, SpriteInstance,
};
use crate::renderer::frame::{Snapshot, Transients};
use crate::renderer::resources::{Effect, FrozenQueue, Id, Mesh};

/// A look, with its resources as slots.
struct Shared<'a> {
    textures: [Option<u32>; 2],
    effect: Option<u32>,
    clip: Option<Rect>,
    shading: Shading,
    tables: &'a [u8],
}

impl Taker<'_> {
    pub(super) fn items(&mut self, snapshot: &Snapshot, view: usize) -> Result<Items> {
        let (Snapshot { draws, sprites, transients, .. }, mut items) = (snapshot, Items::default());
        for place in snapshot.draw_range(view) {
            let pair = draws.pair_numbers[place] as usize;
            let transient = pair.checked_sub(snapshot.meshes().len());
            let effect = transient
                .map_or_else(|| &snapshot.effects()[pair], |it| &transients.draws[it].effect);
            let values = draws.values_of(place as u32, effect.value_bytes());
            let handles = (snapshot.meshes().get(pair), effect);
            let mut draw =
                self.draw(handles, draws.instances[place], values, draws.lines.of(place))?;
            draw.transient =
                transient.map(|it| self.transient(transients, it).map(Box::new)).transpose()?;
            items.draws.push(draw);
        }

        let mut looks = FxHashMap::default();
        for place in snapshot.sprite_range(view) {
            let record = sprites.records[place];
            let look = &sprites.looks[record.look as usize];
            let shared = || Shared {
                textures: look.textures.each_ref().map(|it| Some(it.as_ref()?.block().slot)),
                effect: look.effect.as_ref().map(|it| it.block().slot),
                clip: look.clip,
                shading: look.shading,
                tables: &sprites.tables,
            };
            let look = looks.get(&record.look).copied().map_or_else(|| self.look(shared()), Ok)?;
            looks.insert(record.look, look);
            items.sprites.push(self.sprite(
                record.quad,
                look,
                record.layer,
                sprites.lines.of(place),
            ));
        }
        Ok(items)
    }

    pub(super) fn queue(&mut self, queue: &FrozenQueue) -> Result<u32> {
        let (slot, layout) = (queue.block().slot, &queue.block().layout);
        if let Some(&known) = self.numbers.get(&Id::Frozen(slot)) {
            return Ok(known);
        }
        let length = layout.sprites_start + layout.sprites * size_of::<SpriteInstance>();
        let bytes = match self.sources.frozen(slot).filter(|data| !data.bytes.is_empty()) {
            Some(data) => Some(data.bytes.clone()),
            None => self.backend.fetch_frozen(slot, length)?.map(Into::into),
        };
        // One that the GPU does not have draws nothing.
        let mut items = Items::default();
        if let Some(bytes) = bytes {
            items.draws = self.frozen_draws(queue, &bytes)?;
            items.sprites = self.frozen_sprites(layout, &bytes[layout.sprites_start..])?;
        }
        let label = text(&queue.label());
        Ok(number((&mut self.numbers, &mut self.contents.queues), Id::Frozen(slot), || Queue {
            label,
            items,
        }))
    }

    fn frozen_draws(&mut self, queue: &FrozenQueue, bytes: &[u8]) -> Result<Vec<Draw>> {
        let (layout, held) = (&queue.block().layout, &queue.block().held);
        let effects = FxHashMap::from_iter(held.effects.iter().map(|it| (it.block().slot, it)));
        let (instances, arrays) = bytes.split_at(layout.draws * size_of::<Instance>());
        let mut draws = Vec::with_capacity(layout.draws);
        for group in &layout.groups {
            let effect = effects[&layout.pairs[group.pair as usize].effect];
            let (handles, stride) =
                ((held.meshes.get(group.pair as usize), effect), effect.value_bytes());
            for place in group.instances.clone().map(|it| it as usize) {
                let values = &arrays[layout.values.start(stride) + place * stride..][..stride];
                draws.push(self.draw(
                    handles,
                    nth(instances, place),
                    Some(values),
                    layout.draw_lines.of(place),
                )?);
            }
        }
        Ok(draws)
    }

    fn frozen_sprites(&mut self, layout: &FrozenLayout, bytes: &[u8]) -> Result<Vec<Sprite>> {
        let mut sprites = Vec::with_capacity(layout.sprites);
        for (layer, run) in &layout.sprite_runs {
            let mut looks = FxHashMap::default();
            for place in run.sprites.clone().map(|it| it as usize) {
                let SpriteInstance { quad, shading } = nth(bytes, place);
                if !shading.is_within(layout.tables.len()) {
                    return Err(error("the GPU gave back a frozen queue that is corrupt"));
                }
                let texture = |n: usize, flag| {
                    run.textures[usize::from(shading.slots[n])]
                        .filter(|_| shading.flags & flag != 0)
                };
                let textures = [texture(0, Shading::TEXTURED), texture(1, Shading::MASKED)];
                let shared = Shared {
                    textures,
                    effect: run.effect,
                    clip: run.clip,
                    shading,
                    tables: &layout.tables,
                };
                let key: u64 = bytemuck::cast(shading);
                let look = looks.get(&key).copied().map_or_else(|| self.look(shared), Ok)?;
                looks.insert(key, look);
                sprites.push(self.sprite(quad, look, *layer, layout.sprite_lines.of(place)));
            }
        }
        Ok(sprites)
    }

    fn draw(
        &mut self,
        (mesh, effect): (Option<&Mesh>, &Effect),
        Instance { transform, tint }: Instance,
        values: Option<&[u8]>,
        line: Option<Line>,
    ) -> Result<Draw> {
        Ok(Draw {
            line: self.line(line),
            mesh: mesh.map(|mesh| self.mesh(mesh)).transpose()?,
            transient: None,
            effect: self.effect(effect.block().slot)?,
            transform: transform.to_rows(),
            tint,
            // To give none is to give zeros.
            values: values.filter(|it| it.iter().any(|&byte| byte != 0)).map(Into::into),
        })
    }

    fn transient(&mut self, all: &Transients, number: usize) -> Result<Geometry> {
        let transient = &all.draws[number];
        let (mesh, layout) =
            (transient.mesh, self.setup(transient.effect.block().slot)?.pipeline.layout);
        let vertices =
            &all.vertices[mesh.first_vertex as usize * layout.stride..][..transient.bytes];
        let indices = all.indices[mesh.first_index as usize..][..mesh.index_count as usize].iter();
        let indices = Vec::from_iter(indices.flat_map(|index| index.to_le_bytes()));
        Ok(Geometry {
            vertex_type: self.vertex_type(layout),
            vertices: vertices.into(),
            indices: indices.into(),
        })
    }

    fn sprite(&mut self, quad: Quad, look: u32, layer: i32, line: Option<Line>) -> Sprite {
        let Quad { corner, edges, source, tint } = quad;
        Sprite { line: self.line(line), look, corner, edges, source, tint, layer }
    }

    fn look(&mut self, Shared { textures, effect, clip, shading, tables }: Shared) -> Result<u32> {
        let [texture, mask] = textures.map(|slot| slot.map(|it| self.texture(it)).transpose());
        let has = |flag| shading.flags & flag != 0;
        let table = |n: usize| &tables[usize::from(shading.tables[n]) * Shading::TABLE_UNIT..];
        let look = Look {
            texture: texture?,
            mask: mask?,
            palette: has(Shading::MASKED).then(|| self.table(&table(0)[..1024])),
            remap: has(Shading::REMAPPED).then(|| self.table(&table(1)[..256])),
            effect: effect.map(|slot| self.effect(slot)).transpose()?,
            clip: clip.map(numbers),
            additive: has(Shading::ADDITIVE),
            keep_brightness: has(Shading::KEEP_BRIGHTNESS),
        };
        let key = postcard::to_stdvec(&look).map_err(error)?;
        Ok(number((&mut self.looks, &mut self.contents.looks), key, || look))
    }
}

fn nth<T: bytemuck::Pod>(bytes: &[u8], place: usize) -> T {
    pod_read_unaligned(&bytes[place * size_of::<T>()..][..size_of::<T>()])
}
