#version 450
// Ambient occlusion from depth. Each of a few slices through the view's direction is cut into 32 sectors that bring equal
// light, and each sample blocks those that a slab behind it would: the visibility bitmask of Therrien, Levesque and Gilet.
#include "twinframe.glsl"

TF_VIEW_TEXTURE(0) sampler2D depths;
// `OcclusionConstants` in Rust.
TF_VIEW_CONSTANTS Settings { float radius; float strength; uint slices; uint steps; } settings;

layout(location = 0) out vec2 open_and_depth;

const float PI = 3.14159265, THICKNESS = 0.5;

// In the camera's space, counted in radii.
vec3 point_at(vec2 texel, float depth) {
    mat4 it = tf_frame.camera_to_projected;
    float z = (it[3].z - depth * it[3].w) / (depth * it[2].w - it[2].z), w = it[2].w * z + it[3].w;
    vec2 at = 2.0 * texel / tf_frame.viewport_size - 1.0;
    return vec3((at * w - it[2].xy * z - it[3].xy) / vec2(it[0].x, it[1].y), z) / settings.radius;
}

// What is off the screen, or at the far plane, is far behind `own`.
vec3 fetch(vec2 texel, vec3 own) {
    texel = floor(texel) + 0.5;
    vec2 within = clamp(texel, vec2(0.5), tf_frame.viewport_size - 0.5);
    float depth = texelFetch(depths, ivec2(within), 0).r;
    return depth == tf_frame.far_depth || within != texel ? own - vec3(0.0, 0.0, 1e3) : point_at(texel, depth);
}

// The step along the surface to a neighbour, on the side where the next two pixels lie more nearly in one line.
vec3 tangent(vec3 own, vec2 side) {
    vec3 before = own - fetch(gl_FragCoord.xy - side, own), after = fetch(gl_FragCoord.xy + side, own) - own;
    float bend_before = abs(own.z - fetch(gl_FragCoord.xy - 2.0 * side, own).z - 2.0 * before.z);
    float bend_after = abs(fetch(gl_FragCoord.xy + 2.0 * side, own).z - own.z - 2.0 * after.z);
    return bend_before + 0.1 * abs(before.z) < bend_after + 0.1 * abs(after.z) ? before : after;
}

// The light from the view's direction up to these angles, in a slice whose normal is tilted so.
vec2 light_up_to(vec2 angles, float tilt) {
    angles = clamp(angles, tilt - PI / 2.0, tilt + PI / 2.0);
    return sign(angles) * (cos(tilt) - cos(2.0 * angles - tilt) + 2.0 * angles * sin(tilt));
}

void main() {
    float depth = texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r;
    if (depth == tf_frame.far_depth) {
        open_and_depth = vec2(1.0, TF_BRIGHTEST_);
        return;
    }
    vec3 own = point_at(gl_FragCoord.xy, depth), to_camera = tf_lights_.eye.w > 0.0 ? normalize(-own) : vec3(0.0, 0.0, 1.0);
    vec3 normal = tf_unit_(cross(tf_unit_(tangent(own, vec2(0, 1))), tf_unit_(tangent(own, vec2(1, 0)))));
    normal *= dot(normal, to_camera) < 0.0 ? -1.0 : 1.0;
    float reach = min(1.0 / distance(point_at(gl_FragCoord.xy + vec2(0, 1), depth), own), tf_frame.viewport_size.y);

    // Each pixel of a square of 4 by 4 has other slices and steps, and the blur then averages such a square.
    ivec2 cell = ivec2(gl_FragCoord.xy) & 3;
    float turn = (float(4 * ((cell.x + cell.y) & 3) + cell.x) + 0.5) / 16.0, start = (float(4 * ((cell.y - cell.x) & 3) + cell.y) + 0.5) / 16.0;
    vec2 sum = vec2(0.0, 1e-6);
    for (uint slice = 0; slice < settings.slices; slice++) {
        float angle = PI * (float(slice) + turn) / float(settings.slices);
        vec2 way = vec2(cos(angle), sin(angle));
        vec3 along = point_at(gl_FragCoord.xy + reach * way, depth) - own;
        vec2 in_slice = vec2(dot(normal, tf_unit_(along - to_camera * dot(along, to_camera))), max(dot(normal, to_camera), 1e-3));
        float tilt = atan(in_slice.x, in_slice.y);
        vec2 ends = light_up_to(vec2(-PI, PI), tilt);
        uint blocked = 0;
        for (uint number = 0; number < 2 * settings.steps; number++) {
            float side = (number & 1) == 0 ? 1.0 : -1.0, share = (float(number / 2) + fract(start + 0.38 * float(slice))) / float(settings.steps);
            vec3 front = fetch(gl_FragCoord.xy + side * way * (1.0 + share * share * reach), own) - own;
            float away = length(front);
            // A sample in the surface's own plane blocks nothing, and a distant one ever less.
            if (dot(front, normal) <= 0.05 * away || away >= 1.0) continue;
            vec2 cosines = vec2(dot(front, to_camera) / away, dot(tf_unit_(front - THICKNESS * to_camera), to_camera));
            vec2 sectors = 32.0 * (light_up_to(side * acos(clamp(cosines, -1.0, 1.0)), tilt) - ends.x) / (ends.y - ends.x);
            sectors.x = mix(sectors.x, sectors.y, smoothstep(0.6, 1.0, away));
            int first = clamp(int(min(sectors.x, sectors.y) + start), 0, 32), end = clamp(int(max(sectors.x, sectors.y) + start), 0, 32);
            blocked |= bitfieldInsert(0u, ~0u, first, end - first);
        }
        sum += length(in_slice) * (ends.y - ends.x) * vec2(float(bitCount(blocked)) / 32.0, 1.0);
    }
    open_and_depth = vec2(max(1.0 - settings.strength * sum.x / sum.y, 0.0), clamp(-own.z, -TF_BRIGHTEST_, TF_BRIGHTEST_));
}
