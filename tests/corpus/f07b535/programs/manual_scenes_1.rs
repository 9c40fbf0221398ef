use twinframe::prelude::*;

struct Level { scene: Scene, door: ObjectId }

impl Level {
    fn new(resources: &Resources, cube: &Mesh, stone: &Effect) -> twinframe::Result<Self> {
        let scene = resources.scene("level")?;
        for n in 1..100_000 {
            scene.insert(cube, stone, Transform::at((n % 300) as f32, 0.0, (n / 300) as f32))?;
        }
        let door = scene.insert(cube, stone, Transform::IDENTITY.tinted(Color::RED))?;
        Ok(Self { scene, door })
    }

    fn draw(&self, frame: &mut Frame, opened: f32) -> twinframe::Result<()> {
        self.scene.set_instance(self.door, Transform::at(0.0, opened, 0.0).tinted(Color::RED))?;
        frame.draw_scene(&self.scene);
        Ok(())
    }
}
