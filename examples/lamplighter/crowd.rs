//! The villagers. They mill about a beacon until it is lit, and then dance round it.

use std::f32::consts::{PI, TAU};

use twinframe::Ray;
use twinframe::glam::{Vec2, Vec3};
use twinframe::prelude::*;

use super::art::Art;
use super::land;

const IN_A_HAMLET: usize = 36;
/// Those who are farther from the hero stand still, and are not drawn.
const SIGHT: f32 = 80.0;
const CLOTHS: [u32; 6] = [0x3f6fb0, 0x4f9058, 0xd8a838, 0x8a58a8, 0xe8e0d0, 0x38a0a0];

/// The character in a cloak and a hat.
pub struct Figure {
    pub player: AnimationPlayer,
    pub body: PosedModel,
    cloth: Color,
    chest: usize,
    head: usize,
}

impl Figure {
    pub fn new(art: &Art, cloth: Color) -> GameResult<Self> {
        let (tree, body) = (art.walker.tree(), PosedModel::new(&art.walker));
        Ok(Self {
            player: AnimationPlayer::new(tree),
            body,
            cloth,
            chest: tree.find_node("chest")?,
            head: tree.find_node("head")?,
        })
    }

    pub fn play(&mut self, clip: &str) -> GameResult {
        self.player.play(self.body.model().tree().clip(clip)?, 0.2);
        Ok(())
    }

    pub fn stand(&mut self) {
        self.player.stop(0.2);
    }

    pub fn draw(&self, frame: &mut Frame, art: &Art, place: Transform) {
        self.body.draw(frame, place);
        for (mesh, node) in [(&art.cloak, self.chest), (&art.hat, self.head)] {
            frame.draw(
                mesh,
                &art.matte,
                (place * self.body.node_transform(node)).tinted(self.cloth),
            );
        }
    }
}

struct Villager {
    figure: Figure,
    hamlet: usize,
    /// Its distance from the beacon, and its angle round that now and a step ago.
    radius: f32,
    angles: [f32; 2],
    /// Along its circle, either way.
    pace: f32,
    scale: f32,
    /// The seconds for which it goes on waving.
    greeting: f32,
    has_oil: bool,
}

impl Villager {
    fn place(&self, fraction: f32) -> Transform {
        let angle = self.angles[1] + (self.angles[0] - self.angles[1]) * fraction;
        let at = land::beacon(self.hamlet) + self.radius * Vec2::from_angle(angle);
        let turn = match self.pace {
            0.0 => -angle - PI / 2.0,
            ..0.0 => PI - angle,
            _ => -angle,
        };
        Transform::IDENTITY
            .translated(land::on_ground(at))
            .rotated(Vec3::Y, turn)
            .scaled(self.scale)
    }

    fn is_seen_from(&self, hero: Vec2) -> bool {
        land::beacon(self.hamlet).distance(hero) < SIGHT
    }
}

pub struct Crowd(Vec<Villager>);

impl Crowd {
    pub fn new(art: &Art) -> GameResult<Self> {
        let mut random = fastrand::Rng::with_seed(7);
        let villager = |number: usize| {
            let ring = number % 3;
            let mut figure = Figure::new(art, Color::hex(CLOTHS[random.usize(..CLOTHS.len())]))?;
            figure.player.set_speed(0.85 + 0.3 * random.f32());
            Ok(Villager {
                figure,
                hamlet: number / IN_A_HAMLET,
                radius: 2.8 + 1.5 * ring as f32 + 0.6 * random.f32(),
                angles: [TAU * (number as f32 + 1.5 * random.f32()) / IN_A_HAMLET as f32; 2],
                pace: [1.0, -1.0, 0.0][ring],
                scale: 0.72 + 0.28 * random.f32(),
                greeting: 0.0,
                has_oil: true,
            })
        };
        Ok(Self((0..IN_A_HAMLET * land::BEACONS).map(villager).collect::<GameResult<_>>()?))
    }

    pub fn update(&mut self, hero: Vec2, lit: &[bool], seconds: f32) -> GameResult {
        for it in self.0.iter_mut().filter(|it| it.is_seen_from(hero)) {
            it.greeting = (it.greeting - seconds).max(0.0);
            let (clip, speed) = match (lit[it.hamlet], it.pace) {
                _ if it.greeting > 0.0 => (Some("Wave"), 0.0),
                (is_lit, 0.0) => (is_lit.then_some("Wave"), 0.0),
                (true, _) => (Some("Run"), 3.0),
                (false, _) => (Some("Walk"), 1.0),
            };
            match clip {
                Some(clip) => it.figure.play(clip)?,
                None => it.figure.stand(),
            }
            it.figure.player.advance(seconds);
            it.angles = [it.angles[0] + it.pace * speed * seconds / it.radius, it.angles[0]];
        }
        Ok(())
    }

    /// The nearest that a ray hits, with how far along the ray that is.
    pub fn pick(&self, ray: Ray, hero: Vec2) -> GameResult<Option<(f32, usize)>> {
        let mut hits = Vec::new();
        for (number, it) in self.0.iter().enumerate().filter(|it| it.1.is_seen_from(hero)) {
            hits.extend(
                it.figure.body.pick_at(ray, it.place(1.0))?.map(|hit| (hit.distance, number)),
            );
        }
        Ok(hits.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)))
    }

    /// Makes one wave. Returns whether it still had oil to give.
    pub fn greet(&mut self, number: usize) -> bool {
        self.0[number].greeting = 2.0;
        std::mem::take(&mut self.0[number].has_oil)
    }

    pub fn draw(&mut self, frame: &mut Frame, art: &Art, hero: Vec2, fraction: f32) -> GameResult {
        for it in self.0.iter_mut().filter(|it| it.is_seen_from(hero)) {
            it.figure.body.set_pose(it.figure.player.pose(fraction)?)?;
            it.figure.draw(frame, art, it.place(fraction));
        }
        Ok(())
    }
}
