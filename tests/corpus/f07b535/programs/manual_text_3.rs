use twinframe::prelude::*;

fn warn(frame: &mut Frame, font: &Font) {
    let spans = [TextSpan::new(9..15).tinted(Color::RED).weight(700.0), TextSpan::new(0..4).italic()];
    frame.draw_text(font.text("Mind the dragon", 24.0).spans(&spans));
}
