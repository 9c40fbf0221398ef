//! Files for tests: the public ones, and ones that they write.

use std::path::{Path, PathBuf};

/// A folder of the public test files, or `None` with a word that the test was skipped.
pub fn test_data(folder: &str) -> Option<PathBuf> {
    let root = std::env::var_os("TWINFRAME_TEST_DATA");
    if root.is_none() {
        // Not `eprintln!`, which the test harness would hide.
        let message = format!("skipped the files of {folder}: TWINFRAME_TEST_DATA is not set\n");
        std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
    }
    Some(Path::new(&root?).join(folder))
}

/// Those with one of these extensions, at any depth.
pub fn files(folder: &Path, extensions: &[&str]) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted =
        |path: &PathBuf| extensions.iter().any(|it| path.extension() == Some(it.as_ref()));
    let found =
        entries.flat_map(|path| if path.is_dir() { files(&path, extensions) } else { vec![path] });
    found.filter(is_wanted).collect()
}

/// A folder that is removed when the test ends.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}

/// An 8-bit PNG: RGBA, or indexed if there is a palette. The chunks go before and after its pixels.
pub fn png_file(
    width: u32,
    pixels: &[u8],
    palette: &[[u8; 3]],
    chunks: [&[(&[u8; 4], &[u8])]; 2],
) -> Vec<u8> {
    let (mut file, each) = (Vec::new(), if palette.is_empty() { 4 } else { 1 });
    let mut encoder = png::Encoder::new(&mut file, width, pixels.len() as u32 / each / width);
    encoder.set_color(png::ColorType::Rgba);
    if !palette.is_empty() {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette.concat());
    }
    let mut writer = encoder.write_header().unwrap();
    for (chunks, are_first) in chunks.into_iter().zip([true, false]) {
        chunks.iter().for_each(|(kind, data)| {
            writer.write_chunk(png::chunk::ChunkType(**kind), data).unwrap()
        });
        if are_first {
            writer.write_image_data(pixels).unwrap();
        }
    }
    writer.finish().unwrap();
    file
}
