//! The render side's part: it copies each change and each frame, and takes the keyframes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::history::{Segment, Shared};
use super::keyframe::Keyframe;
use super::past_frame::PastFrame;
use crate::renderer::capture::take::{DRAW_BYTES, Live, Part, SPRITE_BYTES, parts_of};
use crate::renderer::error::Result;
use crate::renderer::error::limits::MAX_REWIND_BYTES;
use crate::renderer::frame::Snapshot;
use crate::renderer::resources::{Change, ResourceKind, Source, SourceCache};
use crate::renderer::util::Footprint;
use crate::renderer::vulkan::Backend;

/// The most that is forgotten at once for lack of room.
const SEGMENT_BYTES: usize = MAX_REWIND_BYTES / 4;
/// A keyframe can stall the GPU, so they are at least this far apart.
const LEAST_SEGMENT_SECONDS: f64 = 1.0;

/// However long a frame takes, it counts for no more than this or a quarter of the time that is kept. A stall, as before a
/// device is lost, must not push out all that led up to it.
const LONGEST_FRAME_SECONDS: f64 = 0.25;
/// What the file takes for an effect that has changed.
const EFFECT_BYTES: usize = 1024;

const TOO_LARGE: &str = "rewind has kept no frame: the scenes, and the targets and buffers that last \
    from frame to frame, take over a third of `limits::MAX_REWIND_BYTES`";
const OVERFLOWED: &str =
    "rewind has kept no frame: the last one and its changes were past `limits::MAX_REWIND_BYTES`";

pub(crate) struct Recorder {
    shared: Arc<Shared>,
    /// It is gathering its changes.
    next: PastFrame,
    /// What those hold outside its arrays.
    held_bytes: usize,
    copied_bytes: usize,
    /// The number of lost devices at the last frame that was kept.
    recoveries: u32,
    /// Whether there is a segment for it to join.
    is_recording: bool,
    /// All that frames have drawn into or copied to.
    drawn: FxHashSet<Part>,
    /// The slots of the live textures, or parts of textures, that are among those.
    drawn_slots: FxHashSet<u32>,
    /// The last frame's own time, and the history's.
    clock: (f32, f64),
    /// Old storage. To fill memory that is new to the process takes several times as long.
    spare_frames: Vec<PastFrame>,
    spare_keyframe: Option<Keyframe>,
    spare_bytes: usize,
    kept_bytes: usize,
}

impl Recorder {
    pub fn new(shared: Arc<Shared>) -> Self {
        let (next, held_bytes, is_recording, drawn, clock) = <_>::default();
        let (spare_frames, spare_keyframe, spare_bytes, kept_bytes) = <_>::default();
        Self {
            shared,
            next,
            held_bytes,
            copied_bytes: 0,
            recoveries: 0,
            is_recording,
            drawn,
            drawn_slots: FxHashSet::default(),
            clock,
            spare_frames,
            spare_keyframe,
            spare_bytes,
            kept_bytes,
        }
    }

    /// Before the sources have it. Returns the slot of the effect that it sets, for [`Self::add_effect`].
    pub fn add_change(
        &mut self,
        change: &Change,
        constants: &[u8],
        sources: &SourceCache,
    ) -> Option<u32> {
        if let Change::Drop(id @ (ResourceKind::Texture, _)) = *change {
            self.drawn.retain(|it| it.0 != id);
            self.drawn_slots.remove(&id.1);
        }
        if !self.is_recording {
            return None;
        }
        let [dropped, copied] = sources.released_by(change);
        let stored = if let Change::SetConstants { .. } = change { EFFECT_BYTES } else { 0 };
        self.held_bytes += self.next.changes.add_copy(change, constants) + dropped + stored / 2;
        self.copied_bytes += copied;
        if self.kept_bytes + self.next_bytes() > MAX_REWIND_BYTES {
            self.make_room();
        }
        match *change {
            Change::Set { slot, source: Source::Effect(_) } if self.is_recording => Some(slot),
            _ => None,
        }
    }

    /// Once the back end has it.
    pub fn add_effect(&mut self, slot: u32, backend: &Backend) {
        self.next
            .effects
            .push(backend.effect_records().get(slot as usize).copied().unwrap_or_default());
    }

    /// Just before it is drawn. Returns whether it needs a keyframe, for which the GPU must have all its uploads to what it writes.
    pub fn begin_frame(&mut self, snapshot: &Snapshot, backend: &Backend, recoveries: u32) -> bool {
        let PastFrame { record, number, seconds, .. } = &mut self.next;
        record.copy_from(snapshot, backend.window_samples());
        let passed = f64::from(record.screen.system_seconds - self.clock.0).max(0.0);
        let longest = LONGEST_FRAME_SECONDS.max(self.shared.seconds / 4.0);
        self.clock = (record.screen.system_seconds, self.clock.1 + passed.min(longest));
        let history = self.shared.history.lock();
        (*number, *seconds) = (history.frames_seen + 1, self.clock.1);
        let length = self.shared.seconds.max(LEAST_SEGMENT_SECONDS);
        let is_open =
            |it: &Segment| it.bytes < SEGMENT_BYTES && *seconds - it.frames[0].seconds < length;
        recoveries != self.recoveries || !history.segments.back().is_some_and(is_open)
    }

