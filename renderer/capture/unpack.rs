//! Makes a capture's resources again, through the same calls and checks as a game's.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::errors::error;
use super::format::{self, Contents, Geometry, VertexType};
use crate::renderer::data::{
    Attribute, BoundingSphere, BoxExtents, MeshData, Palette, Remap, TextureData, TextureFormat,
    TextureShape, VertexLayout, expect_bytes,
};
use crate::renderer::error::{Result, limits};
use crate::renderer::frame::{Mask, Sprite};
use crate::renderer::math::{Color, Filter};
use crate::renderer::records::Line;
use crate::renderer::resources::{Effect, EffectData, Material, Mesh, Resources, Texture};
use crate::renderer::shader::{Shader, built_in_shader};

/// The store numbers vertex types in 16 bits, and searches them one by one.
const MAX_VERTEX_TYPES: usize = 1024;

/// Each list is in the capture's own order.
#[derive(Default)]
pub(super) struct Unpacked {
    pub lines: Vec<Line>,
    pub layouts: Vec<VertexLayout>,
    pub textures: Vec<Texture>,
    pub meshes: Vec<Mesh>,
    pub effects: Vec<Effect>,
    pub materials: Vec<SpriteMaterial>,
    /// Targets, by number, and the full-screen effects that give them their earlier pictures.
    pub restorers: Vec<(u32, Effect)>,
}

pub(super) struct SpriteMaterial {
    pub sprite: Option<Sprite>,
    pub remap: Option<Remap>,
}

impl Unpacked {
    pub fn new(resources: &Resources, contents: &Contents, has_samples: bool) -> Result<Self> {
        if contents.vertex_types.len() > MAX_VERTEX_TYPES {
            return Err(error(format!("it has over {MAX_VERTEX_TYPES} vertex types")));
        }
        let line = |(file, number): &(String, u32)| Line { file: keep_name(file), number: *number };
        let mut all = Self { lines: contents.lines.iter().map(line).collect(), ..Self::default() };
        all.layouts = each(&contents.vertex_types, layout)?;
        for (texture, number) in contents.textures.iter().zip(0..) {
            let mut data = description(texture);
            data.shape.samples = if has_samples { texture.samples } else { 1 };
            if let Some(texels) = &texture.texels {
                let filled = filled(&data, &texels.0)?;
                match texture.is_target {
                    true => {
                        all.restorers.push((number, restorer(resources, filled, data.format())?))
                    }
                    false => data = filled,
                }
            }
            all.textures.push(resources.texture(data)?);
        }
        all.meshes = each(&contents.meshes, |mesh| resources.mesh(all.mesh(mesh)?))?;

        let shaders = each(&contents.shaders, |it| Shader::from_spirv(&it.name, &it.spirv))?;
        all.effects = each(&contents.effects, |it| resources.effect(all.effect(it, &shaders)?))?;

        // Materials that share a table must share its version too, or each would take a copy.
        let palettes = each(&contents.tables, |table| {
            let colors = table.as_chunks().0.iter().map(|&bytes| Color::from_bytes(bytes));
            Ok((table.len() == 1024).then(|| Arc::new(Palette::new(colors))))
        })?;
        let remaps =
            each(&contents.tables, |it| Ok(<[u8; 256]>::try_from(&it[..]).ok().map(Remap::from)))?;
        all.materials = each(&contents.materials, |material| {
            let palette = material.palette.and_then(|it| palettes[it as usize].clone());
            all.material(
                material,
                palette,
                material.remap.and_then(|it| remaps[it as usize].clone()),
            )
        })?;
        Ok(all)
    }

    /// Its layout, if it is whole vertices and whole indices.
    pub fn layout_of(&self, geometry: &Geometry) -> Result<VertexLayout> {
        let layout = self.layouts[geometry.vertex_type as usize];
        let is_whole = geometry.vertices.len().is_multiple_of(layout.stride)
            && geometry.indices.len().is_multiple_of(4);
        is_whole.then_some(layout).ok_or_else(|| error("a mesh ends within a vertex or an index"))
    }

    fn mesh(&self, mesh: &format::Mesh) -> Result<MeshData> {
        let (geometry, [x, y, z, radius]) = (&mesh.geometry, mesh.bounds);
        let indices = Vec::from_iter(geometry.indices());
        let data = MeshData::from_bytes(
            self.layout_of(geometry)?,
            mesh.topology.0,
            &geometry.vertices,
            &indices,
        )?;
        let (bounds, label) =
            (BoundingSphere { center: [x, y, z], radius }, mesh.label.as_deref().map(Into::into));
        Ok(MeshData { label, ..data.within((bounds, BoxExtents::UNKNOWN)) })
    }

