//! The description of an effect: its shaders, vertex type, render state, constants and textures.

use super::{EffectSetup, Purpose, Resources, Texture};
use crate::renderer::data::{
    Blend, ColorVertex, Compare, Constants, EffectError, FIRST_SPRITE_SLOT, Given, Label,
    PipelineData, Result, Shader, Size, SpriteInstance, TextureFormat, TextureShape, TextureUse,
    Topology, Vertex, VertexLayout, built_in_shader, limits, measured,
};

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
    /// Its `depth_write` is not used: see [`Self::pipeline`].
    pub(crate) state: PipelineData,
    pub(crate) constants: Box<[u8]>,
    /// By slot.
    pub(super) textures: Vec<Option<Texture>>,
    depth_write: Option<bool>,
    frustum_culling: bool,
    /// Whether it has a material's fragment shader, whose textures are optional.
    pub(crate) is_material: bool,
    /// A bit for each slot whose texture holds data and not colour, whatever its format says.
    pub(super) data_slots: u16,
    /// Whether its material was given a colour that is none. Making the effect reports it.
    pub(super) has_bad_color: bool,
    /// A slot that was given and does not exist. Making the effect reports it.
    bad_slot: Option<u32>,
    pub(crate) label: Label,
}
measured!(EffectData {
    state,
    constants,
    textures,
    depth_write,
    frustum_culling,
    is_material,
    data_slots,
    has_bad_color,
    bad_slot,
    label,
});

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
        effect.state.draws_sprites = true;
        effect.blend(Blend::Premultiplied).depth_test(false).two_sided(true)
    }

    /// Your own shaders, for meshes of `V`.
    pub fn new<V: Vertex>(vertex: Shader, fragment: Shader) -> Self {
        Self::for_layout(VertexLayout::of::<V>(), vertex, fragment)
    }

    pub(crate) fn for_layout(layout: VertexLayout, vertex: Shader, fragment: Shader) -> Self {
        Self {
            state: PipelineData {
                vertex,
                fragment,
                layout,
                topology: Topology::Triangles,
                blend: Blend::Opaque,
                compare: Compare::default(),
                depth_write: false,
                depth_bias: [0; 2],
                two_sided: false,
                draws_sprites: false,
            },
            constants: Box::default(),
            textures: Vec::new(),
            depth_write: None,
            frustum_culling: false,
            is_material: false,
            data_slots: 0,
            has_bad_color: false,
            bad_slot: None,
            label: None,
        }
    }

    /// Replaces the fragment shader. The vertex shader of [`vertex_color`](Self::vertex_color)
    /// hands it `layout(location = 0) in vec4 color`, in linear light. A
    /// [`Material`](crate::Material)'s hands it that and more.
    pub fn fragment_shader(mut self, fragment: Shader) -> Self {
        self.is_material &= fragment == self.state.fragment;
        self.state.fragment = fragment;
        self
    }

    /// The first value of the shaders' `TF_CONSTANTS` block, whose layout is `std140`.
    /// [`Effect::set_constants`](crate::Effect::set_constants) changes it.
    pub fn constants(self, constants: &(impl Constants + ?Sized)) -> Self {
        Self { constants: constants.constant_bytes().into(), ..self }
    }

    /// The texture for the shaders' `TF_TEXTURE(slot)`, from 0 to 15.
    pub fn texture(mut self, slot: u32, texture: &Texture) -> Self {
        if self.set_texture(slot, texture).is_err() {
            self.bad_slot = Some(slot);
        }
        self
    }

    /// Whether it draws triangles, lines or points.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.state.topology = topology;
        self
    }

    /// How the colour meets what is already there.
    pub fn blend(mut self, blend: Blend) -> Self {
        self.state.blend = blend;
        self
    }

    /// Whether nearer things hide this one. Draws without the test come after all the others
    /// in their view, in the order they were submitted.
    pub fn depth_test(self, depth_test: bool) -> Self {
        self.depth_compare(if depth_test { Compare::default() } else { Compare::Always })
    }

    /// Sets the depth test to another comparison, such as `Greater` for reversed depth.
    pub fn depth_compare(mut self, compare: Compare) -> Self {
        self.state.compare = compare;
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
        self.state.depth_bias = [constant, slope].map(f32::to_bits);
        self
    }

    /// Whether the backs of triangles show too.
    pub fn two_sided(mut self, two_sided: bool) -> Self {
        self.state.two_sided = two_sided;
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

    pub(super) fn purpose(&self) -> Purpose {
        match self.state.draws_sprites {
            true => Purpose::Sprites,
            false if self.state.vertex == fullscreen_shader() => Purpose::Fullscreen,
            false => Purpose::Meshes,
        }
    }

    pub(super) fn pipeline(&self) -> PipelineData {
        let is_solid = self.state.compare != Compare::Always && self.state.blend == Blend::Opaque;
        PipelineData { depth_write: self.depth_write.unwrap_or(is_solid), ..self.state.clone() }
    }

    pub(super) fn set_texture(&mut self, slot: u32, texture: &Texture) -> Result<()> {
        if slot >= limits::MAX_TEXTURE_SLOTS {
            return Err(EffectError::NoSuchSlot(slot).into());
        }
        self.textures.resize(self.textures.len().max(slot as usize + 1), None);
        self.textures[slot as usize] = Some(texture.clone());
        self.data_slots &= !(1 << slot);
        if self.is_material {
            self.data_slots |= super::material::DATA_SLOTS & 1 << slot;
            super::material::use_map(&mut self.constants, slot);
        }
        Ok(())
    }

    pub(super) fn texture_in(&self, slot: u32) -> Option<&Texture> {
        self.textures.get(slot as usize)?.as_ref()
    }

    /// Passes if its parts fit each other, and `owner`'s renderer.
    pub(super) fn check(&self, owner: &Resources) -> Result<()> {
        if let Some(slot) = self.bad_slot {
            return Err(EffectError::NoSuchSlot(slot).into());
        }
        if self.constants.len() > limits::MAX_CONSTANT_BYTES {
            return Err(EffectError::ConstantsTooLarge(self.constants.len()).into());
        }
        if self.textures.iter().flatten().any(|texture| !texture.block().owner.is(owner)) {
            return Err(EffectError::ForeignTexture.into());
        }
        if !self.state.depth_bias.iter().all(|&bits| f32::from_bits(bits).is_finite()) {
            return Err(EffectError::DepthBias.into());
        }
        let is_sprites = |slot| self.state.draws_sprites && slot >= FIRST_SPRITE_SLOT;
        if let Some(slot) = (0..limits::MAX_TEXTURE_SLOTS)
            .find(|&it| is_sprites(it) && self.texture_in(it).is_some())
        {
            return Err(EffectError::SpriteSlot(slot).into());
        }
        let white = TextureShape::plain(Size::new(1, 1), TextureFormat::Rgba8);
        let stand_in =
            |slot| is_sprites(slot) || self.is_material && (slot as usize) < super::material::SLOTS;
        let texture =
            |slot| self.texture_in(slot).map(Texture::shape).or(stand_in(slot).then_some(white));
        self.state.check(&Given { constant_bytes: self.constants.len(), texture: &texture })
    }

    /// Whether the two differ in no more than their textures and the values of their constants.
    pub(super) fn has_settings_of(&self, other: &Self) -> bool {
        let settings = |it: &Self| {
            (it.depth_write, it.frustum_culling, it.is_material, it.data_slots, it.constants.len())
        };
        (&self.state, &self.label, settings(self)) == (&other.state, &other.label, settings(other))
    }

    /// Whether its shaders sample this texture.
    pub(super) fn samples(&self, texture: &Texture) -> bool {
        let mut slots =
            self.textures.iter().zip(0..).filter(|(it, _)| it.as_ref() == Some(texture));
        slots.any(|(_, slot)| self.state.texture_uses().iter().any(|used| used.slot == slot))
    }

    /// What the render thread is told.
    pub(super) fn setup(&self) -> Box<EffectSetup> {
        let slot_of = |slot| self.texture_in(slot).map(|texture| texture.block().slot);
        let is_misread = |slot| {
            let is_image = |it: TextureShape| it.format == TextureFormat::Srgba8 && !it.is_target;
            self.data_slots >> slot & 1 == 1
                && self.texture_in(slot).is_some_and(|it| is_image(it.shape()))
        };
        let uses = self.state.texture_uses().into_iter();
        let uses = uses.map(|used| TextureUse { as_data: is_misread(used.slot), ..used });
        Box::new(EffectSetup {
            label: self.label.clone(),
            pipeline: self.pipeline(),
            frustum_culling: self.frustum_culling,
            constants: self.constants.clone(),
            textures: uses.map(|used| (used, slot_of(used.slot))).collect(),
        })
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
