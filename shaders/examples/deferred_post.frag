#version 450
// For `examples/deferred.rs`: lets bright things glow, brings all light into range, and darkens the corners.
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D scene;

layout(location = 0) in vec2 uv;

layout(location = 0) out vec4 pixel;

void main() {
    vec3 light = textureLod(scene, uv, 0.0).rgb;

    // The mipmaps are a blur that is already made. A ring of lookups rounds off their squares.
    for (int step = 0; step < 6; step++) {
        float level = 3.0 + step % 2;
        vec2 offset = vec2(cos(radians(60.0 * step)), sin(radians(60.0 * step))) * 0.6 * exp2(level);
        light += 0.06 * max(textureLod(scene, uv + offset / tf_frame.viewport_size, level).rgb - 1.0, 0.0);
    }

    float vignette = 1.0 - 0.9 * dot(uv - 0.5, uv - 0.5);
    pixel = vec4((1.0 - exp(-1.3 * light)) * vignette, 1.0);
}
