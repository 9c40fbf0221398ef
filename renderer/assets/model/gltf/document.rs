//! A glTF file's JSON, and the bytes that it points into.

use std::borrow::Cow;
use std::path::PathBuf;

use gltf::json::root::Get;
use gltf::json::{self, Index, Value};

use super::glb;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::resolver::Content;
use crate::renderer::assets::text;
use crate::renderer::error::limits;

/// The extensions that are read, each with the feature that it needs, if that is off.
const EXTENSIONS: [(&str, Option<&str>); 19] = [
    ("EXT_mesh_gpu_instancing", None),
    ("EXT_meshopt_compression", if cfg!(feature = "meshopt") { None } else { Some("meshopt") }),
    ("EXT_texture_webp", None),
    ("KHR_draco_mesh_compression", if cfg!(feature = "draco") { None } else { Some("draco") }),
    ("KHR_lights_punctual", None),
    ("KHR_materials_clearcoat", None),
    ("KHR_materials_emissive_strength", None),
    ("KHR_materials_ior", None),
    ("KHR_materials_pbrSpecularGlossiness", None),
    ("KHR_materials_sheen", None),
    ("KHR_materials_specular", None),
    ("KHR_materials_transmission", None),
    ("KHR_materials_unlit", None),
    ("KHR_materials_variants", None),
    ("KHR_materials_volume", None),
    ("KHR_mesh_quantization", None),
    ("KHR_meshopt_compression", if cfg!(feature = "meshopt") { None } else { Some("meshopt") }),
    ("KHR_texture_basisu", if cfg!(feature = "basis") { None } else { Some("basis") }),
    ("KHR_texture_transform", None),
];

pub(super) struct Document<'a> {
    pub root: json::Root,
    /// The same as it was written, for extensions and extras. They then read alike whichever of gltf's features
    /// a program turns on.
    pub json: Value,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The length of all the buffers.
    pub buffer_bytes: usize,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], builder: &mut Builder) -> Read<Self> {
        let (json, binary) = glb::split(bytes)?;
        let mut json = parse_json(json)?;
        check_requirements(&json, builder)?;

        make_integers(&mut json);
        // A camera that is wrong is only a warning, and an empty scene is allowed.
        let object = json.as_object_mut().ok_or("this is not glTF")?;
        let apart = ["animations", "cameras", "extensions"].map(|it| object.remove_entry(it));
        for scene in object.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
            scene.as_object_mut().map(|scene| scene.entry("nodes").or_insert(Value::Array(vec![])));
        }
        // So is a texture whose picture only an extension names. The crate's feature for that would break its other users.
        for texture in
            object.get_mut("textures").and_then(Value::as_array_mut).into_iter().flatten()
        {
            texture.as_object_mut().map(|it| it.entry("source").or_insert(u32::MAX.into()));
        }
        let root: json::Root =
            serde_path_to_error::deserialize(&json).map_err(|error| error.to_string())?;

        builder.packed = bytes.len() as u64;
        let buffers = read_buffers((&root.buffers, &json), binary, builder)?;
        // Those two may have megabytes of data.
        json["buffers"].take();
        json["images"].take();
        apart.into_iter().flatten().for_each(|(key, value)| json[key] = value);
        Ok(Self {
            buffer_bytes: buffers.iter().map(|buffer| buffer.len()).sum(),
            buffers,
            root,
            json,
        })
    }

    /// Adds unpacked bytes, and returns a view of them.
    #[cfg(any(feature = "draco", feature = "meshopt"))]
    pub fn add_buffer(
        &mut self,
        bytes: Vec<u8>,
        stride: Option<usize>,
    ) -> Read<json::buffer::View> {
        let mut description = Value::from_iter([("byteLength", bytes.len())]);
        self.root.buffers.push(json::deserialize::from_value(description.clone())?);
        description["buffer"] = self.buffers.len().into();
        description["byteStride"] = stride.into();
        self.buffer_bytes += bytes.len();
        self.buffers.push(bytes.into());
        Ok(json::deserialize::from_value(description)?)
    }

    /// A part of a buffer, if it is there.
    pub fn range(&self, buffer: usize, start: u64, length: u64) -> Option<&[u8]> {
        self.buffers
            .get(buffer)?
            .get(usize::try_from(start).ok()?..)?
            .get(..usize::try_from(length).ok()?)
    }

    pub fn get<T>(&self, index: Index<T>, what: &str) -> Read<&T>
    where
        json::Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| format!("there is no {what} {index}").into())
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Read<(&[u8], Option<usize>)> {
        let view = self.get(index, "buffer view")?;
        self.get(view.buffer, "buffer")?;
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let bytes = self.range(view.buffer.value(), start, view.byte_length.0);
        let bytes = bytes.ok_or_else(|| format!("buffer view {index} reaches past its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }
}

fn parse_json(bytes: &[u8]) -> Read<Value> {
    let text = text::decode(bytes);
    let text = text.trim_end_matches('\0');
    json::deserialize::from_str(text).map_err(|error| {
        let cause = match text.lines().nth(error.line().saturating_sub(1)).map(text::check) {
            _ if error.is_eof() => "the file is cut off".into(),
            Some(Err(cause)) => format!("this is not the JSON of glTF, or {cause}"),
            _ => "this is not the JSON of glTF".into(),
        };
        format!("{cause} ({error})").into()
    })
}

/// `binary` is a GLB's own buffer.
fn read_buffers<'a>(
    (buffers, written): (&[json::Buffer], &Value),
    mut binary: Option<&'a [u8]>,
    builder: &mut Builder,
) -> Read<Vec<Cow<'a, [u8]>>> {
    let has_meshopt = list(&written["bufferViews"]).iter().any(|it| !meshopt_of(it).is_null());
    // Such a buffer has, or only stands for, what compressed views unpack to.
    let is_fallback = |number: usize| {
        let is_empty = number > 0 && buffers[number].uri.is_none() && has_meshopt;
        cfg!(feature = "meshopt")
            && (is_empty || meshopt_of(&written["buffers"][number])["fallback"] == true)
    };
    let mut sources = Vec::new();
    for (number, buffer) in buffers.iter().enumerate() {
        let source = buffer
            .uri
            .as_ref()
            .filter(|_| !is_fallback(number))
            .map(|uri| locate(uri, Content::Raw, builder))
            .transpose();
        let source = source.map_err(|cause| format!("buffer {number}: {cause}"))?;
        if let Some(Source::File(path)) = &source {
            let what = format_args!("buffer {number}, {}", path.display());
            let length = builder.files.length(path)?;
            builder.reserve(what, length)?;
            builder.packed += length;
        }
        sources.push(source);
    }
    let read = sources.into_iter().zip(buffers).enumerate().map(|(number, (source, buffer))| {
        let (name, bytes): (String, Cow<[u8]>) = match source {
            _ if is_fallback(number) => return Ok(Cow::default()),
            Some(Source::File(path)) => (
                path.display().to_string(),
                builder.files.read(&path, limits::MAX_ASSET_BYTES)?.into(),
            ),
            Some(Source::Embedded(bytes)) => ("embedded data".into(), bytes.into()),
            None => ("its binary part".into(), binary.take().unwrap_or_default().into()),
        };
        let (found, stated) = (bytes.len() as u64, buffer.byte_length.0);
        if found < stated {
            let cause = format!("{name} is cut off: buffer {number} has {found} of {stated} bytes");
            return Err(cause.into());
        }
        Ok(bytes)
    });
    read.collect()
}

