use twinframe::prelude::*;

fn main() -> std::process::ExitCode {
    App::new("Shapes").run(|_| {
        let glow = Gradient::radial([0.35, 0.35], 0.7, [(0.0, Color::YELLOW), (1.0, Color::RED)])?;
        let road = Path2d::new().move_to([0.0, 0.0]).cubic_to([100.0, -80.0], [200.0, 80.0], [300.0, 0.0]);
        let road = road.stroke(Stroke::new(12.0).cap(Cap::Round))?;
        Ok(move |_: &Context, frame: &mut Frame| {
            frame.fill_circle([100.0, 100.0], 40.0, Color::GREEN);
            frame.draw_sprite(SpriteDraw::circle([200.0, 100.0], 40.0).gradient(&glow));
            frame.draw_sprite(SpriteDraw::rect([260.0, 60.0, 120.0, 80.0]).rounded(12.0).outlined(3.0));
            frame.draw_sprite(road.at([80.0, 250.0]).tinted(Color::BLUE));
            Ok(())
        })
    })
}
