//! Twinframe: the public API, default settings, and a `draw` for each object as it comes.

use twinframe::prelude::*;
use twinframe::{Instance, Stats};

use crate::Result;
use crate::race::{Contestant, Pictured};
use crate::scene::{CUBE_INDICES, SIDE, Scene, VERTEX_SHADER};

pub struct Ours {
    renderer: Renderer,
    meshes: Vec<Mesh>,
    effects: Vec<Effect>,
    objects: Vec<crate::scene::Object>,
}

impl Ours {
    pub fn new(scene: &Scene) -> Result<Self> {
        let renderer = Renderer::headless([SIDE, SIDE], Config::default())?;
        let resources = renderer.resources();
        let mesh = |vertices| resources.mesh(MeshData::new(vertices, CUBE_INDICES.map(u32::from))?);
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
            renderer,
        })
    }

    pub fn stats(&self) -> Stats {
        self.renderer.stats()
    }

    fn build(&mut self, number: u32) -> Result<Frame<'_>> {
        let mut frame = self.renderer.begin_frame()?;
        frame.set_camera(Camera::from_matrices(
            twinframe::glam::Mat4::IDENTITY,
            Scene::projection(),
        ));
        let spin = Scene::spin(number);
        for object in &self.objects {
            let instance: Instance =
                spin.translated(object.position).tinted(Color::from_bytes(object.tint));
            let (mesh, effect) = (usize::from(object.mesh), usize::from(object.effect));
            frame.draw(&self.meshes[mesh], &self.effects[effect], instance);
        }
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
}

impl Pictured for Ours {
    fn picture(&mut self, frame: u32) -> Result<Vec<[u8; 4]>> {
        let mut frame = self.build(frame)?;
        let screenshot = frame.screenshot();
        frame.submit()?;
        Ok(screenshot.wait()?.bytes().as_chunks().0.to_vec())
    }
}
