//! What a state can ask of its stack.

use std::any::{Any, type_name};
use std::fmt;

use super::State;

/// A state's way to the shared data and to its stack.
///
/// Changes are made once the method that asked has returned, in the order they were asked for. If
/// a covered state asks to pop or to replace, the states above it exit first.
pub struct States<D = ()> {
    pub(super) shared: D,
    pub(super) asked: Vec<Request<D>>,
    pub(super) result: Option<Parcel>,
}

/// A result, on its way to the state that resumes.
pub(super) struct Parcel {
    value: Box<dyn Any>,
    given_as: &'static str,
    /// The last type that it was asked for as, in vain.
    wanted_as: Option<&'static str>,
}

pub(super) enum Request<D> {
    Push(Box<dyn State<D>>),
    Pop(Option<Parcel>),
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
    pub fn pop_with<T: Any>(&mut self, result: T) {
        let parcel =
            Parcel { value: Box::new(result), given_as: type_name::<T>(), wanted_as: None };
        self.asked.push(Request::Pop(Some(parcel)));
    }

    /// In [`State::resume`]: what was given to [`pop_with`](Self::pop_with), if it is a `T`. If it
    /// is only ever asked for as other types, a warning is logged.
    pub fn take_result<T: Any>(&mut self) -> Option<T> {
        self.result.as_mut()?.wanted_as = Some(type_name::<T>());
        let parcel = self.result.take_if(|parcel| parcel.value.is::<T>())?;
        parcel.value.downcast().ok().map(|result| *result)
    }

    pub(super) fn discard_result(&mut self) {
        if let Some(Parcel { given_as, wanted_as: Some(wanted), .. }) = self.result.take() {
            log::warn!("`pop_with` gave a {given_as}, but `take_result` asked for a {wanted}");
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
