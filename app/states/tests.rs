//! Stacks run with no window and no GPU.

use std::cell::RefCell;
use std::rc::Rc;

use super::*;
use crate::app::flags::Flags;
use crate::platform::RawInput::{Press, Release, Repeat, Text};
use crate::renderer::frame::tests::Fixture;
use crate::{App, Config, Game, Key, Size};
use crate::{Context, Frame, GameResult};

fn context(fixture: &Fixture) -> Context {
    let flags =
        Flags::parse(&App::new("").command_line(["", "--headless"]).command_line, "").unwrap();
    Context::new(
        (fixture.resources.clone(), <_>::default()),
        flags,
        &Config::default(),
        Size::new(1, 1),
        None,
    )
    .unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Hook {
    Enter,
    Exit,
    Pause,
    /// With the name of the state that left a result.
    Resume(Option<u32>),
    Update,
    Submit {
        view: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Ask {
    Push(u32),
    Replace(u32),
    Pop,
    PopWith(u32),
    Clear,
    Quit,
}

/// Decides at random what each call does, and keeps a log of the calls. A state is only a name,
/// whose low bits say what it lets through.
struct Director {
    random: fastrand::Rng,
    names: u32,
    log: Vec<(u32, Hook)>,
}

impl Director {
    fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), names: 0, log: Vec::new() }
    }

    fn call(&mut self, name: u32, hook: Hook) -> Result<Vec<Ask>, &'static str> {
        if self.random.u32(..300) == 0 {
            self.log.extend((hook != Hook::Enter).then_some((name, hook)));
            return Err("on purpose");
        }
        self.log.push((name, hook));
        let count = match hook {
            Hook::Update => self.random.u32(..6).saturating_sub(2),
            Hook::Enter | Hook::Resume(_) => self.random.u32(..8) / 7,
            _ => 0,
        };
        let ask = |_| {
            self.names += 4;
            let new = self.names + self.random.u32(..4);
            match self.random.u32(..100) {
                0..55 => Ask::Push(new),
                55..70 => Ask::Replace(new),
                70..84 => Ask::Pop,
                84..97 => Ask::PopWith(name),
                97..99 => Ask::Clear,
                _ => Ask::Quit,
            }
        };
        Ok((0..count).map(ask).collect())
    }
}

struct Actor(u32);

impl Actor {
    fn act(&self, hook: Hook, states: &mut States<Director>) -> GameResult {
        for ask in states.shared_mut().call(self.0, hook)? {
            match ask {
                Ask::Push(name) => states.push(Self(name)),
                Ask::Replace(name) => states.replace(Self(name)),
                Ask::Pop => states.pop(),
                Ask::PopWith(name) => states.pop_with(name),
                Ask::Clear => states.clear(),
                Ask::Quit => states.quit(),
            }
        }
        Ok(())
    }
}

impl State<Director> for Actor {
    fn enter(&mut self, _: &mut Context, states: &mut States<Director>) -> GameResult {
        self.act(Hook::Enter, states)
    }

    fn exit(&mut self, _: &mut Context, director: &mut Director) -> GameResult {
        Ok(director.call(self.0, Hook::Exit).map(drop)?)
    }

    fn pause(&mut self, _: &mut Context, director: &mut Director) -> GameResult {
        Ok(director.call(self.0, Hook::Pause).map(drop)?)
    }

    fn resume(&mut self, _: &mut Context, states: &mut States<Director>) -> GameResult {
        assert_eq!(states.take_result::<String>(), None);
        self.act(Hook::Resume(states.take_result()), states)
    }

    fn update(&mut self, _: &mut Context, states: &mut States<Director>) -> GameResult {
        self.act(Hook::Update, states)
    }

    fn submit(&mut self, _: &Context, director: &mut Director, frame: &mut Frame) -> GameResult {
        let view = frame.snapshot().views().len() - 1;
        Ok(director.call(self.0, Hook::Submit { view }).map(drop)?)
    }

    fn draws_below(&self) -> bool {
        self.0 & 1 != 0
    }

    fn updates_below(&self) -> bool {
        self.0 & 2 != 0
    }
}

/// The rules, written as plainly as can be.
struct Model {
    director: Director,
    stack: Vec<u32>,
    has_quit: bool,
    /// Requests that have been made and not yet carried out.
    pending: usize,
}

