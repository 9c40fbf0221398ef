//! Drawing on demand: when a loop that sleeps between changes needs another frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::platform::LoopWaker;
use crate::renderer::util::debug_as;

/// Asks for a step and a frame, from any thread. It comes from [`Context::waker`](crate::Context::waker).
#[derive(Clone, Default)]
pub struct Waker {
    is_woken: Arc<AtomicBool>,
    event_loop: Option<LoopWaker>,
}

impl Waker {
    /// Call it after the change that is to be shown. Once the game has ended, it does nothing.
    pub fn wake(&self) {
        self.is_woken.store(true, Ordering::SeqCst);
        self.event_loop.iter().for_each(LoopWaker::wake);
    }
}

debug_as!(Waker, |_| "Waker");

#[derive(Default)]
pub(super) struct Redraw {
    pub is_on_demand: bool,
    pub waker: Waker,
    /// Whether something has happened that no step has yet had the chance to follow up.
    pub is_needed: bool,
    /// The earliest time that has been asked for.
    pub at: Option<Instant>,
    pub is_asleep: bool,
}

impl Redraw {
    pub fn new(event_loop: Option<LoopWaker>) -> Self {
        Self { waker: Waker { event_loop, ..Waker::default() }, is_needed: true, ..Self::default() }
    }

    /// A step is about to see all that has happened so far.
    pub fn begin_step(&mut self) {
        self.waker.is_woken.store(false, Ordering::SeqCst);
        self.is_needed = false;
        self.at.take_if(|at| *at <= Instant::now());
    }

    pub fn is_woken(&self) -> bool {
        self.waker.is_woken.load(Ordering::SeqCst)
    }

    pub fn may_sleep(&self) -> bool {
        self.is_on_demand && !self.is_needed && !self.is_woken()
    }
}
