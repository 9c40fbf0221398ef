#version 450
// The depth pyramid of an image with `count` samples.
#extension GL_EXT_samplerless_texture_functions : require
#include "scene.glsl"

layout(set = 0, binding = 5) uniform texture2DMS depths;

float depth_at(ivec2 pixel) {
    float farthest = -1.0;
    for (int number = 0; number < count; number++) {
        farthest = max(farthest, job.depth_sign * texelFetch(depths, pixel, number).r);
    }
    return farthest;
}

#include "depth_pyramid.glsl"
