//! The cold lights that haunt the road. They drift to the torch, and eat its flame.

use twinframe::glam::{Vec2, Vec3};
use twinframe::prelude::*;

use super::art::FROST;
use super::land;
use super::sparks::{self, Sparks};

const SPEED: f32 = 3.5;
const SIGHT: f32 = 24.0;
const TOUCH: f32 = 0.9;

pub struct Wisps(Vec<Vec2>);

fn floating(at: Vec2) -> Vec3 {
    land::on_ground(at) + Vec3::Y * (1.5 + 0.2 * (at.x + at.y).sin())
}

impl Wisps {
    /// There are more on each stretch than on the last.
    pub fn new(first_stretch: usize) -> Self {
        let stretch = |number: usize| {
            let (count, start) = (2 * number, land::beacon(number).y + land::LEG - 22.0);
            (0..count).map(move |it| {
                Vec2::new(5.0 * (2.4 * it as f32).cos(), start - 36.0 * it as f32 / count as f32)
            })
        };
        Self((first_stretch..land::BEACONS).flat_map(stretch).collect())
    }

    /// Returns how many have reached the hero, which ends them.
    pub fn update(&mut self, hero: Vec2, seconds: f32, sparks: &mut Sparks) -> usize {
        for at in self.0.iter_mut().filter(|it| it.distance(hero) < 3.0 * SIGHT) {
            *at = at
                .move_towards(hero, if at.distance(hero) < SIGHT { SPEED * seconds } else { 0.0 });
            sparks.emit(sparks::WISP, floating(*at), 1);
        }
        self.scatter(sparks, |at| at.distance(hero) < TOUCH)
    }

    /// Returns how many there were.
    pub fn scatter(&mut self, sparks: &mut Sparks, is_hit: impl Fn(Vec2) -> bool) -> usize {
        self.0
            .extract_if(.., |it| is_hit(*it))
            .map(|it| sparks.emit(sparks::SHARD, floating(it), 30))
            .count()
    }

    pub fn lamps(&self) -> impl Iterator<Item = Lamp> {
        self.0.iter().map(|&it| Lamp::point(floating(it), FROST, 1.2, 7.0))
    }
}
