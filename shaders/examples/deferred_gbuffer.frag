#version 450
// For `examples/deferred.rs`: writes what lighting needs of a surface, into three targets at once.
#include "twinframe.glsl"

TF_VIEW_CONSTANTS Camera { vec3 eye; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) flat in vec4 tint;

layout(location = 0) out vec4 out_color;
layout(location = 1) out vec4 out_normal;
layout(location = 2) out float out_distance;

void main() {
    out_color = tint;
    out_normal = vec4(0.5 + 0.5 * normalize(normal), 1.0);
    out_distance = distance(position, eye);
}
