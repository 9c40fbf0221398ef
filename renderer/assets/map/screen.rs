//! Checks each XML file before the crate tiled sees it, since that trusts its numbers.

use roxmltree::{Document, Node, ParsingOptions};

use super::cells::read_cells;
use super::files::Read;
use crate::renderer::assets::{text, xml};
use crate::renderer::data::MapCells;
use crate::renderer::error::limits;

/// What is taken from a map's own file.
#[derive(Default)]
pub(super) struct Taken {
    /// Those of each tile layer, in the file's order.
    pub cells: Vec<MapCells>,
    /// The number of each tile set's tile 0.
    pub first_numbers: Vec<u32>,
}

/// The crate follows a template as it meets it, and would follow a ring of them until the stack ran out.
const MAX_NESTING_FILES: usize = 32;

/// Over all of a map's files.
#[derive(Default)]
pub(super) struct Counts {
    /// Those that the tile sets claim.
    tiles: usize,
    /// The files other than the map that name a template.
    nesting_files: usize,
}

/// Gives the text for the crate to read.
pub(super) fn screen(bytes: &[u8], taken: Option<&mut Taken>, counts: &mut Counts) -> Read<String> {
    let text = text::decode(bytes);
    let text = text.trim_start();
    if text.starts_with('{') {
        return Err(
            "this is JSON; in Tiled, save maps as TMX, tile sets as TSX, and templates as TX"
                .into(),
        );
    }
    xml::check_size(text)?;
    let parsed =
        Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..<_>::default() });
    // Another encoding may be what broke the syntax.
    let document = parsed.map_err(|cause| {
        text::check(text).map_or_else(|it| format!("{cause}; also, {it}"), |_| cause.to_string())
    })?;
    let root = document.root_element();
    if taken.is_some() != root.has_tag_name("map") {
        let wanted = if taken.is_some() { "a Tiled map" } else { "a tile set or a template" };
        return Err(format!(
            "this is not {wanted}: it starts with <{:.20}>",
            root.tag_name().name()
        )
        .into());
    }

    let (mut unused, mut edits, mut room) = (Taken::default(), Vec::new(), limits::MAX_MAP_CELLS);
    let (taken, mut nests) = (taken.unwrap_or(&mut unused), false);
    for node in root.descendants().filter(Node::is_element) {
        let mut read = || -> Read<()> {
            node.attributes()
                .map(|it| it.value())
                .chain(node.text())
                .try_for_each(|it| text::check(it).map(drop))?;
            // So that the crate finds the folder of a file that was named on Windows.
            let paths = node.attributes().filter(|it| matches!(it.name(), "source" | "template"));
            edits.extend(paths.map(|it| (it.range(), text[it.range()].replace('\\', "/"))));
            match node.tag_name().name() {
                "map" => ["width", "height"]
                    .into_iter()
                    .try_for_each(|it| number(node, it, limits::MAX_MAP_SIDE).map(drop))?,
                "tileset" => {
                    counts.tiles += check_tile_set(node)? as usize;
                    taken.first_numbers.extend((node.parent() == Some(root)).then_some(number(
                        node,
                        "firstgid",
                        1 << 27,
                    )?));
                }
                "object" if node.has_attribute("template") && !root.has_tag_name("map") => {
                    nests = true
                }
                "image" if node.has_children() && !node.has_attribute("source") => {
                    return Err("its picture is embedded; in Tiled, give it a file".into());
                }
                "layer" if is_drawn(node) => {
                    let data = node.children().find(|it| it.has_tag_name("data"));
                    edits.extend(
                        data.map(|it| (it.range(), "<data encoding=\"base64\"></data>".into())),
                    );
                    taken.cells.push(
                        data.map(|it| read_cells(node, it, &mut room))
                            .transpose()?
                            .unwrap_or_default(),
                    );
                }
                _ => {}
            }
            if counts.tiles > limits::MAX_TILES {
                return Err(format!(
                    "the tile sets are past the limit of {} tiles",
                    limits::MAX_TILES
                )
                .into());
            }
            Ok(())
        };
        read().map_err(|cause| {
            format!("line {}: {cause}", document.text_pos_at(node.range().start).row)
        })?;
    }

    counts.nesting_files += usize::from(nests);
    if counts.nesting_files > MAX_NESTING_FILES {
        return Err(format!(
            "its templates lead back to it, or over {MAX_NESTING_FILES} tile sets have templates"
        )
        .into());
    }
    edits.sort_by_key(|it| it.0.start);
    let (mut edited, mut done) = (String::new(), root.range().start);
    for (range, new) in edits {
        if range.start >= done {
            edited.extend([&text[std::mem::replace(&mut done, range.end)..range.start], &new]);
        }
    }
    Ok(edited + text.get(done..).unwrap_or_default())
}

fn is_drawn(layer: Node) -> bool {
    layer
        .ancestors()
        .skip(1)
        .filter(Node::is_element)
        .all(|it| matches!(it.tag_name().name(), "map" | "group"))
}

/// Returns how many tiles it claims.
fn check_tile_set(set: Node) -> Read<u32> {
    let length = |name| number(set, name, limits::MAX_TEXTURE_SIZE);
    let [_, _, _, margin] =
        [length("tilewidth")?, length("tileheight")?, length("spacing")?, length("margin")?];
    for image in set.children().filter(|it| it.has_tag_name("image") && it.has_attribute("width")) {
        if number(image, "width", limits::MAX_TEXTURE_SIZE)? < margin {
            return Err("the tile set's margin is wider than its picture".into());
        }
    }
    number(set, "tilecount", limits::MAX_TILES as u32)
}

/// 0 if it is missing.
fn number(node: Node, name: &str, most: u32) -> Read<u32> {
    let text = node.attribute(name).unwrap_or("0");
    let number = text.parse().ok().filter(|&it| it <= most);
    Ok(number.ok_or_else(|| {
        format!("the {name} {text:.20} is not a whole number within the limit of {most}")
    })?)
}
