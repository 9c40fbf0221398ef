//! An [egui](https://www.egui.rs) panel that changes a scene. `painter.rs` and `input.rs` are all
//! that joins the two libraries. They leave out the clipboard and the cursor's shape, and
//! shortcuts go by a key's place on a US keyboard.

mod input;
mod painter;

use std::f32::consts::TAU;

use twinframe::prelude::*;

const UP: [f32; 3] = [0.0, 1.0, 0.0];

pub(crate) struct Workshop {
    egui: egui::Context,
    listener: input::Listener,
    painter: painter::Painter,
    ball: Mesh,
    cube: Mesh,
    effect: Effect,
    ring: Ring,
}

/// What the panel changes.
struct Ring {
    name: String,
    is_of_balls: bool,
    count: u32,
    turns_a_minute: f32,
    color: [u8; 3],
}

impl Ring {
    fn panel(&mut self, ui: &mut egui::Ui) {
        ui.heading(&self.name);
        ui.text_edit_singleline(&mut self.name);
        ui.checkbox(&mut self.is_of_balls, "Balls");
        ui.add(egui::Slider::new(&mut self.count, 1..=40).text("count"));
        ui.add(egui::Slider::new(&mut self.turns_a_minute, -20.0..=20.0).text("speed"));
        ui.color_edit_button_srgb(&mut self.color);
        ui.separator();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for n in 0..self.count {
                ui.label(format!("Number {} is at {}°", n + 1, 360 * n / self.count));
            }
        });
    }
}

impl Workshop {
    pub(crate) fn new(ctx: &mut Context) -> GameResult<Self> {
        let resources = ctx.resources();
        Ok(Self {
            egui: egui::Context::default(),
            listener: input::Listener::default(),
            painter: painter::Painter::new(resources)?,
            ball: resources.mesh(MeshData::lit_sphere(0.3))?,
            cube: resources.mesh(MeshData::lit_cube(0.5))?,
            effect: resources.effect(Material::lit().roughness(0.3))?,
            ring: Ring {
                name: "A ring".into(),
                is_of_balls: false,
                count: 16,
                turns_a_minute: 3.0,
                color: [242, 193, 78],
            },
        })
    }
}

impl Game for Workshop {
    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let input = self.listener.raw_input(ctx, self.egui.zoom_factor());
        let output = self.egui.run_ui(input, |ui| {
            egui::Panel::left("ring").default_size(230.0).show(ui, |ui| self.ring.panel(ui));
        });

        let Ring { is_of_balls, count, turns_a_minute, color: [r, g, b], .. } = self.ring;
        let mesh = if is_of_balls { &self.ball } else { &self.cube };
        let turns = turns_a_minute * ctx.clock().smooth_seconds() as f32 / 60.0;
        frame.set_background(Color::hex(0x2b3a55));
        let lens = Camera::perspective(0.8, 0.1, 50.0);
        frame.set_camera(lens.look_at([-1.2, 4.5, 6.5], [-1.2, 0.0, 0.0]));
        for n in 0..count {
            let orbit = Transform::IDENTITY.rotated(UP, TAU * (turns + n as f32 / count as f32));
            let place = orbit * Transform::at(2.2, 0.0, 0.0);
            frame.draw(mesh, &self.effect, place.tinted_bytes([r, g, b, 255]));
        }
        Ok(self.painter.paint(frame, &self.egui, output)?)
    }

    fn exit(&mut self, ctx: &mut Context) -> GameResult {
        ctx.report("name", &self.ring.name)?;
        ctx.report("balls", self.ring.is_of_balls)
    }
}

/// Public so that the tests can run it.
pub fn main() -> std::process::ExitCode {
    App::new("egui on Twinframe").run(Workshop::new)
}
