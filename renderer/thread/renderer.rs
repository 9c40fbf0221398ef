//! [`Renderer`]: what the application holds.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Recovery, RenderThread, WindowTarget};
use crate::renderer::data::{Config, GpuInfo};
use crate::renderer::error::{Error, Result};
use crate::renderer::frame::{Frame, Screen, Timeline};
use crate::renderer::math::Size;
use crate::renderer::report::Stats;
use crate::renderer::resources::Resources;
use crate::renderer::util::debug_as;
use crate::renderer::vulkan::{Host, WindowLinks, WindowState, list_gpus};

/// The application thread's end of the renderer: begin a frame, fill it, submit it.
///
/// ```
/// use twinframe::prelude::*;
///
/// let mut renderer = Renderer::headless([64, 64], Config::default())?;
/// let square = renderer.resources().mesh(MeshData::rectangle(1.0, 1.0, Color::RED))?;
/// let effect = renderer.resources().effect(EffectData::vertex_color())?;
///
/// let mut frame = renderer.begin_frame()?;
/// frame.draw(&square, &effect, Transform::IDENTITY);
/// let screenshot = frame.screenshot();
/// frame.submit()?;
///
/// assert_eq!(screenshot.wait()?.pixel(32, 32), Some([255, 0, 0, 255]));
/// # Ok::<(), twinframe::Error>(())
/// ```
///
/// It holds its window, so it stays on the thread that made it. [`Resources`] go to any thread.
///
/// On Windows the render thread can be waiting for the window's event loop, so that loop must not
/// wait for it in turn. There, use [`try_begin_frame`](Self::try_begin_frame) or
/// [`begin_frame_timeout`](Self::begin_frame_timeout), and
/// [`poll_shutdown`](Self::poll_shutdown).
pub struct Renderer {
    /// The frame being built has a weak hold on it too.
    thread: Rc<RefCell<RenderThread>>,
    resources: Resources,
    timeline: Timeline,
    screen: Screen,
    /// Whether the first window is to be left out, as if it were minimised.
    pub(crate) skips_first_window: bool,
    window_size: Arc<Mutex<Size>>,
    low_latency: bool,
    started: Instant,
    shutdown_timeout: Duration,
    shutdown_began: Option<Instant>,
    /// Kept until the surface has gone. It stays on this thread.
    window: Option<Box<dyn Any>>,
    /// Likewise, each with what its target says of it.
    further_windows: Vec<(Arc<WindowState>, Box<dyn Any>)>,
    links: Option<WindowLinks>,
    samples: u32,
}

impl Renderer {
    /// A renderer that draws to `window`, whose inside is `size` physical pixels. Call it on the
    /// window's thread. To keep using the window yourself, pass an `Rc` or `Arc` of it.
    pub fn new<W>(window: W, size: impl Into<Size>, config: Config) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + 'static,
    {
        // Boxed first, so that it does not move once its handle has been given out.
        let window = Box::new(window);
        let host = Host::new(Some(&*window), &config)?;
        Self::start(host, Some(window), size.into(), &config)
    }

    /// A renderer with no window. See its frames with [`Frame::screenshot`].
    pub fn headless(size: impl Into<Size>, config: Config) -> Result<Self> {
        let host = Host::new(None, &config)?;
        Self::start(host, None, size.into(), &config)
    }

    /// The devices that Vulkan has, in the order that a new renderer tries them.
    pub fn gpus() -> Result<Vec<GpuInfo>> {
        list_gpus()
    }

    fn start(
        host: Host,
        window: Option<Box<dyn Any>>,
        size: Size,
        config: &Config,
    ) -> Result<Self> {
        let (window_size, links) = (host.window_size.clone(), host.further_windows.clone());
        let thread = RenderThread::start(host, config)?;
        let mut renderer = Self {
            resources: thread.resources.clone(),
            timeline: thread.timeline.clone(),
            thread: Rc::new(RefCell::new(thread)),
            screen: Screen { size: Size::new(1, 1), minimised: false, vsync: config.vsync },
            skips_first_window: false,
            window_size,
            low_latency: config.low_latency,
            started: Instant::now(),
            shutdown_timeout: config.shutdown_timeout,
            shutdown_began: None,
            window,
            further_windows: Vec::new(),
            links,
            samples: config.samples,
        };
        renderer.resize(size)?;
        Ok(renderer)
    }

