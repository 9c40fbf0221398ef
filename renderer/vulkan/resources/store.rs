//! Brings the GPU's copies of resources up to date with the change log.

use std::sync::Arc;

use super::{
    Effects, Formats, GpuBuffer, GpuPool, GpuTexture, LevelOwner, Pipelines, Samplers,
    SceneBuffers, TextureAccess, TextureTable,
};
use crate::renderer::data::{
    Config, MAPS, MaterialShading, TextureData, TextureFormat, TextureKind, TextureShape,
};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{Snapshot, SpriteMaterial};
use crate::renderer::math::{Sampler, Size};
use crate::renderer::plan::{PassInputs, Plan, Step};
use crate::renderer::records::{Records, SlotBinding};
use crate::renderer::resources::{BySlot, Change, EffectSource, ResourceKind, Source};
use crate::renderer::shader::{FIRST_IMAGE_SLOT, built_in_shader};
use crate::renderer::util::footprint;
use crate::renderer::vulkan::device::{Allowance, Device, Progress, Uploader, Uploaders};

/// One that could not be made is missing here, or has a record that draws nothing.
pub(crate) struct GpuResources {
    pub pool: GpuPool,
    pub scenes: SceneBuffers,
    pub textures: BySlot<GpuTexture>,
    pub buffers: BySlot<GpuBuffer>,
    /// For the slots that a material or a view's lighting leaves empty: a 2D texture, an array and a cube. Each is made when
    /// an effect may first need it.
    pub white: [Option<GpuTexture>; 3],
    pub samplers: Samplers,
    pub texture_table: TextureTable,
    /// For the frame being drawn: see [`Records`].
    sprite_entries: Vec<Option<[u16; 2]>>,
    pub effects: Effects,
}
footprint!(GpuResources: pool, scenes, textures.0, buffers.0, texture_table, sprite_entries, effects);

impl GpuResources {
    pub fn new(config: &Config, pipelines: Pipelines) -> Self {
        let (scenes, textures, buffers, white, samplers, texture_table, sprite_entries) =
            Default::default();
        Self {
            pool: GpuPool::new(config.pool),
            scenes,
            textures,
            buffers,
            white,
            samplers,
            texture_table,
            sprite_entries,
            effects: Effects::new(pipelines, config.when_not_ready),
        }
    }

    /// `window` is the kind of target that most effects are first drawn into.
    pub fn apply(
        &mut self,
        change: &Change,
        constants: &[u8],
        window: Formats,
        Uploaders { graphics: uploader, transfer }: Uploaders,
    ) -> Result<()> {
        match *change {
            Change::Set { slot, ref source } => match source {
                Source::Effect(source) => self.set_effect(slot, source, window, uploader)?,
                Source::Texture(data) => {
                    GpuTexture::create((&mut self.textures, slot), data, uploader)?
                }
                Source::Buffer(data) => {
                    GpuBuffer::create(self.buffers.entry(slot), data, uploader)?
                }
                Source::Mesh(data) => self.pool.create(slot, data, uploader)?,
                Source::Scene(source) => self.scenes.create(slot, source, uploader)?,
            },
            Change::Drop((kind, slot)) => match kind {
                ResourceKind::Effect => self.effects.remove(slot, uploader),
                ResourceKind::Texture => {
                    let texture = self.textures.entry(slot).take();
                    texture.iter().for_each(|it| self.texture_table.remove(it));
                    let is_on_transfer =
                        texture.as_ref().is_some_and(|it| it.owner != LevelOwner::Graphics);
                    transfer
                        .as_mut()
                        .filter(|_| is_on_transfer)
                        .unwrap_or(uploader)
                        .retire(texture);
                }
                ResourceKind::Buffer => uploader.retire(self.buffers.entry(slot).take()),
                ResourceKind::Mesh => self.pool.remove(slot, uploader),
                ResourceKind::Scene => self.scenes.remove(slot, uploader),
            },
            Change::ReplaceMeshes(ref meshes) => self.pool.replace(meshes, uploader)?,
            Change::SetConstants { slot, ref bytes } => {
                self.effects.set_constants(slot, &constants[bytes.clone()])
            }
            Change::PrepareEffect { slot, target } => {
                self.effects.prepare(slot, Formats::of(&uploader.device.adapter, target))?
            }
            Change::WriteTexture { .. } | Change::LoadBuffer { .. } => {
                self.write(change, (0, Allowance::Forced), uploader).map_err(Error::fatal)?;
            }
            Change::WriteBuffer { slot, offset, ref bytes } => {
                if let Some(buffer) = self.buffers.get(slot) {
                    buffer
                        .write(offset, &constants[bytes.clone()], uploader)
                        .map_err(Error::fatal)?;
                }
            }
            Change::EditScene { .. } | Change::Trim { .. } | Change::Checkpoint(_) => {}
        }
        Ok(())
    }

