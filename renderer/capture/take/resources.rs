//! Adds each resource to a capture, the first time that it is met.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::super::error;
use super::privacy::without_sources;
use crate::renderer::data::captured::{self, Contents, Geometry, Slot, VertexType};
use crate::renderer::data::stored::{Blob, Named};
use crate::renderer::data::{
    Bounds, FIRST_SPRITE_SLOT, IndexType, Label, Line, Rect, Result, Sampling, Shader, Size,
    TextureFormat, VertexLayout, built_in_shader,
};
use crate::renderer::resources::{EffectSetup, Id, Mesh, Sources};
use crate::renderer::vulkan::Backend;

pub(super) struct Taker<'a> {
    pub contents: Contents,
    pub sources: &'a Sources,
    pub backend: &'a mut Backend,
    /// Each one's place in its list.
    pub numbers: FxHashMap<Id, u32>,
    pub looks: FxHashMap<Vec<u8>, u32>,
    data_copies: FxHashMap<u32, u32>,
    lines: FxHashMap<Line, u32>,
    vertex_types: FxHashMap<VertexLayout, u32>,
    shaders: FxHashMap<Shader, u32>,
    tables: FxHashMap<Vec<u8>, u32>,
    /// The places of the textures that are [caches](crate::TextureData::is_cache).
    pub caches: Vec<u32>,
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

const NO_ROOM: &str =
    "the frame cannot be captured: it uses a resource that the GPU had no room for";

impl<'a> Taker<'a> {
    pub fn new(contents: Contents, sources: &'a Sources, backend: &'a mut Backend) -> Self {
        let (
            numbers,
            looks,
            data_copies,
            lines,
            vertex_types,
            shaders,
            tables,
            caches,
            texture_slots,
        ) = Default::default();
        Self {
            contents,
            sources,
            backend,
            numbers,
            looks,
            data_copies,
            lines,
            vertex_types,
            shaders,
            tables,
            caches,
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
            layout.attributes.iter().map(|it| (it.location, Named(it.format), it.offset as u32));
        number((&mut self.vertex_types, &mut self.contents.vertex_types), layout, || VertexType {
            name: layout.name.into(),
            stride: layout.stride as u32,
            attributes: attributes.collect(),
        })
    }

    fn shader(&mut self, shader: &Shader) -> u32 {
        number((&mut self.shaders, &mut self.contents.shaders), shader.clone(), || {
            captured::Shader {
                name: shader.name().into(),
                spirv: Vec::from_iter(
                    without_sources(shader.words()).iter().flat_map(|word| word.to_le_bytes()),
                )
                .into(),
            }
        })
    }

    pub fn texture(&mut self, slot: u32) -> Result<u32> {
        if let Some(&known) = self.numbers.get(&Id::Texture(slot)) {
            return Ok(known);
        }
        let data = self.sources.texture(slot).ok_or_else(|| error(NO_ROOM))?;
        let (shape, Sampling { magnify, minify, mipmap, wrap, anisotropy }) =
            (data.shape, data.sampling);
        let lists = (&mut self.numbers, &mut self.contents.textures);
        let number = number(lists, Id::Texture(slot), || captured::Texture {
            label: text(&data.label),
            size: sides(shape.size),
            layers: shape.is_array.then_some(shape.layers),
            format: Named(shape.format),
            is_target: shape.is_target,
            samples: shape.samples,
            mipmaps: shape.mipmaps,
            filters: (Named(magnify), Named([minify, mipmap])),
            wrap: wrap.map(Named),
            anisotropy,
            texels: (!data.bytes().is_empty()).then(|| Blob(data.texels.clone())),
        });
        self.texture_slots.push(slot);
        self.caches.extend(data.is_cache.then_some(number));
        if data.bytes().is_empty() && !shape.is_target {
            self.fetch_texels(number)?;
        }
        Ok(number)
    }

    /// An sRGB texture that a material reads as data is stored as a second one, of a linear format.
    fn data_copy(&mut self, slot: u32) -> Result<u32> {
        let original = self.texture(slot)? as usize;
        let copy = captured::Texture {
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

    pub fn mesh(&mut self, mesh: &Mesh) -> Result<u32> {
        let (owner, slot) = (&mesh.block().owner, mesh.block().slot);
        if let Some(&known) = self.numbers.get(&Id::Mesh(slot)) {
            return Ok(known);
        }
        let (kind, record) =
            (owner.geometry(mesh.block().geometry), self.backend.mesh_record(slot));
        let [vertices, indices] = match self.sources.mesh(slot).filter(|data| data.bytes() > 0) {
            _ if record.index_count == 0 => [Vec::new(), Vec::new()],
            Some(data) => [data.vertices.to_vec(), data.indices.to_vec()],
            None => self.backend.fetch_mesh(slot, kind.layout.stride)?,
        };
        let indices = match IndexType::for_vertices(vertices.len() / kind.layout.stride) {
            IndexType::U16 => indices.chunks(2).flat_map(|it| [it[0], it[1], 0, 0]).collect(),
            IndexType::U32 => indices,
        };
        let Bounds { center: [x, y, z], radius } = record.bounds;
        let vertex_type = self.vertex_type(kind.layout);
        Ok(number((&mut self.numbers, &mut self.contents.meshes), Id::Mesh(slot), || {
            captured::Mesh {
                label: text(&mesh.label()),
                geometry: Geometry {
                    vertex_type,
                    vertices: vertices.into(),
                    indices: indices.into(),
                },
                topology: Named(kind.topology),
                bounds: [x, y, z, radius],
                page: 0,
            }
        }))
    }

    pub fn setup(&self, slot: u32) -> Result<&'a EffectSetup> {
        self.sources.effect(slot).ok_or_else(|| error(NO_ROOM))
    }

    pub fn effect(&mut self, slot: u32) -> Result<u32> {
        if let Some(&known) = self.numbers.get(&Id::Effect(slot)) {
            return Ok(known);
        }
        let EffectSetup { label, pipeline, frustum_culling, constants, textures } =
            self.setup(slot)?;
        let own = textures
            .iter()
            .filter(|(used, _)| !pipeline.draws_sprites || used.slot < FIRST_SPRITE_SLOT);
        let slots = own.map(|&(used, texture)| {
            let add = |it| if used.as_data { self.data_copy(it) } else { self.texture(it) };
            Ok(Slot { number: used.slot, texture: texture.map(add).transpose()? })
        });
        let is_ours = pipeline.draws_sprites && pipeline.vertex == built_in_shader!("sprite.vert");
        let effect = captured::Effect {
            slots: slots.collect::<Result<_>>()?,
            label: text(label),
            vertex_type: (!pipeline.draws_sprites).then(|| self.vertex_type(pipeline.layout)),
            vertex_shader: (!is_ours).then(|| self.shader(&pipeline.vertex)),
            fragment_shader: self.shader(&pipeline.fragment),
            topology: Named(pipeline.topology),
            blend: Named(pipeline.blend),
            compare: Named(pipeline.compare),
            depth_write: pipeline.depth_write,
            depth_bias: pipeline.depth_bias.map(f32::from_bits),
            two_sided: pipeline.two_sided,
            frustum_culling: *frustum_culling,
            constants: constants[..].into(),
        };
        Ok(number((&mut self.numbers, &mut self.contents.effects), Id::Effect(slot), || effect))
    }
}
