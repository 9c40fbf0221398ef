//! A capture's file: a header, and then its contents in the [format](super::format) of its version,
//! compressed with DEFLATE.
//!
//! ```text
//! | signature, 8 | version, 4 | CRC-32 of all that follows, 4 | packed length, 8 | full length, 8 |
//! ```

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::check::cannot_be_drawn;
use super::errors::{check_size, error};
use super::format::{Capture, Contents};
use crate::renderer::assets::file;
use crate::renderer::error::limits::MAX_CAPTURE_BYTES;
use crate::renderer::error::{Error, Result};
use crate::renderer::math::Size;

/// As PNG's, it shows if the file has been handled as text.
const SIGNATURE: &[u8; 8] = b"\x89TFC\r\n\x1a\n";
pub(super) const VERSION: u32 = 2;
const HEADER_BYTES: usize = 32;

impl Capture {
    /// Reads a capture's file. It must pass all the checks that live calls do, which takes no GPU.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        // What cannot be compressed grows a little.
        let bytes = file::read(path, MAX_CAPTURE_BYTES + (1 << 20))?;
        decode(&bytes).and_then(checked).map_err(|cause| Error::file(path, cause))
    }

    /// Writes it to a file with all its frames, whole or not at all. The usual ending is `.tfcap`. A large one takes
    /// seconds, so a game does this on another thread.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        // A file that would not open is not written.
        let bytes = self
            .clone()
            .checked()
            .and_then(|_| encode(self.1.as_ref().map_or(&self.0, |it| &it.0)));
        file::write(path, &bytes.map_err(|cause| Error::file(path, cause))?)
    }

    /// For the tool, and no part of the API: whether a file starts as a capture does.
    #[doc(hidden)]
    pub fn is_capture_file(path: impl AsRef<Path>) -> bool {
        use std::io::Read;
        let mut start = [0; 4];
        // To read a pipe would be to take from it.
        let file = path.as_ref().is_file().then(|| std::fs::File::open(path).ok()).flatten();
        file.is_some_and(|mut it| {
            it.read_exact(&mut start).is_ok() && SIGNATURE.starts_with(&start)
        })
    }

    /// The size of its picture.
    pub fn size(&self) -> Size {
        self.0.screen.size.into()
    }

    /// The [samples](crate::Config::samples) that its renderer had.
    pub fn samples(&self) -> u32 {
        self.0.screen.samples
    }
}

fn encode(contents: &Contents) -> Result<Vec<u8>> {
    let full = rmp_serde::to_vec_named(contents).map_err(error)?;
    check_size(full.len())?;
    let packed = miniz_oxide::deflate::compress_to_vec(&full, 2);
    let [packed_length, full_length] = [&packed, &full].map(|it| (it.len() as u64).to_le_bytes());
    drop(full);
    let checked = [&packed_length[..], &full_length, &packed].concat();
    drop(packed);
    let checksum = crc32fast::hash(&checked).to_le_bytes();
    Ok([&SIGNATURE[..], &VERSION.to_le_bytes(), &checksum, &checked].concat())
}

fn decode(bytes: &[u8]) -> Result<Contents> {
    let damaged =
        |cause: &dyn ToString| error(format!("the capture is damaged: {}", cause.to_string()));
    let agreeing = bytes.iter().zip(SIGNATURE).take_while(|(a, b)| a == b).count();
    if agreeing < SIGNATURE.len() && (agreeing < bytes.len() || bytes.is_empty()) {
        return Err(match agreeing {
            ..4 => error("this is not a Twinframe capture; make one with `--capture FILE`, or F12"),
            _ => damaged(&"its line ends have been changed, as if it were text"),
        });
    }
    let (header, packed) =
        bytes.split_at_checked(HEADER_BYTES).ok_or_else(|| error("the capture is cut off"))?;
    let number =
        |start: usize, end| header[start..end].iter().rfold(0, |sum, &it| sum << 8 | u64::from(it));
    let (version, checksum, packed_length, length) =
        (number(8, 12), number(12, 16), number(16, 24), number(24, 32));
    if version > VERSION.into() {
        return Err(error(format!(
            "the capture is of version {version}, and this Twinframe reads up to {VERSION}; use a newer one"
        )));
    }
    if (packed.len() as u64) < packed_length {
        return Err(error(format!("the capture is cut off, after {} bytes", bytes.len())));
    }
    if version == 0 || u64::from(crc32fast::hash(&bytes[16..])) != checksum {
        return Err(damaged(&"its checksum is wrong"));
    }
    check_size(length.try_into().unwrap_or(usize::MAX))?;
    let full = miniz_oxide::inflate::decompress_to_vec_with_limit(packed, length as usize)
        .map_err(|cause| damaged(&cause))?;
    let (contents, rest) = if version == 1 {
        postcard::take_from_bytes(&full).map_err(|cause| damaged(&cause))?
    } else {
        let mut rest = &full[..];
        let contents = Contents::deserialize(
            &mut rmp_serde::Deserializer::new(&mut rest).with_human_readable(),
        );
        (contents.map_err(|cause| damaged(&cause))?, rest)
    };
    match rest {
        [] => Ok(Contents { file_version: Some(version as u32), ..contents }),
        _ => Err(damaged(&"there is more after its end")),
    }
}

