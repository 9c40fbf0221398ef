// What Twinframe gives a shader. Include it from vertex and fragment shaders alike.
// Use the names that start with `tf_`, `Tf` and `TF_`. Those that end in `_` are the renderer's own.
#ifndef TWINFRAME_GLSL
#define TWINFRAME_GLSL

// Lets the renderer refuse a shader that was compiled against a newer interface than its own.
layout(constant_id = 1000) const uint TF_INTERFACE_VERSION = 1;
// Whether the effect draws points, and whether it blends. A branch on these costs nothing.
layout(constant_id = 1001) const bool TF_DRAWS_POINTS = false;
layout(constant_id = 1002) const bool TF_BLENDS = false;

// The effect's constants:       TF_CONSTANTS Water { vec4 color; float depth; } water;
#define TF_CONSTANTS layout(set = 0, binding = 2, std140) uniform
// Its textures, slots 0 to 15:  TF_TEXTURE(0) sampler2D ripples;
#define TF_TEXTURE(slot) layout(set = 1, binding = slot) uniform
// A draw's own values, 0 to 3:  TF_PER_DRAW(0) vec2 wind;
#define TF_PER_DRAW(number) layout(location = 8 + number) in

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

// `normalize`, but of no length it gives no length, and not NaN.
vec3 tf_unit_(vec3 way) {
    return way * inversesqrt(max(dot(way, way), 1e-36));
}

// ---- The draw ----

#ifdef GL_VERTEX_SHADER

// One record for each draw, as instance-rate attributes. Locations 0 to 7 are the mesh's.
layout(location = 12) in vec4 tf_row_x_;
layout(location = 13) in vec4 tf_row_y_;
layout(location = 14) in vec4 tf_row_z_;
layout(location = 15) in vec4 tf_tint_;

// The draw's transform. Its columns are where the mesh's X, Y and Z axes and its origin go.
mat4x3 tf_transform() {
    return transpose(mat3x4(tf_row_x_, tf_row_y_, tf_row_z_));
}

// A point of the mesh, moved by the draw's transform.
vec3 tf_local_to_world(vec3 local) {
    vec4 point = vec4(local, 1.0);
    return vec3(dot(tf_row_x_, point), dot(tf_row_y_, point), dot(tf_row_z_, point));
}

// A normal of the mesh, with length 1. It stays square to a stretched or mirrored surface.
vec3 tf_normal_to_world(vec3 normal) {
    mat3 axes = mat3(tf_transform());
    // Normals do not depend on the overall scale, which could overflow the products below.
    axes /= length(axes[0]) + length(axes[1]) + length(axes[2]);
    mat3 faces = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return tf_unit_(faces * normal) * (dot(axes[0], faces[0]) < 0.0 ? -1.0 : 1.0);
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

// ---- The view's lights, and glTF's metallic-roughness shading ----

struct TfLight_ {
    vec4 place; // a position if W is 1, and the way to the light if it is 0
    vec4 color;
};

layout(set = 0, binding = 1, std140) uniform Lights {
    vec4 eye; // likewise
    vec3 ambient;
    uint count;
    TfLight_ direct[64];
} tf_lights_;

// A point to be lit. All is in the world's space and linear light, and the normal has length 1.
struct TfSurface {
    vec3 position;
    vec3 normal;
    vec3 color;
    float metallic;
    float roughness;
};

// The way from a point of the world to the camera, with length 1.
vec3 tf_to_camera(vec3 world) {
    return tf_unit_(tf_lights_.eye.xyz - world * tf_lights_.eye.w);
}

// The view's directional and point lights are numbered from 0, in the order they were added.
uint tf_light_count() {
    return tf_lights_.count;
}

// What the surface sends to the camera of one of those lights. Multiply it by a shadow.
vec3 tf_direct_light(TfSurface surface, uint number) {
    TfLight_ light = tf_lights_.direct[number];
    vec3 offset = light.place.xyz - surface.position * light.place.w;
    float distance_squared = max(dot(offset, offset), 1e-12);
    vec3 to_light = offset * inversesqrt(distance_squared);
    vec3 to_camera = tf_to_camera(surface.position);
    vec3 halfway = tf_unit_(to_light + to_camera);
    float lit = max(dot(surface.normal, to_light), 0.0);
    float seen = max(dot(surface.normal, to_camera), 1e-4);
    float aligned = clamp(dot(surface.normal, halfway), 0.0, 1.0);

    // GGX facets, Smith's shadowing and Schlick's Fresnel term, all times pi.
    float spread = pow(clamp(surface.roughness, 0.05, 1.0), 4.0);
    float peak = aligned * aligned * (spread - 1.0) + 1.0;
    float facets = spread / (peak * peak);
    float visible = 0.5 / (lit * sqrt(mix(seen * seen, 1.0, spread))
        + seen * sqrt(mix(lit * lit, 1.0, spread)));
    float grazing = pow(1.0 - clamp(dot(to_camera, halfway), 0.0, 1.0), 5.0);
    float mirror = facets * visible;

    vec3 plastic = mix(surface.color, vec3(mirror), mix(0.04, 1.0, grazing));
    vec3 metal = mix(surface.color, vec3(1.0), grazing) * mirror;
    vec3 sent = mix(plastic, metal, surface.metallic) * light.color.rgb * lit / distance_squared;
    // A highlight has no bound, and the sum of all the lights must fit a half float.
    return min(sent, 1000.0);
}

// What it sends of the ambient light. Under an even sky, rough and smooth look alike.
vec3 tf_ambient_light(TfSurface surface) {
    return surface.color * tf_lights_.ambient;
}

// All of the light together.
vec3 tf_light(TfSurface surface) {
    vec3 sum = tf_ambient_light(surface);
    for (uint number = 0; number < tf_light_count(); number++) {
        sum += tf_direct_light(surface, number);
    }
    return sum;
}

#endif
