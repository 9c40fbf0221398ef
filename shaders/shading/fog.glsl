// Fog whose density falls off exponentially with height.

// A colour that is multiplied by its alpha, as it looks from the camera when it is at this point of the world.
vec4 tf_fog(vec4 color, vec3 position) {
    if (!tf_view_has_(TF_FOG_)) return color;
    float depth = -(tf_frame.world_to_camera * vec4(position, 1.0)).z;
    vec3 eye = tf_lights_.eye.w > 0.0 ? tf_lights_.eye.xyz : position + tf_lights_.eye.xyz * max(depth, 0.0);
    // The mean of the density along the way, as a share of that at its lower end.
    float rise = tf_view_.fog_falloff * abs(position.y - eye.y), mean = rise > 1e-3 ? (1.0 - exp(-rise)) / rise : 1.0;
    float lowest = exp(min(tf_view_.fog_falloff * (tf_view_.fog_height - min(position.y, eye.y)), 40.0));
    float clear = exp(-tf_view_.fog_density * lowest * mean * distance(eye, position));
    // What is behind a glow has the fog's own light already.
    return vec4(mix(tf_view_.fog_color * (tf_view_has_(TF_ADDS_) ? 0.0 : color.a), color.rgb, clear), color.a);
}
