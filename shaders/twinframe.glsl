// What Twinframe gives a shader. Include it from vertex, fragment and compute shaders alike.
// Use the names that start with `tf_`, `Tf` and `TF_`. Those that end in `_` are the renderer's own.
#ifndef TWINFRAME_GLSL
#define TWINFRAME_GLSL

// Lets the renderer refuse a shader that was compiled against a newer interface than its own.
layout(constant_id = 1000) const uint TF_INTERFACE_VERSION = 2;
// Whether the effect draws points, and whether it blends. A branch on these costs nothing.
layout(constant_id = 1001) const bool TF_DRAWS_POINTS = false;
layout(constant_id = 1002) const bool TF_BLENDS = false;

// The effect's constants:       TF_CONSTANTS Water { vec4 color; float depth; } water;
#define TF_CONSTANTS layout(set = 0, binding = 2, std140) uniform
// Its textures, slots 0 to 15:  TF_TEXTURE(0) sampler2D ripples;
#define TF_TEXTURE(slot) layout(set = 1, binding = slot) uniform
// Its storage images, 0 to 7:   TF_IMAGE(0, rgba8) writeonly image2D picture;
#define TF_IMAGE(number, format) layout(set = 1, binding = 16 + number, format) uniform
// Its buffers, 0 to 7:          TF_BUFFER(0) readonly buffer Stars { vec4 stars[]; };
#define TF_BUFFER(number) layout(set = 1, binding = 24 + number, std430)
// The same for what belongs to the view. Its textures and its buffers are each numbered 0 to 3.
#define TF_VIEW_CONSTANTS layout(set = 0, binding = 5, std140) uniform
#define TF_VIEW_TEXTURE(number) layout(set = 1, binding = 32 + number) uniform
#define TF_VIEW_BUFFER(number) layout(set = 1, binding = 36 + number, std430)
// A draw's own values, 0 to 3:  TF_PER_DRAW(0) vec2 wind;
#define TF_PER_DRAW(number) layout(location = 8 + number) in

// The constants of the view being drawn: `FrameConstants` in Rust.
layout(set = 0, binding = 0, std140) uniform FrameConstants {
    mat4 world_to_camera;
    mat4 camera_to_projected;
    float system_seconds;
    float simulation_seconds;
    vec2 viewport_size;
    float far_depth; // 1, or 0 where depth is reversed
    uint data_start_;
} tf_frame;

// What `Frame::add_data` was given, from the index that it returned on: as floats, or as whole numbers.
layout(set = 0, binding = 3, std430) readonly buffer FrameData { uvec4 tf_data_[]; };

uvec4 tf_data_bits(uint index) {
    return tf_data_[tf_frame.data_start_ + index - 1];
}

vec4 tf_data(uint index) {
    return uintBitsToFloat(tf_data_bits(index));
}

// The commands of indirect draws, with no indices and with them.
struct TfDrawIndirect { uint vertex_count, instance_count, first_vertex, first_instance; };
struct TfDrawIndexedIndirect { uint index_count, instance_count, first_index; int base_vertex; uint first_instance; };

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

// A vertex shader that defines TF_POSED first is skinned and morphed: the functions below then follow the pose.
#ifdef TF_POSED

// The vertex's record, which `Deformation` in Rust describes.
layout(location = 6) in uint tf_record_;
TF_BUFFER(7) readonly buffer Deformations { uint tf_deformations_[]; };
// The index of two `vec4`s in the frame's data, or 0 for a draw with no pose. The draw's transform is that of a box round
// the posed mesh. They have its centre and the inverse of its half size, and how far on the joints and the weights are.
TF_PER_DRAW(3) uint tf_pose_;

