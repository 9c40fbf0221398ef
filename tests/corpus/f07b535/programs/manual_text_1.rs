use twinframe::prelude::*;

fn caption(frame: &mut Frame, font: &Font, words: &str) {
    let text = font.text(words, 20.0).wrap(300.0).align(Align::Center).at([400.0, 50.0]);
    let [width, height] = text.measure();
    frame.fill_rect([400.0 - width / 2.0, 50.0, width, height], Color::BLACK);
    frame.draw_text(text.tinted(Color::YELLOW));
}