    /// Goes on filling a resource from its source, of whose [bytes](Source::upload_bytes) so many are done.
    pub fn fill(
        &mut self,
        (slot, source): (u32, &Source),
        step @ (done, allowance): (usize, Allowance),
        mut uploaders: Uploaders,
    ) -> Result<Progress> {
        if let Source::Texture(data) = source {
            let Some(texture) = self.textures.get_mut(slot) else {
                return Ok(Progress::NOTHING_LEFT);
            };
            let (serial, progress) = (texture.serial, texture.fill(data, step, &mut uploaders)?);
            if texture.serial != serial {
                self.texture_table.follow(texture);
            }
            return Ok(progress);
        }
        let (uploader, left) = (uploaders.graphics, source.upload_bytes() - done);
        let bytes = uploader.allowed(allowance, 16)?.min(left);
        let part = done..done + bytes;
        match source {
            _ if bytes == 0 => {}
            Source::Mesh(data) => self.pool.fill((slot, data), part, uploader)?,
            Source::Buffer(data) => self
                .buffers
                .get(slot)
                .map_or(Ok(()), |it| it.write(done, &data.bytes[part], uploader))?,
            Source::Scene(data) => {
                self.scenes.write_sprites(slot, done, &data.sprites[part], uploader)?
            }
            Source::Effect(_) | Source::Texture(_) => {}
        }
        Ok(Progress { bytes, is_finished: bytes == left })
    }

    /// The same for a change that [holds its own bytes](Change::own_write).
    pub fn write(
        &mut self,
        change: &Change,
        step @ (done, allowance): (usize, Allowance),
        uploader: &mut Uploader,
    ) -> Result<Progress> {
        let left = change.own_write().map_or(0, |it| it.1) - done;
        let bytes = match *change {
            Change::WriteTexture { slot, image, region, ref texels } => self
                .textures
                .get(slot)
                .map_or(Ok(left), |it| it.write((image, region, texels), step, uploader))?,
            Change::LoadBuffer { slot, offset, ref bytes } => {
                let part = &bytes[done..][..uploader.allowed(allowance, 16)?.min(left)];
                let buffer = self.buffers.get(slot).filter(|_| !part.is_empty());
                buffer.map_or(Ok(()), |it| it.write(offset + done, part, uploader))?;
                part.len()
            }
            _ => 0,
        };
        Ok(Progress { bytes, is_finished: bytes == left })
    }

    fn set_effect(
        &mut self,
        slot: u32,
        source: &EffectSource,
        window: Formats,
        uploader: &mut Uploader,
    ) -> Result<()> {
        let depth = Formats::of(
            &uploader.device.adapter,
            TextureShape::plain(Size::default(), TextureFormat::Depth),
        );
        let formats = match &*source.pipeline {
            it if it.is_compute => Formats::COMPUTE,
            it if it.outputs_to(0).next().is_some() || it.state.stencil.is_some() => window,
            _ => depth,
        };
        let prepared = self.prepare_textures(source, uploader);
        let access =
            prepared.as_ref().ok().and_then(|()| self.table_access(source, &uploader.device));
        self.effects.set(
            (slot, source),
            (formats, access.unwrap_or(TextureAccess::Slots)),
            uploader,
        )?;
        prepared
    }

