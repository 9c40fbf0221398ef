#version 450
// For `examples/deferred.rs`: the night sky's light on every surface.
#include "twinframe.glsl"

TF_VIEW_TEXTURE(0) sampler2D colors;
TF_VIEW_TEXTURE(1) sampler2D normals;

layout(location = 0) out vec4 pixel;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    float upward = texelFetch(normals, at, 0).y;
    pixel = vec4(vec3(0.012, 0.016, 0.035) * upward * texelFetch(colors, at, 0).rgb, 1.0);
}
