//! Small games that print what they see, and do as keys tell them.

use std::process::ExitCode;

use twinframe::prelude::*;

pub const VARIABLE: &str = "TWINFRAME_TEST_FIXTURE";

pub fn run(name: &str) -> ExitCode {
    log::set_logger(&Saboteur).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    if name == "reads-first" {
        twinframe::read_text("notes.txt").unwrap();
    }
    let app = App::new("Probe\0 <&>").size([200, 100]);
    match name {
        "probe" => app
            .option::<f64>("step-rate", "HZ", "Steps in a second")
            .option::<f64>("rate", "RATE", "The simulation rate")
            .option::<u64>("steps", "N", "Quit at this step")
            .switch("times", "Print the clock at each frame")
            .measure(twinframe::layout_of!(Probe: last_step, times, last_size))
            .run(Probe::new),
        "shipped" => app.standard_flags(false).run(Probe::new),
        "no_debug_keys" => app.debug_keys(false).run(|_| Ok(|_: &Context, _: &mut Frame| Ok(()))),
        "own-size" => app.option::<String>("size", "WORD", "Of the board").run(|ctx| {
            println!("{:?} at {}", ctx.option::<String>("size"), ctx.size());
            Ok(|_: &Context, _: &mut Frame| Ok(()))
        }),
        "sokobomber" => crate::sokobomber_example::main(),
        "glitching" => crate::rewind::game(app),
        "lamplighter" => crate::lamplighter_example::main(),
        "crowd" => crate::crowd_example::main(),
        "platformer" => crate::platformer_example::main(),
        "egui" => crate::egui_example::main(),
        "voxels" => crate::voxels_example::main(),
        "cramped" => app
            .config(Config::default().pool_limit(1 << 20))
            .run(|ctx| Ok(Cramped(ctx.resources().mesh(MeshData::cube(1.0, Color::RED))?))),
        "brown" => app.run(|_| {
            Ok(|_: &Context, frame: &mut Frame| {
                frame.set_background(Color::hex(0x804020));
                Ok(())
            })
        }),
        "states" => app.run(|_| Ok(StateStack::new((), Storey(1)))),
        "reads-first" | "reads-late" => app.run(|_| {
            Ok(|ctx: &Context, _: &mut Frame| {
                if ctx.clock().frames() == 2 {
                    twinframe::read_text("notes.txt")?;
                }
                Ok(())
            })
        }),
        "wrong-name" | "wrong-type" => {
            app.switch("dry-run", "").option::<u32>("count", "N", "").run(|ctx| {
                match name {
                    "wrong-name" => _ = ctx.switch("dry_run"),
                    _ => _ = ctx.option::<usize>("count"),
                }
                Ok(|_: &Context, _: &mut Frame| Ok(()))
            })
        }
        "wrong-result" => app.run(|_| Ok(StateStack::new((), Trader).with(Trader))),
        "unsaved" => app.run(|_| Ok(StateStack::new((), Unsaved("map")).with(Unsaved("score")))),
        "labelled" => app
            .option::<String>("label", "TEXT", "Of a mesh")
            .option::<usize>("repeat", "N", "How many times over")
            .switch("fail", "With the label as the cause")
            .run(labelled),
        #[cfg(target_os = "linux")]
        "ticking" => app.switch("own-handler", "Handle SIGINT").run(ticking),
        "public-files" => ExitCode::from(u8::from(crate::support::test_data("obj").is_some())),
        "minimised" => minimised(),
        "restless" => restless(),
        "unresized" => unresized(),
        "editor" => app.run(crate::editor::start),
        #[cfg(target_os = "linux")]
        "several" => app
            .switch("on-demand", "Sleep between changes")
            .run(crate::several_windows_fixtures::start),
        #[cfg(target_os = "linux")]
        "churn" => app.run(crate::several_windows_fixtures::churn),
        #[cfg(target_os = "linux")]
        "raw-handles" => crate::several_windows_fixtures::raw_handles(),
        #[cfg(target_os = "linux")]
        "windows" => crate::windows_example::main(),
        "twice" => {
            let play = || App::new("Twice").run(|_| Ok(|_: &Context, _: &mut Frame| Ok(())));
            assert_eq!(play(), ExitCode::SUCCESS);
            play()
        }
        #[cfg(windows)]
        "console-closes" => {
            app.run(|_| Ok(StateStack::new((), crate::console_closer::Closer).with(Storey(1))))
        }
        "stillborn" => app.run(|_| GameResult::<Probe>::Err("no level to play".into())),
        _ => panic!("there is no fixture called {name}"),
    }
}

