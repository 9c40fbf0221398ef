//! Plays clips, and fades from one to the next.

use crate::{Clip, NodeTree, Pose, Result};

/// Plays a model's clips. [Advance](Self::advance) it in each step of the game, and take its [pose](Self::pose) in each frame.
///
/// It starts at rest. It is plain data, so a crowd's players can be shared out among threads.
#[derive(Clone, Debug)]
pub struct AnimationPlayer {
    /// Each fades in over all those before it, and the last is the one that is playing.
    tracks: Vec<Track>,
    speed: f32,
    /// The result, and one track's.
    poses: [Pose; 2],
}

#[derive(Clone, Debug)]
struct Track {
    /// `None` is the pose at rest.
    clip: Option<Clip>,
    loops: bool,
    /// These two are as of the step before, and of the last. The time runs on past a loop's end, so that the moments
    /// between them are too.
    seconds: [f64; 2],
    shares: [f32; 2],
    fade_seconds: f32,
}

impl AnimationPlayer {
    /// One for a model with these nodes.
    pub fn new(tree: &NodeTree) -> Self {
        Self { tracks: Vec::new(), speed: 1.0, poses: [Pose::new(tree), Pose::new(tree)] }
    }

    /// Fades over so many seconds to a clip that loops. With 0 it cuts. If that clip is looping already, nothing
    /// changes, so a game can say in each step what should be playing.
    pub fn play(&mut self, clip: &Clip, fade_seconds: f32) {
        if !self.tracks.last().is_some_and(|it| it.loops && it.clip.as_ref() == Some(clip)) {
            self.start(Some(clip), fade_seconds, true);
        }
    }

    /// Fades to a clip that plays once, from its start, and then holds its end. At a speed below 0 it plays from its end.
    pub fn play_once(&mut self, clip: &Clip, fade_seconds: f32) {
        self.start(Some(clip), fade_seconds, false);
    }

    fn start(&mut self, clip: Option<&Clip>, fade_seconds: f32, loops: bool) {
        let seconds = clip.filter(|_| self.speed < 0.0).map_or(0.0, |it| it.seconds().into());
        let share = if fade_seconds > 0.0 { 0.0 } else { 1.0 };
        self.tracks.push(Track {
            clip: clip.cloned(),
            loops,
            seconds: [seconds; 2],
            shares: [share; 2],
            fade_seconds,
        });
        self.drop_hidden_tracks();
    }

    fn drop_hidden_tracks(&mut self) {
        self.tracks.drain(..self.tracks.iter().rposition(|it| it.shares[0] == 1.0).unwrap_or(0));
    }

    /// Fades over so many seconds to the pose at rest. As with [`play`](Self::play), it may be called in each step.
    pub fn stop(&mut self, fade_seconds: f32) {
        if self.clip().is_some() {
            self.start(None, fade_seconds, true);
        }
    }

    /// The clip that is playing, or being faded to.
    pub fn clip(&self) -> Option<&Clip> {
        self.tracks.last()?.clip.as_ref()
    }

    /// How far into that clip it is.
    pub fn seconds(&self) -> f32 {
        self.tracks.last().filter(|it| it.clip.is_some()).map_or(0.0, |it| it.time(1.0))
    }

    /// Jumps to a time in that clip.
    pub fn seek(&mut self, seconds: f32) {
        if let Some(track) = self.tracks.last_mut() {
            track.seconds = [track.limit(seconds.into()); 2];
        }
    }

    /// Whether a clip that plays once has come to its end.
    pub fn is_finished(&self) -> bool {
        let end = |it: &Track| if self.speed < 0.0 { 0.0 } else { it.length() };
        self.tracks.last().is_some_and(|it| !it.loops && it.time(1.0) == end(it))
    }

    /// How fast clips play. It starts at 1.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// At 0 they hold still, and below that they play backwards. Fades take their own time at any speed.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
    }

    /// Takes one step, as of `Clock::step_seconds`.
    pub fn advance(&mut self, seconds: f32) {
        for track in &mut self.tracks {
            let [time, share] = [track.seconds[1], track.shares[1].into()];
            track.seconds = [time, track.limit(time + f64::from(self.speed * seconds))];
            // One that was cut to divides by 0, and stays at 1.
            track.shares = [
                share as f32,
                (share as f32 + seconds.abs() / track.fade_seconds.max(0.0)).min(1.0),
            ];
        }
        self.drop_hidden_tracks();
    }

    /// The pose this far through the last step, from 0 to 1, as `Clock::step_fraction` gives. Change it as you like: the next
    /// call starts afresh. A clip of a model with other nodes is an error.
    pub fn pose(&mut self, step_fraction: f32) -> Result<&mut Pose> {
        let [all, own] = &mut self.poses;
        if self.tracks.first().is_none_or(|it| it.share(step_fraction) < 1.0) {
            all.reset();
        }
        for track in &self.tracks {
            let (time, share) = (track.time(step_fraction), track.share(step_fraction));
            if share == 1.0 {
                track.sample(all, time)?;
            } else {
                track.sample(own, time)?;
                all.blend(own, share, None)?;
            }
        }
        Ok(all)
    }
}

impl Track {
    fn length(&self) -> f32 {
        self.clip.as_ref().map_or(0.0, Clip::seconds)
    }

    fn sample(&self, pose: &mut Pose, time: f32) -> Result<()> {
        match &self.clip {
            Some(clip) => return pose.sample(clip, time),
            None => pose.reset(),
        }
        Ok(())
    }

    /// A time that is not a number starts it again.
    fn limit(&self, seconds: f64) -> f64 {
        let seconds = if seconds.is_finite() { seconds } else { 0.0 };
        if self.loops { seconds } else { seconds.clamp(0.0, self.length().into()) }
    }

    fn time(&self, fraction: f32) -> f32 {
        let ([before, now], length) = (self.seconds, f64::from(self.length()));
        let time = now - (now - before) * f64::from(1.0 - fraction);
        (if self.loops && length > 0.0 { time.rem_euclid(length) } else { time }) as f32
    }

    fn share(&self, fraction: f32) -> f32 {
        self.shares[1] - (self.shares[1] - self.shares[0]) * (1.0 - fraction)
    }
}
