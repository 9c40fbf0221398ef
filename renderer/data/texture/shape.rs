//! All that there is to a texture but its texels: its size, kind, format and levels.

use super::TextureFormat;
use crate::renderer::error::{Error, Result, TextureError, limits};
use crate::renderer::math::{Region, Size};
use crate::renderer::shader::Dimension;

/// How a texture's images are arranged. Each image is a *layer*, whatever the kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextureKind {
    /// One image, for a `sampler2D`.
    #[default]
    D2,
    /// So many layers, for a `sampler2DArray`.
    D2Array(u32),
    /// Six square faces, for a `samplerCube`: +X, -X, +Y, -Y, +Z and -Z.
    Cube,
    /// So many cubes, one after another, for a `samplerCubeArray`.
    CubeArray(u32),
    /// So many slices, for a `sampler3D`. Each level has half as many as the one before.
    D3(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TextureShape {
    pub size: Size,
    pub kind: TextureKind,
    pub samples: u32,
    /// Those that its texels have, or that passes fill.
    pub stored_levels: u32,
    pub format: TextureFormat,
    /// Whether passes write it.
    pub is_target: bool,
    pub is_storage: bool,
    /// Whether all the levels are wanted, if only one is stored.
    pub mipmaps: bool,
}

/// A whole texture, or one level or layer of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Subresource {
    /// The slot of the whole.
    pub root: u32,
    pub level: Option<u8>,
    pub layer: Option<u16>,
}

impl Subresource {
    pub fn whole(root: u32) -> Self {
        Self { root, level: None, layer: None }
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.root == other.root
            && self.level.zip(other.level).is_none_or(|(a, b)| a == b)
            && self.layer.zip(other.layer).is_none_or(|(a, b)| a == b)
    }

    /// Its first level and its first layer.
    pub fn first(self) -> [u32; 2] {
        [self.level.map_or(0, u32::from), self.layer.map_or(0, u32::from)]
    }
}

impl TextureKind {
    /// Those of the largest level.
    pub fn layers(self) -> u32 {
        match self {
            Self::D2 => 1,
            Self::D2Array(layers) | Self::D3(layers) => layers,
            Self::Cube => 6,
            Self::CubeArray(cubes) => cubes.saturating_mul(6),
        }
    }

    pub(crate) fn dimension(self) -> Dimension {
        match self {
            Self::D2 => Dimension::D2,
            Self::D2Array(_) => Dimension::D2Array,
            Self::Cube => Dimension::Cube,
            Self::CubeArray(_) => Dimension::CubeArray,
            Self::D3(_) => Dimension::D3,
        }
    }

    /// The layers that Vulkan counts as such, and the depth.
    pub(crate) fn layers_and_depth(self) -> [u32; 2] {
        if let Self::D3(depth) = self { [1, depth] } else { [self.layers(), 1] }
    }
}

impl TextureShape {
    pub fn plain(size: Size, format: TextureFormat) -> Self {
        Self { size, samples: 1, stored_levels: 1, format, ..Self::default() }
    }

    pub fn layers(&self) -> u32 {
        self.kind.layers()
    }

    pub fn generates_mipmaps(&self) -> bool {
        self.mipmaps && self.stored_levels == 1 && self.most_levels() > 1
    }

    pub fn levels(&self) -> u32 {
        if self.generates_mipmaps() { self.most_levels() } else { self.stored_levels }
    }

    fn most_levels(&self) -> u32 {
        let depth = self.kind.layers_and_depth()[1];
        self.size.width.max(self.size.height).max(depth).max(1).ilog2() + 1
    }

    /// That of one of its levels alone.
    pub fn level(&self, level: u32) -> Self {
        let side = |length: u32| length.unbounded_shr(level).max(1);
        let kind = match self.kind {
            TextureKind::D3(depth) => TextureKind::D3(side(depth)),
            other => other,
        };
        let size = Size::new(side(self.size.width), side(self.size.height));
        Self { size, kind, stored_levels: 1, mipmaps: false, ..*self }
    }

    /// That of a part of it.
    pub fn part(&self, Subresource { level, layer, .. }: Subresource) -> Self {
        let shape = level.map_or(*self, |it| self.level(it.into()));
        Self { kind: layer.map_or(shape.kind, |_| TextureKind::D2), ..shape }
    }

