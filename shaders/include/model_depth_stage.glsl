// Stands in for the vertex shader of a material where only depth is drawn. Not every driver drops the outputs that
// no fragment shader reads. It places a vertex exactly as `model_vertex.glsl` does.
#include "twinframe.glsl"

layout(location = 0) in vec3 position;

invariant gl_Position;

void main() {
    gl_Position = tf_world_to_clip(tf_local_to_world(position));
    if (TF_DRAWS_POINTS) gl_PointSize = 1.0;
}
