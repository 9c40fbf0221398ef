#version 450
// For `examples/scene.rs`: a lit surface on which the first light casts shadows.
#include "twinframe.glsl"

TF_CONSTANTS Finish {
    mat4 world_to_sun;
    float metallic;
    float roughness;
};
TF_TEXTURE(0) sampler2D color_map;
TF_TEXTURE(1) sampler2DShadow shadow_map;

// From the vertex shader of materials.
layout(location = 0) in vec4 color;
layout(location = 1) in vec3 position;
layout(location = 2) in vec3 normal;
layout(location = 3) in vec2 uv;

layout(location = 0) out vec4 pixel;

// 1 in the sun, and 0 in shadow. Each lookup blends four comparisons.
float sunlight() {
    vec3 seen = (world_to_sun * vec4(position + 0.03 * normal, 1.0)).xyz;
    vec2 texel = 1.0 / textureSize(shadow_map, 0);
    float sum = 0.0;
    for (int corner = 0; corner < 4; corner++) {
        vec2 offset = (vec2(corner % 2, corner / 2) - 0.5) * texel;
        sum += texture(shadow_map, vec3(seen.xy * 0.5 + 0.5 + offset, seen.z));
    }
    return sum / 4.0;
}

void main() {
    vec3 base = color.rgb * texture(color_map, uv).rgb;
    TfSurface surface = TfSurface(position, normalize(normal), base, metallic, roughness);
    vec3 light = tf_ambient_light(surface) + sunlight() * tf_direct_light(surface, 0);
    for (uint number = 1; number < tf_light_count(); number++) {
        light += tf_direct_light(surface, number);
    }
    pixel = vec4(light, 1.0);
}
