//! The numbers by which one part of a capture names another.

use super::errors::error;
use super::format::{Contents, Effect, Items, Settings, View};
use crate::renderer::error::Result;

/// The lists of [`Contents`]. The things in each refer only to those of the lists before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum List {
    Line,
    VertexType,
    Shader,
    Table,
    Texture,
    Mesh,
    Effect,
    SpriteMaterial,
    Queue,
}

type Visit<'a> = &'a mut dyn FnMut(List, &mut u32);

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
        for effect in &mut self.effects {
            visit(each, List::VertexType, &mut effect.vertex_type);
            visit(
                each,
                List::Shader,
                effect.vertex_shader.iter_mut().chain(&mut effect.fragment_shader),
            );
            visit(each, List::Texture, effect.slots.iter_mut().flat_map(|slot| &mut slot.texture));
        }
        for material in &mut self.materials {
            visit(each, List::Texture, material.texture.iter_mut().chain(&mut material.mask));
            visit(each, List::Table, material.palette.iter_mut().chain(&mut material.remap));
            visit(each, List::Effect, &mut material.effect);
        }
        self.queues.iter_mut().for_each(|queue| queue.items.each_reference(each));
        for View { settings, items, frozen, .. } in &mut self.views {
            visit(
                each,
                List::Texture,
                settings.target.iter_mut().chain(&mut settings.depth_target),
            );
            visit(each, List::Queue, frozen.iter_mut().map(|it| &mut it.queue));
            items.each_reference(each);
        }
    }

    pub(super) fn len(&self, list: List) -> usize {
        match list {
            List::Line => self.lines.len(),
            List::VertexType => self.vertex_types.len(),
            List::Shader => self.shaders.len(),
            List::Table => self.tables.len(),
            List::Texture => self.textures.len(),
            List::Mesh => self.meshes.len(),
            List::Effect => self.effects.len(),
            List::SpriteMaterial => self.materials.len(),
            List::Queue => self.queues.len(),
        }
    }

    /// Once this has passed, every number may be used as an index.
    pub(super) fn check_references(&mut self) -> Result<()> {
        let mut highest = rustc_hash::FxHashMap::<List, u32>::default();
        self.each_reference(&mut |list, &mut number| {
            highest.entry(list).and_modify(|it| *it = number.max(*it)).or_insert(number);
        });
        match highest
            .into_iter()
            .filter(|&(list, number)| number as usize >= self.len(list))
            .min_by_key(|it| it.0 as u8)
        {
            Some((list, number)) => {
                Err(error(format!("it names a {list:?} that it does not have, {number}")))
            }
            None => self.check_lists(),
        }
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

impl Effect {
    pub(super) fn sampled_in(&self, view: &Settings) -> impl Iterator<Item = u32> + use<'_> {
        let has_color = view.target.is_some() || view.depth_target.is_none();
        self.slots
            .iter()
            .filter(move |it| has_color || !it.only_for_color)
            .flat_map(|it| it.texture)
    }
}

impl Items {
    fn each_reference(&mut self, each: Visit) {
        for draw in &mut self.draws {
            visit(each, List::Line, &mut draw.line);
            visit(each, List::Mesh, &mut draw.mesh);
            visit(each, List::VertexType, draw.transient.as_mut().map(|it| &mut it.vertex_type));
            each(List::Effect, &mut draw.effect);
        }
        for sprite in &mut self.sprites {
            visit(each, List::Line, &mut sprite.line);
            each(List::SpriteMaterial, &mut sprite.material);
        }
    }
}
