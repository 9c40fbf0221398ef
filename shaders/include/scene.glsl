// What the shaders that cull a scene for a view share. `renderer/vulkan/frame/scene_culling.rs` runs them.

// `JobConstants` in Rust. A `uint` that names an array is the word at which that starts.
struct Job {
    mat4 world_to_clip;
    vec4 planes[6];
    vec4 eye; // a position if W is 1, and the way to the camera if it is 0
    vec4 detail; // the eye that levels of detail are for, and its pixels per unit, which are negative if it is orthographic
    vec4 viewport;
    ivec4 area; // the first and the last pixel that the view may touch
    ivec2 target_size;
    float pixels_per_unit; // at a distance of 1
    float least_occluder_pixels;
    float depth_sign; // -1 where depth is reversed
    float depth_step;
    uint positions;
    uint mask_words;
    uint levels;
    uint command_count;
    // In `scene`.
    uint room;
    uint bucket_numbers;
    uint values;
    uint history;
    uint buckets;
    uint commands;
    // In `work`, which starts with a mask for each level of detail, and one for occluded objects.
    uint out_room;
    uint ranks;
    uint out_commands;
    uint out_instances;
    uint out_values;
};
layout(set = 0, binding = 0, std140) uniform Jobs { Job jobs[1]; };

layout(set = 0, binding = 1, std430) readonly buffer Scene { uint scene[]; };
layout(set = 0, binding = 2, std430) buffer Work { uint work[]; };

layout(push_constant) uniform Step { uint step, count, zero; };

// Lavapipe before Mesa 23.1 compiles a shader again for each dispatch, and leaks it, if it can tell which uniforms it reads.
#define job jobs[zero]

// The values of `step` for a cull.
const uint FRUSTUM = 0, OCCLUDERS = 1, OCCLUSION = 2;

const uint INSTANCE_WORDS = 14, HOLE = 0xffffffffu;

// `GpuBucket` in Rust.
const uint BUCKET_WORDS = 30, CENTER = 0, RADIUS = 3, HALF_SIZE = 4, FLAGS = 7, POSITIONS = 8, FIRST_VERTEX = 10;
const uint VALUE_WORDS = 11, LEVELS = 13, FIRST_INDICES = 14, BELOW_PIXELS = 23;
const uint IS_DRAWN = 1, IS_CULLED = 2, OCCLUDES = 4, CAN_BE_OCCLUDED = 8, STAYS_IN_BOX = 16;

// A cell of the pyramid has the farthest depth of 4 by 4 pixels, or of as many cells of the level before.
// Depths are times `depth_sign`, so that farther is always greater.
ivec2 pyramid_size(uint level) {
    return ((job.target_size - 1) >> 2 * int(level + 1)) + 1;
}

uint pyramid_start(uint level) {
    uint start = 0;
    for (uint before = 0; before < level; before++) start += pyramid_size(before).x * pyramid_size(before).y;
    return start;
}