    /// Of the largest level.
    pub fn top_bytes(&self) -> usize {
        self.format.bytes_for(self.size).saturating_mul(self.layers() as usize)
    }

    /// Where a level starts among the texels.
    pub fn level_start(&self, level: u32) -> usize {
        (0..level).map(|it| self.level(it).top_bytes()).fold(0, usize::saturating_add)
    }

    /// Without the mipmaps that are generated.
    pub fn bytes(&self) -> usize {
        self.level_start(self.stored_levels)
    }

    /// How many layers the levels before this one have in all.
    pub fn images_before(&self, level: u32) -> u32 {
        (0..level).map(|it| self.level(it).layers()).sum()
    }

    /// With its mipmaps and its samples, and without a driver's padding.
    pub fn gpu_bytes(&self) -> u64 {
        let level = |it| self.level(it).top_bytes() as u64;
        let samples = if self.samples > 1 { u64::from(self.samples) * level(0) } else { 0 };
        (0..self.levels()).map(level).sum::<u64>() + samples
    }

    /// Passes if some device could have it.
    pub fn check(&self, max_texture_size: u32) -> Result<()> {
        self.size.check(max_texture_size)?;
        check_samples(self.samples)?;
        let Self { size, kind, format, stored_levels, is_target, .. } = *self;
        let most = match kind {
            TextureKind::D3(_) => limits::MAX_3D_TEXTURE_SIZE,
            _ => limits::MAX_LAYERS,
        };
        let is_cube = matches!(kind, TextureKind::Cube | TextureKind::CubeArray(_));
        let is_float = format.scalar() == TextureFormat::R8.scalar();
        let impossible = TextureError::Impossible;
        Err(Error::from(if !(1..=most).contains(&self.layers()) {
            TextureError::Layers(self.layers())
        } else if !(1..=self.most_levels()).contains(&stored_levels) {
            TextureError::Levels { given: stored_levels, most: self.most_levels() }
        } else if self.bytes() > limits::MAX_TEXTURE_BYTES {
            TextureError::TooLarge
        } else if format.is_depth() && (self.mipmaps || stored_levels > 1) {
            TextureError::DepthMipmaps
        } else if (format.is_depth() || self.samples > 1 || self.is_storage) && !is_target {
            TextureError::NotTarget
        } else if is_cube && size.width != size.height {
            impossible("a cube's faces must be square")
        } else if self.samples > 1 && (kind != TextureKind::D2 || !is_float) {
            impossible("only a 2D target that does not hold integers can have several samples")
        } else if self.samples > 1 && self.is_storage {
            impossible("a storage image cannot have several samples")
        } else if format.is_depth() && kind.dimension() == Dimension::D3 {
            impossible("a 3D texture cannot hold depths")
        } else if format.is_compressed() && is_target {
            impossible("a target cannot be compressed")
        } else if self.generates_mipmaps() && (format.is_compressed() || !is_float) {
            impossible("mipmaps cannot be generated from blocks or integers; see `add_level`")
        } else {
            return Ok(());
        }))
    }

    /// Passes if this is a region of its largest level, in whole blocks as far as the edges allow.
    pub fn check_region(&self, layer: u32, region: Region) -> Result<(), TextureError> {
        let (size, layers, block) = (self.size, self.layers(), self.format.block_size());
        if layer >= layers || region.intersection(size.into()) != region {
            return Err(TextureError::Outside { region, layer, size, layers });
        }
        let is_aligned = |start: i32, length: u32, whole: u32, block: u32| {
            (start as u32).is_multiple_of(block)
                && (length.is_multiple_of(block) || start as u32 + length == whole)
        };
        let is_aligned = is_aligned(region.x, region.width, size.width, block.width)
            && is_aligned(region.y, region.height, size.height, block.height);
        is_aligned.then_some(()).ok_or(TextureError::PartOfBlock { region, block })
    }

    pub fn check_write(&self, layer: u32, region: Region, texels: &[u8]) -> Result<()> {
        if self.is_target {
            return Err(TextureError::WriteToTarget.into());
        }
        self.check_region(layer, region)?;
        expect_bytes(self.format.bytes_for(region.size()), texels)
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
