#version 450
// sprite.frag, with its textures in the texture table.
#extension GL_EXT_nonuniform_qualifier : require
#define TF_SPRITE
#define TF_INDEXED_
#include "twinframe.glsl"

layout(location = 0) out vec4 pixel;

void main() {
    pixel = tf_sprite_output(tf_sprite_color() * tf_sprite_tint());
}
