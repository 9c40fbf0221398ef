//! Applies changes to resources, fills them, and gives memory back.

use super::Backend;
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::Scenes;
use crate::renderer::resources::{Change, ResourceId, Source};
use crate::renderer::vulkan::device::{Allowance, Progress, Uploaders};

/// Freeing less than this is quicker than handing it to a worker.
const SLOW_TO_FREE_BYTES: usize = 1 << 20;

impl Backend {
    /// A new resource has yet to be [filled](Self::fill). One that fails to be made draws nothing.
    pub fn apply(&mut self, change: &Change, constants: &[u8]) -> Result<()> {
        if let Change::Checkpoint(_) = change {
            self.transients.trim(0, &mut self.uploader);
            self.resources.effects.pipelines.workers.finish();
            return self.wait_idle().and_then(|()| self.resources.pool.trim(&mut self.uploader));
        }
        let uploaders = Uploaders { graphics: &mut self.uploader, transfer: &mut self.transfer };
        let applied = self.resources.apply(change, constants, self.output.formats(), uploaders);
        if matches!(change, Change::Set { source: Source::Scene(it), .. } if !it.is_frozen)
            && self.uploader.device.adapter.most_culled_bytes() > 0
        {
            let workers = &mut self.resources.effects.pipelines.workers;
            self.scene_jobs.start_shaders(self.output.formats().samples.as_raw(), workers);
        }
        self.follow_meshes();
        let (scenes, records) = (&mut self.planner.scenes, &self.resources.records());
        match *change {
            Change::Set { slot, source: Source::Scene(ref source) } => scenes.add(slot, source),
            Change::Set { slot, source: Source::Effect(_) } => scenes.follow_effect(slot, records),
            Change::Drop(id) => scenes.forget(id),
            Change::EditScene { slot, ref bytes } => {
                scenes.edit(slot, &constants[bytes.clone()], records);
                return self.upload_scene(slot);
            }
            _ => {}
        }
        applied
    }

    /// Goes on filling a resource from its source, of whose [bytes](Source::upload_bytes) so many are done.
    pub fn fill(
        &mut self,
        source: (u32, &Source),
        done: usize,
        allowance: Allowance,
    ) -> Result<Progress> {
        let uploaders = Uploaders { graphics: &mut self.uploader, transfer: &mut self.transfer };
        self.resources.fill(source, (done, allowance), uploaders).map_err(Error::fatal)
    }

    pub fn fill_at_once(&mut self, slot: u32, source: &Source) -> Result<()> {
        let mut done = 0;
        while let Progress { bytes, is_finished: false } =
            self.fill((slot, source), done, Allowance::Forced)?
        {
            done += bytes;
        }
        Ok(())
    }

    /// Goes on with a change that [holds its own bytes](Change::own_write).
    pub fn write(
        &mut self,
        change: &Change,
        done: usize,
        allowance: Allowance,
    ) -> Result<Progress> {
        self.resources.write(change, (done, allowance), &mut self.uploader).map_err(Error::fatal)
    }

    /// Whether frames can sample a texture that is not filled yet.
    pub fn has_small_levels(&self, texture: u32) -> bool {
        self.resources.textures.get(texture).is_some_and(|it| it.has_small_levels())
    }

    pub fn scene_uses(&self, snapshot: &Snapshot) -> impl Iterator<Item = ResourceId> {
        self.planner.scenes.uses(snapshot)
    }

    /// Drops a source, on a worker if it is large.
    pub fn discard(&mut self, source: Source) {
        if source.upload_bytes() >= SLOW_TO_FREE_BYTES {
            self.resources.effects.pipelines.workers.discard(source);
        }
    }

    /// Gives back what large frames took, with `storage`, which is the application's part of it. The next frame takes
    /// what it needs.
    pub fn trim(&mut self, storage: Box<dyn Send + Sync>) {
        let plan = (self.planner.take_storage(), std::mem::take(&mut self.schedule));
        self.resources.effects.pipelines.workers.discard((storage, plan));
        self.resources.trim();
        self.uploader.retire((self.binder.take_storage(), self.scene_jobs.work.take()));
        self.streams.iter_mut().for_each(|it| it.is_oversized = true);
        self.transients.trim(0, &mut self.uploader);
    }

    /// Tells the scenes of the meshes that have been replaced or moved.
    pub(super) fn follow_meshes(&mut self) {
        while let Some(slot) = self.resources.pool.changed.pop() {
            self.planner.scenes.follow_mesh(slot, &self.resources.records());
        }
    }

    /// Plans a scene, and writes its buffer unless patches will do.
    pub(super) fn upload_scene(&mut self, slot: u32) -> Result<()> {
        let mut buffers = std::mem::take(&mut self.resources.scenes);
        let records = &self.resources.records();
        let scene = self.planner.scenes.update(slot, records);
        let uploaded = buffers
            .upload((slot, scene), records, &mut self.uploader)
            .map_err(|it| it.about(scene.label.clone()));
        self.resources.scenes = buffers;
        uploaded
    }

    /// The objects of all scenes, for the device that replaces this one.
    pub fn take_scenes(&mut self) -> Scenes {
        std::mem::take(&mut self.planner.scenes)
    }

    /// Once it has all other resources.
    pub fn set_scenes(&mut self, mut scenes: Scenes) {
        scenes.follow_device();
        self.planner.scenes = scenes;
    }
}
