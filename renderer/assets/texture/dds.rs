//! DDS files, with the old header alone or with that of Direct3D 10 too.

use ddsfile::{
    Caps, Caps2, D3D10ResourceDimension, DxgiFormat as Dxgi, FourCC, Header, Header10, MiscFlag,
    PixelFormat, PixelFormatFlags,
};
use ktx2::Format as Vk;

use super::packing::{Packing, Read, check_header, cut_off, finish};
use crate::renderer::data::{TextureData, TextureFormat, TextureKind, TextureShape};
use crate::renderer::math::Size;

const HEADER_END: usize = 128;
const HEADER_10_END: usize = 148;

pub fn read(file: &[u8]) -> Read<TextureData> {
    let until = |end| file.get(..end).ok_or_else(|| cut_off("the header", end as u64, file));
    let damaged = |error| format!("its header is damaged ({error})");
    let header = Header::read(&until(HEADER_END)?[4..]).map_err(damaged)?;
    let (header_10, start) = match header.spf.fourcc {
        Some(FourCC(FourCC::DX10)) => {
            let read = Header10::read(&until(HEADER_10_END)?[HEADER_END..]);
            (Some(read.map_err(damaged)?), HEADER_10_END)
        }
        _ => (None, HEADER_END),
    };
    let packing = match &header_10 {
        Some(Header10 { dxgi_format, .. }) => dxgi_packing(*dxgi_format)
            .ok_or_else(|| format!("Twinframe has no texture format for its {dxgi_format:?}"))?,
        None => legacy_packing(&header.spf)?,
    };
    // The crate gives these only if their flags are set, which some writers forget.
    let [depth, levels] = [6, 7].map(|word| u32::from_le_bytes(file.as_chunks().0[word]).max(1));
    let has_levels = header.mip_map_count.is_some() || header.caps.contains(Caps::MIPMAP);
    let shape = TextureShape {
        kind: kind(&header, header_10.as_ref(), depth)?,
        stored_levels: if has_levels { levels } else { 1 },
        ..TextureShape::plain(Size::new(header.width, header.height), packing.format())
    };
    check_header(&shape)?;

    // Old writers pad each row to four bytes. The pitch says so, but many that do not pad write it wrongly.
    let row_bytes = |level: &TextureShape| packing.bytes_for(Size::new(level.size.width, 1));
    let level_bytes = |level, alignment| {
        let level = shape.level(level);
        let rows = level.format.blocks(level.size).height * level.kind.layers_and_depth()[1];
        row_bytes(&level).next_multiple_of(alignment) as u64 * u64::from(rows)
    };
    let bytes_before =
        |level, alignment| (0..level).map(|it| level_bytes(it, alignment)).sum::<u64>();
    let layers = u64::from(shape.kind.layers_and_depth()[0]);
    let end = |alignment| start as u64 + layers * bytes_before(shape.stored_levels, alignment);
    let is_padded = header.pitch == Some(row_bytes(&shape).next_multiple_of(4) as u32)
        && end(4) == file.len() as u64;
    let alignment = if is_padded { 4 } else { 1 };
    if end(alignment) > file.len() as u64 {
        return Err(cut_off("the texels", end(alignment), file));
    }

    // The file has all the levels of one layer and then those of the next, and a texture the reverse.
    let mut texels = Vec::with_capacity(shape.bytes());
    let layer_bytes = bytes_before(shape.stored_levels, alignment) as usize;
    for level in 0..shape.stored_levels {
        let (from, to) = (bytes_before(level, alignment), bytes_before(level + 1, alignment));
        let row_bytes = row_bytes(&shape.level(level));
        for layer in file[start..].chunks_exact(layer_bytes).take(layers as usize) {
            let rows =
                layer[from as usize..to as usize].chunks(row_bytes.next_multiple_of(alignment));
            rows.for_each(|row| packing.unpack(&row[..row_bytes], &mut texels));
        }
    }
    Ok(finish(shape, texels))
}

fn kind(header: &Header, header_10: Option<&Header10>, depth: u32) -> Read<TextureKind> {
    let is_old_cube = header.caps2.contains(Caps2::CUBEMAP);
    let (is_cube, is_3d, layers) = match header_10 {
        Some(it) => (
            is_old_cube || it.misc_flag.contains(MiscFlag::TEXTURECUBE),
            it.resource_dimension == D3D10ResourceDimension::Texture3D,
            it.array_size.max(1),
        ),
        None if is_old_cube && !header.caps2.contains(Caps2::CUBEMAP_ALLFACES) => {
            return Err("it is a cube that lacks some of its six faces".into());
        }
        None => {
            let is_deep = header.depth.is_some_and(|it| it > 1);
            (is_old_cube, is_deep || header.caps2.contains(Caps2::VOLUME), 1)
        }
    };
    Ok(match (is_cube, is_3d, layers) {
        (false, false, 1) => TextureKind::D2,
        (false, false, _) => TextureKind::D2Array(layers),
        (true, false, 1) => TextureKind::Cube,
        (true, false, _) => TextureKind::CubeArray(layers),
        (false, true, 1) => TextureKind::D3(depth),
        (_, true, _) => return Err("its header makes a 3D texture an array or a cube too".into()),
    })
}

