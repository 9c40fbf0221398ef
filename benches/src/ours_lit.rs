//! Twinframe in the scenes that have lit materials, written as in `ours`.

use twinframe::glam::Vec3;
use twinframe::prelude::*;

use crate::ours::{Ours, camera};
use crate::scene::Scene;
use crate::town::{self, Building};
use crate::{Result, crowd};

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

    /// With a `draw` for each object in each frame.
    pub fn town_loop(config: Config) -> Result<Self> {
        Self::new(config, |resources| {
            let (mut town, buildings) = (Town::new(resources, true)?, town::buildings());
            let (meshes, materials) = (town.meshes.clone(), town.materials.clone());
            Ok(Box::new(move |frame, number| {
                town.draw(frame, (number, town::EYE), |frame| {
                    for it @ Building { mesh, material, .. } in &buildings {
                        let at = Transform::IDENTITY.translated(it.position(number));
                        frame.draw(&meshes[*mesh], &materials[*material], at);
                    }
                })
            }))
        })
    }

    /// With a scene of so many objects.
    pub fn town(objects: usize, config: Config) -> Result<Self> {
        Self::new(config, |resources| {
            let mut town = Town::new(resources, true)?;
            let scene = town.scene(resources, objects)?;
            Ok(Box::new(move |frame, number| {
                town.draw(frame, (number, town::EYE), |frame| scene.draw(frame, number))
            }))
        })
    }

    /// The same where those that move also turn, which takes a larger edit.
    pub fn turning_town(config: Config) -> Result<Self> {
        Self::new(config, |resources| {
            let mut town = Town::new(resources, true)?;
            let scene = town.scene(resources, town::OBJECTS)?;
            Ok(Box::new(move |frame, number| {
                let turn = Transform::from(town::camera_rotation(number));
                town.draw(frame, (number, town::EYE), |frame| {
                    scene.draw_turned(frame, number, turn)
                })
            }))
        })
    }

    /// The nearest of the town's cubes, which stand still, with no shadows and so many lamps.
    pub fn lamps(count: usize) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let mut town = Town::new(resources, true)?;
            town.renderer.iter_mut().for_each(|it| _ = it.set_shadows(None));
            town.lamps = town::lamps(count)
                .map(|at| Lamp::point(at, Color::WHITE, 1.0, town::LAMP_RANGE))
                .collect();
            let scene =
                TownScene { moving: Vec::new(), ..town.scene(resources, town::LIT_OBJECTS)? };
            Ok(Box::new(move |frame, number| {
                town.draw(frame, (number, town::EYE), |frame| scene.draw(frame, number))
            }))
        })
    }

    /// Each fox has a player and a pose of its own.
    pub fn crowd(path: &std::path::Path) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let model = resources.model(ModelData::load(path)?)?;
            let mut foxes = Vec::from_iter(crowd::foxes().map(|(place, ahead)| {
                let mut player = AnimationPlayer::new(model.tree());
                player.play(&model.tree().clips()[crowd::CLIP], 0.0);
                player.seek(ahead);
                (
                    player,
                    PosedModel::new(&model),
                    Transform::IDENTITY.scaled(crowd::SCALE).translated(place),
                )
            }));
            Ok(Box::new(move |frame, _| {
                let camera = Camera::perspective(crowd::FIELD_OF_VIEW, crowd::NEAR, crowd::FAR);
                frame.set_camera(camera.look_at(crowd::EYE, Vec3::ZERO));
                frame.add_light(Light::ambient(Color::WHITE, 0.3));
                frame.add_light(Light::directional(town::SUN, Color::WHITE, 0.7));
                for (player, fox, place) in &mut foxes {
                    player.advance(crowd::STEP_SECONDS);
                    player
                        .pose(1.0)
                        .and_then(|it| fox.set_pose(it))
                        .expect("the clip is the fox's own");
                    fox.draw(frame, *place);
                }
            }))
        })
    }

    pub fn streets(has_occlusion_culling: bool) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let mut town = Town::new(resources, false)?;
            let scene = town.scene(resources, town::OBJECTS)?;
            for ([center, size], material) in town::walls().zip(town.materials.iter().cycle()) {
                scene.all.insert(
                    &town.meshes[0],
                    material,
                    Transform::IDENTITY.stretched(size).translated(center),
                )?;
            }
            scene.all.set_occlusion_culling(has_occlusion_culling);
            Ok(Box::new(move |frame, number| {
                town.draw(frame, (number, town::STREET_EYE), |frame| scene.draw(frame, number))
            }))
        })
    }
}

struct Town {
    meshes: Vec<Mesh>,
    materials: Vec<Effect>,
    renderer: Option<Renderer3d>,
    lamps: Vec<Lamp>,
}

struct TownScene {
    all: twinframe::Scene,
    moving: Vec<(ObjectId, Building)>,
}

impl Town {
    fn new(resources: &Resources, has_cascades: bool) -> Result<Self> {
        // As in Bevy, only the fronts of triangles cast.
        let [.., distance] = town::CASCADE_ENDS;
        let shadows =
            Shadows::default().distance(distance).size(town::CASCADE_SIDE).two_sided(false);
        let mut renderer = Renderer3d::new(resources);
        renderer.set_tone_map(ToneMap::None).set_shadows(shadows);
        Ok(Self {
            meshes: each(town::MESHES, |_| resources.mesh(MeshData::lit_cube(1.0)))?,
            materials: each(town::MATERIALS, |number| textured(resources, number))?,
            renderer: has_cascades.then_some(renderer),
            lamps: Vec::new(),
        })
    }

    fn scene(&self, resources: &Resources, objects: usize) -> Result<TownScene> {
        let (all, mut moving) = (resources.scene("town")?, Vec::new());
        for it in town::buildings_of(objects) {
            let at = Transform::IDENTITY.translated(it.home);
            let id = all.insert(&self.meshes[it.mesh], &self.materials[it.material], at)?;
            moving.extend(it.moves.then_some((id, it)));
        }
        Ok(TownScene { all, moving })
    }

    fn draw(
        &mut self,
        frame: &mut Frame,
        (number, eye): (u32, Vec3),
        objects: impl FnOnce(&mut Frame),
    ) {
        let rotation = town::camera_rotation(number);
        let camera = Camera::perspective(town::FIELD_OF_VIEW, town::NEAR, town::FAR);
        frame.set_camera(camera.placed(Transform::from(rotation).translated(eye)));
        frame.add_light(Light::ambient(Color::WHITE, 0.3));
        frame.add_light(Light::directional(town::SUN, Color::WHITE, 0.7));
        objects(frame);
        if let Some(renderer) = &mut self.renderer {
            renderer.render(frame, &self.lamps).expect("its targets are small");
        }
    }
}

impl TownScene {
    fn draw(&self, frame: &mut Frame, number: u32) {
        self.draw_turned(frame, number, Transform::IDENTITY);
    }

    fn draw_turned(&self, frame: &mut Frame, number: u32, turn: Transform) {
        for (id, building) in &self.moving {
            let at = turn.translated(building.position(number));
            self.all.set_instance(*id, at).expect("none is removed");
        }
        frame.draw_scene(&self.all);
    }
}
