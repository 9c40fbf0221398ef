//! A glTF file's JSON, and the bytes that it points into.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use gltf::json::root::Get;
use gltf::json::{self, Index, Value};

use crate::renderer::assets::model::builder::{find, read_named};
use crate::renderer::assets::model::{Builder, Read, text};

const EXTENSIONS: [&str; 4] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(super) struct Document<'a> {
    pub root: json::Root,
    buffers: Vec<Cow<'a, [u8]>>,
}

impl<'a> Document<'a> {
    pub fn parse(bytes: &'a [u8], builder: &mut Builder) -> Read<Self> {
        let (json, mut binary) = split(bytes)?;
        let mut json: Value = json::deserialize::from_str(text(&json).trim_end_matches('\0'))
            .map_err(|error| match error.is_eof() {
                true => format!("the file is cut off ({error})"),
                false => format!("this is not the JSON of glTF ({error})"),
            })?;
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

        let buffers = root.buffers.iter().enumerate().map(|(number, buffer)| {
            let (name, bytes) = match &buffer.uri {
                Some(uri) => {
                    fetch(builder.path(), uri).map(|(name, bytes)| (name, bytes.into()))?
                }
                None => ("its binary part".into(), binary.take().unwrap_or_default()),
            };
            let (found, stated) = (bytes.len() as u64, buffer.byte_length.0);
            if found < stated {
                let name = name.display();
                let cause =
                    format!("{name} is cut off: buffer {number} has {found} of {stated} bytes");
                return Err(cause.into());
            }
            builder.spend(bytes.len()).map(|()| bytes)
        });
        Ok(Self { buffers: buffers.collect::<Read<_>>()?, root })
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

    pub fn buffer_bytes(&self) -> usize {
        self.buffers.iter().map(|buffer| buffer.len()).sum()
    }
}

type Parts<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

/// The JSON, and a GLB's binary part.
fn split(bytes: &[u8]) -> Read<Parts<'_>> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.into(), None));
    }
    let found = bytes.len();
    let stated = bytes.as_chunks().0.get(2).map_or(12, |&it| u32::from_le_bytes(it) as usize);
    let whole = bytes.get(..stated).filter(|_| stated >= 12);
    let whole = whole.ok_or(format!("the file is cut off: it has {found} of {stated} bytes"))?;
    let glb = gltf::Glb::from_slice(whole).map_err(|error| format!("invalid GLB: {error}"))?;
    Ok((glb.json, glb.bin))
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

/// The bytes at a URI, and what to call them.
pub(super) fn fetch(model: &Path, uri: &str) -> Read<(PathBuf, Vec<u8>)> {
    if let Ok(url) = data_url::DataUrl::process(uri) {
        let (bytes, _) = url.decode_to_vec().map_err(|error| format!("embedded data: {error}"))?;
        return Ok(("embedded data".into(), bytes));
    }
    let name = uri.strip_prefix("file://").unwrap_or(uri);
    if name.contains("://") {
        return Err(format!("{uri} is not a file; download it, and name the copy").into());
    }
    // A URI is meant to be escaped, but many exporters write the name as it is.
    let decoded = find(model, &percent_encoding::percent_decode_str(name).decode_utf8_lossy());
    let written = (!decoded.is_file()).then(|| find(model, name)).filter(|path| path.is_file());
    let path = written.unwrap_or(decoded);
    read_named(&path).map(|bytes| (path, bytes))
}
