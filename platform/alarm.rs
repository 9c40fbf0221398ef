//! A timer that goes on while a window is dragged. Windows then runs a loop of its own, which delivers
//! messages, but in which winit's timer stops.

use std::time::Instant;

use crossbeam_channel::{RecvTimeoutError, Sender};

/// Its thread ends when it is dropped.
pub(super) struct Alarm(Sender<Option<Instant>>);

impl Alarm {
    pub fn new(ring: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (sender, times) = crossbeam_channel::unbounded();
        std::thread::Builder::new().name("alarm".into()).spawn(move || {
            let mut next = None;
            loop {
                let received = match next.take() {
                    Some(time) => times.recv_deadline(time),
                    None => times.recv().map_err(Into::into),
                };
                match received {
                    Ok(time) => next = time,
                    Err(RecvTimeoutError::Timeout) => ring(),
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
        })?;
        Ok(Self(sender))
    }

    /// Replaces the time that was set before.
    pub fn set(&self, time: Option<Instant>) {
        self.0.send(time).ok();
    }
}
