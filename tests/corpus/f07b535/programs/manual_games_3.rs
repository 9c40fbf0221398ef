use twinframe::prelude::*;

fn steer(ctx: &Context) -> ([f32; 2], bool) {
    let pad = ctx.input().gamepad();
    (pad.left_stick(), pad.was_pressed(GamepadButton::South))
}
