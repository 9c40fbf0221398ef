//! Adds each resource to a capture, the first time that it is met.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::privacy::without_sources;
use crate::renderer::capture::errors::error;
use crate::renderer::capture::format::{
    self, Blob, Contents, EffectDetails, Geometry, MaterialParameters, Named, Slot, StoredRegion,
    Stream, TextureDetails, TexturePart, VertexType,
};
use crate::renderer::data::{
    BoundingSphere, IndexType, MaterialShading, OutputState, PipelineData, Subresource,
    TextureFormat, TextureKind, VertexLayout,
};
use crate::renderer::error::{Label, Result};
use crate::renderer::math::Topology;
use crate::renderer::math::{Rect, Region, Sampler, Size};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, Line, SlotBinding};
use crate::renderer::resources::{
    EffectSource, MATERIAL_BYTES, ResourceId, ResourceKind, Resources, Source, SourceCache,
};
use crate::renderer::shader::{Dimension, FIRST_VIEW_SLOT, Shader, SlotKind, built_in_shader};
use crate::renderer::vulkan::Backend;

pub(super) struct CaptureWriter<'a> {
    pub contents: Contents,
    pub sources: &'a SourceCache,
    pub backend: &'a mut Backend,
    /// What the file will take at the least.
    pub least_bytes: usize,
    /// Each one's place in its list.
    pub numbers: FxHashMap<ResourceId, u32>,
    pub materials: FxHashMap<Vec<u8>, u32>,
    data_copies: FxHashMap<u32, u32>,
    lines: FxHashMap<Line, u32>,
    vertex_types: FxHashMap<VertexLayout, u32>,
    shaders: FxHashMap<Shader, u32>,
    tables: FxHashMap<Vec<u8>, u32>,
    /// By their places.
    texture_slots: Vec<u32>,
}

/// The place of `key`'s entry in `list`, which gets one if it has none.
pub(super) fn number<K: Hash + Eq, T>(
    (numbers, list): (&mut FxHashMap<K, u32>, &mut Vec<T>),
    key: K,
    entry: impl FnOnce() -> T,
) -> u32 {
    *numbers.entry(key).or_insert_with(|| {
        list.push(entry());
        list.len() as u32 - 1
    })
}

pub(super) fn text(label: &Label) -> Option<String> {
    label.as_deref().map(Into::into)
}

pub(super) fn sides(Size { width, height }: Size) -> [u32; 2] {
    [width, height]
}

pub(super) fn numbers(Rect { x, y, width, height }: Rect) -> [f32; 4] {
    [x, y, width, height]
}

pub(super) fn stored_region(Region { x, y, width, height }: Region) -> StoredRegion {
    (x, y, width, height)
}

pub(super) const NO_ROOM: &str =
    "the frame cannot be captured: it uses a resource that the GPU had no room for";

impl<'a> CaptureWriter<'a> {
    pub fn new(contents: Contents, sources: &'a SourceCache, backend: &'a mut Backend) -> Self {
        let (numbers, materials, data_copies, lines, vertex_types, shaders, tables, texture_slots) =
            Default::default();
        Self {
            contents,
            sources,
            backend,
            least_bytes: 0,
            numbers,
            materials,
            data_copies,
            lines,
            vertex_types,
            shaders,
            tables,
            texture_slots,
        }
    }

    pub fn line(&mut self, line: Option<Line>) -> Option<u32> {
        let lists = (&mut self.lines, &mut self.contents.lines);
        line.map(|line| number(lists, line, || (line.file.into(), line.number)))
    }

    pub fn table(&mut self, bytes: &[u8]) -> u32 {
        number((&mut self.tables, &mut self.contents.tables), bytes.into(), || bytes.into())
    }

    pub fn vertex_type(&mut self, layout: VertexLayout) -> u32 {
        let attributes =
            layout.attributes().iter().map(|it| (it.location, Named(it.format), it.offset as u32));
        number((&mut self.vertex_types, &mut self.contents.vertex_types), layout, || VertexType {
            name: layout.name().into(),
            stride: layout.stride() as u32,
            attributes: attributes.collect(),
        })
    }

