// Copies a sky into a cube, without its sun, which is a light of its own.
#include "sky_source.glsl"
#include "cube_face.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

void main() {
    vec2 texel = 1.0 / tf_frame.viewport_size;
    vec3 sum = vec3(0.0);
    for (int corner = 0; corner < 4; corner++) {
        vec3 way = direction_at(uv + texel * (0.5 * vec2(corner & 1, corner >> 1) - 0.25));
        vec3 light = source_light(way, texel.x);
        float brightness = dot(light, vec3(1.0 / 3.0));
        sum += dot(way, sky.to_sun) > sky.sun_cosine && brightness > sky.ceiling ? light * (sky.ceiling / brightness) : light;
    }
    pixel = vec4(min(sum / 4.0, TF_BRIGHTEST_), 1.0);
}
