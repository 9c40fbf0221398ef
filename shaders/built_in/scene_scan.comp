#version 450
// Gives each word of the masks its *rank*: the number of bits that are set before it. One workgroup does all.
#include "scene.glsl"

layout(local_size_x = 128) in;

// For the statistics.
layout(set = 0, binding = 4, std430) writeonly buffer Counts { uint drawn_count, with_occluded_count; };

shared uint sums[gl_WorkGroupSize.x];

void main() {
    uint own = gl_LocalInvocationIndex, drawn = job.levels * job.mask_words, words = drawn + job.mask_words;
    uint share = (words + gl_WorkGroupSize.x - 1) / gl_WorkGroupSize.x;
    uint start = own * share, end = min(start + share, words), sum = 0;
    for (uint word = start; word < end; word++) sum += bitCount(work[word]);
    sums[own] = sum;
    barrier();

    uint rank = 0;
    for (uint before = 0; before < own; before++) rank += sums[before];
    for (uint word = start; word < end; word++) {
        if (word == drawn) drawn_count = rank;
        work[job.ranks + word] = rank;
        rank += bitCount(work[word]);
    }
    if (own == gl_WorkGroupSize.x - 1) with_occluded_count = rank;
}
