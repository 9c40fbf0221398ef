#version 450
// For `examples/egui`. Its colours and textures are premultiplied sRGB, and are multiplied as that.
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = tf_srgb_to_linear(color * texture(picture, uv));
}
