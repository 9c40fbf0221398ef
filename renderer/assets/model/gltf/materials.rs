//! glTF's materials and textures.

use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value, serialize::to_value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Source, locate};
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::model::textures::{PictureId, Request, Textures, Usage};
use crate::renderer::assets::resolver::Content;
use crate::renderer::data::{Map, MaterialConstants, MaterialData, UvTransform};
use crate::renderer::math::{Filter, Sampler, Wrap};

/// A material, and which of a primitive's texture coordinates become `uv` and `second_uv`.
type Material = (MaterialData, [u32; 2]);

/// Makes each material, texture and image when it is first used.
pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    reserved: FxHashSet<usize>,
    materials: FxHashMap<Option<usize>, Material>,
    images: FxHashMap<usize, Result<PictureId, String>>,
    textures: Textures<'a>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        let (reserved, materials, images, textures) = Default::default();
        Self { document, reserved, materials, images, textures }
    }

    /// Counts a material's textures against the model's limit. What is missing counts for nothing.
    pub fn reserve(
        &mut self,
        index: Option<Index<json::Material>>,
        builder: &mut Builder,
    ) -> Read<()> {
        let index = index.filter(|index| self.reserved.insert(index.value()));
        let Some(source) = index.and_then(|index| self.document.root.get(index)) else {
            return Ok(());
        };
        for (map, texture, _) in maps(source)? {
            if let Ok(request) = self.request(map, texture, builder) {
                self.textures.reserve(request, builder)?;
            }
        }
        Ok(())
    }

    pub fn get(
        &mut self,
        index: Option<Index<json::Material>>,
        builder: &mut Builder,
    ) -> Read<Material> {
        let (key, document) = (index.map(|index| index.value()), self.document);
        if let Some(&known) = self.materials.get(&key) {
            return Ok(known);
        }
        let source =
            index.and_then(|it| document.get(it, "material").map_err(|e| builder.warn(e)).ok());
        let material = self.make(source.unwrap_or(&Default::default()), builder)?;
        self.materials.insert(key, material);
        Ok(material)
    }

    fn make(&mut self, source: &json::Material, builder: &mut Builder) -> Read<Material> {
        // As JSON, the extensions read the same whichever of gltf's features a program turns on.
        let (pbr, extensions) = (&source.pbr_metallic_roughness, to_value(&source.extensions)?);
        let unlit = is_unlit(&extensions);
        let strength = &extensions["KHR_materials_emissive_strength"]["emissiveStrength"];
        let strength = if unlit { 0.0 } else { number(strength, 1.0) };
        let cutoff = source.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let mut material = MaterialData {
            surface: MaterialConstants {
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
                ..MaterialConstants::default()
            },
            unlit,
            blended: source.alpha_mode == Valid(AlphaMode::Blend),
            two_sided: source.double_sided,
            ..MaterialData::default()
        };

        let mut sets = Vec::new();
        for (map, texture, info) in maps(source)? {
            let transform = &info["extensions"]["KHR_texture_transform"];
            let set =
                transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32;
            if !sets.contains(&set) {
                sets.push(set);
            }
            let texture = match sets.iter().take(2).any(|&kept| kept == set) {
                true => self
                    .request(map, texture, builder)
                    .and_then(|it| Ok((self.textures.make(it, builder)?, it.sampler))),
                false => Err("a material may use two sets of texture coordinates".into()),
            };
            match texture {
                Ok(texture) => {
                    material.textures[map as usize] = Some(texture);
                    material.surface.maps[map as usize] = uv_transform(transform, set != sets[0]);
                }
                Err(cause) => builder.warn(format!("a texture is left out: {cause}")),
            }
        }
        Ok((material, [0, 1].map(|n| sets.get(n).copied().unwrap_or(n as u32))))
    }

    /// An error is a reason to go on without the texture.
    fn request(
        &mut self,
        map: Map,
        index: Index<json::Texture>,
        builder: &mut Builder,
    ) -> Read<Request> {
        let document = self.document;
        let texture = document.get(index, "texture")?;
        let picture = self.images.entry(texture.source.value()).or_insert_with(|| {
            let found = picture(document, texture.source, &mut self.textures, builder);
            found.map_err(|cause| cause.to_string())
        });
        let sampler = texture.sampler.and_then(|index| document.root.get(index));
        let (sampler, mipmaps) =
            read_sampler(sampler.unwrap_or(&json::texture::Sampler::default()));
        let is_color = matches!(map, Map::Color | Map::Emissive);
        let usage = if is_color { Usage::Color } else { Usage::Data };
        Ok(Request { picture: picture.clone()?, usage, sampler, mipmaps })
    }
}

