//! MTL's materials, as the nearest metallic-roughness ones.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::library::{Definition, Library};
use super::parser::Group;
use super::statements::{numbers, without_comment};
use super::texture_options::TextureOptions;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::model::texels;
use crate::renderer::assets::model::textures::{PictureId, Request, Textures, Usage};
use crate::renderer::assets::resolver::Content;
use crate::renderer::data::{Map, MaterialConstants, MaterialData};
use crate::renderer::math::{Color, Sampler, Wrap};

/// The keywords of the colour, emissive, bump and opacity maps.
const KEYWORDS: [&[&str]; 4] =
    [&["map_kd"], &["map_ke"], &["norm", "map_bump", "bump"], &["map_d"]];

/// A material's maps, in the order of [`KEYWORDS`].
type Maps = [Option<(PictureId, TextureOptions)>; 4];

/// The material of each group.
pub(super) fn of_groups(
    groups: &[Group],
    library: &Library,
    builder: &mut Builder,
) -> Read<Vec<MaterialData>> {
    let mut by_name = FxHashMap::default();
    let used = Vec::from_iter(groups.iter().map(|group| {
        let name = group.state.material.as_ref()?;
        *by_name.entry(name).or_insert_with(|| library.look_up(name, group.material_line, builder))
    }));

    let (mut maker, mut maps) = (MaterialBuilder::default(), BTreeMap::new());
    for &index in used.iter().flatten() {
        maps.entry(index).or_insert_with(|| maker.find_maps(&library.definitions[index], builder));
    }
    for (_, request, _) in maps.values().flat_map(requests) {
        maker.textures.reserve(request, builder)?;
    }
    let mut made = FxHashMap::default();
    for (index, maps) in maps {
        made.insert(index, maker.make(&library.definitions[index], maps, builder)?);
    }

    let mut materials = Vec::from_iter(used.iter().map(|it| it.map_or_else(plain, |it| made[&it])));
    if materials.iter().all(|material| material.surface.color[3] == 0.0) {
        builder.warn("`d 0` would hide the whole model, so it is shown opaque");
        for material in &mut materials {
            (material.surface.color[3], material.blended) = (1.0, false);
        }
    }
    Ok(materials)
}

/// OBJ does not say which side is the front, and its files often mix them.
fn plain() -> MaterialData {
    MaterialData { two_sided: true, ..MaterialData::default() }
}

/// The texture for each of a material's slots. It has none for opacity, which joins the colour.
fn requests(maps: &Maps) -> impl Iterator<Item = (Map, Request, TextureOptions)> + use<> {
    let [color, emissive, bump, opacity] = *maps;
    let plain = |map: Option<_>, usage| map.map(|(picture, options)| (picture, usage, options));
    let of = color.map(|(picture, _)| picture);
    // Naming the colour's picture again says to use its alpha.
    let color = match opacity.filter(|&(mask, _)| Some(mask) != of) {
        Some((mask, own)) => Some((mask, Usage::Opacity { of }, color.map_or(own, |(_, it)| it))),
        None => plain(color, Usage::Color),
    };
    let slots = [
        (Map::Color, color),
        (Map::Emissive, plain(emissive, Usage::Color)),
        (Map::Normal, plain(bump, Usage::Bump)),
    ];
    slots.into_iter().filter_map(|(map, found)| {
        let (picture, usage, options) = found?;
        let wrap = [if options.clamped { Wrap::Clamp } else { Wrap::Repeat }; 2];
        let sampler = Sampler { wrap, ..Sampler::default() };
        Some((map, Request { picture, usage, sampler, mipmaps: true }, options))
    })
}

#[derive(Default)]
struct MaterialBuilder {
    textures: Textures<'static>,
    /// By the index of a texture whose alpha is used.
    is_translucent: FxHashMap<usize, bool>,
}

impl MaterialBuilder {
    fn find_maps(&mut self, definition: &Definition, builder: &mut Builder) -> Maps {
        let Definition { file, settings, .. } = definition;
        KEYWORDS.map(|keywords| {
            let (line, statement) = keywords.iter().find_map(|&it| settings.get(it))?;
            let mut find = |statement| {
                let (name, options) = TextureOptions::parse(statement);
                builder.find(file, name, Content::Parsed).map(|path| (path, options))
            };
            let found = find(statement).or_else(|cause| match without_comment(statement) {
                shorter if shorter != statement => find(shorter),
                _ => Err(cause),
            });
            let file = file.display();
            let warn = |cause| {
                builder.warn(format_args!("{file}: line {line}: a texture is left out: {cause}"))
            };
            found
                .map_err(warn)
                .ok()
                .map(|(path, options)| (self.textures.file(path, builder), options))
        })
    }

