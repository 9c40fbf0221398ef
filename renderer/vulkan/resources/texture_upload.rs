//! Fills a texture a few rows at a time, from its smallest level to its largest, and then generates its mipmaps.
//!
//! A large level goes through the transfer queue, if there is one and no frame is waiting for it. That queue
//! then hands the level over, once its fence has signalled.

use std::borrow::Cow;

use super::{GpuTexture, LevelOwner, depths_as_stored, planes};
use crate::renderer::data::{TextureData, TextureFormat, TextureKind, TextureShape};
use crate::renderer::error::Result;
use crate::renderer::math::{Region, Size};
use crate::renderer::plan::Access;
use crate::renderer::vulkan::device::{Allowance, Image, ImageSpec, Progress, Uploader, Uploaders};

/// For a smaller level, the hand-over would cost more than the copy.
const TRANSFER_FROM_BYTES: usize = 256 << 10;
/// The longest side of what shows of a progressive texture whose mipmaps are yet to be generated.
const PREVIEW_SIDE: u32 = 64;

impl GpuTexture {
    /// Goes on from `done`, of its [upload bytes](TextureData::upload_bytes). After a failure the image's layout is unknown.
    pub fn fill(
        &mut self,
        data: &TextureData,
        (done, allowance): (usize, Allowance),
        uploaders: &mut Uploaders,
    ) -> Result<Progress> {
        let (shape, all) = (self.shape, data.upload_bytes());
        if let LevelOwner::Released(level, submission) = self.owner {
            if !uploaders.acquire(self.image.as_ref().levels(level, 1), submission, allowance)? {
                return Ok(Progress::BLOCKED);
            }
            self.owner = LevelOwner::Graphics;
            self.show_from(level, data, uploaders.graphics)?;
        }
        if done == 0
            && all > 0
            && data.is_progressive
            && shape.generates_mipmaps()
            && self.partial.is_none()
        {
            self.make_preview(data, uploaders.graphics)?;
        }
        let bytes = match done.checked_sub(shape.bytes()) {
            _ if done == all => 0,
            None => self.copy_rows(data, (done, allowance), uploaders)?,
            Some(done) => self.generate_rows(done, allowance, uploaders.graphics)?,
        };
        let is_finished = done + bytes == all && self.owner == LevelOwner::Graphics;
        if is_finished {
            self.is_filled = true;
            self.set_partial(None, uploaders.graphics);
            if let Some(copy) = &self.data_copy {
                uploaders.graphics.commands()?.copy_to_new(self.image.as_ref(), copy.as_ref());
            }
        }
        Ok(Progress { bytes, is_finished })
    }

    /// Returns their bytes. They are of one layer and one aspect.
    fn copy_rows(
        &mut self,
        data: &TextureData,
        (done, allowance): (usize, Allowance),
        uploaders: &mut Uploaders,
    ) -> Result<usize> {
        let (shape, left) = (self.shape, self.shape.bytes() - done);
        let level =
            (0..shape.stored_levels).find(|&it| left <= shape.level_start(it + 1)).unwrap_or(0);
        let (own, image) = (shape.level(level), self.image.as_ref().levels(level, 1));
        let in_level = shape.level_start(level + 1) - left;
        let (mut offset, mut aspects) = (in_level, planes(image, shape.format));
        let (plane, format, layer_bytes) = loop {
            let (plane, format) =
                aspects.next().expect("the level's bytes are those of its aspects");
            let layer_bytes = format.bytes_for(own.size);
            match offset.checked_sub(layer_bytes * own.layers() as usize) {
                Some(rest) => offset = rest,
                None => break (plane, format, layer_bytes),
            }
        };
        let rows = Rows::of(own.size.into(), format);

        let suits_transfer =
            own.top_bytes() >= TRANSFER_FROM_BYTES && !shape.is_target && image.depth.is_none();
        let on_transfer = match in_level {
            0 => {
                suits_transfer
                    && matches!(allowance, Allowance::UpTo(_))
                    && uploaders.open_transfer(rows.bytes)
            }
            _ => self.owner == LevelOwner::Transfer,
        };
        let uploader = uploaders.get(on_transfer);
        let unit = rows.bytes * uploader.row_granularity as usize;
        let bytes = uploader.allowed(allowance, unit)?.min(layer_bytes - offset % layer_bytes);
        if bytes == 0 {
            return Ok(0);
        } else if in_level == 0 {
            uploader.commands()?.transition(image, Access::New, Access::CopyDestination);
            self.owner = if on_transfer { LevelOwner::Transfer } else { LevelOwner::Graphics };
        }

        let start = shape.level_start(level) + in_level;
        // Blocks cannot be cleared.
        let texels =
            data.bytes().get(start..start + bytes).map_or_else(|| vec![0; bytes].into(), Cow::from);
        let texels = depths_as_stored(self.image.spec.format, format, &texels);
        let (layer, region) =
            ((offset / layer_bytes) as u32, rows.region(offset % layer_bytes, bytes));
        uploader.write_texels((plane, layer), (region, format), &texels)?;

        if in_level + bytes == own.top_bytes() && on_transfer {
            self.owner = LevelOwner::Released(level, uploaders.release(image)?);
        } else if in_level + bytes == own.top_bytes() {
            uploader.commands()?.transition(image, Access::CopyDestination, Access::Sampled);
            self.show_from(level, data, uploader)?;
        }
        Ok(bytes)
    }

