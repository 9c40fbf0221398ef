//! The numbers by which one part of a capture names another.

use super::errors::error;
use super::format::{
    Call, Contents, Draw, Edit, Effect, Items, Pass, Settings, Slot, StoredFrame, Texture, View,
};
use crate::renderer::data::Subresource;
use crate::renderer::error::Result;

/// The lists of [`Contents`]. The things in each refer only to those of the lists before it, and a part of
/// a texture to its whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum List {
    Line,
    VertexType,
    Shader,
    Table,
    Texture,
    Buffer,
    Mesh,
    Effect,
    SpriteMaterial,
    Queue,
}

impl List {
    pub const COUNT: usize = Self::Queue as usize + 1;
    #[rustfmt::skip]
    pub const ALL: [Self; Self::COUNT] = [
        Self::Line, Self::VertexType, Self::Shader, Self::Table, Self::Texture, Self::Buffer, Self::Mesh,
        Self::Effect, Self::SpriteMaterial, Self::Queue,
    ];
}

pub(super) type Visit<'a> = &'a mut dyn FnMut(List, &mut u32);

fn visit<'a>(visit: Visit, list: List, numbers: impl IntoIterator<Item = &'a mut u32>) {
    numbers.into_iter().for_each(|number| visit(list, number));
}

impl Contents {
    pub(super) fn each_reference(&mut self, each: Visit) {
        visit(
            each,
            List::VertexType,
            self.meshes.iter_mut().map(|it| &mut it.geometry.vertex_type),
        );
        let parts = self.textures.iter_mut().flat_map(|it| &mut it.part);
        visit(each, List::Texture, parts.map(|it| &mut it.texture));
        self.effects.iter_mut().for_each(|effect| effect.each_reference(each));
        for material in &mut self.materials {
            visit(each, List::Texture, material.texture.iter_mut().chain(&mut material.mask));
            visit(
                each,
                List::Table,
                [
                    &mut material.palette,
                    &mut material.remap,
                    &mut material.outline,
                    &mut material.gradient,
                ]
                .into_iter()
                .flatten(),
            );
            visit(each, List::Effect, &mut material.effect);
        }
        self.queues.iter_mut().for_each(|queue| queue.items.each_reference(each));
        self.views.iter_mut().for_each(|view| view.each_reference(each));
        self.frames.iter_mut().for_each(|frame| frame.each_reference(each));
    }

    pub(super) fn len(&self, list: List) -> usize {
        match list {
            List::Line => self.lines.len(),
            List::VertexType => self.vertex_types.len(),
            List::Shader => self.shaders.len(),
            List::Table => self.tables.len(),
            List::Texture => self.textures.len(),
            List::Buffer => self.buffers.len(),
            List::Mesh => self.meshes.len(),
            List::Effect => self.effects.len(),
            List::SpriteMaterial => self.materials.len(),
            List::Queue => self.queues.len(),
        }
    }

    /// Once this has passed, every number may be used as an index.
    pub(super) fn check_references(&mut self) -> Result<()> {
        let mut highest = [None; List::COUNT];
        self.each_reference(&mut |list, &mut number| {
            let most: &mut Option<(List, u32)> = &mut highest[list as usize];
            *most = Some((list, most.map_or(number, |it| number.max(it.1))));
        });
        match highest
            .into_iter()
            .flatten()
            .find(|&(list, number)| number as usize >= self.len(list))
        {
            Some((list, number)) => {
                Err(error(format!("it names a {list:?} that it does not have, {number}")))
            }
            None if !(0..).zip(&self.textures).all(|it| self.is_in_place(it)) => {
                Err(error("a part of a texture does not come after its whole"))
            }
            None => self.check_lists(),
        }
    }

    fn is_in_place(&self, (number, texture): (u32, &Texture)) -> bool {
        texture.part.is_none_or(|it| {
            it.texture < number && self.textures[it.texture as usize].part.is_none()
        })
    }

    /// The whole textures, and the buffers, that the frame may write, some of them many times.
    pub(super) fn written(&self) -> impl Iterator<Item = (List, u32)> {
        let texture = |number| (List::Texture, place(&self.textures, number).root);
        let settings = self.views.iter().map(|it| &it.settings);
        let slots =
            self.effects.iter().map(|it| &it.slots).chain(settings.clone().map(|it| &it.slots));
        let of_shaders = slots.flatten().filter(|it| it.writes);
        let of_shaders = of_shaders
            .flat_map(move |it| it.texture.map(texture).or(it.buffer.map(|it| (List::Buffer, it))));
        let of_copies = self.views.iter().flat_map(|it| &it.passes).flatten().flat_map(
            move |pass| match *pass {
                Pass::CopyTexture { to, .. } => Some(texture(to.texture)),
                Pass::GenerateMipmaps { texture: number } => Some(texture(number)),
                Pass::CopyBuffer { to, .. } | Pass::FillBuffer { to, .. } => {
                    Some((List::Buffer, to.buffer))
                }
                Pass::Dispatch { .. } | Pass::DispatchIndirect { .. } => None,
            },
        );
        settings.flat_map(Settings::targets).map(texture).chain(of_shaders).chain(of_copies)
    }