fn checked(mut contents: Contents) -> Result<Capture> {
    contents.check_references().map_err(cannot_be_drawn)?;
    let capture = match contents.frames.is_empty() {
        true => contents.normalize().map(|()| Capture(Arc::new(contents), None)),
        false => Capture::last_of(Arc::new(contents)),
    };
    capture.map_err(cannot_be_drawn)?.checked()
}

#[cfg(test)]
mod tests {
    use super::super::references::List;
    use super::*;

    const FIRST: &[u8] = include_bytes!("../../tests/capture/version-1.tfcap");

    fn refusal(change: impl FnOnce(&mut Contents)) -> String {
        let mut contents = decode(FIRST).unwrap();
        change(&mut contents);
        decode(&encode(&contents).unwrap()).and_then(checked).unwrap_err().to_string()
    }

    #[test]
    fn format_1_is_migrated_whole() {
        let first = decode(FIRST).unwrap();
        let second = decode(&encode(&first).unwrap()).unwrap();
        assert_eq!([first.file_version, second.file_version], [Some(1), Some(2)]);
        assert_eq!(serde_json::to_value(first).unwrap(), serde_json::to_value(second).unwrap());
    }

    #[test]
    fn info_gives_the_version_of_the_file() {
        let read = decode(FIRST).unwrap();
        assert_eq!(read.file_version, Some(1));
        let other = Contents { file_version: Some(VERSION + 1), ..read };
        assert_eq!(Capture(Arc::new(other), None).info().version, VERSION + 1);
    }

    #[test]
    fn every_reference_is_checked() {
        let mut count = 0;
        decode(FIRST).unwrap().each_reference(&mut |_, _| count += 1);
        assert!(count > 50);
        for wrong in 0..count {
            let mut seen = 0;
            let mut spoil = |_: List, number: &mut u32| {
                *number += if seen == wrong { 1000 } else { 0 };
                seen += 1;
            };
            assert!(refusal(|it| it.each_reference(&mut spoil)).contains("that it does not have"));
        }
    }

    #[test]
    fn what_a_live_call_would_refuse_is_refused() {
        type Spoiler = fn(&mut Contents);
        let spoilers: [(Spoiler, &str); 10] = [
            (|it| it.meshes[0].geometry.indices = [200, 0, 0, 0].repeat(3).into(), "index 200"),
            (|it| it.meshes[0].topology.0 = crate::Topology::Points, "the mesh is of Points"),
            (|it| it.vertex_types[0].stride = 18, "multiple of 4"),
            (|it| it.shaders[0].spirv = [0; 8].into(), "not SPIR-V"),
            (|it| it.effects.iter_mut().for_each(|it| it.slots.clear()), "has no texture"),
            (
                |it| it.textures.iter_mut().for_each(|it| it.texels = Some([0; 3].into())),
                "3 were given",
            ),
            (|it| it.views[0].items.draws[0].values = Some([0; 60].into()), "values"),
            (|it| it.views[0].items.sprites[0].source = [9999; 4], "outside its texture"),
            (|it| it.views[0].settings.background = Some([7.0; 4]), "background"),
            (|it| it.screen.samples = 3, "3 samples"),
        ];
        for (spoil, cause) in spoilers {
            let refusal = refusal(spoil);
            assert!(refusal.contains(cause), "{refusal}");
        }
    }
}
