#version 450
// A glyph of a label.
#include "twinframe.glsl"

layout(location = 0) in vec4 color;
layout(location = 1) in vec2 uv;
layout(location = 2) flat in uint outline;

layout(location = 0) out vec4 pixel;

void main() {
    pixel = vec4(color.rgb, color.a * tf_coverage_to_alpha(tf_outline_coverage(outline, uv), color.rgb));
}
