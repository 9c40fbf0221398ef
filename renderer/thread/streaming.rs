//! Decides which uploads go when. A frame forces what it uses. All else goes once the frame is on its way, oldest first,
//! within a budget, and never waits for the GPU.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::Use;
use crate::renderer::data::Config;
use crate::renderer::error::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::resources::{
    Change, ResourceId, ResourceKind, Resources, SMALL_WRITE_BYTES, Source, SourceCache,
    UploadQueue,
};
use crate::renderer::shader::SlotKind;
use crate::renderer::util::footprint;
use crate::renderer::vulkan::{Allowance, Backend, Progress};

/// What a step is charged at least, which bounds the number of them in a frame.
const LEAST_STEP_BYTES: usize = 4096;
/// With no frame for this long, there is none to hold up, and each turn has the budget. A slow frame must not pass for that.
const IDLE: Duration = Duration::from_millis(250);
/// So many uploads that are waiting for the GPU are passed over.
const MOST_BLOCKED: usize = 16;

pub(super) struct Streaming {
    pub sources: SourceCache,
    pub queue: UploadQueue,
    /// The slots of the effects that other threads have been told await a pipeline.
    unbuilt: FxHashSet<u32>,
    /// What is left of the budget, until the next frame.
    credit: usize,
    /// How much of that goes even if the next frame is waiting, so that a game that always has one still streams.
    owed: usize,
    last_frame: Instant,
    /// In all, and those that were forced past the budget.
    pub uploaded_bytes: [u64; 2],
    /// The time that forcing has taken.
    pub forced: Duration,
    /// The uses of progressive textures, in the last frame, that had to do with small levels.
    pub partial_textures: usize,
    resources: Resources,
}
footprint!(Streaming: sources, queue, unbuilt);

impl Streaming {
    pub fn new(resources: &Resources, config: &Config) -> Self {
        Self {
            sources: SourceCache::new(resources, config),
            queue: UploadQueue::new(resources),
            unbuilt: FxHashSet::default(),
            credit: resources.upload_budget(),
            owed: 0,
            last_frame: Instant::now(),
            uploaded_bytes: [0; 2],
            forced: Duration::ZERO,
            partial_textures: 0,
            resources: resources.clone(),
        }
    }

    /// Whether a change is a write that can wait its turn.
    pub fn defers(&self, change: &Change) -> Option<ResourceId> {
        let (id, bytes) = change.own_write()?;
        (bytes > SMALL_WRITE_BYTES && !self.is_eager() || self.queue.get(id).is_some())
            .then_some(id)
    }

    /// How an upload is cut up depends on timing, and shows in the pool's layout and in the last bit of a mipmap. So a
    /// deterministic renderer uploads each thing whole: at once, or with no budget when it is first used.
    fn is_eager(&self) -> bool {
        self.resources.is_deterministic() && self.resources.upload_budget() > 0
    }

    /// Gives the GPU a change. New contents only get their room.
    pub fn apply(
        &mut self,
        backend: &mut Backend,
        change: &Change,
        constants: &[u8],
    ) -> Result<()> {
        match *change {
            Change::WriteBuffer { slot, .. } => {
                self.force(backend, (ResourceKind::Buffer, slot), Use::Whole)?
            }
            Change::Checkpoint(_) => {
                while let Some((_, id)) = self.queue.after(0) {
                    self.force(backend, id, Use::Whole)?;
                }
            }
            Change::Drop(id) => self.queue.cancel(id),
            // It has something queued only if the device was lost at the first try.
            _ => {
                if let Some((id, _)) = change.own_write() {
                    self.force(backend, id, Use::Whole)?;
                }
            }
        }
        backend.apply(change, constants)
    }

    /// After a change that has been applied.
    pub fn note_effect(&mut self, backend: Option<&Backend>, change: &Change) {
        let (Change::Set { slot, source: Source::Effect(_) }
        | Change::PrepareEffect { slot, .. }
        | Change::Drop((ResourceKind::Effect, slot))) = *change
        else {
            return;
        };
        let awaits = !self.resources.is_deterministic()
            && backend.is_some_and(|it| it.awaits_pipeline(slot));
        let is_news = if awaits { self.unbuilt.insert(slot) } else { self.unbuilt.remove(&slot) };
        if is_news {
            self.resources.set_remaining((ResourceKind::Effect, slot), awaits.then_some(0));
        }
    }

