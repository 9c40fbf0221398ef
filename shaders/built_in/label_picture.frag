#version 450
// An emoji of a label that is a picture.
#include "twinframe.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 uv;

layout(location = 0) out vec4 pixel;

TF_TEXTURE(0) sampler2D picture;

void main() {
    pixel = color * texture(picture, uv);
}
