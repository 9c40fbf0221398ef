#version 450
// Copies each object that is in sight to the place that its rank gives, and writes the commands that draw them.
#include "scene.glsl"

layout(local_size_x = 128) in;

uint rank(uint level, uint position) {
    uint word = level * job.mask_words + position / 32;
    return work[job.ranks + word] + bitCount(work[word] & (1u << position % 32) - 1);
}

void write_command(uint number) {
    uint command = scene[job.commands + number], level = command & 7, bucket = job.buckets + BUCKET_WORDS * (command >> 3);
    uint first_index = scene[bucket + FIRST_INDICES + level], first = rank(level, scene[bucket + POSITIONS]);
    uint to = job.out_commands + 5 * number;
    work[to] = scene[bucket + FIRST_INDICES + level + 1] - first_index;
    work[to + 1] = rank(level, scene[bucket + POSITIONS + 1]) - first;
    work[to + 2] = first_index;
    work[to + 3] = scene[bucket + FIRST_VERTEX];
    work[to + 4] = first;
}

void write_object(uint position, uint place) {
    uint from = INSTANCE_WORDS * position, to = job.out_instances + INSTANCE_WORDS * place;
    for (uint word = 0; word < INSTANCE_WORDS; word++) work[to + word] = scene[from + word];

    uint bucket = job.buckets + BUCKET_WORDS * scene[job.bucket_numbers + position];
    uint words = scene[bucket + VALUE_WORDS], before = scene[bucket + VALUE_WORDS + 1];
    from = job.values + before * job.room + words * position;
    to = job.out_values + before * job.out_room + words * place;
    for (uint word = 0; word < words; word++) work[to + word] = scene[from + word];
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number < job.command_count) write_command(number);
    if (number >= job.positions) return;
    for (uint level = 0; level < job.levels; level++) {
        if ((work[level * job.mask_words + number / 32] >> number % 32 & 1) != 0) write_object(number, rank(level, number));
    }
}
