//! The description of an effect: its shaders, vertex type, render state, constants, textures and buffers.

use std::sync::Arc;

use super::{
    Bindable, BindableShape, Buffer, EffectInputs, EffectSlot, EffectSource, MaterialFlags,
    Numbered, Resources, Source, Texture,
};
use crate::renderer::data::{
    Blend, ColorVertex, Constants, PipelineData, PosedVertex, SlotUse, TextureFormat, TextureShape,
    Vertex, VertexLayout, VertexStream, WhenNotReady,
};
use crate::renderer::error::{EffectError, Label, Result, limits};
use crate::renderer::math::{Sampler, Size};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, SlotBinding, SpriteInstance};
use crate::renderer::shader::{Shader, SlotKind, built_in_shader};
use crate::renderer::util::measured;

/// What an [`Effect`](crate::Effect) is made from.
///
/// It starts opaque, testing and writing depth, and showing only the front of triangles.
///
/// ```
/// # use twinframe::{Blend, EffectData};
/// let glass = EffectData::vertex_color().blend(Blend::Alpha).two_sided(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EffectData {
    /// Its `depth_write` is right only once it is [shared](Self::share_pipeline).
    pub(crate) pipeline: Arc<PipelineData>,
    pub(crate) constants: Box<[u8]>,
    pub(crate) slots: Box<[EffectSlot]>,
    pub(super) depth_write: Option<bool>,
    pub(super) frustum_culling: bool,
    pub(super) when_not_ready: Option<WhenNotReady>,
    /// While it is a material. Its constants then start with that one's numbers.
    pub(crate) material: Option<MaterialFlags>,
    /// If not, a material's alpha decides.
    pub(super) names_blend: bool,
    /// Whether its material was given a colour that is none. Making the effect reports it.
    pub(crate) has_bad_color: bool,
    /// A number that was given and is past its limit. Making the effect reports it.
    pub(super) bad_slot: Option<(Numbered, u32)>,
    pub(crate) label: Label,
}
measured!(EffectData: pipeline, constants, slots, depth_write, frustum_culling, when_not_ready, material,
    names_blend, has_bad_color, bad_slot, label);

/// What an effect can draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EffectKind {
    Meshes,
    Fullscreen,
    Sprites,
    Compute,
}

impl EffectData {
    /// The built-in effect for [`ColorVertex`]: the vertices' colour times the draw's tint.
    pub fn vertex_color() -> Self {
        let vertex = built_in_shader!("vertex_color.vert");
        Self::new::<ColorVertex>(vertex, built_in_shader!("vertex_color.frag"))
            .frustum_culling(true)
    }

    /// An effect for [`Frame::draw_fullscreen`](crate::Frame::draw_fullscreen), with no depth test.
    /// `fragment` gets `layout(location = 0) in vec2 uv`, from 0, 0 at the top left to 1, 1.
    ///
    /// With the depth test turned on, it shows only where nothing else does, as a sky.
    pub fn fullscreen(fragment: Shader) -> Self {
        let effect = Self::new::<ColorVertex>(fullscreen_shader(), fragment);
        effect.depth_test(false).two_sided(true)
    }

    /// An effect for [sprites](crate::SpriteDraw::effect), with a fragment shader of your own that
    /// defines `TF_SPRITE` before it includes `twinframe.glsl`. Its own textures go in slots 0 to 7.
    pub fn sprite(fragment: Shader) -> Self {
        let mut effect = Self::new::<SpriteInstance>(built_in_shader!("sprite.vert"), fragment);
        effect.pipeline_mut().draws_sprites = true;
        effect.blend(Blend::Premultiplied).depth_test(false).two_sided(true)
    }

    /// An effect for [`Frame::dispatch`](crate::Frame::dispatch). Its constants, textures, storage images and
    /// buffers are given and changed as any effect's are.
    pub fn compute(shader: Shader) -> Self {
        let mut effect = Self::new::<()>(shader.clone(), shader);
        effect.pipeline_mut().is_compute = true;
        effect.depth_test(false)
    }

