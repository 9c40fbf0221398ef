#version 450
// Expands the snapshot's draws into the instances that vertex shaders read, in the order that the plan gives.

layout(local_size_x = 128) in;

// In 32-bit words: `DrawRecord`, `Basis` and `GpuInstance` in Rust.
const uint DRAW = 7, BASIS = 9, INSTANCE = 14;

// The plan's order comes first, and these say where the other arrays start.
layout(set = 0, binding = 0, std430) readonly buffer Arrays { uint words[]; };
layout(push_constant) uniform Starts { uint draws, bases, effect_slots; } starts;

layout(set = 0, binding = 1, std430) writeonly buffer Instances { uint instances[]; };

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= starts.draws) return;
    uint draw = starts.draws + DRAW * words[number], to = INSTANCE * number;
    uint basis = starts.bases + BASIS * words[draw + 6];
    for (uint row = 0; row < 3; row++) {
        for (uint column = 0; column < 3; column++) {
            instances[to + 4 * row + column] = words[basis + 3 * row + column];
        }
        instances[to + 4 * row + 3] = words[draw + row];
    }
    instances[to + 12] = words[draw + 3];
    instances[to + 13] = words[starts.effect_slots + words[draw + 5]];
}
