//! The description of a texture: its texels, or that it is a target, and how it is sampled.

use std::sync::Arc;

use super::Image;
use crate::renderer::error::{Error, Label, Result, TextureError, limits};
use crate::renderer::math::{Filter, Region, Sampler, Size, Wrap};
use crate::renderer::util::{debug_as, measured};

/// What a texel is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureFormat {
    /// Four bytes: an sRGB colour and its alpha. Shaders see it in linear light.
    #[default]
    Srgba8,
    /// Four bytes, which shaders see as they are, from 0 to 1. For data, such as normals.
    Rgba8,
    /// One such byte.
    R8,
    /// Four half floats, for light that is brighter than white.
    Rgba16Float,
    /// A depth, for targets only. It reads back as an `f32`.
    Depth,
}

impl TextureFormat {
    /// The bytes in one texel.
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::Srgba8 | Self::Rgba8 | Self::Depth => 4,
            Self::Rgba16Float => 8,
        }
    }
}

/// What a [`Texture`](crate::Texture) is made from. Cloning it shares the texels.
///
/// ```
/// # use twinframe::{Filter, TextureData, TextureFormat};
/// let checks = TextureData::new([2, 2], TextureFormat::R8, [0, 255, 255, 0])?;
/// let checks = checks.filter(Filter::Nearest);
/// let shadows = TextureData::target([1024, 1024], TextureFormat::Depth);
/// # Ok::<(), twinframe::Error>(())
/// ```
#[derive(Clone, PartialEq)]
#[must_use]
pub struct TextureData {
    pub(crate) shape: TextureShape,
    pub(crate) sampler: Sampler,
    pub(crate) keep_source: Option<bool>,
    pub(crate) is_shared_page: bool,
    pub(crate) label: Label,
    /// Empty for a target, and for a texture that starts transparent.
    pub(crate) texels: Arc<Vec<u8>>,
}
measured!(TextureData: shape, sampler, keep_source, is_shared_page, label, texels);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TextureShape {
    pub size: Size,
    pub layers: u32,
    pub samples: u32,
    pub format: TextureFormat,
    pub is_array: bool,
    pub is_target: bool,
    pub mipmaps: bool,
}

impl TextureData {
    /// A texture of these texels, in rows from the top left.
    pub fn new(
        size: impl Into<Size>,
        format: TextureFormat,
        texels: impl Into<Vec<u8>>,
    ) -> Result<Self> {
        Self::filled(TextureShape::plain(size.into(), format), texels.into())
    }

    /// Layers of one size, one after another, for a `sampler2DArray`.
    pub fn array(
        size: impl Into<Size>,
        layers: u32,
        format: TextureFormat,
        texels: impl Into<Vec<u8>>,
    ) -> Result<Self> {
        let plain = TextureShape::plain(size.into(), format);
        Self::filled(TextureShape { layers, is_array: true, ..plain }, texels.into())
    }

    /// A texture that [views](crate::View::target) draw into, and later views sample. It starts
    /// transparent, or at depth 1, is clamped at its edges, and keeps its picture between frames.
    pub fn target(size: impl Into<Size>, format: TextureFormat) -> Self {
        let shape = TextureShape { is_target: true, ..TextureShape::plain(size.into(), format) };
        Self::unchecked(shape, Vec::new()).wrap(Wrap::Clamp)
    }

    fn filled(shape: TextureShape, texels: Vec<u8>) -> Result<Self> {
        shape.check(limits::MAX_TEXTURE_SIZE)?;
        expect_bytes(shape.bytes(), &texels)?;
        Ok(Self::unchecked(shape, texels))
    }

    pub(crate) fn unchecked(shape: TextureShape, texels: Vec<u8>) -> Self {
        Self {
            shape,
            sampler: Sampler::default(),
            keep_source: None,
            is_shared_page: false,
            label: None,
            texels: Arc::new(texels),
        }
    }

    /// Whether four-byte texels are sRGB colours, as an image's start. Say `false` for plain data
    /// from an image file. A [`Material`](crate::Material) reads its maps of data so either way, but
    /// takes a second copy on the GPU of one that is sRGB.
    pub fn srgb(mut self, srgb: bool) -> Self {
        if let TextureFormat::Srgba8 | TextureFormat::Rgba8 = self.shape.format {
            self.shape.format = if srgb { TextureFormat::Srgba8 } else { TextureFormat::Rgba8 };
        }
        self
    }