    /// Your own shaders, for meshes of `V`. With `()`, they are for [procedural draws](crate::DrawCall::procedural).
    pub fn new<V: Vertex>(vertex: Shader, fragment: Shader) -> Self {
        Self::with_layout(VertexLayout::of::<V>(), vertex, fragment)
    }

    /// The same for vertices whose layout is known only at run time.
    pub fn with_layout(layout: VertexLayout, vertex: Shader, fragment: Shader) -> Self {
        let (streams, topology, blend, output, state) = Default::default();
        Self {
            pipeline: Arc::new(PipelineData {
                vertex,
                fragment,
                layout,
                streams,
                topology,
                blend,
                output,
                state,
                is_wireframe: false,
                is_compute: false,
                draws_sprites: false,
                material: None,
                surface: None,
            }),
            constants: Box::default(),
            slots: Box::default(),
            depth_write: None,
            frustum_culling: false,
            when_not_ready: None,
            material: None,
            names_blend: false,
            has_bad_color: false,
            bad_slot: None,
            label: None,
        }
    }

    /// Replaces the fragment shader. The vertex shader of [`vertex_color`](Self::vertex_color)
    /// hands it `layout(location = 0) in vec4 color`, in linear light. A
    /// [`Material`](crate::Material)'s hands it that and more.
    pub fn fragment_shader(mut self, fragment: Shader) -> Self {
        if self.material.is_some() && !fragment.is(&self.pipeline.fragment) {
            self.give_up_material_shader(&fragment);
        }
        self.pipeline_mut().fragment = fragment;
        self
    }

    /// The first value of the shaders' `TF_CONSTANTS` block, whose layout is `std140`.
    /// [`Effect::set_constants`](crate::Effect::set_constants) changes it.
    pub fn constants(mut self, constants: &(impl Constants + ?Sized)) -> Self {
        self.drop_layers();
        self.constants =
            [&self.constants[..self.block_start()], constants.constant_bytes()].concat().into();
        self
    }

    /// The texture for the shaders' `TF_TEXTURE(slot)`, from 0 to 15.
    pub fn texture(self, slot: u32, texture: &Texture) -> Self {
        self.bind(Numbered::Texture, slot, Bindable::Texture(texture.clone()))
    }

    /// The [storage image](crate::TextureData::storage) for the shaders' `TF_IMAGE(number, format)`, from 0 to 7.
    pub fn image(self, number: u32, image: &Texture) -> Self {
        self.bind(Numbered::Image, number, Bindable::Texture(image.clone()))
    }

    /// The buffer for the shaders' `TF_BUFFER(number)`, from 0 to 7.
    pub fn buffer(self, number: u32, buffer: &Buffer) -> Self {
        self.bind(Numbered::Buffer, number, Bindable::Buffer(buffer.clone()))
    }

    /// Adds a stream of further attributes for each vertex. Each draw [names its buffer](crate::DrawCall::stream).
    pub fn vertex_stream(self, layout: VertexLayout) -> Self {
        self.add_stream(VertexStream { layout, is_per_instance: false })
    }

    /// The same, with attributes for each of a draw's [instances](crate::DrawCall::instances).
    pub fn instance_stream(self, layout: VertexLayout) -> Self {
        self.add_stream(VertexStream { layout, is_per_instance: true })
    }

    /// How the shaders sample the texture in a slot, in place of that texture's own sampler. So one texture
    /// can be smooth in one effect and blocky in another.
    pub fn sampler(mut self, slot: u32, sampler: Sampler) -> Self {
        if let Some(slot) = self.place(Numbered::Texture, slot) {
            self.slot_mut(slot).sampler = Some(sampler);
        }
        self
    }

    /// Whether to skip draws whose mesh lies outside the view. It is on for built-in effects,
    /// and off for your own vertex shader, which may move vertices out of the mesh's bounds.
    pub fn frustum_culling(self, frustum_culling: bool) -> Self {
        Self { frustum_culling, ..self }
    }

    /// Overrides [`Config::when_not_ready`](crate::Config::when_not_ready) for this effect.
    pub fn when_not_ready(self, when_not_ready: WhenNotReady) -> Self {
        Self { when_not_ready: Some(when_not_ready), ..self }
    }

