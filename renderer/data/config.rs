//! The choices that are made when a renderer starts.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) type OnReady = Arc<dyn Fn() + Send + Sync>;

/// What a draw does if its effect's pipeline is not built yet. A dispatch, and a draw whose shaders write to a buffer or
/// an image, always wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhenNotReady {
    /// Its frame waits.
    #[default]
    Wait,
    /// It is left out.
    Skip,
    /// An opaque mesh is drawn in flat grey, times its tint. Any other draw is left out.
    StandIn,
}

/// Settings for a new [`Renderer`](crate::Renderer). The default suits most programs.
#[derive(Clone)]
#[must_use]
pub struct Config {
    pub(crate) threads: bool,
    pub(crate) low_latency: bool,
    pub(crate) vsync: bool,
    pub(crate) frame_pacing: bool,
    pub(crate) validation: bool,
    pub(crate) gpu: Option<String>,
    pub(crate) no_gpu: bool,
    pub(crate) samples: u32,
    pub(crate) pool: PoolSettings,
    pub(crate) keep_sources: bool,
    pub(crate) rewind: Option<Duration>,
    pub(crate) when_not_ready: WhenNotReady,
    /// `None` until the renderer knows whether it has a window.
    pub(crate) deterministic: Option<bool>,
    pub(crate) pipeline_cache: Option<PathBuf>,
    pub(crate) shutdown_timeout: Duration,
    pub(crate) on_ready: OnReady,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threads: std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
            low_latency: false,
            vsync: true,
            frame_pacing: true,
            validation: false,
            gpu: None,
            no_gpu: false,
            samples: 1,
            pool: PoolSettings { limit: usize::MAX, budget: 4 << 20 },
            keep_sources: true,
            rewind: None,
            when_not_ready: WhenNotReady::Wait,
            deterministic: None,
            pipeline_cache: None,
            shutdown_timeout: Duration::from_secs(5),
            on_ready: Arc::new(|| ()),
        }
    }
}

impl Config {
    /// Whether to draw on a thread of its own. That is the default with more than one core.
    /// Without it, [`Frame::submit`](crate::Frame::submit) draws the frame before it returns.
    pub fn render_thread(self, threads: bool) -> Self {
        Self { threads, ..self }
    }

    /// Whether to begin a frame only once the last is on its way to the screen. Input shows a
    /// frame sooner, but the two threads no longer work at the same time. Off by default.
    pub fn low_latency(self, low_latency: bool) -> Self {
        Self { low_latency, ..self }
    }

    /// Whether a window shows each frame at the display's next refresh. On by default.
    pub fn vsync(self, vsync: bool) -> Self {
        Self { vsync, ..self }
    }

    /// Whether, with vsync, a frame begins only when it is due, so that its input does not age in a queue. On by default.
    pub fn frame_pacing(self, frame_pacing: bool) -> Self {
        Self { frame_pacing, ..self }
    }

    /// Whether to turn on Vulkan's validation layer, whose errors then arrive as ours do.
    pub fn validation(self, validation: bool) -> Self {
        Self { validation, ..self }
    }

    /// Uses the GPU that has this in its name, in any case, instead of the fastest kind.
    pub fn gpu(self, name: impl Into<String>) -> Self {
        Self { gpu: Some(name.into()), ..self }
    }

    /// Whether to do without Vulkan, as a test on a machine with no driver must. Resources and frames are made and
    /// checked as ever, and [`Frame::snapshot`](crate::Frame::snapshot) shows what a frame holds. Nothing is
    /// drawn, so each read-back gives [`Error::NoPicture`](crate::Error::NoPicture).
    pub fn no_gpu(self, no_gpu: bool) -> Self {
        Self { no_gpu, ..self }
    }

    /// The samples in each pixel of the window, for smooth edges (MSAA): 1, the default, or 2, 4
    /// or 8. A device that lacks the number uses 4.
    pub fn samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// The most bytes of GPU memory that meshes may take. A mesh that would need more is refused
    /// just as if the GPU were full. There is no limit by default.
    pub fn pool_limit(mut self, bytes: usize) -> Self {
        self.pool.limit = bytes;
        self
    }

    /// The most bytes of meshes that are moved in a frame to give memory back: 4 MiB by default.
    /// With 0, none are.
    pub fn compaction_budget(mut self, bytes: usize) -> Self {
        self.pool.budget = bytes;
        self
    }

    /// Whether to keep a copy of each mesh, texture and frozen queue in main memory, so that a lost
    /// device can be [refilled](crate::Recovery) with no help from the game. On by default. One
    /// resource can differ, as with [`MeshData::keep_source`](crate::MeshData::keep_source).
    pub fn keep_sources(self, keep_sources: bool) -> Self {
        Self { keep_sources, ..self }
    }

    /// Keeps the frames of so long a past, for [`Renderer::rewind`](crate::Renderer::rewind), as far as they fit
    /// [`MAX_REWIND_BYTES`](crate::limits::MAX_REWIND_BYTES). All sources are then [kept](Self::keep_sources). Off by default.
    #[cfg(feature = "capture")]
    pub fn rewind(self, past: Duration) -> Self {
        Self { rewind: Some(past), ..self }
    }

    /// What a draw does if its pipeline is not built yet, unless its effect [says](crate::EffectData::when_not_ready).
    /// By default it waits.
    pub fn when_not_ready(self, when_not_ready: WhenNotReady) -> Self {
        Self { when_not_ready, ..self }
    }

    /// Whether no picture may depend on timing. Every resource then says that it [is ready](crate::Effect::is_ready), and a
    /// frame waits for all that it draws with. That is the default for a headless renderer, and not for a window.
    pub fn deterministic(self, deterministic: bool) -> Self {
        Self { deterministic: Some(deterministic), ..self }
    }

    pub(crate) fn is_deterministic(&self) -> bool {
        self.deterministic.unwrap_or(true)
    }

    /// Keeps compiled pipelines in this file, so that later runs start sooner. It is written at
    /// shutdown. One that is damaged, or is from another driver, is ignored and replaced.
    #[cfg(feature = "files")]
    pub fn pipeline_cache(self, file: impl Into<PathBuf>) -> Self {
        Self { pipeline_cache: Some(file.into()), ..self }
    }

    /// How long a shutdown waits for the render thread before leaving it behind: 5 s by default.
    pub fn shutdown_timeout(self, shutdown_timeout: Duration) -> Self {
        Self { shutdown_timeout, ..self }
    }

    /// Called after each frame, when a snapshot has come free, when a frame is due, when there is an error or a recovery
    /// to collect, and when the renderer has ended. Use it to wake your event loop. It runs on any thread, and must neither block nor
    /// call the [`Renderer`](crate::Renderer).
    pub fn on_ready(self, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_ready: Arc::new(wake), ..self }
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("threads", &self.threads)
            .field("low_latency", &self.low_latency)
            .field("vsync", &self.vsync)
            .field("frame_pacing", &self.frame_pacing)
            .field("validation", &self.validation)
            .field("gpu", &self.gpu)
            .field("no_gpu", &self.no_gpu)
            .field("samples", &self.samples)
            .field("pool", &self.pool)
            .field("keep_sources", &self.keep_sources)
            .field("rewind", &self.rewind)
            .field("when_not_ready", &self.when_not_ready)
            .field("deterministic", &self.deterministic)
            .field("pipeline_cache", &self.pipeline_cache)
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PoolSettings {
    pub limit: usize,
    /// The bytes that compaction may copy in a frame.
    pub budget: usize,
}
