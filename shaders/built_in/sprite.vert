#version 450
// The vertex shader of sprites. Each is one instance of six vertices.
//
// Frozen sprites cannot know the frame's camera, or where it has put their palettes. That comes in
// the number of the first vertex:  | first table | nearest | 3 bits for the corner |
#include "twinframe.glsl"

layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 edges;
layout(location = 2) in uvec4 sprite_source;
layout(location = 3) in vec4 sprite_tint;
layout(location = 4) in uvec4 sprite_shading;

layout(location = 0) out vec4 tint;
layout(location = 1) out vec2 texel;
layout(location = 2) flat out uvec4 source;
layout(location = 3) flat out uvec4 shading;

void main() {
    // The corners 0, 1, 2 and 2, 1, 3, with X in bit 0 and Y in bit 1.
    int vertex = gl_VertexIndex & 7;
    int number = vertex < 3 ? vertex : (vertex == 5 ? 3 : 5 - vertex);
    vec2 along = vec2(number & 1, number >> 1);
    gl_Position = tf_world_to_clip(vec3(corner + along.x * edges.xy + along.y * edges.zw, 0.0));
    tint = tf_srgb_to_linear(sprite_tint);
    texel = along * vec2(sprite_source.zw);
    source = sprite_source;
    shading = sprite_shading;
    shading.y |= (gl_VertexIndex & 8) != 0 ? 2u : 0u; // `Shading::NEAREST`
    shading.zw += uint(gl_VertexIndex >> 4);
}
