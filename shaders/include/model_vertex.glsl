// Places a `ModelVertex`, and hands it on in the world's space.
#include "twinframe.glsl"

layout(location = 0) in vec3 mesh_position;
layout(location = 1) in vec4 mesh_color;
layout(location = 2) in vec3 mesh_normal;
layout(location = 3) in vec4 mesh_tangent;
layout(location = 4) in vec2 mesh_uv;
layout(location = 5) in vec2 mesh_second_uv;

layout(location = 0) out vec4 tinted_color;
layout(location = 1) out vec3 world_position;
layout(location = 2) out vec3 world_normal;
layout(location = 5) out vec4 world_tangent;

// So that a depth pass and a colour pass of one mesh agree exactly.
invariant gl_Position;

void place_vertex() {
    tinted_color = tf_srgb_to_linear(mesh_color) * tf_tint();
    world_position = tf_local_to_world(mesh_position);
    world_normal = tf_normal_to_world(mesh_normal);
    world_tangent = tf_tangent_to_world(mesh_tangent);
    gl_Position = tf_world_to_clip(world_position);
    if (TF_DRAWS_POINTS) gl_PointSize = 1.0;
}
