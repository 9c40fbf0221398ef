#version 450
// For `examples/particles.rs`: moves each star, makes a new one for one that has died, and lists those in view.
#include "twinframe.glsl"
#include "particles_star.glsl"

layout(local_size_x = 128) in;

TF_CONSTANTS Step { mat4 world_to_clip; float seconds; };
TF_BUFFER(0) buffer Stars { Star stars[]; };
TF_BUFFER(1) writeonly buffer Visible { uint visible[]; };
TF_BUFFER(2) buffer Command { TfDrawIndirect command; };

const float SPEED = 0.12, CORE = 0.08, TAU = 6.2831853;

uint seed;

// From 0 to 1.
float random() {
    seed = seed * 747796405u + 2891336453u;
    uint mixed = (seed ^ seed >> 15) * 2246822519u;
    return float((mixed ^ mixed >> 13) >> 8) / 16777216.0;
}

// Bell-shaped, round 0.
float scatter() {
    return sqrt(-2.0 * log(1.0 - random())) * cos(TAU * random());
}

// Old yellow stars fill the core and the disc. Young blue ones, and a few pink, are born in two arms that turn.
Star new_star() {
    float kind = random(), radius = 0.02 - 0.24 * log((1.0 - random()) * (1.0 - random()));
    float angle = TAU * random(), thickness = 0.015;
    uvec3 color = uvec3(3, 2, 2);
    if (kind < 0.12) {
        radius = 0.11 * length(vec2(scatter(), scatter()));
        thickness = 0.045;
        color = uvec3(4, 3, 1);
    } else if (kind < 0.75) {
        radius += 0.12;
        float arm = random() < 0.5 ? 0.0 : 0.5 * TAU;
        angle = arm - 3.1 * log(radius) + 0.12 * tf_frame.simulation_seconds + 0.27 * scatter();
        color = kind < 0.125 ? uvec3(40, 12, 24) : uvec3(2, 3, 6);
    }
    vec3 outward = vec3(cos(angle), 0.0, sin(angle));
    vec3 position = radius * outward + vec3(0.0, thickness * scatter(), 0.0);
    float speed = SPEED * radius * inversesqrt(radius * radius + CORE * CORE);
    return Star(position, 0.5 + 5.0 * random(), speed * cross(outward, vec3(0, 1, 0)), packUnorm4x8(vec4(color, 255) / 255.0));
}

void main() {
    uint number = gl_GlobalInvocationID.x;
    if (number >= stars.length()) return;

    Star star = stars[number];
    seed = number * 2654435761u ^ floatBitsToUint(tf_frame.simulation_seconds);
    if (star.seconds_left <= 0.0) star = new_star();
    // A pull that falls as the distance does, as a real galaxy's.
    star.velocity -= seconds * SPEED * SPEED * star.position / (dot(star.position, star.position) + CORE * CORE);
    star.position += seconds * star.velocity;
    star.seconds_left -= seconds;
    stars[number] = star;

    vec4 clip = world_to_clip * vec4(star.position, 1.0);
    if (max(abs(clip.x), abs(clip.y)) < clip.w) visible[atomicAdd(command.vertex_count, 1)] = number;
}
