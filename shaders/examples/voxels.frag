#version 450
// All the shading of `examples/voxels` is done at the corners.

layout(location = 0) in vec4 color;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = color;
}
