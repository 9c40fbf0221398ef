// The lamps of a point's cluster. `clusters.rs` writes them, and their lists, into the frame's data.

uint tf_cluster_word_(uint word) {
    return tf_data_[tf_frame.data_start_ + tf_view_.first_cluster - 1 + word / 4][word % 4];
}

vec3 tf_lamps_(TfBrdf_ brdf, vec3 position, vec3 geometry_normal) {
    vec3 seen = tf_in_view_(position), counts = tf_view_.cluster_counts, sum = vec3(0.0);
    float slice = log2(max(seen.z - tf_view_.slice_origin, 1e-30)) * tf_view_.slice_scale + tf_view_.slice_bias;
    vec3 cell = clamp(floor(vec3(seen.xy * counts.xy, slice)), vec3(0.0), counts - 1.0);
    uint cluster = uint((cell.z * counts.y + cell.y) * counts.x + cell.x);
    uint first = tf_cluster_word_(cluster), count = min(tf_cluster_word_(cluster + 1) - first, 65536);
    if (!(slice > -0.5 && slice < counts.z)) count = 0;

    for (uint entry = 0; entry < count; entry++) {
        // `LampRecord` in Rust.
        uint lamp = tf_view_.first_lamp + 4 * tf_cluster_word_(first + entry);
        vec4 place = tf_data(lamp), color = tf_data(lamp + 1), cone = tf_data(lamp + 2);
        vec3 offset = position - place.xyz;
        float distance_squared = max(dot(offset, offset), 1e-12), share = distance_squared * place.w * place.w;
        vec3 to_light = -offset * inversesqrt(distance_squared);
        float fade = max(1.0 - share * share, 0.0) * clamp(cone.w - dot(cone.xyz, to_light) * color.w, 0.0, 1.0);
        if (fade <= 0.0) continue;
        float arriving = fade * fade / distance_squared;
        if (tf_view_has_(TF_LAMP_SHADOWS_)) {
            vec4 map = tf_data(lamp + 3);
            if (map.y > 0.0) arriving *= tf_lamp_shadow_(offset, geometry_normal, cone.xyz, place.w, map);
        }
        sum += color.rgb * (arriving * tf_reflect_(brdf, to_light));
    }
    return sum;
}
