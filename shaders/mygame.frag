#version 450
// The colour of MyGame's square. Change something, then run `scripts/run` again.
#include "twinframe.glsl"

layout(location = 0) in vec4 color; // the mesh's colour, from the built-in vertex shader

layout(location = 0) out vec4 pixel;

void main() {
    // Red, green and blue each follow a wave, a third of a turn apart.
    float angle = 2.0 * tf_frame.simulation_seconds;
    vec3 wave = 0.55 + 0.45 * cos(angle + radians(vec3(0.0, 120.0, 240.0)));
    pixel = color * tf_srgb_to_linear(vec4(wave, 1.0));
}
