#version 450
// A lit, textured surface. The benchmark makes 200 of it, each with another roughness.
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D color_map;

layout(location = 0) in vec4 color;
layout(location = 1) in vec3 position;
layout(location = 2) in vec3 normal;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec4 pixel;

void main() {
    vec3 base = color.rgb * texture(color_map, uv).rgb;
    TfSurface surface = TfSurface(position, normalize(normal), base, uv.x, 0.987654 * uv.y);
    vec3 light = tf_ambient_light(surface);
    for (uint number = 0; number < tf_light_count(); number++) {
        light += tf_direct_light(surface, number);
    }
    pixel = vec4(light, 1.0);
}
