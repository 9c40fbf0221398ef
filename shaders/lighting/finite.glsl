// A shader of the user's own, or blending, may have left NaN, infinite or negative light in the picture.
vec3 finite(vec3 light, float most) {
    return clamp(mix(light, vec3(0.0), isnan(light)), 0.0, most);
}
