#version 450
// For `twinframe view`: shows a texture at 1:1, in the middle of the window.
#include "twinframe.glsl"

TF_CONSTANTS Display {
    float channels;
    // What a value is multiplied by, and then has added, to run from 0 for black to 1 for white.
    float scale;
    float bias;
    // 1 if the values are linear light, and 0 if they are to reach the screen as they are.
    float is_light;
} display;
TF_TEXTURE(0) sampler2D picture;

layout(location = 0) out vec4 pixel;

void main() {
    ivec2 size = textureSize(picture, 0);
    ivec2 at = ivec2(gl_FragCoord.xy) - (ivec2(tf_frame.viewport_size) / 2 - size / 2);
    if (any(lessThan(at, ivec2(0))) || any(greaterThanEqual(at, size))) discard;

    vec4 texel = texelFetch(picture, at, 0);
    texel = mix(texel, vec4(0.0), isnan(texel));
    pixel = clamp(texel * display.scale + display.bias, 0.0, 1.0);
    if (display.channels == 1.0) pixel.rgb = pixel.rrr;
    if (display.channels == 2.0) pixel.b = 0.0;
    if (display.channels < 4.0) pixel.a = 1.0;
    if (display.is_light == 0.0) pixel = tf_srgb_to_linear(pixel);
}
