// How a material's maps are sampled.

#ifdef INDEXED
layout(set = 1, binding = 0) uniform sampler2D texture_table[];
#define MAP(slot) texture_table[nonuniformEXT(map_entries[slot / 2] >> 16 * (slot % 2) & 0xffff)]
#else
TF_TEXTURE(0) sampler2D material_map_0;
TF_TEXTURE(1) sampler2D material_map_1;
TF_TEXTURE(2) sampler2D material_map_2;
TF_TEXTURE(3) sampler2D material_map_3;
TF_TEXTURE(4) sampler2D material_map_4;
#define MAP(slot) material_map_##slot
#endif
#define color_map MAP(0)
#define metallic_roughness_map MAP(1)
#define normal_map MAP(2)
#define occlusion_map MAP(3)
#define emissive_map MAP(4)

// It is the same for a whole triangle, so it is safe to sample under it.
bool has_map(uint slot) {
    return (map_entries.w >> slot & 1) != 0;
}

#define LOOK_UP(map, slot, at) (has_map(slot) ? texture(map, at) : vec4(1.0))

// A normal, turned by the texel of a normal map that was sampled `at` that place.
vec3 bumped_normal(vec3 normal, vec2 at, vec3 texel, float scale) {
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

    vec3 bump = 2.0 * texel - 1.0;
    right -= normal * dot(normal, right);
    if (!(dot(right, right) > 0.0)) return normal;
    right = normalize(right);
    vec3 up = cross(normal, right) * handedness;
    return normalize((bump.x * right + bump.y * up) * scale + bump.z * normal);
}

// The colour map of a cut-out. A mipmap averages thin leaves with the gaps between them, until all
// fall below the cutoff, and take the gaps' colour too. So the alpha comes from the largest level,
// which covers the right share of pixels at any distance, and so does the colour near an edge.
vec4 cut_out_color(vec4 filtered) {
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
