use twinframe::prelude::*;

fn draw_tower(frame: &mut Frame, tower: &Model, placeholder: &Model) {
    frame.draw_model(if tower.is_ready() { tower } else { placeholder }, Transform::IDENTITY);
}
