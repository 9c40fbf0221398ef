//! Programs with several windows, which print what they see.

use std::process::ExitCode;
use std::rc::Rc;

use twinframe::prelude::*;
use twinframe::{Error, Input, Recovery};
use winit::dpi::{PhysicalPosition, PhysicalSize};

/// The backgrounds, which Space steps through. Window N starts at the Nth.
pub const COLORS: [[u8; 3]; 4] = [[0, 255, 0], [128, 64, 32], [32, 64, 128], [200, 10, 90]];

/// How far each window's white square is from its bottom right corner, and its side.
pub const MARK: u32 = 10;

pub fn start(ctx: &mut Context) -> GameResult<StateStack> {
    ctx.set_redraw_on_demand(ctx.switch("on-demand"));
    let mut desk = Desk::default();
    desk.open(ctx)?;
    Ok(StateStack::new((), desk))
}

#[derive(Default)]
struct Desk {
    others: Vec<Other>,
    opened: usize,
    turns: usize,
}

struct Other {
    window: GameWindow,
    number: usize,
    is_unsaved: bool,
    described: String,
}

impl Desk {
    fn open(&mut self, ctx: &mut Context) -> GameResult {
        self.opened += 1;
        let mut window = ctx.open_window("Unnamed\0", [120, 80])?;
        window.set_title(&format!("further{}", self.opened));
        self.others.push(Other {
            window,
            number: self.opened,
            is_unsaved: false,
            described: String::new(),
        });
        Ok(())
    }
}

fn echo(input: &Input, number: usize) {
    input.text().chars().for_each(|character| println!("{number} typed {character}"));
    if input.was_mouse_pressed(MouseButton::Left) {
        println!("{number} clicked {:?}", input.mouse_position());
    }
    if input.mouse_motion()[0] < 0.0 {
        println!("{number} moved left");
    }
}

fn paint(frame: &mut Frame, size: Size, number: usize) {
    let [red, green, blue] = COLORS[number % COLORS.len()];
    frame.set_background(Color::hex(u32::from_be_bytes([0, red, green, blue])));
    let [x, y] = [size.width, size.height].map(|side| side as f32 - 2.0 * MARK as f32);
    frame.draw_sprite(SpriteDraw::rect([x, y, MARK as f32, MARK as f32]));
}

impl State for Desk {
    fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
        let others = self.others.iter().map(|it| (ctx.input_of(&it.window), it.number));
        let inputs = Vec::from_iter(others.chain([(ctx.input(), 0)]));
        inputs.iter().for_each(|&(input, number)| echo(input, number));
        let [turns, opens, covers, quits] = [Key::Space, Key::N, Key::P, Key::Escape]
            .map(|key| inputs.iter().any(|it| it.0.was_pressed(key)));
        self.turns += usize::from(turns);
        self.others.retain_mut(|it| {
            let input = ctx.input_of(&it.window);
            it.is_unsaved |= input.was_pressed(Key::U);
            if it.window.should_close() && std::mem::take(&mut it.is_unsaved) {
                it.window.keep_open();
                println!("{} kept", it.number);
            }
            let closes = it.window.should_close() || input.was_pressed(Key::C);
            closes.then(|| println!("{} closed", it.number)).is_none()
        });
        if opens {
            self.open(ctx)?;
        }
        if covers {
            states.push(Cover);
        }
        if quits {
            states.quit();
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, (): &mut (), frame: &mut Frame) -> GameResult {
        paint(frame, ctx.size(), self.turns);
        for Other { window, number, described, .. } in &mut self.others {
            frame.begin_view(window.view());
            paint(frame, window.size(), *number + self.turns);
            let now = format!("{number} is {} at {}", window.size(), window.scale_factor());
            if std::mem::replace(described, now) != *described {
                println!("{described}");
            }
        }
        Ok(())
    }

