use twinframe::prelude::*;

fn field(ctx: &Context, frame: &mut Frame, font: &Font, words: &str, caret: &mut usize) {
    let text = font.text(words, 20.0).at([40.0, 40.0]);
    if ctx.input().was_mouse_pressed(MouseButton::Left) {
        *caret = text.index_at(ctx.input().mouse_position());
    }
    frame.draw_text(text);
    frame.fill_rect(Rect { width: 1.0, ..text.caret(*caret) }, Color::WHITE);
}