/// Tells a window's renderer that it is minimised, which X11 never does, and draws into a texture.
fn minimised() -> ExitCode {
    let event_loop = winit::event_loop::EventLoop::new().unwrap();
    #[expect(deprecated, reason = "this window needs no events")]
    let window = event_loop.create_window(Default::default()).unwrap();
    let mut renderer = Renderer::new(window, [0, 0], crate::support::config()).unwrap();
    let resources = renderer.resources().clone();
    let target = resources.texture(TextureData::target([1, 1], TextureFormat::Srgba8)).unwrap();
    let square = resources.mesh(MeshData::rectangle(9.0, 9.0, Color::GREEN)).unwrap();
    let effect = resources.effect(EffectData::vertex_color()).unwrap();

    let mut frame = renderer.begin_frame().unwrap();
    frame.draw(&square, &effect, Transform::IDENTITY);
    frame.begin_view(View::new().target(&target));
    frame.draw(&square, &effect, Transform::IDENTITY);
    let read = frame.read_texture(&target);
    frame.submit().and_then(|()| renderer.shutdown()).unwrap();
    println!("{:?} by {}", read.wait().unwrap().bytes(), renderer.stats().vulkan_draw_commands);
    ExitCode::SUCCESS
}

/// Changes its size in each of 1,000 frames, as a Wayland window does: by drawing at another.
fn restless() -> ExitCode {
    let event_loop = winit::event_loop::EventLoop::new().unwrap();
    #[expect(deprecated, reason = "this window needs no events")]
    let window = event_loop.create_window(Default::default()).unwrap();
    let config = crate::support::config().vsync(false);
    let mut renderer = Renderer::new(window, [9, 9], config).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        renderer.resize([random.u32(..100), random.u32(1..100)]).unwrap();
        renderer.begin_frame().unwrap().submit().unwrap();
    }
    renderer.shutdown().unwrap();
    println!("{} frames", renderer.stats().frames);
    ExitCode::SUCCESS
}

/// Draws frames of 100x75 in a window of 400x300, until it is killed.
fn unresized() -> ExitCode {
    let event_loop = winit::event_loop::EventLoop::new().unwrap();
    let size = winit::dpi::PhysicalSize::new(400, 300);
    let attributes = winit::window::Window::default_attributes().with_inner_size(size);
    #[expect(deprecated, reason = "this window needs no events")]
    let window = event_loop.create_window(attributes).unwrap();
    let mut renderer = Renderer::new(window, [100, 75], crate::support::config()).unwrap();
    let left = renderer.resources().mesh(MeshData::rectangle(9.0, 9.0, Color::RED)).unwrap();
    let effect = renderer.resources().effect(EffectData::vertex_color()).unwrap();
    for number in 1.. {
        let mut frame = renderer.begin_frame().unwrap();
        frame.draw(&left, &effect, Transform::at(-4.5, 0.0, 0.0));
        frame.draw_sprite(SpriteDraw::rect([50.0, 0.0, 50.0, 75.0]).tinted(Color::hex(0x804020)));
        frame.submit().and_then(|()| renderer.wait_idle()).unwrap();
        if number == 20 {
            println!("20 frames");
        }
    }
    ExitCode::SUCCESS
}

/// Gives a result as one type, and takes it as another.
struct Trader;

