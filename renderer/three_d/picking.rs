//! Finds where a ray first meets triangles. Boxes are tried from near to far, and only those before the best hit are opened.

use std::collections::HashMap;

use glam::{DVec3, Mat4, Vec3};

use super::posed_model::{PosedModel, box_between};
use crate::{Mesh, MeshData, Model, ObjectId, Ray, Result, Scene, Transform, TriangleMesh};

/// Where a ray meets a triangle, from either side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// From the ray's origin.
    pub distance: f32,
    /// In the world.
    pub point: Vec3,
    /// The triangle's own, with length 1, on the side that the ray comes from.
    pub normal: Vec3,
    /// Whether that side is its front.
    pub is_front: bool,
    /// Its number within its mesh.
    pub triangle: usize,
    /// In a model, the number of its node.
    pub node: Option<usize>,
    /// In a model, the number of its part.
    pub part: Option<usize>,
    /// In a scene, its object. [`SceneModel::node_of`](crate::SceneModel::node_of) gives that one's node.
    pub object: Option<ObjectId>,
}

/// What a [`Ray`] can hit. It is worked out on the calling thread, from the meshes' [data](Mesh::data).
///
/// A mesh is taken as its finest triangles. Lines, points, cut-outs and what a vertex shader of your own does are not seen.
pub trait Pickable {
    /// The nearest hit on it, as it is drawn with this transform.
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>>;

    /// The same with no transform.
    fn pick(&self, ray: Ray) -> Result<Option<Hit>> {
        self.pick_at(ray, Transform::IDENTITY)
    }
}

impl Pickable for MeshData {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        if entry(ray, transform * box_of(self.bounding_box())).is_none() {
            return Ok(None);
        }
        let mut all = TriangleMesh::default();
        all.add(self, transform)?;
        all.pick(ray)
    }
}

impl Pickable for TriangleMesh {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        let (origin, direction) = (ray.origin().as_dvec3(), ray.direction().as_dvec3());
        let points = self.positions.iter().map(|&it| Vec3::from(transform.transform_point(it)));
        let points = Vec::from_iter(points.map(|it| it.as_dvec3() - origin));
        let hits = self.triangles.iter().enumerate().filter_map(|(number, corners)| {
            let [a, b, c] = corners.map(|it| points.get(it as usize).copied());
            Some((number, meet([a?, b?, c?], direction)?))
        });
        let nearest = hits.min_by(|a, b| a.1.0.total_cmp(&b.1.0));
        Ok(nearest.map(|(triangle, (distance, normal))| {
            let is_facing = normal.dot(direction) < 0.0;
            Hit {
                distance: distance as f32,
                point: (origin + distance * direction).as_vec3(),
                normal: if is_facing { normal } else { -normal }.normalize().as_vec3(),
                is_front: is_facing != (Mat4::from(transform).determinant() < 0.0),
                triangle,
                node: None,
                part: None,
                object: None,
            }
        }))
    }
}

impl Pickable for Mesh {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        let is_near = entry(ray, transform * box_of(self.bounds())).is_some();
        if is_near { self.data()?.pick_at(ray, transform) } else { Ok(None) }
    }
}

impl Pickable for Model {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        let boxes = self.parts().iter().map(|it| transform * it.transform * box_of(it.bounds));
        nearest(ray, boxes.enumerate(), |number| {
            let part = &self.parts()[number];
            let hit = part.mesh.pick_at(ray, transform * part.transform)?;
            Ok(hit.map(|it| Hit { node: Some(part.node), part: Some(number), ..it }))
        })
    }
}

impl Pickable for PosedModel {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        nearest(ray, self.boxes().map(|(part, it)| (part, transform * it)), |part| {
            let hit = self.with_mesh(part, |mesh, at| mesh.pick_at(ray, transform * at))?;
            Ok(hit.map(|it| Hit {
                node: Some(self.model().parts()[part].node),
                part: Some(part),
                ..it
            }))
        })
    }
}

impl Pickable for Scene {
    fn pick_at(&self, ray: Ray, transform: Transform) -> Result<Option<Hit>> {
        #[expect(clippy::mutable_key_type, reason = "a mesh is hashed by its address")]
        let mut local = HashMap::new();
        let objects = self.visible_objects();
        let boxes = objects.iter().map(|(_, mesh, instance)| {
            transform
                * instance.transform()
                * *local.entry(mesh).or_insert_with(|| box_of(mesh.bounds()))
        });
        nearest(ray, boxes.enumerate(), |number| {
            let (id, mesh, instance) = &objects[number];
            Ok(mesh
                .pick_at(ray, transform * instance.transform())?
                .map(|it| Hit { object: Some(*id), ..it }))
        })
    }
}

fn box_of([min, max]: [[f32; 3]; 2]) -> Transform {
    box_between(min.into(), max.into())
}

/// The nearest hit that `open` gives for any of these numbered boxes.
fn nearest(
    ray: Ray,
    boxes: impl Iterator<Item = (usize, Transform)>,
    open: impl Fn(usize) -> Result<Option<Hit>>,
) -> Result<Option<Hit>> {
    let mut met = Vec::from_iter(boxes.filter_map(|(number, it)| Some((entry(ray, it)?, number))));
    met.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut best = None::<Hit>;
    for (entry, number) in met {
        if best.is_some_and(|it| it.distance < entry) {
            break;
        }
        best =
            open(number)?.filter(|new| best.is_none_or(|it| new.distance < it.distance)).or(best);
    }
    Ok(best)
}

/// A distance before which the ray cannot meet the cube from -1 to 1 under this transform, unless it misses that.
/// A box that is not finite is met at once.
fn entry(ray: Ray, cube: Transform) -> Option<f32> {
    let rows = cube.to_rows();
    let center = Vec3::from(rows.map(|it| it[3]));
    let half_size = Vec3::from(rows.map(|[x, y, z, _]| x.abs() + y.abs() + z.abs()));
    // A little larger, against rounding.
    let half_size = half_size
        + 1e-5 * (half_size + center.abs() + ray.origin().abs()).max_element()
        + f32::MIN_POSITIVE;
    if !(center + half_size).is_finite() {
        return Some(0.0);
    }
    let [a, b] =
        [center - half_size, center + half_size].map(|it| (it - ray.origin()) / ray.direction());
    let (near, far) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
    (near <= far).then_some(near)
}

/// How far along a ray from the origin a triangle is, and a normal of its front. Triangles that share an edge get
/// the same product for it but for the sign, so no ray slips between them.
fn meet([a, b, c]: [DVec3; 3], direction: DVec3) -> Option<(f64, DVec3)> {
    let sides = DVec3::from([a.cross(b), b.cross(c), c.cross(a)].map(|it| it.dot(direction)));
    if sides.min_element() < 0.0 && sides.max_element() > 0.0 {
        return None;
    }
    let normal = (b - a).cross(c - a);
    let distance = normal.dot(a) / normal.dot(direction);
    (distance >= 0.0 && distance.is_finite()).then_some((distance, normal))
}
