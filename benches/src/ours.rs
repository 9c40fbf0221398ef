//! Twinframe: the public API, default settings, and a `draw` for each object as it comes.

use std::time::{Duration, Instant};

use twinframe::prelude::*;

use crate::race::{Contestant, Pixels};
use crate::scene::{self, CUBE_INDICES, Object, SIDE, Scene, VERTEX_SHADER};
use crate::{Result, glslc};

type Build = Box<dyn FnMut(&mut Frame, u32)>;

pub struct Ours {
    pub renderer: Renderer,
    build: Build,
    /// The game's own work in a frame.
    pub think: Duration,
}

struct Cubes {
    meshes: Vec<Mesh>,
    effects: Vec<Effect>,
    objects: Vec<Object>,
}

impl Cubes {
    fn new(resources: &Resources, scene: &Scene) -> Result<Self> {
        let mesh = |vertices| resources.mesh(MeshData::new(vertices, CUBE_INDICES)?);
        let effect = |fragment: &Vec<u8>| {
            let vertex = Shader::from_spirv("vertex", VERTEX_SHADER)?;
            let data =
                EffectData::new::<ColorVertex>(vertex, Shader::from_spirv("pixel", fragment)?);
            // As the built-in effects have it.
            resources.effect(data.frustum_culling(true))
        };
        Ok(Self {
            meshes: scene.meshes.iter().map(mesh).collect::<twinframe::Result<_>>()?,
            effects: scene.effects.iter().map(effect).collect::<twinframe::Result<_>>()?,
            objects: scene.objects.clone(),
        })
    }

    fn draw(&self, frame: &mut Frame, spin: Transform) {
        let (meshes, effects) = (&self.meshes[..], &self.effects[..]);
        for object in &self.objects {
            let (mesh, effect) = (usize::from(object.mesh), usize::from(object.effect));
            let instance = spin.translated(object.position).tinted_bytes(object.tint);
            frame.draw(&meshes[mesh], &effects[effect], instance);
        }
    }
}

pub fn camera() -> Camera {
    Camera::from_matrices(twinframe::glam::Mat4::IDENTITY, Scene::projection())
}

impl Ours {
    pub fn new(config: Config, prepare: impl FnOnce(&Resources) -> Result<Build>) -> Result<Self> {
        let renderer = Renderer::headless([SIDE, SIDE], config)?;
        Ok(Self { build: prepare(renderer.resources())?, renderer, think: Duration::ZERO })
    }

    pub fn cubes(scene: &Scene, config: Config) -> Result<Self> {
        Self::cubes_before(camera(), scene, config)
    }

    pub fn half_culled(scene: &Scene) -> Result<Self> {
        Self::cubes_before(camera().placed(Transform::at(1.0, 0.0, 0.0)), scene, Config::default())
    }

    fn cubes_before(camera: Camera, scene: &Scene, config: Config) -> Result<Self> {
        Self::new(config, |resources| {
            let cubes = Cubes::new(resources, scene)?;
            Ok(Box::new(move |frame, number| {
                frame.set_camera(camera);
                cubes.draw(frame, Scene::spin(number));
            }))
        })
    }

