//! How a shader samples a texture.

/// What a shader gets when it samples between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// A blend of those around.
    #[default]
    Linear,
    /// The nearest one, as for pixel art.
    Nearest,
}

/// What a shader gets when it samples outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The texture again, mirrored every other time.
    Mirror,
    /// The texel at the edge.
    Clamp,
}

/// The filters and wrap modes with which a shader reads a texture. It starts linear and repeating.
///
/// A texture has one of its own, and [an effect can name another](crate::EffectData::sampler).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Sampler {
    pub(crate) magnify: Filter,
    pub(crate) minify: Filter,
    pub(crate) mipmap: Filter,
    pub(crate) wrap: [Wrap; 2],
    /// Off below 2.
    pub(crate) anisotropy: u8,
}

impl Sampler {
    /// The filter for magnification, for minification and between mipmaps. Depth is filtered only
    /// by a `sampler2DShadow`.
    pub fn filter(self, filter: Filter) -> Self {
        Self { magnify: filter, ..self.min_filter(filter) }
    }

    /// The filter only where texels are smaller than pixels, and between mipmaps.
    pub fn min_filter(self, filter: Filter) -> Self {
        Self { minify: filter, mipmap: filter, ..self }
    }

    /// The filter only between mipmaps.
    pub fn mipmap_filter(self, mipmap: Filter) -> Self {
        Self { mipmap, ..self }
    }

    /// The wrap mode in X and Y. A 3D texture has that of X in Z too.
    pub fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 2], ..self }
    }

    /// The wrap mode in Y only.
    pub fn wrap_y(self, wrap: Wrap) -> Self {
        Self { wrap: [self.wrap[0], wrap], ..self }
    }

    /// Keeps a texture sharp at a slant, with up to this many samples, 16 at most. It takes effect
    /// with linear filters, on a device that offers it.
    pub fn anisotropy(self, samples: u32) -> Self {
        Self { anisotropy: samples.min(16) as u8, ..self }
    }
}
