//! Where an item is, by arithmetic. If the GPU has said that it has no fragment at all, this says the likeliest reason.

use glam::{Mat2, Mat3, Mat4, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::reason::{FrustumSide, HiddenReason, Outside};
use crate::renderer::capture::format::{Contents, Draw, Geometry, Sprite};
use crate::renderer::capture::replay_passes::region;
use crate::renderer::capture::unpack;
use crate::renderer::data::{PosedVertex, VertexFormat, VertexLayout};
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
    let Some(geometry) = geometry_of(all, draw) else { return HiddenReason::ZeroSize };
    let position = positions(all, draw, geometry);
    let axes = Mat3::from_mat4(to_world);
    if position(0).is_none() {
        // Only its shader can read packed positions.
        return if axes == Mat3::ZERO { HiddenReason::ZeroSize } else { HiddenReason::OutsideView };
    }

    let mut points = geometry.indices().filter_map(&position).map(|it| axes * it);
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
        geometry.indices().step_by(step).filter_map(&position).map(|it| to_clip * it.extend(1.0));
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

fn geometry_of<'a>(all: &'a Contents, draw: &'a Draw) -> Option<&'a Geometry> {
    let geometry =
        draw.mesh.map(|it| &all.meshes[it as usize].geometry).or(draw.transient.as_deref());
    geometry.filter(|it| !it.indices.is_empty())
}

/// Gives a vertex's position, if that can be read.
fn positions<'a>(
    all: &Contents,
    draw: &Draw,
    geometry: &'a Geometry,
) -> impl Fn(u32) -> Option<Vec3> + use<'a> {
    let layout = unpack::layout(&all.vertex_types[geometry.vertex_type as usize]).ok();
    // A posed mesh fills the box of its transform, whatever its vertices say.
    let is_posed = draw.values.is_some() && layout == Some(VertexLayout::of::<PosedVertex>());
    let corner = |n: u32| Vec3::from([0, 1, 2].map(|axis| (n >> axis & 1) as f32 * 2.0 - 1.0));
    move |index: u32| {
        let layout = layout?;
        let own = layout.position(
            geometry.vertices.get(index as usize * layout.stride()..)?.get(..layout.stride())?,
        );
        if is_posed { Some(corner(index)) } else { own }
    }
}

/// In clip space.
pub(super) type Triangle = [Vec4; 3];

fn to_pixel(point: Vec4, view: &SnapshotView) -> Vec2 {
    (point.xy() / point.w + 1.0) / 2.0 * Vec2::from(view.constants.viewport_size)
}

fn corners(sprite: &Sprite, offset: Vec2, view: &SnapshotView) -> [Vec2; 4] {
    let (corner, [right, down]) =
        (Vec2::from(sprite.corner) + offset, sprite.edges.map(Vec2::from));
    [corner, corner + right, corner + down, corner + right + down]
        .map(|it| view.camera_2d.to_screen(it, view.constants.viewport()).into())
}

pub(super) fn sprite_triangles(
    sprite: &Sprite,
    offset: Vec2,
    view: &SnapshotView,
) -> Vec<Triangle> {
    let to_clip = |it: Vec2| {
        (it / Vec2::from(view.constants.viewport_size) * 2.0 - 1.0).extend(0.5).extend(1.0)
    };
    let [a, b, c, d] = corners(sprite, offset, view).map(to_clip);
    vec![[a, b, c], [b, c, d]]
}

/// Some, spread through the mesh. Lines and points are taken in threes too.
pub(super) fn draw_triangles(all: &Contents, draw: &Draw, view: &SnapshotView) -> Vec<Triangle> {
    let Some(geometry) = geometry_of(all, draw) else { return Vec::new() };
    let to_clip = view.constants.world_to_clip() * Mat4::from(Transform::from_rows(draw.transform));
    let (position, indices) = (positions(all, draw, geometry), geometry.indices.as_chunks().0);
    let corner = |some: &[[u8; 4]], n: usize| {
        Some(to_clip * position(u32::from_le_bytes(some[n % some.len()]))?.extend(1.0))
    };
    let some = indices.chunks(3).step_by(indices.len().div_ceil(3 * SAMPLES));
    some.filter_map(|it| Some([corner(it, 0)?, corner(it, 1)?, corner(it, 2)?])).collect()
}

