#version 450
// For `examples/shader.rs`: ripples from the middle and from the mouse. Change it while that runs.
#include "twinframe.glsl"

TF_CONSTANTS Toy {
    vec2 mouse; // in pixels from the top left
};

layout(location = 0) in vec2 uv; // from 0, 0 at the top left to 1, 1

layout(location = 0) out vec4 pixel;

float ripple(vec2 source) {
    float away = distance(uv * tf_frame.viewport_size, source) / tf_frame.viewport_size.y;
    return sin(50.0 * away - 4.0 * tf_frame.simulation_seconds) / (1.0 + 2.0 * away);
}

void main() {
    float height = ripple(tf_frame.viewport_size / 2.0) + ripple(mouse);
    vec3 color = mix(vec3(0.03, 0.15, 0.35), vec3(0.55, 0.9, 1.0), smoothstep(-1.0, 1.4, height));
    pixel = tf_srgb_to_linear(vec4(color, 1.0));
}
