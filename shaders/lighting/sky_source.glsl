// The picture that a sky was made from: a panorama, or with CUBE a cube map.
#include "twinframe_shading.glsl"

const float PI = 3.14159265;

// `SkyConstants` in Rust.
TF_CONSTANTS Sky {
    vec3 to_sun;
    float sun_cosine;
    vec3 disc_color;
    float disc_radius;
    float ceiling;
} sky;

// Its light in a direction, averaged over about this angle.
#ifdef CUBE
TF_TEXTURE(0) samplerCube source;

vec3 source_light(vec3 way, float angle) {
    return textureLod(source, way, log2(angle * 2.0 / PI * float(textureSize(source, 0).x))).rgb;
}
#else
TF_TEXTURE(0) sampler2D source;

vec3 source_light(vec3 way, float angle) {
    vec2 at = vec2(way.x == 0.0 && way.z == 0.0 ? 0.0 : atan(way.z, way.x) / (2.0 * PI) + 0.5, acos(clamp(way.y, -1.0, 1.0)) / PI);
    return textureLod(source, at, log2(angle / PI * float(textureSize(source, 0).y))).rgb;
}
#endif