impl Model {
    fn call(&mut self, name: u32, hook: Hook) -> GameResult {
        let asks = self.director.call(name, hook)?;
        self.stack.extend((hook == Hook::Enter).then_some(name));
        if asks.iter().any(|ask| matches!(ask, Ask::Pop | Ask::PopWith(_) | Ask::Replace(_))) {
            self.exit(self.stack.iter().rev().take_while(|&&it| it != name).count())?;
        }
        self.pending += asks.len();
        for ask in asks {
            self.pending -= 1;
            let ask = match ask {
                Ask::Pop | Ask::PopWith(_) if self.pending == 0 && self.stack.len() <= 1 => {
                    Ask::Quit
                }
                Ask::Clear if self.pending == 0 => Ask::Quit,
                other => other,
            };
            match ask {
                Ask::Push(new) => {
                    self.call_top(Hook::Pause).and_then(|()| self.call(new, Hook::Enter))
                }
                Ask::Replace(new) => self.exit(1).and_then(|()| self.call(new, Hook::Enter)),
                Ask::Pop => self.exit(1).and_then(|()| self.call_top(Hook::Resume(None))),
                Ask::PopWith(it) => {
                    self.exit(1).and_then(|()| self.call_top(Hook::Resume(Some(it))))
                }
                Ask::Clear => self.exit(usize::MAX),
                Ask::Quit => Ok(()),
            }?;
            self.has_quit |= ask == Ask::Quit;
        }
        Ok(())
    }

    fn call_top(&mut self, hook: Hook) -> GameResult {
        self.stack.last().copied().map_or(Ok(()), |top| self.call(top, hook))
    }

    fn exit(&mut self, count: usize) -> GameResult {
        let leaving = self.stack.split_off(self.stack.len().saturating_sub(count));
        let exits = Vec::from_iter(leaving.into_iter().rev().map(|it| self.call(it, Hook::Exit)));
        exits.into_iter().collect()
    }

    /// From the top down, as far as the first without this bit.
    fn reached(&self, bit: u32) -> Vec<u32> {
        let open = self.stack.iter().rev().take_while(|&&name| name & bit != 0).count();
        self.stack.iter().rev().take(open + 1).copied().collect()
    }

    fn run(&mut self, frames: u32) -> GameResult {
        self.call(0, Hook::Enter)?;
        for _ in 0..frames {
            for name in self.reached(2) {
                if self.stack.contains(&name) && !self.has_quit {
                    self.call(name, Hook::Update)?;
                }
            }
            for (view, name) in self.reached(1).into_iter().rev().enumerate() {
                self.call(name, Hook::Submit { view })?;
            }
        }
        Ok(())
    }
}

#[test]
fn any_requests_and_failures_give_the_calls_of_a_plain_model() {
    let mut fixture = Fixture::new();
    let mut endings = [0; 3];
    for seed in 0..1000 {
        let (mut ctx, mut stack) =
            (context(&fixture), StateStack::new(Director::new(seed), Actor(0)));
        let mut play = || {
            stack.enter(&mut ctx)?;
            (0..20).try_for_each(|_| {
                stack.update(&mut ctx).and_then(|()| stack.submit(&ctx, &mut fixture.frame()))
            })
        };
        let failed = play().is_err();
        let mut model =
            Model { director: Director::new(seed), stack: Vec::new(), has_quit: false, pending: 0 };
        assert_eq!(model.run(20).is_err(), failed);
        assert!(failed || ctx.quitting == model.has_quit);
        assert_eq!(stack.exit(&mut ctx).is_err(), model.exit(usize::MAX).is_err());
        let log = &stack.shared().log;
        assert_eq!(log, &model.director.log, "seed {seed}");

        // Whatever the model says, entries and exits nest as brackets do.
        let mut open = Vec::new();
        for &(name, hook) in log {
            open.extend((hook == Hook::Enter).then_some(name));
            assert!(hook != Hook::Exit || open.pop() == Some(name));
        }
        assert!(open.is_empty());
        endings[if failed { 2 } else { usize::from(ctx.quitting) }] += 1;
    }
    assert!(endings.iter().all(|&count| count > 100), "{endings:?}");
}