    fn effect(&self, effect: &format::Effect, shaders: &[Shader]) -> Result<EffectData> {
        let [vertex, fragment] = [effect.vertex_shader, effect.fragment_shader]
            .map(|it| Some(shaders[it? as usize].clone()));
        let layout = effect.vertex_type.map(|it| self.layouts[it as usize]);
        let mut data = match (layout, &vertex, fragment, &effect.parameters) {
            (Some(_), None, None, Some(it)) if it.unlit => Material::unlit().into(),
            (Some(_), None, None, Some(_)) => Material::lit().into(),
            (Some(layout), Some(vertex), Some(fragment), None) => {
                EffectData::for_layout(layout, vertex.clone(), fragment)
            }
            (None, _, Some(fragment), None) => EffectData::sprite(fragment),
            _ => return Err(error("an effect is neither a material nor a pair of shaders")),
        };
        let pipeline = data.pipeline_mut();
        (pipeline.layout, pipeline.state) =
            (layout.unwrap_or(pipeline.layout), effect.state.into());
        pipeline.vertex = vertex.unwrap_or_else(|| pipeline.vertex.clone());
        data.label = effect.label.as_deref().map(Into::into);
        for &format::Slot { number, texture, sampler, .. } in &effect.slots {
            data = texture
                .into_iter()
                .fold(data, |data, it| data.texture(number, &self.textures[it as usize]));
            data = sampler.into_iter().fold(data, |data, it| data.sampler(number, it.into()));
            data.slot_mut(number).into_iter().for_each(|slot| slot.is_optional = true);
        }
        data = match &effect.parameters {
            Some(parameters) => data.constants(&parameters.constants()),
            None => data.constants(&effect.constants[..]),
        };
        Ok(data
            .topology(effect.topology.0)
            .blend(effect.blend.0)
            .depth_write(effect.state.depth_write)
            .frustum_culling(effect.frustum_culling))
    }

    fn material(
        &self,
        material: &format::SpriteMaterial,
        palette: Option<Arc<Palette>>,
        remap: Option<Remap>,
    ) -> Result<SpriteMaterial> {
        let [texture, mask] =
            [material.texture, material.mask].map(|it| Some(&self.textures[it? as usize]));
        let fits = |mask: &Texture| {
            texture
                .is_some_and(|it| mask.shape() == TextureShape::plain(it.size(), TextureFormat::R8))
        };
        if mask.is_some_and(|it| !fits(it) || palette.is_none())
            || material.remap.is_some() != remap.is_some()
        {
            return Err(error("a sprite's mask, palette or remap does not fit it"));
        }
        let mask = mask.cloned().zip(palette).map(|(texture, palette)| Mask { texture, palette });
        Ok(SpriteMaterial { sprite: texture.map(|it| Sprite { mask, ..Sprite::new(it) }), remap })
    }
}

impl Geometry {
    pub(super) fn indices(&self) -> impl ExactSizeIterator<Item = u32> {
        self.indices.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes))
    }
}

fn each<T, U>(list: &[T], make: impl FnMut(&T) -> Result<U>) -> Result<Vec<U>> {
    list.iter().map(make).collect()
}

/// Live ones are constants of the program. Those from files are kept for good, once each.
pub(super) fn layout(VertexType { name, stride, attributes }: &VertexType) -> Result<VertexLayout> {
    type Key = (&'static str, usize, Vec<Attribute>);
    static KEPT: LazyLock<Mutex<HashMap<Key, VertexLayout>>> = LazyLock::new(Mutex::default);
    let attributes = attributes
        .iter()
        .map(|&(at, format, offset)| Attribute::new(at, format.0, offset as usize));
    let key = (keep_name(name), *stride as usize, attributes.collect());
    let make =
        |(name, stride, attributes): &Key| VertexLayout::leak(name, *stride, attributes.clone());
    KEPT.lock().entry(key).or_insert_with_key(make).check()
}

/// With no texels.
pub(super) fn description(texture: &format::Texture) -> TextureData {
    let format::Texture { size, layers, format, is_target, samples, mipmaps, sampler, .. } =
        *texture;
    let (size, format, is_array, layers) =
        (size.into(), format.0, layers.is_some(), layers.unwrap_or(1));
    let shape = TextureShape { size, layers, samples, format, is_array, is_target, mipmaps };
    let label = texture.label.as_deref().map(Into::into);
    TextureData { label, ..TextureData::unchecked(shape, Vec::new()).sampler(sampler.into()) }
}

fn filled(blank: &TextureData, texels: &Arc<Vec<u8>>) -> Result<TextureData> {
    blank.shape.check(limits::MAX_TEXTURE_SIZE)?;
    expect_bytes(blank.shape.bytes(), texels)?;
    Ok(TextureData { texels: texels.clone(), ..blank.clone() })
}

/// No call writes to a target, and none could write each of its samples. But a draw can.
fn restorer(
    resources: &Resources,
    mut earlier: TextureData,
    format: TextureFormat,
) -> Result<Effect> {
    let is_depth = format == TextureFormat::Depth;
    earlier.shape =
        TextureShape::plain(earlier.size(), if is_depth { TextureFormat::Rgba8 } else { format });
    let shader = if is_depth {
        built_in_shader!("restore_depth.frag")
    } else {
        built_in_shader!("restore.frag")
    };
    let earlier = resources.texture(earlier.filter(Filter::Nearest))?;
    resources.effect(EffectData::fullscreen(shader).depth_write(is_depth).texture(0, &earlier))
}

/// As for a [`layout`].
fn keep_name(name: &str) -> &'static str {
    static KEPT: LazyLock<Mutex<HashSet<&str>>> = LazyLock::new(Mutex::default);
    let mut all = KEPT.lock();
    let kept = all.get(name).copied().unwrap_or_else(|| Box::leak(name.into()));
    all.insert(kept);
    kept
}