fn is_unlit(extensions: &Value) -> bool {
    !extensions["KHR_materials_unlit"].is_null()
}

/// The maps that a material draws with: each one's texture, and the JSON that places it.
fn maps(source: &json::Material) -> Read<impl Iterator<Item = (Map, Index<json::Texture>, Value)>> {
    let pbr = &source.pbr_metallic_roughness;
    let maps = [
        (Map::Color, to_value(&pbr.base_color_texture)?),
        (Map::MetallicRoughness, to_value(&pbr.metallic_roughness_texture)?),
        (Map::Normal, to_value(&source.normal_texture)?),
        (Map::Occlusion, to_value(&source.occlusion_texture)?),
        (Map::Emissive, to_value(&source.emissive_texture)?),
    ];
    let used = if is_unlit(&to_value(&source.extensions)?) { 1 } else { maps.len() };
    let maps = maps.into_iter().take(used);
    Ok(maps.filter_map(|(map, info)| Some((map, Index::new(info["index"].as_u64()? as u32), info))))
}

fn picture<'a>(
    document: &'a Document,
    index: Index<json::Image>,
    textures: &mut Textures<'a>,
    builder: &mut Builder,
) -> Read<PictureId> {
    let source = document.root.get(index).ok_or("it has no PNG or JPEG image")?;
    let name = format!("image {index}");
    let picture = match (&source.uri, source.buffer_view) {
        (Some(uri), _) => match locate(uri, Content::Parsed, builder)? {
            Source::File(path) => textures.file(path),
            Source::Embedded(bytes) => textures.url(name, uri, bytes),
        },
        (None, Some(view)) => textures.slice(name, document.view(view)?.0),
        (None, None) => return Err(format!("{name} has no data").into()),
    };
    textures.set_label(picture, source.name.as_deref());
    Ok(picture)
}

/// A sampler's state, and whether it uses mipmaps.
fn read_sampler(sampler: &json::texture::Sampler) -> (Sampler, bool) {
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let is_blocky = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
    let (minify, mipmap) = match sampler.min_filter {
        Some(Valid(MinFilter::Nearest)) => (Filter::Nearest, None),
        Some(Valid(MinFilter::Linear)) => (Filter::Linear, None),
        Some(Valid(MinFilter::NearestMipmapNearest)) => (Filter::Nearest, Some(Filter::Nearest)),
        Some(Valid(MinFilter::NearestMipmapLinear)) => (Filter::Nearest, Some(Filter::Linear)),
        Some(Valid(MinFilter::LinearMipmapNearest)) => (Filter::Linear, Some(Filter::Nearest)),
        _ => (Filter::Linear, Some(Filter::Linear)),
    };
    let magnify = if is_blocky { Filter::Nearest } else { Filter::Linear };
    let (mipmap, has_mipmaps) = (mipmap.unwrap_or(minify), mipmap.is_some());
    (Sampler { magnify, minify, mipmap, wrap, anisotropy: 0 }, has_mipmaps)
}

/// From `KHR_texture_transform`, which may be null.
fn uv_transform(transform: &Value, second_uv: bool) -> UvTransform {
    let (sin, cos) = number(&transform["rotation"], 0.0).sin_cos();
    let [x, y] = [0, 1].map(|axis| number(&transform["scale"][axis], 1.0));
    UvTransform {
        matrix: [x * cos, -x * sin, y * sin, y * cos],
        offset: [0, 1].map(|axis| number(&transform["offset"][axis], 0.0)),
        second_uv: second_uv.into(),
        ..UvTransform::IDENTITY
    }
}

fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}
