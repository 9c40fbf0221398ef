//! The description of an effect: its shaders, vertex type, render state, constants and textures.

use std::sync::Arc;

use bytemuck::try_pod_read_unaligned;

use super::{EffectInputs, EffectSource, Material, MaterialFlags, Resources, Source, Texture};
use crate::renderer::data::{
    Blend, ColorVertex, Compare, Constants, MAPS, Map, ModelVertex, PipelineData, TextureFormat,
    TextureShape, TextureUse, Vertex, VertexLayout,
};
use crate::renderer::error::{EffectError, Label, Result, limits};
use crate::renderer::math::{Sampler, Size, Topology};
use crate::renderer::records::{Bindings, FIRST_SPRITE_SLOT, SpriteInstance, TextureBinding};
use crate::renderer::shader::{Shader, built_in_shader};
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
    pub(super) slots: Box<[TextureSlot]>,
    depth_write: Option<bool>,
    frustum_culling: bool,
    /// While it has a material's fragment shader. Its constants are then a [`MaterialConstants`].
    pub(super) material: Option<MaterialFlags>,
    /// If not, a material's alpha decides.
    names_blend: bool,
    /// Whether its material was given a colour that is none. Making the effect reports it.
    pub(super) has_bad_color: bool,
    /// A slot that was given and does not exist. Making the effect reports it.
    bad_slot: Option<u32>,
    pub(crate) label: Label,
}
measured!(EffectData: pipeline, constants, slots, depth_write, frustum_culling, material,
    names_blend, has_bad_color, bad_slot, label);

#[derive(Clone, Debug, Default)]
pub(crate) struct TextureSlot {
    pub texture: Option<Texture>,
    /// In place of the texture's own.
    sampler: Option<Sampler>,
    /// Whether it holds data and not colour, whatever its format says.
    is_data: bool,
    /// Whether shaders get plain white when there is no texture.
    pub is_optional: bool,
}