    /// Its [label](crate::MeshData::label), which Vulkan debuggers show too.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    /// The same for meshes of [`PosedVertex`]. A vertex shader of the user's own stays.
    pub(crate) fn posed(mut self) -> Self {
        let pipeline = self.pipeline_mut();
        pipeline.layout = VertexLayout::of::<PosedVertex>();
        if pipeline.is_material() {
            self.choose_material_shaders(true);
        } else if pipeline.vertex == built_in_shader!("model.vert") {
            pipeline.vertex = built_in_shader!("model_posed.vert");
        }
        self
    }

    pub(crate) fn kind(&self) -> EffectKind {
        match self.pipeline.draws_sprites {
            true => EffectKind::Sprites,
            false if self.pipeline.is_compute => EffectKind::Compute,
            false if self.pipeline.vertex == fullscreen_shader() => EffectKind::Fullscreen,
            false => EffectKind::Meshes,
        }
    }

    pub(crate) fn pipeline_mut(&mut self) -> &mut PipelineData {
        Arc::make_mut(&mut self.pipeline)
    }

    /// Settles its `depth_write`, and trades its pipeline for the one that `owner`'s like effects have.
    pub(crate) fn share_pipeline(&mut self, owner: &Resources) {
        let is_opaque = self.pipeline.state.tests_depth() && !self.pipeline.blends();
        self.pipeline_mut().state.depth_write = self.depth_write.unwrap_or(is_opaque);
        owner.lock().pipelines.share(&mut self.pipeline);
    }

    pub(super) fn add_slots(&mut self, count: usize) {
        let more = count.saturating_sub(self.slots.len());
        let old = std::mem::take(&mut self.slots).into_iter();
        self.slots = old.chain(std::iter::repeat_n(EffectSlot::default(), more)).collect();
    }

    /// [`Numbered::place`], with a wrong number kept for [`Self::check`].
    pub(super) fn place(&mut self, kind: Numbered, number: u32) -> Option<u32> {
        kind.place(number).inspect_err(|_| self.bad_slot = Some((kind, number))).ok()
    }

    fn add_stream(mut self, stream: VertexStream) -> Self {
        if let Some(index) = self.place(Numbered::Stream, self.pipeline.streams().count() as u32) {
            self.pipeline_mut().streams[index as usize] = Some(stream);
        }
        self
    }

    fn bind(mut self, kind: Numbered, number: u32, resource: Bindable) -> Self {
        self.place(kind, number).into_iter().for_each(|it| self.set_slot(it, resource.clone()));
        self
    }

    /// One of those before the view's.
    pub(crate) fn slot_mut(&mut self, slot: u32) -> &mut EffectSlot {
        self.add_slots(slot as usize + 1);
        &mut self.slots[slot as usize]
    }

    pub(crate) fn set_slot(&mut self, slot: u32, resource: Bindable) {
        let map = self.material().zip(self.map_in(slot as usize));
        if let Some(((material, map), texture)) = map.zip(resource.texture()) {
            self.set_material(material.map(map, texture));
        } else {
            let slot = self.slot_mut(slot);
            (slot.resource, slot.is_data) = (Some(resource), false);
        }
    }

    pub(super) fn resource_in(&self, slot: u32) -> Option<&Bindable> {
        self.slots.get(slot as usize)?.resource.as_ref()
    }

    pub(super) fn texture_in(&self, slot: u32) -> Option<&Texture> {
        self.resource_in(slot)?.texture()
    }

