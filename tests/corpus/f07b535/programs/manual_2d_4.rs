use twinframe::prelude::*;

#[derive(Clone, Copy)]
enum Tile { Grass, Tree, Water }

impl From<Tile> for usize {
    fn from(tile: Tile) -> usize { tile as usize }
}

struct Map { tiles: Vec<Tile>, sheet: Sheet, ripple: Animation, on_top: DrawQueue }

impl Map {
    fn new(resources: &Resources, tiles: Vec<Tile>) -> GameResult<Self> {
        let sheet = Sheet::load(resources, "tiles.png", Grid::new([16, 24]).margin(1).spacing(2))?;
        Ok(Self { tiles, ripple: sheet.animation(2..6, 0.15)?, sheet, on_top: DrawQueue::new() })
    }

    fn draw(&mut self, frame: &mut Frame, seconds: f64) -> GameResult {
        for (n, &tile) in self.tiles.iter().enumerate() {
            let position = [(n % 20) as f32 * 16.0, (n / 20) as f32 * 16.0];
            frame.draw_sprite(self.sheet.tile(Tile::Grass)?.at(position));
            match tile {
                Tile::Water => frame.draw_sprite(self.ripple.frame_with_phase(seconds, n).at(position)),
                Tile::Tree => self.on_top.draw_sprite(self.sheet.tile(tile)?.at(position).origin([0.0, 8.0])),
                Tile::Grass => {}
            }
        }
        frame.draw_queue(&mut self.on_top);
        Ok(())
    }
}