/// The old header does not say whether colours are sRGB. They are taken to be, as an image's are.
fn legacy_packing(format: &PixelFormat) -> Read<Packing> {
    if let Some(FourCC(code)) = format.fourcc {
        let letters = code.to_le_bytes();
        return Ok(Packing::Native(match (&letters, code) {
            (b"DXT1", _) => TextureFormat::Bc1Srgb,
            (b"DXT2" | b"DXT3", _) => TextureFormat::Bc2Srgb,
            (b"DXT4" | b"DXT5", _) => TextureFormat::Bc3Srgb,
            (b"ATI1" | b"BC4U", _) => TextureFormat::Bc4,
            (b"BC4S", _) => TextureFormat::Bc4Snorm,
            (b"ATI2" | b"BC5U", _) => TextureFormat::Bc5,
            (b"BC5S", _) => TextureFormat::Bc5Snorm,
            (_, FourCC::A16B16G16R16) => TextureFormat::Rgba16,
            (_, FourCC::R16F) => TextureFormat::R16Float,
            (_, FourCC::G16R16F) => TextureFormat::Rg16Float,
            (_, FourCC::A16B16G16R16F) => TextureFormat::Rgba16Float,
            (_, FourCC::R32F) => TextureFormat::R32Float,
            (_, FourCC::G32R32F) => TextureFormat::Rg32Float,
            (_, FourCC::A32B32G32R32F) => TextureFormat::Rgba32Float,
            (_, ..256) => Err(format!("Twinframe has no texture format for its D3DFORMAT {code}"))?,
            _ => {
                Err(format!("Twinframe has no texture format for its {}", letters.escape_ascii()))?
            }
        }));
    }
    let [red, green, blue, alpha] =
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask]
            .map(Option::unwrap_or_default);
    // A texel of alpha alone is a byte.
    let bits = format.rgb_bit_count.unwrap_or(8);
    let masks = if format.flags.contains(PixelFormatFlags::RGB) {
        [red, green, blue, alpha]
    } else if format.flags.contains(PixelFormatFlags::LUMINANCE) {
        // Pillow writes the mask that alpha would have in 32 bits.
        let alpha = if (bits, alpha) == (16, 0xff00_0000) { 0xff00 } else { alpha };
        let grey = !u32::MAX.unbounded_shl(bits) & !alpha;
        [grey, grey, grey, alpha]
    } else if format.flags.contains(PixelFormatFlags::ALPHA) {
        [0, 0, 0, alpha]
    } else {
        return Err("its texels are not RGB, luminance or alpha; save it with a DX10 header".into());
    };
    let packing = match (bits, masks) {
        (32, [0xff, 0xff00, 0xff_0000, 0xff00_0000]) => {
            Some(Packing::Native(TextureFormat::Srgba8))
        }
        (32, [0xffff, 0xffff_0000, 0, 0]) => Some(Packing::Native(TextureFormat::Rg16)),
        (8 | 16 | 24 | 32, _) => Packing::of_masks(bits as usize / 8, masks, TextureFormat::Srgba8),
        _ => None,
    };
    Ok(packing.ok_or_else(|| format!("its masks {masks:x?} are not channels of {bits} bits"))?)
}

