#version 450
// The depth pyramid of an image with one sample.
#extension GL_EXT_samplerless_texture_functions : require
#include "scene.glsl"

layout(set = 0, binding = 5) uniform texture2D depths;

float depth_at(ivec2 pixel) {
    return job.depth_sign * texelFetch(depths, pixel, 0).r;
}

#include "depth_pyramid.glsl"
