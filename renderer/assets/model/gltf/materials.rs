//! glTF's materials and textures.

use glam::Vec4;
use gltf::json::material::AlphaMode;
use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Source, index, locate, number};
use super::layers::{layer_maps, layers};
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::model::texels::metallic_color;
use crate::renderer::assets::model::textures::{PictureId, Request, Textures, Usage};
use crate::renderer::assets::resolver::Content;
use crate::renderer::data::{Map, MaterialConstants, MaterialData, UvTransform, placement};
use crate::renderer::math::{Filter, Sampler, Wrap};

/// A material, and which of a primitive's texture coordinates become `uv` and `second_uv`.
type Material = (MaterialData, [u32; 2]);

/// A map, the JSON that places it, and its texture.
type Wanted<'a> = (Map, &'a Value, Read<Request>);

struct Factors {
    color: [f32; 4],
    metallic: f32,
    roughness: f32,
}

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
    pub fn reserve(&mut self, index: Index<json::Material>, builder: &mut Builder) -> Read<()> {
        if self.reserved.insert(index.value()) {
            let (maps, _) = self.maps(&self.document.json["materials"][index.value()], builder);
            maps.into_iter()
                .filter_map(|it| it.2.ok())
                .try_for_each(|it| self.textures.reserve(it, builder))?;
        }
        Ok(())
    }

    /// A material for a primitive that has kept these two sets of texture coordinates.
    pub fn get_for(
        &mut self,
        index: Index<json::Material>,
        kept: [u32; 2],
        builder: &mut Builder,
    ) -> Read<MaterialData> {
        let (mut material, sets) = self.get(Some(index), builder)?;
        let maps = material.surface.maps.iter_mut().chain(&mut material.layers.maps);
        for map in maps.filter(|it| it.present > 0.0) {
            match kept.iter().position(|&it| it == sets[usize::from(map.second_uv > 0.0)]) {
                Some(place) => map.second_uv = place as f32,
                None => {
                    builder.warn("a primitive's variants may use two sets of texture coordinates")
                }
            }
        }
        Ok(material)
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
        let written = key.map_or(&Value::Null, |it| &document.json["materials"][it]);
        let material = self.make(source.unwrap_or(&Default::default()), written, builder);
        self.materials.insert(key, material);
        Ok(material)
    }

    fn make(
        &mut self,
        source: &json::Material,
        written: &'a Value,
        builder: &mut Builder,
    ) -> Material {
        let (pbr, extensions) = (&source.pbr_metallic_roughness, &written["extensions"]);
        let unlit = is_unlit(written);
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
            layers: layers(extensions),
            unlit,
            blended: source.alpha_mode == Valid(AlphaMode::Blend),
            two_sided: source.double_sided,
            ..MaterialData::default()
        };

        let ((maps, converted), mut sets) = (self.maps(written, builder), Vec::new());
        if let Some(Factors { color, metallic, roughness }) = converted {
            material.surface = MaterialConstants { color, metallic, roughness, ..material.surface };
        }
        for (map, info, request) in maps {
            let transform = &info["extensions"]["KHR_texture_transform"];
            let set =
                transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32;
            if !sets.contains(&set) {
                sets.push(set);
            }
            let texture = match sets.iter().take(2).any(|&kept| kept == set) {
                true => request.and_then(|it| Ok((self.textures.make(it, builder)?, it.sampler))),
                false => Err("a material may use two sets of texture coordinates".into()),
            };
            match texture {
                Ok(texture) => {
                    material.textures[map.slot()] = Some(texture);
                    *placement(&mut material.surface, &mut material.layers, map) =
                        uv_transform(transform, set != sets[0]);
                }
                Err(cause) => builder.warn(format!("a texture is left out: {cause}")),
            }
        }
        let first = sets.first().copied().unwrap_or(0);
        (material, [first, sets.get(1).copied().unwrap_or((first != 1).into())])
    }

    /// The maps that a material draws with, and the factors that go with them if it is converted from specular-glossiness.
    fn maps(
        &mut self,
        written: &'a Value,
        builder: &mut Builder,
    ) -> (Vec<Wanted<'a>>, Option<Factors>) {
        let (pbr, old) = (
            &written["pbrMetallicRoughness"],
            written["extensions"].get("KHR_materials_pbrSpecularGlossiness"),
        );
        let all = [
            (Map::Color, old.map_or(&pbr["baseColorTexture"], |it| &it["diffuseTexture"])),
            (
                Map::MetallicRoughness,
                old.map_or(&pbr["metallicRoughnessTexture"], |it| &it["specularGlossinessTexture"]),
            ),
            (Map::Normal, &written["normalTexture"]),
            (Map::Occlusion, &written["occlusionTexture"]),
            (Map::Emissive, &written["emissiveTexture"]),
        ];
        let used = all.into_iter().chain(layer_maps(&written["extensions"]));
        let used = used.take(if is_unlit(written) { 1 } else { usize::MAX });
        let used = used.filter_map(|(map, info)| {
            Some((map, info, self.request(map, index(&info["index"])?, builder)))
        });
        let mut maps = Vec::from_iter(used);
        if old.is_some() {
            // So that one which is unreadable does not take the other with it.
            for (_, _, request) in &mut maps {
                if let Some(Err(cause)) =
                    request.as_ref().ok().map(|it| self.textures.check(it.picture))
                {
                    *request = Err(cause);
                }
            }
        }
        let factors = old.map(|it| convert(it, is_unlit(written), &mut maps, builder));
        (maps, factors)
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
        let extensions = &document.json["textures"][index.value()]["extensions"];
        let basis = Some(&extensions["KHR_texture_basisu"]).filter(|_| cfg!(feature = "basis"));
        let mut better = basis.into_iter().chain([&extensions["EXT_texture_webp"]]);
        let source =
            better.find_map(|it| super::document::index(&it["source"])).unwrap_or(texture.source);
        let picture = self.images.entry(source.value()).or_insert_with(|| {
            let found = picture(document, source, &mut self.textures, builder);
            found.map_err(|cause| cause.to_string())
        });
        let sampler = texture.sampler.and_then(|index| document.root.get(index));
        let (sampler, mipmaps) =
            read_sampler(sampler.unwrap_or(&json::texture::Sampler::default()));
        let usage = if map.is_color() { Usage::Color } else { Usage::Data };
        Ok(Request { picture: picture.clone()?, usage, sampler, mipmaps })
    }
}

