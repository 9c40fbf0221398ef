//! Atlas files: the JSON of TexturePacker and Aseprite, and the XML of Kenney and Starling.

mod json;
mod xml;

use std::path::Path;

use crate::renderer::data::{AtlasData, Error, FrameData, Result, SpriteData};

type Read<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// An atlas whose pictures are still only named.
struct Described {
    pages: Vec<Option<String>>,
    frames: Vec<FrameData>,
    tags: Vec<(String, Vec<usize>)>,
}

pub(crate) fn load(path: &Path) -> Result<AtlasData> {
    let text = super::read_text(path)?;
    let read = match text.trim_start().chars().next() {
        Some('{') => json::read(&text),
        Some('<') => xml::read(text.trim_start()),
        _ => Err("this is not an atlas: it should be JSON or XML".into()),
    };
    let Described { pages, frames, tags } = read.map_err(|cause| Error::file(path, cause))?;
    if frames.is_empty() {
        return Err(Error::file(path, "it has no frames"));
    }
    let is_alone = pages.len() == 1;
    let pages = pages.into_iter().map(|name| {
        // The name may be missing, or be a path on its author's disk, or the files may have been renamed.
        let name = name.map(|name| name.replace('\\', "/"));
        let as_written =
            name.iter().flat_map(|name| [name, name.rsplit('/').next().unwrap_or(name)]);
        let mut places = Vec::from_iter(as_written.map(|name| path.with_file_name(name)));
        places.extend((is_alone || places.is_empty()).then(|| path.with_extension("png")));
        let page = SpriteData::load(places.iter().find(|it| it.is_file()).unwrap_or(&places[0]));
        page.map_err(|error| Error::file(path, error))
    });
    Ok(AtlasData { pages: pages.collect::<Result<_>>()?, frames, tags })
}