    fn make(
        &mut self,
        definition: &Definition,
        maps: Maps,
        builder: &mut Builder,
    ) -> Read<MaterialData> {
        let maps = maps.map(|map| {
            let warn = |cause| builder.warn(format_args!("a texture is left out: {cause}"));
            self.textures.texels(map?.0).map_err(warn).ok().and(map)
        });
        let mut material = plain();
        for (map, request, options) in requests(&maps) {
            material.textures[map.slot()] =
                Some((self.textures.make(request, builder)?, request.sampler));
            material.surface.maps[map.slot()] = options.uv_transform();
            if map == Map::Normal {
                material.surface.normal_scale = options.bump_multiplier;
            }
        }
        material.surface = surface(definition, &material, builder);

        let [color, .., opacity] = maps.map(|map| map.map(|(_, options)| options.uv_transform()));
        if color.zip(opacity).is_some_and(|(color, opacity)| color != opacity) {
            let file = definition.file.display();
            builder.warn(format_args!("{file}: `map_d` takes the `-s` and `-o` of `map_Kd`"));
        }
        let alpha_map = opacity.and(material.textures[Map::Color.slot()]).map(|it| it.0);
        let is_translucent = alpha_map.is_some_and(|index| {
            let look = || texels::is_translucent(&builder.textures()[index]);
            *self.is_translucent.entry(index).or_insert_with(look)
        });
        let alpha = material.surface.color[3];
        material.blended = alpha < 1.0 || is_translucent;
        // At `d 0` the cut changes nothing, unless the model is made opaque after all.
        if alpha_map.is_some() && (!material.blended || alpha == 0.0) {
            material.surface.alpha_cutoff = 0.5;
        }
        Ok(material)
    }
}

/// The numbers of a material that has its textures.
fn surface(
    definition: &Definition,
    material: &MaterialData,
    builder: &mut Builder,
) -> MaterialConstants {
    let mut read = |keyword: &str| {
        let (line, rest) = definition.settings.get(keyword)?;
        let found = numbers::<3>(rest).ok().map(|(it, count)| (it.map(|it| it as f32), count));
        let found = found.filter(|(it, count)| *count > 0 && it.iter().all(|it| it.is_finite()));
        if found.is_none() {
            let file = definition.file.display();
            builder.warn(format_args!("{file}: line {line}: cannot read the value of `{keyword}`"));
        }
        found.map(|(it, count)| if count == 3 { it } else { [it[0]; 3] })
    };
    let [diffuse, emissive] = [("kd", Map::Color), ("ke", Map::Emissive)].map(|(keyword, map)| {
        // Exporters write black, or nothing, where a texture gives the colour.
        let has_map = material.textures[map.slot()].is_some();
        let color = read(keyword).filter(|&color| !has_map || color != [0.0; 3]);
        let color = color.or(has_map.then_some([1.0; 3]))?;
        // Beside colours in bytes, `Kd 1 1 1` is still the white that exporters write by default.
        let is_in_bytes = definition.has_byte_colors && color.iter().any(|&channel| channel > 1.0);
        Some(Color::from(color.map(|it| if is_in_bytes { it / 255.0 } else { it })).to_linear())
    });
    let is_matt = read("ks") == Some([0.0; 3]);
    let mut number = |keyword| read(keyword).map(|numbers| numbers[0]);
    // Some exporters write `Tr 1` for opaque.
    let alpha = number("d").or(number("tr").filter(|&it| it < 1.0).map(|it| 1.0 - it));
    let shine = number("ns").map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
    let roughness = number("pr").or(is_matt.then_some(1.0)).or(shine);

    let ([r, g, b, _], glow) = (diffuse.unwrap_or([1.0; 4]), emissive.unwrap_or_default());
    MaterialConstants {
        color: [r, g, b, alpha.unwrap_or(1.0).clamp(0.0, 1.0)],
        emissive: [glow[0], glow[1], glow[2]],
        metallic: number("pm").unwrap_or(0.0),
        roughness: roughness.unwrap_or(material.surface.roughness),
        ..material.surface
    }
}
