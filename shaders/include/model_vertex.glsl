// Places a `ModelVertex`, and hands it on in the world's space.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_color;
layout(location = 2) in vec3 normal;
layout(location = 3) in vec4 tangent;
layout(location = 4) in vec2 first_uv;
layout(location = 5) in vec2 second_uv;

layout(location = 0) out vec4 color;
layout(location = 1) out vec3 world_position;
layout(location = 2) out vec3 world_normal;
layout(location = 5) out vec4 world_tangent;

// So that a depth pass and a colour pass of one mesh agree exactly.
invariant gl_Position;

void place_vertex() {
    color = tf_srgb_to_linear(vertex_color) * tf_tint();
    world_position = tf_local_to_world(position);
    world_normal = tf_normal_to_world(normal);
    world_tangent = tf_tangent_to_world(tangent);
    gl_Position = tf_world_to_clip(world_position);
    if (TF_DRAWS_POINTS) gl_PointSize = 1.0;
}