mat3x4 tf_posed_rows_() {
    mat3x4 draw = mat3x4(tf_row_x_, tf_row_y_, tf_row_z_);
    if (tf_pose_ == 0) return draw;
    vec4 center = tf_data(tf_pose_), scale = tf_data(tf_pose_ + 1);
    mat3x4 skin = mat3x4(0.0);
    float sum = 0.0;
    for (uint n = tf_deformations_[tf_record_] & 0x7fff; n > 0; n--) {
        uint influence = tf_deformations_[tf_record_ + n];
        uint joint = tf_pose_ + uint(center.w) + 3 * (influence & 0xffff);
        skin += float(influence >> 16) * mat3x4(tf_data(joint), tf_data(joint + 1), tf_data(joint + 2));
        sum += float(influence >> 16);
    }
    skin = sum > 0.0 ? skin / sum : mat3x4(1.0);
    for (int row = 0; row < 3; row++) skin[row] = (skin[row] - vec4(0.0, 0.0, 0.0, center[row])) * scale[row];
    return mat4(skin[0], skin[1], skin[2], vec4(0.0, 0.0, 0.0, 1.0)) * draw;
}

// What the morph targets add to the position, the normal and the tangent.
mat3 tf_morphs_() {
    mat3 sum = mat3(0.0);
    if (tf_pose_ == 0) return sum;
    uint counts = tf_deformations_[tf_record_], weights = tf_pose_ + uint(tf_data(tf_pose_ + 1).w);
    for (uint n = 0; n < counts >> 16; n++) {
        uint at = tf_record_ + 1 + (counts & 0x7fff) + 10 * n, target = tf_deformations_[at];
        float weight = tf_data(weights + target / 4)[target % 4];
        if (weight == 0.0) continue;
        for (int part = 0; part < 3; part++, at += 3) {
            uvec3 change = uvec3(tf_deformations_[at + 1], tf_deformations_[at + 2], tf_deformations_[at + 3]);
            sum[part] += weight * uintBitsToFloat(change);
        }
    }
    return sum;
}

// Whether the mesh was given no normals, so that each triangle should have its own.
bool tf_is_faceted_() {
    return tf_pose_ != 0 && (tf_deformations_[tf_record_] & 0x8000) != 0;
}

mat3x4 tf_rows_ = tf_posed_rows_();
mat3 tf_morph_ = tf_morphs_();
#define TF_MORPHED_(value, part) (value + tf_morph_[part])

#else
#define tf_rows_ mat3x4(tf_row_x_, tf_row_y_, tf_row_z_)
#define TF_MORPHED_(value, part) value
#endif

// The draw's transform. Its columns are where the mesh's X, Y and Z axes and its origin go.
mat4x3 tf_transform() {
    return transpose(tf_rows_);
}

// A point of the mesh, moved by the draw's transform.
vec3 tf_local_to_world(vec3 local) {
    vec4 point = vec4(TF_MORPHED_(local, 0), 1.0);
    mat3x4 rows = tf_rows_;
    return vec3(dot(rows[0], point), dot(rows[1], point), dot(rows[2], point));
}

// A normal of the mesh, with length 1. It stays square to a stretched or mirrored surface.
vec3 tf_normal_to_world(vec3 normal) {
    mat3 axes = mat3(tf_transform());
    // Normals do not depend on the overall scale, which could overflow the products below.
    axes /= length(axes[0]) + length(axes[1]) + length(axes[2]);
    mat3 faces = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return tf_unit_(faces * TF_MORPHED_(normal, 1)) * (dot(axes[0], faces[0]) < 0.0 ? -1.0 : 1.0);
}

