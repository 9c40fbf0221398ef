#version 450
// For replays: gives a target the picture that it had before the captured frame.
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D earlier;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = texelFetch(earlier, ivec2(gl_FragCoord.xy), 0);
}
