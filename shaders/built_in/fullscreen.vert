#version 450
// The vertex shader of full-screen effects: its vertices are in clip space, once the draw has fitted them to a letterbox.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;

layout(location = 0) out vec2 uv;

void main() {
    // At the far plane, so that with the depth test on it is a sky.
    gl_Position = vec4(tf_local_to_world(position).xy, tf_frame.far_depth, 1.0);
    uv = position.xy * 0.5 + 0.5;
}
