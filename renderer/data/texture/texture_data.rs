//! The description of a texture: its texels, or that it is a target, and how it is sampled.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::{Subresource, TextureFormat, TextureKind, TextureShape, expect_bytes};
use crate::renderer::data::Image;
use crate::renderer::error::{Label, Result, TextureError, limits};
use crate::renderer::math::{Filter, Region, Sampler, Size, Wrap};
use crate::renderer::util::{debug_as, measured};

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
    pub(crate) is_progressive: bool,
    pub(crate) label: Label,
    /// Empty for a target, and for a texture that starts transparent.
    pub(crate) texels: Arc<Vec<u8>>,
    /// What it stands for, if it is a level or a layer of another.
    pub(crate) part_of: Option<Subresource>,
    /// The number of the further window that shows it.
    pub(crate) window: Option<NonZeroU32>,
}
measured!(TextureData: shape, sampler, keep_source, is_progressive, label, texels, part_of, window);

impl TextureData {
    /// A texture of these texels, in rows from the top left.
    pub fn new(
        size: impl Into<Size>,
        format: TextureFormat,
        texels: impl Into<Vec<u8>>,
    ) -> Result<Self> {
        Self::of_kind(TextureKind::D2, size, format, texels)
    }

    /// Layers of one size, one after another, for a `sampler2DArray`.
    pub fn array(
        size: impl Into<Size>,
        layers: u32,
        format: TextureFormat,
        texels: impl Into<Vec<u8>>,
    ) -> Result<Self> {
        Self::of_kind(TextureKind::D2Array(layers), size, format, texels)
    }

    /// The layers of any kind of texture, one after another.
    pub fn of_kind(
        kind: TextureKind,
        size: impl Into<Size>,
        format: TextureFormat,
        texels: impl Into<Vec<u8>>,
    ) -> Result<Self> {
        let shape = TextureShape { kind, ..TextureShape::plain(size.into(), format) };
        shape.check(limits::MAX_TEXTURE_SIZE)?;
        let texels = texels.into();
        expect_bytes(shape.bytes(), &texels)?;
        Ok(Self::unchecked(shape, texels))
    }

    /// A texture that [views](crate::View::target) draw into, and later views sample. It starts
    /// transparent, or at depth 1, is clamped at its edges, and keeps its picture between frames.
    pub fn target(size: impl Into<Size>, format: TextureFormat) -> Self {
        Self::target_of_kind(TextureKind::D2, size, format)
    }

    /// A target of any kind. A view draws into one [layer](crate::Texture::layer) of it. Only shaders and
    /// copies can fill a 3D one.
    pub fn target_of_kind(kind: TextureKind, size: impl Into<Size>, format: TextureFormat) -> Self {
        let plain = TextureShape::plain(size.into(), format);
        Self::unchecked(TextureShape { kind, is_target: true, ..plain }, Vec::new())
            .wrap(Wrap::Clamp)
    }

    /// Adds the next mip level, with all its layers. Each side is half that of the level before, rounded
    /// down, and at least 1. No mipmaps are generated for a texture that has some of its own.
    pub fn add_level(mut self, texels: &[u8]) -> Result<Self> {
        if self.shape.is_target {
            return Err(TextureError::WriteToTarget.into());
        }
        let level = self.shape.level(self.shape.stored_levels);
        self.shape.stored_levels += 1;
        self.shape.check(limits::MAX_TEXTURE_SIZE)?;
        expect_bytes(level.top_bytes(), texels)?;
        let all = Arc::make_mut(&mut self.texels);
        all.reserve_exact(texels.len());
        all.extend_from_slice(texels);
        Ok(self)
    }

    /// Gives a target so many mip levels, for passes to fill one [by one](crate::Texture::level), or
    /// [all at once](crate::Frame::generate_mipmaps).
    pub fn target_levels(mut self, levels: u32) -> Self {
        self.shape.stored_levels = levels;
        self
    }

    /// Whether shaders may use a target as a [storage image](crate::EffectData::image).
    pub fn storage(mut self, storage: bool) -> Self {
        self.shape.is_storage = storage;
        self
    }

