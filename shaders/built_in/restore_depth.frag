#version 450
// As restore.frag, for depths. Each texel holds the four bytes of a float.
#include "twinframe.glsl"

TF_TEXTURE(0) sampler2D earlier;

void main() {
    gl_FragDepth = uintBitsToFloat(packUnorm4x8(texelFetch(earlier, ivec2(gl_FragCoord.xy), 0)));
}
