//! A frame's timestamps and occlusion queries. It has none unless they are asked for, or the timeline is being kept.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};

use crate::renderer::error::Result;
use crate::renderer::frame::{Kind, PassTime, Request, Snapshot, Timeline, Work};
use crate::renderer::plan::Plan;
use crate::renderer::records::MeshRecord;
use crate::renderer::vulkan::device::{Buffer, Commands, Device, InFlight, Owned};

pub(crate) struct QueryReader {
    /// Each with when it was submitted.
    submitted: InFlight<(Instant, FrameQueries)>,
    /// When the last frame ended, as far as can be told.
    busy_until: Instant,
    timeline: Timeline,
    device: Arc<Device>,
}

pub(crate) struct FrameQueries {
    /// The start and the end of each view that is drawn and of each pass. Passes are numbered on from the last view.
    times: Option<Pool>,
    names: Vec<String>,
    time_requests: Vec<Request<Vec<PassTime>>>,
    samples: Option<Pool>,
    /// One more than the highest number of any draw's query.
    sample_counts: usize,
    sample_requests: Vec<Request<Vec<u64>>>,
}

struct Pool {
    raw: Owned<vk::QueryPool>,
    count: u32,
    /// They are copied here, since lavapipe waits for the whole device if it is asked for them.
    results: Buffer,
    /// What each that has been used is for.
    used: RefCell<Vec<usize>>,
}

impl Pool {
    fn new(device: &Arc<Device>, kind: vk::QueryType, count: usize) -> Result<Self> {
        let results = Buffer::for_readback(device, 8 * count, "making room for queries")?;
        let count = count as u32;
        Ok(Self { raw: device.queries(kind, count)?, count, results, used: RefCell::default() })
    }

    fn next(&self, purpose: usize) -> u32 {
        self.used.borrow_mut().push(purpose);
        self.used.borrow().len() as u32 - 1
    }

    fn results(&mut self) -> impl Iterator<Item = (usize, u64)> {
        let values = bytemuck::cast_slice::<_, u64>(self.results.mapped()).iter().copied();
        self.used.get_mut().iter().copied().zip(values)
    }
}

impl FrameQueries {
    pub fn reset(&self, commands: &Commands) {
        for pool in self.times.iter().chain(&self.samples) {
            // SAFETY: the buffer is recording, outside any rendering.
            unsafe {
                commands.device().cmd_reset_query_pool(commands.raw, *pool.raw, 0, pool.count)
            }
        }
    }

    /// It is called at the start of a view or a pass, and then at its end.
    pub fn stamp(&self, commands: &Commands, number: usize) {
        let (device, raw) = commands.parts();
        if let Some(pool) = &self.times {
            // SAFETY: the query has been reset, and is written once.
            unsafe {
                device.cmd_write_timestamp2(raw, Stage::ALL_COMMANDS, *pool.raw, pool.next(number))
            };
        }
    }

    pub fn count_samples(&self, commands: &Commands, number: u32, draw: impl FnOnce()) {
        let Some(pool) = &self.samples else { return draw() };
        let ((device, raw), query) = (commands.parts(), pool.next(number as usize));
        let flags = match device.adapter.info.has_precise_occlusion {
            true => vk::QueryControlFlags::PRECISE,
            false => vk::QueryControlFlags::empty(),
        };
        // SAFETY: the query has been reset, and is used once.
        unsafe { device.cmd_begin_query(raw, *pool.raw, query, flags) };
        draw();
        // SAFETY: it has just begun.
        unsafe { device.cmd_end_query(raw, *pool.raw, query) };
    }

    pub fn finish(&self, commands: &Commands) {
        let ((device, raw), flags) =
            (commands.parts(), vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT);
        for pool in self.times.iter().chain(&self.samples) {
            let (count, to) = (pool.used.borrow().len() as u32, pool.results.raw());
            if count > 0 {
                // SAFETY: these have all been written, and the buffer has room for them.
                unsafe {
                    device.cmd_copy_query_pool_results(raw, *pool.raw, 0, count, to, 0, 8, flags)
                };
            }
        }
        commands.memory_barrier(
            (Stage::TRANSFER, Flags::TRANSFER_WRITE),
            (Stage::HOST, Flags::HOST_READ),
        );
    }
}

impl QueryReader {
    pub fn new(device: &Arc<Device>, timeline: &Timeline) -> Self {
        let (timeline, device) = (timeline.clone(), device.clone());
        Self { submitted: InFlight::default(), busy_until: Instant::now(), timeline, device }
    }

