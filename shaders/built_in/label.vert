#version 450
// Places a corner of a glyph of a label. `LabelPlacement` in Rust says how.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_color;
layout(location = 2) in vec2 vertex_uv;
layout(location = 3) in uvec2 numbers;

layout(location = 0) out vec4 color;
layout(location = 1) out vec2 uv;
layout(location = 2) flat out uint outline;

void main() {
    vec3 upright = vec3(position.x, -position.y, 0.0), origin = tf_local_to_world(vec3(0.0));
    if (numbers.y == 0) {
        gl_Position = tf_world_to_clip(origin);
        vec2 pixel = round((0.5 * gl_Position.xy / gl_Position.w + 0.5) * tf_frame.viewport_size) + position.xy;
        gl_Position.xy = (2.0 * pixel / tf_frame.viewport_size - 1.0) * gl_Position.w;
    } else if (numbers.y == 1) {
        float scale = distance(tf_local_to_world(vec3(0.0, 1.0, 0.0)), origin);
        gl_Position = tf_frame.camera_to_projected * (tf_frame.world_to_camera * vec4(origin, 1.0) + vec4(scale * upright, 0.0));
    } else {
        gl_Position = tf_local_to_clip(upright);
    }
    color = tf_srgb_to_linear(vertex_color);
    uv = vertex_uv;
    outline = numbers.x;
}