/// glTF lets an integer be written as `1.0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => {
            fields.iter_mut().filter(|it| it.0 != "extras").for_each(|it| make_integers(it.1))
        }
        _ => {
            if let Some(whole) = value.as_f64().filter(|&it| f64::from(it as u32) == it) {
                *value = (whole as u32).into();
            }
        }
    }
}

fn check_requirements(json: &Value, builder: &mut Builder) -> Read<()> {
    match json["asset"]["version"].as_str() {
        Some(version) if version.starts_with('2') => {}
        Some(version) => return Err(format!("this is glTF {version}, and only 2.0 is read").into()),
        None => return Err("this is not glTF: it has no `asset.version`".into()),
    }
    let unknown = |list: &str| {
        let names = json[list].as_array().into_iter().flatten().filter_map(Value::as_str);
        let lacking = names.filter_map(|name| match EXTENSIONS.iter().find(|it| it.0 == name) {
            Some((_, feature)) => feature.map(|it| format!("{name} (Twinframe's feature `{it}`)")),
            None => Some(name.into()),
        });
        Vec::from_iter(lacking).join(", ")
    };
    match [unknown("extensionsRequired"), unknown("extensionsUsed")] {
        [required, _] if !required.is_empty() => {
            let cause =
                format!("it requires {required}, which is not supported; export it without");
            return Err(cause.into());
        }
        [_, used] if !used.is_empty() => builder.warn(format!("it is shown without {used}")),
        _ => {}
    }
    Ok(())
}

/// How a buffer or a view is compressed, if it is. The extension has had two names.
pub(super) fn meshopt_of(item: &Value) -> &Value {
    let extensions = &item["extensions"];
    extensions.get("KHR_meshopt_compression").unwrap_or(&extensions["EXT_meshopt_compression"])
}

/// The items of what should be a list.
pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |it| it)
}

pub(super) fn number(value: &Value, default: f32) -> f32 {
    value.as_f64().map_or(default, |number| number as f32)
}

pub(super) fn index<T>(value: &Value) -> Option<Index<T>> {
    Some(Index::new(value.as_u64()?.try_into().unwrap_or(u32::MAX)))
}

pub(super) fn name(item: &Value) -> &str {
    item["name"].as_str().unwrap_or("")
}

pub(super) fn extras(item: &Value) -> Option<String> {
    item.get("extras").map(Value::to_string)
}

/// What a URI leads to.
pub(super) enum Source {
    Embedded(Vec<u8>),
    File(PathBuf),
}

pub(super) fn locate(uri: &str, content: Content, builder: &mut Builder) -> Read<Source> {
    if let Ok(url) = data_url::DataUrl::process(uri) {
        let (bytes, _) = url.decode_to_vec().map_err(|error| format!("embedded data: {error}"))?;
        return Ok(Source::Embedded(bytes));
    }
    let name = uri.strip_prefix("file://").unwrap_or(uri);
    if name.contains("://") {
        return Err(format!("{uri} is not a file; download it, and name the copy").into());
    }
    // A URI is meant to be escaped, but many exporters write the name as it is.
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    let mut find = |name: &str| builder.find(builder.path(), name, content);
    let found = find(&decoded).or_else(|cause| match decoded != name {
        true => find(name).map_err(|_| cause),
        false => Err(cause),
    });
    Ok(Source::File(found?))
}