fn is_unlit(material: &Value) -> bool {
    !material["extensions"]["KHR_materials_unlit"].is_null()
}

/// Turns a specular-glossiness material's first two maps into the nearest of metallic-roughness.
fn convert(old: &Value, is_unlit: bool, maps: &mut Vec<Wanted>, builder: &mut Builder) -> Factors {
    let [diffuse, mut specular] = ["diffuseFactor", "specularFactor"]
        .map(|key| Vec4::from([0, 1, 2, 3].map(|it| number(&old[key][it], 1.0))));
    specular =
        if is_unlit { Vec4::ZERO } else { specular.with_w(number(&old["glossinessFactor"], 1.0)) };
    if maps.iter().any(|it| it.0 == Map::MetallicRoughness && it.2.is_err()) {
        // Its factors were meant to multiply that map, and alone would make a mirror.
        specular = Vec4::ZERO;
    }
    let found = [Map::Color, Map::MetallicRoughness].map(|map| {
        maps.iter().find(|it| it.0 == map).and_then(|it| Some((it.1, *it.2.as_ref().ok()?)))
    });
    // Otherwise the colour is mostly the diffuse map's, which materials can then share.
    let is_metal = specular.truncate().max_element() > 0.5;
    let Some((info, request)) = found[0].filter(|_| is_metal || found[1].is_some()).or(found[1])
    else {
        let (color, metallic) = metallic_color(diffuse.truncate(), specular.truncate());
        return Factors {
            color: color.extend(diffuse.w).into(),
            metallic,
            roughness: 1.0 - specular.w,
        };
    };
    let place = |info: &Value| (info["texCoord"].as_u64().unwrap_or(0), info["extensions"].clone());
    if found[1].is_some_and(|it| place(it.0) != place(info)) {
        builder
            .warn("a specular-glossiness map is placed as its diffuse map is, and not as it says");
    }
    maps.retain(|it| it.0.slot() > Map::MetallicRoughness.slot() || it.2.is_err());
    let (from, factors) = (
        found.map(|it| Some(it?.1.picture)),
        [diffuse, specular].map(|it| it.to_array().map(f32::to_bits)),
    );
    for map in [Map::MetallicRoughness, Map::Color] {
        let usage = Usage::Converted { from, factors, is_color: map == Map::Color };
        maps.insert(0, (map, info, Ok(Request { usage, ..request })));
    }
    Factors { color: Vec4::ONE.with_w(diffuse.w).into(), metallic: 1.0, roughness: 1.0 }
}

fn picture<'a>(
    document: &'a Document,
    index: Index<json::Image>,
    textures: &mut Textures<'a>,
    builder: &mut Builder,
) -> Read<PictureId> {
    let source = document.root.get(index).ok_or("it has no image of a kind that is read")?;
    let name = format!("image {index}");
    let picture = match (&source.uri, source.buffer_view) {
        (Some(uri), _) => match locate(uri, Content::Parsed, builder)? {
            Source::File(path) => textures.file(path, builder),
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