/// What an effect can draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EffectKind {
    Meshes,
    Fullscreen,
    Sprites,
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
    /// With the depth test turned on, it shows only where nothing else does, as a sky. It lies at
    /// depth 1, so that does not hold with reversed depth.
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

    /// Your own shaders, for meshes of `V`.
    pub fn new<V: Vertex>(vertex: Shader, fragment: Shader) -> Self {
        Self::for_layout(VertexLayout::of::<V>(), vertex, fragment)
    }

    pub(crate) fn for_layout(layout: VertexLayout, vertex: Shader, fragment: Shader) -> Self {
        let (topology, blend, state) = Default::default();
        Self {
            pipeline: Arc::new(PipelineData {
                vertex,
                fragment,
                layout,
                topology,
                blend,
                state,
                draws_sprites: false,
                is_material: false,
            }),
            constants: Box::default(),
            slots: Box::default(),
            depth_write: None,
            frustum_culling: false,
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
        if fragment != self.pipeline.fragment {
            if self.material.take().is_some() {
                let pipeline = self.pipeline_mut();
                (pipeline.vertex, pipeline.is_material) = (built_in_shader!("model.vert"), false);
            }
            self.slots.iter_mut().for_each(|slot| slot.is_optional = false);
        }
        self.pipeline_mut().fragment = fragment;
        self
    }

    /// The first value of the shaders' `TF_CONSTANTS` block, whose layout is `std140`.
    /// [`Effect::set_constants`](crate::Effect::set_constants) changes it.
    pub fn constants(mut self, constants: &(impl Constants + ?Sized)) -> Self {
        self.constants = constants.constant_bytes().into();
        self.follow_material();
        self
    }

    /// The texture for the shaders' `TF_TEXTURE(slot)`, from 0 to 15.
    pub fn texture(mut self, slot: u32, texture: &Texture) -> Self {
        if self.set_texture(slot, texture).is_err() {
            self.bad_slot = Some(slot);
        }
        self
    }

    /// How the shaders sample the texture in a slot, in place of that texture's own sampler. So one texture
    /// can be smooth in one effect and blocky in another.
    pub fn sampler(mut self, slot: u32, sampler: Sampler) -> Self {
        match self.slot_mut(slot) {
            Ok(it) => it.sampler = Some(sampler),
            Err(_) => self.bad_slot = Some(slot),
        }
        self
    }

    /// Whether it draws triangles, lines or points.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.pipeline_mut().topology = topology;
        self
    }

    /// How the colour meets what is already there.
    pub fn blend(mut self, blend: Blend) -> Self {
        (self.pipeline_mut().blend, self.names_blend) = (blend, true);
        self
    }

    /// Whether nearer things hide this one. Draws without the test come after all the others
    /// in their view, in the order they were submitted.
    pub fn depth_test(self, depth_test: bool) -> Self {
        self.depth_compare(if depth_test { Compare::default() } else { Compare::Always })
    }

    /// Sets the depth test to another comparison, such as `Greater` for reversed depth.
    pub fn depth_compare(mut self, compare: Compare) -> Self {
        self.pipeline_mut().state.compare = compare;
        self
    }

    /// Whether this hides farther things that are drawn after it. Unless you say, it does when
    /// it is opaque and tests depth.
    pub fn depth_write(self, depth_write: bool) -> Self {
        Self { depth_write: Some(depth_write), ..self }
    }

    /// Moves triangles' depth away from the camera: by `constant` times the smallest difference
    /// in depth, and `slope` times their change in depth over a pixel. Shadow maps want about 2 of
    /// each, and decals about -2.
    pub fn depth_bias(mut self, constant: f32, slope: f32) -> Self {
        self.pipeline_mut().state.depth_bias = [constant, slope].map(f32::to_bits);
        self
    }

    /// Whether the backs of triangles show too.
    pub fn two_sided(mut self, two_sided: bool) -> Self {
        self.pipeline_mut().state.two_sided = two_sided;
        self
    }

    /// Whether to skip draws whose mesh lies outside the view. It is on for built-in effects,
    /// and off for your own vertex shader, which may move vertices out of the mesh's bounds.
    pub fn frustum_culling(self, frustum_culling: bool) -> Self {
        Self { frustum_culling, ..self }
    }

    /// Its [label](crate::MeshData::label), which Vulkan debuggers show too.
    pub fn label(self, label: &str) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub(super) fn kind(&self) -> EffectKind {
        match self.pipeline.draws_sprites {
            true => EffectKind::Sprites,
            false if self.pipeline.vertex == fullscreen_shader() => EffectKind::Fullscreen,
            false => EffectKind::Meshes,
        }
    }

    pub(crate) fn pipeline_mut(&mut self) -> &mut PipelineData {
        Arc::make_mut(&mut self.pipeline)
    }

    /// Settles its `depth_write`, and trades its pipeline for the one that `owner`'s like effects have.
    pub(super) fn share_pipeline(&mut self, owner: &Resources) {
        let PipelineData { state, blend, .. } = *self.pipeline;
        let is_opaque = state.compare != Compare::Always && blend == Blend::Opaque;
        self.pipeline_mut().state.depth_write = self.depth_write.unwrap_or(is_opaque);
        owner.lock().pipelines.share(&mut self.pipeline);
    }

    fn add_slots(&mut self, count: usize) {
        let more = count.saturating_sub(self.slots.len());
        let old = std::mem::take(&mut self.slots).into_iter();
        self.slots = old.chain(std::iter::repeat_n(TextureSlot::default(), more)).collect();
    }

    pub(crate) fn slot_mut(&mut self, slot: u32) -> Result<&mut TextureSlot> {
        if slot >= limits::MAX_TEXTURE_SLOTS {
            return Err(EffectError::NoSuchSlot(slot).into());
        }
        self.add_slots(slot as usize + 1);
        Ok(&mut self.slots[slot as usize])
    }

    pub(super) fn set_texture(&mut self, slot: u32, texture: &Texture) -> Result<()> {
        if let Some((material, &map)) = self.material().zip(Map::ALL.get(slot as usize)) {
            self.set_material(material.map(map, texture));
        } else {
            let slot = self.slot_mut(slot)?;
            (slot.texture, slot.is_data) = (Some(texture.clone()), false);
        }
        Ok(())
    }

    pub(super) fn texture_in(&self, slot: u32) -> Option<&Texture> {
        self.slots.get(slot as usize)?.texture.as_ref()
    }

    pub(super) fn material(&self) -> Option<Material> {
        let (flags, surface) = (self.material?, try_pod_read_unaligned(&self.constants).ok()?);
        let textures = Map::ALL.map(|map| self.texture_in(map as u32).cloned());
        Some(Material { surface, textures, flags, label: self.label.clone(), has_bad_color: false })
    }

    pub(super) fn set_material(&mut self, Material { surface, textures, flags, .. }: Material) {
        self.add_slots(MAPS);
        for ((slot, texture), map) in self.slots.iter_mut().zip(textures).zip(Map::ALL) {
            let is_data = !matches!(map, Map::Color | Map::Emissive);
            *slot = TextureSlot { texture, is_data, is_optional: true, ..*slot };
        }
        (self.material, self.constants) = (Some(flags), bytemuck::bytes_of(&surface).into());
        self.follow_material();
    }

    /// The fragment shader and the blending that a material has with these constants.
    fn material_pipeline(&self, constants: &[u8]) -> Option<(Shader, Blend)> {
        let (fragment, blend) = self.material?.pipeline(&try_pod_read_unaligned(constants).ok()?);
        Some((fragment, if self.names_blend { self.pipeline.blend } else { blend }))
    }

    pub(super) fn follow_material(&mut self) {
        if let Some(wanted) = self.material_pipeline(&self.constants) {
            let pipeline = self.pipeline_mut();
            (pipeline.fragment, pipeline.blend) = wanted;
        }
    }

    pub(super) fn changes_pipeline(&self, constants: &[u8]) -> bool {
        self.material_pipeline(constants) != self.material_pipeline(&self.constants)
    }

    /// Passes if its parts fit each other, and `owner`'s renderer.
    pub(super) fn check(&self, owner: &Resources) -> Result<()> {
        if let Some(slot) = self.bad_slot {
            return Err(EffectError::NoSuchSlot(slot).into());
        }
        if self.constants.len() > limits::MAX_CONSTANT_BYTES {
            return Err(EffectError::ConstantsTooLarge(self.constants.len()).into());
        }
        if self
            .slots
            .iter()
            .flat_map(|it| &it.texture)
            .any(|texture| !texture.block().owner.is(owner))
        {
            return Err(EffectError::ForeignTexture.into());
        }
        if !self.pipeline.state.depth_bias.iter().all(|&bits| f32::from_bits(bits).is_finite()) {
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
        let texture =
            |slot| self.texture_in(slot).map(Texture::shape).or(stand_in(slot).then_some(white));
        self.pipeline
            .check(&EffectInputs { constant_bytes: self.constants.len(), texture: &texture })
    }

    /// Whether the two differ in no more than their textures and the values of their constants.
    pub(super) fn has_settings_of(&self, other: &Self) -> bool {
        let settings = |it: &Self| {
            (it.depth_write, it.frustum_culling, it.material, it.names_blend, it.constants.len())
        };
        let slot = |it: &TextureSlot| (it.sampler, it.is_data);
        (&self.pipeline, &self.label, settings(self))
            == (&other.pipeline, &other.label, settings(other))
            && self.slots.iter().map(slot).eq(other.slots.iter().map(slot))
    }

    /// For each slot that its shaders sample and that holds a target, the store's slot of that, and
    /// whether it is [sampled for depth](PipelineData::samples_for_depth).
    pub(super) fn sampled_targets(
        &self,
    ) -> [Option<(u32, bool)>; limits::MAX_TEXTURE_SLOTS as usize] {
        let is_used = |slot| self.pipeline.texture_uses().iter().any(|used| used.slot == slot);
        let target =
            |slot| self.texture_in(slot).filter(|it| it.shape().is_target && is_used(slot));
        std::array::from_fn(|slot| {
            Some((target(slot as u32)?.slot(), self.pipeline.samples_for_depth(slot as u32)))
        })
    }

    /// What the render thread is told.
    pub(super) fn source(&self) -> Source {
        let binding = |used: TextureUse| {
            let TextureSlot { texture, sampler, is_data, .. } =
                self.slots.get(used.slot as usize).cloned().unwrap_or_default();
            let block = texture.as_ref().map(Texture::block);
            let is_srgb = block
                .is_some_and(|it| it.shape.format == TextureFormat::Srgba8 && !it.shape.is_target);
            let sampler = sampler.or(block.map(|it| it.sampler)).unwrap_or_default();
            TextureBinding {
                used,
                texture: block.map(|it| it.slot),
                sampler,
                as_data: is_data && is_srgb,
            }
        };
        let textures = self.pipeline.texture_uses().into_iter().map(binding).collect();
        Source::Effect(Arc::new(EffectSource {
            label: self.label.clone(),
            pipeline: self.pipeline.clone(),
            handle_bytes: (self.constants.len() + size_of_val(&*self.slots)) as u32,
            frustum_culling: self.frustum_culling,
            bindings: Bindings { constants: self.constants.clone(), textures },
        }))
    }
}

impl From<Material> for EffectData {
    fn from(material: Material) -> Self {
        let (fragment, _) = material.flags.pipeline(&material.surface);
        let mut data = Self::new::<ModelVertex>(built_in_shader!("material.vert"), fragment);
        (data.label, data.has_bad_color) = (material.label.clone(), material.has_bad_color);
        data.pipeline_mut().is_material = true;
        data.set_material(material);
        data.frustum_culling(true)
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
