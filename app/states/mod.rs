//! A game as a stack of states: a title, a level on top of it, a pause menu on top of that.

mod requests;
mod stack;
#[cfg(test)]
mod tests;

pub use requests::States;
pub use stack::StateStack;

use super::{Context, GameResult};
use crate::{Error, Frame, Recovery};

/// One screen or mode of a game, on a [`StateStack`]. It owns its own data, and `D` is the data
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

    /// Whether the state below still shows, as under a pause menu.
    fn draws_below(&self) -> bool {
        false
    }

    /// Whether the state below still runs, as under a chat box.
    fn updates_below(&self) -> bool {
        false
    }
}

/// So that a state can be chosen as the game runs.
impl<D, S: State<D> + ?Sized> State<D> for Box<S> {
    fn enter(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        S::enter(self, ctx, states)
    }

    fn exit(&mut self, ctx: &mut Context, shared: &mut D) -> GameResult {
        S::exit(self, ctx, shared)
    }

    fn pause(&mut self, ctx: &mut Context, shared: &mut D) -> GameResult {
        S::pause(self, ctx, shared)
    }

    fn resume(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        S::resume(self, ctx, states)
    }

    fn update(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        S::update(self, ctx, states)
    }

    fn idle(&mut self, ctx: &mut Context, states: &mut States<D>) -> GameResult {
        S::idle(self, ctx, states)
    }

    fn submit(&mut self, ctx: &Context, shared: &mut D, frame: &mut Frame) -> GameResult {
        S::submit(self, ctx, shared, frame)
    }

    fn handle_error(&mut self, ctx: &mut Context, shared: &mut D, error: Error) -> GameResult {
        S::handle_error(self, ctx, shared, error)
    }

    fn recovered(&mut self, ctx: &mut Context, shared: &mut D, recovery: Recovery) -> GameResult {
        S::recovered(self, ctx, shared, recovery)
    }

    fn draws_below(&self) -> bool {
        S::draws_below(self)
    }

    fn updates_below(&self) -> bool {
        S::updates_below(self)
    }
}
