#version 450

// bgfx has room for 128 bytes of uniforms a draw, so it multiplies the matrices.
layout(binding = 0) uniform Draw { mat4 u_modelViewProj; vec4 u_tint; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 vertex_color;
layout(location = 0) out vec4 color;

vec4 to_linear(vec4 color) {
    vec3 high = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(color.rgb / 12.92, high, greaterThan(color.rgb, vec3(0.04045))), color.a);
}

void main() {
    gl_Position = u_modelViewProj * vec4(position, 1.0);
    color = to_linear(vertex_color) * to_linear(u_tint);
}
