#version 450
// Averages the occlusion of a square of 4 by 4 pixels, as far as they are at the depth of this one.
#include "twinframe.glsl"

TF_VIEW_TEXTURE(0) sampler2D noisy;

layout(location = 0) out vec2 open_and_depth;

void main() {
    float depth = texelFetch(noisy, ivec2(gl_FragCoord.xy), 0).g;
    vec2 sum = vec2(0.0);
    for (int quarter = 0; quarter < 4; quarter++) {
        vec2 at = (floor(gl_FragCoord.xy) + 2.0 * vec2(quarter & 1, quarter >> 1)) / tf_frame.viewport_size;
        vec4 weights = max(1.0 - abs(textureGather(noisy, at, 1) - depth) / (0.15 + 0.02 * abs(depth)), 0.0);
        sum += vec2(dot(weights, textureGather(noisy, at, 0)), dot(weights, vec4(1.0)));
    }
    open_and_depth = vec2(sum.x / sum.y, depth);
}