    /// How an effect can use the texture table, if it can.
    fn table_access(
        &mut self,
        source: &EffectSource,
        device: &Arc<Device>,
    ) -> Option<TextureAccess> {
        let pipeline = Some(&source.pipeline).filter(|_| device.adapter.table_capacity > 0)?;
        if pipeline.material != Some(MaterialShading::Basic) {
            let is_built_in =
                pipeline.draws_sprites && pipeline.fragment == built_in_shader!("sprite.frag");
            return is_built_in.then_some(TextureAccess::Either);
        }
        let mut entries = [0; MAPS];
        for &SlotBinding { used, resource, sampler, as_data } in &source.bindings.slots {
            // A posed one has a buffer too, which only slots can hold.
            *entries.get_mut(used.slot as usize)? =
                self.table_entry(resource, (sampler, as_data), device)?;
        }
        Some(TextureAccess::Table(entries))
    }

    fn table_entry(
        &mut self,
        slot: Option<u32>,
        read: (Sampler, bool),
        device: &Arc<Device>,
    ) -> Option<u16> {
        let texture = slot.map_or(self.white[0].as_mut(), |slot| self.textures.get_mut(slot))?;
        self.texture_table.entry(texture, read, (device, &mut self.samplers))
    }

    pub fn trim(&mut self) {
        self.sprite_entries = Vec::new();
    }

    /// Puts the textures of a frame's sprites in the table, as far as they can go there.
    pub fn enter_sprites(&mut self, materials: &[SpriteMaterial], device: &Arc<Device>) {
        self.sprite_entries.clear();
        for material in materials.iter().filter(|_| device.adapter.table_capacity > 0) {
            // A sprite's texels are fetched, so any sampler will do.
            let mut entry = |which: usize| match &material.textures[which] {
                Some(it) => self.table_entry(Some(it.slot()), (Sampler::default(), false), device),
                None => Some(0),
            };
            let entries = material.effect.is_none().then(|| Some([entry(0)?, entry(1)?]));
            self.sprite_entries.push(entries.flatten());
        }
    }

    fn prepare_textures(&mut self, source: &EffectSource, uploader: &mut Uploader) -> Result<()> {
        if source.pipeline.samples_lighting(0) {
            self.prepare_lighting(uploader)?;
        }
        for binding in &source.bindings.slots {
            match binding.resource {
                None if binding.used.slot < FIRST_IMAGE_SLOT => self.prepare_white(0, uploader)?,
                Some(slot) if binding.as_data => {
                    self.textures.get_mut(slot).map_or(Ok(()), |it| it.add_data_copy(uploader))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Makes what stands in for the textures that a view's lighting lacks.
    pub fn prepare_lighting(&mut self, uploader: &mut Uploader) -> Result<()> {
        (0..self.white.len()).try_for_each(|it| self.prepare_white(it, uploader))
    }

    fn prepare_white(&mut self, which: usize, uploader: &mut Uploader) -> Result<()> {
        if self.white[which].is_none() {
            let (kind, layers) =
                [(TextureKind::D2, 1), (TextureKind::D2Array(1), 1), (TextureKind::Cube, 6)][which];
            let white =
                TextureData::of_kind(kind, [1, 1], TextureFormat::Rgba8, vec![255; 4 * layers])?;
            let new =
                self.white[which].insert(GpuTexture::new(&uploader.device, &white, u32::MAX)?);
            let uploaders = &mut Uploaders { graphics: uploader, transfer: &mut None };
            let mut done = 0;
            while let Progress { bytes, is_finished: false } =
                new.fill(&white, (done, Allowance::Forced), uploaders).map_err(Error::fatal)?
            {
                done += bytes;
            }
        }
        Ok(())
    }

    pub fn with_pass_inputs<T>(
        &self,
        (snapshot, plan): (&Snapshot, &Plan),
        is_bound: &dyn Fn(Step) -> bool,
        work: impl FnOnce(PassInputs) -> T,
    ) -> T {
        let Effects { bindings, records: effects, has_storage, .. } = &self.effects;
        let texture = &|slot| self.textures.get(slot).map(|it| (it.shape, it.place));
        let has_storage = *has_storage;
        work(PassInputs { snapshot, plan, bindings, effects, texture, is_bound, has_storage })
    }

    pub fn records(&self) -> Records<'_> {
        let (meshes, extents, effects) =
            (&self.pool.records, &self.pool.extents, &self.effects.records);
        Records {
            meshes,
            extents,
            effects,
            sprite_entries: &self.sprite_entries,
            levels: &self.pool.levels,
        }
    }
}
