#version 450
// For `examples/particles.rs`: turns the sum of the stars at each pixel into a picture with a glow.
#include "twinframe.glsl"

TF_VIEW_TEXTURE(0) sampler2D sums;
TF_VIEW_CONSTANTS Exposure { float pixels_per_star; };

layout(location = 0) in vec2 uv;

layout(location = 0) out vec4 pixel;

void main() {
    vec3 light = texture(sums, uv).rgb;
    for (int corner = 0; corner < 4; corner++) {
        light += 0.15 * texture(sums, uv + (2.4 * vec2(corner & 1, corner >> 1) - 1.2) / tf_frame.viewport_size).rgb;
    }
    pixel = vec4(1.0 - exp(-4.0 * pixels_per_star * light) + vec3(0.001, 0.001, 0.003), 1.0);
}
