//! Makes a capture's resources again, through the same calls and checks as a game's.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::errors::error;
use super::format::{self, Contents, Geometry, VertexType};
use super::references::List;
use super::reuse::Reuse;
use crate::renderer::data::{
    Attribute, BoundingSphere, BoxExtents, BufferData, ColorMask, LevelOfDetail, MaterialShading,
    MeshData, OutputState, Palette, Remap, TextureData, TextureFormat, TextureKind, TextureShape,
    VertexLayout, expect_bytes,
};
use crate::renderer::data::{Gradient, Outline};
use crate::renderer::error::{Result, limits};
use crate::renderer::frame::{Mask, Sprite};
use crate::renderer::math::{Color, Filter};
use crate::renderer::records::Line;
use crate::renderer::resources::{
    Bindable, Buffer, Effect, EffectData, Material, Mesh, Resources, Texture,
};
use crate::renderer::shader::{Dimension, FIRST_VIEW_SLOT, Shader, SlotKind, built_in_shader};

/// The store numbers vertex types in 16 bits, and searches them one by one.
const MAX_VERTEX_TYPES: usize = 1024;

/// Each list is in the capture's own order.
#[derive(Default)]
pub(super) struct Unpacked {
    pub lines: Vec<Line>,
    pub layouts: Vec<VertexLayout>,
    pub textures: Vec<Texture>,
    pub buffers: Vec<Buffer>,
    pub meshes: Vec<Mesh>,
    shaders: Vec<Shader>,
    pub effects: Vec<Effect>,
    pub materials: Vec<SpriteMaterial>,
    /// Each with whether the frame writes what it restores, so that every replay needs it.
    pub restorers: Vec<(bool, Restorer)>,
}

/// What gives a target or a buffer the contents that it had before the frame.
pub(super) enum Restorer {
    /// For one level.
    Texture {
        earlier: Texture,
        target: Texture,
    },
    Buffer {
        earlier: Buffer,
        buffer: Buffer,
    },
    /// No copy can write each sample of a multisampled target. But a full-screen draw can.
    Samples {
        effect: Effect,
        target: Texture,
    },
}

pub(super) struct SpriteMaterial {
    pub sprite: Option<Sprite>,
    pub outline: Option<Outline>,
    pub gradient: Option<Gradient>,
    pub remap: Option<Remap>,
}

