//! KTX2 files.
//!
//! The crate's `Reader` is not used: it panics on a damaged format descriptor, and does not say which part is cut.

use std::borrow::Cow;
use std::io::Read as _;

use ktx2::{
    ColorModel, Format as Vk, Header, KeyValueDataIterator, LevelIndex, SupercompressionScheme,
};
use ruzstd::decoding::StreamingDecoder;

use super::packing::{Channel, Packing, Read, check_header, cut_off, finish};
use crate::renderer::data::{TextureData, TextureFormat, TextureKind, TextureShape};
use crate::renderer::math::Size;

pub fn read(file: &[u8]) -> Read<TextureData> {
    let header =
        file.first_chunk().ok_or_else(|| cut_off("the header", Header::LENGTH as u64, file));
    let header = Header::from_bytes(header?).map_err(|it| format!("its header has a {it}"))?;
    let ktx2::Index { dfd_byte_offset, dfd_byte_length, kvd_byte_offset, kvd_byte_length, .. } =
        header.index;
    let descriptor = part(file, "the format descriptor", dfd_byte_offset, dfd_byte_length)?;
    let metadata = part(file, "the metadata", kvd_byte_offset, kvd_byte_length)?;
    let value = |key| {
        let (_, value) = KeyValueDataIterator::new(metadata).find(|it| it.0 == key)?;
        value.split(|&byte| byte == 0).next()
    };

    if is_basis(&header, descriptor) {
        let shape = shape(&header, TextureFormat::Bc7)?;
        flips(value("KTXorientation").unwrap_or_default(), &shape)?;
        return read_basis(file, shape, descriptor);
    }
    let format = header.format.ok_or("its header names no Vulkan format")?;
    let packing = Packing::of(format)
        .ok_or_else(|| format!("Twinframe has no texture format for its {format:?}"))?;
    let packing = value("KTXswizzle").map_or(Ok(packing), |it| swizzled(format, packing, it))?;
    let shape = shape(&header, packing.format())?;
    let flips = flips(value("KTXorientation").unwrap_or_default(), &shape)?;

    let index_bytes = shape.stored_levels * LevelIndex::LENGTH as u32;
    // It grows as levels turn out to be there, whatever the header claims.
    let mut texels = Vec::new();
    for (number, entry) in (0..).zip(level_index(file, &shape)?) {
        let (name, level, start) = (format!("level {number}"), shape.level(number), texels.len());
        let needed = packing.bytes_for(level.size) * level.layers() as usize;
        let stored = part(file, &name, entry.byte_offset, entry.byte_length)?;
        let wrong_length = |length| {
            let (size, layers) = (level.size, level.layers());
            format!("{name} has {length} bytes, but {layers} of {size} in {format:?} take {needed}")
        };
        if entry.byte_offset < Header::LENGTH as u64 + u64::from(index_bytes) {
            return Err(format!("its header is wrong: {name} would start within it").into());
        } else if entry.uncompressed_byte_length != needed as u64 {
            return Err(wrong_length(entry.uncompressed_byte_length).into());
        }
        let stored = decompress(header.supercompression_scheme, stored, needed)
            .map_err(|cause| format!("{name} cannot be decompressed: {cause}"))?;
        if stored.len() != needed {
            return Err(wrong_length(stored.len() as u64).into());
        }
        packing.unpack(&stored, &mut texels);
        flip(flips, &level, &mut texels[start..]);
    }
    let data = finish(shape, texels);
    match format {
        Vk::BC1_RGB_UNORM_BLOCK | Vk::BC1_RGB_SRGB_BLOCK => opaque_bc1(data),
        _ => Ok(data),
    }
}

fn level_index(file: &[u8], shape: &TextureShape) -> Read<Vec<LevelIndex>> {
    let bytes = shape.stored_levels * LevelIndex::LENGTH as u32;
    let index = part(file, "the index of levels", Header::LENGTH as u32, bytes)?;
    Ok(index.as_chunks().0.iter().map(LevelIndex::from_bytes).collect())
}

fn part<'a, N: Into<u64>>(file: &'a [u8], what: &str, start: N, length: N) -> Read<&'a [u8]> {
    let start = start.into();
    match start.saturating_add(length.into()) {
        end if end > file.len() as u64 => Err(cut_off(what, end, file)),
        end => Ok(&file[start as usize..end as usize]),
    }
}

