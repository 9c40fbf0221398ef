//! What an effect, or a view, holds in a slot.

use super::{Buffer, Resources, Texture};
use crate::renderer::data::{TextureFormat, TextureShape};
use crate::renderer::error::{EffectError, Result, limits};
use crate::renderer::math::{Filter, Sampler};
use crate::renderer::shader::{FIRST_BUFFER_SLOT, FIRST_IMAGE_SLOT, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Bindable {
    Texture(Texture),
    Buffer(Buffer),
}

/// As much of one as a shader's declaration has to agree with.
#[derive(Clone, Copy)]
pub(crate) enum BindableShape {
    Texture(TextureShape),
    /// Its bytes.
    Buffer(usize),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct EffectSlot {
    pub resource: Option<Bindable>,
    /// In place of the texture's own.
    pub sampler: Option<Sampler>,
    /// Whether it holds data and not colour, whatever its format says.
    pub is_data: bool,
    /// Whether shaders get plain white when there is no texture.
    pub is_optional: bool,
}

/// The things of an effect that users give by number.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Numbered {
    Texture,
    Image,
    Buffer,
    Stream,
    ColorTarget,
}

impl Numbered {
    /// Its slot, or else its index.
    pub fn place(self, number: u32) -> Result<u32, EffectError> {
        let (what, first, count) = match self {
            Self::Texture if number < limits::MAX_TEXTURE_SLOTS => return Ok(number),
            Self::Texture => return Err(EffectError::NoSuchSlot(number)),
            Self::Image => ("storage image", FIRST_IMAGE_SLOT, limits::MAX_IMAGE_SLOTS),
            Self::Buffer => ("buffer", FIRST_BUFFER_SLOT, limits::MAX_BUFFER_SLOTS),
            Self::Stream => ("stream", 0, limits::MAX_STREAMS as u32),
            Self::ColorTarget => ("colour target", 0, limits::MAX_COLOR_TARGETS as u32),
        };
        match number < count {
            true => Ok(first + number),
            false => Err(EffectError::NoSuchNumber { what, number, last: count - 1 }),
        }
    }
}

impl Bindable {
    pub fn texture(&self) -> Option<&Texture> {
        if let Self::Texture(it) = self { Some(it) } else { None }
    }

    /// In the store, among those of its kind.
    pub fn slot(&self) -> u32 {
        match self {
            Self::Texture(it) => it.slot(),
            Self::Buffer(it) => it.slot(),
        }
    }

    pub fn shape(&self) -> BindableShape {
        match self {
            Self::Texture(it) => BindableShape::Texture(it.shape()),
            Self::Buffer(it) => BindableShape::Buffer(it.size()),
        }
    }

    pub fn check_owner(&self, owner: &Resources) -> Result<(), EffectError> {
        match self {
            Self::Texture(it) if !it.block().owner.is(owner) => Err(EffectError::ForeignTexture),
            Self::Buffer(it) if !it.block().owner.is(owner) => Err(EffectError::ForeignBuffer),
            _ => Ok(()),
        }
    }
}

impl Resources {
    /// Passes unless floats would have to be filtered and cannot be. Integers and depths never are.
    pub(crate) fn check_filter(&self, format: TextureFormat, sampler: Sampler) -> Result<()> {
        let is_wanted = [sampler.magnify, sampler.minify, sampler.mipmap].contains(&Filter::Linear)
            && format.scalar() == Scalar::Float
            && !format.is_depth();
        self.gpu().require(!is_wanted || self.gpu().format(format).filtered, || {
            format!("linear filtering of the format {format:?}; use `Filter::Nearest`")
        })
    }
}