    /// After an error it may be called again.
    pub fn end_frame(
        &mut self,
        needs_keyframe: bool,
        Live { sources, backend }: Live,
        recoveries: u32,
    ) -> Result<()> {
        let record = &self.next.record;
        let mut keyframe = None;
        if needs_keyframe {
            self.spare_bytes -= self.spare_keyframe.as_ref().map_or(0, |it| it.bytes);
            let live = Live { sources, backend };
            keyframe =
                Some(Keyframe::take(live, (record, &self.drawn), self.spare_keyframe.take())?);
        }
        for slot in record.drawn_textures().filter(|&it| self.drawn_slots.insert(it)) {
            self.drawn.extend(parts_of(sources, (ResourceKind::Texture, slot)));
        }
        match keyframe {
            Some(None) => self.give_up(TOO_LARGE),
            _ => self.keep_frame(keyframe.flatten(), (backend.device_name(), recoveries)),
        }
        Ok(())
    }

    /// After each frame, recorded or not.
    pub fn count_frame(&mut self) {
        self.shared.history.lock().frames_seen += 1;
        self.shared.advanced.notify_all();
    }

    pub fn footprint(&self) -> Footprint {
        let used = self.kept_bytes + self.next_bytes();
        Footprint { used, reserved: used + self.spare_bytes }
    }

    fn next_bytes(&self) -> usize {
        self.held_bytes + self.copied_bytes + self.next.changes.footprint().reserved
    }

    fn keep_frame(&mut self, keyframe: Option<Keyframe>, (device, recoveries): (&str, u32)) {
        let record = &self.next.record;
        // So that all of them fit a file, and making that takes a bounded amount of memory.
        let stored = DRAW_BYTES * record.draws.len() + SPRITE_BYTES * record.sprites.len();
        let bytes = std::mem::take(&mut self.held_bytes) + self.next.bytes().max(stored / 2);
        let spare = self.spare_frames.pop().inspect(|it| self.spare_bytes -= it.bytes());
        let frame = Arc::new(std::mem::replace(&mut self.next, spare.unwrap_or_default()));

        let mut history = self.shared.history.lock();
        if let Some(keyframe) = keyframe {
            history.segments.push_back(Segment {
                keyframe: keyframe.into(),
                frames: Vec::new(),
                bytes: 0,
                copied_bytes: 0,
                has_new_device: std::mem::replace(&mut self.recoveries, recoveries) != recoveries,
            });
            device.clone_into(&mut history.device);
        }
        let segment =
            history.segments.back_mut().expect("a frame with no keyframe has an open segment");
        segment.frames.push(frame);
        segment.bytes += bytes;
        segment.copied_bytes += std::mem::take(&mut self.copied_bytes);
        (history.gap, self.is_recording) = (None, true);
        drop(history);
        self.make_room();
    }

    fn make_room(&mut self) {
        loop {
            let mut history = self.shared.history.lock();
            let old = history.pop_old(self.shared.seconds, self.next_bytes());
            let is_empty = history.segments.is_empty();
            self.kept_bytes = history.bytes();
            drop(history);
            match old {
                _ if is_empty => return self.give_up(OVERFLOWED),
                Some(segment) => self.recycle(segment),
                None => break,
            }
        }
        while self.footprint().reserved > MAX_REWIND_BYTES && self.spare_bytes > 0 {
            let frame = self.spare_frames.pop().map(|it| it.bytes());
            self.spare_bytes -= frame
                .or_else(|| Some(self.spare_keyframe.take()?.bytes))
                .unwrap_or(self.spare_bytes);
        }
    }

    /// What a capture is still being made from is left to that.
    fn recycle(&mut self, Segment { keyframe, frames, .. }: Segment) {
        self.spare_keyframe = Arc::into_inner(keyframe);
        self.spare_keyframe.iter_mut().for_each(Keyframe::clear);
        self.spare_frames.extend(frames.into_iter().filter_map(Arc::into_inner));
        for PastFrame { changes, effects, .. } in &mut self.spare_frames {
            changes.changes.clear();
            changes.constants.clear();
            effects.clear();
        }
        let frames = self.spare_frames.iter().map(PastFrame::bytes);
        self.spare_bytes = frames.chain(self.spare_keyframe.as_ref().map(|it| it.bytes)).sum();
    }

    /// Forgets everything. The next frame tries again.
    fn give_up(&mut self, cause: &'static str) {
        let mut history = self.shared.history.lock();
        let (_old, known) = (std::mem::take(&mut history.segments), history.gap.replace(cause));
        drop(history);
        if known.is_none() && cause == TOO_LARGE {
            log::warn!("{cause}");
        }
        (self.next, self.held_bytes, self.copied_bytes, self.is_recording, self.kept_bytes) =
            <_>::default();
        (self.spare_frames, self.spare_keyframe, self.spare_bytes) = <_>::default();
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.shared.history.lock().has_ended = true;
        self.shared.advanced.notify_all();
    }
}