    /// Generates the mipmaps of some rows of the largest level, and returns their bytes.
    fn generate_rows(
        &self,
        done: usize,
        allowance: Allowance,
        uploader: &mut Uploader,
    ) -> Result<usize> {
        let (image, TextureShape { size, format, .. }) = (self.image.as_ref(), self.shape);
        let (rows, layer_bytes) = (Rows::of(size.into(), format), format.bytes_for(size));
        let bytes = uploader.allowed(allowance, rows.bytes)?.min(layer_bytes - done % layer_bytes);
        if bytes > 0 {
            let commands = uploader.commands()?;
            if done == 0 {
                commands.transition(
                    image.levels(1, image.range.level_count - 1),
                    Access::New,
                    Access::Sampled,
                );
            }
            let layer = (done / layer_bytes) as u32;
            commands.transition(image.layer(layer), Access::Sampled, Access::CopyDestination);
            commands.update_mipmaps(image, (layer, rows.region(done % layer_bytes, bytes)));
            commands.transition(image.layer(layer), Access::CopyDestination, Access::Sampled);
        }
        Ok(bytes)
    }

    /// Lets frames sample a progressive texture from this level down.
    fn show_from(&mut self, level: u32, data: &TextureData, uploader: &mut Uploader) -> Result<()> {
        if data.is_progressive && level > 0 {
            let TextureShape { size, kind, .. } = self.shape.level(level);
            let spec =
                ImageSpec { size, kind, levels: self.shape.levels() - level, ..self.image.spec };
            self.set_partial(Some(self.image.part(spec, [level, 0])?), uploader);
        }
        Ok(())
    }

    /// It takes one texel for each of its own, so that it costs the same for any texture.
    fn make_preview(&mut self, data: &TextureData, uploader: &mut Uploader) -> Result<()> {
        let TextureShape { size, format, kind: TextureKind::D2, .. } = self.shape else {
            return Ok(());
        };
        let level = size.width.max(size.height).ilog2().saturating_sub(PREVIEW_SIDE.ilog2());
        let (small, texel) = (self.shape.level(level).size, format.block_bytes());
        let center =
            |at: u32, small: u32, large: u32| ((2 * at + 1) * large / (2 * small)) as usize;
        let mut texels = Vec::with_capacity(format.bytes_for(small));
        for (x, y) in (0..small.height).flat_map(|y| (0..small.width).map(move |x| (x, y))) {
            let (x, y) = (center(x, small.width, size.width), center(y, small.height, size.height));
            texels
                .extend_from_slice(&data.bytes()[(y * size.width as usize + x) * texel..][..texel]);
        }
        let spec =
            ImageSpec { size: small, levels: self.shape.levels() - level, ..self.image.spec };
        // With no room for one, the first frame that samples the texture waits for all of it.
        let Ok(preview) = Image::new(&uploader.device, spec) else { return Ok(()) };
        let image = preview.as_ref();
        self.set_partial(Some(preview), uploader);
        uploader.commands()?.transition(image, Access::New, Access::CopyDestination);
        uploader.write_texels((image, 0), (small.into(), format), &texels)?;
        let commands = uploader.commands()?;
        commands.generate_mipmaps(image);
        commands.transition(image, Access::CopyDestination, Access::Sampled);
        Ok(())
    }

    /// Goes on with a write from its byte `done`, and returns how many more have gone. The barrier makes the copy wait for frames
    /// that are still sampling the old texels.
    pub fn write(
        &self,
        ([level, layer], region, texels): ([u32; 2], Region, &[u8]),
        (done, allowance): (usize, Allowance),
        uploader: &mut Uploader,
    ) -> Result<usize> {
        let (format, rows) = (self.shape.format, Rows::of(region, self.shape.format));
        let bytes = uploader.allowed(allowance, rows.bytes)?.min(texels.len() - done);
        let (region, texels) = (rows.region(done, bytes), &texels[done..][..bytes]);
        let images = [&self.image].into_iter().chain(&self.data_copy).filter(|_| bytes > 0);
        for image in images.map(Image::as_ref) {
            uploader.commands()?.transition(
                image.layer(layer),
                Access::Sampled,
                Access::CopyDestination,
            );
            uploader.write_texels((image.levels(level, 1), layer), (region, format), texels)?;
            let commands = uploader.commands()?;
            if self.shape.generates_mipmaps() {
                commands.update_mipmaps(image, (layer, region));
            }
            commands.transition(image.layer(layer), Access::CopyDestination, Access::Sampled);
        }
        Ok(bytes)
    }
}

/// The rows of blocks of a region.
struct Rows {
    region: Region,
    /// Those of one row, and its height.
    bytes: usize,
    height: u32,
}

impl Rows {
    fn of(region: Region, format: TextureFormat) -> Self {
        Self {
            region,
            bytes: format.bytes_for(Size::new(region.width, 1)),
            height: format.block_size().height,
        }
    }

    /// That of so many bytes from `start`, which are whole rows.
    fn region(&self, start: usize, bytes: usize) -> Region {
        let [above, height] = [start, bytes].map(|it| (it / self.bytes) as u32 * self.height);
        Region {
            y: self.region.y + above as i32,
            height: height.min(self.region.height - above),
            ..self.region
        }
    }
}