// A `ModelVertex`'s tangent. Its W turns round where the mesh is mirrored.
vec4 tf_tangent_to_world(vec4 tangent) {
    mat3 axes = mat3(tf_transform());
    return vec4(axes * TF_MORPHED_(tangent.xyz, 2), determinant(axes) < 0.0 ? -tangent.w : tangent.w);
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

// The most that a target can hold, in a half float. A highlight has no bound, and more would be infinite.
const float TF_BRIGHTEST_ = 65504.0;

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

// GGX facets with Smith's shadowing, times pi. It takes the cosines of the light, the camera and halfway between them.
float tf_mirror_(float roughness, float lit, float seen, float aligned) {
    float spread = pow(clamp(roughness, 0.05, 1.0), 4.0);
    float peak = aligned * aligned * (spread - 1.0) + 1.0;
    float facets = spread / (peak * peak);
    float visible = 0.5 / (lit * sqrt(mix(seen * seen, 1.0, spread))
        + seen * sqrt(mix(lit * lit, 1.0, spread)));
    return facets * visible;
}

// Schlick's Fresnel term: from 0 head on, to 1.
float tf_grazing_(float cosine) {
    return pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0);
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
    float grazing = tf_grazing_(dot(to_camera, halfway));
    float mirror = tf_mirror_(surface.roughness, lit, seen, aligned);

    vec3 plastic = mix(surface.color, vec3(mirror), mix(0.04, 1.0, grazing));
    vec3 metal = mix(surface.color, vec3(1.0), grazing) * mirror;
    vec3 sent = mix(plastic, metal, surface.metallic) * light.color.rgb * lit / distance_squared;
    return min(sent, TF_BRIGHTEST_);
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
    return min(sum, TF_BRIGHTEST_);
}

// ---- Shapes: how much of a pixel one covers ----

// `ShapeKind` in Rust.
const uint TF_BOX_ = 0, TF_ELLIPSE_ = 1, TF_OUTLINE_ = 3, TF_SNAPPED_OUTLINE_ = 4;

// The sprites' palettes, outlines and gradients, and then the frame's data.
layout(set = 0, binding = 3, std430) readonly buffer FrameWords { uint tf_words_[]; };

uint tf_word_(uint at) {
    return tf_words_[at];
}

vec2 tf_point_(uint at) {
    return uintBitsToFloat(uvec2(tf_word_(at), tf_word_(at + 1)));
}

#ifdef GL_FRAGMENT_SHADER

// The signed area between a monotone quadratic curve and the left edge of a box, within that box.
float tf_curve_area_(vec2 start, vec2 control, vec2 end, vec2 low, vec2 high) {
    vec2 first = clamp(start, low, high), last = clamp(end, low, high);
    if (first.y == last.y || first.x == last.x) return (last.y - first.y) * (first.x - low.x);

    // When it comes within the box's X and its Y, and when it leaves them.
    vec2 b = control - start, a = end - control - b;
    vec4 d = vec4(first, last) - start.xyxy;
    vec4 t = abs(d) / max(abs(b.xyxy) + sqrt(max(b.xyxy * b.xyxy + a.xyxy * d, 0.0)), 1e-30);
    vec2 inside = min(max(t.xz, t.y), t.w);
    vec2 enter = start + (2.0 * b + a * inside.x) * inside.x, leave = start + (2.0 * b + a * inside.y) * inside.y;
    vec2 tangent = (b + a * inside.x) * (inside.y - inside.x), chord = leave - enter;
    enter = clamp(enter, low, high), leave = clamp(leave, low, high);
    return (enter.y - first.y) * (first.x - low.x) + (last.y - leave.y) * (last.x - low.x)
        + (leave.y - enter.y) * (0.5 * (enter.x + leave.x) - low.x) + (tangent.x * chord.y - tangent.y * chord.x) / 3.0;
}