impl State for Trader {
    fn update(&mut self, _: &mut Context, states: &mut States) -> GameResult {
        states.pop_with(3);
        Ok(())
    }

    fn resume(&mut self, _: &mut Context, states: &mut States) -> GameResult {
        states.take_result::<u32>();
        Ok(())
    }
}

/// Fails, and then fails to save.
struct Unsaved(&'static str);

impl State for Unsaved {
    fn update(&mut self, _: &mut Context, _: &mut States) -> GameResult {
        Err("out of cheese".into())
    }

    fn exit(&mut self, _: &mut Context, (): &mut ()) -> GameResult {
        Err(format!("the {} was not saved", self.0).into())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("it failed")]
struct Failure(#[source] std::io::Error);

fn labelled(ctx: &mut Context) -> GameResult<impl Game + use<>> {
    let label = ctx.option::<String>("label").unwrap().repeat(ctx.option("repeat").unwrap_or(1));
    if ctx.switch("fail") {
        return Err(Failure(std::io::Error::other(label)).into());
    }
    let mesh = ctx.resources().mesh(MeshData::cube(1.0, Color::RED).label(label.as_str()))?;
    let effect = ctx.resources().effect(EffectData::vertex_color())?;
    Ok(move |_: &Context, frame: &mut Frame| {
        frame.draw(&mesh, &effect, Transform::IDENTITY);
        Ok(())
    })
}

/// The storeys, above a state that counts frames. It may handle SIGINT itself.
#[cfg(target_os = "linux")]
fn ticking(ctx: &mut Context) -> GameResult<StateStack> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    struct Ticker {
        was_signalled: Arc<AtomicBool>,
        frames_since: u32,
    }

    impl State for Ticker {
        fn submit(&mut self, ctx: &Context, (): &mut (), _: &mut Frame) -> GameResult {
            println!("frame {}", ctx.clock().frames());
            self.frames_since += u32::from(self.was_signalled.load(Ordering::Relaxed));
            if self.frames_since == 20 {
                println!("played on for 20 frames after its own signal");
            }
            Ok(())
        }
    }

    let was_signalled = Arc::<AtomicBool>::default();
    if ctx.switch("own-handler") {
        signal_hook::flag::register(signal_hook::consts::SIGINT, was_signalled.clone())?;
    }
    Ok(StateStack::new((), Ticker { was_signalled, frames_since: 0 }).with(Storey(1)))
}

/// Asks for too much, and plays on.
struct Cramped(Mesh);

impl Game for Cramped {
    fn submit(&mut self, ctx: &Context, _: &mut Frame) -> GameResult {
        let vertices = vec![ColorVertex::new([0.0; 3], Color::RED); 100_000];
        if ctx.clock().frames() == 0 {
            self.0.replace(MeshData::new(vertices, [0, 1, 2])?)?;
        }
        Ok(())
    }

    fn handle_error(&mut self, _: &mut Context, error: twinframe::Error) -> GameResult {
        println!("{}: {error}", self.0.needs_data());
        Ok(())
    }
}

/// Three of these pile up, and each says when it exits.
struct Storey(u32);

impl State for Storey {
    fn enter(&mut self, _: &mut Context, states: &mut States) -> GameResult {
        match self.0 {
            3 => println!("ready"),
            height => states.push(Self(height + 1)),
        }
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
        let input = ctx.input().clone();
        assert!(!input.was_pressed(Key::F4), "out of crackers");
        if input.was_pressed(Key::F5) {
            log::set_max_level(log::LevelFilter::Trace);
        }
        if input.was_pressed(Key::Escape) {
            states.pop();
        }
        if input.was_pressed(Key::P) {
            ctx.clock_mut().set_simulation_rate(0.0)?;
        }
        if input.was_pressed(Key::F3) { Err("out of cheese".into()) } else { Ok(()) }
    }

    fn idle(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
        if ctx.input().was_pressed(Key::Q) {
            states.quit();
        }
        Ok(())
    }

    /// The lowest draws on the highest layer.
    fn submit(&mut self, _: &Context, (): &mut (), frame: &mut Frame) -> GameResult {
        let color = [Color::RED, Color::GREEN, Color::BLUE][self.0 as usize - 1];
        let rect = SpriteDraw::rect([10.0 * (self.0 - 1) as f32, 0.0, 999.0, 999.0]);
        frame.draw_sprite(rect.tinted(color).layer(-(self.0 as i32)));
        Ok(())
    }

    fn exit(&mut self, _: &mut Context, (): &mut ()) -> GameResult {
        println!("exit {}", self.0);
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }
}

pub const EXITS: &str = "exit 3\nexit 2\nexit 1";

struct Probe {
    last_step: Option<u64>,
    times: bool,
    last_size: Size,
}

/// Once F5 has turned logging on, it panics where the render thread says that it is drawing.
struct Saboteur;

impl Probe {
    fn new(ctx: &mut Context) -> GameResult<Self> {
        let (step_rate, rate) = (ctx.option("step-rate"), ctx.option("rate"));
        ctx.clock_mut().set_step_rate(step_rate.unwrap_or(60.0))?;
        ctx.clock_mut().set_simulation_rate(rate.unwrap_or(1.0))?;
        let (last_step, times) = (ctx.option("steps"), ctx.switch("times"));
        Ok(Self { last_step, times, last_size: Size::default() })
    }
}

impl Game for Probe {
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let input = ctx.input().clone();
        for key in [Key::A, Key::Q] {
            if input.was_pressed(key) {
                println!("pressed {key:?}");
            }
            if input.was_released(key) {
                println!("released {key:?}");
            }
        }
        input.text().chars().for_each(|character| println!("typed {character}"));
        if input.was_mouse_pressed(MouseButton::Right) {
            println!("clicked {:?}", input.mouse_position());
        }
        if input.wheel() != [0.0; 2] {
            println!("wheel {}", if input.wheel()[1] > 0.0 { "up" } else { "down" });
        }
        if input.mouse_motion()[0] < 0.0 {
            println!("moved left");
        }

        if input.was_pressed(Key::F1) {
            ctx.set_cursor_grab(true);
            println!("grabbed");
        }
        if input.was_pressed(Key::F2) {
            ctx.set_fullscreen(!ctx.is_fullscreen());
        }
        if input.was_pressed(Key::F3) {
            return Err("out of cheese".into());
        }
        assert!(!input.was_pressed(Key::F4), "out of crackers");
        if input.was_pressed(Key::F5) {
            log::set_max_level(log::LevelFilter::Trace);
        }
        if input.was_pressed(Key::P) {
            ctx.clock_mut().set_simulation_rate(0.0)?;
        }
        if input.was_pressed(Key::Escape) || Some(ctx.clock().steps()) == self.last_step {
            println!("quit at step {}", ctx.clock().steps());
            ctx.quit();
        }
        Ok(())
    }

    fn idle(&mut self, ctx: &mut Context) -> GameResult {
        if ctx.input().was_pressed(Key::P) {
            ctx.clock_mut().set_simulation_rate(1.0)?;
        }
        Ok(())
    }

    fn recovered(&mut self, _: &mut Context, _: twinframe::Recovery) -> GameResult {
        println!("recovered");
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        frame.set_background(Color::GREEN);
        if self.times {
            let clock = ctx.clock();
            println!(
                "{} {:.2} {:.4}",
                clock.steps(),
                clock.step_fraction(),
                clock.simulation_seconds()
            );
        } else if std::mem::replace(&mut self.last_size, frame.size()) != frame.size() {
            println!("size {} scale {}", frame.size(), ctx.scale_factor());
        }
        Ok(())
    }
}

impl log::Log for Saboteur {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        assert!(!record.args().to_string().starts_with("drawing 0"), "sabotage");
        if record.level() <= log::Level::Warn {
            eprintln!("{}", record.args());
        }
    }

    fn flush(&self) {}
}
