//! The valley, as functions of a place. The rules ask these and not the scene, so a game does not depend on what has loaded.

use std::f32::consts::{PI, TAU};

use twinframe::glam::{IVec2, Vec2, Vec3};

pub const BEACONS: usize = 5;
/// From one hamlet to the next. The road runs along -Z.
pub const LEG: f32 = 72.0;
/// Each square of this side has at most one prop.
pub const CELL: f32 = 4.0;
/// How far to each side the hero can climb.
const VALLEY: f32 = 40.0;
const GREEN_RADIUS: f32 = 13.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Pine,
    Birch,
    Rock,
    Cottage,
    Lantern,
}

#[derive(Clone, Copy)]
pub struct Prop {
    pub kind: Kind,
    pub at: Vec2,
    pub turn: f32,
    pub scale: f32,
}

impl Prop {
    fn radius(self) -> f32 {
        match self.kind {
            Kind::Cottage => 3.2,
            Kind::Rock => 0.9 * self.scale,
            _ => 0.45,
        }
    }
}

/// From 0 to 1, and always the same for a cell and a purpose.
pub fn chance(cell: IVec2, purpose: u64) -> f32 {
    let seed = (cell.x as u32 as u64) << 32 | cell.y as u32 as u64;
    fastrand::Rng::with_seed(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ purpose).f32()
}

pub fn ramp(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Smooth, from 0 to 1.
pub fn noise(at: Vec2) -> f32 {
    let (cell, [x, y]) =
        (at.floor().as_ivec2(), (at - at.floor()).to_array().map(|it| ramp(0.0, 1.0, it)));
    let row = |down| {
        chance(cell + IVec2::new(0, down), 0) * (1.0 - x)
            + chance(cell + IVec2::new(1, down), 0) * x
    };
    row(0) * (1.0 - y) + row(1) * y
}

/// The X of its middle.
pub fn road(z: f32) -> f32 {
    2.5 * (TAU * z / LEG).sin()
}

pub fn beacon(number: usize) -> Vec2 {
    Vec2::new(if number.is_multiple_of(2) { 3.4 } else { -3.4 }, -LEG * (number as f32 + 0.5))
}

fn nearest_beacon(at: Vec2) -> Vec2 {
    beacon(((-at.y / LEG) as usize).min(BEACONS - 1))
}

/// How bare the ground is: 1 on the road and round a beacon.
pub fn bareness(at: Vec2) -> f32 {
    ramp(2.6, 1.6, (at.x - road(at.y)).abs()).max(ramp(7.5, 6.0, at.distance(nearest_beacon(at))))
}

pub fn height(at: Vec2) -> f32 {
    let aside = (at.x - road(at.y)).abs();
    let hills = 3.0 * noise(at / 14.0) + 26.0 * ramp(15.0, 110.0, aside) * (0.4 + noise(at / 45.0));
    1.2 * (at.y * PI / LEG).cos().powi(2) + ramp(9.0, 30.0, aside) * hills
}

pub fn on_ground(at: Vec2) -> Vec3 {
    Vec3::new(at.x, height(at), at.y)
}

pub fn prop(cell: IVec2) -> Option<Prop> {
    let (corner, random) = (CELL * cell.as_vec2(), |purpose| chance(cell, purpose));
    let holds = |at: &Vec2| (*at / CELL).floor().as_ivec2() == cell;
    let middle = nearest_beacon(corner + CELL / 2.0);
    let cottages = [-0.9, -0.1, 0.7, PI - 0.75, PI + 0.05, PI + 0.85]
        .map(|it| (middle.with_x(0.0) + 12.0 * Vec2::from_angle(it), it));
    if let Some((at, angle)) = cottages.into_iter().find(|it| holds(&it.0)) {
        return Some(Prop {
            kind: Kind::Cottage,
            at,
            turn: -angle - PI / 2.0,
            scale: 0.9 + 0.3 * random(1),
        });
    }
    let (z, side) = (corner.y + CELL / 2.0, if cell.y % 6 == 0 { 1.0 } else { -1.0 });
    let lantern = Vec2::new(road(z) + 3.7 * side, z);
    if cell.y % 3 == 0 && holds(&lantern) && lantern.distance(middle) > 18.0 {
        return Some(Prop {
            kind: Kind::Lantern,
            at: lantern,
            turn: side.max(0.0) * PI,
            scale: 1.0,
        });
    }

    let at = corner + CELL * (0.15 + 0.7 * Vec2::new(random(2), random(3)));
    let is_open =
        (at.x - road(at.y)).abs() < 6.5 || at.distance(middle.with_x(0.0)) < GREEN_RADIUS + 4.0;
    let kind = match random(4) {
        _ if is_open || random(5) > 0.15 + 0.75 * noise(at / 23.0) => return None,
        ..0.12 => Kind::Rock,
        ..0.36 => Kind::Birch,
        _ => Kind::Pine,
    };
    Some(Prop { kind, at, turn: TAU * random(6), scale: 0.7 + 0.7 * random(7) })
}

fn props_near(at: Vec2, cells: i32) -> impl Iterator<Item = Prop> {
    let cell = (at / CELL).floor().as_ivec2();
    (-cells..=cells)
        .flat_map(move |x| (-cells..=cells).filter_map(move |y| prop(cell + IVec2::new(x, y))))
}

/// How far a camera can go back from a place, up to `most`, before it is in a house or a tree.
pub fn room_behind(at: Vec2, way: Vec2, most: f32) -> f32 {
    let entries = props_near(at + 0.5 * most * way, 2).filter_map(|it| {
        let radius = match it.kind {
            Kind::Cottage | Kind::Pine | Kind::Birch => it.radius().max(1.5 * it.scale) + 0.4,
            Kind::Rock | Kind::Lantern => return None,
        };
        let (along, aside) = ((it.at - at).dot(way), (it.at - at).perp_dot(way));
        (along > 0.0 && aside.abs() < radius)
            .then(|| along - (radius * radius - aside * aside).sqrt())
    });
    entries.fold(most, f32::min)
}

/// Moves a walker out of whatever it has walked into.
pub fn push_out(at: Vec2) -> Vec2 {
    let at = at.with_x(at.x.clamp(-VALLEY, VALLEY));
    let circles =
        props_near(at, 1).map(|it| (it.at, it.radius())).chain([(nearest_beacon(at), 1.7)]);
    circles.fold(at, |at, (middle, radius)| match at.distance(middle) < radius {
        true => middle + radius * (at - middle).normalize_or(Vec2::X),
        false => at,
    })
}
