// Light that comes from all round: the sky's and the ambient light, as far as they are not occluded, and what is behind glass.

// The light round a direction, as a surface of this roughness mirrors it. With a roughness of 1, it is what a matt one gets.
vec3 tf_sky_light(vec3 way, float roughness) {
    if (!tf_view_has_(TF_SKY_)) return tf_lights_.ambient;
    float level = float(textureQueryLevels(tf_sky_) - 1) * roughness * (2.0 - roughness);
    return tf_lights_.ambient + tf_view_.sky_intensity * textureLod(tf_sky_, tf_in_sky_(way), level).rgb;
}

// The share of the sky that a point of an opaque surface sees. Of the four nearest texels, those at its depth count.
float tf_ambient_occlusion(vec3 position) {
    if (!tf_view_has_(TF_OCCLUSION_) || TF_BLENDS) return 1.0;
    vec3 seen = tf_in_view_(position);
    vec2 size = vec2(textureSize(tf_occlusion_, 0)), corner = floor(seen.xy * size - 0.5);
    vec2 part = seen.xy * size - 0.5 - corner, rest = 1.0 - part, at = (corner + 1.0) / size;
    float depth = seen.z / tf_view_.occlusion_radius;
    vec4 apart = (textureGather(tf_occlusion_, at, 1) - depth) / (0.05 + 0.01 * abs(depth));
    vec4 weights = (vec4(rest.x, part.xx, rest.x) * vec4(part.yy, rest.yy) + 0.01) / (1.0 + apart * apart * apart * apart);
    return (dot(weights, textureGather(tf_occlusion_, at, 0)) + 1e-3) / (dot(weights, vec4(1.0)) + 1e-3);
}

// What occludes a surface is taken to be like it, and so gives some of the light back.
vec3 tf_with_bounces_(float open, vec3 albedo) {
    return open / max(1.0 - min(albedo, 1.0) * (1.0 - open), 1e-3);
}

vec3 tf_mirrored_(TfLobe_ lobe, vec3 to_camera, float open, float baked, vec3 albedo) {
    float spread = lobe.roughness * lobe.roughness, smoothness = 1.0 - spread;
    // A rough reflection leans towards the normal. A sharp one is occluded only at a glance. Both are as Lagarde has them.
    vec3 way = mix(lobe.normal, reflect(-to_camera, lobe.normal), smoothness * (sqrt(smoothness) + spread));
    vec2 both = vec2(open, baked);
    both = clamp(pow(lobe.seen + both, vec2(exp2(-16.0 * spread - 1.0))) - 1.0 + both, 0.0, 1.0);
    return lobe.albedo * tf_sky_light(way, lobe.roughness) * min(tf_with_bounces_(both.x, albedo), both.y);
}

vec3 tf_indirect_(TfBrdf_ brdf, vec3 position, float baked) {
    float open = tf_ambient_occlusion(position);
    vec3 matt = brdf.matt + brdf.sheen * brdf.sheen_albedo;
    vec3 albedo = matt + brdf.clear + brdf.mirror.albedo + (1.0 - brdf.under_coat);
    vec3 sent = matt * tf_sky_light(brdf.mirror.normal, 1.0) * min(tf_with_bounces_(open, albedo), baked);
    sent += tf_mirrored_(brdf.mirror, brdf.to_camera, open, baked, albedo);
    if (brdf.has_coat) sent += tf_mirrored_(brdf.coat, brdf.to_camera, open, baked, albedo);
    return sent;
}

// What a clear surface adds to its colour and to its alpha. Blending lets through what is neither bent, blurred nor tinted,
// so other glass shows behind it. The rest comes from the backdrop.
vec4 tf_transmitted_(TfBrdf_ brdf, vec3 position, TfExtras extras) {
    vec3 way = refract(-brdf.to_camera, brdf.mirror.normal, 1.0 / max(extras.ior, 1.0));
    vec3 share = brdf.clear * exp(-extras.absorption * extras.thickness);
    float blur = brdf.mirror.roughness * brdf.mirror.roughness * (1.0 - 1.0 / max(extras.ior, 1.0));
    if (!tf_view_has_(TF_BACKDROP_)) {
        if (TF_BLENDS) return vec4(vec3(0.0), -dot(share, vec3(1.0 / 3.0)));
        return vec4(share * tf_sky_light(extras.thickness > 0.0 ? way : -brdf.to_camera, sqrt(blur)), 0.0);
    }
    vec2 size = vec2(textureSize(tf_backdrop_, 0)), at = tf_in_view_(position + way * extras.thickness).xy;
    float texels = 0.5 * size.y * blur, level = log2(max(texels, 1.0));
    vec2 reach = 0.4 * texels / size;
    vec4 behind = 0.25 * (textureLod(tf_backdrop_, at + reach, level) + textureLod(tf_backdrop_, at - reach, level)
        + textureLod(tf_backdrop_, at + vec2(reach.x, -reach.y), level) + textureLod(tf_backdrop_, at - vec2(reach.x, -reach.y), level));
    float blended = TF_BLENDS && extras.thickness <= 0.0 ? min(share.r, min(share.g, share.b)) * max(1.0 - texels, 0.0) : 0.0;
    return vec4((share - blended) * (behind.rgb + tf_view_.background.rgb * (1.0 - behind.a)), -blended);
}
