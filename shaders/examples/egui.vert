#version 450
// For `examples/egui`. The draw's transform takes egui's points to clip space.
#include "twinframe.glsl"

layout(location = 0) in vec2 position;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_color;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;

void main() {
    gl_Position = vec4(tf_local_to_world(vec3(position, 0.0)), 1.0);
    uv = vertex_uv;
    color = vertex_color;
}
