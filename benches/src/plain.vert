#version 450
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
layout(location = 4) in vec2 vertex_uv;
layout(location = 0) out vec2 uv;

void main() {
    gl_Position = tf_local_to_clip(position);
    uv = vertex_uv;
}
