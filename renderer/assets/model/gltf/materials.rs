//! glTF's materials and textures.

use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value, serialize::to_value};
use rustc_hash::FxHashMap;

use super::document::{Document, fetch};
use crate::renderer::assets::model::builder::model_texture;
use crate::renderer::assets::model::{Builder, Read};
use crate::renderer::data::{
    Filter, Image, Map, MaterialData, Placement, Surface, TextureData, Wrap,
};

/// A material, and which of a primitive's texture coordinates become `uv` and `second_uv`.
type Material = (MaterialData, [u32; 2]);

/// Makes each material, texture and image when it is first used.
#[derive(Default)]
pub(super) struct Materials {
    materials: FxHashMap<Option<usize>, Material>,
    /// By image, sampler, and whether it is colour.
    textures: FxHashMap<(usize, Option<usize>, bool), usize>,
    images: FxHashMap<usize, Result<TextureData, String>>,
}

impl Materials {
    pub fn get(
        &mut self,
        document: &Document,
        index: Option<Index<json::Material>>,
        builder: &mut Builder,
    ) -> Read<Material> {
        let key = index.map(|index| index.value());
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let source =
            index.and_then(|it| document.get(it, "material").map_err(|e| builder.warn(e)).ok());
        let material = self.make(document, source.unwrap_or(&Default::default()), builder)?;
        self.materials.insert(key, material);
        Ok(material)
    }

    fn make(
        &mut self,
        document: &Document,
        source: &json::Material,
        builder: &mut Builder,
    ) -> Read<Material> {
        // As JSON, the extensions read the same whichever of gltf's features a program turns on.
        let (pbr, extensions) = (&source.pbr_metallic_roughness, to_value(&source.extensions)?);
        let unlit = !extensions["KHR_materials_unlit"].is_null();
        let strength = &extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
        let strength = if unlit { 0.0 } else { number(strength, 1.0) };
        let cutoff = source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let mut material = MaterialData {
            surface: Surface {
                color: pbr.base_color_factor.0,
                emissive: source.emissive_factor.0.map(|channel| channel * strength),
                alpha_cutoff: if source.alpha_mode == Valid(AlphaMode::Mask) {
                    cutoff
                } else {
                    0.0
                },
                metallic: pbr.metallic_factor.0,
                roughness: pbr.roughness_factor.0,
                normal_scale: source.normal_texture.as_ref().map_or(1.0, |it| it.scale),
                occlusion_strength: source
                    .occlusion_texture
                    .as_ref()
                    .map_or(1.0, |it| it.strength.0),
                ..Surface::default()
            },
            unlit,
            blended: source.alpha_mode == Valid(AlphaMode::Blend),
            two_sided: source.double_sided,
            ..MaterialData::default()
        };

        let maps = [
            (Map::Color, to_value(&pbr.base_color_texture)?),
            (Map::MetallicRoughness, to_value(&pbr.metallic_roughness_texture)?),
            (Map::Normal, to_value(&source.normal_texture)?),
            (Map::Occlusion, to_value(&source.occlusion_texture)?),
            (Map::Emissive, to_value(&source.emissive_texture)?),
        ];
        let mut sets = Vec::new();
        for (map, info) in &maps[..if unlit { 1 } else { maps.len() }] {
            let Some(index) = info["index"].as_u64() else { continue };
            let transform = &info["extensions"]["KHR_texture_transform"];
            let set =
                transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32;
            if !sets.contains(&set) {
                sets.push(set);
            }
            let is_color = matches!(map, Map::Color | Map::Emissive);
            let texture = match sets.iter().take(2).any(|&kept| kept == set) {
                true => self.texture(document, Index::new(index as u32), is_color, builder)?,
                false => Err("a material may use two sets of texture coordinates".into()),
            };
            match texture {
                Ok(texture) => {
                    material.textures[*map as usize] = Some(texture);
                    material.surface.maps[*map as usize] = placement(transform, set != sets[0]);
                }
                Err(cause) => builder.warn(format!("a texture is left out: {cause}")),
            }
        }
        Ok((material, [0, 1].map(|n| sets.get(n).copied().unwrap_or(n as u32))))
    }

    /// The inner error is a reason to go on without the texture.
    fn texture(
        &mut self,
        document: &Document,
        index: Index<json::Texture>,
        is_color: bool,
        builder: &mut Builder,
    ) -> Read<Read<usize>> {
        let source = match document.get(index, "texture") {
            Ok(source) => source,
            Err(cause) => return Ok(Err(cause)),
        };
        let key = (source.source.value(), source.sampler.map(|it| it.value()), is_color);
        if let Some(&known) = self.textures.get(&key) {
            return Ok(Ok(known));
        }
        let load = || image(document, source.source, builder).map_err(|error| error.to_string());
        let data = match self.images.entry(key.0).or_insert_with(load).clone() {
            Ok(data) if is_color => data,
            Ok(data) => data.srgb(false),
            Err(cause) => return Ok(Err(cause.into())),
        };
        let sampler = source.sampler.and_then(|index| document.root.get(index));
        let texture = builder.texture(sampled(data, sampler.unwrap_or(&Sampler::default())))?;
        self.textures.insert(key, texture);
        Ok(Ok(texture))
    }
}

fn image(document: &Document, index: Index<json::Image>, builder: &Builder) -> Read<TextureData> {
    let source = document.root.get(index).ok_or("it has no PNG or JPEG image")?;
    let image = match (&source.uri, source.buffer_view) {
        (Some(uri), _) => {
            fetch(builder.path(), uri).map(|(name, bytes)| Image::decode(name, &bytes))?
        }
        (None, Some(view)) => Image::decode(format!("image {index}"), document.view(view)?.0),
        (None, None) => return Err(format!("image {index} has no data").into()),
    };
    Ok(model_texture(image?))
}

fn sampled(data: TextureData, sampler: &Sampler) -> TextureData {
    let [across, down] = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let is_blocky = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
    let (far, mipmaps) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Nearest, false),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, false),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, true),
        _ => (Filter::Linear, true),
    };
    let near = if is_blocky { Filter::Nearest } else { Filter::Linear };
    data.wrap(across).wrap_y(down).filter(near).min_filter(far).mipmaps(mipmaps)
}

/// From `KHR_texture_transform`, which may be null.
fn placement(transform: &Value, second_uv: bool) -> Placement {
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let [x, y] = [0, 1].map(|axis| number(&transform["scale"][axis], 1.0));
    Placement {
        matrix: [x * cos, -x * sin, y * sin, y * cos],
        offset: [0, 1].map(|axis| number(&transform["offset"][axis], 0.0)),
        second_uv: second_uv.into(),
        ..Placement::PLAIN
    }
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}
