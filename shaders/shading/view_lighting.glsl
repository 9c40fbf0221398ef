// What `Frame::set_view_lighting` gives a view. Captures and compiled shaders hold this layout, so it may only grow.

// The parts that the view has. A branch on one costs nothing.
layout(constant_id = 1008) const uint TF_LIGHTING_ = 0;
const uint TF_SKY_ = 2, TF_LAMPS_ = 4, TF_SUN_SHADOWS_ = 8, TF_LAMP_SHADOWS_ = 16;
const uint TF_OCCLUSION_ = 32, TF_FOG_ = 64, TF_BACKDROP_ = 128;
// This one is the effect's: it adds its colour to what is there.
const uint TF_ADDS_ = 256;

bool tf_view_has_(uint part) {
    return (TF_LIGHTING_ & part) != 0;
}

// It follows the view's lights in their block. `LightingConstants` in Rust says what each field is.
layout(set = 0, binding = 1, std140) uniform ViewLighting {
    layout(offset = 2080) vec2 sky_turn;
    float sky_intensity;
    float occlusion_radius;
    vec3 fog_color;
    float fog_density;
    float fog_height;
    float fog_falloff;
    uint sun;
    uint cascade_count;
    vec4 background;
    mat3 sun_axes;
    vec4 cascade_ends;
    vec4 cascades[4];
    float cascade_depth_scale;
    float lamp_map_size;
    uint first_lamp;
    uint first_cluster;
    vec3 cluster_counts;
    float slice_scale;
    float slice_origin;
    float slice_bias;
    float cascade_start;
} tf_view_;

// Each level is the sky as a rougher surface mirrors it. The last is also what a matt one gets.
layout(set = 2, binding = 0) uniform samplerCube tf_sky_;
// The sun's cascades, and then layers that are tiled with lamps' maps.
layout(set = 2, binding = 1) uniform sampler2DArray tf_shadow_maps_;
// The share of the sky that is open, and the depth that this is for, in radii.
layout(set = 2, binding = 2) uniform sampler2D tf_occlusion_;
// The opaque part of the picture, with mipmaps.
layout(set = 2, binding = 3) uniform sampler2D tf_backdrop_;

// Where a point of the world is in the view, from 0 to 1 across and down, and how far it is in front of the camera.
vec3 tf_in_view_(vec3 world) {
    vec4 seen = tf_frame.world_to_camera * vec4(world, 1.0);
    vec4 clip = tf_frame.camera_to_projected * seen;
    return vec3(0.5 * clip.xy / clip.w + 0.5, -seen.z);
}

// A direction of the world, as the sky's textures have it.
vec3 tf_in_sky_(vec3 way) {
    vec2 turn = tf_view_.sky_turn;
    return vec3(turn.x * way.x - turn.y * way.z, way.y, turn.y * way.x + turn.x * way.z);
}