    pub fn prepare(&self, snapshot: &Snapshot, plan: &Plan) -> Result<Option<FrameQueries>> {
        let Snapshot { calls, query_reads, time_reads, .. } = snapshot;
        let is_timed = (self.timeline.is_recording() || !time_reads.is_empty())
            && self.device.adapter.info.has_timestamps;
        if !is_timed && query_reads.is_empty() {
            return Ok(None);
        }
        let names = if is_timed { names(snapshot) } else { Vec::new() };
        let batches = plan.batches.iter().filter(|_| !query_reads.is_empty());
        let counted =
            batches.filter_map(|it| calls[MeshRecord::call_of(it.state.page)?].query).count();
        let pool =
            |kind, count| (count > 0).then(|| Pool::new(&self.device, kind, count)).transpose();
        Ok(Some(FrameQueries {
            times: pool(vk::QueryType::TIMESTAMP, 2 * names.len())?,
            names,
            time_requests: time_reads.clone(),
            samples: pool(vk::QueryType::OCCLUSION, counted)?,
            sample_counts: calls
                .iter()
                .filter_map(|it| it.query)
                .max()
                .map_or(0, |it| it as usize + 1),
            sample_requests: query_reads.clone(),
        }))
    }

    pub fn expect(&mut self, submission: u64, queries: Option<FrameQueries>) {
        queries.into_iter().for_each(|it| self.submitted.push(submission, (Instant::now(), it)));
    }

    /// Whether anyone is waiting for an answer.
    pub fn has_requests(&self) -> bool {
        self.submitted
            .0
            .iter()
            .any(|(_, (_, it))| it.time_requests.len() + it.sample_requests.len() > 0)
    }

    /// Tells them that none will come.
    pub fn abandon(&mut self) {
        for (_, (_, queries)) in &mut self.submitted.0 {
            (queries.time_requests, queries.sample_requests) = Default::default();
        }
    }

    /// The GPU's clock is not ours. So on the timeline a frame is taken to start when it was submitted, or when the
    /// one before it ended.
    pub fn deliver(&mut self, finished: u64) {
        let adapter = &self.device.adapter;
        let mask = u64::MAX >> (64 - adapter.timestamp_bits.clamp(1, 64));
        let tick = f64::from(adapter.properties.limits.timestamp_period);
        let between = |from: u64, to: u64| {
            Duration::from_nanos((tick * (to.wrapping_sub(from) & mask) as f64) as u64)
        };
        for (submitted, mut frame) in self.submitted.drain_finished(finished) {
            let mut counts = vec![0_u64; frame.sample_counts];
            for (number, samples) in frame.samples.iter_mut().flat_map(Pool::results) {
                counts[number] = counts[number].saturating_add(samples);
            }
            frame.sample_requests.iter().for_each(|it| _ = it.try_send(counts.clone()));

            let stamps = Vec::from_iter(frame.times.iter_mut().flat_map(Pool::results));
            let (began, mut times) = (submitted.max(self.busy_until), Vec::new());
            for &[(number, start), (_, end)] in stamps.as_chunks().0 {
                let (name, seconds) =
                    (std::mem::take(&mut frame.names[number]), between(start, end).as_secs_f64());
                let [start, end] = [start, end].map(|it| {
                    (began + between(stamps[0].1, it).min(began.elapsed())).max(self.busy_until)
                });
                self.busy_until = end.max(start);
                self.timeline.add(Kind::Gpu, name.clone(), [start, self.busy_until]);
                times.push(PassTime { name, seconds });
            }
            frame.time_requests.iter().for_each(|it| _ = it.try_send(times.clone()));
        }
    }
}

fn names(snapshot: &Snapshot) -> Vec<String> {
    let views = snapshot.views.iter().enumerate().map(|(number, view)| {
        let target = view.targets.iter().next().map(|it| it.label().unwrap_or("a texture".into()));
        ("view", number, target)
    });
    let passes = snapshot.passes.iter().enumerate().map(|(number, pass)| match &pass.work {
        Work::Dispatch { effect, .. } => {
            ("dispatch", number, snapshot.effects()[*effect as usize].label())
        }
        Work::CopyTexture { to, .. } => ("copy", number, to.0.label()),
        Work::GenerateMipmaps(target) => ("mipmaps", number, target.label()),
        Work::CopyBuffer { to, .. } => ("copy", number, to.0.label()),
        Work::FillBuffer { to, .. } => ("fill", number, to.0.label()),
    });
    Vec::from_iter(views.chain(passes).map(|(kind, number, label)| match label {
        Some(label) => format!("{kind} {number}: {label}"),
        None => format!("{kind} {number}"),
    }))
}