fn is_basis(header: &Header, descriptor: &[u8]) -> bool {
    const COLOR_MODEL: usize = 12;
    let model = descriptor.get(COLOR_MODEL).and_then(|&it| ColorModel::new(it));
    header.supercompression_scheme == Some(SupercompressionScheme::BasisLZ)
        || header.format.is_none() && matches!(model, Some(ColorModel::UASTC | ColorModel::ETC1S))
}

#[cfg(feature = "basis")]
fn read_basis(file: &[u8], shape: TextureShape, descriptor: &[u8]) -> Read<TextureData> {
    const TRANSFER_FUNCTION: usize = 14;
    // The transcoder takes as much memory as the index claims.
    for (level, entry) in (0..).zip(level_index(file, &shape)?) {
        part(file, &format!("level {level}"), entry.byte_offset, entry.byte_length)?;
        if entry.uncompressed_byte_length > shape.level(level).bytes() as u64 {
            return Err(format!(
                "its header is wrong: level {level} would be larger than its blocks"
            )
            .into());
        }
    }
    let is_srgb = descriptor.get(TRANSFER_FUNCTION) == Some(&ktx2::TransferFunction::SRGB.value());
    Ok(super::basis::transcode(file, shape)?.srgb(is_srgb))
}

#[cfg(not(feature = "basis"))]
fn read_basis(_: &[u8], _: TextureShape, _: &[u8]) -> Read<TextureData> {
    Err("it is Basis Universal, which needs Twinframe's feature `basis`".into())
}

fn shape(header: &Header, format: TextureFormat) -> Read<TextureShape> {
    let kind = match (header.face_count, header.layer_count, header.pixel_depth) {
        (1, 0, 0) => TextureKind::D2,
        (1, layers, 0) => TextureKind::D2Array(layers),
        (1, 0, depth) => TextureKind::D3(depth),
        (6, 0, 0) => TextureKind::Cube,
        (6, cubes, 0) => TextureKind::CubeArray(cubes),
        (1, ..) => return Err("it is an array of 3D textures, which Vulkan does not have".into()),
        (6, ..) => return Err("its header gives a cube a depth".into()),
        (faces, ..) => return Err(format!("its header gives it {faces} faces, not 1 or 6").into()),
    };
    // A 1D texture has no height, and becomes one row.
    let size = Size::new(header.pixel_width, header.pixel_height.max(1));
    // No levels means one, from which the reader is to generate the others.
    let (stored_levels, mipmaps) = (header.level_count.max(1), header.level_count == 0);
    let shape = TextureShape { kind, stored_levels, mipmaps, ..TextureShape::plain(size, format) };
    check_header(&shape).map(|()| shape)
}

/// Textures have no swizzle of their own, so the texels are rearranged.
fn swizzled(format: Vk, packing: Packing, swizzle: &[u8]) -> Read<Packing> {
    let shown = swizzle.escape_ascii();
    let letters = <[u8; 4]>::try_from(swizzle).ok();
    let letters = letters.filter(|it| it.iter().all(|letter| b"rgba01".contains(letter)));
    let letters =
        letters.ok_or_else(|| format!("its KTXswizzle `{shown}` is not four of rgba01"))?;
    if let Some(Packing::Channels { bytes, channels: had, format }) = Packing::by_channel(format) {
        let channels = letters.map(|letter| match b"rgba".iter().position(|&it| it == letter) {
            Some(at) => had[at],
            None if letter == b'0' => Channel::Zero,
            None => Channel::One,
        });
        let rearranged = Packing::Channels { bytes, channels, format };
        return Ok(if channels == had { packing } else { rearranged });
    }
    // The name lists a format's channels, except those of BC4 to BC6H.
    let name = format!("{format:?}");
    let is = |parts: &[&str]| parts.iter().any(|it| name.contains(it));
    let read_as = if is(&["BC4", "R11_UNORM", "R11_SNORM"]) {
        b"r001"
    } else if is(&["BC5", "R11G11"]) {
        b"rg01"
    } else if is(&["BC1_RGB_", "R8G8B8_", "UFLOAT", "BC6H"]) {
        b"rgb1"
    } else {
        b"rgba"
    };
    if (0..4).all(|at| [b"rgba"[at], read_as[at]].contains(&letters[at])) {
        return Ok(packing);
    }
    let fix = "encode it with the channels in place";
    Err(format!("its KTXswizzle `{shown}` cannot be applied to {name}; {fix}").into())
}

