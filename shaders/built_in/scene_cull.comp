#version 450
// Sets each object's bit in the mask of its level of detail, or in that of occluded objects, or in none.
// An atomic OR gives the same result in any order.
#include "scene.glsl"

layout(local_size_x = 128) in;

layout(set = 0, binding = 3, std430) readonly buffer Pyramid { float pyramid[]; };

vec3 read_vec3(uint at) {
    return uintBitsToFloat(uvec3(scene[at], scene[at + 1], scene[at + 2]));
}

vec4 read_vec4(uint at) {
    return uintBitsToFloat(uvec4(scene[at], scene[at + 1], scene[at + 2], scene[at + 3]));
}

// Whether a box, given by its centre and half of each edge, is behind the pyramid's depths at every pixel.
bool is_occluded(vec3 center, mat3 edges, float radius) {
    // It is brought nearer by more than rounding could, or an object might hide itself.
    float slack = 1e-3 * radius + 4e-6 * (length(center) + length(job.eye.xyz));
    center += slack * normalize(job.eye.xyz - center * job.eye.w);
    vec4 middle = job.world_to_clip * vec4(center, 1.0);
    mat3x4 reach = mat3x4(job.world_to_clip) * edges;
    vec3 low = vec3(3e38), high = vec3(-3e38);
    for (int corner = 0; corner < 8; corner++) {
        vec4 clip = middle + reach * (vec3(ivec3(corner) >> ivec3(0, 1, 2) & 1) * 2.0 - 1.0);
        if (!(clip.w > 0.0)) return false;
        vec3 point = vec3(clip.xy, job.depth_sign * clip.z) / clip.w;
        low = min(low, point);
        high = max(high, point);
    }
    float nearest = low.z - 1e-6 * abs(low.z) - job.depth_step;
    vec4 pixels = (vec4(low.xy, high.xy) * 0.5 + 0.5) * job.viewport.zwzw + job.viewport.xyxy + vec4(-1, -1, 1, 1);
    ivec4 cells = ivec4(clamp(pixels, job.area.xyxy, job.area.zwzw)) >> 2;
    uint level = 0;
    for (; max(cells.z - cells.x, cells.w - cells.y) > 4; level++) cells >>= 2;

    uint start = pyramid_start(level), width = pyramid_size(level).x;
    for (int y = cells.y; y <= cells.w; y++) {
        for (int x = cells.x; x <= cells.z; x++) {
            if (!(nearest > pyramid[start + y * width + x])) return false;
        }
    }
    return true;
}

void main() {
    uint position = gl_GlobalInvocationID.x, word = position / 32, bit = 1u << position % 32;
    if (position >= job.positions) return;
    uint number = scene[job.bucket_numbers + position];
    if (number == HOLE) return;
    uint bucket = job.buckets + BUCKET_WORDS * number, flags = scene[bucket + FLAGS];
    if ((flags & IS_DRAWN) == 0) return;
    if (step == OCCLUDERS && ((flags & OCCLUDES) == 0 || (scene[job.history + word] & bit) != 0)) return;

    uint instance = INSTANCE_WORDS * position;
    mat4x3 transform = transpose(mat3x4(read_vec4(instance), read_vec4(instance + 4), read_vec4(instance + 8)));
    vec3 center = transform * vec4(read_vec3(bucket + CENTER), 1.0), half_size = 1.001 * read_vec3(bucket + HALF_SIZE);
    mat3 edges = mat3(transform[0] * half_size.x, transform[1] * half_size.y, transform[2] * half_size.z);
    vec3 stretch = vec3(dot(transform[0], transform[0]), dot(transform[1], transform[1]), dot(transform[2], transform[2]));
    float radius = uintBitsToFloat(scene[bucket + RADIUS]) * sqrt(max(stretch.x, max(stretch.y, stretch.z)));
    // As large as a draw's own sphere.
    if ((flags & STAYS_IN_BOX) == 0) edges = mat3(uintBitsToFloat(scene[bucket + RADIUS]) * sqrt(stretch.x + stretch.y + stretch.z));
    if ((flags & IS_CULLED) != 0) {
        for (int side = 0; side < 6; side++) {
            vec4 plane = job.planes[side];
            float slack = 4e-6 * (abs(plane.w) + dot(abs(plane.xyz), abs(center)));
            if (dot(plane, vec4(center, 1.0)) + dot(abs(plane.xyz * edges), vec3(1.0)) + slack < 0.0) return;
        }
    }

    float pixels = 2.0 * radius * job.pixels_per_unit / (job.eye.w > 0.0 ? distance(center, job.eye.xyz) : 1.0);
    if (step == OCCLUDERS && pixels < job.least_occluder_pixels) return;

    pixels = 2.0 * radius * job.detail.w / (job.detail.w > 0.0 ? distance(center, job.detail.xyz) : -1.0);
    uint level = 0, levels = job.levels > 1 ? scene[bucket + LEVELS] : 1;
    while (level + 1 < levels && pixels < uintBitsToFloat(scene[bucket + BELOW_PIXELS + level])) level++;
    bool is_tested = step == OCCLUSION && (~flags & (IS_CULLED | CAN_BE_OCCLUDED)) == 0;
    if (is_tested && is_occluded(center, edges, radius)) level = job.levels;
    atomicOr(work[level * job.mask_words + word], bit);
}
