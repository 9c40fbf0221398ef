// The fragment shader of materials. The file that includes it may define LIT, MASKED and INDEXED. Masking is
// a shader of its own because one that can discard loses the GPU's early depth test.
#include "twinframe.glsl"

layout(location = 0) in vec4 color;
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
layout(location = 8) flat in vec4 factors;
// Each map's entry in the texture table, in 16 bits. The last word has a bit for each map that there is, and
// then one for a posed mesh with no normals.
layout(location = 9) flat in uvec4 entries;

layout(location = 0) out vec4 pixel;

layout(constant_id = 1006) const bool IS_POSED = false;

#ifdef INDEXED
layout(set = 1, binding = 0) uniform sampler2D texture_table[];
#define IN_TABLE(slot) texture_table[nonuniformEXT(entries[slot / 2] >> 16 * (slot % 2) & 0xffff)]
#define color_map IN_TABLE(0)
#define metallic_roughness_map IN_TABLE(1)
#define normal_map IN_TABLE(2)
#define occlusion_map IN_TABLE(3)
#define emissive_map IN_TABLE(4)
#else
TF_TEXTURE(0) sampler2D color_map;
TF_TEXTURE(1) sampler2D metallic_roughness_map;
TF_TEXTURE(2) sampler2D normal_map;
TF_TEXTURE(3) sampler2D occlusion_map;
TF_TEXTURE(4) sampler2D emissive_map;
#endif

// It is the same for a whole triangle, so it is safe to sample under it.
bool has_map(uint slot) {
    return (entries.w >> slot & 1) != 0;
}

#define LOOK_UP(map, slot, at) (has_map(slot) ? texture(map, at) : vec4(1.0))

vec3 bumped(vec3 normal) {
    vec2 at = uv_2_and_3.xy;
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
    return normalize((bump.x * right + bump.y * up) * factors.z + bump.z * normal);
}

// The colour map of a cut-out. A mipmap averages thin leaves with the gaps between them, until all
// fall below the cutoff, and take the gaps' colour too. So the alpha comes from the largest level,
// which covers the right share of pixels at any distance, and so does the colour near an edge.
vec4 cut_out(vec4 filtered) {
    vec2 at = uv_0_and_1.xy, size = vec2(textureSize(color_map, 0));
    vec2 across = dFdx(at), down = dFdy(at);

    // A regular pattern could always be hit in its gaps, so where a pixel spans several texels and no
    // edge shows at that size, each pixel looks at another place within itself.
    float texels = max(length(across * size), length(down * size));
    float spread = clamp(texels - 1.5, 0.0, 1.0) * clamp(1.0 - 4.0 * fwidth(filtered.a), 0.0, 1.0);
    vec2 jitter = fract(mat2(0.7548777, 0.4142136, 0.5698403, 0.7320508) * gl_FragCoord.xy) - 0.5;
    at += spread * (jitter.x * across + jitter.y * down);

    vec4 exact = textureLod(color_map, at, 0.0);
    float edge = 16.0 * (abs(exact.a - filtered.a) + fwidth(filtered.a));
    if (exact.a > 0.0 && exact.a < 1.0) {
        // If it is a blend of four texels, blend them again, with each weighted by its alpha too.
        vec2 part = fract(at * size - 0.5), rest = 1.0 - part;
        vec4 alphas = textureGather(color_map, at, 3);
        vec4 weights = vec4(rest.x, part.xx, rest.x) * vec4(part.yy, rest.yy) * alphas;
        mat3x4 colors = mat3x4(
            textureGather(color_map, at, 0), textureGather(color_map, at, 1), textureGather(color_map, at, 2));
        float sum = dot(weights, vec4(1.0));
        if (sum > 0.0 && abs(sum - exact.a) < 0.02 && alphas != alphas.xxxx) {
            return vec4(weights * colors / sum, exact.a);
        }
    }
    return vec4(mix(filtered.rgb, exact.rgb, min(edge, 1.0)), exact.a);
}

void main() {
    vec4 painted = LOOK_UP(color_map, 0, uv_0_and_1.xy);
#ifdef MASKED
    if (has_map(0)) painted = cut_out(painted);
#endif
    vec4 base = color * painted;
    vec3 light = emissive_and_cutoff.rgb * LOOK_UP(emissive_map, 4, uv_4).rgb;
#ifdef LIT
    vec3 normal = tf_unit_(world_normal);
    if (IS_POSED && has_map(5)) {
        vec3 facet = tf_unit_(cross(tf_unit_(dFdx(world_position)), tf_unit_(dFdy(world_position))));
        normal = (dot(facet, tf_to_camera(world_position)) > 0.0) == gl_FrontFacing ? facet : -facet;
    }
    if (has_map(2)) normal = bumped(normal);
    vec2 finish = factors.xy * LOOK_UP(metallic_roughness_map, 1, uv_0_and_1.zw).bg;
    float open = mix(1.0, LOOK_UP(occlusion_map, 3, uv_2_and_3.zw).r, factors.w);

    TfSurface surface =
        TfSurface(world_position, gl_FrontFacing ? normal : -normal, base.rgb, finish.x, finish.y);
    light += tf_light(surface) - (1.0 - open) * tf_ambient_light(surface);
#else
    light += base.rgb;
#endif
#ifdef MASKED
    if (base.a < emissive_and_cutoff.a) discard;
#endif
    pixel = vec4(min(light, TF_BRIGHTEST_), TF_BLENDS ? base.a : 1.0);
}
