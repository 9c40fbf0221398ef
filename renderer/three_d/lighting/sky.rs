//! A sky: the picture behind the scene, and the cube that lights it.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::passes::{draw_pass, fullscreen, kit_shader};
use super::procedural_sky::paint_sky;
use super::settings::require;
use super::sky_texels::{SkyTexels, Sun};
use crate::{
    Color, ColorVertex, DrawError, Effect, Frame, Light, Resources, Result, Sampler, Size, Texture,
    TextureData, TextureError, TextureFormat, TextureKind, Transform, View, Wrap,
};

/// The sides of the cube's largest level, at the least and at the most, and of its smallest.
const SIDES: [u32; 2] = [64, 256];
const ROUGHEST_SIDE: u32 = 8;
/// That of a procedural sun's disc, in radians.
const DISC_RADIUS: f32 = 0.012;

/// Light from all round, which also shows behind the scene. Give it to [`Renderer3d::set_sky`](super::Renderer3d::set_sky).
/// Cloning it is cheap.
///
/// If it has a sun, that is taken out and becomes a directional light, which can cast shadows.
#[derive(Clone, Debug)]
pub struct Sky {
    shared: Arc<Shared>,
    pub(super) intensity: f32,
    pub(super) rotation: f32,
    pub(super) is_visible: bool,
}

#[derive(Debug)]
struct Shared {
    filtered: Texture,
    copy: Effect,
    filter: Effect,
    background: Effect,
    sun: Option<Sun>,
}

/// `Sky` in `sky_source.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SkyConstants {
    to_sun: [f32; 3],
    sun_cosine: f32,
    disc_color: [f32; 3],
    disc_radius: f32,
    ceiling: f32,
}

/// `Face` in `cube_face.glsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FaceConstants {
    number: u32,
    roughness: f32,
    samples: u32,
}

impl Sky {
    /// From a cube, or a panorama whose top row is +Y and whose middle column is +X. Texels that are NaN or infinite are mended.
    ///
    /// It reads every texel, so make a large one on a loader's thread. The GPU filters it in the first frame that it lights.
    pub fn new(resources: &Resources, picture: impl Into<TextureData>) -> Result<Self> {
        use TextureFormat::*;
        let picture = picture.into().decompressed();
        let refusal = |cause| Err(TextureError::Impossible(cause).into());
        if !matches!(picture.kind(), TextureKind::D2 | TextureKind::Cube)
            || picture.bytes().is_empty()
        {
            return refusal("a sky must be made from the texels of a panorama or a cube");
        }
        match (SkyTexels::new(&picture), picture.format()) {
            (Some(texels), _) => {
                Self::with_sun(resources, texels.to_half_floats()?, texels.find_sun(), 0.0)
            }
            (None, R16Float | Rg16Float | R32Float | Rg32Float) => {
                refusal("a sky must have red, green and blue")
            }
            (None, _) => Self::with_sun(resources, picture, None, 0.0),
        }
    }

    /// A clear sky with a sun, whose light travels along `direction`. It is red when low, and below the horizon it leaves a dim night.
    pub fn procedural(resources: &Resources, direction: impl Into<[f32; 3]>) -> Result<Self> {
        let to_sun = (-Vec3::from(direction.into())).try_normalize();
        let (picture, sun) = paint_sky(to_sun.ok_or(TextureError::Impossible(
            "the sun's direction must be finite, and have a length",
        ))?)?;
        Self::with_sun(resources, picture, sun, DISC_RADIUS)
    }

    fn with_sun(
        resources: &Resources,
        picture: TextureData,
        sun: Option<Sun>,
        disc_radius: f32,
    ) -> Result<Self> {
        let (is_cube, width) = (picture.kind() == TextureKind::Cube, picture.size().width);
        let lacks_mipmaps =
            picture.levels() == 1 && picture.format().block_size() == Size::new(1, 1);
        let picture = if lacks_mipmaps { picture.mipmaps(true) } else { picture };
        let source = resources
            .texture(picture.sampler(Sampler::default().wrap_y(Wrap::Clamp)).label("sky"))?;

        let constants =
            sun.map_or(SkyConstants { sun_cosine: 2.0, ..Zeroable::zeroed() }, |it| SkyConstants {
                to_sun: it.direction.into(),
                sun_cosine: it.angle.cos(),
                disc_color: if disc_radius > 0.0 {
                    (it.light / disc_radius.powi(2)).into()
                } else {
                    [0.0; 3]
                },
                disc_radius,
                ceiling: it.ceiling,
            });
        let [copy, background] = match is_cube {
            true => [kit_shader!("sky_copy_cube.frag"), kit_shader!("sky_background_cube.frag")],
            false => {
                [kit_shader!("sky_copy_panorama.frag"), kit_shader!("sky_background_panorama.frag")]
            }
        }
        .map(|it| fullscreen(it, "sky").texture(0, &source).constants(&constants));

        let side =
            (if is_cube { width } else { width / 4 }).next_power_of_two().clamp(SIDES[0], SIDES[1]);
        let shared = Shared {
            filtered: resources
                .texture(cube(side, 1 + (side / ROUGHEST_SIDE).ilog2()).label("sky's light"))?,
            copy: resources.effect(copy)?,
            filter: resources.effect(fullscreen(kit_shader!("sky_filter.frag"), "sky filter"))?,
            background: resources.effect(background.depth_test(true).depth_write(false))?,
            sun,
        };
        Ok(Self { shared: Arc::new(shared), intensity: 1.0, rotation: 0.0, is_visible: true })
    }

