//! Adds each resource to a capture, the first time that it is met.

use super::privacy::without_sources;
use super::record_views::sides;
use super::writer::{CaptureWriter, NO_ROOM, RenderState, number, text};
use crate::renderer::capture::errors::{check_size, error};
use crate::renderer::capture::format::{
    self, Blob, EffectDetails, Geometry, MaterialParameters, Named, Slot, Stream, TextureDetails,
    TexturePart, VertexType,
};
use crate::renderer::data::{
    BoundingSphere, IndexType, LevelOfDetail, MaterialShading, OutputState, PipelineData,
    Subresource, TextureFormat, TextureKind, VertexLayout,
};
use crate::renderer::error::Result;
use crate::renderer::math::{Sampler, Topology};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, Line, SlotBinding};
use crate::renderer::resources::{EffectSource, MATERIAL_BYTES, ResourceKind, Source};
use crate::renderer::shader::{Dimension, FIRST_VIEW_SLOT, Shader, SlotKind, built_in_shader};

impl<S: RenderState> CaptureWriter<S> {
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
        let Some(Source::Texture(data)) = self.source((ResourceKind::Texture, slot)) else {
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
        if data.bytes().is_empty() && !shape.is_target && part.is_none() {
            self.fetch_texels(slot, number)?;
        }
        Ok(number)
    }

    /// An sRGB texture that a material reads as data is stored as a second one, of a linear format.
    fn data_copy(&mut self, slot: u32) -> Result<u32> {
        let original = self.texture(slot)? as usize;
        let mut copy = format::Texture {
            format: Named(TextureFormat::Rgba8),
            ..self.contents.textures[original].clone()
        };
        // The original's are as it was first used, which may be frames ago.
        if let Some(Source::Texture(now)) = self.source((ResourceKind::Texture, slot))
            && !now.bytes().is_empty()
        {
            copy.texels = Some(Blob(now.texels.clone()));
        }
        Ok(number((&mut self.data_copies, &mut self.contents.textures), slot, || copy))
    }

    /// Its bytes come from the GPU, since any earlier frame may have written them.
    pub fn buffer(&mut self, slot: u32) -> Result<u32> {
        let id = (ResourceKind::Buffer, slot);
        if let Some(&known) = self.numbers.get(&id) {
            return Ok(known);
        }
        let Some(Source::Buffer(data)) = self.source(id) else { return Err(error(NO_ROOM)) };
        self.least_bytes = self.least_bytes.saturating_add(data.size);
        check_size(self.least_bytes)?;
        let bytes = match self.state.backend() {
            Some(it) => {
                it.fetch_program_buffer(slot, data.size)?.ok_or_else(|| error(NO_ROOM))?.into()
            }
            None if data.bytes.is_empty() => vec![0; data.size].into(),
            None => Blob(data.bytes.clone()),
        };
        let buffer = format::Buffer { label: text(&data.label), bytes };
        Ok(number((&mut self.numbers, &mut self.contents.buffers), id, || buffer))
    }

    /// The effect is one that draws it.
    pub fn mesh(&mut self, slot: u32, effect: u32) -> Result<u32> {
        let id = (ResourceKind::Mesh, slot);
        if let Some(&known) = self.numbers.get(&id) {
            return Ok(known);
        }
        let pipeline = self.pipeline(effect)?;
        let mesh = self.stored_mesh(slot, (pipeline.layout, pipeline.topology))?;
        Ok(number((&mut self.numbers, &mut self.contents.meshes), id, || mesh))
    }

    pub fn stored_mesh(
        &mut self,
        slot: u32,
        (layout, topology): (VertexLayout, Topology),
    ) -> Result<format::Mesh> {
        let id = (ResourceKind::Mesh, slot);
        let stored = |levels: &[LevelOfDetail]| {
            Vec::from_iter(levels.iter().map(|it| (it.indices.start, it.below_pixels)))
        };
        let Some(Source::Mesh(data)) = self.source(id) else { return Err(error(NO_ROOM)) };
        let label = match self.state.backend() {
            Some(_) => self.state.sources().label_of(id),
            None => data.label.clone(),
        };
        let (bounds, levels, [vertices, indices]) = match self.state.backend() {
            Some(it) if data.bytes() == 0 && it.mesh_record(slot).index_count > 0 => (
                it.mesh_record(slot).bounds,
                stored(it.levels_of_detail(slot)),
                it.fetch_mesh(slot, layout.stride())?,
            ),
            _ if data.indices.is_empty() => (data.bounds, Vec::new(), <_>::default()),
            _ => (
                data.bounds,
                stored(data.levels.as_ref().map_or(&[], |it| it)),
                [data.vertices.to_vec(), data.indices.to_vec()],
            ),
        };
        let indices = match IndexType::for_vertices(vertices.len() / layout.stride()) {
            IndexType::U16 => indices.chunks(2).flat_map(|it| [it[0], it[1], 0, 0]).collect(),
            IndexType::U32 => indices,
        };
        let (BoundingSphere { center: [x, y, z], radius }, vertex_type) =
            (bounds, self.vertex_type(layout));
        Ok(format::Mesh {
            label: text(&label),
            geometry: Geometry { vertex_type, vertices: vertices.into(), indices: indices.into() },
            topology: Named(topology),
            bounds: [x, y, z, radius],
            _page: 0,
            levels,
        })
    }

    pub(super) fn pipeline(&self, effect: u32) -> Result<&PipelineData> {
        match self.state.sources().get((ResourceKind::Effect, effect)) {
            Some(Source::Effect(it)) => Ok(&it.pipeline),
            _ => Err(error("an effect of the frame is not on the GPU")),
        }
    }

    pub fn effect(&mut self, slot: u32) -> Result<u32> {
        let id = (ResourceKind::Effect, slot);
        if let Some(&known) = self.numbers.get(&id) {
            return Ok(known);
        }
        let effect = self.stored_effect(slot)?;
        Ok(number((&mut self.numbers, &mut self.contents.effects), id, || effect))
    }

    pub fn stored_effect(&mut self, slot: u32) -> Result<format::Effect> {
        let Some(Source::Effect(source)) = self.source((ResourceKind::Effect, slot)) else {
            return Err(error(NO_ROOM));
        };
        let EffectSource {
            label,
            pipeline,
            frustum_culling,
            bindings: Bindings { constants, slots },
            ..
        } = &*source;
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
        Ok(format::Effect {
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
        })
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
