//! GLB: a header, and then chunks of a length, a type and data.

use crate::renderer::assets::model::builder::Read;

const HEADER_BYTES: usize = 12;

/// The JSON, and the binary chunk if there is one. A file that is not GLB is all JSON.
///
/// The gltf crate refuses chunks of other types, which the specification says to ignore.
pub(super) fn split(bytes: &[u8]) -> Read<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let (found, stated) = (bytes.len(), word(bytes, 2).unwrap_or(HEADER_BYTES));
    let chunks = bytes.get(HEADER_BYTES..stated);
    let mut rest =
        chunks.ok_or(format!("the file is cut off: it has {found} of {stated} bytes"))?;
    if let Some(version) = word(bytes, 1).filter(|&version| version != 2) {
        return Err(format!("this is GLB {version}, and only 2 is read").into());
    }
    let (mut json, mut binary) = (None, None);
    while binary.is_none()
        && let (Some(length), Some((header, after))) = (word(rest, 0), rest.split_at_checked(8))
    {
        let chunk;
        (chunk, rest) = after.split_at_checked(length).ok_or("a chunk of the GLB is cut off")?;
        match &header[4..] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = Some(chunk),
            _ => {}
        }
    }
    Ok((json.ok_or("the GLB has no JSON chunk")?, binary))
}

fn word(bytes: &[u8], index: usize) -> Option<usize> {
    bytes.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize)
}