    pub fn follow_pipelines(&mut self, backend: &mut Backend) {
        if std::mem::take(&mut backend.has_new_pipelines) {
            for slot in self.unbuilt.extract_if(|&it| !backend.awaits_pipeline(it)) {
                self.resources.set_remaining((ResourceKind::Effect, slot), None);
            }
            self.unbuilt.shrink_to_fit();
        }
    }

    /// Queues the contents that a resource has been given. Small ones go at once, while the budget lasts.
    pub fn add_contents(&mut self, backend: &mut Backend, id: ResourceId) -> Result<()> {
        let Some(source) = self.sources.get(id) else { return Ok(()) };
        let bytes = source.upload_bytes();
        if bytes > SMALL_WRITE_BYTES.min(self.credit) && !self.is_eager() {
            self.queue.set_contents(id, bytes);
            return Ok(());
        }
        backend.fill_at_once(id.1, source)?;
        self.queue.cancel(id);
        self.sources.note_uploaded(id);
        self.charge(bytes, false);
        Ok(())
    }

    /// The writes to a resource that no frame uses may not pile up without end.
    pub fn bound_writes(&mut self, backend: &mut Backend, id: ResourceId) -> Result<()> {
        let most = self.sources.get(id).map_or(0, Source::capacity).saturating_mul(2).max(1 << 20);
        while self.queue.get(id).is_some_and(|it| it.write_bytes > most) {
            self.step(backend, id, Allowance::Forced)?;
        }
        Ok(())
    }

    pub fn prepare_frame(&mut self, backend: &mut Backend, snapshot: &Snapshot) -> Result<()> {
        (self.credit, self.partial_textures) = (self.resources.upload_budget(), 0);
        if self.queue.is_empty() {
            return Ok(());
        }
        // A picture that must not depend on timing, or that is to be kept, has all of every texture.
        let is_exact = self.resources.is_deterministic() || !snapshot.captures.is_empty();
        let mut wanted = Vec::new();
        let mut want = |id, used| {
            self.find_pending(id, if is_exact { Use::Whole } else { used }, is_exact, &mut wanted)
        };
        snapshot.for_each_use(&mut want);
        backend.scene_uses(snapshot).for_each(|id| want(id, Use::Whole));
        wanted.iter().try_for_each(|&(id, used)| self.force(backend, id, used))?;
        // Frames that force a lot must not starve the rest.
        self.credit = self.credit.max(self.resources.upload_budget() / 4);
        self.partial_textures = wanted.iter().filter(|it| self.queue.get(it.0).is_some()).count();
        Ok(())
    }

    /// Uploads all that is queued for the targets, and for the buffers that the GPU has written.
    #[cfg(feature = "capture")]
    pub fn force_written(&mut self, backend: &mut Backend) -> Result<()> {
        let mut ticket = 0;
        while let Some((next, id)) = self.queue.after(ticket) {
            let is_target =
                matches!(self.sources.get(id), Some(Source::Texture(it)) if it.shape.is_target);
            if is_target || self.sources.is_discarded(id) {
                self.force(backend, id, Use::Whole)?;
            }
            ticket = next;
        }
        Ok(())
    }

    /// Adds a resource, or what it stands for or binds, if that is in the queue.
    fn find_pending(
        &self,
        id: ResourceId,
        used: Use,
        is_exact: bool,
        to: &mut Vec<(ResourceId, Use)>,
    ) {
        let source = if id.0 == ResourceKind::Mesh { None } else { self.sources.get(id) };
        match source {
            Some(Source::Effect(effect)) => {
                for binding in &effect.bindings.slots {
                    let (kind, used) = match SlotKind::of(binding.used.slot) {
                        SlotKind::Texture if !binding.as_data && !is_exact => {
                            (ResourceKind::Texture, Use::Sampled)
                        }
                        SlotKind::Texture | SlotKind::Image => (ResourceKind::Texture, Use::Whole),
                        SlotKind::Buffer => (ResourceKind::Buffer, Use::Whole),
                    };
                    binding
                        .resource
                        .iter()
                        .for_each(|&it| self.find_pending((kind, it), used, is_exact, to));
                }
            }
            Some(Source::Texture(data)) if data.part_of.is_some() => data
                .part_of
                .iter()
                .for_each(|it| self.find_pending((id.0, it.root), Use::Whole, is_exact, to)),
            _ => to.extend(self.queue.get(id).map(|_| (id, used))),
        }
    }

