// For `examples/particles.rs`.
struct Star {
    vec3 position;
    float seconds_left;
    vec3 velocity;
    uint color;
};
