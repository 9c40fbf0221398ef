//! A game as a stack of states: a title, a level on top of it, a pause menu on top of that.

mod stack;
mod state;
#[cfg(test)]
mod tests;

pub use stack::StateStack;
pub use state::{State, States};
