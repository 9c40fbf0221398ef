// The vertex shader of materials. It reads the draw's row of the material table, so that no pixel has to.
#include "model_vertex.glsl"

struct UvTransform {
    vec4 matrix;
    vec2 offset;
    float second_uv;
    float present;
};

// `MaterialRow` in Rust.
struct Material {
    vec4 color;
    vec4 emissive_and_cutoff;
    vec4 factors;
    UvTransform maps[5];
    float is_flat;
    uvec4 entries;
};

layout(set = 0, binding = 4, std430) readonly buffer Materials { Material materials[]; };
layout(location = 7) in uint row;

// `material.glsl` says what these are.
layout(location = 3) out vec4 uv_0_and_1;
layout(location = 4) out vec4 uv_2_and_3;
layout(location = 6) out vec2 uv_4;
layout(location = 7) flat out vec4 emissive_and_cutoff;
layout(location = 8) flat out vec4 factors;
layout(location = 9) flat out uvec4 entries;

vec2 map_uv(uint map, uint maps) {
    if ((maps >> map & 1) == 0) return vec2(0.0);
    UvTransform it = materials[row].maps[map];
    return mat2(it.matrix) * (it.second_uv > 0.0 ? second_uv : first_uv) + it.offset;
}

void main() {
    place_vertex();
    color *= materials[row].color;
    emissive_and_cutoff = materials[row].emissive_and_cutoff;
    if (materials[row].is_flat > 0.0) {
        // Light that it gives off is the one colour that no map multiplies.
        emissive_and_cutoff.rgb = materials[row].color.rgb * tf_tint().rgb;
        color.rgb = vec3(0.0);
    }
    factors = materials[row].factors;
    entries = materials[row].entries;
    uint maps = entries.w;
#ifdef TF_POSED
    if (tf_is_faceted_()) entries.w |= 1 << 5;
#endif
    uv_0_and_1 = vec4(map_uv(0, maps), map_uv(1, maps));
    uv_2_and_3 = vec4(map_uv(2, maps), map_uv(3, maps));
    uv_4 = map_uv(4, maps);
}
