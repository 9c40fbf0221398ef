#version 450
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = texture(picture, uv);
}
