#version 450
// For `examples/deferred.rs`: one lamp's light on the surface that the G-buffer has at this pixel of its volume.
#include "twinframe.glsl"

TF_VIEW_CONSTANTS Camera { vec3 eye; };
TF_VIEW_TEXTURE(0) sampler2D colors;
TF_VIEW_TEXTURE(1) sampler2D normals;
TF_VIEW_TEXTURE(2) sampler2D distances;
TF_CONSTANTS Lamps { float shows_volumes; };

layout(location = 0) in vec3 on_volume;
layout(location = 2) flat in vec4 tint;
layout(location = 3) flat in vec4 lamp;

layout(location = 0) out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    vec3 to_eye = normalize(eye - on_volume);
    vec3 position = eye - to_eye * texelFetch(distances, at, 0).r;
    vec3 normal = normalize(texelFetch(normals, at, 0).xyz - 0.5);

    vec3 to_lamp = normalize(lamp.xyz - position);
    float away = distance(lamp.xyz, position);
    // It ends a little short of the volume, whose flat faces lie inside the true sphere.
    float fade = pow(max(1.0 - pow(away / (0.97 * lamp.w), 2.0), 0.0), 2.0) / (0.25 + away * away);
    float highlight = pow(max(dot(normal, normalize(to_lamp + to_eye)), 0.0), 60.0);
    vec3 sent = (texelFetch(colors, at, 0).rgb + 2.0 * highlight) * max(dot(normal, to_lamp), 0.0);
    pixel = vec4(tint.rgb * (1.6 * fade * sent + 0.15 * shows_volumes), 1.0);
}