impl Unpacked {
    /// `last` has what `reuse` finds.
    pub fn new(
        resources: &Resources,
        contents: &Contents,
        has_samples: bool,
        (reuse, last): (&mut Reuse, Option<&Self>),
    ) -> Result<Self> {
        macro_rules! known {
            ($list:ident $field:ident, $number:expr) => {
                reuse
                    .find(List::$list, $number as usize)
                    .zip(last)
                    .map(|(place, it)| it.$field[place].clone())
            };
        }
        if contents.vertex_types.len() > MAX_VERTEX_TYPES {
            return Err(error(format!("it has over {MAX_VERTEX_TYPES} vertex types")));
        }
        let line = |(file, number): &(String, u32)| Line { file: keep_name(file), number: *number };
        let mut all = Self { lines: contents.lines.iter().map(line).collect(), ..Self::default() };
        all.layouts = each(&contents.vertex_types, layout)?;
        let written = HashSet::<_>::from_iter(contents.written());
        for (texture, number) in contents.textures.iter().zip(0..) {
            let is_written = written.contains(&(List::Texture, number));
            let made = known!(Texture textures, number)
                .map_or_else(|| all.texture(resources, texture, (has_samples, is_written)), Ok)?;
            all.textures.push(made);
        }
        for (stored, number) in contents.buffers.iter().zip(0..) {
            let label = stored.label.as_deref().map(Into::into);
            let data = BufferData {
                bytes: stored.bytes.0.clone(),
                label,
                ..BufferData::zeroed(stored.bytes.len())
            };
            let buffer = known!(Buffer buffers, number)
                .map_or_else(|| resources.buffer(data.clone()), Ok)?;
            if written.contains(&(List::Buffer, number)) {
                all.restorers.push((
                    true,
                    Restorer::Buffer { earlier: resources.buffer(data)?, buffer: buffer.clone() },
                ));
            }
            all.buffers.push(buffer);
        }
        for (number, mesh) in contents.meshes.iter().enumerate() {
            let made =
                known!(Mesh meshes, number).map_or_else(|| resources.mesh(all.mesh(mesh)?), Ok)?;
            all.meshes.push(made);
        }

        for (number, it) in contents.shaders.iter().enumerate() {
            all.shaders.push(
                known!(Shader shaders, number)
                    .map_or_else(|| Shader::from_spirv(&it.name, &it.spirv), Ok)?,
            );
        }
        for (number, effect) in contents.effects.iter().enumerate() {
            let made = known!(Effect effects, number)
                .map_or_else(|| resources.effect(all.effect(effect)?), Ok)?;
            all.effects.push(made);
        }

        // Materials that share a table must share its version too, or each would take a copy.
        let palettes = each(&contents.tables, |table| {
            let colors = table.as_chunks().0.iter().map(|&bytes| Color::from_bytes(bytes));
            Ok((table.len() == 1024).then(|| Arc::new(Palette::new(colors))))
        })?;
        let remaps =
            each(&contents.tables, |it| Ok(<[u8; 256]>::try_from(&it[..]).ok().map(Remap::from)))?;
        let (mut outlines, mut gradients) = Default::default();
        all.materials = each(&contents.materials, |material| {
            let palette = material.palette.and_then(|it| palettes[it as usize].clone());
            let remap = material.remap.and_then(|it| remaps[it as usize].clone());
            Ok(SpriteMaterial {
                outline: shape_table(
                    contents,
                    material.outline,
                    &mut outlines,
                    Outline::from_stored,
                )?,
                gradient: shape_table(
                    contents,
                    material.gradient,
                    &mut gradients,
                    Gradient::from_stored,
                )?,
                ..all.material(material, palette, remap)?
            })
        })?;
        Ok(all)
    }

    fn texture(
        &mut self,
        resources: &Resources,
        stored: &format::Texture,
        (has_samples, is_written): (bool, bool),
    ) -> Result<Texture> {
        if let Some(part) = stored.part {
            let whole = self.textures[part.texture as usize].clone();
            let level = part.level.map_or(Ok(whole.clone()), |it| whole.level(it.into()))?;
            return part.layer.map_or(Ok(level.clone()), |it| level.layer(it.into()));
        }
        let mut blank = description(stored);
        blank.shape.samples = if has_samples { stored.samples } else { 1 };
        let Some(texels) = &stored.texels else { return resources.texture(blank) };
        let data = filled(&blank, &texels.0)?;
        if blank.shape.samples > 1 {
            let target = resources.texture(blank)?;
            let effect = restoring_effect(resources, data)?;
            self.restorers.push((is_written, Restorer::Samples { effect, target: target.clone() }));
            return Ok(target);
        }
        let texture = resources.texture(data.clone())?;
        if is_written && stored.is_target {
            let (levels, earlier) = (data.shape.stored_levels, resources.texture(data)?);
            for level in 0..levels {
                // Only a copy to the whole generates its mipmaps.
                let part = |it: &Texture| if levels > 1 { it.level(level) } else { Ok(it.clone()) };
                self.restorers.push((
                    true,
                    Restorer::Texture { earlier: part(&earlier)?, target: part(&texture)? },
                ));
            }
        }
        Ok(texture)
    }

    /// What a slot holds, unless that is plain white or of the wrong kind.
    pub fn bindable(&self, slot: &format::Slot) -> Option<Bindable> {
        match SlotKind::of(slot.number) {
            SlotKind::Buffer => Some(Bindable::Buffer(self.buffers[slot.buffer? as usize].clone())),
            _ => Some(Bindable::Texture(self.textures[slot.texture? as usize].clone())),
        }
    }