/// The side that they are all farthest past, if there is one.
pub(super) fn outside(
    triangles: &[Triangle],
    (view, area): (&SnapshotView, Region),
    is_flat: bool,
) -> Option<Outside> {
    use FrustumSide::*;
    let points = triangles.as_flattened();
    let past = |side, distance: &dyn Fn(Vec4) -> f32| {
        let distance = points.iter().map(|&it| distance(it)).reduce(f32::min)?;
        (distance >= 0.0 && distance.is_finite()).then_some(Outside { side, distance })
    };
    let projection = Mat4::from_cols_array_2d(&view.constants.camera_to_projected);
    let [low, high] = if view.constants.is_depth_reversed() { [Far, Near] } else { [Near, Far] };
    let scales =
        [projection.row(2), projection.row(3) - projection.row(2)].map(|it| it.xyz().length());
    let in_depth =
        past(low, &|it| -it.z / scales[0]).or(past(high, &|it| (it.z - it.w) / scales[1]));
    if let Some(found) = in_depth.filter(|_| !is_flat) {
        return Some(found);
    }

    let viewport = view.viewport.unwrap_or_default();
    let start = Vec2::new((area.x - viewport.x) as f32, (area.y - viewport.y) as f32);
    let end = start + area.size().to_vec2();
    // What is behind the camera has no pixel.
    let gap = |side, gap: &dyn Fn(Vec2) -> f32| {
        past(side, &|it| if it.w > 0.0 { gap(to_pixel(it, view)) } else { f32::INFINITY })
    };
    let all = [
        gap(Left, &|it| start.x - it.x),
        gap(Right, &|it| it.x - end.x),
        gap(Top, &|it| start.y - it.y),
        gap(Bottom, &|it| it.y - end.y),
    ];
    all.into_iter().flatten().max_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// The target's pixels at their middles, or the nearest that the view may touch.
pub(super) fn pixels(
    triangles: &[Triangle],
    view: &SnapshotView,
    area: Region,
) -> impl Iterator<Item = [u32; 2]> {
    let corner = |it: Region| Vec2::new(it.x as f32, it.y as f32);
    let (viewport, last) =
        (view.viewport.unwrap_or_default(), corner(area) + area.size().to_vec2() - 1.0);
    let middles = triangles.iter().map(|[a, b, c]| a + b + c).filter(|it| it.w > 0.0);
    middles.map(move |it| {
        (corner(viewport) + to_pixel(it, view)).min(last).max(corner(area)).as_uvec2().into()
    })
}

/// From 0 to 1 along its edges, if it covers that point of its viewport.
pub(super) fn place_in_sprite(
    sprite: &Sprite,
    offset: Vec2,
    view: &SnapshotView,
    point: Vec2,
) -> Option<Vec2> {
    let [corner, right, down, _] = corners(sprite, offset, view);
    let axes = Mat2::from_cols(right - corner, down - corner);
    let within = (axes.determinant() != 0.0).then(|| axes.inverse() * (point - corner))?;
    (within.min_element() >= 0.0 && within.max_element() <= 1.0).then_some(within)
}

/// Those of a draw's nearest triangle at a point of its viewport, if it has one there. The outer `None` is for a draw that has
/// no such coordinates.
pub(super) fn texture_coordinates(
    all: &Contents,
    draw: &Draw,
    view: &SnapshotView,
    point: Vec2,
) -> Option<Option<Vec2>> {
    let geometry =
        geometry_of(all, draw).filter(|_| all.effects[draw.effect as usize].frustum_culling)?;
    let vertex_type = &all.vertex_types[geometry.vertex_type as usize];
    let offset =
        vertex_type.attributes.iter().find(|it| it.0 > 0 && it.1.0 == VertexFormat::Float32x2)?.2;
    let to_clip = view.constants.world_to_clip() * Mat4::from(Transform::from_rows(draw.transform));
    let position = positions(all, draw, geometry);
    let vertex = |index: [u8; 4]| {
        let index = u32::from_le_bytes(index);
        let bytes = geometry
            .vertices
            .get(index as usize * vertex_type.stride as usize + offset as usize..)?
            .get(..8)?;
        Some((
            to_clip * position(index)?.extend(1.0),
            Vec2::from(bytemuck::pod_read_unaligned::<[f32; 2]>(bytes)),
        ))
    };
    let ray = (point / Vec2::from(view.constants.viewport_size) * 2.0 - 1.0).extend(1.0);
    let hits = geometry.indices.as_chunks().0.as_chunks::<3>().0.iter().filter_map(|&indices| {
        let [a, b, c] = indices.map(vertex);
        let [a, b, c] = [a?, b?, c?];
        // These are the weights of its corners, divided by W.
        let corners = Mat3::from_cols(a.0.xyw(), b.0.xyw(), c.0.xyw());
        let weights = (corners.determinant() != 0.0)
            .then(|| corners.inverse() * ray)
            .filter(|it| it.min_element() >= -1e-6)?;
        let depth = weights.dot(Vec3::new(a.0.z, b.0.z, c.0.z));
        let at = (weights.x * a.1 + weights.y * b.1 + weights.z * c.1) / weights.element_sum();
        Some((
            if view.constants.is_depth_reversed() { -depth } else { depth },
            at.rem_euclid(Vec2::ONE),
        ))
    });
    Some(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1))
}
