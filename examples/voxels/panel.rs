//! The words on the screen, and the live map of the pool.

use twinframe::prelude::*;
use twinframe::{PageMap, PoolMap, Readback};

/// The map has a cell for this many bytes, and this many cells in a row.
const CELL_BYTES: usize = 64 << 10;
const ROW: usize = 96;
const CELL: f32 = 3.0;
const SHADE: Color = Color::rgba(0.0, 0.0, 0.05, 0.9);

const HELP: &str = "Click to steer with the mouse, or use the arrows. WASD, Space and Shift fly; Ctrl is faster.\n\
    Left button or Q digs, right button or E builds, middle button or X explodes. - and = change the range.";

pub struct Panel {
    font: Font,
    map: PoolMap,
    next: Option<Readback<PoolMap>>,
}

impl Panel {
    pub fn new(resources: &Resources) -> Self {
        Self { font: Font::built_in(resources), map: PoolMap::default(), next: None }
    }

    pub fn draw(
        &mut self,
        ctx: &Context,
        frame: &mut Frame,
        chunks: usize,
        jobs: usize,
    ) -> GameResult {
        // A window never waits. A headless run does, so that its map is always that of the frame before.
        if let Some(next) = self.next.take_if(|_| ctx.is_headless()) {
            self.map = next.wait()?;
        } else if let Some(map) = self.next.as_mut().map(Readback::try_take).transpose()?.flatten()
        {
            (self.map, self.next) = (map, None);
        }
        self.next.get_or_insert_with(|| frame.read_pool());

        let camera = Camera2d::new().zoom(ctx.scale_factor().round().max(1.0) as f32);
        let Rect { width, height, .. } = camera.visible(frame.size());
        frame.set_camera_2d(camera);

        let (totals, mib) = (self.map.totals, |bytes: usize| bytes as f32 / (1 << 20) as f32);
        let words = format!(
            "{chunks} chunks, {jobs} waiting, {} meshed\n{:.1} MiB live, {:.1} reserved, {:.1} moved",
            totals.replacements,
            mib(totals.live_bytes),
            mib(totals.reserved_bytes),
            totals.compacted_bytes as f32 / (1 << 20) as f32,
        );
        frame.draw_text(self.font.text(&words, 13.0).at([14.0, 12.0]));
        let bottom =
            self.map.pages.iter().fold(48.0, |top, page| draw_page(frame, page, top) + CELL);
        frame.draw_sprite(
            SpriteDraw::rect([8.0, 8.0, ROW as f32 * CELL + 12.0, bottom - 4.0])
                .tinted(SHADE)
                .layer(-1),
        );

        let help = self.font.text(HELP, 12.0).wrap(width - 16.0).align(Align::Center);
        let top = height - help.measure()[1] - 8.0;
        frame.fill_rect([0.0, top, width, height], SHADE);
        frame.draw_text(help.at([width / 2.0, top + 4.0]));
        frame.fill_rect([width / 2.0 - 6.0, height / 2.0 - 1.0, 12.0, 2.0], Color::WHITE);
        frame.fill_rect([width / 2.0 - 1.0, height / 2.0 - 6.0, 2.0, 12.0], Color::WHITE);
        Ok(())
    }
}

/// A cell is as bright as it is full: green, or orange while compaction empties the page. Returns
/// where the page ends on the screen.
fn draw_page(frame: &mut Frame, page: &PageMap, top: f32) -> f32 {
    let mut cells = vec![0; page.bytes.div_ceil(CELL_BYTES)];
    for range in &page.used {
        let touched = range.start / CELL_BYTES..range.end.div_ceil(CELL_BYTES);
        for (bytes, cell) in cells[touched.clone()].iter_mut().zip(touched) {
            *bytes += range.end.min((cell + 1) * CELL_BYTES) - range.start.max(cell * CELL_BYTES);
        }
    }
    let full = if page.is_draining { [1.0, 0.6, 0.2] } else { [0.3, 0.95, 0.5] };
    for (number, &bytes) in cells.iter().enumerate() {
        let color = full.map(|channel| 0.3 + (channel - 0.3) * bytes as f32 / CELL_BYTES as f32);
        let [x, y] = [number % ROW, number / ROW].map(|it| it as f32 * CELL);
        frame.fill_rect([14.0 + x, top + y, CELL, CELL], color);
    }
    top + cells.len().div_ceil(ROW) as f32 * CELL
}