// For the `Outline` that starts at this word. `uv` runs from 0 to 1 across its bounds, and `pixel` is a pixel's size in that.
float tf_outline_coverage_(uint outline, vec2 uv, vec2 pixel) {
    ivec2 grid = ivec2(tf_word_(outline + 4), tf_word_(outline + 5));
    uint curves = outline + 8, cells = curves + 6 * tf_word_(outline + 6);
    vec2 middle = uv * vec2(grid), reach = 0.5 * pixel * vec2(grid);
    ivec2 first = max(ivec2(floor(middle - reach)), 0), last = min(ivec2(floor(middle + reach)), grid - 1);

    float area = 0.0;
    ivec2 count = clamp(last - first + 1, ivec2(0), grid), cell = first;
    for (int left = count.x * count.y; left > 0; left--) {
        vec2 low = max(vec2(cell) - middle, -reach), high = max(min(vec2(cell + 1) - middle, reach), low);
        uint entry = cells + 2 * uint(cell.y * grid.x + cell.x), at = outline + tf_word_(entry), counts = tf_word_(entry + 1);
        for (uint end = at + (counts & 0xffff); at < end; at++) {
            uint curve = curves + 6 * tf_word_(at);
            area += tf_curve_area_(tf_point_(curve) - middle, tf_point_(curve + 2) - middle, tf_point_(curve + 4) - middle, low, high);
        }
        for (uint end = at + 2 * (counts >> 16); at < end; at += 2) {
            vec2 step = tf_point_(at);
            area += step.y * clamp(step.x - middle.y, low.y, high.y) * (high.x - low.x);
        }
        cell = cell.x < last.x ? ivec2(cell.x + 1, cell.y) : ivec2(first.x, cell.y + 1);
    }
    float winding = abs(area) / max(4.0 * reach.x * reach.y, 1e-36);
    return tf_word_(outline + 7) != 0 ? abs(winding - 2.0 * round(0.5 * winding)) : min(winding, 1.0);
}

// The same for one whose words `Frame::add_data` was given, with the index that it returned.
float tf_outline_coverage(uint index, vec2 uv) {
    vec2 across = dFdx(uv), down = dFdy(uv);
    return tf_outline_coverage_(4 * (tf_frame.data_start_ + index - 1), uv, sqrt(across * across + down * down));
}

// Blended in linear light, a dark edge looks thinner than a light one. This is the alpha that gives either its coverage's
// share of ink, on the opposite shade. `color` is linear.
float tf_coverage_to_alpha(float coverage, vec3 color) {
    vec2 both = tf_srgb_to_linear(vec4(coverage, 1.0 - coverage, 0.0, 0.0)).xy;
    return mix(1.0 - both.y, both.x, min(sqrt(dot(color, vec3(0.2126, 0.7152, 0.0722))), 1.0));
}

// For the other kinds of `Shape` in Rust. `at` is from the shape's middle, and all is in the units of sprites.
float tf_primitive_coverage_(uint bits, float width, vec2 at, vec2 reach, float pixel) {
    const float PI = 3.14159265;
    uint kind = bits & 7;
    float parameter = uintBitsToFloat(bits - kind);
    float distance, share = min(2.0 * max(reach.x, reach.y) / pixel, 1.0), least = min(reach.x, reach.y);
    vec2 unit = at / reach;
    if (kind == TF_BOX_) {
        float radius = min(parameter, least);
        vec2 past = abs(at) - reach + radius;
        distance = length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - radius;
    } else if (kind == TF_ELLIPSE_) {
        float radius = length(unit);
        distance = radius < 1e-6 ? -least : max((radius - 1.0) * radius / length(unit / reach), -least);
        uint sweep = bits >> 17;
        vec2 angles = 2.0 * PI * (float(bits >> 3 & 0x3fff) / 16384.0 + vec2(0.0, float(sweep) / 32764.0));
        vec2 first = vec2(sin(angles.x), -cos(angles.x)), last = vec2(-sin(angles.y), cos(angles.y));
        vec2 sides = vec2(dot(unit, first) / length(first / reach), dot(unit, last) / length(last / reach));
        float wedge = sweep <= 16382 ? max(sides.x, sides.y) : min(sides.x, sides.y);
        if (sweep < 32764) share *= clamp(0.5 - wedge / pixel, 0.0, 1.0);
    } else {
        float step = 2.0 * PI / parameter, angle = (floor(atan(unit.x + 1e-12, -unit.y) / step) + 0.5) * step;
        vec2 normal = vec2(sin(angle), -cos(angle));
        distance = (dot(unit, normal) - cos(0.5 * step)) / length(normal / reach);
    }
    // A filled shape's inner edge is its far side, so that one which is thinner than a pixel fades.
    vec2 edges = clamp(0.5 - vec2(distance, distance + (width < least ? width : 2.0 * least)) / pixel, 0.0, 1.0);
    return share * (edges.x - edges.y);
}