    fn handle_error(&mut self, _: &mut Context, (): &mut (), error: Error) -> GameResult {
        match error {
            Error::OutOfMemory { .. } | Error::UnusableWindow { .. } => println!("told"),
            other => return Err(other.into()),
        }
        Ok(())
    }

    fn recovered(&mut self, _: &mut Context, (): &mut (), _: Recovery) -> GameResult {
        println!("recovered");
        Ok(())
    }
}

/// Lets the desk go on below it, until P is pressed in the first window.
struct Cover;

impl State for Cover {
    fn enter(&mut self, _: &mut Context, _: &mut States) -> GameResult {
        println!("covered");
        Ok(())
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
        if ctx.input().was_pressed(Key::P) {
            println!("uncovered");
            states.pop();
        }
        Ok(())
    }

    fn updates_below(&self) -> bool {
        true
    }

    fn draws_below(&self) -> bool {
        true
    }
}

/// Opens 40 windows, two at a time, and closes each after none to three frames. Then it sleeps.
pub fn churn(ctx: &mut Context) -> GameResult<impl Game + use<>> {
    struct Churn(Vec<(GameWindow, u64)>, u64);

    impl Game for Churn {
        fn update(&mut self, ctx: &mut Context) -> GameResult {
            let (Self(windows, opened), frame) = (self, ctx.clock().frames());
            while windows.len() < 2 && *opened < 40 {
                *opened += 1;
                windows.push((ctx.open_window("passing", [30, 20])?, frame + *opened % 4));
            }
            let had_some = !windows.is_empty();
            windows.retain(|it| it.1 > frame);
            if !windows.is_empty() || *opened < 40 {
                ctx.keep_running();
            } else if had_some {
                println!("done");
            }
            if ctx.input().was_pressed(Key::Escape) {
                ctx.quit();
            }
            Ok(())
        }

        fn submit(&mut self, _: &Context, frame: &mut Frame) -> GameResult {
            self.0.iter().for_each(|it| frame.begin_view(it.0.view()));
            Ok(())
        }
    }

    ctx.set_redraw_on_demand(true);
    Ok(Churn(Vec::new(), 0))
}

/// Draws to two windows through their raw handles. A width of 77 stands for minimised, and at 50 the second is let go.
pub fn raw_handles() -> ExitCode {
    let event_loop = winit::event_loop::EventLoop::new().unwrap();
    let [first, second] =
        [("first", 0, [200, 100]), ("further1", 300, [120, 80])].map(|(title, x, size)| {
            let attributes = winit::window::Window::default_attributes()
                .with_title(title)
                .with_position(PhysicalPosition::new(x, 0))
                .with_inner_size(PhysicalSize::<u32>::from(size));
            #[expect(deprecated, reason = "these windows need no events")]
            Rc::new(event_loop.create_window(attributes).unwrap())
        });
    let mut headless = Renderer::headless([9, 9], Config::default()).unwrap();
    assert!(matches!(
        headless.add_window(second.clone(), [120, 80]),
        Err(Error::UnusableWindow { .. })
    ));
    drop(headless);

    let has_thread = std::env::args().any(|it| it == "--threads");
    let config = crate::support::config().render_thread(has_thread);
    let mut renderer = Renderer::new(first, [200, 100], config).unwrap();
    let mut target = renderer.add_window(second.clone(), [120, 80]).unwrap();
    while second.inner_size().width != 50 {
        let (width, height) = second.inner_size().into();
        target.resize(if width == 77 { [0, 0] } else { [width, height] }).unwrap();
        let mut frame = renderer.begin_frame().unwrap();
        paint(&mut frame, Size::new(200, 100), usize::from(width == 77) * 2);
        frame.begin_view(View::new().target(target.texture()));
        paint(&mut frame, target.size(), 1);
        frame.submit().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(!target.is_lost());
    drop(target);
    while Rc::strong_count(&second) > 1 {
        renderer.begin_frame().unwrap().submit().unwrap();
    }
    renderer.shutdown().unwrap();
    ExitCode::SUCCESS
}
