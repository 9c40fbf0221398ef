//! What a running renderer has done, and the memory that it holds.

use std::fmt;
use std::time::Duration;

use super::table::Table;
use super::{FrameTimes, StreamingStats};
use crate::renderer::data::{MemoryBudget, PoolUse, SceneCounts};
use crate::renderer::util::Footprint;

/// Counts, times and memory use, from [`Renderer::stats`](crate::Renderer::stats). Print it for
/// aligned tables.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Stats {
    /// The GPU's name.
    pub device: String,
    /// Whether there is a render thread.
    pub has_render_thread: bool,
    /// The frames that the render side has dealt with.
    pub frames: u64,
    /// The draws in the last of them, culled ones too. One that several views draw counts for each.
    pub draws: usize,
    /// The sprites in it.
    pub sprites: usize,
    /// Its dispatches.
    pub dispatches: usize,
    /// Its copies, blits, fills and calls to generate mipmaps.
    pub copies: usize,
    /// Its draws that were left out for being outside their view, before the GPU saw them.
    pub culled: usize,
    /// What became of the opaque objects of scenes and frozen queues, in the last frame that the GPU has finished.
    pub scene_counts: SceneCounts,
    /// The Vulkan draw commands that it took.
    pub vulkan_draw_commands: usize,
    /// The frames that the GPU had yet to finish just after it was given that one.
    pub frames_in_flight: usize,
    /// The meshes that exist.
    pub meshes: usize,
    /// The effects that exist.
    pub effects: usize,
    /// The textures that exist.
    pub textures: usize,
    /// The buffers that exist.
    pub buffers: usize,
    /// The Vulkan pipelines that the effects share: one for each kind of target.
    pub pipelines: usize,
    /// Work is the time from beginning a frame to submitting it. Waiting is for a free snapshot.
    pub application_thread: ThreadTime,
    /// Work is planning, uploading and recording. Waiting is for a frame, the GPU or the display.
    pub render_thread: ThreadTime,
    /// The part of the render thread's waiting that was for the GPU or the display.
    pub gpu_wait_seconds: f64,
    /// The age of input, missed refreshes, and the worst frame.
    pub frame_times: FrameTimes,
    /// Uploads and pipelines that are on their way.
    pub streaming: StreamingStats,
    /// All that the renderer and its fonts hold in main memory, apart from the driver's own and the threads' stacks.
    pub cpu_memory: MemoryUse,
    /// The part of that which is vertices, indices, texels, buffers' bytes and frozen sprites, [kept](crate::Config::keep_sources)
    /// in case the device is lost.
    pub source_bytes: usize,
    /// How many times a lost device has been replaced.
    pub recoveries: u32,
    /// Every buffer and image, apart from the window's own.
    pub gpu_memory: MemoryUse,
    /// The part of that which holds meshes.
    pub pool: PoolUse,
    /// How full the device is.
    pub memory_budget: MemoryBudget,
}

/// How one thread has spent its time, over all frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ThreadTime {
    /// Time spent working.
    pub work_seconds: f64,
    /// Time spent waiting.
    pub wait_seconds: f64,
}

/// The memory that the renderer holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MemoryUse {
    /// What is in use.
    pub used_bytes: usize,
    /// What is held, with its room to grow.
    pub reserved_bytes: usize,
    /// The most that has been held.
    pub peak_bytes: usize,
}

impl ThreadTime {
    pub(crate) fn add(&mut self, work: Duration, wait: Duration) {
        self.work_seconds += work.as_secs_f64();
        self.wait_seconds += wait.as_secs_f64();
    }
}

