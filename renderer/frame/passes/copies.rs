//! The calls that copy on the GPU. Each has its place among the passes as a dispatch has.

use std::ops::RangeBounds;

use super::{Frame, Work};
use crate::renderer::data::{TextureKind, TextureShape};
use crate::renderer::error::{DrawError, TextureError};
use crate::renderer::math::{Filter, Region};
use crate::renderer::resources::{Buffer, Texture, check_alignment};
use crate::renderer::shader::Scalar;

fn require(holds: bool, rule: &'static str) -> Result<(), DrawError> {
    holds.then_some(()).ok_or(DrawError::Copy(rule))
}

impl Frame {
    /// Copies the texels of a region, or of a whole [`Size`](crate::Size), into a target, with their corner `at` that
    /// pixel. The two have one format, sRGB or not, and as many layers, all of which are copied. For one
    /// [level](Texture::level) or [layer](Texture::layer), pass that.
    ///
    /// It has its place among the passes as a [dispatch](Self::dispatch) has.
    #[track_caller]
    pub fn copy_texture(
        &mut self,
        from: &Texture,
        region: impl Into<Region>,
        to: &Texture,
        at: [i32; 2],
    ) {
        let region = region.into();
        let work =
            self.texture_copy((from, region), (to, Region { x: at[0], y: at[1], ..region }), None);
        self.add_pass(work, || [from.label(), to.label()]);
    }

    /// The same, but stretches one region over another, and converts the format. Colours are filtered in
    /// linear light. Depths cannot be blitted.
    #[track_caller]
    pub fn blit(
        &mut self,
        from: &Texture,
        region: impl Into<Region>,
        to: &Texture,
        to_region: impl Into<Region>,
        filter: Filter,
    ) {
        let work = self.texture_copy((from, region.into()), (to, to_region.into()), Some(filter));
        self.add_pass(work, || [from.label(), to.label()]);
    }

    /// Fills a target's [further levels](crate::TextureData::target_levels) from its largest. One with
    /// [`mipmaps`](crate::TextureData::mipmaps) has that done after each pass that writes it.
    #[track_caller]
    pub fn generate_mipmaps(&mut self, target: &Texture) {
        let checked = self.check_destination(target).and_then(|()| {
            let shape = TextureShape { stored_levels: 1, mipmaps: true, ..target.shape() };
            require(target.levels() > 1, "the target has only one level")?;
            require(shape.format.scalar() == Scalar::Float, "integers cannot be averaged")?;
            let checked = self.resources.gpu().check_texture(&shape);
            checked.map_err(|error| DrawError::Unsupported(error.into()))
        });
        self.add_pass(checked.map(|()| Work::GenerateMipmaps(target.clone())), || {
            [target.label(), None]
        });
    }

    /// Copies a range of bytes to `offset` in another buffer, or in the same one if the two do not overlap.
    #[track_caller]
    pub fn copy_buffer(
        &mut self,
        from: &Buffer,
        range: impl RangeBounds<usize>,
        to: &Buffer,
        offset: usize,
    ) {
        let work = self.check_buffer(from).and(self.check_buffer(to)).and_then(|()| {
            let range = from.resolve("the copy", range)?;
            to.check_range("the copy", offset as u64, range.len() as u64)?;
            let is_apart = from != to || range.end <= offset || offset + range.len() <= range.start;
            require(is_apart, "its two ranges overlap")?;
            Ok(Work::CopyBuffer { from: (from.clone(), range), to: (to.clone(), offset) })
        });
        self.add_pass(work, || [from.label(), to.label()]);
    }

    /// Fills a range of bytes, whose ends are multiples of 4, with one `u32`, as to zero a counter.
    #[track_caller]
    pub fn fill_buffer(&mut self, buffer: &Buffer, range: impl RangeBounds<usize>, value: u32) {
        let work = self.check_buffer(buffer).and_then(|()| {
            let range = buffer.resolve("the fill", range)?;
            check_alignment("the start of a fill", range.start, 4)?;
            check_alignment("the end of a fill", range.end, 4)?;
            Ok(Work::FillBuffer { to: (buffer.clone(), range), value })
        });
        self.add_pass(work, || [buffer.label(), None]);
    }

    fn check_destination(&self, to: &Texture) -> Result<(), DrawError> {
        if !to.block().owner.is(&self.resources) {
            return Err(DrawError::ForeignHandle("texture"));
        }
        to.shape().is_target.then_some(()).ok_or(TextureError::NotTarget.into())
    }

    fn texture_copy(
        &self,
        (from, region): (&Texture, Region),
        (to, to_region): (&Texture, Region),
        filter: Option<Filter>,
    ) -> Result<Work, DrawError> {
        self.check_destination(to)?;
        if !from.block().owner.is(&self.resources) {
            return Err(DrawError::ForeignHandle("texture"));
        }
        let (source, target) = (from.shape(), to.shape());
        source.check_region(0, region)?;
        target.check_region(0, to_region)?;
        require(target.samples == 1, "only draws can write a target with several samples")?;
        require(!from.overlaps(to), "it reads what it writes; use two levels, layers or textures")?;
        let is_3d = |it: TextureShape| matches!(it.kind, TextureKind::D3(_));
        require(is_3d(source) == is_3d(target), "only one of the two is 3D")?;
        require(source.layers() == target.layers(), "the two differ in their number of layers")?;
        let formats = [source.format, target.format];
        if let Some(filter) = filter {
            require(!formats.iter().any(|it| it.is_depth()), "depths cannot be blitted")?;
            require(formats[0].scalar() == formats[1].scalar(), "it cannot convert integers")?;
            let is_float = formats[0].scalar() == Scalar::Float;
            require(is_float || filter == Filter::Nearest, "integers need `Filter::Nearest`")?;
            let checked =
                self.resources.check_filter(formats[0], from.block().sampler.filter(filter));
            checked.map_err(|error| DrawError::Unsupported(error.into()))?;
        } else {
            let [first, second] = formats.map(|it| it.with_srgb(false));
            require(first == second, "the two differ in format; `Frame::blit` converts")?;
        }
        Ok(Work::CopyTexture { from: (from.clone(), region), to: (to.clone(), to_region), filter })
    }
}
