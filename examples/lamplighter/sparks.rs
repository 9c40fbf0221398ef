//! Particles: squares of light that face the camera, and shrink as they age.

use twinframe::glam::{Quat, Vec3};
use twinframe::prelude::*;

use super::art::Art;

#[derive(Clone, Copy)]
pub struct Kind {
    pub is_frost: bool,
    pub size: f32,
    /// How far apart they start, and how fast they fly apart.
    pub spread: f32,
    pub speed: f32,
    pub lift: f32,
    pub seconds: f32,
}

pub const TORCH: Kind =
    Kind { is_frost: false, size: 0.3, spread: 0.04, speed: 0.2, lift: 3.0, seconds: 0.45 };
pub const BLAZE: Kind =
    Kind { size: 1.2, spread: 0.5, speed: 0.4, lift: 3.2, seconds: 1.1, ..TORCH };
pub const EMBER: Kind =
    Kind { size: 0.16, spread: 0.5, speed: 2.2, lift: 0.9, seconds: 3.0, ..TORCH };
pub const WISP: Kind =
    Kind { is_frost: true, size: 0.55, spread: 0.1, speed: 0.3, lift: 0.6, seconds: 0.7 };
pub const SHARD: Kind = Kind { size: 0.25, speed: 5.0, lift: -4.0, ..WISP };

struct Spark {
    kind: Kind,
    start: Vec3,
    velocity: Vec3,
    age: f32,
}

pub struct Sparks {
    all: Vec<Spark>,
    random: fastrand::Rng,
}

impl Sparks {
    pub fn new() -> Self {
        Self { all: Vec::new(), random: fastrand::Rng::with_seed(1) }
    }

    pub fn emit(&mut self, kind: Kind, at: Vec3, count: usize) {
        for _ in 0..count {
            let [offset, way] = [(); 2].map(|()| {
                Vec3::from([(); 3].map(|()| 2.0 * self.random.f32() - 1.0)).clamp_length_max(1.0)
            });
            self.all.push(Spark {
                kind,
                start: at + kind.spread * offset,
                velocity: kind.speed * way,
                age: 0.0,
            });
        }
    }

    pub fn update(&mut self, seconds: f32) {
        self.all.retain_mut(|it| {
            it.age += seconds;
            it.age < it.kind.seconds
        });
    }

    /// `ahead` is the time since the last step.
    pub fn draw(&self, frame: &mut Frame, art: &Art, camera: Quat, ahead: f32) {
        for Spark { kind, start, velocity, age } in &self.all {
            let age = (age + ahead).min(kind.seconds);
            let at = start + age * velocity + 0.5 * age * age * kind.lift * Vec3::Y;
            let place = Transform::from(camera)
                .scaled(kind.size * (1.0 - age / kind.seconds))
                .translated(at);
            frame.draw(&art.square, if kind.is_frost { &art.frost } else { &art.fire }, place);
        }
    }
}
