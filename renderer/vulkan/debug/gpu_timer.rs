//! The GPU's time for each view, from timestamps. It does nothing unless the timeline is being kept.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use crate::renderer::error::Result;
use crate::renderer::frame::{Kind, Snapshot, Timeline};
use crate::renderer::vulkan::device::{Buffer, Commands, Device, InFlight, MemoryUsage, Owned};

pub(crate) struct GpuTimer {
    /// Each with when it was submitted.
    submitted: InFlight<(Instant, Timestamps)>,
    /// When the last frame ended, as far as can be told.
    busy_until: Instant,
    timeline: Timeline,
    device: Arc<Device>,
}

/// One frame's timestamps: the start and the end of each view that is drawn.
pub(crate) struct Timestamps {
    pool: Owned<vk::QueryPool>,
    /// They are copied here, since lavapipe waits for the whole device if it is asked for them.
    results: Buffer,
    names: Vec<String>,
    /// The view of each that has been written.
    written: RefCell<Vec<usize>>,
}

impl Timestamps {
    pub fn reset(&self, commands: &Commands) {
        let count = 2 * self.names.len() as u32;
        // SAFETY: the buffer is recording, outside any rendering.
        unsafe { commands.device().cmd_reset_query_pool(commands.raw, *self.pool, 0, count) }
    }

    /// It is called at a view's start, and then at its end.
    pub fn write(&self, commands: &Commands, view: usize) {
        let (stage, written) = (Stage::ALL_COMMANDS, &mut *self.written.borrow_mut());
        // SAFETY: the query has been reset, and is written once.
        unsafe {
            commands.device().cmd_write_timestamp2(
                commands.raw,
                stage,
                *self.pool,
                written.len() as u32,
            )
        };
        written.push(view);
    }

    pub fn finish(&self, commands: &Commands) {
        let (count, to) = (self.written.borrow().len() as u32, self.results.raw());
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        if count > 0 {
            // SAFETY: these have all been written, and the buffer has room for them.
            unsafe {
                commands.device().cmd_copy_query_pool_results(
                    commands.raw,
                    *self.pool,
                    0,
                    count,
                    to,
                    0,
                    8,
                    flags,
                )
            };
            commands.memory_barrier(
                (Stage::TRANSFER, Flags::TRANSFER_WRITE),
                (Stage::HOST, Flags::HOST_READ),
            );
        }
    }
}

impl GpuTimer {
    pub fn new(device: &Arc<Device>, timeline: &Timeline) -> Self {
        let (timeline, device) = (timeline.clone(), device.clone());
        Self { submitted: InFlight::default(), busy_until: Instant::now(), timeline, device }
    }

    pub fn prepare(&self, snapshot: &Snapshot) -> Result<Option<Timestamps>> {
        if !self.timeline.is_recording() || self.device.adapter.timestamp_bits == 0 {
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
        let (usage, action) = (vk::BufferUsageFlags::TRANSFER_DST, "making room for timestamps");
        let results =
            Buffer::new(&self.device, 16 * names.len(), usage, MemoryUsage::Readback, action)?;
        Ok(Some(Timestamps { pool, results, names, written: RefCell::default() }))
    }

    pub fn expect(&mut self, submission: u64, timestamps: Option<Timestamps>) {
        timestamps.into_iter().for_each(|it| self.submitted.push(submission, (Instant::now(), it)));
    }

    /// The GPU's clock is not ours. So a frame is taken to start when it was submitted, or when the
    /// one before it ended.
    pub fn deliver(&mut self, finished: u64) {
        let adapter = &self.device.adapter;
        let mask = u64::MAX >> (64 - adapter.timestamp_bits.clamp(1, 64));
        let tick = f64::from(adapter.properties.limits.timestamp_period);
        for (submitted, Timestamps { mut results, mut names, written, .. }) in
            self.submitted.drain_finished(finished)
        {
            let all: &[[u64; 2]] = bytemuck::cast_slice(results.mapped());
            let began = submitted.max(self.busy_until);
            let time = |ticks: u64| {
                let nanoseconds = tick * (ticks.wrapping_sub(all[0][0]) & mask) as f64;
                began + Duration::from_nanos(nanoseconds as u64).min(began.elapsed())
            };
            for (ticks, view) in all.iter().zip(written.into_inner().into_iter().step_by(2)) {
                let [start, end] = ticks.map(|ticks| time(ticks).max(self.busy_until));
                self.busy_until = end.max(start);
                self.timeline.add(
                    Kind::Gpu,
                    std::mem::take(&mut names[view]),
                    [start, self.busy_until],
                );
            }
        }
    }
}