    /// Whether to keep smaller copies, so that it does not shimmer when far away. They are made
    /// on the GPU, and again after each change. On for an [`Image`], and otherwise off by default.
    pub fn mipmaps(mut self, mipmaps: bool) -> Self {
        self.shape.mipmaps = mipmaps;
        self
    }

    /// The samples in each pixel of a target, for smooth edges (MSAA): 1, 2, 4 or 8. A device
    /// that lacks the number uses 4. Shaders see the average.
    pub fn samples(mut self, samples: u32) -> Self {
        self.shape.samples = samples;
        self
    }

    /// How it is sampled, by effects that [name no other sampler](crate::EffectData::sampler).
    pub fn sampler(self, sampler: Sampler) -> Self {
        Self { sampler, ..self }
    }

    /// Sets its sampler's [`filter`](Sampler::filter).
    pub fn filter(self, filter: Filter) -> Self {
        Self { sampler: self.sampler.filter(filter), ..self }
    }

    /// Sets its sampler's [`min_filter`](Sampler::min_filter).
    pub fn min_filter(self, filter: Filter) -> Self {
        Self { sampler: self.sampler.min_filter(filter), ..self }
    }

    /// Sets its sampler's [`wrap`](Sampler::wrap).
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { sampler: self.sampler.wrap(wrap), ..self }
    }

    /// Sets its sampler's [`wrap_y`](Sampler::wrap_y).
    pub fn wrap_y(self, wrap: Wrap) -> Self {
        Self { sampler: self.sampler.wrap_y(wrap), ..self }
    }

    /// Sets its sampler's [`anisotropy`](Sampler::anisotropy).
    pub fn anisotropy(self, samples: u32) -> Self {
        Self { sampler: self.sampler.anisotropy(samples), ..self }
    }

    /// Says that unrelated sprites share it, as a font's glyphs share a page. A capture then keeps
    /// only the texels that its frame draws.
    pub fn shared_page(self, is_shared_page: bool) -> Self {
        Self { is_shared_page, ..self }
    }

    /// Overrides [`Config::keep_sources`](crate::Config::keep_sources) for this texture.
    pub fn keep_source(self, keep: bool) -> Self {
        Self { keep_source: Some(keep), ..self }
    }

    /// Its [label](crate::MeshData::label), which Vulkan debuggers show too.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.shape.size
    }

    /// What a texel is.
    pub fn format(&self) -> TextureFormat {
        self.shape.format
    }

    /// The texels, by layer and then by row. The description of a target has none.
    pub fn bytes(&self) -> &[u8] {
        &self.texels
    }

    pub(crate) fn without_texels(&self) -> Self {
        Self { texels: Arc::default(), ..self.clone() }
    }

    /// Replaces texels that have passed [`TextureShape::check_write`].
    pub(crate) fn write(&mut self, layer: u32, region: Region, texels: &[u8]) {
        let (size, texel) = (self.shape.size, self.shape.format.bytes());
        let rows = Arc::make_mut(&mut self.texels).chunks_exact_mut(size.width as usize * texel);
        let rows = rows.skip((layer * size.height) as usize + region.y as usize);
        for (row, new) in rows.zip(texels.chunks_exact(region.width as usize * texel)) {
            row[region.x as usize * texel..][..new.len()].copy_from_slice(new);
        }
    }
}

/// An sRGB texture with mipmaps.
impl From<Image> for TextureData {
    fn from(image: Image) -> Self {
        Self::unchecked(
            TextureShape::plain(image.size(), TextureFormat::Srgba8),
            image.into_bytes(),
        )
        .mipmaps(true)
    }
}

debug_as!(TextureData, |it| "TextureData({}, {:?})", it.size(), it.format());

impl TextureShape {
    pub fn plain(size: Size, format: TextureFormat) -> Self {
        Self { size, layers: 1, samples: 1, format, ..Self::default() }
    }

    /// Without mipmaps.
    pub fn bytes(&self) -> usize {
        self.size.area().saturating_mul(self.layers as usize * self.format.bytes())
    }

