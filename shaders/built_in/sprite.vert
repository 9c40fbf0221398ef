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
layout(location = 5) in uvec2 sprite_entries;

layout(location = 0) out vec4 tint;
layout(location = 1) out vec2 texel;
layout(location = 2) flat out uvec4 source;
layout(location = 3) flat out uvec4 shading;
layout(location = 4) flat out uvec2 entries;
layout(location = 5) flat out uvec4 shape;
layout(location = 6) out vec4 clip;

layout(constant_id = 1010) const bool TF_SHAPES_ = true;

// Whether each texel lies exactly on a pixel. The camera's space is in pixels.
bool is_aligned() {
    mat2 to_pixels = mat2(tf_frame.world_to_camera);
    vec2 start = to_pixels * corner + tf_frame.world_to_camera[3].xy;
    vec4 sides = abs(vec4(to_pixels * edges.xy, to_pixels * edges.zw));
    vec4 upright = vec4(sprite_source.z, 0.0, 0.0, sprite_source.w);
    float error = min(distance(sides, upright), distance(sides, upright.yxwz));
    return error + distance(start, round(start)) < 1.0 / 1024.0;
}

// How far a glyph moves, so that the start of its line is on the corner of a pixel.
vec2 snap(uint outline, float line_start) {
    mat2 to_pixels = mat2(tf_frame.world_to_camera);
    vec2 along = (vec2(line_start, 0.0) - tf_point_(outline)) / tf_point_(outline + 2), right = to_pixels * edges.xy;
    vec2 start = to_pixels * (corner + mat2(edges) * along) + tf_frame.world_to_camera[3].xy;
    // Rounding must not tip the glyphs of a line different ways, so no common fraction lies at the tipping point.
    bool is_upright = abs(right.y) < 1e-4 * abs(right.x);
    return is_upright ? inverse(to_pixels) * (floor(start + 0.5173) - start) : vec2(0.0);
}

void main() {
    // The corners 0, 1, 2 and 2, 1, 3, with X in bit 0 and Y in bit 1.
    int vertex = gl_VertexIndex & 7;
    int number = vertex < 3 ? vertex : (vertex == 5 ? 3 : 5 - vertex);
    vec2 along = vec2(number & 1, number >> 1);
    tint = tf_srgb_to_linear(sprite_tint);
    source = sprite_source;
    shading = sprite_shading;
    shading.y |= (gl_VertexIndex & 8) != 0 ? 2u : 0u; // `Shading::NEAREST`
    shading.y |= is_aligned() ? 256u : 0u; // `TF_ALIGNED_`
    entries = sprite_entries;
    shading.zw += uint(gl_VertexIndex >> 4);

    vec2 start = corner, size = vec2(length(edges.xy), length(edges.zw));
    shape = uvec4(sprite_source.xz | sprite_source.yw << 16, floatBitsToUint(size));
    if (TF_SHAPES_ && (shading.y & 512u) != 0) { // `Shading::SHAPE`
        source = uvec4(0, 0, 1, 1);
        // The quad grows to reach every pixel that the shape touches.
        float area = abs(determinant(mat2(edges))) * length(tf_frame.world_to_camera[0].xy);
        along += area > 0.0 ? (along - 0.5) * 1.5 * size.yx / area : vec2(0.0);
        if ((shape.x & 7) == TF_SNAPPED_OUTLINE_) start += snap(64 * (shading.z + (shape.x >> 3)), uintBitsToFloat(shape.y));
    }
    vec2 position = start + along.x * edges.xy + along.y * edges.zw;
    gl_Position = tf_world_to_clip(vec3(position, 0.0));
    texel = along * vec2(source.zw);

    // See `FrameConstants::for_sprites`.
    vec4 turned = tf_frame.camera_to_projected[2];
    clip = turned.w > 0.0 ? vec4(position - turned.xy, turned.xy + turned.zw - position) : vec4(1.0);
}
