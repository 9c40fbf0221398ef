#version 450
// Moves a corner of a segment's quad out from the segment, by a number of pixels.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_color;
// The segment's other end, and how far to one side this corner lies.
layout(location = 2) in vec4 other;

layout(location = 0) out vec4 color;

// Above 0 beyond the near plane.
float past_near(vec4 clip) {
    return tf_frame.far_depth == 1.0 ? clip.z : clip.w - clip.z;
}

void main() {
    vec4 here = tf_local_to_clip(position), there = tf_local_to_clip(other.xyz);
    // A point behind the eye has no place on the screen, so the segment is cut first.
    float a = past_near(here), b = past_near(there);
    if (min(a, b) < 0.0 && max(a, b) > 0.0) {
        vec4 cut = mix(here, there, a / (a - b));
        if (a < 0.0) here = cut; else there = cut;
    }
    vec2 way = (there.xy / there.w - here.xy / here.w) * tf_frame.viewport_size;
    way = tf_unit_(vec3(way, 0.0)).xy;
    vec2 pixels = other.w * vec2(-way.y, way.x) - abs(other.w) * way;
    gl_Position = here + vec4(2.0 * pixels / tf_frame.viewport_size * here.w, 0.0, 0.0);
    color = tf_srgb_to_linear(vertex_color);
}
