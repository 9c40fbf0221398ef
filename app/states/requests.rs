//! What a state can ask of its stack.

use std::any::Any;
use std::fmt;

use super::State;

/// A state's way to the shared data and to its stack.
///
/// Changes are made once the method that asked has returned, in the order they were asked for. If
/// a covered state's first request is to pop or to replace, the states above it exit before it.
pub struct States<D = ()> {
    pub(super) shared: D,
    pub(super) asked: Vec<Request<D>>,
    pub(super) result: Option<Box<dyn Any>>,
}

pub(super) enum Request<D> {
    Push(Box<dyn State<D>>),
    Pop(Option<Box<dyn Any>>),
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
    pub fn pop_with(&mut self, result: impl Any) {
        self.asked.push(Request::Pop(Some(Box::new(result))));
    }

    /// In [`State::resume`]: what was given to [`pop_with`](Self::pop_with), if it is a `T`.
    pub fn take_result<T: Any>(&mut self) -> Option<T> {
        self.result.take_if(|result| result.is::<T>())?.downcast().ok().map(|result| *result)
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