    fn shader(&mut self, shader: &Shader) -> u32 {
        number((&mut self.shaders, &mut self.contents.shaders), shader.clone(), || format::Shader {
            name: shader.name().into(),
            spirv: Vec::from_iter(
                without_sources(shader.words()).iter().flat_map(|word| word.to_le_bytes()),
            )
            .into(),
        })
    }

    pub fn texture(&mut self, slot: u32) -> Result<u32> {
        if let Some(&known) = self.numbers.get(&(ResourceKind::Texture, slot)) {
            return Ok(known);
        }
        let Some(Source::Texture(data)) = self.sources.get((ResourceKind::Texture, slot)) else {
            return Err(error(NO_ROOM));
        };
        let (shape, kind) = (data.shape, data.shape.kind.dimension());
        let part = data.part_of.map(|Subresource { root, level, layer }| {
            self.texture(root).map(|texture| TexturePart { texture, level, layer })
        });
        let (part, levels, is_storage) = (part.transpose()?, shape.stored_levels, shape.is_storage);
        let is_plain =
            matches!(kind, Dimension::D2 | Dimension::D2Array) && levels == 1 && !is_storage;
        let lists = (&mut self.numbers, &mut self.contents.textures);
        let number = number(lists, (ResourceKind::Texture, slot), || format::Texture {
            label: text(&data.label),
            size: sides(shape.size),
            layers: match shape.kind {
                TextureKind::D2Array(count)
                | TextureKind::CubeArray(count)
                | TextureKind::D3(count) => Some(count),
                TextureKind::D2 | TextureKind::Cube => None,
            },
            format: Named(shape.format),
            is_target: shape.is_target,
            samples: shape.samples,
            mipmaps: shape.mipmaps,
            sampler: data.sampler.into(),
            texels: (!data.bytes().is_empty()).then(|| Blob(data.texels.clone())),
            details: (!is_plain).then_some(TextureDetails {
                kind: Named(kind),
                levels,
                is_storage,
            }),
            part,
        });
        self.texture_slots.push(slot);
        if data.bytes().is_empty() && !shape.is_target && part.is_none() {
            self.fetch_texels(number)?;
        }
        Ok(number)
    }

    /// An sRGB texture that a material reads as data is stored as a second one, of a linear format.
    fn data_copy(&mut self, slot: u32) -> Result<u32> {
        let original = self.texture(slot)? as usize;
        let copy = format::Texture {
            format: Named(TextureFormat::Rgba8),
            ..self.contents.textures[original].clone()
        };
        let number = number((&mut self.data_copies, &mut self.contents.textures), slot, || copy);
        self.texture_slots.resize(self.contents.textures.len(), slot);
        Ok(number)
    }

    pub fn fetch_texels(&mut self, number: u32) -> Result<()> {
        let texels = self.backend.fetch_texture(self.texture_slots[number as usize])?;
        self.contents.textures[number as usize].texels =
            Some(texels.ok_or_else(|| error(NO_ROOM))?.into());
        Ok(())
    }

    pub fn mesh(
        &mut self,
        (owner, slot): (&Resources, u32),
        kind: (VertexLayout, Topology),
    ) -> Result<u32> {
        if let Some(&known) = self.numbers.get(&(ResourceKind::Mesh, slot)) {
            return Ok(known);
        }
        let ((layout, topology), record) = (kind, self.backend.mesh_record(slot));
        let levels = self
            .backend
            .levels_of_detail(slot)
            .iter()
            .map(|it| (it.indices.start, it.below_pixels))
            .collect();
        let [vertices, indices] = match self.sources.get((ResourceKind::Mesh, slot)) {
            _ if record.index_count == 0 => [Vec::new(), Vec::new()],
            Some(Source::Mesh(data)) if data.bytes() > 0 => {
                [data.vertices.to_vec(), data.indices.to_vec()]
            }
            _ => self.backend.fetch_mesh(slot, layout.stride())?,
        };
        let indices = match IndexType::for_vertices(vertices.len() / layout.stride()) {
            IndexType::U16 => indices.chunks(2).flat_map(|it| [it[0], it[1], 0, 0]).collect(),
            IndexType::U32 => indices,
        };
        let BoundingSphere { center: [x, y, z], radius } = record.bounds;
        let vertex_type = self.vertex_type(layout);
        Ok(number(
            (&mut self.numbers, &mut self.contents.meshes),
            (ResourceKind::Mesh, slot),
            || format::Mesh {
                label: text(&owner.label_of((ResourceKind::Mesh, slot))),
                geometry: Geometry {
                    vertex_type,
                    vertices: vertices.into(),
                    indices: indices.into(),
                },
                topology: Named(topology),
                bounds: [x, y, z, radius],
                _page: 0,
                levels,
            },
        ))
    }

