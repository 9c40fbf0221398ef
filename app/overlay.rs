//! F3: where the time and the memory go, drawn over the game.

use std::time::{Duration, Instant};

use crate::prelude::*;
use crate::renderer::frame::{Event, Kind};
use crate::{Stats, Timeline};

/// The spans that it looks at: enough for the graph's frames.
const SPANS: usize = 4096;
const GRAPH_FRAMES: usize = 120;
const LANE_FRAMES: usize = 4;
const MOST_VIEWS: usize = 6;

/// Its layout is in the system's own pixels.
const WIDTH: f32 = 360.0;
const MARGIN: f32 = 10.0;
const ROW: f32 = 17.0;
const LABEL: f32 = 88.0;

const WORK: Color = Color::hex(0x5fd38d);
const WAIT: Color = Color::hex(0x56607a);
const GPU: Color = Color::hex(0x6cb6ff);
const SLOW: Color = Color::hex(0xffb454);
const DIM: Color = Color::hex(0xa8b0c0);

pub(super) struct Overlay {
    font: Font,
    timeline: Timeline,
    /// What the timeline kept before.
    kept: usize,
    /// What it drew itself in the last few frames, by their numbers. It leaves that out of its counts.
    own_sprites: [usize; 4],
}

impl Overlay {
    pub fn new(ctx: &Context) -> Self {
        let (timeline, kept) = (ctx.timeline.clone(), ctx.timeline.capacity());
        timeline.set_capacity(kept.max(SPANS));
        Self { font: Font::built_in(ctx.resources()), timeline, kept, own_sprites: [0; 4] }
    }

    pub fn draw(&mut self, ctx: &Context, frame: &mut Frame, stats: &Stats) {
        let zoom =
            (ctx.scale_factor() as f32).min(frame.size().width as f32 / (WIDTH + 2.0 * MARGIN));
        frame.begin_view(View::new().clear_depth(None).camera_2d(Camera2d::new().zoom(zoom)));
        frame.mark_overlay();
        let events = self.timeline.latest(SPANS);
        let frames = events.iter().filter(|it| it.kind == Kind::ApplicationWork);
        let starts = Vec::from_iter(frames.map(|it| it.start));

        let mut panel = Panel { frame, font: &self.font, y: MARGIN };
        panel.graph(&starts[starts.len().saturating_sub(GRAPH_FRAMES + 1)..]);
        panel.lag(stats);
        panel.lanes(&events, &starts, stats.has_render_thread);
        panel.views(&events);
        let own = self.own_sprites[stats.frames.wrapping_sub(1) as usize % 4];
        let sprites = stats.sprites.saturating_sub(own);
        let commands = stats.vulkan_draw_commands.saturating_sub(usize::from(own > 0));
        panel.row(
            "draws",
            &format!("{}, {} culled, and {sprites} sprites", stats.draws, stats.culled),
        );
        panel.row("commands", &format!("{commands} Vulkan draw commands"));
        let mib = |bytes: usize| bytes as f32 / (1 << 20) as f32;
        for (name, memory) in [("CPU memory", stats.cpu_memory), ("GPU memory", stats.gpu_memory)] {
            panel.row(
                name,
                &format!(
                    "{:.1} MiB used, {:.1} reserved",
                    mib(memory.used_bytes),
                    mib(memory.reserved_bytes)
                ),
            );
        }
        let behind = SpriteDraw::rect([0.0, 0.0, WIDTH + 2.0 * MARGIN, panel.y + MARGIN]);
        frame.draw_sprite(behind.tinted(Color::hex(0x10141c).with_alpha(0.96)).layer(-1));
        self.own_sprites[ctx.clock.frames() as usize % 4] =
            frame.snapshot().sprite_count(frame.snapshot().views().len() - 1);
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        self.timeline.set_capacity(self.kept);
    }
}

fn ms(time: Duration) -> f32 {
    1000.0 * time.as_secs_f32()
}

/// Draws from the top down.
struct Panel<'a> {
    frame: &'a mut Frame,
    font: &'a Font,
    y: f32,
}

