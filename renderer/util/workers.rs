//! Threads for what is too slow for the render thread: building pipelines, and freeing large blocks of memory.

use std::sync::{Arc, OnceLock, Weak};
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, select_biased, unbounded};
use parking_lot::Mutex;

/// Work that runs once, on the first thread to get to it. Dropping it cancels it, unless it has begun.
pub(crate) struct Task<T>(Arc<Shared<T>>);

struct Shared<T> {
    work: Mutex<Option<Box<dyn FnOnce() -> T + Send>>>,
    result: OnceLock<T>,
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Clone, Copy)]
pub(crate) enum Priority {
    High,
    Low,
}

/// It has no thread until it has work. Dropping it waits for the jobs that are queued.
pub(crate) struct Workers {
    /// For each priority. The threads end when they close.
    queues: Option<[(Sender<Job>, Receiver<Job>); 2]>,
    threads: Vec<JoinHandle<()>>,
    /// Whether frames wait for all their work, so that a low priority would only slow those.
    is_awaited: bool,
}

impl<T: Send + Sync + 'static> Task<T> {
    pub fn new(work: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(Arc::new(Shared { work: Mutex::new(Some(Box::new(work))), result: OnceLock::new() }))
    }

    pub fn result(&self) -> Option<&T> {
        self.0.result.get()
    }

    /// Runs it here, unless a worker has begun it.
    pub fn wait(&self) -> &T {
        self.0.result.get_or_init(|| {
            let work = self.0.work.lock().take();
            work.expect("a task panicked on a worker")()
        })
    }
}

impl Workers {
    pub fn new(is_awaited: bool) -> Self {
        Self { queues: None, threads: Vec::new(), is_awaited }
    }

    /// A task may be queued again, with a higher priority.
    pub fn queue<T: Send + Sync + 'static>(&mut self, task: &Task<T>, priority: Priority) {
        let task = Arc::downgrade(&task.0);
        self.send(priority, move || {
            Weak::upgrade(&task).into_iter().for_each(|it| _ = Task(it).wait())
        });
    }

    /// Drops a value there. Giving 100 MB back to the system takes milliseconds.
    pub fn discard(&mut self, value: impl Send + 'static) {
        self.send(Priority::High, || drop(value));
    }

    /// Waits for all that is queued, and ends the threads.
    pub fn finish(&mut self) {
        self.queues = None;
        self.threads.drain(..).for_each(|it| _ = it.join());
    }

    fn send(&mut self, priority: Priority, job: impl FnOnce() + Send + 'static) {
        let queues = self.queues.get_or_insert_with(|| [unbounded(), unbounded()]);
        let (sender, _) = &queues[priority as usize];
        // Most cores are left to the game.
        let has_core =
            || thread::available_parallelism().is_ok_and(|it| it.get() / 4 > self.threads.len());
        if self.threads.is_empty() || sender.len() == 2 + self.threads.len() && has_core() {
            let (queues, is_awaited) = (queues.each_ref().map(|it| it.1.clone()), self.is_awaited);
            let thread = thread::Builder::new().name("worker".into());
            self.threads.extend(thread.spawn(move || work(queues, is_awaited)));
        }
        match self.threads.is_empty() {
            true => job(),
            false => _ = sender.send(Box::new(job)),
        }
    }
}

/// Lowers this thread's priority. Linux otherwise lets it keep its core for up to 4 ms after a frame's thread has woken.
pub(crate) fn yield_to_frames() {
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code, reason = "a safe wrapper would add two crates to the bare library")]
    // SAFETY: it takes no pointer, and changes this thread alone.
    unsafe {
        libc::nice(10);
    }
}

fn work([high, low]: [Receiver<Job>; 2], is_awaited: bool) {
    if !is_awaited {
        yield_to_frames();
    }
    while let Ok(job) = select_biased! { recv(high) -> job => job, recv(low) -> job => job } {
        job();
    }
    high.iter().chain(low).for_each(|job| job());
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_runs_once_on_whichever_thread_comes_first_and_never_once_it_is_dropped() {
        let (mut workers, (open, gate), (ran, runs)) =
            (Workers::new(false), unbounded::<()>(), unbounded());
        let blocker = Task::new(move || gate.recv());
        workers.queue(&blocker, Priority::High);
        let [waited, dropped, left] = ["waited", "dropped", "left"].map(|name| {
            let ran = ran.clone();
            Task::new(move || ran.send((name, thread::current().name() == Some("worker"))))
        });
        [&waited, &dropped, &left].into_iter().for_each(|it| workers.queue(it, Priority::Low));
        workers.queue(&left, Priority::High);
        assert!(waited.result().is_none() && waited.wait().is_ok());
        drop((dropped, open));
        workers.finish();
        assert_eq!(Vec::from_iter(runs.try_iter()), [("waited", false), ("left", true)]);
    }
}
