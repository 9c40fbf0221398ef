//! Effects: making one, and changing it. Frames that are submitted already keep what they had.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{
    Bindable, Buffer, Change, Edit, EffectData, EffectKind, EffectValue, Journal, MATERIAL_BYTES,
    Material, MeshFormat, Numbered, Resources, Texture, ViewInterface, handle,
};
use crate::renderer::data::{
    ALL_MAPS, Constants, Layers, MAPS, MaterialConstants, PipelineData, Subresource,
};
use crate::renderer::error::{DrawError, EffectError, Error, Result, TextureError};
use crate::renderer::records::Phase;
use crate::renderer::shader::{
    FIRST_BUFFER_SLOT, FIRST_VIEW_SLOT, Shader, SurfaceShader, built_in_shader,
};
use crate::renderer::util::measured;

/// How a mesh looks, or what a dispatch does: shaders, render state, constants, textures and buffers. Make one
/// with [`Resources::effect`].
///
/// It is shared and dropped just as a [`Mesh`](crate::Mesh) is.
#[derive(Clone)]
pub struct Effect {
    block: Arc<EffectBlock>,
}
handle!(Effect, EffectBlock);
measured!(Effect: block);

/// A frame's first draw of it reads all of this but `data`, so it takes no lock. Those fields come first, beside
/// the reference count.
#[repr(C)]
pub(crate) struct EffectBlock {
    pub owner: Resources,
    pub slot: u32,
    /// The store's number for `mesh_format`.
    pub format: u16,
    /// Of its `TF_PER_DRAW` inputs.
    pub value_bytes: u8,
    pub kind: EffectKind,
    /// Most effects never have any.
    needs: OnceLock<Box<ViewNeeds>>,
    pub mesh_format: Arc<MeshFormat>,
    pub(crate) data: Mutex<EffectData>,
}
measured!(EffectBlock: owner, slot, format, value_bytes, kind, needs, mesh_format, data);

/// What an effect asks of the views that it is drawn in.
struct ViewNeeds {
    /// For each slot of a texture or an image, 0 or the [code](target_code) of the target that is used there.
    targets: [AtomicU64; FIRST_BUFFER_SLOT as usize],
    /// Whether it does not [suit any view](PipelineData::suits_any_view).
    is_particular: AtomicBool,
    samples_its_image: AtomicBool,
    _memory: crate::renderer::resources::MemoryAccount,
}

impl Resources {
    /// Makes an effect from [`EffectData`] or a [`Material`], after checking that its shaders fit
    /// each other, its vertex type, its constants and its textures.
    #[track_caller]
    pub fn effect(&self, data: impl Into<EffectData>) -> Result<Effect> {
        let mut data = data.into();
        if data.has_bad_color {
            return Err(Error::skipped(DrawError::Color).about(data.label));
        }
        data.check(self).map_err(|error| error.about(data.label.clone()))?;
        data.share_pipeline(self);
        let PipelineData { layout, topology, .. } = *data.pipeline;
        let has_streams = data.pipeline.streams[0].is_some();
        let format = self.number_format(MeshFormat { layout, topology, has_streams });
        let block = EffectBlock {
            slot: self.create::<EffectBlock>(data.source())?,
            owner: self.clone(),
            format,
            value_bytes: data.pipeline.per_draw_bytes() as u8,
            kind: data.kind(),
            mesh_format: self.mesh_format(format),
            needs: OnceLock::new(),
            data: Mutex::new(data),
        };
        block.publish_needs(&block.data.lock());
        Ok(Effect { block: Arc::new(block) })
    }

    /// The slot of the built-in sprite effect, which is made when first asked for.
    pub(crate) fn sprite_effect(&self) -> u32 {
        *self.0.sprite_effect.get_or_init(|| {
            let mut data = EffectData::sprite(built_in_shader!("sprite.frag")).label("sprites");
            data.share_pipeline(self);
            self.create_built_in(data.source())
        })
    }
}

/// `for_depth` says whether the target is sampled even in a view with no colour.
fn target_code(Subresource { root, level, layer }: Subresource, for_depth: bool) -> u64 {
    let (level, layer) = (level.map_or(0, |it| it + 1), layer.map_or(0, |it| it + 1));
    u64::from(root + 1) << 32
        | u64::from(layer) << 16
        | u64::from(level) << 8
        | u64::from(for_depth)
}

fn target_of(code: u64) -> Option<(Subresource, bool)> {
    let (level, layer) = (((code >> 8) as u8).checked_sub(1), ((code >> 16) as u16).checked_sub(1));
    Some((Subresource { root: ((code >> 32) as u32).checked_sub(1)?, level, layer }, code & 1 == 1))
}

