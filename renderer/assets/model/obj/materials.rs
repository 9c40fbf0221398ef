//! MTL files, as the nearest metallic-roughness materials.
//!
//! They are read here, a line at a time, because tobj gives up a whole file, or panics, over one
//! line that it does not expect, and leaves a texture's options in its name.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::statements::{numbers, statements};
use crate::renderer::assets::model::builder::{find, model_texture, read_named};
use crate::renderer::assets::model::{Builder, Read, text};
use crate::renderer::data::{
    Color, Image, Map, MaterialData, Placement, Surface, TextureData, Wrap,
};

#[derive(Default)]
pub(super) struct Library {
    /// Each material's file, and its statements by their keyword in lower case.
    written: FxHashMap<String, (PathBuf, FxHashMap<String, String>)>,
    made: FxHashMap<String, MaterialData>,
    /// By file, whether it is data rather than colour, and whether it is clamped.
    textures: FxHashMap<(PathBuf, bool, bool), Option<usize>>,
    /// Whether a file could not be read, which explains every unknown name.
    is_incomplete: bool,
}

impl Library {
    pub fn load(libraries: &[String], builder: &mut Builder) -> Self {
        let mut library = Self::default();
        for names in libraries {
            // One name with spaces in it, or else several.
            let find = |name: &str| find(builder.path(), name.trim_matches('"'));
            let several = Vec::from_iter(names.split_whitespace().map(find));
            let is_several = !find(names).is_file() && several.iter().any(|path| path.is_file());
            for path in if is_several { several } else { vec![find(names)] } {
                if let Err(error) = library.read(&path) {
                    builder.warn(format!("its materials are left out: {error}"));
                    library.is_incomplete = true;
                }
            }
        }
        library
    }

    fn read(&mut self, path: &Path) -> Read<()> {
        let mut current = None;
        for (_, keyword, rest) in statements(&text(&read_named(path)?)) {
            if keyword.eq_ignore_ascii_case("newmtl") {
                let fresh = (path.into(), FxHashMap::default());
                current = Some(self.written.entry(rest).insert_entry(fresh).into_mut());
            } else if let Some((_, settings)) = &mut current {
                settings.insert(keyword.to_lowercase(), rest);
            }
        }
        Ok(())
    }

    pub fn get(&mut self, name: Option<&str>, builder: &mut Builder) -> Read<MaterialData> {
        // OBJ does not say which side is the front, and its files often mix them.
        let plain = MaterialData { two_sided: true, ..MaterialData::default() };
        let Some(name) = name else { return Ok(plain) };
        if let Some((path, settings)) = self.written.remove(name) {
            let material = self.make(plain, &path, &settings, builder)?;
            self.made.insert(name.into(), material);
        }
        if !self.made.contains_key(name) && !self.is_incomplete {
            builder.warn(format!("there is no material \"{name}\""));
        }
        Ok(self.made.get(name).copied().unwrap_or(plain))
    }

