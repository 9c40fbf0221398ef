//! Runs a stack of states as a game.

use std::fmt;

use super::state::Request;
use super::{State, States};
use crate::app::console::{catch_panic, first_error};
use crate::app::context::Role;
use crate::{Context, Error, Frame, Game, GameResult, Recovery, View};

/// A [`Game`] that is made of [`State`]s.
///
/// ```no_run
/// use twinframe::prelude::*;
///
/// struct Play;
/// struct Pause;
///
/// impl State for Play {
///     fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
///         if ctx.input().was_pressed(Key::Escape) {
///             states.push(Pause);
///         }
///         Ok(())
///     }
/// }
///
/// impl State for Pause {
///     fn update(&mut self, ctx: &mut Context, states: &mut States) -> GameResult {
///         if ctx.input().was_pressed(Key::Escape) {
///             states.pop();
///         }
///         Ok(())
///     }
/// }
///
/// App::new("Two states").run(|_| Ok(StateStack::new((), Play)));
/// ```
pub struct StateStack<D = ()> {
    /// Those that have entered and not exited, from the bottom up.
    entered: Vec<Box<dyn State<D>>>,
    states: States<D>,
}

impl<D> StateStack<D> {
    /// `first` enters when the game starts.
    pub fn new(shared: D, first: impl State<D> + 'static) -> Self {
        let mut states = States { shared, asked: Vec::new(), result: None };
        states.push(first);
        Self { entered: Vec::new(), states }
    }

    /// Another state to enter when the game starts, above those so far.
    #[must_use]
    pub fn with(mut self, state: impl State<D> + 'static) -> Self {
        self.states.push(state);
        self
    }

    /// The data that the states share.
    pub fn shared(&self) -> &D {
        &self.states.shared
    }

    /// The lowest state that is reached from the top while each `lets_through`.
    fn lowest(&self, lets_through: impl Fn(&dyn State<D>) -> bool) -> usize {
        self.entered.iter().rposition(|state| !lets_through(&**state)).unwrap_or(0)
    }

    /// Does what has been asked, by the topmost of the lowest `depth` states. Returns how many
    /// states stayed on the stack throughout.
    fn apply_requests(&mut self, ctx: &mut Context, depth: usize) -> GameResult<usize> {
        if self.states.asked.is_empty() {
            return Ok(self.entered.len());
        }
        ctx.all_inputs_mut().for_each(|it| it.hand_over());
        ctx.redraw.is_needed = true;
        if self.states.asked.iter().any(|it| matches!(it, Request::Pop(_) | Request::Replace(_))) {
            self.exit_down_to(ctx, depth)?;
        }

        // The next is last, so that what `enter` and `resume` ask goes ahead of the rest, while
        // their state is still on top.
        let mut waiting = Vec::from_iter(self.states.asked.drain(..).rev());
        let mut stayed = self.entered.len();
        while let Some(request) = waiting.pop() {
            let keep = match request {
                Request::Pop(_) | Request::Replace(_) => self.entered.len().saturating_sub(1),
                Request::Clear => 0,
                Request::Push(_) | Request::Quit => self.entered.len(),
            };
            let adds = matches!(request, Request::Push(_) | Request::Replace(_));
            if keep == 0 && !adds && waiting.is_empty() {
                // The last states stay to draw the last frame.
                ctx.quit();
                break;
            }
            self.exit_down_to(ctx, keep)?;
            stayed = stayed.min(keep);
            self.arrive(ctx, request)?;
            waiting.extend(self.states.asked.drain(..).rev());
        }
        Ok(stayed)
    }

    /// The second half of a request, once the states that it removes have exited.
    fn arrive(&mut self, ctx: &mut Context, request: Request<D>) -> GameResult {
        match (request, self.entered.last_mut()) {
            (Request::Push(state), Some(top)) => {
                top.pause(ctx, &mut self.states.shared)?;
                self.enter_on_top(ctx, state)?;
            }
            (Request::Push(state) | Request::Replace(state), _) => self.enter_on_top(ctx, state)?,
            (Request::Pop(result), Some(top)) => {
                self.states.result = result;
                top.resume(ctx, &mut self.states)?;
                self.states.discard_result();
            }
            (Request::Quit, _) => ctx.quit(),
            (Request::Pop(_) | Request::Clear, _) => {}
        }
        Ok(())
    }

    fn enter_on_top(&mut self, ctx: &mut Context, mut state: Box<dyn State<D>>) -> GameResult {
        state.enter(ctx, &mut self.states)?;
        self.entered.push(state);
        Ok(())
    }

    /// One that fails does not keep the others from exiting.
    fn exit_down_to(&mut self, ctx: &mut Context, depth: usize) -> GameResult {
        let mut outcome = Ok(());
        for mut state in self.entered.drain(depth..).rev() {
            outcome =
                first_error(outcome, catch_panic(|| state.exit(ctx, &mut self.states.shared)));
        }
        outcome
    }
}

impl<D> Game for StateStack<D> {
    fn enter(&mut self, ctx: &mut Context) -> GameResult {
        self.apply_requests(ctx, 0).map(drop)
    }

    /// From the top down, so that a state that asks for a change is still there when it is made.
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        let lowest = self.lowest(|state| state.updates_below());
        let (mut depth, mut role) = (self.entered.len(), Role::Top);
        while depth > lowest && !ctx.quitting {
            let outer = ctx.take_role(role);
            let updated = self.entered[depth - 1].update(ctx, &mut self.states);
            ctx.restore_role(outer);
            updated?;
            (depth, role) = (self.apply_requests(ctx, depth)?.min(depth - 1), Role::Covered);
        }
        Ok(())
    }

    fn idle(&mut self, ctx: &mut Context) -> GameResult {
        self.entered.last_mut().map_or(Ok(()), |top| top.idle(ctx, &mut self.states))?;
        self.apply_requests(ctx, self.entered.len()).map(drop)
    }

    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        let lowest = self.lowest(|state| state.draws_below());
        let (running, count) = (self.lowest(|state| state.updates_below()), self.entered.len());
        for (level, state) in self.entered.iter_mut().enumerate().skip(lowest) {
            if level > lowest {
                frame.begin_view(View::new());
            }
            let outer = ctx.take_role(match level {
                _ if level + 1 == count => Role::Top,
                _ if level >= running => Role::Covered,
                _ => Role::Paused,
            });
            let submitted = state.submit(ctx, &mut self.states.shared, frame);
            ctx.restore_role(outer);
            submitted?;
        }
        Ok(())
    }

    fn handle_error(&mut self, ctx: &mut Context, error: Error) -> GameResult {
        match self.entered.last_mut() {
            Some(top) => top.handle_error(ctx, &mut self.states.shared, error),
            None => Err(error.into()),
        }
    }

    fn recovered(&mut self, ctx: &mut Context, recovery: Recovery) -> GameResult {
        self.entered
            .iter_mut()
            .try_for_each(|it| it.recovered(ctx, &mut self.states.shared, recovery.clone()))
    }

    fn may_close(&mut self, ctx: &mut Context) -> GameResult<bool> {
        let mut depth = self.entered.len();
        while depth > 0 {
            let agrees = self.entered[depth - 1].may_close(ctx, &mut self.states)?;
            depth = self.apply_requests(ctx, depth)?.min(depth - 1);
            if !agrees {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn exit(&mut self, ctx: &mut Context) -> GameResult {
        self.exit_down_to(ctx, 0)
    }
}

impl<D> fmt::Debug for StateStack<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateStack({} states)", self.entered.len())
    }
}