    /// Uploads as much of a resource as that use needs.
    fn force(&mut self, backend: &mut Backend, id: ResourceId, used: Use) -> Result<()> {
        let is_progressive =
            matches!(self.sources.get(id), Some(Source::Texture(it)) if it.is_progressive);
        while let Some(uploads) = self.queue.get(id) {
            let may_be_partial =
                used == Use::Sampled && is_progressive && uploads.contents.is_some();
            if may_be_partial && backend.has_small_levels(id.1) {
                break;
            }
            let began = Instant::now();
            self.step(
                backend,
                id,
                if may_be_partial { Allowance::Least } else { Allowance::Forced },
            )?;
            self.forced += began.elapsed();
        }
        Ok(())
    }

    pub fn end_frame(&mut self) {
        (self.last_frame, self.owed) = (Instant::now(), self.resources.upload_budget() / 4);
    }

    /// Whether [`Self::spend_budget`] may have something to do soon.
    pub fn timeout(&self) -> Duration {
        match self.credit {
            _ if self.queue.is_empty() => Duration::MAX,
            0 if self.resources.upload_budget() == 0 => Duration::MAX,
            0 => IDLE.saturating_sub(self.last_frame.elapsed()).max(Duration::from_millis(1)),
            _ => Duration::from_millis(1),
        }
    }

    /// `is_interrupted` says whether a frame is waiting.
    pub fn spend_budget(
        &mut self,
        backend: &mut Backend,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<()> {
        if !self.queue.is_empty() && self.last_frame.elapsed() >= IDLE {
            self.credit = self.resources.upload_budget();
        }
        let (mut ticket, mut blocked, before) = (0, 0, self.uploaded_bytes[0]);
        let owed = std::mem::take(&mut self.owed) as u64;
        while let Some((next, id)) =
            self.queue.after(ticket).filter(|_| self.credit > 0 && blocked < MOST_BLOCKED)
        {
            if self.uploaded_bytes[0] - before >= owed && is_interrupted() {
                break;
            }
            if !self.step(backend, id, Allowance::UpTo(self.credit))? {
                (ticket, blocked) = (next, blocked + 1);
            }
        }
        Ok(())
    }

    /// Returns whether it got anywhere.
    fn step(
        &mut self,
        backend: &mut Backend,
        id: ResourceId,
        allowance: Allowance,
    ) -> Result<bool> {
        let Some(uploads) = self.queue.get(id) else { return Ok(false) };
        let (done, is_contents) = (uploads.done, uploads.contents.is_some());
        let Progress { bytes, is_finished } = match (self.sources.get(id), uploads.writes.front()) {
            (Some(source), _) if is_contents => backend.fill((id.1, source), done, allowance)?,
            (Some(_), Some(write)) => backend.write(write, done, allowance)?,
            // There was no room for it.
            _ => Progress { bytes: 0, is_finished: true },
        };
        if bytes == 0 && !is_finished {
            return Ok(false);
        }
        self.queue.advance(id, bytes, is_finished);
        if is_finished && is_contents {
            self.sources.note_uploaded(id).into_iter().for_each(|it| backend.discard(it));
        }
        self.charge(bytes, !matches!(allowance, Allowance::UpTo(_)));
        Ok(true)
    }

    fn charge(&mut self, bytes: usize, is_forced: bool) {
        self.credit = self.credit.saturating_sub(bytes.max(LEAST_STEP_BYTES));
        self.uploaded_bytes[0] += bytes as u64;
        self.uploaded_bytes[1] += if is_forced { bytes as u64 } else { 0 };
    }
}