impl Panel<'_> {
    fn row(&mut self, name: &str, value: &str) {
        self.frame.draw_text(self.font.text(name, 12.0).at([MARGIN, self.y]).tinted(DIM));
        self.frame.draw_text(self.font.text(value, 12.0).at([MARGIN + LABEL, self.y]));
        self.y += ROW;
    }

    /// A bar for each frame, the latest on the right.
    fn graph(&mut self, starts: &[Instant]) {
        const HEIGHT: f32 = 44.0;
        let times = Vec::from_iter(starts.windows(2).map(|pair| ms(pair[1] - pair[0])));
        let mean = times.iter().sum::<f32>() / times.len().max(1) as f32;
        let worst = times.iter().copied().fold(0.0, f32::max);
        let rate = if mean > 0.0 { 1000.0 / mean } else { 0.0 };
        self.row("frame", &format!("{mean:.2} ms, {rate:.0} a second, worst {worst:.2} ms"));
        self.frame.fill_rect([MARGIN, self.y, WIDTH, HEIGHT], Color::hex(0x222938));
        let width = WIDTH / GRAPH_FRAMES as f32;
        for (&time, age) in times.iter().rev().zip(1_u8..) {
            let height = HEIGHT * time / worst.max(1.5 * mean).max(f32::MIN_POSITIVE);
            let bar = [
                MARGIN + WIDTH - f32::from(age) * width,
                self.y + HEIGHT - height,
                width - 1.0,
                height,
            ];
            self.frame.fill_rect(bar, if time > 1.5 * mean { SLOW } else { WORK });
        }
        self.y += HEIGHT + 6.0;
    }

    fn lag(&mut self, Stats { frame_times: times, streaming, .. }: &Stats) {
        let until = if times.is_age_to_display { "shown" } else { "submitted" };
        let missed =
            times.refresh_seconds.map(|_| format!(", {} missed refreshes", times.missed_refreshes));
        let age = 1000.0 * times.input_age_seconds;
        self.row("input age", &format!("{age:.1} ms when {until}{}", missed.unwrap_or_default()));
        self.row("worst frame", &times.recent_worst.to_string());
        let (queued, pipelines) =
            (streaming.queued_bytes as f32 / (1 << 20) as f32, streaming.pipelines_building);
        self.row("streaming", &format!("{queued:.1} MiB and {pipelines} pipelines to come"));
    }

    /// The last few frames that both threads have finished with.
    fn lanes(&mut self, events: &[Event], starts: &[Instant], has_threads: bool) {
        let shown =
            &starts[starts.len().saturating_sub(LANE_FRAMES + 2)..starts.len().saturating_sub(1)];
        let (Some(&first), Some(&last)) = (shown.first(), shown.last()) else { return };
        let (left, width, frames) =
            (MARGIN + LABEL, WIDTH - LABEL, (shown.len() - 1).max(1) as f32);
        let x = |time: Instant| {
            left + width * ms(time - first) / ms(last - first).max(f32::MIN_POSITIVE)
        };
        for (name, work, wait) in [
            ("application", Kind::ApplicationWork, Kind::ApplicationWait),
            (if has_threads { "render" } else { "in place" }, Kind::RenderWork, Kind::RenderWait),
        ] {
            let spans = |kind| {
                let of_kind = events.iter().filter(move |it| it.kind == kind);
                of_kind
                    .map(|it| [it.start, it.end].map(|it| it.clamp(first, last)))
                    .filter(|[start, end]| start < end)
            };
            let total =
                |kind| spans(kind).map(|[start, end]| ms(end - start)).sum::<f32>() / frames;
            let within_work = spans(wait)
                .filter(|&[start, end]| spans(work).any(|it| it[0] <= start && end <= it[1]));
            let working =
                total(work) - within_work.map(|[start, end]| ms(end - start)).sum::<f32>() / frames;
            self.row(
                name,
                &format!("works {:.2} ms, waits {:.2} ms", working.max(0.0), total(wait)),
            );
            self.frame.fill_rect([left, self.y, width, 10.0], Color::hex(0x222938));
            for (kind, color, least) in [(work, WORK, 1.0), (wait, WAIT, 0.0)] {
                for [start, end] in spans(kind) {
                    self.frame
                        .fill_rect([x(start), self.y, (x(end) - x(start)).max(least), 10.0], color);
                }
            }
            self.y += 15.0;
        }
    }

    /// The GPU's mean time for each of the latest frame's views. The last is the overlay's own.
    fn views(&mut self, events: &[Event]) {
        const FRAMES: usize = 16;
        let spans = events.iter().rev().filter(|it| it.kind == Kind::Gpu);
        let mut names = Vec::new();
        for span in spans.clone() {
            if names.contains(&&span.name) {
                break;
            }
            names.push(&span.name);
        }
        let times = Vec::from_iter(names.into_iter().skip(1).rev().map(|name| {
            let times = Vec::from_iter(
                spans
                    .clone()
                    .filter(|it| it.name == *name)
                    .take(FRAMES)
                    .map(|it| ms(it.end - it.start)),
            );
            (name, times.iter().sum::<f32>() / times.len() as f32)
        }));
        let total = times.iter().fold(0.0, |sum, it| sum + it.1);
        self.row(
            "GPU",
            &if times.is_empty() { "no timestamps yet".into() } else { format!("{total:.2} ms") },
        );
        for (name, time) in times.iter().take(MOST_VIEWS) {
            let share = (LABEL - 8.0) * time / total.max(f32::MIN_POSITIVE);
            self.frame.fill_rect([MARGIN, self.y + 3.0, share.max(1.0), 9.0], GPU);
            self.row("", &format!("{time:.2} ms  {}", String::from_iter(name.chars().take(32))));
        }
        if times.len() > MOST_VIEWS {
            self.row("", &format!("and {} more views", times.len() - MOST_VIEWS));
        }
    }
}
