#version 450
// Brings a scene's buffer up to date. A patch is a place, a length, and up to 14 words.

layout(local_size_x = 128) in;

layout(set = 0, binding = 1, std430) writeonly buffer Scene { uint scene[]; };
layout(set = 0, binding = 4, std430) readonly buffer Patches { uint patches[]; };
layout(push_constant) uniform Range { uint start, count; };

void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    uint from = start + 16 * gl_GlobalInvocationID.x, to = patches[from], words = patches[from + 1];
    for (uint word = 0; word < words; word++) scene[to + word] = patches[from + 2 + word];
}
