//! A built-in material, by its parameters. **These types are part of the file format**, from format 2 on.

use bytemuck::{Zeroable, pod_read_unaligned};
use serde::{Deserialize, Serialize};

use super::stored;
use crate::renderer::data::{ALL_MAPS, Layers, MAPS, MaterialConstants, UvTransform};

stored! {
    /// Colours are linear.
    pub(crate) struct MaterialParameters {
        pub unlit: bool,
        pub color: [f32; 4],
        pub emissive: [f32; 3],
        pub alpha_cutoff: f32,
        pub metallic: f32,
        pub roughness: f32,
        pub normal_scale: f32,
        pub occlusion_strength: f32,
        /// For each map that it has, in the order of their slots.
        pub maps: [Option<MapTransform>; MAPS],
        #[serde(default)]
        pub flat: bool,
        /// If so it reads its buffer and the frame's data as `TF_POSED` in `twinframe.glsl` does, which must keep reading them.
        #[serde(default)]
        pub posed: bool,
        #[serde(default)]
        pub layers: Option<LayerParameters>,
    }

    pub(crate) struct LayerParameters {
        pub specular: f32,
        pub specular_color: [f32; 3],
        pub ior: f32,
        pub clearcoat: f32,
        pub clearcoat_roughness: f32,
        pub clearcoat_normal_scale: f32,
        pub sheen_color: [f32; 3],
        pub sheen_roughness: f32,
        pub transmission: f32,
        pub thickness: f32,
        pub absorption: [f32; 3],
        pub maps: [Option<MapTransform>; ALL_MAPS - MAPS],
    }

    #[derive(Copy)]
    pub(crate) struct MapTransform {
        /// Two columns.
        pub matrix: [f32; 4],
        pub offset: [f32; 2],
        pub second_uv: bool,
    }
}

/// A struct of another type with the same fields, and these others.
macro_rules! with_fields {
    ($from:expr => $to:ident { $($same:ident),+; $($rest:tt)* }) => { $to { $($same: $from.$same,)+ $($rest)* } };
}

fn stored_map(
    UvTransform { matrix, offset, second_uv, present }: UvTransform,
) -> Option<MapTransform> {
    (present > 0.0).then_some(MapTransform { matrix, offset, second_uv: second_uv > 0.0 })
}

fn live_map(map: Option<MapTransform>) -> UvTransform {
    map.map_or_else(Zeroable::zeroed, |MapTransform { matrix, offset, second_uv }| UvTransform {
        matrix,
        offset,
        second_uv: second_uv.into(),
        present: 1.0,
    })
}

impl MaterialParameters {
    /// From the bytes of a material's numbers, and of its layers if it has any.
    pub fn new(constants: &[u8], layers: Option<&[u8]>, posed: bool) -> Self {
        let layers = layers.map(pod_read_unaligned::<Layers>).map(|it| {
            with_fields!(it => LayerParameters {
                specular, specular_color, ior, clearcoat, clearcoat_roughness, clearcoat_normal_scale, sheen_color,
                sheen_roughness, transmission, thickness, absorption; maps: it.maps.map(stored_map)
            })
        });
        let it: MaterialConstants = pod_read_unaligned(constants);
        with_fields!(it => Self {
            color, emissive, alpha_cutoff, metallic, roughness, normal_scale, occlusion_strength;
            maps: it.maps.map(stored_map), flat: it.flat > 0.0, unlit: it.unlit > 0.0, posed, layers
        })
    }

    pub fn numbers(&self) -> (MaterialConstants, Layers) {
        let layers = self.layers.as_ref().map(|it| {
            with_fields!(it => Layers {
                specular, specular_color, ior, clearcoat, clearcoat_roughness, clearcoat_normal_scale, sheen_color,
                sheen_roughness, transmission, thickness, absorption; maps: it.maps.map(live_map), padding: [0.0; 3]
            })
        });
        let constants = with_fields!(self => MaterialConstants {
            color, emissive, alpha_cutoff, metallic, roughness, normal_scale, occlusion_strength;
            maps: self.maps.map(live_map), flat: self.flat.into(), unlit: self.unlit.into(), padding: [0.0; 2]
        });
        (constants, layers.unwrap_or_default())
    }
}
