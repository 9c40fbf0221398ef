// Shading by all that lights a view: its lights, and the sky, shadows, lamps, occlusion and fog that `Renderer3d` gives it.
// A shader that uses this works in any view, and costs only what that view has.
#ifndef TWINFRAME_SHADING_GLSL
#define TWINFRAME_SHADING_GLSL

#include "twinframe.glsl"
#include "shading/view_lighting.glsl"
#include "shading/brdf.glsl"
#include "shading/shadows.glsl"
#include "shading/lamps.glsl"
#include "shading/indirect.glsl"
#include "shading/fog.glsl"

// The light that a surface sends to the camera. The alpha is 1, less the share of what is behind it that blending should
// let through. The colour is not to be multiplied by that.
vec4 tf_shade(TfSurface surface, TfExtras extras) {
    TfBrdf_ brdf = tf_brdf_(surface, extras);
    vec3 light = tf_indirect_(brdf, surface.position, extras.occlusion) + extras.emissive * brdf.under_coat;

    float sunlit = tf_sun_shadow(surface.position, extras.geometry_normal);
    for (uint number = 0; number < tf_light_count(); number++) {
        TfLight_ it = tf_lights_.direct[number];
        vec3 offset = it.place.xyz - surface.position * it.place.w;
        float distance_squared = max(dot(offset, offset), 1e-12);
        vec3 arriving = it.color.rgb * ((number == tf_view_.sun ? sunlit : 1.0) / distance_squared);
        light += arriving * tf_reflect_(brdf, offset * inversesqrt(distance_squared));
    }
    if (tf_view_has_(TF_LAMPS_)) light += tf_lamps_(brdf, surface.position, extras.geometry_normal);

    vec4 sent = vec4(light, 1.0);
    if (extras.transmission > 0.0) sent += tf_transmitted_(brdf, surface.position, extras);
    sent.rgb = min(sent.rgb, TF_BRIGHTEST_);
    return tf_fog(sent, surface.position);
}

#endif