impl EffectBlock {
    fn publish_needs(&self, data: &EffectData) {
        let mut codes = [0; FIRST_BUFFER_SLOT as usize];
        for slot in data.pipeline.slot_uses().iter().map(|it| it.slot) {
            if let Some(target) = data.texture_in(slot).filter(|it| it.shape().is_target) {
                let for_depth = data.pipeline.samples_for_depth(slot);
                codes[slot as usize] = target_code(target.block().place, for_depth);
            }
        }
        let samples_its_image = data.samples_its_image();
        let is_particular = samples_its_image || !data.pipeline.suits_any_view();
        if self.needs.get().is_some() || is_particular || codes.iter().any(|&it| it != 0) {
            let needs = self.needs.get_or_init(|| {
                let (mut memory, (targets, is_particular, samples_its_image)) =
                    (self.owner.memory_account(), <_>::default());
                memory.set(size_of::<ViewNeeds>());
                Box::new(ViewNeeds { targets, is_particular, samples_its_image, _memory: memory })
            });
            needs.targets.iter().zip(codes).for_each(|(it, code)| it.store(code, Relaxed));
            needs.is_particular.store(is_particular, Relaxed);
            needs.samples_its_image.store(samples_its_image, Relaxed);
        }
    }
}

impl Effect {
    /// Replaces the constants with others of the same size. It is cheap enough for every frame.
    ///
    /// Each draw sees the value that was set before it. One that a frame sets only after the effect's
    /// draws serves them too, and so does one that another thread sets. Each value is a batch of its
    /// own, so for many that differ between draws, use [`Frame::draw_with`](crate::Frame::draw_with).
    /// A dispatch never sees what its own thread sets after it.
    pub fn set_constants(&self, constants: &(impl Constants + ?Sized)) -> Result<()> {
        let (data, new) = (&mut *self.block.data.lock(), constants.constant_bytes());
        let is_layered = data.material.is_some_and(|it| it.is_layered);
        let (had, given) =
            (if is_layered { 0 } else { data.constants.len() - data.block_start() }, new.len());
        if had != given {
            return Err(
                Error::from(EffectError::ConstantSize { had, given }).about(data.label.clone())
            );
        }
        let start = data.block_start();
        self.write_constants(data, (start, new), &[EffectValue::Constants])
    }

    /// Puts another texture in a slot, such as a target made anew after a resize.
    ///
    /// As with [constants](Self::set_constants), each draw sees the one that was set before it, and one that a frame
    /// sets only after the effect's draws serves them too, unless it is their own target. So to swap two
    /// textures, set each just before its draw.
    pub fn set_texture(&self, slot: u32, texture: &Texture) -> Result<()> {
        self.bind(Numbered::Texture, slot, Bindable::Texture(texture.clone()))
    }

    /// The same for a storage image. A draw or a dispatch that came before never sees it.
    pub fn set_image(&self, number: u32, image: &Texture) -> Result<()> {
        self.bind(Numbered::Image, number, Bindable::Texture(image.clone()))
    }

    /// The same for a buffer.
    pub fn set_buffer(&self, number: u32, buffer: &Buffer) -> Result<()> {
        self.bind(Numbered::Buffer, number, Bindable::Buffer(buffer.clone()))
    }

    fn bind(&self, kind: Numbered, number: u32, resource: Bindable) -> Result<()> {
        let slot = kind.place(number).map_err(|cause| Error::from(cause).about(self.label()))?;
        self.edit(&mut self.block.data.lock(), &[EffectValue::Slot(slot)], |data| {
            data.set_slot(slot, resource);
            Ok(())
        })
    }

    /// Changes the [`Material`] that it was made from. Unless a map or the blending changes, this is
    /// as cheap as [`set_constants`](Self::set_constants), and draws see it in the same way.
    ///
    /// ```
    /// # use twinframe::prelude::*;
    /// # fn hit(armour: &Effect) -> twinframe::Result<()> {
    /// armour.update_material(|material| material.color(Color::RED).roughness(0.2))
    /// # }
    /// ```
    #[track_caller]
    pub fn update_material(&self, update: impl FnOnce(Material) -> Material) -> Result<()> {
        let old = self.block.data.lock().material();
        let old = old.ok_or_else(|| Error::from(EffectError::NotMaterial).about(self.label()))?;
        let new = update(old.clone());
        if new.has_bad_color {
            return Err(Error::skipped(DrawError::Color).about(self.label()));
        }
        let values: [_; ALL_MAPS + 1] = std::array::from_fn(|n| match n {
            0 => EffectValue::Constants,
            n => EffectValue::Slot(n as u32 - 1),
        });
        let data = &mut *self.block.data.lock();
        let is_layered = data.takes_layers(&new);
        // The other slots are the user's own.
        let count = if is_layered || old.flags.is_layered { ALL_MAPS } else { MAPS };
        let values = &values[..=count];
        if (&new.textures, new.flags, is_layered)
            == (&old.textures, old.flags, old.flags.is_layered)
            && data.material == Some(old.flags)
        {
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            struct Both(MaterialConstants, Layers);
            let both = Both(new.surface, new.layers);
            let bytes = if is_layered { size_of::<Both>() } else { MATERIAL_BYTES };
            return self.write_constants(data, (0, &bytemuck::bytes_of(&both)[..bytes]), values);
        }
        self.edit(data, values, |data| {
            data.set_material(new);
            Ok(())
        })
    }

