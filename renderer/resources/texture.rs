//! Textures: making one, taking a level or a layer of it, and writing to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::{Change, Resources, Source, handle};
use crate::renderer::data::{Subresource, TextureData, TextureFormat, TextureKind, TextureShape};
use crate::renderer::error::{Error, Result, TextureError};
use crate::renderer::math::{Region, Sampler, Size};
use crate::renderer::util::measured;

/// Texels that effects sample, or a target that views draw into. Make one with
/// [`Resources::texture`].
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is. An effect keeps its textures alive.
#[derive(Clone)]
pub struct Texture {
    block: Arc<TextureBlock>,
}
handle!(Texture, TextureBlock);
measured!(Texture: block);

pub(crate) struct TextureBlock {
    pub owner: Resources,
    pub slot: u32,
    /// As the GPU holds it.
    pub shape: TextureShape,
    /// The format that its texels are given in.
    given_format: TextureFormat,
    /// For sprites, and for effects that name no other.
    pub sampler: Sampler,
    pub place: Subresource,
    /// The whole, if it is a level or a layer.
    root: Option<Texture>,
    /// The number of the device on which a view last drew into it, or 0.
    drawn_on: AtomicU32,
}
measured!(TextureBlock: owner, slot, shape, given_format, sampler, place, root, drawn_on);

impl Resources {
    /// Makes a texture from [`TextureData`] or an [`Image`](crate::Image).
    pub fn texture(&self, data: impl Into<TextureData>) -> Result<Texture> {
        let (data, gpu) = (data.into(), self.gpu());
        let (given_format, sampler) = (data.format(), data.sampler);
        let format = given_format.stored_as(gpu.format(given_format).sampled);
        let shape = TextureShape { format, ..data.shape };
        (data.shape.check(gpu.max_texture_size).and_then(|()| gpu.check_texture(&shape)))
            .map_err(|error| error.about(data.label.clone()))?;
        given_format.warn_if_decoded(format, &gpu.name);
        let slot =
            self.create::<TextureBlock>(Source::Texture(Arc::new(data.converted(format))))?;
        let (owner, place) = (self.clone(), Subresource::whole(slot));
        let block = TextureBlock {
            owner,
            slot,
            shape,
            given_format,
            sampler,
            place,
            root: None,
            drawn_on: 0.into(),
        };
        Ok(Texture { block: Arc::new(block) })
    }
}

impl Texture {
    /// The width and height.
    pub fn size(&self) -> Size {
        self.shape().size
    }

    /// What a texel is.
    pub fn format(&self) -> TextureFormat {
        self.block.given_format
    }

    /// How its layers are arranged.
    pub fn kind(&self) -> TextureKind {
        self.shape().kind
    }

    /// The layers of an array, the faces of cubes or the slices of a 3D texture, or else 1.
    pub fn layers(&self) -> u32 {
        self.shape().layers()
    }

    /// The number of mip levels.
    pub fn levels(&self) -> u32 {
        self.shape().levels()
    }

    /// One mip level, as a texture that shares this one's memory. It can be drawn into, sampled, copied, written and
    /// read like any other, and one pass may sample a level while it writes another. Make it once, and keep it.
    pub fn level(&self, level: u32) -> Result<Self> {
        let place = self.block.place;
        self.part(
            ("level", level, self.levels()),
            Subresource { level: place.level.or(Some(level as u8)), ..place },
        )
    }

    /// The same for one layer of an array or one face of a cube, with all its levels. It is a 2D texture.
    pub fn layer(&self, layer: u32) -> Result<Self> {
        if let TextureKind::D3(_) = self.kind() {
            let cause =
                TextureError::Impossible("a slice of a 3D texture cannot be taken by itself");
            return Err(Error::from(cause).about(self.label()));
        }
        let place = self.block.place;
        self.part(
            ("layer", layer, self.layers()),
            Subresource { layer: place.layer.or(Some(layer as u16)), ..place },
        )
    }

    fn part(
        &self,
        (what, number, count): (&'static str, u32, u32),
        place: Subresource,
    ) -> Result<Self> {
        let (root, TextureBlock { owner, given_format, sampler, .. }) = (self.root(), self.block());
        let refuse = |cause: TextureError| Err(Error::from(cause).about(self.label()));
        if number >= count {
            return refuse(TextureError::NoSuchPart { what, number, count });
        } else if root.shape().samples > 1 {
            return refuse(TextureError::Impossible("a target with several samples has no parts"));
        }
        let label = self.label().map(|it| format!("{it}, {what} {number}").into());
        let shape = root.shape().part(place);
        let blank = TextureData::unchecked(shape, Vec::new()).sampler(*sampler);
        let data = TextureData { label, part_of: Some(place), ..blank };
        let block = TextureBlock {
            slot: owner.create::<TextureBlock>(Source::Texture(Arc::new(data)))?,
            owner: owner.clone(),
            shape,
            given_format: *given_format,
            sampler: *sampler,
            place,
            root: Some(root.clone()),
            drawn_on: 0.into(),
        };
        Ok(Self { block: Arc::new(block) })
    }

    /// Replaces the texels of a region, or of a whole [`Size`], from the next frame submitted.
    pub fn write(&self, region: impl Into<Region>, texels: &[u8]) -> Result<()> {
        self.write_layer(0, region, texels)
    }

    /// The same, in one of its [layers](Self::layers).
    pub fn write_layer(&self, layer: u32, region: impl Into<Region>, texels: &[u8]) -> Result<()> {
        let (root, region, [level, first]) = (self.root(), region.into(), self.block.place.first());
        let (stored, format) = (self.shape().format, self.format());
        if level >= root.shape().stored_levels {
            let cause = TextureError::Impossible("a generated mipmap cannot be written");
            return Err(Error::from(cause).about(self.label()));
        }
        TextureShape { format, ..self.shape() }
            .check_write(layer, region, texels)
            .map_err(|error| error.about(self.label()))?;
        if texels.is_empty() {
            return Ok(());
        }
        let (image, texels) =
            ([level, first + layer], format.convert(stored, region.size(), texels).into());
        let write = Change::WriteTexture { slot: root.slot(), image, region, texels };
        let awaited = write.is_bulk().then(|| root.id());
        self.block.owner.change(write, awaited)
    }

    /// Whether its texels went with a [lost device](crate::Recovery), which leaves it transparent.
    /// Then [write](Self::write) each layer of each stored level whole. It is also true of one that there was no room
    /// for, which must be made anew.
    pub fn needs_data(&self) -> bool {
        self.block.owner.0.missing_data.lock().has(self.root().id())
    }

    /// Whether a frame that was submitted has had it, or a part of it, as a view's target. A [lost device](crate::Recovery) makes
    /// it false again. So it tells when a picture that is drawn once, such as a baked one, must be drawn.
    pub fn has_been_drawn(&self) -> bool {
        self.root().block.drawn_on.load(Relaxed) == self.block.owner.0.device_number.load(Relaxed)
    }

    pub(crate) fn note_drawn(&self) {
        self.root().block.drawn_on.store(self.block.owner.0.device_number.load(Relaxed), Relaxed);
    }

    pub(super) fn root(&self) -> &Self {
        self.block.root.as_ref().unwrap_or(self)
    }

    /// Whether the two share any texel. They belong to one renderer.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.block.place.overlaps(other.block.place)
    }

    pub(crate) fn shape(&self) -> TextureShape {
        self.block().shape
    }
}