/// Whether X, Y and Z each run against right, down and in.
fn flips(orientation: &[u8], shape: &TextureShape) -> Read<[bool; 3]> {
    let shown = orientation.escape_ascii();
    let ways = [b"rl", b"du", b"io"];
    if orientation.len() > 3 || orientation.iter().zip(ways).any(|(it, way)| !way.contains(it)) {
        return Err(format!("its KTXorientation `{shown}` is not one such as `rd`").into());
    }
    let flips = [0, 1, 2].map(|axis| orientation.get(axis) == Some(&ways[axis][1]));
    if shape.format.is_compressed() && (flips[0] || flips[1]) {
        let fix = "encode it with its origin at the top left";
        return Err(format!(
            "its KTXorientation is `{shown}`, and blocks cannot be flipped; {fix}"
        )
        .into());
    }
    Ok(flips)
}

fn flip(flips: [bool; 3], level: &TextureShape, texels: &mut [u8]) {
    let bytes = |size| level.format.bytes_for(size);
    let (row, image) = (bytes(Size::new(level.size.width, 1)), bytes(level.size));
    let depth = level.kind.layers_and_depth()[1] as usize;
    let strides = [level.format.block_bytes(), row, image, image * depth];
    for axis in (0..3).filter(|&axis| flips[axis]) {
        for run in texels.chunks_exact_mut(strides[axis + 1]) {
            run.reverse();
            run.chunks_exact_mut(strides[axis]).for_each(<[u8]>::reverse);
        }
    }
}

/// Stops once there is more than is needed, and takes memory only for what is really there.
fn decompress(
    scheme: Option<SupercompressionScheme>,
    mut stored: &[u8],
    needed: usize,
) -> Read<Cow<'_, [u8]>> {
    let too_long =
        || format!("it holds more than the {needed} bytes that the header gives it").into();
    match scheme {
        None => Ok(stored.into()),
        Some(SupercompressionScheme::ZLIB) => {
            match miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(stored, needed) {
                Ok(bytes) => Ok(bytes.into()),
                Err(it) if it.status == miniz_oxide::inflate::TINFLStatus::HasMoreOutput => {
                    Err(too_long())
                }
                Err(error) => Err(format!("its zlib stream is damaged ({error})").into()),
            }
        }
        Some(SupercompressionScheme::Zstandard) => {
            let damaged =
                |it: &dyn ToString| format!("its Zstandard stream is damaged ({})", it.to_string());
            let mut bytes = Vec::new();
            while !stored.is_empty() {
                let mut frame = StreamingDecoder::new(&mut stored).map_err(|it| damaged(&it))?;
                let room = (needed + 1 - bytes.len()) as u64;
                frame.by_ref().take(room).read_to_end(&mut bytes).map_err(|it| damaged(&it))?;
                let frame = frame.into_frame_decoder();
                let checksums = frame.get_checksum_from_data().zip(frame.get_calculated_checksum());
                if bytes.len() > needed {
                    return Err(too_long());
                } else if checksums.is_some_and(|(written, found)| written != found) {
                    return Err(damaged(&"wrong checksum").into());
                }
            }
            Ok(bytes.into())
        }
        Some(other) => Err(format!("its {other:?} is neither Zstandard nor zlib").into()),
    }
}

/// Where BC1 with alpha is transparent, BC1 without is black. A texture that has such texels is decoded.
fn opaque_bc1(data: TextureData) -> Read<TextureData> {
    let has_black = |&[a, b, c, d, e, f, g, h]: &[u8; 8]| {
        let indices = u32::from_le_bytes([e, f, g, h]);
        u16::from_le_bytes([a, b]) <= u16::from_le_bytes([c, d])
            && indices & indices >> 1 & 0x5555_5555 != 0
    };
    if !data.bytes().as_chunks().0.iter().any(has_black) {
        return Ok(data);
    }
    let format = data.format().stored_as(false);
    check_header(&TextureShape { format, ..data.shape })?;
    let mut data = data.converted(format);
    let texels = std::sync::Arc::make_mut(&mut data.texels);
    texels.as_chunks_mut().0.iter_mut().for_each(|[_, _, _, alpha]| *alpha = 255);
    Ok(data)
}