    /// Adds a further window of the same window system, whose inside is `size` physical pixels. Call it on the
    /// windows' thread. A headless renderer can have none.
    ///
    /// The renderer holds `window` until the target has been dropped and the render side has let go of it,
    /// which a later `begin_frame` finds. So hide it yourself, if it must go at once.
    pub fn add_window<W>(&mut self, window: W, size: impl Into<Size>) -> Result<WindowTarget>
    where
        W: HasWindowHandle + HasDisplayHandle + 'static,
    {
        let target = WindowTarget::new(&self.resources, size.into(), self.samples)?;
        self.show_in(&target, window).map(|()| target)
    }

    /// Gives a target that has no window one.
    pub(crate) fn show_in<W>(&mut self, target: &WindowTarget, window: W) -> Result<()>
    where
        W: HasWindowHandle + HasDisplayHandle + 'static,
    {
        let headless =
            || Error::UnusableWindow { cause: "the renderer has no first window".into() };
        let window = Box::new(window);
        self.links.as_ref().ok_or_else(headless)?.add(&*window, target.state.clone())?;
        self.further_windows.push((target.state.clone(), window));
        Ok(())
    }

    /// Whether a later frame has a window to let go of.
    #[cfg(feature = "app")]
    pub(crate) fn holds_closed_window(&self) -> bool {
        self.further_windows
            .iter()
            .any(|it| it.0.is_closed.load(std::sync::atomic::Ordering::Relaxed))
    }

    /// Makes meshes, effects, textures and buffers for this renderer. Clone it for other threads.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// Sets the size of the frames begun from now on. Call it when the window's size changes,
    /// or the picture is stretched, as it is in the frames that were begun before.
    ///
    /// For a window, an empty size means minimised: frames are still accepted, but not shown.
    pub fn resize(&mut self, size: impl Into<Size>) -> Result<()> {
        let size = size.into();
        let minimised = size.is_empty() && self.window.is_some();
        if !minimised {
            self.screen.size = size.check(self.resources().max_texture_size())?;
            *self.window_size.lock() = size;
        }
        self.screen.minimised = minimised;
        Ok(())
    }

    /// Changes [`Config::vsync`], from the next frame on.
    pub fn set_vsync(&mut self, vsync: bool) {
        self.screen.vsync = vsync;
    }

    /// Changes [`Config::low_latency`], from the next frame on.
    pub fn set_low_latency(&mut self, low_latency: bool) {
        self.low_latency = low_latency;
    }

    /// Begins a frame, waiting until a snapshot is free and [the frame is due](Config::frame_pacing).
    pub fn begin_frame(&mut self) -> Result<Frame> {
        self.begin_frame_by(None)?.ok_or(Error::ShutDown)
    }

    /// Begins a frame if that needs no wait. If it does, [`Config::on_ready`] is called when the wait is over.
    ///
    /// Read your input after this has given a frame, so that it is as fresh as it can be.
    pub fn try_begin_frame(&mut self) -> Result<Option<Frame>> {
        self.begin_frame_timeout(Duration::ZERO)
    }

    /// Begins a frame unless that needs a longer wait. For loops that poll, such as SDL's.
    pub fn begin_frame_timeout(&mut self, timeout: Duration) -> Result<Option<Frame>> {
        self.begin_frame_by(Instant::now().checked_add(timeout))
    }

    fn begin_frame_by(&mut self, deadline: Option<Instant>) -> Result<Option<Frame>> {
        if Rc::weak_count(&self.thread) > 0 {
            return Err(Error::FrameInProgress);
        }
        if let Some(links) = &self.links {
            self.further_windows.retain(|it| !links.release(it.0.number));
        }
        let screen =
            Screen { minimised: self.screen.minimised || self.skips_first_window, ..self.screen };
        let Some(mut snapshot) =
            self.thread.borrow_mut().take(screen, self.low_latency, deadline)?
        else {
            return Ok(None);
        };
        snapshot.screen = screen;
        let (seconds, thread) = (self.started.elapsed().as_secs_f32(), Rc::downgrade(&self.thread));
        #[cfg_attr(not(feature = "capture"), expect(unused_mut))]
        let mut frame = Frame::new(snapshot, seconds, &self.resources, thread);
        #[cfg(feature = "capture")]
        if self.has_rewind() {
            frame.track_lines();
        }
        Ok(Some(frame))
    }