    /// With its mipmaps and its samples, and without a driver's padding.
    pub fn gpu_bytes(&self) -> u64 {
        let side = |length: u32, level: u32| u64::from((length >> level).max(1));
        let area = |level| side(self.size.width, level) * side(self.size.height, level);
        let samples = if self.samples > 1 { u64::from(self.samples) * area(0) } else { 0 };
        let texels = (0..self.levels()).map(area).sum::<u64>() + samples;
        texels * u64::from(self.layers) * self.format.bytes() as u64
    }

    pub fn levels(&self) -> u32 {
        if self.mipmaps { self.size.width.max(self.size.height).ilog2() + 1 } else { 1 }
    }

    pub fn check(&self, max_texture_size: u32) -> Result<()> {
        self.size.check(max_texture_size)?;
        check_samples(self.samples)?;
        let is_depth = self.format == TextureFormat::Depth;
        Err(Error::from(if !(1..=limits::MAX_LAYERS).contains(&self.layers) {
            TextureError::Layers(self.layers)
        } else if self.bytes() > limits::MAX_TEXTURE_BYTES {
            TextureError::TooLarge
        } else if is_depth && self.mipmaps {
            TextureError::DepthMipmaps
        } else if (is_depth || self.samples > 1) && !self.is_target {
            TextureError::NotTarget
        } else {
            return Ok(());
        }))
    }

    pub fn check_write(&self, layer: u32, region: Region, texels: &[u8]) -> Result<()> {
        let Self { size, layers, .. } = *self;
        if self.is_target {
            return Err(TextureError::WriteToTarget.into());
        }
        if layer >= layers || region.intersection(size.into()) != region {
            return Err(TextureError::Outside { region, layer, size, layers }.into());
        }
        expect_bytes(region.size().area() * self.format.bytes(), texels)
    }
}

pub(crate) fn check_samples(samples: u32) -> Result<()> {
    match samples {
        1 | 2 | 4 | 8 => Ok(()),
        _ => Err(Error::Samples(samples)),
    }
}

pub(crate) fn expect_bytes(needed: usize, texels: &[u8]) -> Result<()> {
    match texels.len() {
        given if given == needed => Ok(()),
        given => Err(TextureError::Length { needed, given }.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::TextureFormat::*;
    use super::*;

    #[test]
    fn each_impossible_texture_is_named() {
        let refusal = |made: Result<TextureData>| match made.and_then(|it| it.shape.check(16_384)) {
            Err(Error::Texture { cause, .. }) => cause,
            other => panic!("{other:?}"),
        };
        let short = refusal(TextureData::array([2, 2], 3, Rgba16Float, [0; 95]));
        assert_eq!(short, TextureError::Length { needed: 96, given: 95 });
        assert_eq!(refusal(TextureData::array([1, 1], 0, R8, [])), TextureError::Layers(0));
        assert_eq!(refusal(TextureData::array([16_384; 2], 9, R8, [])), TextureError::TooLarge);
        assert_eq!(refusal(TextureData::new([1, 1], Depth, [0; 4])), TextureError::NotTarget);
        let smooth = TextureData::new([1, 1], R8, [0]).map(|data| data.samples(4));
        assert_eq!(refusal(smooth), TextureError::NotTarget);
        let depth = TextureData::target([4, 4], Depth);
        assert_eq!(refusal(Ok(depth.clone().mipmaps(true))), TextureError::DepthMipmaps);
        assert_eq!(depth.samples(3).shape.check(4), Err(Error::Samples(3)));
    }

    #[test]
    fn a_write_changes_its_region_of_its_layer_and_no_clone() {
        let before = TextureData::array([3, 2], 2, R8, [0; 12]).unwrap();
        let (mut after, region) = (before.clone(), Region::new(1, 0, 2, 2));
        after.shape.check_write(1, region, &[1, 2, 3, 4]).unwrap();
        after.write(1, region, &[1, 2, 3, 4]);
        assert_eq!(after.bytes(), [0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 3, 4]);
        assert_eq!(before.bytes(), [0; 12]);
        for (layer, x) in [(2, 1), (0, 2), (0, -1)] {
            assert!(after.shape.check_write(layer, Region { x, ..region }, &[0; 4]).is_err());
        }
    }
}
