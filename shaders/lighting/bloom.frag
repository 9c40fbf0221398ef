#version 450
// One step down or up the chain of bloom's levels: four bilinear samples, which make a tent.
#include "twinframe.glsl"
#include "finite.glsl"

TF_VIEW_TEXTURE(0) sampler2D source;
// The brightest that counts, and the share of the target that is replaced.
TF_VIEW_CONSTANTS Step { float ceiling; float share; } step;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

void main() {
    vec2 reach = 0.75 / vec2(textureSize(source, 0));
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; corner++) {
        sum += finite(textureLod(source, uv + reach * (2.0 * vec2(corner & 1, corner >> 1) - 1.0), 0.0).rgb, step.ceiling);
    }
    pixel = vec4(sum / 4.0, step.share);
}
