//! The texels of a sky that is brighter than white: mending those that are not numbers, and finding its sun.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};
use half::f16;

use crate::{Result, Size, TextureData, TextureFormat, TextureKind};

/// No texel counts as brighter. The real sun has about this many nits.
const BRIGHTEST: f32 = 2e9;
/// A sun is what is this many times as bright as the rest, within this angle, if that is this share of all the light.
const SUN_CONTRAST: f64 = 16.0;
const SUN_ANGLE: f32 = 0.09;
const LEAST_SUN_SHARE: f64 = 0.05;
/// The solid angle that is left out of "the rest", for being the brightest.
const BRIGHT_PATCH: f64 = 0.05;

/// A small bright part of a sky, which becomes a directional light, so that it can cast shadows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sun {
    pub direction: Vec3,
    /// As a light's colour times its intensity.
    pub light: Vec3,
    /// What is within this angle of it is the sky's only up to this brightness.
    pub angle: f32,
    pub ceiling: f32,
}

/// The first level of a panorama or a cube.
pub(super) struct SkyTexels<'a> {
    data: &'a TextureData,
    decode: fn(&[u8]) -> Vec3,
}

impl<'a> SkyTexels<'a> {
    /// `None` unless it has colours in floats.
    pub fn new(data: &'a TextureData) -> Option<Self> {
        fn word(bytes: &[u8]) -> u32 {
            bytemuck::pod_read_unaligned(bytes)
        }
        let decode: fn(&[u8]) -> Vec3 = match data.format() {
            TextureFormat::Rgba32Float => |it| bytemuck::pod_read_unaligned(&it[..12]),
            TextureFormat::Rgba16Float => {
                |it| [0, 2, 4].map(|at| f16::from_le_bytes([it[at], it[at + 1]]).to_f32()).into()
            }
            // These are half floats with no sign and fewer digits.
            TextureFormat::Rg11b10Float => |it| {
                [word(it) << 4 & 0x7ff0, word(it) >> 7 & 0x7ff0, word(it) >> 17 & 0x7fe0]
                    .map(|it| f16::from_bits(it as u16).to_f32())
                    .into()
            },
            TextureFormat::Rgb9e5 => |it| {
                Vec3::from([0, 9, 18].map(|at| (word(it) >> at & 511) as f32))
                    * ((word(it) >> 27) as f32 - 24.0).exp2()
            },
            _ => return None,
        };
        Some(Self { data, decode })
    }

    fn is_cube(&self) -> bool {
        self.data.kind() == TextureKind::Cube
    }

    fn stored(&self) -> impl Iterator<Item = Vec3> {
        let count = self.data.size().area() * if self.is_cube() { 6 } else { 1 };
        self.data
            .bytes()
            .chunks_exact(self.data.format().bytes_for([1, 1]))
            .take(count)
            .map(self.decode)
    }

    /// An infinite channel becomes as bright as the brightest. A texel that has no meaning becomes as the one before it.
    fn mended(&self) -> impl Iterator<Item = Vec3> {
        let finite = || self.stored().filter(|it| it.is_finite());
        let brightest = finite().map(Vec3::max_element).fold(0.0, f32::max).min(BRIGHTEST);
        self.stored().scan(finite().next().unwrap_or_default(), move |last, it| {
            *last = if it.cmpgt(Vec3::NEG_INFINITY).all() { it } else { *last };
            Some(last.clamp(Vec3::ZERO, Vec3::splat(brightest)))
        })
    }

    /// In a format that every device filters.
    pub fn to_half_floats(&self) -> Result<TextureData> {
        half_floats(self.data.kind(), self.data.size(), self.mended())
    }

    /// A texel's place in its face, from -1 to 1, and the number of that face.
    fn place(&self, number: usize) -> (Vec2, usize) {
        let [width, height] =
            [self.data.size().width, self.data.size().height].map(|it| it as usize);
        let texel = Vec2::new((number % width) as f32, (number / width % height) as f32);
        (
            (2.0 * texel + 1.0) / Vec2::new(width as f32, height as f32) - 1.0,
            number / (width * height),
        )
    }

    fn direction(&self, number: usize) -> Vec3 {
        let (at @ Vec2 { x, y }, face) = self.place(number);
        let faces = [
            (1.0, -y, -x),
            (-1.0, -y, x),
            (x, 1.0, y),
            (x, -1.0, -y),
            (x, -y, 1.0),
            (-x, -y, -1.0),
        ];
        if self.is_cube() { Vec3::from(faces[face]).normalize() } else { panorama_direction(at) }
    }

