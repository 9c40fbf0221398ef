#version 450
// The built-in fragment shader: shows the colour as it comes.

layout(location = 0) in vec4 color;

layout(location = 0) out vec4 pixel;

void main() {
    pixel = color;
}
