//! Animation clips: keys over time, and the values between them.

use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::renderer::util::debug_as;

/// An animation of a model's nodes and morph weights. [`Pose::sample`](crate::Pose::sample) gives one moment of it, and an
/// [`AnimationPlayer`](crate::AnimationPlayer) plays it. Cloning it is cheap, and clones are equal.
#[derive(Clone)]
pub struct Clip(pub(crate) Arc<ClipData>);

#[derive(Clone)]
pub(crate) struct ClipData {
    pub name: String,
    pub seconds: f32,
    pub channels: Vec<Channel>,
    /// That of the tree whose nodes it moves.
    pub fingerprint: u64,
}

impl Clip {
    /// It may be empty.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The time of its last key.
    pub fn seconds(&self) -> f32 {
        self.0.seconds
    }
}

impl PartialEq for Clip {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

debug_as!(Clip, |it| "Clip({:?}, {} s)", it.name(), it.seconds());

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "models"), expect(dead_code))]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "models"), expect(dead_code))]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: its tangent in, itself, and its tangent out.
    CubicSpline,
}

/// The keys of one property of one node. All numbers are finite.
#[derive(Clone)]
pub(crate) struct Channel {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// At least one, and in order.
    pub times: Arc<[f32]>,
    pub values: Arc<[f32]>,
}

/// A moment between two keys. Before the first and after the last, both are that key.
#[derive(Clone, Copy)]
pub(super) struct Between {
    keys: [usize; 2],
    share: f32,
    seconds: f32,
}

impl Between {
    #[inline]
    pub fn new(times: &[f32], time: f32) -> Self {
        let next = times.partition_point(|&it| it <= time);
        let keys = [next.saturating_sub(1), next.min(times.len() - 1)];
        let seconds = times[keys[1]] - times[keys[0]];
        let share = if seconds > 0.0 { (time - times[keys[0]]) / seconds } else { 0.0 };
        Self { keys, share, seconds }
    }
}

impl Channel {
    #[inline]
    pub(super) fn vector(&self, at: Between) -> Vec3 {
        let value = |n: usize| Vec3::from_slice(&self.values[3 * n..]).extend(0.0);
        self.interpolate(at, value, Vec4::lerp).truncate()
    }

    #[inline]
    pub(super) fn rotation(&self, at: Between) -> Quat {
        let slerp = |a, b, share| slerp(Quat::from_vec4(a), Quat::from_vec4(b), share).into();
        let value = self.interpolate(at, |n| Vec4::from_slice(&self.values[4 * n..]), slerp);
        Quat::from_vec4(value.normalize_or(Vec4::W))
    }

    pub(super) fn weights(&self, at: Between, weights: &mut [f32]) {
        let count = weights.len();
        for (target, weight) in weights.iter_mut().enumerate() {
            let value = |n: usize| Vec4::splat(self.values[count * n + target]);
            *weight = self.interpolate(at, value, Vec4::lerp).x;
        }
    }

    #[inline(always)]
    fn interpolate(
        &self,
        Between { keys: [a, b], share, seconds }: Between,
        value: impl Fn(usize) -> Vec4,
        linear: impl Fn(Vec4, Vec4, f32) -> Vec4,
    ) -> Vec4 {
        match self.interpolation {
            Interpolation::Step => value(a),
            Interpolation::Linear => linear(value(a), value(b), share),
            Interpolation::CubicSpline => {
                let (rest, eased) = (1.0 - share, share * share * (3.0 - 2.0 * share));
                let tangents = rest * value(3 * a + 2) - share * value(3 * b);
                value(3 * a + 1).lerp(value(3 * b + 1), eased) + seconds * share * rest * tangents
            }
        }
    }

    /// Its values, which are translations, moved.
    pub(super) fn shifted(&self, by: impl Fn([f32; 3]) -> [f32; 3]) -> Arc<[f32]> {
        let is_tangent = |n: usize| self.interpolation == Interpolation::CubicSpline && n % 3 != 1;
        let all = self.values.as_chunks().0.iter().enumerate();
        all.flat_map(|(n, &it)| if is_tangent(n) { it } else { by(it) }).collect()
    }
}

/// The shorter way round. The result's length is near 1.
#[inline]
pub(super) fn slerp(from: Quat, to: Quat, share: f32) -> Quat {
    // Within 16 degrees, as most neighbouring keys are, a straight line is off by under 0.005 degrees.
    const NEAR: f32 = 0.99;
    let cosine = from.dot(to);
    let to = if cosine < 0.0 { -to } else { to };
    if cosine.abs() > NEAR {
        return from + (to - from) * share;
    }
    let angle = cosine.abs().acos();
    (from * ((1.0 - share) * angle).sin() + to * (share * angle).sin()) / angle.sin()
}
