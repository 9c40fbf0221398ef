//! Twinframe in the scenes that have lit materials, written as in `ours`.

use twinframe::glam::Vec3;
use twinframe::prelude::*;

use crate::Result;
use crate::ours::{Ours, camera};
use crate::scene::Scene;
use crate::town::{self, Building};

fn textured(resources: &Resources, number: usize) -> twinframe::Result<Effect> {
    let texture = resources.texture(Image::new([town::TEXTURE_SIDE; 2], town::texels(number))?)?;
    resources.effect(Material::lit().color_map(&texture).roughness(town::roughness(number)))
}

fn each<T>(count: usize, make: impl Fn(usize) -> twinframe::Result<T>) -> Result<Vec<T>> {
    Ok((0..count).map(make).collect::<twinframe::Result<_>>()?)
}

impl Ours {
    pub fn materials(scene: &Scene) -> Result<Self> {
        Self::lit_cubes(scene, |resources| each(10_000, |number| textured(resources, number)))
    }

    pub fn blended(scene: &Scene) -> Result<Self> {
        let glass = |number| Material::lit().color([number as f32 / 8.0, 0.5, 1.0, 0.5]);
        Self::lit_cubes(scene, |resources| each(8, |number| resources.effect(glass(number))))
    }

    /// The scene's cubes, each with a random one of these materials.
    fn lit_cubes(
        scene: &Scene,
        materials: impl FnOnce(&Resources) -> Result<Vec<Effect>>,
    ) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let side = |mesh: usize| 2.0 * scene.meshes[mesh][7].position[0];
            let meshes =
                each(scene.meshes.len(), |it| resources.mesh(MeshData::lit_cube(side(it))))?;
            let (materials, mut rng) = (materials(resources)?, fastrand::Rng::with_seed(2));
            let objects =
                scene.objects.iter().map(|&object| (object, rng.usize(..materials.len())));
            let objects = Vec::from_iter(objects);
            Ok(Box::new(move |frame, number| {
                frame.set_camera(camera());
                let spin = Scene::spin(number);
                for (object, material) in &objects {
                    let instance = spin.translated(object.position).tinted_bytes(object.tint);
                    frame.draw(&meshes[usize::from(object.mesh)], &materials[*material], instance);
                }
            }))
        })
    }

    /// 16 walls, one behind another, that each fill the view.
    pub fn walls(is_near_first: bool) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let wall = |number| {
                let mesh = resources.mesh(MeshData::lit_rectangle(20.0 + number as f32, 20.0))?;
                Ok((
                    mesh,
                    textured(resources, number)?,
                    Transform::at(0.0, 0.0, -1.0 - number as f32),
                ))
            };
            let mut walls = each(16, wall)?;
            if !is_near_first {
                walls.reverse();
            }
            Ok(Box::new(move |frame, _| {
                frame.set_camera(Camera::perspective(1.0, 0.1, 100.0));
                walls.iter().for_each(|(mesh, material, at)| frame.draw(mesh, material, *at));
            }))
        })
    }

    /// The cascades are depth-only views, which the materials do not sample.
    pub fn town() -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let meshes = each(town::MESHES, |_| resources.mesh(MeshData::lit_cube(1.0)))?;
            let materials = each(town::MATERIALS, |number| textured(resources, number))?;
            let map = TextureData::target([town::CASCADE_SIDE; 2], TextureFormat::Depth);
            let maps = each(town::CASCADE_ENDS.len(), |_| resources.texture(map.clone()))?;
            let buildings = town::buildings();
            Ok(Box::new(move |frame, number| {
                let rotation = town::camera_rotation(number);
                let camera = Camera::perspective(town::FIELD_OF_VIEW, town::NEAR, town::FAR);
                frame.set_camera(camera.placed(Transform::from(rotation).translated(town::EYE)));
                frame.add_light(Light::ambient(Color::WHITE, 0.3));
                frame.add_light(Light::directional(town::SUN, Color::WHITE, 0.7));
                for it @ Building { mesh, material, .. } in &buildings {
                    let at = Transform::IDENTITY.translated(it.position(number));
                    frame.draw(&meshes[*mesh], &materials[*material], at);
                }
                let town = frame.list();

                let mut start = town::NEAR;
                for (map, end) in maps.iter().zip(town::CASCADE_ENDS) {
                    let camera =
                        cascade(rotation * Vec3::NEG_Z, std::mem::replace(&mut start, end), end);
                    frame.begin_view(View::new().depth_target(map).camera(camera));
                    frame.draw_list(town);
                }
            }))
        })
    }
}

/// The sun's camera for the part of the view between two distances, from a sphere round that part.
fn cascade(forward: Vec3, start: f32, end: f32) -> Camera {
    /// How far towards the sun a caster may be from the sphere.
    const CASTERS: f32 = 50.0;
    let center = town::EYE + forward * start.midpoint(end);
    let half_side = end * (town::FIELD_OF_VIEW / 2.0).tan();
    let radius = Vec3::new(half_side, half_side, (end - start) / 2.0).length();
    let camera = Camera::orthographic(2.0 * radius, 0.0, 2.0 * radius + CASTERS);
    camera.look_at(center - town::SUN * (radius + CASTERS), center)
}