    fn make(
        &mut self,
        mut material: MaterialData,
        path: &Path,
        settings: &FxHashMap<String, String>,
        builder: &mut Builder,
    ) -> Read<MaterialData> {
        let maps: [(Map, &[&str]); 3] = [
            (Map::Color, &["map_kd"]),
            (Map::Emissive, &["map_ke"]),
            (Map::Normal, &["norm", "map_bump", "bump"]),
        ];
        for (map, keywords) in maps {
            let Some(statement) = keywords.iter().find_map(|&it| settings.get(it)) else {
                continue;
            };
            let (name, placement, clamped) = texture_options(statement);
            let texture = self.texture((find(path, name), map == Map::Normal, clamped), builder)?;
            if texture.is_some() {
                material.textures[map as usize] = texture;
                material.surface.maps[map as usize] = placement;
            }
        }

        let mut read = |keyword: &str| {
            let found = numbers(settings.get(keyword)?).ok().filter(|found| !found.is_empty());
            let found = found.filter(|found| found.iter().all(|number| number.is_finite()));
            if found.is_none() {
                builder.warn(format!("{}: cannot read a value of `{keyword}`", path.display()));
            }
            found.map(|it| it.first_chunk().copied().unwrap_or([it[0]; 3]))
        };
        let [diffuse, emissive] =
            [("kd", Map::Color), ("ke", Map::Emissive)].map(|(keyword, map)| {
                // Exporters write black, or nothing, where a texture gives the colour.
                let has_map = material.textures[map as usize].is_some();
                let color = read(keyword).filter(|&color| !has_map || color != [0.0; 3]);
                color.or(has_map.then_some([1.0; 3])).map(|color| Color::from(color).to_linear())
            });
        let mut number = |keyword| read(keyword).map(|numbers| numbers[0]);
        // Some exporters write `Tr 1` for opaque.
        let alpha = number("d").or(number("tr").filter(|&it| it < 1.0).map(|it| 1.0 - it));
        let shine = number("ns").map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
        let is_matt = number("ks") == Some(0.0);

        let ([r, g, b, _], glow) = (diffuse.unwrap_or([1.0; 4]), emissive.unwrap_or_default());
        let (alpha, surface) = (alpha.unwrap_or(1.0).clamp(0.0, 1.0), material.surface);
        material.blended = alpha < 1.0;
        material.surface = Surface {
            color: [r, g, b, alpha],
            emissive: [glow[0], glow[1], glow[2]],
            // It is nearly always the colour texture again, for the sake of its alpha.
            alpha_cutoff: if settings.contains_key("map_d") && alpha == 1.0 { 0.5 } else { 0.0 },
            metallic: number("pm").unwrap_or(0.0),
            roughness: number("pr")
                .or(is_matt.then_some(1.0))
                .or(shine)
                .unwrap_or(surface.roughness),
            ..surface
        };
        Ok(material)
    }

    fn texture(
        &mut self,
        key: (PathBuf, bool, bool),
        builder: &mut Builder,
    ) -> Read<Option<usize>> {
        if let Some(&known) = self.textures.get(&key) {
            return Ok(known);
        }
        let (path, is_normals, clamped) = &key;
        let load = || -> Read<TextureData> {
            let texture = model_texture(Image::decode(path, &read_named(path)?)?);
            let is_grey = |texel: &[u8]| texel[0] == texel[1] && texel[1] == texel[2];
            if *is_normals && texture.bytes().chunks(4).all(is_grey) {
                return Err(format!("{}: it holds heights, not normals", path.display()).into());
            }
            let texture = texture.wrap(if *clamped { Wrap::Clamp } else { Wrap::Repeat });
            Ok(if *is_normals { texture.srgb(false) } else { texture })
        };
        let texture =
            load().map_err(|error| builder.warn(format!("a texture is left out: {error}")));
        let index = texture.ok().map(|texture| builder.texture(texture)).transpose()?;
        self.textures.insert(key, index);
        Ok(index)
    }
}

/// Splits `-s 2 2 1 -clamp on a file.png` into the name, the placement, and whether it is clamped.
fn texture_options(mut rest: &str) -> (&str, Placement, bool) {
    fn word(text: &str) -> Option<(&str, &str)> {
        text.split_once(char::is_whitespace).map(|(word, rest)| (word, rest.trim_start()))
    }
    let (mut scale, mut offset, mut clamped) = ([1.0; 2], [0.0; 2], false);
    while let Some((option, after)) = word(rest).filter(|(it, _)| it.starts_with('-'))
        && let Some((first, after)) = word(after)
    {
        let mut values = Vec::from_iter(first.parse::<f32>());
        rest = after;
        while matches!(option, "-s" | "-o" | "-t" | "-mm")
            && values.len() < 3
            && let Some((Ok(value), after)) = word(rest).map(|(it, after)| (it.parse(), after))
        {
            values.push(value);
            rest = after;
        }
        match option {
            "-s" => scale.iter_mut().zip(values).for_each(|(place, value)| *place = value),
            "-o" => offset.iter_mut().zip(values).for_each(|(place, value)| *place = value),
            "-clamp" => clamped = first == "on",
            _ => {}
        }
    }
    // The vertices' V has been turned upside down.
    let offset = [offset[0], 1.0 - scale[1] - offset[1]];
    let placement =
        Placement { matrix: [scale[0], 0.0, 0.0, scale[1]], offset, ..Placement::PLAIN };
    (rest.trim_matches('"'), placement, clamped)
}
