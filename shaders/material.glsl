// The fragment shader of materials. The file that includes it may define LIT and MASKED. Masking is
// a shader of its own because one that can discard loses the GPU's early depth test.
#include "twinframe.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) in vec3 world_position;
layout(location = 2) in vec3 world_normal;
layout(location = 3) in vec2 uv;
layout(location = 4) in vec2 other_uv;
layout(location = 5) in vec4 world_tangent;

layout(location = 0) out vec4 pixel;

struct Placement {
    vec4 matrix;
    vec2 offset;
    float second_uv;
    float present;
};

// `Surface` in Rust.
TF_CONSTANTS Material {
    vec4 color;
    vec3 emissive;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    Placement maps[5];
} material;

TF_TEXTURE(0) sampler2D color_map;
TF_TEXTURE(1) sampler2D metallic_roughness_map;
TF_TEXTURE(2) sampler2D normal_map;
TF_TEXTURE(3) sampler2D occlusion_map;
TF_TEXTURE(4) sampler2D emissive_map;

vec2 place(Placement map) {
    return mat2(map.matrix) * (map.second_uv > 0.0 ? other_uv : uv) + map.offset;
}

// The condition is the same for a whole draw, so it is safe to sample under it.
#define LOOK_UP(map, slot) \
    (material.maps[slot].present > 0.0 ? texture(map, place(material.maps[slot])) : vec4(1.0))

vec3 bumped(vec3 normal) {
    vec2 at = place(material.maps[2]);
    vec3 right = world_tangent.xyz;
    float handedness = sign(world_tangent.w);

    // Without a tangent, the way that the texture runs is found from the neighbouring pixels.
    vec3 step_x = dFdx(world_position), step_y = dFdy(world_position);
    vec2 uv_x = dFdx(at), uv_y = dFdy(at);
    if (abs(world_tangent.w) < 0.5) {
        float turn = sign(uv_x.x * uv_y.y - uv_y.x * uv_x.y);
        right = (uv_y.y * step_x - uv_x.y * step_y) * turn;
        vec3 down = (uv_x.x * step_y - uv_y.x * step_x) * turn;
        handedness = -sign(dot(cross(normal, right), down));
    }

    vec3 bump = 2.0 * texture(normal_map, at).xyz - 1.0;
    right -= normal * dot(normal, right);
    if (!(dot(right, right) > 0.0)) return normal;
    right = normalize(right);
    vec3 up = cross(normal, right) * handedness;
    return normalize((bump.x * right + bump.y * up) * material.normal_scale + bump.z * normal);
}

void main() {
    vec4 base = color * material.color * LOOK_UP(color_map, 0);
    vec3 light = material.emissive * LOOK_UP(emissive_map, 4).rgb;
#ifdef LIT
    vec3 normal = tf_unit_(world_normal);
    if (material.maps[2].present > 0.0) normal = bumped(normal);
    vec2 finish = vec2(material.metallic, material.roughness) * LOOK_UP(metallic_roughness_map, 1).bg;
    float open = mix(1.0, LOOK_UP(occlusion_map, 3).r, material.occlusion_strength);

    TfSurface surface =
        TfSurface(world_position, gl_FrontFacing ? normal : -normal, base.rgb, finish.x, finish.y);
    light += tf_light(surface) - (1.0 - open) * tf_ambient_light(surface);
#else
    light += base.rgb;
#endif
#ifdef MASKED
    if (base.a < material.alpha_cutoff) discard;
#endif
    pixel = vec4(light, TF_BLENDS ? base.a : 1.0);
}