    fn solid_angle(&self, number: usize) -> f64 {
        let (at, _) = self.place(number);
        let whole = if self.is_cube() {
            4.0 / (1.0 + at.length_squared()).powf(1.5)
        } else {
            TAU * PI * (at.y * PI / 2.0).cos()
        };
        f64::from(whole) / self.data.size().area() as f64
    }

    pub fn find_sun(&self) -> Option<Sun> {
        let texel_angle = if self.is_cube() { 2.0 } else { PI } / self.data.size().height as f32;
        let brightness = |it: Vec3| f64::from(it.element_sum() / 3.0);
        // For each power of two, the solid angle and the light of the texels that are about so bright.
        let mut octaves = [[0.0; 2]; 256];
        for (number, it) in self.mended().enumerate() {
            let (angle, [area, light]) = (
                self.solid_angle(number),
                &mut octaves[usize::from(((brightness(it) as f32).to_bits() >> 23) as u8)],
            );
            (*area, *light) = (*area + angle, *light + angle * brightness(it));
        }
        let (mut left_out, mut rest, mut all) = (0.0, 0.0, 0.0);
        for [area, light] in octaves.into_iter().rev().filter(|it| it[0] > 0.0) {
            rest += light * ((left_out + area - BRIGHT_PATCH) / area).clamp(0.0, 1.0);
            (left_out, all) = (left_out + area, all + light);
        }
        let ceiling = SUN_CONTRAST * rest / f64::from(2.0 * TAU);
        let excess = || {
            let bright = self.mended().enumerate().filter(|it| brightness(it.1) > ceiling);
            bright.map(|(number, it)| {
                (
                    self.direction(number),
                    it.as_dvec3() * ((1.0 - ceiling / brightness(it)) * self.solid_angle(number)),
                )
            })
        };

        // It is near the brightest cell of a grid round the sphere.
        const SIDE: f32 = 24.0;
        let mut cells = vec![DVec3::ZERO; SIDE.powi(3) as usize];
        for (direction, light) in excess() {
            let cell = (0.5 * SIDE * (direction + 1.0))
                .floor()
                .min(Vec3::splat(SIDE - 1.0))
                .dot(Vec3::new(1.0, SIDE, SIDE * SIDE));
            cells[cell as usize] += direction.as_dvec3() * light.element_sum();
        }
        let guess = cells
            .into_iter()
            .max_by(|a, b| a.length().total_cmp(&b.length()))?
            .try_normalize()?
            .as_vec3();
        let near = excess().filter(|it| it.0.dot(guess) > SUN_ANGLE.cos());
        let (direction, light) = near.fold((DVec3::ZERO, DVec3::ZERO), |sum, it| {
            (sum.0 + it.0.as_dvec3() * it.1.element_sum(), sum.1 + it.1)
        });
        let direction = direction.try_normalize()?.as_vec3();
        // Filtering spreads it over the next texels.
        let sun = Sun {
            direction,
            light: light.as_vec3() / PI,
            angle: SUN_ANGLE + 1.5 * texel_angle,
            ceiling: ceiling as f32,
        };
        (light.element_sum() / 3.0 >= LEAST_SUN_SHARE * all && texel_angle < 2.0 * SUN_ANGLE)
            .then_some(sun)
    }
}

/// The direction at a place in a panorama, from -1 to 1 across and down.
pub(super) fn panorama_direction(at: Vec2) -> Vec3 {
    let ((z, x), (down, level)) = ((at.x * PI).sin_cos(), (at.y * PI / 2.0).sin_cos());
    Vec3::new(x * level, -down, z * level)
}

pub(super) fn half_floats(
    kind: TextureKind,
    size: Size,
    texels: impl Iterator<Item = Vec3>,
) -> Result<TextureData> {
    let texels = texels.map(|it| {
        it.min(Vec3::splat(f16::MAX.to_f32()))
            .extend(1.0)
            .to_array()
            .map(|it| f16::from_f32(it).to_le_bytes())
    });
    TextureData::of_kind(
        kind,
        size,
        TextureFormat::Rgba16Float,
        Vec::from_iter(texels).into_flattened().into_flattened(),
    )
}
