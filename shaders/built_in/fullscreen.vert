#version 450
// The vertex shader of full-screen effects: its vertices are in clip space already.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
// With no alpha it is a corner of a letterbox, and has its place in that.
layout(location = 1) in vec4 corner;

layout(location = 0) out vec2 uv;

void main() {
    // At the far plane, so that with the depth test on it is a sky.
    gl_Position = vec4(position.xy, tf_frame.far_depth, 1.0);
    uv = corner.a == 0.0 ? corner.xy : position.xy * 0.5 + 0.5;
}
