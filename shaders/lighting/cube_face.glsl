// For a view that fills one face of a cube.

// `FaceConstants` in Rust.
TF_VIEW_CONSTANTS Face { uint number; float roughness; uint samples; } face;

// The direction through a place in the face.
vec3 direction_at(vec2 uv) {
    vec2 at = 2.0 * uv - 1.0;
    vec3 all[6] = vec3[](vec3(1.0, -at.y, -at.x), vec3(-1.0, -at.y, at.x), vec3(at.x, 1.0, at.y),
        vec3(at.x, -1.0, -at.y), vec3(at.x, -at.y, 1.0), vec3(-at.x, -at.y, -1.0));
    return normalize(all[face.number]);
}
