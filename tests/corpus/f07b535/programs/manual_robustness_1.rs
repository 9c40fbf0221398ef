use twinframe::Recovery;
use twinframe::prelude::*;

struct Land { ground: Mesh }

fn generate() -> MeshData {
    MeshData::cube(100.0, Color::GREEN).keep_source(false)
}

impl Game for Land {
    fn recovered(&mut self, _: &mut Context, _: Recovery) -> GameResult {
        if self.ground.needs_data() {
            self.ground.replace(generate())?;
        }
        Ok(())
    }

    fn submit(&mut self, _: &Context, _: &mut Frame) -> GameResult {
        Ok(())
    }
}
