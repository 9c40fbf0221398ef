#version 450
// Blurs a sky as a surface of some roughness mirrors it head on. Each sample comes from the mip level whose texels are as
// large as its share of the lobe, so a few give a smooth result.
#include "twinframe.glsl"
#include "cube_face.glsl"

TF_VIEW_TEXTURE(0) samplerCube sharp;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

const float PI = 3.14159265, GOLDEN_ANGLE = 2.39996323;

void main() {
    vec3 normal = direction_at(uv), right = normalize(cross(abs(normal.y) < 0.99 ? vec3(0, 1, 0) : vec3(1, 0, 0), normal));
    mat3 axes = mat3(right, cross(normal, right), normal);
    float spread = pow(max(face.roughness, 1e-2), 4.0), side = float(textureSize(sharp, 0).x);
    vec4 sum = vec4(0.0);
    for (uint number = 0; number < face.samples; number++) {
        // A GGX facet's cosine, squared, and that of the light which it reflects.
        float share = (float(number) + 0.5) / float(face.samples), aligned = (1.0 - share) / (1.0 + (spread - 1.0) * share);
        float lit = max(2.0 * aligned - 1.0, 0.0), turn = GOLDEN_ANGLE * float(number), peak = aligned * (spread - 1.0) + 1.0;
        float solid_angle = 4.0 * PI * peak * peak / (spread * float(face.samples));
        float level = face.samples > 1 ? 0.5 * log2(solid_angle * 6.0 * side * side / (4.0 * PI)) + 0.5 : 0.0;
        vec3 way = axes * vec3(sqrt(1.0 - lit * lit) * vec2(cos(turn), sin(turn)), lit);
        sum += lit * vec4(textureLod(sharp, way, level).rgb, 1.0);
    }
    pixel = min(sum / sum.a, TF_BRIGHTEST_);
}
