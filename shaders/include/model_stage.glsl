// The vertex shader of a material that has been given another fragment shader.
#include "model_vertex.glsl"

layout(location = 3) out vec2 uv;
layout(location = 4) out vec2 other_uv;

void main() {
    place_vertex();
    uv = mesh_uv;
    other_uv = mesh_second_uv;
}