// The colour of the `Gradient` that starts at this word: linear, with straight alpha.
vec4 tf_gradient_(uint gradient, vec2 uv) {
    vec2 own = tf_point_(gradient) * uv.x + tf_point_(gradient + 2) * uv.y + tf_point_(gradient + 4);
    float along = tf_word_(gradient + 6) != 0 ? length(own) : own.x, before = -1e30;
    vec4 color = vec4(0.0);
    for (uint at = gradient + 8, end = at + 2 * tf_word_(gradient + 7); at < end; at += 2) {
        float place = uintBitsToFloat(tf_word_(at));
        vec4 next = unpackUnorm4x8(tf_word_(at + 1));
        color = mix(color, vec4(next.rgb * next.a, next.a), clamp((along - before) / max(place - before, 1e-9), 0.0, 1.0));
        before = place;
    }
    return tf_srgb_to_linear(vec4(color.rgb / max(color.a, 1e-6), color.a));
}

#endif

// ---- Sprites: a fragment shader gets these if it defines TF_SPRITE first ----

#ifdef TF_SPRITE

layout(location = 0) in vec4 tf_sprite_tint_;
layout(location = 1) in vec2 tf_sprite_texel_;
layout(location = 2) flat in uvec4 tf_sprite_source_;
layout(location = 3) flat in uvec4 tf_sprite_shading_; // slots, flags, palette, remap or gradient
layout(location = 5) flat in uvec4 tf_sprite_shape_; // its two words, and its size
layout(location = 6) in vec4 tf_sprite_clip_; // how far within each edge of a turned clip

#ifdef TF_INDEXED_
layout(location = 4) flat in uvec2 tf_sprite_entries_;
layout(set = 1, binding = 0) uniform sampler2D tf_texture_table_[];
#else
TF_TEXTURE(8) sampler2D tf_sprite_0_;
TF_TEXTURE(9) sampler2D tf_sprite_1_;
TF_TEXTURE(10) sampler2D tf_sprite_2_;
TF_TEXTURE(11) sampler2D tf_sprite_3_;
TF_TEXTURE(12) sampler2D tf_sprite_4_;
TF_TEXTURE(13) sampler2D tf_sprite_5_;
TF_TEXTURE(14) sampler2D tf_sprite_6_;
TF_TEXTURE(15) sampler2D tf_sprite_7_;
#endif

// `SpriteFeatures` in Rust.
layout(constant_id = 1003) const uint TF_SLOTS_ = 8;
layout(constant_id = 1004) const bool TF_MASKS_ = true;
layout(constant_id = 1005) const bool TF_FILTERING_ = true;
layout(constant_id = 1010) const bool TF_SHAPES_ = true;
layout(constant_id = 1011) const bool TF_IN_SRGB_ = false;

// The flags of `Shading` in Rust.
const uint TF_TEXTURED_ = 1, TF_NEAREST_ = 2, TF_ADDITIVE_ = 4, TF_PREMULTIPLIED_ = 8;
const uint TF_COVERAGE_ = 16, TF_MASKED_ = 32, TF_REMAPPED_ = 64, TF_KEEP_BRIGHTNESS_ = 128, TF_SHAPE_ = 512, TF_GRADIENT_ = 1024;
// The vertex shader adds this where each texel lies exactly on a pixel.
const uint TF_ALIGNED_ = 256;

bool tf_sprite_is_(uint flag) {
    return (tf_sprite_shading_.y & flag) != 0;
}

