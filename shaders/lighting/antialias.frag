#version 450
// Smooths edges in a finished picture, after Timothy Lottes's FXAA: it follows an edge to both its ends, and so learns how
// much of this pixel lies beyond the true line.
#include "twinframe.glsl"

TF_VIEW_TEXTURE(0) sampler2D picture;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

const float STEPS[7] = float[](1.5, 3.5, 5.5, 7.5, 11.5, 15.5, 23.5);

float brightness(vec2 offset) {
    return sqrt(dot(textureLod(picture, uv + offset / vec2(textureSize(picture, 0)), 0.0), vec4(0.3, 0.59, 0.11, 0.05)));
}

// How far the edge runs this way, and by how much the brightness on it has changed there.
vec2 edge_end(vec2 start, vec2 way, float on_edge, float contrast) {
    vec2 end;
    for (int number = 0; number < STEPS.length(); number++) {
        end = vec2(STEPS[number], brightness(start + way * STEPS[number]) - on_edge);
        if (abs(end.y) > contrast / 4.0) break;
    }
    return end;
}

void main() {
    float own = brightness(vec2(0.0));
    vec4 sides = vec4(brightness(vec2(-1, 0)), brightness(vec2(1, 0)), brightness(vec2(0, -1)), brightness(vec2(0, 1)));
    vec4 apart = abs(sides - own);
    vec2 offset = vec2(0.0);
    if (max(max(apart.x, apart.y), max(apart.z, apart.w)) > max(0.04, 0.1 * own)) {
        vec4 corners = vec4(brightness(vec2(-1, -1)), brightness(vec2(1, -1)), brightness(vec2(-1, 1)), brightness(vec2(1, 1)));
        float bend_x = dot(abs(vec3(sides.x, corners.xz) + vec3(sides.y, corners.yw) - 2.0 * vec3(own, sides.zw)), vec3(2, 1, 1));
        float bend_y = dot(abs(vec3(sides.z, corners.xy) + vec3(sides.w, corners.zw) - 2.0 * vec3(own, sides.xy)), vec3(2, 1, 1));
        vec2 across = bend_y >= bend_x ? vec2(0, 1) : vec2(1, 0), pair = bend_y >= bend_x ? apart.zw : apart.xy;
        across *= pair.x > pair.y ? -1.0 : 1.0;

        float on_edge = brightness(across / 2.0), contrast = max(pair.x, pair.y);
        vec2 first = edge_end(across / 2.0, across.yx, on_edge, contrast), second = edge_end(across / 2.0, -across.yx, on_edge, contrast);
        vec2 nearer = first.x < second.x ? first : second;
        if ((nearer.y < 0.0) != (own < on_edge)) offset = across * (0.5 - (nearer.x - 1.0) / (first.x + second.x - 1.0));
    }
    pixel = textureLod(picture, uv + offset / vec2(textureSize(picture, 0)), 0.0);
}
