//! The texture of all shadow maps, and the views that fill it. Each of the sun's cascades has a layer. The layers after
//! those are cut into tiles, for lamps.

use std::f32::consts::FRAC_PI_3;

use glam::Vec3;
use glam::camera::rh::proj::vulkan;

use super::cascades::{BORDER, map_axes, map_camera};
use super::lamp::Lamp;
use super::settings::Shadows;
use crate::{
    Camera, DrawError, Frame, Phases, Region, Resources, Result, TakenView, Texture, TextureData,
    TextureFormat, TextureKind, View, limits,
};

#[derive(Debug, Default)]
pub(super) struct ShadowMaps {
    /// The whole, and its layers. It grows, and never shrinks while it is in use.
    texture: Option<(Texture, Vec<Texture>)>,
    /// The cameras of this frame's cascades, and those of its tiles.
    pub cascades: Vec<Camera>,
    tiles: Vec<Camera>,
}

impl ShadowMaps {
    pub fn clear(&mut self) {
        self.cascades.clear();
        self.tiles.clear();
    }

    /// Gives a lamp its tiles. Returns what `tf_lamp_shadow_` takes.
    pub fn add_lamp(&mut self, lamp: &Lamp, shadows: &Shadows) -> Result<[f32; 4], DrawError> {
        const FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let (ways, tangent) = match lamp.cone {
            Some([_, outer]) if outer <= FRAC_PI_3 => (&[lamp.direction][..], outer.tan()),
            _ => (&FACES[..], 1.0),
        };
        let (first, size) = (self.tiles.len(), shadows.lamp_size as f32);
        if first + ways.len() > limits::MAX_SHADOW_MAPS {
            return Err(DrawError::TooManyShadowMaps);
        }
        let (tangent, near, far) = (
            tangent * size / (size - 2.0 * BORDER),
            lamp.radius.unwrap_or(lamp.range / 100.0),
            lamp.range,
        );
        let projection = vulkan::perspective(2.0 * tangent.atan(), 1.0, near, far);
        self.tiles.extend(
            ways.iter()
                .map(|&way| map_axes(way))
                .map(|axes| map_camera(axes, axes.transpose() * lamp.position, projection)),
        );
        Ok([first as f32, tangent, near * far / (far - near), f32::from(ways.len() > 1)])
    }

    /// Draws them all, and returns the texture if there are any.
    #[track_caller]
    pub fn draw(
        &mut self,
        (frame, resources): (&mut Frame, &Resources),
        scene: &TakenView,
        shadows: &Shadows,
    ) -> Result<Option<&Texture>> {
        let (columns, side) = ((shadows.size / shadows.lamp_size) as usize, shadows.lamp_size);
        let count = self.cascades.len() + self.tiles.len().div_ceil(columns * columns);
        if count == 0 {
            return Ok(None);
        }
        let kept = self
            .texture
            .take()
            .filter(|it| it.0.size().width == shadows.size && it.1.len() >= count);
        let (whole, layers) = self
            .texture
            .insert(kept.map_or_else(|| new_texture(resources, shadows.size, count as u32), Ok)?);

        let cascades = self
            .cascades
            .iter()
            .zip(&*layers)
            .map(|(camera, layer)| (camera, View::new().depth_target(layer)));
        let tiles = self.tiles.iter().enumerate().map(|(number, camera)| {
            let [x, y] =
                [number % columns, number / columns % columns].map(|it| (it as u32 * side) as i32);
            let layer = &layers[self.cascades.len() + number / (columns * columns)];
            (camera, View::new().depth_target(layer).viewport(Region::new(x, y, side, side)))
        });
        for (number, (&camera, view)) in cascades.chain(tiles).enumerate() {
            // Cleared whole, a layer of tiles needs nothing of the last frame's.
            if let Some(tile) =
                number.checked_sub(self.cascades.len()).filter(|it| it % (columns * columns) == 0)
            {
                frame.begin_view(
                    View::new()
                        .depth_target(&layers[self.cascades.len() + tile / (columns * columns)]),
                );
            }
            frame.begin_view(
                view.camera(camera)
                    .phases(Phases::OPAQUE)
                    .layers(shadows.layers)
                    .two_sided(shadows.is_two_sided),
            );
            frame.draw_taken(scene);
        }
        Ok(Some(whole))
    }

    pub fn bytes(&self) -> usize {
        size_of::<Camera>() * (self.cascades.capacity() + self.tiles.capacity())
    }
}

fn new_texture(resources: &Resources, size: u32, layers: u32) -> Result<(Texture, Vec<Texture>)> {
    let data =
        TextureData::target_of_kind(TextureKind::D2Array(layers), [size; 2], TextureFormat::Depth);
    let whole = resources.texture(data.label("shadow maps"))?;
    let layers = (0..layers).map(|it| whole.layer(it)).collect::<Result<_>>()?;
    Ok((whole, layers))
}
