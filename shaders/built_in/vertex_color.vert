#version 450
// The built-in vertex shader: places a `ColorVertex`, and hands on its colour times the tint.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_color;

layout(location = 0) out vec4 color;

// So that a depth pass and a colour pass of one mesh agree exactly.
invariant gl_Position;

void main() {
    gl_Position = tf_local_to_clip(position);
    color = tf_srgb_to_linear(vertex_color) * tf_tint();
    if (TF_DRAWS_POINTS) gl_PointSize = 1.0;
}