    /// Replaces the shaders. If they do not fit, the effect stays as it was.
    pub fn set_shaders(&self, vertex: Shader, fragment: Shader) -> Result<()> {
        self.replace_shaders(|data| {
            let mut data = data.fragment_shader(fragment);
            // A material's own is chosen for its fragment shader.
            if !(vertex.is_built_in() && data.pipeline.is_material()) {
                data.pipeline_mut().vertex = vertex;
            }
            data
        })
    }

    /// The same for a material's [surface shader](EffectData::surface_shader).
    pub fn set_surface_shader(&self, shader: &SurfaceShader) -> Result<()> {
        match self.pipeline().is_material() {
            true => self.replace_shaders(|data| data.surface_shader(shader)),
            false => Err(Error::from(EffectError::NotMaterial).about(self.label())),
        }
    }

    fn replace_shaders(&self, replace: impl FnOnce(EffectData) -> EffectData) -> Result<()> {
        self.edit(&mut self.block.data.lock(), &[], |data| {
            *data = replace(data.clone());
            match (self.value_bytes(), data.pipeline.per_draw_bytes()) {
                (had, new) if had != new => Err(EffectError::ValueSize { had, new }.into()),
                _ => Ok(()),
            }
        })
    }

    /// The same for a [compute effect](EffectData::compute).
    pub fn set_compute_shader(&self, shader: Shader) -> Result<()> {
        self.set_shaders(shader.clone(), shader)
    }

    /// Starts to build the pipeline for targets like this one, in format and samples. Those for the window, and for
    /// the targets that such effects have been drawn into, are started when the effect is made.
    pub fn prepare_for(&self, target: &Texture) -> Result<()> {
        if !target.shape().is_target {
            return Err(Error::from(TextureError::NotTarget).about(target.label()));
        }
        let (format, pipeline) = (target.shape().format, self.block.data.lock().pipeline.clone());
        let colors = [Some(format).filter(|it| !it.is_depth())];
        pipeline.check_targets(&colors, self.block.owner.gpu()).map_err(|cause| {
            Error::Interface { shader: pipeline.fragment.name().into(), cause, label: self.label() }
        })?;
        let prepare = Change::PrepareEffect { slot: self.slot(), target: target.shape() };
        self.block.owner.change(prepare, [self.id()])
    }

    #[cfg(feature = "glsl")]
    pub(crate) fn shaders(&self) -> [Shader; 2] {
        let PipelineData { vertex, fragment, .. } = &*self.block.data.lock().pipeline;
        [vertex.clone(), fragment.clone()]
    }

    /// In a view that draws colour, or only depth.
    pub(crate) fn samples(&self, target: &Texture, has_color: bool) -> bool {
        let codes = self.block.needs.get().into_iter().flat_map(|it| &it.targets);
        codes.filter_map(|it| target_of(it.load(Relaxed))).any(|(used, for_depth)| {
            (has_color || for_depth) && used.overlaps(target.block().place)
        })
    }

    /// It takes the effect's lock, unless both are of the usual kind. `has_stencil` is whether the view can have one.
    #[inline]
    pub(crate) fn check_view(
        &self,
        view: &ViewInterface,
        has_stencil: bool,
    ) -> Result<(), DrawError> {
        if view.is_usual() && !self.is_particular() {
            return Ok(());
        }
        if self.block.needs.get().is_some_and(|it| it.samples_its_image.load(Relaxed)) {
            return Err(DrawError::Call(
                "one of its effect's storage images is also sampled; give it two that do not overlap",
            ));
        }
        let pipeline = &self.block.data.lock().pipeline;
        if pipeline.state.stencil.is_some() && !has_stencil {
            return Err(DrawError::NoStencil);
        }
        pipeline.check_view(view).map_err(|cause| DrawError::Interface(cause.into()))
    }

    #[inline]
    pub(crate) fn is_particular(&self) -> bool {
        self.block.needs.get().is_some_and(|it| it.is_particular.load(Relaxed))
    }

    /// Whether its shaders write this buffer, as one of its own.
    pub(crate) fn writes(&self, buffer: &Buffer) -> bool {
        self.is_particular() && {
            let data = self.block.data.lock();
            let is_it =
                |slot| matches!(data.resource_in(slot), Some(Bindable::Buffer(it)) if it == buffer);
            data.pipeline.bindings().any(|it| it.kind.writes() && is_it(it.binding))
        }
    }