#[test]
fn a_hundred_thousand_states_enter_and_exit() {
    struct Deeper;
    impl State<(u32, u32)> for Deeper {
        fn enter(&mut self, _: &mut Context, states: &mut States<(u32, u32)>) -> GameResult {
            states.shared_mut().0 += 1;
            if states.shared().0 < 100_000 {
                states.push(Self);
            }
            Ok(())
        }

        fn exit(&mut self, _: &mut Context, (_, exits): &mut (u32, u32)) -> GameResult {
            *exits += 1;
            assert!(*exits != 7, "a panic does not stop the rest");
            Ok(())
        }
    }
    let (mut ctx, mut stack) = (context(&Fixture::new()), StateStack::new((0, 0), Deeper));
    stack.enter(&mut ctx).unwrap();
    assert!(stack.exit(&mut ctx).is_err());
    assert_eq!(stack.shared(), &(100_000, 100_000));
}

/// Notes all that it hears of Enter and A, and the leftover. Enter opens another, or closes that.
struct Listener {
    is_overlay: bool,
    lets_run: bool,
}

type Heard = Rc<RefCell<Vec<String>>>;

impl Listener {
    fn listen(&self, hook: &str, ctx: &Context, heard: &Heard) {
        let input = ctx.input();
        let hears = |key| input.is_down(key) || input.was_typed(key) || input.was_released(key);
        let keys =
            String::from_iter([Key::Enter, Key::A].map(|it| if hears(it) { '*' } else { '-' }));
        let name = if self.is_overlay { "over" } else { "under" };
        heard.borrow_mut().push(format!("{name}.{hook} {keys}{}", input.text()));
    }
}

impl State<Heard> for Listener {
    fn update(&mut self, ctx: &mut Context, states: &mut States<Heard>) -> GameResult {
        self.listen("update", ctx, states.shared());
        match ctx.input().was_pressed(Key::Enter) {
            true if self.is_overlay => states.pop(),
            true => states.push(Self { is_overlay: true, ..*self }),
            false => {}
        }
        Ok(())
    }

    fn submit(&mut self, ctx: &Context, heard: &mut Heard, frame: &mut Frame) -> GameResult {
        self.listen("submit", ctx, heard);
        frame.set_background([ctx.clock().step_fraction(), 0.0, 0.0]);
        Ok(())
    }

    fn draws_below(&self) -> bool {
        true
    }

    fn updates_below(&self) -> bool {
        self.lets_run
    }
}

#[test]
fn only_the_top_hears_keys_and_not_the_one_that_put_it_there() {
    let (mut fixture, heard) = (Fixture::new(), Heard::default());
    let mut stack = StateStack::new(heard.clone(), Listener { is_overlay: false, lets_run: true });
    let mut ctx = context(&fixture);
    stack.enter(&mut ctx).unwrap();
    let (enter, a) = (Key::Enter.button(), Key::A.button());
    for (events, expected) in [
        (&[Press(a)][..], "under.update -*, under.submit -*"),
        (&[Press(enter), Text('x')], "under.update **x, under.submit --, over.submit -*"),
        (&[Repeat(enter)], "over.update -*, under.update --, under.submit --, over.submit -*"),
        (&[Release(enter | a)], "over.update -*, under.update --, under.submit --, over.submit -*"),
        (&[Press(enter)], "over.update *-, under.update --, under.submit --"),
        (&[Release(enter)], "under.update --, under.submit --"),
    ] {
        events.iter().for_each(|event| ctx.inputs.push(event.clone()));
        ctx.inputs.begin_step();
        stack.update(&mut ctx).unwrap();
        ctx.begin_frame();
        stack.submit(&ctx, &mut fixture.frame()).unwrap();
        assert_eq!(heard.take().join(", "), expected);
    }
}

#[test]
fn a_state_that_does_not_run_is_drawn_standing_still() {
    for (lets_run, expected) in [(true, [0.25, 0.25]), (false, [1.0, 0.25])] {
        let mut fixture = Fixture::new();
        let mut stack = StateStack::new(Heard::default(), Listener { is_overlay: false, lets_run });
        let mut ctx = context(&fixture);
        stack.enter(&mut ctx).unwrap();
        ctx.clock.set_simulation_rate(0.25).unwrap();
        ctx.clock.tick(std::time::Instant::now());
        ctx.inputs.push(Press(Key::Enter.button()));
        ctx.inputs.begin_step();
        stack.update(&mut ctx).unwrap();

        let mut frame = fixture.frame();
        ctx.begin_frame();
        stack.submit(&ctx, &mut frame).unwrap();
        let leftovers = frame.snapshot().views().iter().map(|view| view.background().unwrap().r);
        assert_eq!(Vec::from_iter(leftovers), expected);
    }
}
