#version 450
// The built-in fragment shader of sprites. Start your own from this one.
#define TF_SPRITE
#include "twinframe.glsl"

layout(location = 0) out vec4 pixel;

void main() {
    pixel = tf_sprite_output(tf_sprite_color() * tf_sprite_tint());
}
