// The fragment shader of materials. The file that includes it may define these:
//
//   LIT      by the view's lights
//   SHADED   by all of the view's lighting. With it, LAYERED has layers, and CUSTOM calls a surface shader.
//   MASKED   It is a shader of its own, because one that can discard loses the GPU's early depth test.
//   INDEXED  Its maps are in the texture table.
#include "twinframe_shading.glsl"

// Captures and compiled surface shaders hold these inputs, so they may only be added to.
layout(location = 0) in vec4 tinted_color;
layout(location = 1) in vec3 world_position;
layout(location = 2) in vec3 world_normal;
// With MSAA, a pixel's centre may lie outside its triangle, where the map has wrapped round to its far side.
#ifdef MASKED
#define UV centroid in
#else
#define UV in
#endif
// Where each map is sampled, by its slot.
layout(location = 3) UV vec4 uv_0_and_1;
layout(location = 4) UV vec4 uv_2_and_3;
layout(location = 6) UV vec2 uv_4;
layout(location = 5) in vec4 world_tangent;
layout(location = 7) flat in vec4 emissive_and_cutoff;
// Metallic, roughness, the normal map's scale and the occlusion's strength.
layout(location = 8) flat in vec4 material_factors;
// Each map's entry in the texture table, in 16 bits. The last word has a bit for each map that there is, then
// one for a posed mesh with no normals, and one for an unlit material.
layout(location = 9) flat in uvec4 map_entries;
#if defined(LAYERED) || defined(CUSTOM)
layout(location = 10) UV vec4 mesh_uvs;
layout(location = 11) in vec4 custom_value;
layout(location = 12) in float mesh_scale;
#endif

layout(location = 0) out vec4 output_color;

layout(constant_id = 1006) const bool IS_POSED = false;
layout(constant_id = 1007) const bool PREMULTIPLIES = false;

#include "material_maps.glsl"

// Normals that differ within a pixel make it rougher. Otherwise a small highlight would flash as it passes the pixel's middle.
float over_pixel(float roughness, vec3 normal) {
    vec3 across = dFdx(normal), down = dFdy(normal);
    float spread = roughness * roughness, variance = (dot(across, across) + dot(down, down)) / 12.0;
    return sqrt(sqrt(spread * spread + min(variance, 0.1)));
}

#ifdef LAYERED
#include "material_layers.glsl"
#endif

void main() {
    vec4 painted = LOOK_UP(color_map, 0, uv_0_and_1.xy);
#ifdef MASKED
    if (has_map(0)) painted = cut_out_color(painted);
#endif
    vec4 base = tinted_color * painted;
    vec3 emissive = emissive_and_cutoff.rgb * LOOK_UP(emissive_map, 4, uv_4).rgb;
    float alpha = base.a;

#if defined(LIT) || defined(SHADED)
    vec3 smooth_normal = tf_unit_(world_normal);
    if (IS_POSED && has_map(5)) {
        vec3 facet = tf_unit_(cross(tf_unit_(dFdx(world_position)), tf_unit_(dFdy(world_position))));
        smooth_normal = (dot(facet, tf_to_camera(world_position)) > 0.0) == gl_FrontFacing ? facet : -facet;
    }
    vec3 normal = smooth_normal;
    if (has_map(2)) normal = bumped_normal(normal, uv_2_and_3.xy, texture(normal_map, uv_2_and_3.xy).xyz, material_factors.z);
    vec2 finish = material_factors.xy * LOOK_UP(metallic_roughness_map, 1, uv_0_and_1.zw).bg;
    float open = mix(1.0, LOOK_UP(occlusion_map, 3, uv_2_and_3.zw).r, material_factors.w);
    float side = gl_FrontFacing ? 1.0 : -1.0;
    TfSurface point = TfSurface(world_position, side * normal, base.rgb, finish.x, finish.y);
#endif

#if defined(SHADED)
    TfExtras extras = tf_extras(point);
    extras.geometry_normal = extras.clearcoat_normal = side * smooth_normal;
    extras.emissive = emissive, extras.occlusion = open;
#if defined(LAYERED)
    add_layers(extras, smooth_normal, side);
    // It blends for its transmission alone, so its map's alpha means nothing.
    if (PREMULTIPLIES) alpha = tinted_color.a;
#elif defined(CUSTOM)
    TfFragment fragment = TfFragment(mesh_uvs.xy, mesh_uvs.zw, world_tangent, custom_value, alpha);
    surface(fragment, point, extras);
    point.normal = tf_unit_(point.normal), base.a = alpha = fragment.alpha;
#endif
    point.roughness = over_pixel(point.roughness, point.normal);
    vec4 sent = tf_shade(point, extras);
#ifdef CUSTOM
    if (has_map(6)) sent = tf_fog(vec4(point.color + extras.emissive, 1.0), world_position);
#endif
#elif defined(LIT)
    vec4 sent = vec4(emissive + (tf_light(point) - (1.0 - open) * tf_ambient_light(point)), 1.0);
#else
    vec4 sent = tf_fog(vec4(emissive + base.rgb, 1.0), world_position);
#endif

#ifdef MASKED
    if (base.a < emissive_and_cutoff.a) discard;
#endif
    if (!TF_BLENDS) alpha = 1.0;
#if defined(LAYERED) || defined(CUSTOM)
    sent.a = max(sent.a, 1.0 / 256.0);
    sent.rgb *= PREMULTIPLIES ? alpha : 1.0 / sent.a;
#endif
    output_color = vec4(min(sent.rgb, TF_BRIGHTEST_), sent.a * alpha);
}
