// Shows a sky behind all else.
#include "sky_source.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 pixel;

void main() {
    mat4 projection = tf_frame.camera_to_projected;
    vec2 at = 2.0 * uv - 1.0;
    // All of an orthographic camera's rays would meet the sky in one point.
    vec2 slope = tf_lights_.eye.w > 0.0 ? (at + projection[2].xy) / vec2(projection[0].x, projection[1].y)
        : 0.5 * at * vec2(tf_frame.viewport_size.x / tf_frame.viewport_size.y, -1.0);
    vec3 way = normalize(vec3(slope, -1.0) * mat3(tf_frame.world_to_camera)), in_sky = tf_in_sky_(way);
    float angle = max(length(dFdy(way)), 1e-6);

    float inside = (sky.disc_radius - distance(in_sky, sky.to_sun)) / angle + 0.5;
    vec3 light = source_light(in_sky, angle) + sky.disc_color * clamp(inside, 0.0, 1.0);
    vec3 far_away = tf_lights_.eye.xyz * tf_lights_.eye.w + way * (1e3 / max(tf_view_.fog_density, 1e-9));
    pixel = tf_fog(vec4(min(tf_view_.sky_intensity * light, TF_BRIGHTEST_), 1.0), far_away);
}
