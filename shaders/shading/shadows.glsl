// Looks points up in shadow maps. Each texel is compared with the depth that the surface's own plane has there, so a
// surface at any slope needs almost no bias.

// A point is lifted off its surface by so many texels, for curves and creases.
const float TF_LIFT_ = 1.5;

// The weights of a cubic B-spline.
vec4 tf_spline_(float t) {
    vec2 ends = vec2(1.0 - t, t), inner = 4.0 - ends.yx * ends.yx * (6.0 - 3.0 * ends.yx);
    ends *= ends * ends;
    return vec4(ends.x, inner, ends.y) / 6.0;
}

// The share of 4 by 4 texels that is lit. `at` is in texels, with a depth, and `slope` is the change in that for each texel.
float tf_filter_shadow_(vec3 at, vec2 slope, float layer) {
    vec2 texel = 1.0 / vec2(textureSize(tf_shadow_maps_, 0).xy), corner = floor(at.xy - 0.5), part = at.xy - 0.5 - corner;
    vec4 across = tf_spline_(part.x), down = tf_spline_(part.y);
    vec4 rise_x = slope.x * (vec4(-1, 0, 1, 2) - part.x), rise_y = slope.y * (vec4(-1, 0, 1, 2) - part.y);
#define TF_GATHER_(x, y, columns, rows) dot(across.columns * down.rows, step(at.z + min(rise_x.columns + rise_y.rows, 0.0), \
        textureGather(tf_shadow_maps_, vec3((corner + vec2(x, y)) * texel, layer))))
    return TF_GATHER_(0, 0, xyyx, yyxx) + TF_GATHER_(2, 0, zwwz, yyxx) + TF_GATHER_(0, 2, xyyx, wwzz) + TF_GATHER_(2, 2, zwwz, wwzz);
#undef TF_GATHER_
}

// How much of the sun reaches a point of a surface, from 0 to 1.
float tf_sun_shadow(vec3 position, vec3 normal) {
    if (!tf_view_has_(TF_SUN_SHADOWS_)) return 1.0;
    float depth = -(tf_frame.world_to_camera * vec4(position, 1.0)).z;
    vec3 at = position * tf_view_.sun_axes, facing = normal * tf_view_.sun_axes;
    vec2 slope = facing.xy / max(-facing.z, 0.1) * tf_view_.cascade_depth_scale;

    // Over its last tenth, each cascade fades into the next, and the last into full light.
    float lit = 0.0, left = 1.0;
    uint first = uint(dot(step(tf_view_.cascade_ends, vec4(depth)), vec4(1.0)));
    for (uint number = first; number < tf_view_.cascade_count && left > 0.0; number++) {
        vec4 cascade = tf_view_.cascades[number];
        vec3 lifted = at + facing * (TF_LIFT_ / cascade.w);
        float end = tf_view_.cascade_ends[number], share = left * min((end - depth) / (0.1 * (end - tf_view_.cascade_start)), 1.0);
        vec3 in_map = lifted * vec3(cascade.ww, tf_view_.cascade_depth_scale) + cascade.xyz;
        lit += share * tf_filter_shadow_(in_map, slope / cascade.w, float(number));
        left -= share;
    }
    return lit + left;
}

// Right, down and forward for a map that looks this way. `map_axes` in Rust is the same.
mat3 tf_map_axes_(vec3 way) {
    float side = way.z >= 0.0 ? 1.0 : -1.0, a = -1.0 / (side + way.z), b = way.x * way.y * a;
    return mat3(1.0 + side * way.x * way.x * a, side * b, -side * way.x, b, side + way.y * way.y * a, -way.y, way);
}

// The same for a lamp, at this offset from it. `map` has its first tile, the tangent of half its angle, the depth's
// change with the inverse of distance, and whether it has six tiles.
float tf_lamp_shadow_(vec3 offset, vec3 normal, vec3 way, float inverse_range, vec4 map) {
    float size = tf_view_.lamp_map_size, texels = 0.5 * size / map.y, tile = map.x;
    offset += normal * (TF_LIFT_ * length(offset) / texels);
    if (map.w > 0.0) {
        vec3 reach = abs(offset);
        int axis = reach.x >= max(reach.y, reach.z) ? 0 : reach.y >= reach.z ? 1 : 2;
        bool is_negative = offset[axis] < 0.0;
        way = vec3(equal(ivec3(axis), ivec3(0, 1, 2))) * (is_negative ? -1.0 : 1.0);
        tile += float(2 * axis) + float(is_negative);
    }
    mat3 axes = tf_map_axes_(way);
    vec3 at = offset * axes, facing = normal * axes;
    at.z = max(at.z, 1e-12);
    vec2 slope = map.z * facing.xy / (max(-dot(facing, at), 0.1 * at.z) * texels);

    float columns = floor(float(textureSize(tf_shadow_maps_, 0).x) / size), row = floor((tile + 0.5) / columns);
    float layer = floor((row + 0.5) / columns);
    vec2 texel = clamp(at.xy / at.z * texels + 0.5 * size, 2.0, size - 2.0) + size * vec2(tile - row * columns, row - layer * columns);
    float depth = 1.0 + map.z * (inverse_range - 1.0 / at.z);
    return tf_filter_shadow_(vec3(texel, depth), slope, layer + float(tf_view_.cascade_count));
}