    /// The frames that [`Config::rewind`] has kept, up to the last that was submitted, to make a capture of.
    #[cfg(feature = "capture")]
    pub fn rewind(&self) -> crate::renderer::capture::Rewind {
        crate::renderer::capture::Rewind::new(
            self.thread.borrow().rewind.clone(),
            self.resources.frames_submitted(),
        )
    }

    #[cfg(feature = "capture")]
    pub(crate) fn has_rewind(&self) -> bool {
        self.thread.borrow().rewind.is_some()
    }

    /// Waits until the GPU has finished every frame and upload so far and every pipeline is built, and reports any failure.
    pub fn wait_idle(&mut self) -> Result<()> {
        self.thread.borrow_mut().wait_idle()
    }

    /// Gives back the memory that large frames took, as the renderer does by itself after a few hundred small ones. It
    /// does not wait. The next frame takes what it needs.
    pub fn trim_memory(&mut self) {
        self.thread.borrow_mut().trim();
    }

    /// Says that the gap before the next frame is on purpose, so that the [statistics](crate::FrameTimes) count no
    /// missed refresh and no slow frame for it.
    pub fn note_pause(&mut self) {
        self.thread.borrow_mut().frame_start.note_pause();
    }

    /// Says, once, that a lost device has been replaced since the last call. Ask before each frame
    /// if you keep pictures in targets from frame to frame, or do not [keep sources](Config::keep_sources).
    pub fn take_recovery(&mut self) -> Option<Recovery> {
        self.thread.borrow().take_recovery()
    }

    /// Whether there is an error or a recovery that the application has not been given, other than `known`.
    #[cfg(feature = "app")]
    pub(crate) fn has_news(&self, known: Option<&Error>) -> bool {
        self.thread.borrow().status.lock().has_news(known)
    }

    /// Counts, times and memory use, up to the last frame that the render side has dealt with.
    /// After a shutdown they are as they stood just before it.
    pub fn stats(&self) -> Stats {
        self.thread.borrow().stats()
    }

    /// Whether the last frame would look better if it were drawn again.
    #[cfg(feature = "app")]
    pub(crate) fn is_provisional(&self) -> bool {
        self.thread.borrow().status.lock().stats.streaming.is_provisional()
    }

    /// One of those, which takes no allocation.
    #[cfg(feature = "app")]
    pub(crate) fn scene_counts(&self) -> crate::renderer::data::SceneCounts {
        self.thread.borrow().status.lock().stats.scene_counts
    }

    /// What each thread and the GPU did when.
    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// Starts the shutdown, and returns whether it is over, without waiting. Frames that were
    /// submitted are drawn first. Call it again after [`Config::on_ready`], and on a timer so that
    /// it can notice [`Config::shutdown_timeout`]. An error also means that it is over.
    pub fn poll_shutdown(&mut self) -> Result<bool> {
        let began = *self.shutdown_began.get_or_insert_with(Instant::now);
        if self.thread.borrow_mut().close(Instant::now()) {
            (self.window, self.links) = (None, None);
            self.further_windows.clear();
            return self.thread.borrow().take_error().map(|()| true);
        }
        if began.elapsed() < self.shutdown_timeout {
            return Ok(false);
        }
        // The surface still exists, so its window must never be destroyed.
        std::mem::forget((self.window.take(), std::mem::take(&mut self.further_windows)));
        Err(Error::ShutdownTimeout { waited: self.shutdown_timeout })
    }

    /// Shuts down, waiting up to [`Config::shutdown_timeout`]. Dropping the renderer does the
    /// same, but can only log an error.
    pub fn shutdown(&mut self) -> Result<()> {
        let began = *self.shutdown_began.get_or_insert_with(Instant::now);
        // `Duration::MAX` would overflow the clock, and a year is as good as for ever.
        let deadline = began + self.shutdown_timeout.min(Duration::from_secs(365 * 86_400));
        self.thread.borrow_mut().close(deadline);
        self.thread.borrow_mut().join(deadline);
        self.poll_shutdown().map(drop)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        let was_asked = self.shutdown_began.is_some();
        match self.shutdown() {
            Err(error) if !was_asked => log::error!("{error}"),
            _ => {}
        }
    }
}

debug_as!(Renderer, |it| "Renderer({})", it.screen.size);
