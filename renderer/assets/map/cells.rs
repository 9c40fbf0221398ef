//! Decodes the `<data>` of a tile layer.

use std::io::Read as _;

use base64::Engine;
use roxmltree::Node;

use super::files::Read;
use crate::renderer::data::{MapCells, MapTile};
use crate::renderer::error::limits::{MAX_MAP_CELLS, MAX_MAP_SIDE};

/// `room` is how many more cells the map may have.
pub(super) fn read_cells(layer: Node, data: Node, room: &mut usize) -> Read<MapCells> {
    let too_many =
        || format!("the map is past the limit of {MAX_MAP_CELLS} cells, in all its layers");
    let chunks = Vec::from_iter(data.children().filter(|it| it.has_tag_name("chunk")));
    let is_infinite =
        !chunks.is_empty() || layer.document().root_element().attribute("infinite") == Some("1");
    let parts = if is_infinite { chunks } else { vec![data] };
    let (mut cells, mut declared) = (MapCells::default(), 0_usize);
    for part in parts {
        let number = |name: &str| -> Read<i32> {
            let text = if is_infinite {
                part.attribute(name)
            } else {
                layer.attribute(name).filter(|_| name.len() > 1)
            };
            let number = text
                .unwrap_or("0")
                .trim()
                .parse::<i32>()
                .ok()
                .filter(|it: &i32| it.unsigned_abs() <= MAX_MAP_SIDE);
            Ok(number.ok_or_else(|| {
                format!("its {name} is not a whole number within the limit of {MAX_MAP_SIDE}")
            })?)
        };
        let [x, y, width, height] =
            [number("x")?, number("y")?, number("width")?.max(0), number("height")?.max(0)];
        let count = (width as usize).saturating_mul(height as usize);
        declared = count.saturating_add(declared);
        if declared > *room {
            return Err(too_many().into());
        }
        let ids = ids(data, part, count)?;
        if ids.len() != count {
            let found = if ids.len() > count { "more".into() } else { ids.len().to_string() };
            return Err(format!("it should have {width} by {height} tiles, and has {found}").into());
        }
        for (id, n) in ids.into_iter().zip(0..).filter(|it| it.0 != 0) {
            cells.set([x + n % width, y + n / width], MapTile::new(id));
        }
        // Tiles that are far apart take a block each.
        declared = declared.max(cells.blocks().len() * MapCells::BLOCK.pow(2) as usize / 4);
    }
    *room = room.checked_sub(declared).ok_or_else(too_many)?;
    Ok(cells)
}

/// At most one more than `count`.
fn ids(data: Node, part: Node, count: usize) -> Read<Vec<u32>> {
    let text = String::from_iter(part.children().filter(Node::is_text).filter_map(|it| it.text()));
    let parse = |id: &str| -> Read<u32> {
        Ok(id.parse().map_err(|_| format!("{id:.20} is not a tile's number"))?)
    };
    match data.attribute("encoding").unwrap_or_default() {
        "" => {
            let tiles = part.children().filter(|it| it.has_tag_name("tile"));
            tiles.take(count + 1).map(|it| parse(it.attribute("gid").unwrap_or("0"))).collect()
        }
        "csv" => text
            .split([',', '\n'])
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .take(count + 1)
            .map(parse)
            .collect(),
        "base64" => {
            let damaged = |cause: &dyn std::fmt::Display| format!("its tiles are damaged: {cause}");
            let packed =
                base64::prelude::BASE64_STANDARD.decode(String::from_iter(text.split_whitespace()));
            let packed = &packed.map_err(|it| damaged(&it))?[..];
            let reader: Box<dyn std::io::Read> = match data
                .attribute("compression")
                .unwrap_or_default()
            {
                "" => Box::new(packed),
                "zlib" => Box::new(flate2::read::ZlibDecoder::new(packed)),
                "gzip" => Box::new(flate2::read::GzDecoder::new(packed)),
                "zstd" => Box::new(
                    ruzstd::decoding::StreamingDecoder::new(packed).map_err(|it| damaged(&it))?,
                ),
                other => {
                    return Err(
                        format!("the compression {other:.20} is not zlib, gzip or zstd").into()
                    );
                }
            };
            let mut bytes = Vec::new();
            reader
                .take(4 * (count as u64 + 1))
                .read_to_end(&mut bytes)
                .map_err(|it| damaged(&it))?;
            Ok(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it)).collect())
        }
        other => Err(format!("the encoding {other:.20} is not csv or base64").into()),
    }
}
