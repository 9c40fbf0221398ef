use twinframe::prelude::*;
use twinframe::{TextPlacement, Text3d};

// `labels` is from `Text3d::new(resources)`.
fn name_tag(frame: &mut Frame, labels: &mut Text3d, font: &Font, name: &str, [x, y, z]: [f32; 3]) {
    let text = font.text(name, 16.0).align(Align::Center).outlined(1.5, Color::BLACK);
    labels.draw(frame, text.at([0.0, -text.measure()[1]]), Transform::at(x, y, z), TextPlacement::Screen);
}