    /// It multiplies all its light: 1 at first.
    #[must_use]
    pub fn intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// Its angle about +Y, in radians: 0 at first.
    #[must_use]
    pub fn rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Whether it shows behind the scene, as it does at first. If not, the view's background does.
    #[must_use]
    pub fn visible(self, is_visible: bool) -> Self {
        Self { is_visible, ..self }
    }

    /// The direction in which its sun's light travels, if it has a sun.
    pub fn sun_direction(&self) -> Option<[f32; 3]> {
        Some((Quat::from_rotation_y(self.rotation) * -self.shared.sun?.direction).into())
    }

    /// That sun as a light. A view's own directional light takes its place, so to have both, add this one first.
    pub fn sun(&self) -> Option<Light> {
        let light = self.shared.sun?.light;
        let color = Color::from_linear((light / light.max_element()).extend(1.0).into());
        Some(Light::directional(self.sun_direction()?, color, light.max_element() * self.intensity))
    }

    pub(super) fn checked(&self) -> Result<&Self, DrawError> {
        let is_fit = (0.0..1e12).contains(&self.intensity) && self.rotation.is_finite();
        require(
            is_fit,
            "the sky's intensity and rotation must be finite, and its intensity 0 or more",
        )
        .map(|()| self)
    }

    /// Its light by roughness. That is drawn now, unless the GPU has it.
    #[track_caller]
    pub(super) fn filtered(&self, frame: &mut Frame, resources: &Resources) -> Result<&Texture> {
        let Shared { filtered, copy, filter, .. } = &*self.shared;
        if filtered.has_been_drawn() {
            return Ok(filtered);
        }
        let faces = |cube: &Texture, level| {
            (0..6).map(|face| cube.level(level)?.layer(face)).collect::<Result<Vec<_>>>()
        };
        let (side, last) = (filtered.size().width, filtered.levels() - 1);
        let sharp = resources.texture(cube(side, 1 + side.ilog2()).label("sky to filter"))?;
        // All are made first, so that it is never left half drawn.
        let (sharp_faces, levels) = (
            faces(&sharp, 0)?,
            (0..=last).map(|it| faces(filtered, it)).collect::<Result<Vec<_>>>()?,
        );

        let onto = |face| View::new().target(face).background(Color::BLACK);
        for (number, face) in (0..).zip(&sharp_faces) {
            draw_pass(
                frame,
                onto(face),
                copy,
                &[],
                &FaceConstants { number, roughness: 0.0, samples: 1 },
            );
        }
        frame.generate_mipmaps(&sharp);
        for (level, faces) in (0..).zip(&levels) {
            // The inverse of the choice of a level in `tf_sky_light`.
            let roughness = 1.0 - (1.0 - level as f32 / last as f32).sqrt();
            let samples = if level == 0 { 1 } else { 512 >> (last - level) };
            for (number, face) in (0..).zip(faces) {
                draw_pass(
                    frame,
                    onto(face),
                    filter,
                    &[&sharp],
                    &FaceConstants { number, roughness, samples },
                );
            }
        }
        Ok(filtered)
    }

    /// Draws it where the current view has nothing nearer. `forward` is the way that the camera looks.
    #[track_caller]
    pub(super) fn draw_background(&self, frame: &mut Frame, forward: Vec3) {
        let corners = [[-1.0, -1.0, 0.0], [-1.0, 3.0, 0.0], [3.0, -1.0, 0.0]]
            .map(|at| ColorVertex::new(at, Color::WHITE));
        // Its shader ignores the transform, which only puts it first among the draws that write no depth.
        frame.draw_transient(
            &corners,
            &[0, 1, 2],
            &self.shared.background,
            Transform::IDENTITY.translated(1e18 * forward),
        );
    }
}

fn cube(side: u32, levels: u32) -> TextureData {
    TextureData::target_of_kind(TextureKind::Cube, [side; 2], TextureFormat::Rgba16Float)
        .target_levels(levels)
}