// From the picture, 0, or from the mask, 1.
vec4 tf_sprite_fetch_(uint which, ivec2 at) {
#ifdef TF_INDEXED_
    return texelFetch(tf_texture_table_[nonuniformEXT(tf_sprite_entries_[which])], at, 0);
#else
    // Not every device can index an array of textures. A fetch needs no gradients, so it is safe here.
    switch (tf_sprite_shading_.x >> 8 * which & 255) {
        case 1: if (TF_SLOTS_ > 1) return texelFetch(tf_sprite_1_, at, 0); break;
        case 2: if (TF_SLOTS_ > 2) return texelFetch(tf_sprite_2_, at, 0); break;
        case 3: if (TF_SLOTS_ > 3) return texelFetch(tf_sprite_3_, at, 0); break;
        case 4: if (TF_SLOTS_ > 4) return texelFetch(tf_sprite_4_, at, 0); break;
        case 5: if (TF_SLOTS_ > 5) return texelFetch(tf_sprite_5_, at, 0); break;
        case 6: if (TF_SLOTS_ > 6) return texelFetch(tf_sprite_6_, at, 0); break;
        case 7: if (TF_SLOTS_ > 7) return texelFetch(tf_sprite_7_, at, 0); break;
    }
    return texelFetch(tf_sprite_0_, at, 0);
#endif
}

// The palette's colour at the brightness of the sprite's own, in whole sRGB numbers.
uvec3 tf_keep_brightness_(uvec3 color, vec3 own) {
    float light = max(own.r, max(own.g, own.b));
    float encoded = light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1.0 / 2.4) - 0.055;
    uint brightness = uint(255.0 * encoded + 0.5);
    color = color * (brightness == 0 ? 128 : brightness) / 128;
    uvec3 within = min(color, 255u), over = color - within;
    return min(within + (over.r + over.g + over.b) / 2 * (255 - within) / 256, 255u);
}

vec4 tf_recolor_(vec4 own, ivec2 at) {
    uint index = uint(255.0 * tf_sprite_fetch_(1, at).r + 0.5);
    if (index == 0) return own;
    if (tf_sprite_is_(TF_REMAPPED_)) {
        index = tf_words_[64 * tf_sprite_shading_.w + index / 4] >> 8 * (index % 4) & 255;
    }
    uvec3 color = uvec3(tf_words_[64 * tf_sprite_shading_.z + index]) >> uvec3(0, 8, 16) & 255;
    if (tf_sprite_is_(TF_KEEP_BRIGHTNESS_)) color = tf_keep_brightness_(color, own.rgb);
    return tf_srgb_to_linear(vec4(vec3(color) / 255.0, index == 0 ? 0.0 : own.a));
}

// One texel, recoloured and multiplied by its alpha. Past the sprite's edge, it is the edge's.
vec4 tf_sprite_texel_at_(ivec2 at) {
    at = ivec2(tf_sprite_source_.xy) + clamp(at, ivec2(0), ivec2(tf_sprite_source_.zw) - 1);
    vec4 texel = tf_sprite_fetch_(0, at);
    if (TF_MASKS_ && tf_sprite_is_(TF_MASKED_)) texel = tf_recolor_(texel, at);
    if (tf_sprite_is_(TF_COVERAGE_)) return texel.rrrr;
    return tf_sprite_is_(TF_PREMULTIPLIED_) ? texel : vec4(texel.rgb * texel.a, texel.a);
}

// The sprite's size in texels, and this pixel's place in it, from 0, 0 to 1, 1.
vec2 tf_sprite_size() {
    return vec2(tf_sprite_source_.zw);
}

vec2 tf_sprite_uv() {
    return tf_sprite_texel_ / tf_sprite_size();
}

// Globals are set as `main` begins, where derivatives are defined. In a branch, or after `discard`, they are not.
vec2 tf_sprite_across_ = dFdx(tf_sprite_texel_), tf_sprite_down_ = dFdy(tf_sprite_texel_);

// The draw's tint and its gradient, with straight alpha.
vec4 tf_sprite_paint_ = TF_SHAPES_ && tf_sprite_is_(TF_GRADIENT_)
    ? tf_sprite_tint_ * tf_gradient_(64 * tf_sprite_shading_.w, tf_sprite_uv()) : tf_sprite_tint_;

