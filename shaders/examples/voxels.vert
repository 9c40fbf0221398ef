#version 450
// Unpacks a corner of `examples/voxels`, and fades it into the sky with distance.
#include "twinframe.glsl"

TF_CONSTANTS Haze { vec3 sky; float reach; } haze;

layout(location = 0) in uvec4 place; // within its chunk, and how much light reaches it
layout(location = 1) in vec4 paint;
layout(location = 0) out vec4 color;

void main() {
    vec3 world = tf_local_to_world(vec3(place.xyz));
    gl_Position = tf_world_to_clip(world);
    vec3 lit = tf_srgb_to_linear(paint).rgb * tf_tint().rgb * (float(place.w) / 255.0);
    float away = length((tf_frame.world_to_camera * vec4(world, 1.0)).xyz) / haze.reach;
    color = vec4(mix(lit, haze.sky, smoothstep(0.25, 1.0, away)), 1.0);
}
