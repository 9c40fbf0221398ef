//! What the GPU's culling makes of each object of a frame's scenes.

use crate::renderer::error::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::plan::{Outcome, Outcomes};
use crate::renderer::vulkan::backend::Backend;

impl Backend {
    /// Draws the frame twice, since occlusion culling learns from the frame before, and reads the masks back.
    pub(super) fn cull_outcomes(&mut self, snapshot: &Snapshot) -> Result<Outcomes> {
        let mut all = Outcomes::default();
        if snapshot.scenes.is_empty() {
            return Ok(all);
        }
        self.scene_jobs.keeps_work = true;
        (0..2).try_for_each(|_| self.draw(snapshot).and_then(|_| self.wait_idle()))?;
        let Some(work) = self.scene_jobs.work.as_ref().map(|it| it.raw()) else { return Ok(all) };
        for (job, planned) in
            self.scene_jobs.jobs.clone().into_iter().zip(self.planner.latest().jobs.clone())
        {
            let Some(job) = job else { continue };
            let bytes = self.fetch_buffer(work, job.work, 4 * job.constants.ranks as usize)?;
            let masks: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
            let (levels, words) = (job.constants.levels, job.constants.mask_words);
            let outcome = |position: u32| {
                let has = |level: &u32| {
                    masks[(level * words + position / 32) as usize] >> (position % 32) & 1 == 1
                };
                match (0..=levels).find(has) {
                    None => Outcome::OutsideFrustum,
                    Some(level) if level == levels => Outcome::Occluded,
                    Some(level) => Outcome::Drawn(level as u8),
                }
            };
            all.insert(
                (planned.view, planned.scene),
                (0..job.constants.positions).map(outcome).collect(),
            );
        }
        Ok(all)
    }
}
