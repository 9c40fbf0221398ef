//! What a player feels: how old input is when it shows, and the frames that came late.

use std::fmt;

/// Lag and hitches. It is a part of [`Stats`](crate::Stats).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FrameTimes {
    /// From the beginning of a frame, when input is read, until it is shown. It is the mean of the last few frames.
    pub input_age_seconds: f64,
    /// Whether that runs to the display, which takes vsync and present-wait. If not, it ends when the driver has the frame.
    pub is_age_to_display: bool,
    /// The display's period, once the pacer has learned it.
    pub refresh_seconds: Option<f64>,
    /// The refreshes since then that showed no new frame, though one was wanted.
    pub missed_refreshes: u64,
    /// The longest gap between two frames so far.
    pub worst: SlowFrame,
    /// The same, of the last 120 to 240.
    pub recent_worst: SlowFrame,
}

/// A frame, and the gap before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SlowFrame {
    /// Counted from 0.
    pub frame: u64,
    /// From the end of the frame before to its own, on the render side.
    pub seconds: f64,
    /// What took the most of that.
    pub cause: SlowCause,
}

/// What a frame spent its time on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum SlowCause {
    /// The application was late with it.
    #[default]
    Application,
    /// Making resources, and uploading those that it used.
    Uploads,
    /// Waiting for a pipeline.
    Pipelines,
    /// Planning and recording it.
    Rendering,
    /// Waiting for the GPU or the display.
    GpuOrDisplay,
    /// Replacing a lost device.
    Recovery,
}

/// What is on its way to the GPU. It is a part of [`Stats`](crate::Stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct StreamingStats {
    /// What waits for upload. Texels count twice if their mipmaps are to be generated.
    pub queued_bytes: usize,
    /// What has been uploaded, apart from small writes.
    pub uploaded_bytes: u64,
    /// The part of that which a frame, or `wait_idle`, waited for.
    pub forced_bytes: u64,
    /// The pipelines that are not built yet.
    pub pipelines_building: usize,
    /// The batches of the last frame that were left out, or had a stand-in, for want of one.
    pub batches_not_ready: usize,
    /// Whether the last frame sampled a progressive texture that was not all there.
    pub has_partial_textures: bool,
}

impl StreamingStats {
    /// Whether the last frame would look better if it were drawn again later.
    pub fn is_provisional(&self) -> bool {
        self.batches_not_ready > 0 || self.has_partial_textures
    }
}

impl fmt::Display for SlowFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.cause {
            SlowCause::Application => "the application",
            SlowCause::Uploads => "uploads",
            SlowCause::Pipelines => "pipelines",
            SlowCause::Rendering => "the render thread",
            SlowCause::GpuOrDisplay => "the GPU or display",
            SlowCause::Recovery => "a lost device",
        };
        write!(f, "{:.1} ms, mostly {cause}", 1000.0 * self.seconds)
    }
}
