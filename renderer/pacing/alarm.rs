//! Wakes an event loop when its next frame is due. The render thread cannot, since it may be drawing then.

use std::sync::Arc;
use std::thread;
use std::time::Instant;

use crossbeam_channel::{Sender, bounded};

pub(crate) struct Alarm {
    /// The thread ends when this closes.
    times: Sender<Instant>,
    /// It rings only while this lives.
    _alive: Arc<()>,
}

impl Alarm {
    pub fn new(ring: Arc<dyn Fn() + Send + Sync>) -> std::io::Result<Self> {
        let ((times, due), alive) = (bounded::<Instant>(1), Arc::new(()));
        let watch = Arc::downgrade(&alive);
        thread::Builder::new().name("alarm".into()).spawn(move || {
            for time in due {
                // On Windows a sleep is precise, and a channel's timeout is not.
                thread::sleep(time.saturating_duration_since(Instant::now()));
                watch.upgrade().inspect(|_| ring());
            }
        })?;
        Ok(Self { times, _alive: alive })
    }

    /// If an earlier one is still to ring, whoever that wakes sets it again.
    pub fn set(&self, time: Instant) {
        self.times.try_send(time).ok();
    }
}