    /// Its layout, if it is whole vertices and whole indices.
    pub fn layout_of(&self, geometry: &Geometry) -> Result<VertexLayout> {
        let layout = self.layouts[geometry.vertex_type as usize].check_stored()?;
        let is_whole = geometry.vertices.len().is_multiple_of(layout.stride())
            && geometry.indices.len().is_multiple_of(4);
        is_whole.then_some(layout).ok_or_else(|| error("a mesh ends within a vertex or an index"))
    }

    fn mesh(&self, mesh: &format::Mesh) -> Result<MeshData> {
        let (geometry, [x, y, z, radius]) = (&mesh.geometry, mesh.bounds);
        let indices = Vec::from_iter(geometry.indices());
        let data = MeshData::with_layout(
            self.layout_of(geometry)?,
            mesh.topology.0,
            &geometry.vertices,
            &indices,
        )?;
        let (bounds, label) =
            (BoundingSphere { center: [x, y, z], radius }, mesh.label.as_deref().map(Into::into));
        let ends = mesh.levels.iter().skip(1).map(|it| it.0).chain([indices.len() as u32]);
        let levels = mesh.levels.iter().zip(ends).map(|(&(start, below_pixels), end)| {
            LevelOfDetail { indices: start..end, below_pixels }
        });
        MeshData { label, ..data.within((bounds, BoxExtents::UNKNOWN)) }
            .with_levels(levels.collect())
    }

