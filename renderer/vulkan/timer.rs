//! The GPU's time for each view, from timestamps. It does nothing unless the timeline is being kept.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk;

use super::Doing;
use super::device::{Device, Owned};
use super::queue::Commands;
use crate::renderer::data::Result;
use crate::renderer::frame::Snapshot;
use crate::renderer::timeline::{Kind, Timeline};

pub(super) struct Timer {
    /// Each with its submission's number, and when that was made.
    submitted: VecDeque<(u64, Instant, Stamps)>,
    /// When the last frame ended, as far as can be told.
    busy_until: Instant,
    timeline: Timeline,
    device: Arc<Device>,
}

/// One frame's timestamps: the start and the end of each view.
pub(super) struct Stamps {
    pool: Owned<vk::QueryPool>,
    names: Vec<String>,
}

impl Stamps {
    fn count(&self) -> u32 {
        2 * self.names.len() as u32
    }

    pub fn reset(&self, commands: &Commands) {
        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { commands.device().cmd_reset_query_pool(commands.raw, *self.pool, 0, self.count()) }
    }

    pub fn write(&self, commands: &Commands, view: usize, is_end: bool) {
        let (stage, query) =
            (vk::PipelineStageFlags2::ALL_COMMANDS, 2 * view + usize::from(is_end));
        // SAFETY: the query has been reset, and is written once.
        unsafe {
            commands.device().cmd_write_timestamp2(commands.raw, stage, *self.pool, query as u32)
        }
    }
}

impl Timer {
    pub fn new(device: &Arc<Device>, timeline: &Timeline) -> Self {
        let (timeline, device) = (timeline.clone(), device.clone());
        Self { submitted: VecDeque::new(), busy_until: Instant::now(), timeline, device }
    }

    pub fn prepare(&self, snapshot: &Snapshot) -> Result<Option<Stamps>> {
        if !self.timeline.is_kept() || self.device.adapter.timestamp_bits == 0 {
            return Ok(None);
        }
        let names = Vec::from_iter(snapshot.views.iter().enumerate().map(|(number, view)| {
            match view.targets.iter().next().map(|target| target.label()) {
                Some(label) => {
                    format!("view {number}: {}", label.as_deref().unwrap_or("a texture"))
                }
                None => format!("view {number}"),
            }
        }));
        let pool = self.device.queries(vk::QueryType::TIMESTAMP, 2 * names.len() as u32)?;
        Ok(Some(Stamps { pool, names }))
    }

    pub fn expect(&mut self, submission: u64, stamps: Option<Stamps>) {
        self.submitted.extend(stamps.map(|stamps| (submission, Instant::now(), stamps)));
    }

    /// The GPU's clock is not ours. So a frame is taken to start when it was submitted, or when the
    /// one before it ended.
    pub fn deliver(&mut self, finished: u64) -> Result<()> {
        let ready = self.submitted.partition_point(|&(submission, ..)| submission <= finished);
        for (_, submitted, stamps) in self.submitted.drain(..ready) {
            // Each is its ticks, and whether it was written. A view that nobody saw has none.
            let mut results = vec![[0_u64; 2]; stamps.count() as usize];
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
            // SAFETY: the submission that reset and wrote them has finished.
            match unsafe {
                self.device.get_query_pool_results(*stamps.pool, 0, &mut results, flags)
            } {
                Err(vk::Result::NOT_READY) => {}
                other => other.doing("reading timestamps")?,
            }
            let views = results.as_chunks().0.iter().zip(stamps.names);
            let written = views.filter(|([start, end], _)| start[1] != 0 && end[1] != 0);
            let mut views =
                Vec::from_iter(written.map(|([start, end], name)| ([start[0], end[0]], name)));
            views.sort();

            let adapter = &self.device.adapter;
            let mask = u64::MAX >> 64_u32.saturating_sub(adapter.timestamp_bits);
            let tick = f64::from(adapter.properties.limits.timestamp_period);
            let (began, first) =
                (submitted.max(self.busy_until), views.first().map_or(0, |it| it.0[0]));
            let time = |ticks: u64| {
                let since =
                    Duration::from_nanos((tick * (ticks.wrapping_sub(first) & mask) as f64) as u64);
                began + since.min(submitted.elapsed())
            };
            for (ticks, name) in views {
                let [start, end] = ticks.map(time);
                self.busy_until = self.busy_until.max(end);
                self.timeline.add(Kind::Gpu, name, [start, end.max(start)]);
            }
        }
        Ok(())
    }
}
