//! Keeps the land round the hero in a scene. A loader thread makes each chunk, and it goes in once the GPU has its ground.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, Sender, channel};

use twinframe::Instance;
use twinframe::glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use twinframe::prelude::*;

use super::art::{Art, FLAME};
use super::land::{self, CELL, Kind};
use super::mesher::Mesher;

/// The cells along a chunk's side, and the chunks on each side of the hero's.
const CELLS: i32 = 8;
const REACH: i32 = 4;
const SIDE: f32 = CELL * CELLS as f32;

type Key = [i32; 2];

struct Chunk {
    key: Key,
    ground: Mesh,
    props: Vec<(Mesh, Effect, Instance)>,
    lanterns: Vec<Vec3>,
}

pub struct World {
    pub scene: Scene,
    resources: Resources,
    matte: Effect,
    requests: Sender<Key>,
    answers: Receiver<twinframe::Result<Chunk>>,
    requested: BTreeSet<Key>,
    uploading: Vec<Chunk>,
    shown: BTreeMap<Key, (Vec<ObjectId>, Vec<Vec3>)>,
    pub beacons: Vec<ObjectId>,
}

impl World {
    pub fn new(resources: &Resources, art: &Art) -> GameResult<Self> {
        let ((requests, inbox), (outbox, answers)) = (channel(), channel());
        let (loaders, its_art) = (resources.clone(), art.clone());
        std::thread::spawn(move || {
            inbox.iter().try_for_each(|key| outbox.send(Chunk::new(&loaders, &its_art, key)).ok())
        });

        let scene = resources.scene("valley")?;
        let beacon = |it| {
            scene.insert(
                &art.beacon,
                &art.matte,
                Transform::IDENTITY.translated(land::on_ground(land::beacon(it))),
            )
        };
        let beacons = (0..land::BEACONS).map(beacon).collect::<Result<_, _>>()?;
        let (requested, uploading, shown) = Default::default();
        let (resources, matte) = (resources.clone(), art.matte.clone());
        Ok(Self {
            scene,
            resources,
            matte,
            requests,
            answers,
            requested,
            uploading,
            shown,
            beacons,
        })
    }

    /// Once in a frame.
    pub fn stream(&mut self, hero: Vec2) -> GameResult {
        let middle = (hero / SIDE).floor().as_ivec2();
        let away = |key: &Key| (IVec2::from(*key) - middle).abs().max_element();
        // One further than they are asked for, so that to pace up and down loads nothing.
        for key in Vec::from_iter(self.shown.keys().copied().filter(|key| away(key) > REACH + 1)) {
            let mut objects = self.shown.remove(&key).into_iter().flat_map(|it| it.0);
            objects.try_for_each(|it| self.scene.remove(it))?;
            self.requested.remove(&key);
        }
        let around = (-REACH..=REACH)
            .flat_map(|x| (-REACH..=REACH).map(move |y| (middle + IVec2::new(x, y)).into()));
        let mut missing = Vec::from_iter(around.filter(|&key| self.requested.insert(key)));
        missing.sort_by_key(away);
        missing.into_iter().try_for_each(|key| self.requests.send(key))?;

        // Where no picture may depend on timing, as in a test, it waits for them all.
        let awaited = self.requested.len() - self.shown.len() - self.uploading.len();
        let must_wait = if self.resources.is_deterministic() { awaited } else { 0 };
        for chunk in self.answers.iter().take(must_wait).chain(self.answers.try_iter()) {
            self.uploading.push(chunk?);
        }
        for Chunk { key, ground, props, lanterns } in
            self.uploading.extract_if(.., |it| it.ground.is_ready())
        {
            let all =
                props.into_iter().chain([(ground, self.matte.clone(), Transform::IDENTITY.into())]);
            let objects = all.map(|(mesh, effect, place)| self.scene.insert(&mesh, &effect, place));
            self.shown.insert(key, (objects.collect::<Result<_, _>>()?, lanterns));
        }
        Ok(())
    }