float tf_shape_alpha_(vec2 uv, vec2 pixel) {
    uint kind = tf_sprite_shape_.x & 7;
    vec2 size = uintBitsToFloat(tf_sprite_shape_.zw);
    float coverage = kind >= TF_OUTLINE_
        ? tf_outline_coverage_(64 * (tf_sprite_shading_.z + (tf_sprite_shape_.x >> 3)), uv, pixel)
        : tf_primitive_coverage_(tf_sprite_shape_.x, uintBitsToFloat(tf_sprite_shape_.y), (uv - 0.5) * size, 0.5 * size, pixel.x * size.x);
    return TF_IN_SRGB_ ? coverage : tf_coverage_to_alpha(coverage, tf_sprite_paint_.rgb);
}

// The sprite's colour this many texels away, in linear light and multiplied by its alpha. A shape is one texel.
//
// It is the average of the texels under the pixel, each recoloured first. A sampler would blend
// a mask's indices, the colours of clear texels, and the next tile.
vec4 tf_sprite_color_at(vec2 offset) {
    const float SLACK = 1.0 / 512.0;
    vec2 middle = tf_sprite_texel_ + offset;
    vec2 pixel = sqrt(tf_sprite_across_ * tf_sprite_across_ + tf_sprite_down_ * tf_sprite_down_);
    if (TF_SHAPES_ && tf_sprite_is_(TF_SHAPE_)) return vec4(tf_shape_alpha_(middle, pixel));
    if (!tf_sprite_is_(TF_TEXTURED_)) return vec4(1.0);

    bool is_one_texel = tf_sprite_is_(TF_NEAREST_) || tf_sprite_is_(TF_ALIGNED_) && offset == round(offset);
    if (!TF_FILTERING_ || is_one_texel) return tf_sprite_texel_at_(ivec2(floor(middle + SLACK)));

    // Past 16 texels a pixel, one texel stands for each square of them. It is always the same one, so nothing shimmers.
    vec2 square = exp2(ceil(log2(max(pixel / 16.0 - SLACK, 1.0)))), reach = 0.5 * max(pixel, 1.0) / square;
    middle /= square;
    ivec2 first = ivec2(floor(middle - reach + SLACK)), last = ivec2(floor(middle + reach - SLACK));

    vec4 sum = vec4(0.0);
    float weights = 0.0;
    ivec2 count = clamp(last - first + 1, 1, 18), at = first;
    for (int left = count.x * count.y; left > 0; left--) {
        vec2 overlap = min(vec2(at + 1), middle + reach) - max(vec2(at), middle - reach);
        // A low-discrepancy sequence, which favours no row or column of a pattern.
        vec2 within = fract(mat2(0.7548777, 0.5698403, 0.618034, 0.4142136) * vec2(at));
        sum += overlap.x * overlap.y * tf_sprite_texel_at_(at * ivec2(square) + ivec2(within * square));
        weights += overlap.x * overlap.y;
        at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1);
    }
    return sum / weights;
}

vec4 tf_sprite_color() {
    return tf_sprite_color_at(vec2(0.0));
}

// The draw's tint and its gradient, likewise multiplied by their alpha.
vec4 tf_sprite_tint() {
    return vec4(tf_sprite_paint_.rgb * tf_sprite_paint_.a, tf_sprite_paint_.a);
}

// The output for such a colour, so that it covers or adds as the draw asks, and blends as the camera asks.
vec4 tf_sprite_output(vec4 color) {
    if (TF_SHAPES_ && any(lessThan(tf_sprite_clip_, vec4(0.0)))) discard;
    if (TF_IN_SRGB_) {
        float alpha = color.a > 0.0 ? color.a : 1.0;
        vec3 own = max(color.rgb / alpha, 0.0);
        color.rgb = alpha * mix(12.92 * own, 1.055 * pow(own, vec3(1.0 / 2.4)) - 0.055, greaterThan(own, vec3(0.0031308)));
    }
    return vec4(color.rgb, tf_sprite_is_(TF_ADDITIVE_) ? 0.0 : color.a);
}

#endif
#endif