impl MemoryUse {
    pub(crate) fn update(&mut self, now: Footprint) {
        let peak_bytes = self.peak_bytes.max(now.reserved);
        *self = Self { used_bytes: now.used, reserved_bytes: now.reserved, peak_bytes };
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = if self.has_render_thread { "with" } else { "without" };
        writeln!(f, "Drawn by {}, {mode} a render thread\n", self.device)?;

        let mut totals = Table::new(["In all", "Count"]);
        totals.row([&"frames", &self.frames]);
        totals.row([&"meshes", &self.meshes]).row([&"effects", &self.effects]);
        totals.row([&"textures", &self.textures]).row([&"buffers", &self.buffers]);
        totals.row([&"pipelines", &self.pipelines]);
        totals.row([&"recoveries", &self.recoveries]);
        writeln!(f, "{totals}")?;

        let mut last = Table::new(["Last frame", "Count"]);
        last.row([&"draws", &self.draws]).row([&"sprites", &self.sprites]);
        last.row([&"dispatches", &self.dispatches]).row([&"copies", &self.copies]);
        last.row([&"culled", &self.culled]);
        let SceneCounts { drawn, outside_view, occluded } = self.scene_counts;
        if self.scene_counts != SceneCounts::default() {
            last.row([&"scene objects drawn", &drawn])
                .row([&"  outside their view", &outside_view]);
            last.row([&"  occluded", &occluded]);
        }
        last.row([&"Vulkan draw commands", &self.vulkan_draw_commands]);
        writeln!(f, "{last}")?;

        let ms = |seconds: f64| format!("{:.3}", 1000.0 * seconds / self.frames.max(1) as f64);
        let mut times = Table::new(["Milliseconds a frame", "Work", "Wait"]);
        for (name, time) in
            [("application", self.application_thread), ("render", self.render_thread)]
        {
            times.row([&name, &ms(time.work_seconds), &ms(time.wait_seconds)]);
        }
        times.row([&"  for the GPU and display", &"", &ms(self.gpu_wait_seconds)]);
        writeln!(f, "{times}")?;

        let FrameTimes {
            input_age_seconds,
            is_age_to_display,
            refresh_seconds,
            missed_refreshes,
            worst,
            ..
        } = self.frame_times;
        let ms = |seconds: f64| format!("{:.1} ms", 1000.0 * seconds);
        let age =
            if is_age_to_display { "input age when shown" } else { "input age when submitted" };
        let known = |it: String| refresh_seconds.and(Some(it)).unwrap_or("not known".into());
        let mut lag = Table::new(["Lag and hitches", "Value"]);
        lag.row([&age, &ms(input_age_seconds)]);
        lag.row([&"refresh period", &known(ms(refresh_seconds.unwrap_or(0.0)))]);
        lag.row([&"missed refreshes", &known(missed_refreshes.to_string())]);
        lag.row([&format!("worst frame, number {}", worst.frame), &worst]);
        let StreamingStats {
            queued_bytes, uploaded_bytes, forced_bytes, pipelines_building, ..
        } = self.streaming;
        lag.row([&"bytes uploaded", &uploaded_bytes])
            .row([&"  with a frame waiting", &forced_bytes]);
        lag.row([&"bytes queued", &queued_bytes]).row([&"pipelines building", &pipelines_building]);
        writeln!(f, "{lag}")?;

        let mut memory = Table::new(["Memory in bytes", "In use", "Reserved", "Peak"]);
        for (name, bytes) in [("CPU", self.cpu_memory), ("GPU", self.gpu_memory)] {
            memory.row([&name, &bytes.used_bytes, &bytes.reserved_bytes, &bytes.peak_bytes]);
        }
        memory.row([&"sources, within CPU", &self.source_bytes, &"", &""]);
        let MemoryBudget { budget_bytes, used_bytes, .. } = self.memory_budget;
        memory.row([&"the device's budget", &used_bytes, &budget_bytes, &""]);
        writeln!(f, "{memory}")?;

        let PoolUse {
            live_bytes,
            peak_live_bytes,
            reserved_bytes,
            pages,
            replacements,
            compacted_bytes,
        } = self.pool;
        let mut pool = Table::new(["Vertex pool", "Count"]);
        pool.row([&"live bytes", &live_bytes]).row([&"peak live bytes", &peak_live_bytes]);
        pool.row([&"reserved bytes", &reserved_bytes]).row([&"pages", &pages]);
        pool.row([&"replacements", &replacements]).row([&"compacted bytes", &compacted_bytes]);
        write!(f, "{}", pool.to_string().trim_end())
    }
}

/// The largest of them, the sum of the rest, and the total.
#[cfg(feature = "capture")]
pub(crate) fn label_table(all: &[crate::renderer::resources::LabelUse]) -> String {
    use crate::renderer::resources::LabelUse;
    const MOST: usize = 20;
    let sum = |label: &str, all: &[&LabelUse]| {
        let mut sum =
            LabelUse { label: label.into(), kind: "", count: 0, bytes: 0, gpu_bytes: None };
        all.iter().for_each(|it| sum.add(it.count, it.bytes, it.gpu_bytes));
        sum
    };
    let mut all = Vec::from_iter(all);
    all.sort_by_key(|it| std::cmp::Reverse(it.gpu_bytes));
    let (largest, rest) = all.split_at(all.len().min(MOST));
    let rest = (!rest.is_empty()).then(|| sum("all other labels", rest));
    let total = sum("total", &all);

    let on_gpu = total.gpu_bytes.map_or("", |_| "On the GPU");
    let mut table = Table::new(["Memory by label", "Kind", "Count", "Bytes", on_gpu]);
    for it in largest.iter().copied().chain(&rest).chain([&total]) {
        let label = if it.label.is_empty() { "(none)" } else { &it.label };
        let on_gpu = it.gpu_bytes.map_or(String::new(), |it| it.to_string());
        table.row([&label, &it.kind, &it.count, &it.bytes, &on_gpu]);
    }
    table.to_string()
}