    pub(crate) fn unchecked(shape: TextureShape, texels: Vec<u8>) -> Self {
        Self {
            shape,
            sampler: Sampler::default(),
            keep_source: None,
            is_progressive: false,
            label: None,
            texels: Arc::new(texels),
            part_of: None,
            window: None,
        }
    }

    /// Whether texels that can be either are sRGB colours, as an image's start. Say `false` for plain data
    /// from an image file. A [`Material`](crate::Material) reads its maps of data so either way, but
    /// takes a second copy on the GPU of one that is sRGB.
    pub fn srgb(mut self, srgb: bool) -> Self {
        self.shape.format = self.shape.format.with_srgb(srgb);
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

    /// Whether effects may sample its small mip levels while the large ones are on their way, so that no frame waits
    /// for it. To a shader it is a smaller texture until then. Sprites, copies and captures get all of it.
    pub fn progressive(self, is_progressive: bool) -> Self {
        Self { is_progressive, ..self }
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

    /// How its layers are arranged.
    pub fn kind(&self) -> TextureKind {
        self.shape.kind
    }

    /// The number of mip levels, those that will be generated too.
    pub fn levels(&self) -> u32 {
        self.shape.levels()
    }

    /// The texels, by level, then by layer and then by row. The description of a target has none.
    pub fn bytes(&self) -> &[u8] {
        &self.texels
    }

    /// The same with BC blocks decoded, if it has those: to 8 bits for each channel, or BC6H to half floats.
    #[cfg(feature = "bc")]
    pub fn decompressed(self) -> Self {
        let format = self.format();
        self.converted(format.decoded().unwrap_or(format))
    }

    /// What filling it costs: its texels, and as much again to generate mipmaps. One that is cleared costs nothing.
    pub(crate) fn upload_bytes(&self) -> usize {
        let is_cleared = self.texels.is_empty() && !self.shape.format.is_compressed();
        match is_cleared || self.part_of.is_some() {
            true => 0,
            false => self.shape.bytes() * (1 + usize::from(self.shape.generates_mipmaps())),
        }
    }

    pub(crate) fn without_texels(&self) -> Self {
        Self { texels: Arc::default(), ..self.clone() }
    }

    /// In the format that [`TextureFormat::stored_as`] gave.
    pub(crate) fn converted(self, stored: TextureFormat) -> Self {
        let shape = self.shape;
        if stored == shape.format {
            return self;
        }
        let mut texels = Vec::new();
        for level in (0..shape.stored_levels).filter(|_| !self.texels.is_empty()) {
            let given = &self.texels[shape.level_start(level)..shape.level_start(level + 1)];
            let converted = shape.format.convert(stored, shape.level(level).size, given);
            texels.reserve_exact(converted.len());
            texels.extend_from_slice(&converted);
        }
        Self { shape: TextureShape { format: stored, ..shape }, texels: Arc::new(texels), ..self }
    }

    /// Replaces texels that have passed [`TextureShape::check_write`].
    pub(crate) fn write(&mut self, [level, layer]: [u32; 2], region: Region, texels: &[u8]) {
        let (format, start) = (self.shape.format, self.shape.level_start(level));
        let (all, block) = (format.blocks(self.shape.level(level).size), format.block_bytes());
        let corner = format.blocks(Size::new(region.x as u32, region.y as u32));
        let rows = Arc::make_mut(&mut self.texels)[start..].chunks_mut(all.width as usize * block);
        let rows = rows.skip((layer * all.height + corner.height) as usize);
        for (row, new) in rows.zip(texels.chunks_exact(format.bytes_for([region.width, 1]))) {
            row[corner.width as usize * block..][..new.len()].copy_from_slice(new);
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

#[cfg(test)]
mod tests {
    use super::TextureFormat::*;
    use super::*;
    use crate::renderer::error::Error;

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
        after.write([0, 1], region, &[1, 2, 3, 4]);
        assert_eq!(after.bytes(), [0, 0, 0, 0, 0, 0, 0, 1, 2, 0, 3, 4]);
        assert_eq!(before.bytes(), [0; 12]);
        for (layer, x) in [(2, 1), (0, 2), (0, -1)] {
            assert!(after.shape.check_write(layer, Region { x, ..region }, &[0; 4]).is_err());
        }
    }
}