    pub(crate) fn pipeline(&self) -> Arc<PipelineData> {
        self.block.data.lock().pipeline.clone()
    }

    pub(crate) fn may_sample_targets(&self) -> bool {
        self.block.needs.get().is_some()
    }

    pub(crate) fn phase(&self) -> Phase {
        self.block.data.lock().pipeline.phase()
    }

    /// The bytes of its vertex shader's `TF_PER_DRAW` inputs.
    #[inline]
    pub fn value_bytes(&self) -> usize {
        self.block.value_bytes.into()
    }

    /// Replaces its constants from `start` on, as far as the new ones go. `values` go in the open frame's journal.
    fn write_constants(
        &self,
        data: &mut EffectData,
        (start, new): (usize, &[u8]),
        values: &[EffectValue],
    ) -> Result<()> {
        let range = start..start + new.len();
        if start == 0 && data.material_key(new) != data.material_key(&data.constants) {
            return self.edit(data, values, |data| {
                data.constants[range].copy_from_slice(new);
                data.follow_material();
                Ok(())
            });
        }
        let (slot, parts) =
            (self.slot(), [&data.constants[..start], new, &data.constants[range.end..]]);
        let write = |log: &mut Vec<u8>| parts.into_iter().for_each(|it| log.extend_from_slice(it));
        self.block.owner.change_written(write, |bytes| Change::SetConstants { slot, bytes })?;
        self.journal(values, data);
        data.constants[range].copy_from_slice(new);
        Ok(())
    }

    /// Changes a copy, and keeps it if it passes the checks.
    fn edit(
        &self,
        data: &mut EffectData,
        values: &[EffectValue],
        change: impl FnOnce(&mut EffectData) -> Result<()>,
    ) -> Result<()> {
        let (owner, mut new) = (&self.block.owner, data.clone());
        let checked = change(&mut new).and_then(|()| new.check(owner));
        checked.map_err(|error| error.about(data.label.clone()))?;
        new.share_pipeline(owner);
        let set = Change::Set { slot: self.slot(), source: new.source() };
        owner.change(set, (!Arc::ptr_eq(&new.pipeline, &data.pipeline)).then(|| self.id()))?;
        self.journal(values, data);
        // A material's constants say which maps it has.
        if new.constants != data.constants && matches!(values, [EffectValue::Slot(_)]) {
            self.journal(&[EffectValue::Constants], data);
        }
        let before = (data.pipeline.phase(), self.may_sample_targets());
        self.block.publish_needs(&new);
        if before != (new.pipeline.phase(), self.may_sample_targets()) {
            owner.0.effect_version.fetch_add(1, Relaxed);
        }
        *data = new;
        Ok(())
    }

    fn journal(&self, values: &[EffectValue], old: &EffectData) {
        Journal::with_open(&self.block.owner, |journal| {
            values.iter().for_each(|&it| journal.add((self.slot(), self.block.clone()), it, old));
        });
    }

    /// A copy with these edits undone. `spare`, a copy from an earlier frame, is used again if only its
    /// constants differ, so that a steady frame makes nothing.
    pub(crate) fn before<'a>(
        &self,
        (journal, edits): (&Journal, impl Iterator<Item = &'a Edit> + Clone),
        spare: Option<&Self>,
    ) -> Result<Self> {
        let now = &*self.block.data.lock();
        let undone = |value| edits.clone().find(|it| it.value == value);
        let resource = |n| {
            undone(EffectValue::Slot(n)).map_or(now.resource_in(n), |it| it.old_resource.as_ref())
        };
        let old_flags = undone(EffectValue::Constants).and_then(|it| it.old_flags);
        let flags = now.material.map(|it| old_flags.unwrap_or(it));
        let constants =
            undone(EffectValue::Constants).map_or(&*now.constants, |it| journal.constants(it));
        let spare = spare.filter(|spare| {
            let spare = spare.block.data.lock();
            (flags, constants.len()) == (now.material, now.constants.len())
                && spare.has_settings_of(now)
                && (0..FIRST_VIEW_SLOT).all(|n| spare.resource_in(n) == resource(n))
        });
        let copy = spare.cloned().map(Ok).unwrap_or_else(|| {
            let mut data = now.clone();
            (0..).zip(&mut data.slots).for_each(|(n, slot)| slot.resource = resource(n).cloned());
            (data.material, data.constants) = (flags, constants.into());
            data.follow_material();
            self.block.owner.effect(data)
        })?;
        copy.write_constants(&mut copy.block.data.lock(), (0, constants), &[])?;
        Ok(copy)
    }
}