    /// `glow` is from 0 by day to 1 at night.
    pub fn lamps(&self, glow: f32) -> impl Iterator<Item = Lamp> {
        let all = self.shown.values().flat_map(|it| &it.1).filter(move |_| glow > 0.0);
        all.map(move |&at| Lamp::point(at, FLAME, 3.0 * glow, 10.0))
    }
}

impl Chunk {
    fn new(resources: &Resources, art: &Art, key: Key) -> twinframe::Result<Self> {
        let (mut props, mut lanterns) = (Vec::new(), Vec::new());
        for cell in (0..CELLS * CELLS)
            .map(|it| CELLS * IVec2::from(key) + IVec2::new(it % CELLS, it / CELLS))
        {
            let mut add = |mesh: &Mesh, effect: &Effect, place: Instance| {
                props.push((mesh.clone(), effect.clone(), place))
            };
            let random = |purpose| land::chance(cell, purpose);
            for number in (10..40).step_by(3).filter(|_| cell.x.abs() < 7) {
                let at = CELL * (cell.as_vec2() + Vec2::new(random(number), random(number + 1)));
                let color =
                    if random(number + 2) < 0.07 { Color::hex(0xe8c860) } else { ground_color(at) };
                let place = Transform::IDENTITY
                    .translated(land::on_ground(at))
                    .scaled(0.6 + random(number + 2));
                if land::bareness(at) < 0.2 {
                    add(&art.tuft, &art.matte, place.rotated(Vec3::Y, 9.0 * at.x).tinted(color));
                }
            }

            let Some(prop) = land::prop(cell) else { continue };
            let place = Transform::IDENTITY
                .translated(land::on_ground(prop.at))
                .rotated(Vec3::Y, prop.turn)
                .scaled(prop.scale);
            match prop.kind {
                Kind::Pine => {
                    add(&art.pine, &art.matte, place.tinted([0.8 + 0.2 * random(8), 1.0, 0.9]))
                }
                Kind::Rock => add(&art.rock, &art.matte, place.into()),
                Kind::Birch => {
                    add(&art.birch[0], &art.matte, place.into());
                    add(
                        &art.birch[1],
                        &art.matte,
                        place.tinted([0.85, 0.38 + 0.3 * random(8), 0.16]),
                    );
                }
                Kind::Cottage | Kind::Lantern => {
                    let ([solid, panes], light) = match prop.kind {
                        Kind::Cottage => (&art.cottage, [0.0, 2.2, 3.4]),
                        _ => (&art.lantern, [0.9, 2.3, 0.0]),
                    };
                    add(solid, &art.matte, place.into());
                    add(panes, &art.glass, place.into());
                    lanterns.push(place.transform_point(light).into());
                }
            }
        }
        Ok(Self { key, ground: resources.mesh(ground(key).data("ground")?)?, props, lanterns })
    }
}

fn ground_color(at: Vec2) -> Color {
    let grass =
        Vec3::new(0.30, 0.47, 0.22).lerp(Vec3::new(0.52, 0.56, 0.24), land::noise(at / 9.0));
    Color::from(grass.lerp(Vec3::new(0.62, 0.52, 0.39), land::bareness(at)).to_array())
}

fn ground(key: Key) -> Mesher {
    // Finer beside the road. Along the edge, every other corner lies in line with a coarse neighbour.
    let squares = if matches!(key[0], -1 | 0) { 32 } else { 16 };
    let point = |at: IVec2| SIDE * (IVec2::from(key).as_vec2() + at.as_vec2() / squares as f32);
    let corner = |at: IVec2| match at.x % squares == 0 && squares == 32 && at.y % 2 == 1 {
        true => {
            land::on_ground(point(at - IVec2::Y)).midpoint(land::on_ground(point(at + IVec2::Y)))
        }
        false => land::on_ground(point(at)),
    };
    let mut mesher = Mesher::default();
    for square in (0..squares * squares).map(|it| IVec2::new(it % squares, it / squares)) {
        let [a, b, c, d] =
            [IVec2::ZERO, IVec2::Y, IVec2::ONE, IVec2::X].map(|it| corner(square + it));
        for triangle in [[a, b, c], [a, c, d]] {
            mesher.triangle(triangle, |at| ground_color(at.xz()));
        }
    }
    mesher
}