    fn effect(&self, effect: &format::Effect) -> Result<EffectData> {
        let [vertex, fragment] = [effect.vertex_shader, effect.fragment_shader]
            .map(|it| Some(self.shaders[it? as usize].clone()));
        let layout = effect.vertex_type.map(|it| self.layouts[it as usize]);
        let mut data = match (layout, &vertex, fragment, &effect.parameters) {
            (Some(_), _, fragment, Some(it)) => {
                let material = if it.unlit { Material::unlit() } else { Material::lit() };
                let mut data = EffectData::from(material.with_numbers(it.numbers()));
                if let Some(fragment) = fragment {
                    data = data.constants(&effect.constants[..]);
                    (data.pipeline_mut().material, data.pipeline_mut().fragment) =
                        (Some(MaterialShading::Own), fragment);
                    data.follow_material();
                }
                data
            }
            (Some(layout), Some(vertex), Some(fragment), None) => {
                EffectData::with_layout(layout, vertex.clone(), fragment)
            }
            (None, _, Some(fragment), None) => EffectData::sprite(fragment),
            _ => return Err(error("an effect is neither a material nor a pair of shaders")),
        };
        if effect.parameters.as_ref().is_some_and(|it| it.posed) {
            data = data.posed();
        }
        let pipeline = data.pipeline_mut();
        (pipeline.layout, pipeline.state) =
            (layout.unwrap_or(pipeline.layout), effect.state.into());
        pipeline.vertex = vertex.unwrap_or_else(|| pipeline.vertex.clone());
        data.label = effect.label.as_deref().map(Into::into);
        if let Some(details) = &effect.details {
            let pipeline = data.pipeline_mut();
            (pipeline.is_compute, pipeline.is_wireframe) =
                (details.is_compute, details.is_wireframe);
            pipeline.output = OutputState {
                blends: details.blends.map(|it| Some(it?.0)),
                masks: details.masks.map(|it| ColorMask(it & ColorMask::ALL.0)),
                alpha_to_coverage: details.alpha_to_coverage,
            };
            for stream in &details.streams {
                let layout = self.layouts[stream.vertex_type as usize];
                data = if stream.is_per_instance {
                    data.instance_stream(layout)
                } else {
                    data.vertex_stream(layout)
                };
            }
        }
        for slot in &effect.slots {
            if slot.number >= FIRST_VIEW_SLOT {
                return Err(error(format!("an effect has no slot {}", slot.number)));
            }
            self.bindable(slot).into_iter().for_each(|it| data.set_slot(slot.number, it));
            let own = data.slot_mut(slot.number);
            own.sampler = slot.sampler.map(Into::into);
            own.is_optional = SlotKind::of(slot.number) == SlotKind::Texture;
        }
        match data.material().zip(effect.parameters.as_ref()) {
            // Giving it its maps has changed its numbers.
            Some((material, it)) => data.set_material(material.with_numbers(it.numbers())),
            None => data = data.constants(&effect.constants[..]),
        }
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
        Ok(SpriteMaterial {
            sprite: texture.map(|it| Sprite { mask, ..Sprite::new(it) }),
            remap,
            outline: None,
            gradient: None,
        })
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

pub(super) fn layout(VertexType { name, stride, attributes }: &VertexType) -> Result<VertexLayout> {
    let attributes = attributes
        .iter()
        .map(|&(at, format, offset)| Attribute::new(at, format.0, offset as usize));
    VertexLayout::new(name, *stride as usize, &Vec::from_iter(attributes))
}

/// With no texels.
pub(super) fn description(texture: &format::Texture) -> TextureData {
    let format::Texture {
        size, layers, format, is_target, samples, mipmaps, sampler, details, ..
    } = *texture;
    let kind = match (details.map(|it| it.kind.0), layers) {
        (Some(Dimension::Cube), _) => TextureKind::Cube,
        (Some(Dimension::CubeArray), Some(cubes)) => TextureKind::CubeArray(cubes),
        (Some(Dimension::D3), Some(slices)) => TextureKind::D3(slices),
        (_, layers) => layers.map_or(TextureKind::D2, TextureKind::D2Array),
    };
    let (stored_levels, is_storage) = details.map_or((1, false), |it| (it.levels, it.is_storage));
    let (size, format) = (size.into(), format.0);
    let shape =
        TextureShape { size, kind, samples, stored_levels, format, is_target, is_storage, mipmaps };
    let label = texture.label.as_deref().map(Into::into);
    TextureData { label, ..TextureData::unchecked(shape, Vec::new()).sampler(sampler.into()) }
}

pub(super) fn filled(blank: &TextureData, texels: &Arc<Vec<u8>>) -> Result<TextureData> {
    blank.shape.check(limits::MAX_TEXTURE_SIZE)?;
    expect_bytes(blank.shape.bytes(), texels)?;
    Ok(TextureData { texels: texels.clone(), ..blank.clone() })
}

fn restoring_effect(resources: &Resources, mut earlier: TextureData) -> Result<Effect> {
    let (format, size) = (earlier.format(), earlier.size());
    let is_depth = format.is_depth();
    earlier.shape = TextureShape::plain(size, if is_depth { TextureFormat::Rgba8 } else { format });
    if earlier.texels.len() > earlier.shape.bytes() {
        earlier.texels = Arc::new(earlier.texels[..earlier.shape.bytes()].into());
    }
    let shader = if is_depth {
        built_in_shader!("restore_depth.frag")
    } else {
        built_in_shader!("restore.frag")
    };
    let earlier = resources.texture(earlier.filter(Filter::Nearest))?;
    resources.effect(EffectData::fullscreen(shader).depth_write(is_depth).texture(0, &earlier))
}

/// Live ones are constants of the program. Those from files are kept for good, once each.
fn keep_name(name: &str) -> &'static str {
    static KEPT: LazyLock<Mutex<HashSet<&str>>> = LazyLock::new(Mutex::default);
    let mut all = KEPT.lock();
    let kept = all.get(name).copied().unwrap_or_else(|| Box::leak(name.into()));
    all.insert(kept);
    kept
}

/// What a table holds, which is made only once.
fn shape_table<T: Clone>(
    contents: &Contents,
    table: Option<u32>,
    made: &mut rustc_hash::FxHashMap<u32, Option<T>>,
    make: fn(&[u8]) -> Option<T>,
) -> Result<Option<T>> {
    let made = table
        .map(|it| made.entry(it).or_insert_with(|| make(&contents.tables[it as usize])).clone());
    made.map(|it| it.ok_or_else(|| error("an outline or a gradient is damaged"))).transpose()
}