fn dxgi_packing(format: Dxgi) -> Option<Packing> {
    const BGRX: [u32; 4] = [0xff_0000, 0xff00, 0xff, 0];
    let masked = |bytes, masks| Packing::of_masks(bytes, masks, TextureFormat::Rgba8);
    Packing::of(match format {
        Dxgi::R32G32B32A32_Float => Vk::R32G32B32A32_SFLOAT,
        Dxgi::R32G32B32A32_UInt => Vk::R32G32B32A32_UINT,
        Dxgi::R32G32B32A32_SInt => Vk::R32G32B32A32_SINT,
        Dxgi::R32G32B32_Float => Vk::R32G32B32_SFLOAT,
        Dxgi::R32G32B32_UInt => Vk::R32G32B32_UINT,
        Dxgi::R32G32B32_SInt => Vk::R32G32B32_SINT,
        Dxgi::R32G32_Float => Vk::R32G32_SFLOAT,
        Dxgi::R32G32_UInt => Vk::R32G32_UINT,
        Dxgi::R32G32_SInt => Vk::R32G32_SINT,
        Dxgi::R32_Float => Vk::R32_SFLOAT,
        Dxgi::R32_UInt => Vk::R32_UINT,
        Dxgi::R32_SInt => Vk::R32_SINT,
        Dxgi::R16G16B16A16_Float => Vk::R16G16B16A16_SFLOAT,
        Dxgi::R16G16B16A16_UNorm => Vk::R16G16B16A16_UNORM,
        Dxgi::R16G16B16A16_UInt => Vk::R16G16B16A16_UINT,
        Dxgi::R16G16B16A16_SInt => Vk::R16G16B16A16_SINT,
        Dxgi::R16G16_Float => Vk::R16G16_SFLOAT,
        Dxgi::R16G16_UNorm => Vk::R16G16_UNORM,
        Dxgi::R16G16_UInt => Vk::R16G16_UINT,
        Dxgi::R16G16_SInt => Vk::R16G16_SINT,
        Dxgi::R16_Float => Vk::R16_SFLOAT,
        Dxgi::R16_UNorm => Vk::R16_UNORM,
        Dxgi::R16_UInt => Vk::R16_UINT,
        Dxgi::R16_SInt => Vk::R16_SINT,
        Dxgi::R8G8B8A8_Typeless | Dxgi::R8G8B8A8_UNorm => Vk::R8G8B8A8_UNORM,
        Dxgi::R8G8B8A8_UNorm_sRGB => Vk::R8G8B8A8_SRGB,
        Dxgi::R8G8B8A8_UInt => Vk::R8G8B8A8_UINT,
        Dxgi::R8G8B8A8_SNorm => Vk::R8G8B8A8_SNORM,
        Dxgi::R8G8B8A8_SInt => Vk::R8G8B8A8_SINT,
        Dxgi::R8G8_UNorm => Vk::R8G8_UNORM,
        Dxgi::R8G8_UInt => Vk::R8G8_UINT,
        Dxgi::R8G8_SNorm => Vk::R8G8_SNORM,
        Dxgi::R8G8_SInt => Vk::R8G8_SINT,
        Dxgi::R8_UNorm => Vk::R8_UNORM,
        Dxgi::R8_UInt => Vk::R8_UINT,
        Dxgi::R8_SNorm => Vk::R8_SNORM,
        Dxgi::R8_SInt => Vk::R8_SINT,
        Dxgi::B8G8R8A8_Typeless | Dxgi::B8G8R8A8_UNorm => Vk::B8G8R8A8_UNORM,
        Dxgi::B8G8R8A8_UNorm_sRGB => Vk::B8G8R8A8_SRGB,
        Dxgi::R10G10B10A2_UNorm => Vk::A2B10G10R10_UNORM_PACK32,
        Dxgi::R11G11B10_Float => Vk::B10G11R11_UFLOAT_PACK32,
        Dxgi::R9G9B9E5_SharedExp => Vk::E5B9G9R9_UFLOAT_PACK32,
        Dxgi::B5G6R5_UNorm => Vk::R5G6B5_UNORM_PACK16,
        Dxgi::B5G5R5A1_UNorm => Vk::A1R5G5B5_UNORM_PACK16,
        Dxgi::BC1_Typeless | Dxgi::BC1_UNorm => Vk::BC1_RGBA_UNORM_BLOCK,
        Dxgi::BC1_UNorm_sRGB => Vk::BC1_RGBA_SRGB_BLOCK,
        Dxgi::BC2_Typeless | Dxgi::BC2_UNorm => Vk::BC2_UNORM_BLOCK,
        Dxgi::BC2_UNorm_sRGB => Vk::BC2_SRGB_BLOCK,
        Dxgi::BC3_Typeless | Dxgi::BC3_UNorm => Vk::BC3_UNORM_BLOCK,
        Dxgi::BC3_UNorm_sRGB => Vk::BC3_SRGB_BLOCK,
        Dxgi::BC4_Typeless | Dxgi::BC4_UNorm => Vk::BC4_UNORM_BLOCK,
        Dxgi::BC4_SNorm => Vk::BC4_SNORM_BLOCK,
        Dxgi::BC5_Typeless | Dxgi::BC5_UNorm => Vk::BC5_UNORM_BLOCK,
        Dxgi::BC5_SNorm => Vk::BC5_SNORM_BLOCK,
        Dxgi::BC6H_Typeless | Dxgi::BC6H_UF16 => Vk::BC6H_UFLOAT_BLOCK,
        Dxgi::BC6H_SF16 => Vk::BC6H_SFLOAT_BLOCK,
        Dxgi::BC7_Typeless | Dxgi::BC7_UNorm => Vk::BC7_UNORM_BLOCK,
        Dxgi::BC7_UNorm_sRGB => Vk::BC7_SRGB_BLOCK,
        Dxgi::B8G8R8X8_Typeless | Dxgi::B8G8R8X8_UNorm => return masked(4, BGRX),
        Dxgi::B8G8R8X8_UNorm_sRGB => return Packing::of_masks(4, BGRX, TextureFormat::Srgba8),
        Dxgi::B4G4R4A4_UNorm => return masked(2, [0xf00, 0xf0, 0xf, 0xf000]),
        Dxgi::A8_UNorm => return masked(1, [0, 0, 0, 0xff]),
        _ => return None,
    })
}
