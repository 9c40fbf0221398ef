#version 450
// Draws a mesh whose own pipeline is not built yet. It needs only the vertices' positions.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;

layout(location = 0) out vec4 color;

void main() {
    gl_Position = tf_local_to_clip(position);
    color = vec4(0.2 * tf_tint().rgb, 1.0);
    if (TF_DRAWS_POINTS) gl_PointSize = 1.0;
}
