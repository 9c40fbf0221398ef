//! What a game is.

use super::{Context, GameResult};
use crate::{Error, Frame, Recovery};

/// A game: something that changes in steps, and can say what it looks like.
///
/// A closure that takes `(&Context, &mut Frame)` is a game with only a `submit`.
#[expect(unused_variables, reason = "the names are for the reader")]
pub trait Game {
    /// Called once, before any other method.
    fn enter(&mut self, ctx: &mut Context) -> GameResult {
        Ok(())
    }

    /// Moves the game on by one step: a sixtieth of a second, unless the
    /// [clock](Context::clock_mut) is told otherwise.
    fn update(&mut self, ctx: &mut Context) -> GameResult {
        Ok(())
    }

    /// Called once a frame in place of `update` while the simulation rate is 0. It gets the input
    /// of that time, so this is where to resume or quit.
    fn idle(&mut self, ctx: &mut Context) -> GameResult {
        Ok(())
    }

    /// Says what the next frame shows. Nothing is drawn yet: the render thread does that later,
    /// while the game goes on to the frame after.
    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult;

    /// Called when a frame's [`submit`](Frame::submit) reports an error that the renderer can go
    /// on from, such as a skipped draw or [`Error::OutOfMemory`]. Return `Ok` to play on.
    fn handle_error(&mut self, ctx: &mut Context, error: Error) -> GameResult {
        Err(error.into())
    }

    /// Called when the GPU was lost and the renderer has carried on with a new device. Most games
    /// need do nothing. This is where to draw again into targets that keep their pictures.
    fn recovered(&mut self, ctx: &mut Context, recovery: Recovery) -> GameResult {
        Ok(())
    }

    /// Called when the user asks to close the window. Return `false` to keep it open, as over unsaved work,
    /// and [`quit`](Context::quit) later. Ctrl-C, and Cmd+Q on macOS, do not ask.
    fn may_close(&mut self, ctx: &mut Context) -> GameResult<bool> {
        Ok(true)
    }

    /// Called once, after all the others, however the game ends: by quitting, by its window
    /// closing, by Ctrl-C, or by an error or a panic. This is where to save.
    fn exit(&mut self, ctx: &mut Context) -> GameResult {
        Ok(())
    }
}

impl<F: FnMut(&Context, &mut Frame) -> GameResult> Game for F {
    fn submit(&mut self, ctx: &Context, frame: &mut Frame) -> GameResult {
        self(ctx, frame)
    }
}
