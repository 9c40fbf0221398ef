//! A glTF file's JSON, and the bytes that it points into.

use std::borrow::Cow;
use std::path::PathBuf;

use gltf::json::root::Get;
use gltf::json::{self, Index, Value};

use super::glb;
use crate::renderer::assets::model::builder::{Builder, Read};
use crate::renderer::assets::resolver::Content;
use crate::renderer::assets::{file, text};
use crate::renderer::error::limits;

const EXTENSIONS: [&str; 4] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct Document<'a> {
    pub root: json::Root,
    buffers: Vec<Cow<'a, [u8]>>,
    /// The length of all the buffers.
    pub buffer_bytes: usize,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], builder: &mut Builder) -> Read<Self> {
        let (json, binary) = glb::split(bytes)?;
        let mut json = parse_json(json)?;
        check_requirements(&json, builder)?;

        // What is not drawn must not stand in the way, and an empty scene is allowed.
        let object = json.as_object_mut().ok_or("this is not glTF")?;
        object.retain(|key, _| !["animations", "cameras", "extensions"].contains(&&key[..]));
        for scene in object.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten() {
            scene.as_object_mut().map(|scene| scene.entry("nodes").or_insert(Value::Array(vec![])));
        }
        make_integers(&mut json);
        let root: json::Root =
            serde_path_to_error::deserialize(json).map_err(|error| error.to_string())?;

        let buffers = read_buffers(&root.buffers, binary, builder)?;
        Ok(Self { buffer_bytes: buffers.iter().map(|buffer| buffer.len()).sum(), buffers, root })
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
        let start = usize::try_from(view.byte_offset.map_or(0, |offset| offset.0))?;
        let length = usize::try_from(view.byte_length.0)?;
        let bytes = self.buffers[view.buffer.value()].get(start..).and_then(|it| it.get(..length));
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
    buffers: &[json::Buffer],
    mut binary: Option<&'a [u8]>,
    builder: &mut Builder,
) -> Read<Vec<Cow<'a, [u8]>>> {
    let mut sources = Vec::new();
    for (number, buffer) in buffers.iter().enumerate() {
        let source = buffer.uri.as_ref().map(|uri| locate(uri, Content::Raw, builder)).transpose();
        let source = source.map_err(|cause| format!("buffer {number}: {cause}"))?;
        if let Some(Source::File(path)) = &source {
            let what = format_args!("buffer {number}, {}", path.display());
            builder.reserve(what, path.metadata()?.len())?;
        }
        sources.push(source);
    }
    let read = sources.into_iter().zip(buffers).enumerate().map(|(number, (source, buffer))| {
        let (name, bytes): (String, Cow<[u8]>) = match source {
            Some(Source::File(path)) => {
                (path.display().to_string(), file::read(&path, limits::MAX_ASSET_BYTES)?.into())
            }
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
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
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
        Vec::from_iter(names.filter(|name| !EXTENSIONS.contains(name))).join(", ")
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
