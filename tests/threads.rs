//! The two threads overlap, proved by the order of events and never by timing.
//!
//! The render thread logs a line as it starts on a frame. This program's logger stops it there
//! until the test lets it go on.

mod support;

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use support::*;
use twinframe::Error;
use twinframe::prelude::*;

enum Order {
    Draw,
    Panic,
}

/// Says what is about to be drawn, and waits for an order. It panics if a cache cannot be saved.
struct Logger(Mutex<Option<(Sender<String>, Receiver<Order>)>>);

static LOGGER: Logger = Logger(Mutex::new(None));

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        let line = record.args().to_string();
        assert!(!line.starts_with("the pipeline cache was not saved"), "while closing");
        if line.starts_with("drawing") && record.level() == log::Level::Trace {
            let order = self.0.lock().unwrap().as_ref().and_then(|(started, orders)| {
                started.send(line).ok()?;
                orders.recv().ok()
            });
            assert!(!matches!(order, Some(Order::Panic)), "as ordered");
        }
    }

    fn flush(&self) {}
}

struct Gate {
    started: Receiver<String>,
    orders: Sender<Order>,
    _one_test_at_a_time: MutexGuard<'static, ()>,
}

impl Gate {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        log::set_logger(&LOGGER).ok();
        log::set_max_level(log::LevelFilter::Trace);
        let ((start, started), (orders, obey)) = (mpsc::channel(), mpsc::channel());
        *LOGGER.0.lock().unwrap() = Some((start, obey));
        Self { started, orders, _one_test_at_a_time: turn }
    }

    /// Waits until the render thread stands at the start of a frame, and gives its draws.
    fn drawing(&self) -> usize {
        self.started.recv().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    }

    fn order(&self, order: Order) {
        self.orders.send(order).unwrap();
    }
}

/// Submits a frame with this many draws, if one can be begun within `patience`.
fn submit(stage: &mut Stage, draws: usize, patience: Duration) -> bool {
    let Some(mut frame) = stage.renderer.begin_frame_timeout(patience).unwrap() else {
        return false;
    };
    (0..draws).for_each(|_| frame.draw(&stage.square, &stage.plain, Transform::IDENTITY));
    frame.submit().unwrap();
    true
}

#[test]
fn the_next_frame_is_built_while_one_is_drawn_and_no_further() {
    let gate = Gate::new();
    let mut stage = Stage::new();
    assert!(submit(&mut stage, 1, Duration::ZERO));
    for frame in 1..20 {
        assert_eq!(gate.drawing(), frame);
        assert!(submit(&mut stage, frame + 1, Duration::ZERO));
        assert!(!submit(&mut stage, 0, Duration::ZERO));
        gate.order(Order::Draw);
    }
    assert_eq!(gate.drawing(), 20);
    gate.order(Order::Draw);
}

#[test]
fn with_low_latency_no_frame_is_built_while_one_is_drawn() {
    let gate = Gate::new();
    let mut stage = Stage::with(config().low_latency(true));
    for frame in 1..20 {
        assert!(submit(&mut stage, frame, Duration::MAX));
        assert_eq!(gate.drawing(), frame);
        assert!(!submit(&mut stage, 0, Duration::ZERO));
        gate.order(Order::Draw);
    }
}

#[test]
fn without_threads_a_frame_is_drawn_inside_submit() {
    let gate = Gate::new();
    let mut stage = Stage::with(config().render_thread(false));
    gate.order(Order::Draw);
    assert!(submit(&mut stage, 3, Duration::ZERO));
    assert!(gate.started.try_recv().unwrap().starts_with("drawing 3 "));
}

#[test]
fn resources_and_screenshots_never_wait_for_the_render_thread() {
    let gate = Gate::new();
    let mut stage = Stage::new();
    submit(&mut stage, 0, Duration::ZERO);
    gate.drawing();

    let mesh = stage.mesh(MeshData::rectangle(1.0, 1.0, Color::RED));
    let mut frame = stage.renderer.try_begin_frame().unwrap().unwrap();
    frame.draw(&mesh, &stage.plain, Transform::IDENTITY);
    let mut screenshot = frame.screenshot();
    frame.submit().unwrap();
    drop(mesh);
    assert_eq!(screenshot.try_take(), Ok(None));

    gate.order(Order::Draw);
    gate.order(Order::Draw);
    assert_eq!(middle(&screenshot.wait().unwrap()), RED);
}

#[test]
fn a_panic_on_the_render_thread_reaches_whoever_is_waiting() {
    let gate = Gate::new();
    let mut renderer = Renderer::headless([8, 8], config()).unwrap();
    renderer.begin_frame().unwrap().submit().unwrap();
    let mut frame = renderer.begin_frame().unwrap();
    let screenshot = frame.screenshot();
    frame.submit().unwrap();
    gate.order(Order::Panic);

    let panicked = renderer.begin_frame().unwrap_err();
    assert!(
        matches!(&panicked, Error::RenderThread { message, .. } if message == "it panicked: as ordered")
    );
    assert_eq!(renderer.wait_idle().unwrap_err(), panicked);
    assert_eq!(screenshot.wait(), Err(Error::NoPicture));
    assert_eq!(renderer.shutdown(), Err(panicked));
}

#[test]
#[cfg(feature = "files")]
fn a_panic_while_the_render_loop_closes_is_an_error() {
    let (_gate, folder) = (Gate::new(), Folder::new());
    let unwritable = folder.write("a file", "").join("cache");
    for threads in [true, false] {
        let config = config().render_thread(threads).pipeline_cache(&unwritable);
        let ended = Renderer::headless([8, 8], config).unwrap().shutdown().unwrap_err();
        assert_eq!(ended.to_string(), "the render thread failed: it panicked: while closing");
    }
}

#[test]
fn a_stuck_render_thread_is_left_behind() {
    let gate = Gate::new();
    let (ready, woken) = mpsc::channel();
    let waited = Duration::from_millis(10);
    let config = config().shutdown_timeout(waited).on_ready(move || _ = ready.send(()));
    let mut renderer = Renderer::headless([8, 8], config).unwrap();
    renderer.begin_frame().unwrap().submit().unwrap();
    gate.drawing();
    let ended = renderer.shutdown();
    assert!(matches!(ended, Err(Error::ShutdownTimeout { waited: it, .. }) if it == waited));
    drop(renderer);

    // Once it can move again it finishes the frame, and ends.
    gate.order(Order::Draw);
    assert_eq!(woken.iter().count(), 2);
}
