//! Why an item has no fragment at all, on either side. The GPU has said that it has none, and
//! arithmetic says the likeliest reason.

use glam::{Mat3, Mat4, Vec2, Vec3};

use super::format::{Contents, Draw, Sprite};
use super::hidden_reason::HiddenReason;
use super::replay_passes::region;
use super::unpack;
use crate::renderer::data::{PosedVertex, VertexLayout};
use crate::renderer::frame::SnapshotView;
use crate::renderer::math::{Rect, Region, Topology, Transform};

/// The vertices that are tried, spread through the mesh.
const SAMPLES: usize = 64;

/// What is wider than this many pixels would have covered one, had it been in view.
const THIN: f32 = 2.0;

/// `area` is the part of the target that the view may touch.
fn is_within(pixel: Vec2, view: &SnapshotView, area: Region) -> bool {
    let (viewport, Region { x, y, width, height }) = (view.viewport.unwrap_or_default(), area);
    Rect::new((x - viewport.x) as f32, (y - viewport.y) as f32, width as f32, height as f32)
        .contains(pixel)
}

pub(super) fn sprite(
    sprite: &Sprite,
    offset: Vec2,
    view: &SnapshotView,
    area: Region,
) -> HiddenReason {
    let (corner, [right, down]) =
        (Vec2::from(sprite.corner) + offset, sprite.edges.map(Vec2::from));
    if !(corner + right + down).is_finite() {
        return HiddenReason::NotANumber;
    } else if right.perp_dot(down) == 0.0 {
        return HiddenReason::ZeroSize;
    }
    let pixel =
        |point: Vec2| Vec2::from(view.camera_2d.to_screen(point, view.constants.viewport()));
    let width = pixel(corner)
        .distance(pixel(corner + right))
        .min(pixel(corner).distance(pixel(corner + down)));
    let is_in_view = is_within(pixel(corner + (right + down) / 2.0), view, area);
    if is_in_view && width < THIN { HiddenReason::TooSmall } else { HiddenReason::OutsideView }
}

pub(super) fn draw(all: &Contents, draw: &Draw, view: &SnapshotView, area: Region) -> HiddenReason {
    let (effect, to_world) =
        (&all.effects[draw.effect as usize], Mat4::from(Transform::from_rows(draw.transform)));
    if !to_world.is_finite() {
        return HiddenReason::NotANumber;
    }
    let call = draw.call.as_deref();
    let area =
        call.and_then(|it| it.scissor).map(region).into_iter().fold(area, Region::intersection);
    if call.is_some_and(|it| {
        it.instances == 0
            || it.range.is_some_and(|[start, end]| start == end) && it.commands.is_none()
    }) {
        return HiddenReason::ZeroSize;
    } else if call
        .is_some_and(|it| !it.streams.is_empty() || draw.mesh.is_none() && draw.transient.is_none())
    {
        // Only its shader knows where its vertices go.
        return HiddenReason::OutsideView;
    }
    let geometry =
        draw.mesh.map(|it| &all.meshes[it as usize].geometry).or(draw.transient.as_deref());
    let Some(geometry) = geometry.filter(|it| !it.indices.is_empty()) else {
        return HiddenReason::ZeroSize;
    };
    let layout = unpack::layout(&all.vertex_types[geometry.vertex_type as usize]).ok();
    // A posed mesh fills the box of its transform, whatever its vertices say.
    let is_posed = draw.values.is_some() && layout == Some(VertexLayout::of::<PosedVertex>());
    let corner = |n: u32| Vec3::from([0, 1, 2].map(|axis| (n >> axis & 1) as f32 * 2.0 - 1.0));
    let position = |index: u32| {
        let layout = layout?;
        let own = layout.position(&geometry.vertices[index as usize * layout.stride()..]);
        if is_posed { Some(corner(index)) } else { own }
    };
    let axes = Mat3::from_mat4(to_world);
    if position(0).is_none() {
        // Only its shader can read packed positions.
        return if axes == Mat3::ZERO { HiddenReason::ZeroSize } else { HiddenReason::OutsideView };
    }

    let mut points = geometry.indices().filter_map(position).map(|it| axes * it);
    let has_size = match effect.topology.0 {
        Topology::Triangles => {
            std::iter::from_fn(|| Some([points.next()?, points.next()?, points.next()?]))
                .any(|[a, b, c]| (b - a).cross(c - a) != Vec3::ZERO)
        }
        Topology::Lines => {
            std::iter::from_fn(|| Some(points.next()? - points.next()?)).any(|it| it != Vec3::ZERO)
        }
        Topology::Points => true,
    };
    if !has_size {
        return HiddenReason::ZeroSize;
    }

    let (to_clip, step) =
        (view.constants.world_to_clip() * to_world, geometry.indices().len().div_ceil(SAMPLES));
    let clipped =
        geometry.indices().step_by(step).filter_map(position).map(|it| to_clip * it.extend(1.0));
    let pixels = clipped.filter(|it| it.w > 0.0 && (0.0..=it.w).contains(&it.z)).map(|it| {
        (Vec2::new(it.x, it.y) / it.w + 1.0) / 2.0 * Vec2::from(view.constants.viewport_size)
    });
    let pixels = Vec::from_iter(pixels);
    let [low, high] =
        [Vec2::min, Vec2::max].map(|pick| pixels.iter().copied().reduce(pick).unwrap_or_default());
    // A vertex shader that opts out of culling may have moved it.
    let is_plausible = effect.frustum_culling || (high - low).min_element() < THIN;
    match is_plausible && pixels.iter().any(|&it| is_within(it, view, area)) {
        true => HiddenReason::TooSmall,
        false => HiddenReason::OutsideView,
    }
}
