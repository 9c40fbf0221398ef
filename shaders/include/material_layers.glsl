// A material's clear coat, sheen, specular strength and transmission.

// A bit for each of their maps that it has, and then for each of those layers. `Layers::features` in Rust.
layout(constant_id = 1009) const uint FEATURES = 0;
const uint CLEARCOAT = 1 << 9, SHEEN = 1 << 10, SPECULAR = 1 << 11, TRANSMISSION = 1 << 12;

struct LayerMap {
    vec4 matrix;
    vec2 offset;
    float second_uv;
};

// `Layers` in Rust.
TF_CONSTANTS Layers {
    vec3 specular_color;
    float specular;
    vec3 sheen_color;
    float sheen_roughness;
    vec3 absorption;
    float thickness;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float ior;
    float transmission;
    LayerMap maps[9];
} layers;

// Those that it lacks are moved to slot 0 when its shader is made, and so take no descriptor.
TF_TEXTURE(5) sampler2D clearcoat_map;
TF_TEXTURE(6) sampler2D clearcoat_roughness_map;
TF_TEXTURE(7) sampler2D clearcoat_normal_map;
TF_TEXTURE(8) sampler2D sheen_color_map;
TF_TEXTURE(9) sampler2D sheen_roughness_map;
TF_TEXTURE(10) sampler2D specular_map;
TF_TEXTURE(11) sampler2D specular_color_map;
TF_TEXTURE(12) sampler2D transmission_map;
TF_TEXTURE(13) sampler2D thickness_map;

vec2 layer_uv(LayerMap map) {
    return mat2(map.matrix) * (map.second_uv > 0.0 ? mesh_uvs.zw : mesh_uvs.xy) + map.offset;
}

#define HAS(features) ((FEATURES & (features)) != 0)
#define LAYER(map, number) (HAS(1 << number) ? texture(map, layer_uv(layers.maps[number])) : vec4(1.0))

// `normal` is that of the triangle's front, and `side` is -1 on its back.
void add_layers(inout TfExtras extras, vec3 normal, float side) {
    if (HAS(CLEARCOAT)) {
        extras.clearcoat = layers.clearcoat * LAYER(clearcoat_map, 0).r;
        if (HAS(1 << 2)) {
            vec3 texel = LAYER(clearcoat_normal_map, 2).xyz;
            normal = bumped_normal(normal, layer_uv(layers.maps[2]), texel, layers.clearcoat_normal_scale);
        }
        extras.clearcoat_normal = side * normal;
        extras.clearcoat_roughness = over_pixel(layers.clearcoat_roughness * LAYER(clearcoat_roughness_map, 1).g, normal);
    }
    if (HAS(SHEEN)) {
        extras.sheen_color = layers.sheen_color * LAYER(sheen_color_map, 3).rgb;
        extras.sheen_roughness = layers.sheen_roughness * LAYER(sheen_roughness_map, 4).a;
    }
    if (HAS(SPECULAR)) {
        extras.ior = layers.ior;
        extras.specular = layers.specular * LAYER(specular_map, 5).a;
        extras.specular_color = layers.specular_color * LAYER(specular_color_map, 6).rgb;
    }
    if (HAS(TRANSMISSION)) {
        extras.transmission = layers.transmission * LAYER(transmission_map, 7).r;
        extras.thickness = layers.thickness * mesh_scale * LAYER(thickness_map, 8).g;
        extras.absorption = layers.absorption;
    }
}
