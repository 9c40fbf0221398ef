// How a surface divides the light that reaches it: between a clear coat, a sheen, a mirror, a matt base, and what it lets
// through. Each takes its share of what the one before has left, so no energy is made, and a white surface loses none.

// What a surface has beyond its `TfSurface`. Start from `tf_extras`. What is left as that gave it costs nothing.
struct TfExtras {
    vec3 geometry_normal; // before any bumps; shadows are looked up along it
    vec3 emissive;
    float occlusion; // the share of the sky's and the ambient light that reaches it
    float ior;
    float specular;
    vec3 specular_color;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float transmission;
    float thickness; // in the world's units
    vec3 absorption; // for each of those, as in Beer's law
};

TfExtras tf_extras(TfSurface surface) {
    const vec3 NONE = vec3(0.0);
    return TfExtras(surface.normal, NONE, 1.0, 1.5, 1.0, vec3(1.0), 0.0, 0.0, surface.normal, NONE, 0.0, 0.0, 0.0, NONE);
}

// Least-squares fits to integrals over all the directions of light, in powers of 1 - cosine and of the roughness.
const mat4 TF_MIRROR_FIT_ = mat4(
    0.9896, 0.0223, 0.2692, -0.3381, 1.0991, -1.4140, -17.5640, 17.2561,
    -3.9047, 2.4825, 41.6587, -38.3683, 2.1129, -0.7930, -24.2925, 21.6661);
const mat4 TF_GRAZING_FIT_ = mat4(
    0.0016, -0.0164, 0.2678, 0.7425, 0.0059, -0.0405, 12.3260, -22.3445,
    -0.0331, 0.3283, -31.2414, 48.7844, 0.0262, -0.2766, 18.9177, -27.4683);
const mat4 TF_SHEEN_FIT_ = mat4(
    -0.0068, 0.0386, -2.6871, 4.2646, -0.1657, 2.4790, 67.2646, -78.0147,
    0.8786, -3.5165, -142.5077, 158.9400, -0.5701, 1.2521, 78.9169, -86.0072);

float tf_fit_(mat4 fit, float seen, float roughness) {
    float x = 1.0 - seen, x4 = x * x * x * x, r2 = roughness * roughness;
    return clamp(dot(vec4(1.0, x, x4, x4 * x), fit * vec4(1.0, r2, r2 * roughness, r2 * r2)), 0.0, 1.0);
}

// One GGX reflection.
struct TfLobe_ {
    vec3 normal;
    float roughness;
    float seen; // the cosine of the camera
    vec3 head_on, grazing; // its Fresnel term's ends
    vec3 albedo; // all that it reflects of an even sky
};

TfLobe_ tf_lobe_(vec3 normal, float roughness, vec3 to_camera, vec3 head_on, float grazing) {
    float seen = clamp(dot(normal, to_camera), 1e-4, 1.0);
    float once = tf_fit_(TF_MIRROR_FIT_, seen, roughness), grazing_share = min(tf_fit_(TF_GRAZING_FIT_, seen, roughness), once);
    // What does not get out after one bounce among the facets bounces again, and again.
    vec3 again = 1.0 / (1.0 - mix(head_on, vec3(grazing), 1.0 / 21.0) * (1.0 - once));
    vec3 albedo = again * (head_on * (once - grazing_share) + grazing * grazing_share);
    return TfLobe_(normal, roughness, seen, again * head_on, again * grazing, albedo);
}

vec3 tf_lobe_reflect_(TfLobe_ lobe, vec3 to_light, vec3 halfway, float grazing) {
    float lit = max(dot(lobe.normal, to_light), 0.0), aligned = clamp(dot(lobe.normal, halfway), 0.0, 1.0);
    return mix(lobe.head_on, lobe.grazing, grazing) * (lit * tf_mirror_(lobe.roughness, lit, lobe.seen, aligned));
}

struct TfBrdf_ {
    vec3 to_camera;
    bool has_coat, has_sheen;
    TfLobe_ coat, mirror;
    vec3 sheen;
    float sheen_roughness, sheen_albedo;
    vec3 matt, clear;
    float under_coat;
};

TfBrdf_ tf_brdf_(TfSurface surface, TfExtras extras) {
    TfBrdf_ it;
    it.to_camera = tf_to_camera(surface.position);
    float roughness = clamp(surface.roughness, 0.0, 1.0), metallic = clamp(surface.metallic, 0.0, 1.0);

    // With an index of 1 there is no boundary to reflect at, even at a glance.
    float head_on = (extras.ior - 1.0) / (extras.ior + 1.0);
    head_on *= head_on;
    TfLobe_ plastic = tf_lobe_(surface.normal, roughness, it.to_camera,
        min(head_on * extras.specular_color, 1.0) * extras.specular, min(50.0 * head_on, 1.0) * extras.specular);
    TfLobe_ metal = tf_lobe_(surface.normal, roughness, it.to_camera, min(surface.color, 1.0), 1.0);

    it.has_coat = extras.clearcoat > 0.0;
    it.coat = tf_lobe_(extras.clearcoat_normal, clamp(extras.clearcoat_roughness, 0.0, 1.0), it.to_camera,
        vec3(0.04 * extras.clearcoat), extras.clearcoat);
    it.under_coat = it.has_coat ? 1.0 - it.coat.albedo.x : 1.0;

    float most_sheen = max(extras.sheen_color.r, max(extras.sheen_color.g, extras.sheen_color.b));
    it.has_sheen = most_sheen > 0.0;
    it.sheen = extras.sheen_color * it.under_coat;
    it.sheen_roughness = clamp(extras.sheen_roughness, 0.1, 1.0);
    it.sheen_albedo = it.has_sheen ? tf_fit_(TF_SHEEN_FIT_, plastic.seen, it.sheen_roughness) : 0.0;
    float left = it.under_coat * (1.0 - min(most_sheen, 1.0) * it.sheen_albedo);

    it.mirror = plastic;
    it.mirror.head_on = left * mix(plastic.head_on, metal.head_on, metallic);
    it.mirror.grazing = left * mix(plastic.grazing, metal.grazing, metallic);
    it.mirror.albedo = left * mix(plastic.albedo, metal.albedo, metallic);
    left *= (1.0 - metallic) * (1.0 - max(plastic.albedo.r, max(plastic.albedo.g, plastic.albedo.b)));
    it.clear = left * surface.color * extras.transmission;
    it.matt = left * surface.color - it.clear;
    return it;
}

// What it sends to the camera of a light of intensity 1.
vec3 tf_reflect_(TfBrdf_ it, vec3 to_light) {
    vec3 halfway = tf_unit_(to_light + it.to_camera), normal = it.mirror.normal;
    float grazing = tf_grazing_(dot(it.to_camera, halfway)), lit = max(dot(normal, to_light), 0.0);
    vec3 sent = it.matt * lit + tf_lobe_reflect_(it.mirror, to_light, halfway, grazing);
    if (it.has_coat) sent += tf_lobe_reflect_(it.coat, to_light, halfway, grazing);
    if (it.has_sheen) {
        // Estevez and Kulla's fibres, with Neubelt and Pettineo's shadowing, times pi.
        float aligned = dot(normal, halfway), sharpness = 1.0 / (it.sheen_roughness * it.sheen_roughness);
        float fibres = (1.0 + 0.5 * sharpness) * pow(max(1.0 - aligned * aligned, 1e-6), 0.5 * sharpness);
        sent += it.sheen * (lit * fibres / (4.0 * mix(it.mirror.seen, 1.0, lit)));
    }
    return sent;
}
