use twinframe::prelude::*;

fn draw(frame: &mut Frame, bus: &Sprite, palette: &mut Palette) {
    // This company's colours are at 0x50 to 0x57. Keep such a remap between frames.
    let mut company = Remap::new();
    company.replace(0xc6..=0xcd, 0x50..=0x57);
    // The colours of water move along.
    palette.cycle(0xf5..=0xf9, 1);
    frame.draw_sprite(bus.at([100.0, 100.0]).palette(palette).remap(&company).keep_brightness(true));
}
