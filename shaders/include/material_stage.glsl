// The vertex shader of materials. It reads the draw's row of the material table, so that no pixel has to. With EXTENDED it
// hands on what layers and surface shaders need too, and with CUSTOM it calls a surface shader's `vertex`.
#include "model_vertex.glsl"

struct MaterialMap {
    vec4 matrix;
    vec2 offset;
    float second_uv;
    float present;
};

// `MaterialRow` in Rust. Compiled surface shaders hold this layout.
struct MaterialRow {
    vec4 color;
    vec4 emissive_and_cutoff;
    vec4 factors;
    MaterialMap maps[5];
    float is_flat;
    float is_unlit;
    uvec4 entries;
};

layout(set = 0, binding = 4, std430) readonly buffer MaterialTable { MaterialRow material_rows[]; };
layout(location = 7) in uint material_row;

// `material.glsl` says what these are.
layout(location = 3) out vec4 uv_0_and_1;
layout(location = 4) out vec4 uv_2_and_3;
layout(location = 6) out vec2 uv_4;
layout(location = 7) flat out vec4 emissive_and_cutoff;
layout(location = 8) flat out vec4 material_factors;
layout(location = 9) flat out uvec4 map_entries;
#ifdef EXTENDED
layout(location = 10) out vec4 mesh_uvs;
layout(location = 11) out vec4 custom_value;
layout(location = 12) out float mesh_scale;
#endif

vec2 map_uv(vec4 uvs, uint map, uint maps) {
    if ((maps >> map & 1) == 0) return vec2(0.0);
    MaterialMap it = material_rows[material_row].maps[map];
    return mat2(it.matrix) * (it.second_uv > 0.0 ? uvs.zw : uvs.xy) + it.offset;
}

void main() {
    place_vertex();
    vec4 uvs = vec4(mesh_uv, mesh_second_uv);
    tinted_color *= material_rows[material_row].color;
    emissive_and_cutoff = material_rows[material_row].emissive_and_cutoff;
    if (material_rows[material_row].is_flat > 0.0) {
        // Light that it gives off is the one colour that no map multiplies.
        emissive_and_cutoff.rgb = material_rows[material_row].color.rgb * tf_tint().rgb;
        tinted_color.rgb = vec3(0.0);
    }
    material_factors = material_rows[material_row].factors;
    map_entries = material_rows[material_row].entries;
    uint maps = map_entries.w;
#ifdef TF_POSED
    if (tf_is_faceted_()) map_entries.w |= 1 << 5;
#endif
#ifdef EXTENDED
    if (material_rows[material_row].is_unlit > 0.0) map_entries.w |= 1 << 6;
    custom_value = vec4(mesh_position, 1.0);
#ifdef CUSTOM
    TfVertex moved = TfVertex(world_position, world_normal, tinted_color, uvs.xy, custom_value);
    vertex(moved);
    world_position = moved.position, world_normal = moved.normal, tinted_color = moved.color;
    uvs.xy = moved.uv, custom_value = moved.custom;
    gl_Position = tf_world_to_clip(world_position);
#endif
    mesh_uvs = uvs;
    mat4x3 axes = tf_transform();
    mesh_scale = (length(axes[0]) + length(axes[1]) + length(axes[2])) / 3.0;
#endif
    uv_0_and_1 = vec4(map_uv(uvs, 0, maps), map_uv(uvs, 1, maps));
    uv_2_and_3 = vec4(map_uv(uvs, 2, maps), map_uv(uvs, 3, maps));
    uv_4 = map_uv(uvs, 4, maps);
}
