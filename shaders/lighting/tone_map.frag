#version 450
// Exposes the picture, adds its bloom, and brings its light into the range of a display.
#include "twinframe.glsl"
#include "finite.glsl"

TF_VIEW_TEXTURE(0) sampler2D picture;
TF_VIEW_TEXTURE(1) sampler2D bloom;
// `ToneConstants` in Rust.
TF_VIEW_CONSTANTS Settings { float exposure; float bloom; uint tone_map; } settings;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

float largest(vec3 it) {
    return max(it.r, max(it.g, it.b));
}

// Khronos PBR Neutral.
vec3 neutral(vec3 light) {
    const float KNEE = 0.76, ROOM = 1.0 - KNEE, DESATURATION = 0.15;
    float least = -largest(-light);
    light -= least < 0.08 ? least - 6.25 * least * least : 0.04;
    float peak = largest(light), shown = 1.0 - ROOM * ROOM / (peak + ROOM - KNEE);
    return peak < KNEE ? light : mix(vec3(shown), light * (shown / peak), 1.0 / (DESATURATION * (peak - shown) + 1.0));
}

// Stephen Hill's fit to the ACES transforms for an sRGB display, brightened so that middle grey stays about as it is.
vec3 aces(vec3 light) {
    light = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823, 0.01566, 0.83777) * light / 0.6;
    light = (light * (light + 0.0245786) - 0.000090537) / (light * (0.983729 * light + 0.4329510) + 0.238081);
    return mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367, -0.00605, 1.07602) * light;
}

// Troy Sobotka's AgX, with Benjamin Wrensch's fit to its curve over 16.5 stops.
vec3 agx(vec3 light) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const mat3 OUTSET = mat3(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    vec3 x = clamp((log2(max(INSET * light, 1e-10)) + 12.47393) / 16.5, 0.0, 1.0);
    x = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(OUTSET * x, 1e-10), vec3(2.2));
}

void main() {
    vec4 drawn = textureLod(picture, uv, 0.0);
    vec3 light = finite(drawn.rgb, TF_BRIGHTEST_);
    if (settings.bloom > 0.0) light = mix(light, textureLod(bloom, uv, 0.0).rgb, settings.bloom);
    light = min(light * settings.exposure, 1e9);

    // The view's background shows where the alpha is below 1. Light is mapped as it would be over the whole pixel.
    float alpha = isnan(drawn.a) ? 1.0 : clamp(drawn.a, 0.0, 1.0), share = max(max(alpha, min(largest(light), 1.0)), 1e-6);
    light /= share;
    switch (settings.tone_map) {
        case 1: light = clamp(neutral(light), 0.0, 1.0); break;
        case 2: light = clamp(aces(light), 0.0, 1.0); break;
        case 3: light = clamp(agx(light), 0.0, 1.0); break;
    }
    pixel = vec4(min(light * share, TF_BRIGHTEST_), alpha);
}