    pub fn effect(&mut self, slot: u32) -> Result<u32> {
        if let Some(&known) = self.numbers.get(&(ResourceKind::Effect, slot)) {
            return Ok(known);
        }
        let Some(Source::Effect(source)) = self.sources.get((ResourceKind::Effect, slot)) else {
            return Err(error(NO_ROOM));
        };
        let EffectSource {
            label,
            pipeline,
            frustum_culling,
            bindings: Bindings { constants, slots },
            ..
        } = &**source;
        let is_given = |slot| match slot {
            FIRST_VIEW_SLOT.. => false,
            _ => {
                !pipeline.draws_sprites
                    || slot < FIRST_SPRITE_SLOT
                    || SlotKind::of(slot) != SlotKind::Texture
            }
        };
        let own = slots.iter().filter(|it| is_given(it.used.slot));
        let slots = own.map(|&SlotBinding { used, resource, sampler, as_data }| {
            let blank = Slot { number: used.slot, writes: used.writes, ..Slot::default() };
            if SlotKind::of(used.slot) == SlotKind::Buffer {
                return Ok(Slot {
                    buffer: resource.map(|it| self.buffer(it)).transpose()?,
                    ..blank
                });
            }
            let add = |it| if as_data { self.data_copy(it) } else { self.texture(it) };
            let texture = resource.map(add).transpose()?;
            let is_own = texture.is_none_or(|it| {
                Sampler::from(self.contents.textures[it as usize].sampler) == sampler
            });
            let (sampler, only_for_color) =
                ((!is_own).then(|| sampler.into()), !pipeline.samples_for_depth(used.slot));
            Ok(Slot { texture, sampler, only_for_color, ..blank })
        });
        let is_ours = pipeline.has_material_vertices()
            || pipeline.draws_sprites && pipeline.vertex == built_in_shader!("sprite.vert");
        let (numbers, own) =
            constants.split_at(if pipeline.is_material() { MATERIAL_BYTES } else { 0 });
        let layers = (pipeline.material == Some(MaterialShading::Layered)).then_some(own);
        let parameters = pipeline.is_material().then(|| {
            MaterialParameters::new(numbers, layers, pipeline.vertex.interface().is_posed())
        });
        let has_own_shader = pipeline.material.is_none_or(|it| it == MaterialShading::Own);
        let effect = format::Effect {
            slots: slots.collect::<Result<_>>()?,
            label: text(label),
            vertex_type: (!pipeline.draws_sprites).then(|| self.vertex_type(pipeline.layout)),
            vertex_shader: (!is_ours).then(|| self.shader(&pipeline.vertex)),
            fragment_shader: has_own_shader.then(|| self.shader(&pipeline.fragment)),
            topology: Named(pipeline.topology),
            blend: Named(pipeline.blend),
            state: pipeline.state.into(),
            frustum_culling: *frustum_culling,
            constants: if has_own_shader { own.into() } else { [].into() },
            parameters,
            details: self.effect_details(pipeline),
        };
        Ok(number(
            (&mut self.numbers, &mut self.contents.effects),
            (ResourceKind::Effect, slot),
            || effect,
        ))
    }

    fn effect_details(&mut self, pipeline: &PipelineData) -> Option<EffectDetails> {
        let PipelineData { is_compute, is_wireframe, output, .. } = *pipeline;
        let streams = Vec::from_iter(pipeline.streams().map(|it| Stream {
            vertex_type: self.vertex_type(it.layout),
            is_per_instance: it.is_per_instance,
        }));
        let has_any =
            is_compute || is_wireframe || output != OutputState::default() || !streams.is_empty();
        has_any.then(|| EffectDetails {
            is_compute,
            is_wireframe,
            alpha_to_coverage: output.alpha_to_coverage,
            streams,
            blends: output.blends.map(|it| it.map(Named)),
            masks: output.masks.map(|it| it.0),
        })
    }
}
