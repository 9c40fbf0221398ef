#version 450
// For `examples/deferred.rs`: passes on a mesh's surface, in the world.
#include "twinframe.glsl"

layout(location = 0) in vec3 local_position;
layout(location = 2) in vec3 local_normal;

layout(location = 0) out vec3 position;
layout(location = 1) out vec3 normal;
layout(location = 2) flat out vec4 tint;
// The draw's origin, and its scale. For a lamp's volume these are the lamp's position and reach.
layout(location = 3) flat out vec4 sphere;

void main() {
    position = tf_local_to_world(local_position);
    normal = tf_normal_to_world(local_normal);
    tint = tf_tint();
    sphere = vec4(tf_transform()[3], length(tf_transform()[0]));
    gl_Position = tf_world_to_clip(position);
}
