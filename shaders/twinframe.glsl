// What Twinframe gives a shader. Include it from vertex and fragment shaders alike.
// Use the `tf_` functions and `tf_frame`. Names that end in `_` are the renderer's own.
#ifndef TWINFRAME_GLSL
#define TWINFRAME_GLSL

// Lets the renderer refuse a shader that was compiled against a newer interface than its own.
layout(constant_id = 1000) const uint TF_INTERFACE_VERSION = 1;

// The constants of the view being drawn: `FrameConstants` in Rust.
layout(set = 0, binding = 0, std140) uniform FrameConstants {
    mat4 world_to_camera;
    mat4 camera_to_projected;
    float system_seconds;
    float simulation_seconds;
    vec2 viewport_size;
} tf_frame;

// Colours are typed in sRGB. Shaders compute, and write their output, in linear light.
vec4 tf_srgb_to_linear(vec4 color) {
    vec3 low = color.rgb / 12.92;
    vec3 high = pow((color.rgb + 0.055) / 1.055, vec3(2.4));
    return vec4(mix(low, high, greaterThan(color.rgb, vec3(0.04045))), color.a);
}

vec4 tf_world_to_clip(vec3 world) {
    return tf_frame.camera_to_projected * (tf_frame.world_to_camera * vec4(world, 1.0));
}

#ifdef GL_VERTEX_SHADER

// One record for each draw, as instance-rate attributes. Locations 0 to 7 are the mesh's.
layout(location = 12) in vec4 tf_row_x_;
layout(location = 13) in vec4 tf_row_y_;
layout(location = 14) in vec4 tf_row_z_;
layout(location = 15) in vec4 tf_tint_;

// A point of the mesh, moved by the draw's transform.
vec3 tf_local_to_world(vec3 local) {
    vec4 point = vec4(local, 1.0);
    return vec3(dot(tf_row_x_, point), dot(tf_row_y_, point), dot(tf_row_z_, point));
}

// The value for `gl_Position`.
vec4 tf_local_to_clip(vec3 local) {
    return tf_world_to_clip(tf_local_to_world(local));
}

// The draw's tint, in linear light.
vec4 tf_tint() {
    return tf_srgb_to_linear(tf_tint_);
}

#endif
#endif
