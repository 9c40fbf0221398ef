//! The bare renderer inside your own winit loop, with a mesh made on a loader thread.
//!
//! The loop never waits for the render thread. It tries for a frame, and `on_ready` wakes it when
//! one may be had. With the feature `capture`, F12 captures a frame. Close the window or press
//! Esc to end.

use std::error::Error;
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use twinframe::prelude::*;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    // Twinframe reports through the crate `log`.
    env_logger::init();
    let event_loop = EventLoop::new()?;
    let mut program = Program { proxy: event_loop.create_proxy(), engine: None, outcome: Ok(()) };
    event_loop.run_app(&mut program)?;
    program.outcome
}

struct Engine {
    renderer: Renderer,
    window: Rc<Window>,
    effect: Effect,
    loading: mpsc::Receiver<twinframe::Result<Mesh>>,
    cube: Option<Mesh>,
    started: Instant,
    wants_capture: bool,
    closing: bool,
}

impl Engine {
    fn new(event_loop: &ActiveEventLoop, proxy: EventLoopProxy<()>) -> Result<Self> {
        let attributes = Window::default_attributes().with_title("Twinframe, embedded");
        let window = Rc::new(event_loop.create_window(attributes)?);
        let size: [u32; 2] = window.inner_size().into();
        let config = Config::default().on_ready(move || _ = proxy.send_event(()));
        let renderer = Renderer::new(window.clone(), size, config)?;

        // Any thread can make resources, and they can be drawn at once.
        let resources = renderer.resources().clone();
        let (loaded, loading) = mpsc::channel();
        thread::spawn(move || loaded.send(resources.mesh(MeshData::cube(0.7, Color::WHITE))));

        let effect = renderer.resources().effect(EffectData::vertex_color())?;
        let started = Instant::now();
        Ok(Self {
            renderer,
            window,
            effect,
            loading,
            cube: None,
            started,
            wants_capture: false,
            closing: false,
        })
    }

    fn draw(&mut self) -> Result {
        if let Ok(mesh) = self.loading.try_recv() {
            self.cube = Some(mesh?);
        }
        let Some(mut frame) = self.renderer.try_begin_frame()? else { return Ok(()) };
        #[cfg(feature = "capture")]
        if std::mem::take(&mut self.wants_capture) {
            let capture = frame.capture();
            thread::spawn(|| capture.wait()?.save("embed.tfcap").inspect_err(report));
        }

        frame.set_background(Color::hex(0x202028));
        frame.set_camera(Camera::perspective(0.9, 0.1, 50.0).look_at([0.0, 4.0, 7.0], [0.0; 3]));
        if let Some(cube) = &self.cube {
            for n in 0..12 {
                let share = n as f32 / 12.0;
                let angle = share * std::f32::consts::TAU + self.started.elapsed().as_secs_f32();
                let place = Transform::IDENTITY.rotated([0.0, 1.0, 0.0], angle)
                    * Transform::at(3.0, 0.0, 0.0);
                frame.draw(cube, &self.effect, place.tinted([1.0, share, 1.0 - share]));
            }
        }
        match frame.submit() {
            // The rest of the frame is drawn all the same.
            Err(error) if !error.is_fatal() => report(&error),
            submitted => submitted?,
        }

        // The other snapshot may be free already.
        self.window.request_redraw();
        Ok(())
    }

    fn handle(&mut self, event: WindowEvent) -> Result {
        match event {
            WindowEvent::RedrawRequested if !self.closing => self.draw()?,
            WindowEvent::Resized(size) => self.renderer.resize([size.width, size.height])?,
            WindowEvent::CloseRequested => self.closing = true,
            WindowEvent::KeyboardInput { event, .. } => {
                self.closing |= event.logical_key == NamedKey::Escape;
                self.wants_capture |=
                    event.logical_key == NamedKey::F12 && event.state.is_pressed();
            }
            _ => {}
        }
        Ok(())
    }
}

struct Program {
    proxy: EventLoopProxy<()>,
    engine: Option<Engine>,
    outcome: Result,
}

impl Program {
    fn check(&mut self, event_loop: &ActiveEventLoop, result: Result) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Program {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.engine.is_none() {
            let made = Engine::new(event_loop, self.proxy.clone()).map(|e| self.engine = Some(e));
            self.check(event_loop, made);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.engine.as_mut().map_or(Ok(()), |engine| engine.handle(event));
        self.check(event_loop, handled);
    }

    /// `on_ready` was called.
    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.engine.iter().for_each(|engine| engine.window.request_redraw());
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(engine) = self.engine.as_mut().filter(|engine| engine.closing) else { return };
        match engine.renderer.poll_shutdown() {
            Ok(true) => event_loop.exit(),
            Ok(false) => {
                event_loop.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(50)));
            }
            Err(error) => self.check(event_loop, Err(error.into())),
        }
    }

    /// The renderer and the window must go before the event loop does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.engine = None;
    }
}

/// `eprintln!` would panic if nobody is reading, and pass on any escape code in a label.
fn report(error: &twinframe::Error) {
    writeln!(io::stderr(), "{}", twinframe::printable(error)).ok();
}
