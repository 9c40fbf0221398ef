//! The extensions that give a glTF material its layers.

use gltf::json::Value;

use super::document::number;
use crate::renderer::data::{Layers, Map, MaterialMap};

/// A material's, from its `extensions`, with none of their maps. What would have no effect is left as it starts.
pub(super) fn layers(extensions: &Value) -> Layers {
    let of = |name: &str| &extensions[format!("KHR_materials_{name}")];
    let color = |value: &Value, default| [0, 1, 2].map(|it| number(&value[it], default).max(0.0));
    let share = |value: &Value, default| number(value, default).clamp(0.0, 1.0);
    let ior = number(&of("ior")["ior"], 1.5);
    let mut layers = Layers {
        specular: share(&of("specular")["specularFactor"], 1.0),
        specular_color: color(&of("specular")["specularColorFactor"], 1.0),
        // glTF writes an infinite one as 0.
        ior: if ior == 0.0 { 1e6 } else { ior.clamp(1.0, 1e6) },
        clearcoat: share(&of("clearcoat")["clearcoatFactor"], 0.0),
        sheen_color: color(&of("sheen")["sheenColorFactor"], 0.0),
        transmission: share(&of("transmission")["transmissionFactor"], 0.0),
        ..Layers::default()
    };
    if layers.clearcoat > 0.0 {
        layers.clearcoat_roughness = share(&of("clearcoat")["clearcoatRoughnessFactor"], 0.0);
        layers.clearcoat_normal_scale =
            number(&of("clearcoat")["clearcoatNormalTexture"]["scale"], 1.0);
    }
    if layers.sheen_color != [0.0; 3] {
        layers.sheen_roughness = share(&of("sheen")["sheenRoughnessFactor"], 0.0);
    }
    if layers.transmission > 0.0 {
        let volume = of("volume");
        layers.thickness = number(&volume["thicknessFactor"], 0.0).max(0.0);
        let distance = number(&volume["attenuationDistance"], 0.0);
        layers.set_attenuation(
            color(&volume["attenuationColor"], 1.0),
            if distance > 0.0 { distance } else { f32::INFINITY },
        );
    }
    layers
}

/// The maps that those layers can have, each with the JSON that would place it.
pub(super) fn layer_maps(extensions: &Value) -> impl Iterator<Item = (Map, &Value)> {
    let Layers { clearcoat, sheen_color, specular, transmission, thickness, .. } =
        layers(extensions);
    let (has_coat, has_sheen) = (clearcoat > 0.0, sheen_color != [0.0; 3]);
    let all = [
        (has_coat, MaterialMap::Clearcoat, "clearcoat", "clearcoat"),
        (has_coat, MaterialMap::ClearcoatRoughness, "clearcoat", "clearcoatRoughness"),
        (has_coat, MaterialMap::ClearcoatNormal, "clearcoat", "clearcoatNormal"),
        (has_sheen, MaterialMap::SheenColor, "sheen", "sheenColor"),
        (has_sheen, MaterialMap::SheenRoughness, "sheen", "sheenRoughness"),
        (specular > 0.0, MaterialMap::Specular, "specular", "specular"),
        (specular > 0.0, MaterialMap::SpecularColor, "specular", "specularColor"),
        (transmission > 0.0, MaterialMap::Transmission, "transmission", "transmission"),
        (thickness > 0.0, MaterialMap::Thickness, "volume", "thickness"),
    ];
    all.into_iter().filter(|it| it.0).map(|(_, map, extension, key)| {
        (
            Map::Layer(map),
            &extensions[format!("KHR_materials_{extension}")][format!("{key}Texture")],
        )
    })
}
