//! Things that wait for a submission to finish.

use std::collections::VecDeque;

/// Each with its submission's number, in order.
pub(crate) struct InFlight<T>(pub VecDeque<(u64, T)>);

impl<T> InFlight<T> {
    pub fn push(&mut self, submission: u64, value: T) {
        self.0.push_back((submission, value));
    }

    /// Takes out those whose submission is no later than `finished`.
    pub fn drain_finished(&mut self, finished: u64) -> impl ExactSizeIterator<Item = T> {
        let count = self.0.partition_point(|it| it.0 <= finished);
        self.0.drain(..count).map(|it| it.1)
    }
}

impl<T> Default for InFlight<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}
