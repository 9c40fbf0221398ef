//! Texture files, written word by word as their specifications lay them out.

/// ETC1S and UASTC, from Basis Universal 2.50's own encoder. Each is 32x32 in sRGB with mipmaps. Its quarters are red and green
/// above blue and a white of half alpha.
pub const BASIS_FILES: [&[u8]; 2] = [
    include_bytes!("../texture_files/basis/etc1s.ktx2"),
    include_bytes!("../texture_files/basis/uastc.ktx2"),
];

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The file with another value in one of its 32-bit words.
pub fn with_word(file: &[u8], byte: usize, word: u32) -> Vec<u8> {
    [&file[..byte], &word.to_le_bytes(), &file[byte + 4..]].concat()
}

#[derive(Clone, Copy, Default)]
pub struct Ktx2<'a> {
    /// A `VkFormat`.
    pub format: u32,
    /// The width, height and depth.
    pub size: [u32; 3],
    pub layers: u32,
    pub is_cube: bool,
    pub color_model: u8,
    pub metadata: &'a [(&'a str, &'a str)],
}

impl Ktx2<'_> {
    pub fn plain(format: u32, [width, height]: [u32; 2]) -> Self {
        Self { format, size: [width, height, 0], ..Self::default() }
    }

    pub fn file(&self, levels: &[&[u8]]) -> Vec<u8> {
        self.compressed(0, <[u8]>::to_vec, levels)
    }

    pub fn compressed(
        &self,
        scheme: u32,
        compress: impl Fn(&[u8]) -> Vec<u8>,
        levels: &[&[u8]],
    ) -> Vec<u8> {
        let descriptor = words(&[28, 0, 24 << 16 | 2, self.color_model.into(), 0, 0, 0]);
        let mut metadata = Vec::new();
        for (key, value) in self.metadata {
            let pair = format!("{key}\0{value}\0");
            metadata.extend([&words(&[pair.len() as u32]), pair.as_bytes()].concat());
            metadata.resize(metadata.len().next_multiple_of(4), 0);
        }
        let (count, [width, height, depth]) = (levels.len() as u32, self.size);
        let (start, metadata_bytes) = (80 + 24 * count, metadata.len() as u32);
        // The smallest level comes first in the file, and last in the index.
        let (mut index, mut data) = (Vec::new(), Vec::new());
        for level in levels.iter().rev() {
            let (stored, at) = (compress(level), start + 28 + metadata_bytes + data.len() as u32);
            index.splice(..0, words(&[at, 0, stored.len() as u32, 0, level.len() as u32, 0]));
            data.extend(stored);
        }
        let faces = if self.is_cube { 6 } else { 1 };
        let header =
            words(&[self.format, 1, width, height, depth, self.layers, faces, count, scheme]);
        let parts = words(&[start, 28, start + 28, metadata_bytes, 0, 0, 0, 0]);
        [b"\xabKTX 20\xbb\r\n\x1a\n".to_vec(), header, parts, index, descriptor, metadata, data]
            .concat()
    }
}

#[derive(Clone, Copy)]
pub enum DdsFormat {
    FourCc([u8; 4]),
    /// The flags, the bits of a texel, and the masks of red, green, blue and alpha.
    Masks(u32, u32, [u32; 4]),
    /// A `DXGI_FORMAT`, and the length of the array.
    Dxgi(u32, u32),
}

#[derive(Clone, Copy)]
pub struct Dds {
    pub format: DdsFormat,
    /// The width, height and depth, which is 0 unless it is 3D.
    pub size: [u32; 3],
    pub levels: u32,
    pub is_cube: bool,
}

impl Dds {
    pub fn plain(format: DdsFormat, [width, height]: [u32; 2]) -> Self {
        Self { format, size: [width, height, 0], levels: 1, is_cube: false }
    }

    pub fn file(&self, texels: &[u8]) -> Vec<u8> {
        let ([width, height, depth], is_cube) = (self.size, self.is_cube);
        let four_cc = |code| vec![32, 4, u32::from_le_bytes(code), 0, 0, 0, 0, 0];
        let (format, header_10) = match self.format {
            DdsFormat::FourCc(code) => (four_cc(code), vec![]),
            DdsFormat::Masks(flags, bits, [r, g, b, a]) => {
                (vec![32, flags, 0, bits, r, g, b, a], vec![])
            }
            DdsFormat::Dxgi(format, layers) => {
                let dimension = if depth > 0 { 4 } else { 3 };
                (four_cc(*b"DX10"), vec![format, dimension, 4 * u32::from(is_cube), layers, 0])
            }
        };
        let flags = 0x2_1007 | u32::from(depth > 0) << 23;
        let caps = [0x1000, (0xfe00 * u32::from(is_cube)) | u32::from(depth > 0) << 21, 0, 0, 0];
        let start = [124, flags, height, width, 0, depth, self.levels];
        [b"DDS ", &*words(&[&start[..], &[0; 11], &format, &caps, &header_10].concat()), texels]
            .concat()
    }
}

/// One row, with no runs. A value is its byte times 2 to the power of the fourth byte less 136.
pub fn radiance_file(pixels: &[[u8; 4]]) -> Vec<u8> {
    let header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X {}\n", pixels.len());
    [header.as_bytes(), pixels.as_flattened()].concat()
}

#[cfg(feature = "exr")]
pub fn exr_file(width: u32, values: &[f32]) -> Vec<u8> {
    let height = values.len() as u32 / 4 / width;
    let mut file = std::io::Cursor::new(Vec::new());
    let picture = image::Rgba32FImage::from_raw(width, height, values.into()).unwrap();
    picture.write_to(&mut file, image::ImageFormat::OpenExr).unwrap();
    file.into_inner()
}

#[cfg(feature = "textures")]
pub fn zstandard(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

#[cfg(feature = "textures")]
pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 6)
}