    /// Passes if its parts fit each other, and `owner`'s renderer.
    pub(crate) fn check(&self, owner: &Resources) -> Result<()> {
        self.bad_slot.into_iter().try_for_each(|(kind, number)| kind.place(number).map(drop))?;
        let constant_bytes = self.constants.len() - self.block_start();
        if constant_bytes > limits::MAX_CONSTANT_BYTES {
            return Err(EffectError::ConstantsTooLarge(constant_bytes).into());
        }
        self.slots.iter().flat_map(|it| &it.resource).try_for_each(|it| it.check_owner(owner))?;
        let state = &self.pipeline.state;
        let mut numbers = state.depth_bias.into_iter().chain(state.blend_constant);
        if !numbers.all(|bits| f32::from_bits(bits).is_finite()) {
            return Err(EffectError::DepthBias.into());
        }
        let is_sprites = |slot| self.pipeline.draws_sprites && slot >= FIRST_SPRITE_SLOT;
        if let Some(slot) = (0..limits::MAX_TEXTURE_SLOTS)
            .find(|&it| is_sprites(it) && self.texture_in(it).is_some())
        {
            return Err(EffectError::SpriteSlot(slot).into());
        }
        let white = TextureShape::plain(Size::new(1, 1), TextureFormat::Rgba8);
        let stand_in = |slot| {
            is_sprites(slot) || self.slots.get(slot as usize).is_some_and(|it| it.is_optional)
        };
        let slot = |slot| {
            let white = stand_in(slot).then_some(BindableShape::Texture(white));
            self.resource_in(slot).map(Bindable::shape).or(white)
        };
        self.pipeline.check(&EffectInputs { constant_bytes, slot: &slot })?;
        self.pipeline.check_on(owner.gpu())?;
        self.check_textures(owner)
    }

    fn check_textures(&self, owner: &Resources) -> Result<()> {
        for slot in self.pipeline.slot_uses().iter().map(|it| it.slot) {
            if let Some(texture) =
                self.texture_in(slot).filter(|_| SlotKind::of(slot) == SlotKind::Texture)
            {
                let sampler = self.slots[slot as usize].sampler.unwrap_or(texture.block().sampler);
                owner.check_filter(texture.shape().format, sampler)?;
            }
        }
        Ok(())
    }

    /// Whether one of its storage images is another of its textures too. That is wrong only when it is used, since
    /// two that trade places pass through it.
    pub(super) fn samples_its_image(&self) -> bool {
        let uses = self.pipeline.slot_uses();
        let textures = uses.iter().filter_map(|it| Some((it.slot, self.texture_in(it.slot)?)));
        let is_image = |slot| SlotKind::of(slot) == SlotKind::Image;
        textures.clone().filter(|it| is_image(it.0)).any(|(_, image)| {
            textures
                .clone()
                .any(|(slot, it)| it.overlaps(image) && (it != image || !is_image(slot)))
        })
    }

    /// Whether the two differ in no more than what is in their slots and the values of their constants.
    pub(crate) fn has_settings_of(&self, other: &Self) -> bool {
        let settings = |it: &Self| {
            (it.depth_write, it.frustum_culling, it.material, it.names_blend, it.constants.len())
        };
        let slot = |it: &EffectSlot| (it.sampler, it.is_data);
        (&self.pipeline, &self.label, self.when_not_ready, settings(self))
            == (&other.pipeline, &other.label, other.when_not_ready, settings(other))
            && self.slots.iter().map(slot).eq(other.slots.iter().map(slot))
    }

    /// What the render thread is told.
    pub(crate) fn source(&self) -> Source {
        let binding = |used: SlotUse| {
            let slot = self.slots.get(used.slot as usize).cloned().unwrap_or_default();
            let block = self.texture_in(used.slot).map(Texture::block);
            let can_be_copied = block.is_some_and(|it| {
                let TextureShape { format, is_target, stored_levels, .. } = it.shape;
                (format, is_target, stored_levels, it.place.root)
                    == (TextureFormat::Srgba8, false, 1, it.slot)
            });
            SlotBinding {
                used,
                resource: slot.resource.as_ref().map(Bindable::slot),
                sampler: slot.sampler.or(block.map(|it| it.sampler)).unwrap_or_default(),
                as_data: slot.is_data && can_be_copied,
            }
        };
        let slots = self.pipeline.slot_uses().into_iter().map(binding).collect();
        Source::Effect(Arc::new(EffectSource {
            label: self.label.clone(),
            pipeline: self.pipeline.clone(),
            handle_bytes: (self.constants.len() + size_of_val(&*self.slots)) as u32,
            frustum_culling: self.frustum_culling,
            when_not_ready: self.when_not_ready,
            bindings: Bindings { constants: self.constants.clone(), slots },
        }))
    }
}

fn fullscreen_shader() -> Shader {
    built_in_shader!("fullscreen.vert")
}

impl Default for EffectData {
    fn default() -> Self {
        Self::vertex_color()
    }
}