    /// The textures that a view's draws and sprites read, some of them many times.
    pub(super) fn sampled_in<'a>(&'a self, view: &'a View) -> impl Iterator<Item = u32> {
        let of_effect = |number: u32| self.effects[number as usize].sampled_in(&view.settings);
        self.items_of(view).flat_map(move |(draws, sprites)| {
            let materials = sprites.iter().map(|sprite| &self.materials[sprite.material as usize]);
            let effects = draws
                .iter()
                .map(|draw| draw.effect)
                .chain(materials.clone().flat_map(|it| it.effect));
            effects.flat_map(of_effect).chain(materials.flat_map(|material| material.texture))
        })
    }
}

/// With the number of its whole as the root.
pub(super) fn place(textures: &[Texture], number: u32) -> Subresource {
    let part = textures[number as usize].part;
    part.map_or(Subresource::whole(number), |it| Subresource {
        root: it.texture,
        level: it.level,
        layer: it.layer,
    })
}

impl Settings {
    pub(super) fn draws_into(&self, textures: &[Texture], number: u32) -> bool {
        self.targets().any(|it| place(textures, it).overlaps(place(textures, number)))
    }
}

impl Slot {
    fn each_reference(&mut self, each: Visit) {
        visit(each, List::Texture, &mut self.texture);
        visit(each, List::Buffer, &mut self.buffer);
    }
}

impl Pass {
    fn each_reference(&mut self, each: Visit) {
        match self {
            Self::Dispatch { effect, .. } => each(List::Effect, effect),
            Self::DispatchIndirect { effect, workgroups } => {
                each(List::Effect, effect);
                each(List::Buffer, &mut workgroups.buffer);
            }
            Self::CopyTexture { from, to, .. } => {
                visit(each, List::Texture, [&mut from.texture, &mut to.texture])
            }
            Self::GenerateMipmaps { texture } => each(List::Texture, texture),
            Self::CopyBuffer { from, to, .. } => {
                visit(each, List::Buffer, [&mut from.buffer, &mut to.buffer])
            }
            Self::FillBuffer { to, .. } => each(List::Buffer, &mut to.buffer),
        }
    }
}

impl Effect {
    fn each_reference(&mut self, each: Visit) {
        let streams = self.details.iter_mut().flat_map(|it| &mut it.streams);
        visit(each, List::VertexType, streams.map(|it| &mut it.vertex_type));
        visit(each, List::VertexType, &mut self.vertex_type);
        visit(each, List::Shader, self.vertex_shader.iter_mut().chain(&mut self.fragment_shader));
        self.slots.iter_mut().for_each(|slot| slot.each_reference(each));
    }

    pub(super) fn sampled_in(&self, view: &Settings) -> impl Iterator<Item = u32> + use<'_> {
        let has_color = view.target.is_some() || view.depth_target.is_none();
        self.slots
            .iter()
            .filter(move |it| has_color || !it.only_for_color)
            .flat_map(|it| it.texture)
    }
}

impl View {
    pub(super) fn each_reference(&mut self, each: Visit) {
        let Self { settings, items, frozen, passes, .. } = self;
        visit(each, List::Queue, frozen.iter_mut().map(|it| &mut it.queue));
        items.each_reference(each);
        visit(each, List::Texture, settings.target.iter_mut().chain(&mut settings.more_targets));
        visit(each, List::Texture, &mut settings.depth_target);
        settings.slots.iter_mut().for_each(|slot| slot.each_reference(each));
        passes.iter_mut().flatten().for_each(|pass| pass.each_reference(each));
    }
}

impl StoredFrame {
    fn each_reference(&mut self, each: Visit) {
        self.views.iter_mut().for_each(|view| view.each_reference(each));
        visit(each, List::Texture, &mut self.leaves_textures);
        visit(each, List::Buffer, &mut self.leaves_buffers);
        for edit in &mut self.edits {
            match edit {
                Edit::Mesh { mesh, new } => {
                    each(List::Mesh, mesh);
                    each(List::VertexType, &mut new.geometry.vertex_type);
                }
                Edit::Effect { effect, new } => {
                    each(List::Effect, effect);
                    new.each_reference(each);
                }
                Edit::Texture { to, .. } => each(List::Texture, &mut to.texture),
                Edit::Buffer { to, .. } => each(List::Buffer, &mut to.buffer),
                Edit::Objects { queue, changed, .. } => {
                    each(List::Queue, queue);
                    changed.iter_mut().for_each(|it| it.1.each_reference(each));
                }
            }
        }
    }
}

impl Items {
    pub(super) fn each_reference(&mut self, each: Visit) {
        self.draws.iter_mut().for_each(|draw| draw.each_reference(each));
        for sprite in &mut self.sprites {
            visit(each, List::Line, &mut sprite.line);
            each(List::SpriteMaterial, &mut sprite.material);
        }
    }
}

impl Draw {
    fn each_reference(&mut self, each: Visit) {
        visit(each, List::Line, &mut self.line);
        visit(each, List::Mesh, &mut self.mesh);
        visit(each, List::VertexType, self.transient.as_mut().map(|it| &mut it.vertex_type));
        each(List::Effect, &mut self.effect);
        self.call.iter_mut().for_each(|call| call.each_reference(each));
    }
}

impl Call {
    pub(super) fn each_reference(&mut self, each: Visit) {
        let commands = self.commands.as_mut().map(|it| &mut it.0.buffer);
        let fed = self.vertices.iter_mut().chain(&mut self.indices).chain(&mut self.streams);
        visit(each, List::Buffer, fed.chain(commands));
    }
}
