//! A sprite: a part of a texture, and how it sits on a position.

use std::sync::Arc;

use glam::{IVec2, Vec2, Vec2Swizzles};

use crate::renderer::data::{Palette, SpriteData, TextureData, TextureFormat};
use crate::renderer::error::{Error, Result, SpriteError};
use crate::renderer::math::{Region, Size};
use crate::renderer::resources::{Resources, Texture};

/// A picture to draw in 2D: a texture or a part of one. Cloning it copies no texels.
///
/// ```no_run
/// # use twinframe::prelude::*;
/// # fn draw(frame: &mut Frame, ship: &Sprite) {
/// frame.draw_sprite(ship.at([100.0, 50.0]).centered().rotated(0.5).layer(1));
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Sprite {
    pub(crate) texture: Texture,
    pub(crate) mask: Option<Mask>,
    /// X, Y, width and height, as it lies in the texture.
    pub(crate) source: [u16; 4],
    /// Whether it lies there turned a quarter clockwise.
    pub(crate) is_turned: bool,
    /// Its size before any empty edges were trimmed.
    pub(crate) size: Size,
    /// Where the top left of what is left belongs within that, and how far it runs from there. A
    /// sprite that its atlas mirrors runs backwards, so that a draw has nothing more to decide.
    pub(crate) corner: Vec2,
    pub(crate) extent: Vec2,
    pub(crate) pivot: Vec2,
    pub(crate) offset: [i32; 2],
}

/// Indices that lie in their texture just where the sprite lies in its own.
#[derive(Clone, Debug)]
pub(crate) struct Mask {
    pub texture: Texture,
    pub palette: Arc<Palette>,
}

impl Sprite {
    /// All of a texture. One of the format `R8` is white, with its texels as the alpha.
    pub fn new(texture: &Texture) -> Self {
        // So that its pipeline is built ahead of the first draw.
        texture.block().owner.sprite_effect();
        let size = texture.size();
        Self {
            texture: texture.clone(),
            mask: None,
            source: [0, 0, size.width as u16, size.height as u16],
            is_turned: false,
            size,
            corner: Vec2::ZERO,
            extent: size.to_vec2(),
            pivot: Vec2::ZERO,
            offset: [0; 2],
        }
    }

    /// Makes the textures for an [`Image`](crate::Image) or [`SpriteData`].
    pub fn upload(resources: &Resources, data: impl Into<SpriteData>) -> Result<Self> {
        let SpriteData { image, offset, mask, name, .. } = data.into();
        let size = image.size();
        let texture = |mut data: TextureData| {
            data.label = name.as_deref().map(Into::into);
            resources.texture(data.mipmaps(false))
        };
        let upload = || {
            let whole = Self::new(&texture(TextureData::from(image))?);
            let mask = mask.map(|mask| -> Result<_> {
                let indices = TextureData::new(size, TextureFormat::R8, mask.indices)?;
                Ok(Mask { texture: texture(indices)?, palette: mask.palette })
            });
            Ok(Self { mask: mask.transpose()?, offset, ..whole })
        };
        upload().map_err(|error| match (&name, &error) {
            (Some(name), Error::InvalidSize { .. }) => Error::file(name.as_ref(), error),
            _ => error,
        })
    }

    /// Reads an image file, with its [offset and mask](SpriteData::load) if it has them.
    #[cfg(feature = "files")]
    pub fn load(resources: &Resources, path: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::upload(resources, SpriteData::load(path)?)
    }

    /// A frame that was packed into this picture, as it was before it was trimmed or turned.
    #[cfg(feature = "atlases")]
    pub fn unpack(&self, frame: &crate::renderer::data::AtlasFrame) -> Result<Self> {
        let part = self.part(frame.region)?;
        let extent = if frame.rotated { part.extent.yx() } else { part.extent };
        let (flip, trim) = (glam::BVec2::from(frame.flip), IVec2::from(frame.trim).as_vec2());
        Ok(Self {
            is_turned: frame.rotated,
            size: frame.size,
            corner: Vec2::select(flip, frame.size.to_vec2() - trim, trim),
            extent: Vec2::select(flip, -extent, extent),
            pivot: frame.pivot.unwrap_or_default().into(),
            ..part
        })
    }

    /// The same with another [offset](Self::offset).
    #[must_use]
    pub fn with_offset(self, offset: [i32; 2]) -> Self {
        Self { offset, ..self }
    }

    /// The same with another palette for its mask, if it has one. With `None` it has no mask.
    #[must_use]
    pub fn with_palette(self, palette: Option<Arc<Palette>>) -> Self {
        Self {
            mask: self.mask.zip(palette).map(|(mask, palette)| Mask { palette, ..mask }),
            ..self
        }
    }

    /// A part of it, with the same offset and no pivot. The region is in texels, as the sprite is drawn.
    pub fn part(&self, region: impl Into<Region>) -> Result<Self> {
        let region = region.into();
        if region.intersection(self.size.into()) != region {
            return Err(Error::sprite(
                "a sprite",
                SpriteError::Outside { region, picture: self.size },
            ));
        }
        // The ends of what the texture holds, each brought within the region.
        let low = IVec2::new(region.x, region.y).as_vec2();
        let high = low + region.size().to_vec2();
        let [start, end] = [self.corner, self.corner + self.extent].map(|it| it.clamp(low, high));
        let (skipped, kept) = ((start - self.corner).abs(), (end - start).abs());
        let (skipped, kept) = match self.is_turned {
            _ if kept.min_element() == 0.0 => (Vec2::ZERO, Vec2::ZERO),
            true => (Vec2::new(self.extent.y.abs() - skipped.y - kept.y, skipped.x), kept.yx()),
            false => (skipped, kept),
        };
        let [x, y, ..] = self.source;
        Ok(Self {
            source: [x + skipped.x as u16, y + skipped.y as u16, kept.x as u16, kept.y as u16],
            size: region.size(),
            corner: start - low,
            extent: end - start,
            pivot: Vec2::ZERO,
            ..self.clone()
        })
    }

    /// Its width and height in texels, with any edges that an atlas trimmed.
    pub fn size(&self) -> Size {
        self.size
    }

    /// What is added to a draw's position to give its top left texel: `x_offs` and `y_offs`.
    pub fn offset(&self) -> [i32; 2] {
        self.offset
    }

    /// The [origin](crate::SpriteDraw::origin) of a draw that gives none, in texels from its top left. It
    /// is 0, 0 unless its atlas gives another.
    pub fn pivot(&self) -> [f32; 2] {
        self.pivot.into()
    }

    /// The texture that holds it.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// Its mask's own palette, if it has a mask.
    pub fn palette(&self) -> Option<&Palette> {
        self.mask.as_ref().map(|mask| &*mask.palette)
    }
}