    /// No two neighbours have the same rotation.
    pub fn tumbling(scene: &Scene) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let Cubes { meshes, effects, objects } = Cubes::new(resources, scene)?;
            Ok(Box::new(move |frame, number| {
                frame.set_camera(camera());
                let spins: [_; 64] = std::array::from_fn(|n| Scene::spin(number + 9 * n as u32));
                for (object, spin) in objects.iter().zip(spins.iter().cycle()) {
                    let instance = spin.translated(object.position).tinted_bytes(object.tint);
                    frame.draw(
                        &meshes[usize::from(object.mesh)],
                        &effects[usize::from(object.effect)],
                        instance,
                    );
                }
            }))
        })
    }

    /// The objects are submitted once, and each view has its own camera.
    pub fn views(scene: &Scene, count: usize) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let cubes = Cubes::new(resources, scene)?;
            Ok(Box::new(move |frame, number| {
                frame.set_camera(camera());
                cubes.draw(frame, Scene::spin(number));
                let list = frame.make_list();
                for view in 1..count {
                    let eye = Transform::at(0.01 * view as f32, 0.0, 0.0);
                    frame.begin_view(View::new().camera(camera().placed(eye)));
                    frame.draw_list(list);
                }
            }))
        })
    }

    /// Cubes that stand still, under a camera that moves.
    pub fn scenery(scene: &Scene, is_frozen: bool) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let (cubes, spin) = (Cubes::new(resources, scene)?, Scene::spin(0));
            let mut queue = DrawQueue::new();
            for object in &cubes.objects {
                let (mesh, effect) = (usize::from(object.mesh), usize::from(object.effect));
                let instance = spin.translated(object.position).tinted_bytes(object.tint);
                queue.draw(&cubes.meshes[mesh], &cubes.effects[effect], instance);
            }
            let frozen = is_frozen.then(|| queue.freeze(resources)).transpose()?;
            Ok(Box::new(move |frame, number| {
                frame.set_camera(camera().placed(Transform::at(
                    0.05 * (number as f32).sin(),
                    0.0,
                    0.0,
                )));
                match &frozen {
                    Some(frozen) => frame.draw_frozen(frozen),
                    None => cubes.draw(frame, spin),
                }
            }))
        })
    }

    pub fn sprites(textures: usize) -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let picture =
                |n| Sprite::upload(resources, Image::new([16, 16], scene::sprite_texels(n))?);
            let pictures: Vec<_> = (0..textures).map(picture).collect::<twinframe::Result<_>>()?;
            let sprites = scene::sprites(textures);
            Ok(Box::new(move |frame, number| {
                let shift = (number % 8) as f32;
                for &(picture, [x, y]) in &sprites {
                    frame.draw_sprite(pictures[picture].at([x + shift, y + shift]));
                }
            }))
        })
    }

    /// The quads of [`Self::sprites`] as meshes, with a shader that does one fetch and no more.
    pub fn plain_quads() -> Result<Self> {
        Self::new(Config::default(), |resources| {
            let shader =
                |name| -> Result<_> { Ok(Shader::from_spirv(name, &glslc::compile(name)?)?) };
            let texture = TextureData::from(Image::new([16, 16], scene::sprite_texels(0))?);
            let effect =
                EffectData::new::<ModelVertex>(shader("plain.vert")?, shader("plain.frag")?);
            let effect = effect.texture(0, &resources.texture(texture.mipmaps(false))?);
            let effect = resources.effect(effect.blend(Blend::Alpha).depth_test(false))?;
            let quad = resources.mesh(MeshData::lit_rectangle(16.0, 16.0))?;
            let sprites = scene::sprites(1);
            Ok(Box::new(move |frame, number| {
                frame.set_camera(Camera::orthographic(SIDE as f32, -1.0, 1.0));
                let shift = (number % 8 + 8) as f32 - (SIDE / 2) as f32;
                for &(_, [x, y]) in &sprites {
                    frame.draw(&quad, &effect, Transform::at(x + shift, -y - shift, 0.0));
                }
            }))
        })
    }

    pub fn build(&mut self, number: u32) -> Result<Frame> {
        let mut frame = self.renderer.begin_frame()?;
        let start = Instant::now();
        while start.elapsed() < self.think {}
        (self.build)(&mut frame, number);
        Ok(frame)
    }
}

impl Contestant for Ours {
    fn draw(&mut self, frame: u32) -> Result {
        Ok(self.build(frame)?.submit()?)
    }

    fn finish(&mut self) -> Result {
        Ok(self.renderer.wait_idle()?)
    }

    fn picture(&mut self, frame: u32) -> Result<Option<Pixels>> {
        let mut frame = self.build(frame)?;
        let screenshot = frame.screenshot();
        frame.submit()?;
        Ok(Some(screenshot.wait()?.bytes().as_chunks().0.to_vec()))
    }

    fn work_seconds(&self) -> [Option<f64>; 2] {
        let stats = self.renderer.stats();
        [stats.application_thread, stats.render_thread].map(|it| Some(it.work_seconds))
    }

    fn vulkan_draw_commands(&self) -> Option<usize> {
        Some(self.renderer.stats().vulkan_draw_commands)
    }
}
