#version 450
// For `examples/particles.rs`: a point for each star in the list. It has no vertex attributes.
#include "twinframe.glsl"
#include "particles_star.glsl"

TF_BUFFER(0) readonly buffer Stars { Star stars[]; };
TF_BUFFER(1) readonly buffer Visible { uint visible[]; };

layout(location = 0) out vec4 color;

void main() {
    Star star = stars[visible[gl_VertexIndex]];
    gl_Position = tf_world_to_clip(star.position);
    gl_PointSize = 1.0;
    color = unpackUnorm4x8(star.color);
}
