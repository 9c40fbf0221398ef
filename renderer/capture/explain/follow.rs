//! From a place in one picture to the places in the targets that it was made from.
//!
//! A sprite and a mesh with texture coordinates show the place that those give. Anything else, such as a post effect, is taken to
//! show the same place of its input, whatever its shader does.

use glam::Vec2;

use super::geometry;
use super::history::{Origin, PixelHistory};
use crate::renderer::capture::format::{Contents, Pass, Slot, StoredRegion};
use crate::renderer::capture::references::place;
use crate::renderer::math::Size;
use crate::renderer::shader::FIRST_LIGHTING_SLOT;
use crate::renderer::vulkan::Item;

/// A place in the picture of a render pass. It runs from 0 to 1, so that a small target on the way loses nothing of it.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub pass: usize,
    pub at: Vec2,
}

impl Spot {
    pub fn pixel(self, history: &PixelHistory) -> [u32; 2] {
        let size = history.size(&history.passes[self.pass]).to_vec2();
        (self.at * size).clamp(Vec2::ZERO, size - 1.0).as_uvec2().into()
    }
}

/// Whether it is a flat colour target.
fn is_picture(all: &Contents, texture: u32) -> bool {
    let (own, whole) = (
        &all.textures[texture as usize],
        &all.textures[place(&all.textures, texture).root as usize],
    );
    let is_flat = whole.layers.is_none()
        && whole.details.is_none_or(|it| it.kind.0 == crate::renderer::shader::Dimension::D2);
    whole.is_target
        && !whole.format.0.is_depth()
        && (is_flat || own.part.is_some_and(|it| it.layer.is_some()))
}

fn size_of(all: &Contents, texture: u32) -> Vec2 {
    Size::from(all.textures[texture as usize].size).to_vec2()
}

/// For each target that an item samples at a spot, the [`writers`] of that place.
pub(super) fn inputs(history: &PixelHistory, item: Item, spot: Spot) -> Vec<Vec<Spot>> {
    let (all, Some(Origin { view: stored, items, index, .. })) =
        (history.contents, history.find(item))
    else {
        return Vec::new();
    };
    let material = item.is_sprite.then(|| &all.materials[items.sprites[index].material as usize]);
    let effect = material
        .map_or_else(|| Some(items.draws[index].effect), |it| it.effect)
        .map(|it| &all.effects[it as usize]);
    let is_own = effect.is_some_and(|it| it.fragment_shader.is_some());
    let given = all.views[stored]
        .settings
        .slots
        .iter()
        .filter(|it| is_own && it.number < FIRST_LIGHTING_SLOT);
    let sampled = effect.iter().flat_map(|it| &it.slots).chain(given).flat_map(|it| it.texture);
    let mut textures = material
        .and_then(|it| it.texture)
        .into_iter()
        .chain(sampled)
        .filter(|&it| is_picture(all, it))
        .peekable();
    if textures.peek().is_none() {
        return Vec::new();
    }

    let (view, size) =
        (&history.snapshot.views[item.view], history.size(&history.passes[spot.pass]));
    let viewport = view.viewport.unwrap_or(size.into());
    let point = spot.at * size.to_vec2() - Vec2::new(viewport.x as f32, viewport.y as f32);
    let on_screen = Some(point / viewport.size().to_vec2());
    let place_in = |texture: u32| match material {
        Some(material) => {
            let offset =
                item.scene.map(|it| history.snapshot.scenes[it].offset).unwrap_or_default();
            let (sprite, own) = (&items.sprites[index], material.texture == Some(texture));
            let [x, y, width, height] = sprite.source.map(f32::from);
            let within = geometry::place_in_sprite(sprite, offset, view, point)?;
            Some(if own {
                (Vec2::new(x, y) + within * Vec2::new(width, height)) / size_of(all, texture)
            } else {
                within
            })
        }
        None if is_own && size_of(all, texture) == size.to_vec2() => on_screen,
        None => geometry::texture_coordinates(all, &items.draws[index], view, point)
            .unwrap_or(on_screen),
    };
    textures.filter_map(|it| Some(writers(history, it, spot.pass, place_in(it)?))).collect()
}

/// The render passes before this one that made a place of a texture, the latest first, back to one that cleared it. It goes
/// through copies and dispatches.
pub(super) fn writers(
    history: &PixelHistory,
    mut texture: u32,
    before: usize,
    mut at: Vec2,
) -> Vec<Spot> {
    let (all, snapshot, mut found) = (history.contents, &history.snapshot, Vec::new());
    let is_same = |a: u32, b: u32| {
        let [a, b] = [a, b].map(|it| place(&all.textures, it));
        (a.root, a.first()) == (b.root, b.first())
    };
    // The replay's own copies come first.
    let work = Vec::from_iter(
        all.views.iter().flat_map(|view| view.passes.iter().flatten().map(move |it| (view, it))),
    );
    let due = |pass: usize| {
        let own = history
            .passes
            .get(pass)
            .map_or(snapshot.passes.len(), |it| snapshot.passes_before(&snapshot.views[it[0]]));
        (own + work.len()).saturating_sub(snapshot.passes.len())
    };
    for pass in (0..before).rev() {
        for &(view, it) in work[due(pass)..due(pass + 1)].iter().rev() {
            match *it {
                Pass::CopyTexture { from, to, .. } if is_same(to.texture, texture) => {
                    let corners = |(x, y, width, height): StoredRegion| {
                        (Vec2::new(x as f32, y as f32), Vec2::new(width as f32, height as f32))
                    };
                    let (source, copy) = (corners(from.region), corners(to.region));
                    let within = (at * size_of(all, texture) - copy.0) / copy.1;
                    if within.min_element() >= 0.0 && within.max_element() < 1.0 {
                        (texture, at) = (
                            from.texture,
                            (source.0 + within * source.1) / size_of(all, from.texture),
                        );
                    }
                }
                Pass::Dispatch { effect, .. } | Pass::DispatchIndirect { effect, .. } => {
                    let mut slots =
                        all.effects[effect as usize].slots.iter().chain(&view.settings.slots);
                    if slots
                        .clone()
                        .any(|it| it.writes && it.texture.is_some_and(|it| is_same(it, texture)))
                    {
                        let read = |it: &Slot| {
                            it.texture.filter(|&read| !it.writes && is_picture(all, read))
                        };
                        texture = slots.find_map(read).unwrap_or(texture);
                    }
                }
                _ => {}
            }
        }
        let mut colors = history
            .settings(pass)
            .into_iter()
            .flat_map(|it| it.target.iter().chain(&it.more_targets));
        if colors.any(|&it| is_same(it, texture)) {
            let spot = Spot { pass, at };
            found.push(spot);
            if history.clears(pass, spot.pixel(history), true) {
                break;
            }
        }
    }
    found
}
