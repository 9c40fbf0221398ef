//! A state, and what it can ask of its stack.

use crate::app::{Context, GameResult};
use crate::{Error, Frame, Recovery};
use std::any::{Any, type_name};
use std::fmt;
use std::panic::Location;

/// One screen or mode of a game, on a [`StateStack`](crate::StateStack). It owns its own data, and `D` is the data
/// that all of the game's states share. Every method is optional.
///
/// A state that has entered exits exactly once, however the game ends.
#[expect(unused_variables, reason = "the names are for the reader")]
pub trait State<D = ()> {
    /// It has been put on top. If this fails it has not entered, and does not exit.
    fn enter(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        Ok(())
    }

    /// It has been taken off.
    fn exit(&mut self, ctx: &mut Context, shared: &mut D) -> GameResult {
        Ok(())
    }

    /// Another state is about to cover it.
    fn pause(&mut self, ctx: &mut Context, shared: &mut D) -> GameResult {
        Ok(())
    }

    /// It is on top again. [`States::take_result`] has what the popped state left for it.
    fn resume(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        Ok(())
    }

    /// As [`Game::update`](crate::Game::update). Only the top state gets input.
    fn update(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        Ok(())
    }

    /// As [`Game::idle`](crate::Game::idle), for the top state.
    fn idle(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        Ok(())
    }

    /// As [`Game::submit`](crate::Game::submit), in a view of its own that covers the states below.
    fn submit(&mut self, ctx: &Context, shared: &mut D, frame: &mut Frame) -> GameResult {
        Ok(())
    }

    /// As [`Game::handle_error`](crate::Game::handle_error), for the top state.
    fn handle_error(&mut self, ctx: &mut Context, shared: &mut D, error: Error) -> GameResult {
        Err(error.into())
    }

    /// As [`Game::recovered`](crate::Game::recovered), for every state, from the bottom up.
    fn recovered(&mut self, ctx: &mut Context, shared: &mut D, recovery: Recovery) -> GameResult {
        Ok(())
    }

    /// As [`Game::may_close`](crate::Game::may_close), for each state from the top down until one refuses. That
    /// one may push a question, which should refuse too.
    fn may_close(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult<bool> {
        Ok(true)
    }

    /// Whether the state below still shows, as under a pause menu.
    fn draws_below(&self) -> bool {
        false
    }

    /// Whether the state below still runs, as under a chat box.
    fn updates_below(&self) -> bool {
        false
    }
}

/// A state's access to the shared data and to its stack.
///
/// Changes are made once the method that asked has returned, in the order they were asked for. If
/// a covered state asks to pop or to replace, the states above it exit first.
pub struct States<D = ()> {
    pub(super) shared: D,
    pub(super) asked: Vec<Request<D>>,
    pub(super) result: Option<PopResult>,
}

/// A result, on its way to the state that resumes.
pub(super) struct PopResult {
    value: Box<dyn Any>,
    given: Call,
    /// The last call that asked for it in vain.
    wanted: Option<Call>,
}

/// Where a result was given or asked for, and as what.
struct Call {
    type_name: &'static str,
    at: &'static Location<'static>,
}

impl Call {
    #[track_caller]
    fn with<T>() -> Self {
        Self { type_name: type_name::<T>(), at: Location::caller() }
    }
}

pub(super) enum Request<D> {
    Push(Box<dyn State<D>>),
    Pop(Option<PopResult>),
    Replace(Box<dyn State<D>>),
    Clear,
    Quit,
}

impl<D> States<D> {
    /// The data that all the states share.
    pub fn shared(&self) -> &D {
        &self.shared
    }

    /// The same, to change.
    pub fn shared_mut(&mut self) -> &mut D {
        &mut self.shared
    }

    /// The top state pauses, and this one enters above it.
    pub fn push(&mut self, state: impl State<D> + 'static) {
        self.asked.push(Request::Push(Box::new(state)));
    }

    /// The top state exits, and the one below resumes. With none left, the game ends.
    pub fn pop(&mut self) {
        self.asked.push(Request::Pop(None));
    }

    /// Pops, and leaves a result for the state that resumes.
    #[track_caller]
    pub fn pop_with<T: Any>(&mut self, result: T) {
        let popped = PopResult { value: Box::new(result), given: Call::with::<T>(), wanted: None };
        self.asked.push(Request::Pop(Some(popped)));
    }

    /// In [`State::resume`]: what was given to [`pop_with`](Self::pop_with), if it is a `T`. Several
    /// types may be asked for in turn.
    ///
    /// # Panics
    ///
    /// Once `resume` has returned, if there was a result and it was asked for only as other types.
    #[track_caller]
    pub fn take_result<T: Any>(&mut self) -> Option<T> {
        self.result.as_mut()?.wanted = Some(Call::with::<T>());
        let popped = self.result.take_if(|popped| popped.value.is::<T>())?;
        popped.value.downcast().ok().map(|result| *result)
    }

    pub(super) fn discard_result(&mut self) {
        if let Some(PopResult { given, wanted: Some(wanted), .. }) = self.result.take() {
            panic!(
                "{}: `take_result` asked for `{}`, but `pop_with` gave `{}` at {}",
                wanted.at, wanted.type_name, given.type_name, given.at
            );
        }
    }

    /// The top state exits, and this one enters in its place. The one below stays paused.
    pub fn replace(&mut self, state: impl State<D> + 'static) {
        self.asked.push(Request::Replace(Box::new(state)));
    }

    /// Every state exits, top first. Push another next, or the game ends.
    pub fn clear(&mut self) {
        self.asked.push(Request::Clear);
    }

    /// Ends the game after this frame. Every state exits then, top first.
    pub fn quit(&mut self) {
        self.asked.push(Request::Quit);
    }
}

impl<D> fmt::Debug for States<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "States({} requests)", self.asked.len())
    }
}
